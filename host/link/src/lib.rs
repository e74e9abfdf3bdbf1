//! The socket between a live session and other programs.
//!
//! Each TUI session listens on a socket in the home. The kill switch, `agent mcp` and
//! `agent computer tool` speak one JSON line at a time to it. The link decides nothing.

mod client;
mod kill;
mod server;
mod transport;
mod wire;

pub use client::{Client, LinkError};
pub use kill::{KillReport, kill_switch};
pub use server::{Asker, Host, Listener};
pub use wire::{Answer, MAX_ARGUMENT_BYTES, Question, Response, ToolInfo};
