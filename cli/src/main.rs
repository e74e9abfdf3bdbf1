//! The `agent` binary: commands and front ends.

mod args;
mod failure;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    args::Cli::parse().run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
