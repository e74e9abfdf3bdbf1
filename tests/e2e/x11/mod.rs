//! The linux backend on a real X server, below the `computer` tool, whose own checks would
//! otherwise hide the host's.

pub mod driver;
mod keyboard;
pub mod pixels;
mod private;
mod refusals;
