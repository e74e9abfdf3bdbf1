//! A live session: decide, commit, apply, run the effects.
//!
//! A front end sends [`Op`]s and shows [`Update`]s. It holds no state of its own that matters.

mod config;
mod engine;
mod journal;
mod prompts;
mod protocol;
mod seat;
mod session;
mod switch;
mod worker;

pub use protocol::*;
pub use session::{Handle, Session, StartError, Terminal};
