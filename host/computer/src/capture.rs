//! Every image is taken here, where the fields that hold a secret are blanked.

use crate::call::DesktopCall;
use agent_core::CallError;
use agent_core::backend::{Rect, Subject};
use agent_core::computer::Picture;
use agent_core::redact::MASK;
use agent_image::Pixels;
use agent_ticket::Ticket;

impl DesktopCall<'_> {
    pub fn capture(
        &mut self,
        ticket: &Ticket,
        subject: &Subject,
    ) -> Result<(Pixels, Rect), CallError> {
        let (mut pixels, area) = self.computer.backend.capture(ticket, subject)?;
        if !self.computer.memory.withheld().has_named() {
            return Ok((pixels, area));
        }
        let windows = match subject {
            Subject::Window(window) => vec![window.clone()],
            Subject::Desktop => {
                self.survey(ticket)?.windows.iter().filter(|it| !it.hidden).cloned().collect()
            }
        };
        for window in windows {
            let (read, fields) = (self.read(ticket, &window), &self.computer.memory.secret_fields);
            let mut places = match read {
                Ok(elements) => fields.places(&window, &elements),
                Err(_) => Vec::from_iter(fields.are_in(&window).then_some(window.bounds)),
            };
            // A page's places leave out the browser's bars, which repeat its title and address.
            let mut heading = format!("{} {}", window.title, window.url.as_deref().unwrap_or(""));
            self.computer.memory.withheld().mask_named(&mut heading);
            let is_anywhere = heading.contains(MASK) || window.is_a_page() && !places.is_empty();
            if is_anywhere && *subject == Subject::Desktop {
                places = vec![area];
            }
            for place in places {
                in_image(&pixels, area, place).into_iter().for_each(|place| pixels.blank(place));
            }
        }
        Ok((pixels, area))
    }
}

/// Where a place on the screen is, in an image of `area`.
pub fn in_image(pixels: &Pixels, area: Rect, place: Rect) -> Option<Rect> {
    Picture { area, width: pixels.width(), height: pixels.height(), digest: 0 }.to_image(place)
}
