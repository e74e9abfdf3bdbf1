//! The command line, and which module serves each command.

use crate::failure::{Failure, Outcome};
use clap::Parser;

/// A terminal agent that uses a computer only with recorded consent
#[derive(Parser)]
#[command(name = "agent", version, args_conflicts_with_subcommands = true)]
pub struct Cli {}

impl Cli {
    pub fn run(self) -> Outcome {
        Err(Failure::Usage("there is no command yet".into()))
    }
}
