//! Ending an app, which only the connection that started it may do.

use super::Apps;
use super::process::{lineage, start_time};
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;

impl Apps {
    pub fn kill(&self, pid: u32, ticket: &Ticket) -> Result<(), CallError> {
        if !self.has_started(pid) {
            return Err(ErrorCode::ActionUnavailable.because(
                "only an app that open has started can be killed; use close, or ask the person",
            ));
        }
        ticket.about_to_send(Class::Input)?;
        #[cfg(unix)]
        if let Some(pid) = rustix::process::Pid::from_raw(pid.cast_signed()) {
            // It may just have ended by itself, which the next look shows.
            _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
        }
        Ok(())
    }

    /// A launcher that hands over to an app that was running already has not started it.
    fn has_started(&self, pid: u32) -> bool {
        let started = &self.state().started;
        lineage(pid).any(|pid| start_time(pid).is_some_and(|time| started.contains(&(pid, time))))
    }
}
