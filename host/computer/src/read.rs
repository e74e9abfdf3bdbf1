//! Reading a document's text, or searching it.

use crate::call::DesktopCall;
use crate::found;
use agent_core::backend::TextRequest;
use agent_core::computer::{Aim, Page, Reading, windows};
use agent_core::facts::Facts;
use agent_core::{CallError, CallResult, Finished};
use agent_ticket::Ticket;
use std::time::Duration;

/// What a search must have left to ask for more text, and still end with a result.
const TIME_TO_GO_ON: Duration = Duration::from_secs(12);

impl DesktopCall<'_> {
    pub fn read_text(
        &mut self,
        ticket: &Ticket,
        frame_id: &str,
        reading: &Reading,
    ) -> Result<Finished, CallError> {
        let frame = self.computer.memory.frame(frame_id)?.clone();
        let window = frame.window(&*self.survey(ticket)?)?.clone();
        let elements = self.read(ticket, &window)?;
        if let Some(Aim::Element(index)) = reading.aim {
            let caller = ticket.permit().caller();
            self.computer.memory.require_as_seen(caller, &window, &elements, index)?;
        }
        let element = reading.aim.as_ref().map(|aim| elements.find(aim).cloned()).transpose()?;
        let mut page = Page::new(reading.query.as_deref(), self.row_bytes());
        let (range, offset, bytes) = (reading.range, reading.offset, page.wanted_bytes());
        let mut request = TextRequest { window, element, range, offset, bytes };
        loop {
            let mut excerpt = self.computer.backend.read_text(ticket, &request)?;
            self.computer.memory.mask(&request.window, &mut excerpt);
            match page.add(excerpt) {
                Some(next) if next > request.offset && ticket.remaining() > TIME_TO_GO_ON => {
                    request.offset = next;
                }
                _ => break,
            }
        }
        let (frame_id, window) = (Some(frame.id), Some(windows::name(&request.window)));
        let facts = Facts { frame_id, window, busy: elements.is_busy(), ..page.into_facts() };
        Ok(found(facts, CallResult::default()))
    }
}
