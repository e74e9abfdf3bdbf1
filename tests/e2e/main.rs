//! The built binary, driven as a person would drive it.

mod architecture;
mod audit;
mod backends;
mod browser;
mod computer;
mod consent;
mod control;
mod debian_13;
mod faults;
mod interface;
mod macos;
mod models;
mod sharing;
mod shell;
mod tui;
mod wayland;
mod wine;
mod x11;

use agent_rigs::agent::Agent;

const BINARY: &str = env!("CARGO_BIN_EXE_agent");

/// The built binary with a fresh home.
fn agent() -> Agent {
    Agent::new(BINARY)
}
