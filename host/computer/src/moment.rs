//! A tree and an image of one moment. They are fetched one after the other, and either can trail.

use crate::call::DesktopCall;
use agent_core::CallError;
use agent_core::backend::{Node, Rect, Settle, Subject, Window};
use agent_core::computer::Elements;
use agent_image::Pixels;
use agent_ticket::Ticket;
use std::sync::Arc;

/// For the tree to tell of what the image shows. A backend waits longer for an app that is slower.
const TELLING: Settle = Settle { first_ms: 2, quiet_ms: 10, cap_ms: 400 };
/// For the pixels to show what the tree tells of.
const PAINTING: Settle = Settle { first_ms: 40, quiet_ms: 20, cap_ms: 200 };
const MOST_IMAGES: u32 = 3;

pub struct Moment {
    pub elements: Arc<Elements>,
    pub image: (Pixels, Rect),
    /// False if the window never held still.
    pub is_one: bool,
}

impl DesktopCall<'_> {
    /// An image counts once the tree is the same after it as before it.
    pub fn capture_with(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        mut elements: Arc<Elements>,
    ) -> Result<Moment, CallError> {
        let (subject, mut images) = (Subject::Window(window.clone()), 0);
        loop {
            let image = self.capture(ticket, &subject)?;
            images += 1;
            // Whatever keeps it from settling, the read reports.
            let _ = self.computer.backend.await_quiet(ticket, &subject, TELLING, false);
            self.forget_reads();
            let Ok(after) = self.read(ticket, window) else {
                return Ok(Moment { elements, image, is_one: false });
            };
            let is_one = steady(&elements).eq(steady(&after));
            elements = after;
            if is_one || images == MOST_IMAGES {
                return Ok(Moment { elements, image, is_one });
            }
            let _ = self.computer.backend.await_quiet(ticket, &subject, PAINTING, true);
        }
    }
}

/// Handles can differ from one read to the next, and a meter moves by itself.
fn steady(elements: &Elements) -> impl Iterator<Item = impl PartialEq> {
    let nodes = elements.nodes().iter().filter(|node| node.role != "progress bar");
    nodes.map(|Node { role, name, value, states, bounds, .. }| (role, name, value, states, bounds))
}
