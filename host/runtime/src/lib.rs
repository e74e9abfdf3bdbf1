//! Carries a session out: commits what it decides, runs its effects and tells it what came of them.
//!
//! A front end sends [`Op`]s and shows [`Update`]s. It holds no state of its own that matters.

mod askers;
mod config;
mod errands;
mod handle;
mod install;
mod log;
mod model;
mod pleas;
mod running;
mod runtime;
mod session_lock;
mod start;
mod switch;
mod watching;
mod worker;
mod workers;

pub use agent_computer::await_clipboard;
pub use handle::Handle;
pub use start::{LiveSession, StartError, Terminal};

#[cfg(doc)]
use agent_core::session::{Op, Update};
