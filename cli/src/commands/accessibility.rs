//! `agent computer accessibility`: the desktop's own switch, which is the person's to set.

use super::confirm::confirm;
use crate::failure::{Failure, Outcome};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = ["on", "off"])]
    state: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

const QUESTION: &str = "With accessibility on, every program of yours can read and operate the \
    windows of Qt and KDE apps. The desktop keeps the setting. Turn it on?";

pub fn run(Args { state, yes }: Args) -> Outcome {
    let on = state == "on";
    if on && !yes && !confirm(QUESTION)? {
        return Err(Failure::Failed("nothing was changed".into()));
    }
    agent_plugins::set_accessibility(on).map_err(|why| {
        Failure::Failed(format!("{why}; run this in a Linux desktop that has at-spi2-core"))
    })?;
    Ok(writeln!(io::stdout(), "Accessibility is {state}.")?)
}
