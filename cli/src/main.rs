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
    trace_if_asked();
    args::Cli::parse().run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

/// `AGENT_TRACE` names a file for diagnostics, which would spoil the TUI on stderr.
fn trace_if_asked() {
    let Some(path) = std::env::var_os("AGENT_TRACE") else { return };
    match std::fs::File::options().create(true).append(true).open(&path) {
        Ok(file) => tracing_subscriber::fmt().with_writer(file).init(),
        Err(error) => failure::notice(format!("cannot write {}: {error}", path.display())),
    }
}
