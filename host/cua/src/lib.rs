//! Finding, installing and running Cua Driver.

mod check;
mod find;
mod install;
mod server;
mod transport;
mod variables;

pub use check::Check;
pub use find::{DRIVER, NOT_FOUND, find_driver};
pub use install::{InstallError, Installer};
pub use server::{Apps, Server};
pub use variables::{Variables, driver_variables};
