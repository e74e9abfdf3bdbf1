//! `agent computer stop`: the kill switch.

use crate::failure::{Failure, Outcome, notice};
use agent_home::Home;
use std::io::{self, Write};

pub fn run() -> Outcome {
    let home = Home::locate()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let report = runtime.block_on(agent_link::kill_switch(&home));
    let mut out = io::stdout().lock();
    for session in &report.stopped {
        writeln!(out, "Stopped session {session}.")?;
    }
    for session in &report.silent {
        notice(format!("session {session} did not answer; close its terminal or end its process"));
    }
    if let Some(why) = report.unsaved {
        return Err(Failure::Failed(format!(
            "the stop could not be saved, so new sessions may still start with access: {why}"
        )));
    }
    if !report.silent.is_empty() {
        notice("the stop is in the log, so no session can start another call");
    }
    writeln!(out, "Computer access is off, also for new sessions, until /computer on.")?;
    if report.silent.is_empty() { Ok(()) } else { Err(Failure::Reported(1)) }
}
