//! The `agent` binary: commands and front ends.

mod args;
mod commands;
mod failure;
mod tui;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    agent_process::run_supervisor_if_asked();
    agent_broker::run_broker_if_asked();
    args::Cli::parse().run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
