//! A live session: decide, commit, apply, run the effects.
//!
//! A front end sends [`Op`]s and shows [`Update`]s. It holds no state of its own that matters.

mod protocol;

pub use protocol::*;
