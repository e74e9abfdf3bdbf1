//! `agent computer stop`: the kill switch.

use crate::failure::{Failure, Outcome, notice};
use agent_home::Home;
use std::io::{self, Write};

pub fn run() -> Outcome {
    let home = Home::locate()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let report = runtime.block_on(agent_link::kill_switch(&home));
    let mut out = io::stdout().lock();
    // A reader that has gone must not turn a failed stop into success.
    let printed = report.stopped.iter().try_for_each(|id| writeln!(out, "Stopped session {id}."));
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
    let done = "Computer access is off, also for new sessions, until /computer on.";
    let printed = printed.and_then(|()| writeln!(out, "{done}"));
    if report.silent.is_empty() { Ok(printed?) } else { Err(Failure::Reported(1)) }
}
