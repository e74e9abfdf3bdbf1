//! Leaving a step to the person.

use crate::call::DesktopCall;
use agent_core::computer::Selector;
use agent_core::session::Plea;
use agent_core::{CallError, CallResult, Finished};
use agent_ticket::Ticket;
use std::time::Instant;

impl DesktopCall<'_> {
    pub fn hand_over(&mut self, ticket: &Ticket, reason: &str) -> Result<Finished, CallError> {
        let started = Instant::now();
        let answer = self.pleas.plead(ticket, Plea::Handover(reason.into()), None);
        self.computer.outdate_frames();
        answer?;
        let ticket = &ticket.extended(started.elapsed());
        // In the browser, what they did may have ended in another tab.
        let view = match self.computer.memory.latest().filter(|_| !self.computer.is_only_a_browser)
        {
            Some(frame) => frame.view.clone(),
            None => self.select(ticket, &Selector::default()).unwrap_or_default(),
        };
        let mut seen = self.closing_look(ticket, &view, self.usual_show(&view));
        seen.facts.note("the person says that the step is done");
        Ok(seen.finish(CallResult::default()))
    }
}
