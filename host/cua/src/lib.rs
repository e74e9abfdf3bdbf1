//! Finding, installing and running Cua Driver.

mod find;

pub use find::{DRIVER, NOT_FOUND, find_driver, find_program};
