//! The home folder: its paths, settings and locks.

mod export;
pub mod files;
pub mod instructions;
mod locks;
mod paths;
mod replacing;
pub mod settings;

pub use export::Existing;
pub use locks::{Held, Lock};
pub use paths::{Home, expand_tilde};
pub use replacing::{replace_file, write_atomically};

use agent_core::Time;
use std::time::{SystemTime, UNIX_EPOCH};

/// The wall clock, as the log keeps it.
pub fn now() -> Time {
    Time(0).after(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}
