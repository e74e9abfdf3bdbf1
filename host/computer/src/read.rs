//! Reading a document's text, or searching it.

use crate::call::DesktopCall;
use crate::found;
use agent_core::backend::{Node, TextRequest, Window};
use agent_core::computer::{Aim, Page, Reading, Selector, Show, recognised, windows};
use agent_core::facts::Facts;
use agent_core::{CallError, CallResult, ErrorCode, Finished};
use agent_ticket::Ticket;
use std::time::Duration;

/// What a search must have left to ask for more text, and still end with a result.
const TIME_TO_GO_ON: Duration = Duration::from_secs(12);

impl DesktopCall<'_> {
    pub fn read_text(
        &mut self,
        ticket: &Ticket,
        frame_id: Option<&str>,
        selector: &Selector,
        reading: &Reading,
    ) -> Result<Finished, CallError> {
        let frame = frame_id.map(|id| self.computer.memory.frame(id).cloned()).transpose()?;
        // Models give the latest frame out of habit, so an app that is named goes before it.
        let frame = frame.filter(|frame| {
            frame.view.window.as_ref().map_or(selector.is_desktop(), |it| selector.names(it))
        });
        let frame = match frame {
            Some(frame) => frame,
            None => {
                let (view, now) = (self.select_loosely(ticket, selector)?, self.survey(ticket)?);
                if view.window.is_none() {
                    return Err(ErrorCode::InvalidArgument.because("name the app to read"));
                }
                self.computer
                    .memory
                    .add_detail(ticket.permit().call(), view, Show::Tree, None, &now)
                    .clone()
            }
        };
        let window = frame.window(&*self.survey(ticket)?)?.clone();
        let elements = self.read_with_pixels(ticket, &window, true)?;
        if let Some(Aim::Element(index)) = reading.aim {
            let caller = ticket.permit().caller();
            self.computer.memory.require_as_seen(caller, &window, &elements, index)?;
        }
        let element = reading.aim.as_ref().map(|aim| elements.find(aim).cloned()).transpose()?;
        let mut page = Page::new(reading.query.as_deref(), self.row_bytes());
        let (range, offset, bytes) = (reading.range, reading.offset, page.wanted_bytes());
        let name = windows::name(&window);
        let request = TextRequest { window, element, range, offset, bytes };
        let is_pixels = |node: &Node| node.hints.from_pixels || node.hints.mute;
        if elements.note() == Some(recognised::NOTE)
            && request.element.as_ref().is_none_or(is_pixels)
        {
            page.add(recognised::excerpt(&elements, &request)?);
        } else {
            self.fill(ticket, &mut page, request)?;
        }
        let (frame_id, window) = (Some(frame.id), Some(name));
        let facts = Facts { frame_id, window, busy: elements.is_busy(), ..page.into_facts() };
        Ok(found(facts, CallResult::default()))
    }

    /// A backend searches text as it is, so its answers could spell out a password that shows.
    pub fn require_readable(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        text: &str,
    ) -> Result<(), CallError> {
        let mut page = Page::new(Some(text), self.row_bytes());
        let (window, bytes) = (window.clone(), page.wanted_bytes());
        let request = TextRequest { window, element: None, range: None, offset: 0, bytes };
        self.fill(ticket, &mut page, request)?;
        if page.into_facts().text.is_empty() {
            return Err(ErrorCode::NotSelectable
                .because("the document does not hold that text; read it with a `query`"));
        }
        Ok(())
    }

    fn fill(
        &mut self,
        ticket: &Ticket,
        page: &mut Page,
        mut request: TextRequest,
    ) -> Result<(), CallError> {
        loop {
            let mut excerpt = self.computer.backend.read_text(ticket, &request)?;
            self.computer.memory.mask(&request.window, &mut excerpt);
            match page.add(excerpt) {
                Some(next) if next > request.offset && ticket.remaining() > TIME_TO_GO_ON => {
                    request.offset = next;
                }
                _ => return Ok(()),
            }
        }
    }
}
