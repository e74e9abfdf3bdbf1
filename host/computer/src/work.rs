//! Work that an input began, and that goes on after the app has taken the input.

use crate::call::DesktopCall;
use agent_core::backend::{Desktop, Subject, Window};
use agent_core::computer::{
    Elements, has_a_new_address, only_the_address_changed, settle, windows,
};
use agent_ticket::Ticket;
use std::time::{Duration, Instant};

/// What a call keeps of its time for the look that ends it.
const TIME_TO_LOOK: Duration = Duration::from_secs(1);

impl DesktopCall<'_> {
    /// Whether the window's app has shown a tree, and was not last seen to be busy in it.
    pub fn was_at_rest(&self, window: &Window) -> bool {
        let last = self.computer.last_tree.as_ref();
        self.computer.apps_with_trees.contains(&window.app.pid)
            && !last.is_some_and(|(of, elements)| of.id == window.id && elements.is_busy())
    }

    pub fn await_late_view(&mut self, ticket: &Ticket, before: &Elements, window: &Window) {
        if !self.already_read(window).is_some_and(|now| has_a_new_address(before, &now)) {
            return;
        }
        let started = Instant::now();
        while self.already_read(window).is_some_and(|now| only_the_address_changed(before, &now))
            && started.elapsed() < settle::LATE_VIEW
            && ticket.remaining() > TIME_TO_LOOK
            && self.pause(ticket, started).is_ok()
        {
            let now = self.survey(ticket).ok();
            if let Some(now) = now.as_ref().and_then(|now| windows::current(now, window)) {
                let _ = self.read(ticket, now);
            }
        }
        // The last read may have met the page halfway through its change.
        let subject = Subject::Window(window.clone());
        let _ = self.computer.backend.await_quiet(ticket, &subject, settle::AFTER_LAUNCH, false);
        self.forget_reads();
    }

    /// Waits while the app says that the window is busy. Says whether it did at all.
    pub fn await_work(&mut self, ticket: &Ticket, before: &Desktop, window: &Window) -> bool {
        let (started, mut was_busy) = (Instant::now(), false);
        let front = |desktop: &Desktop| windows::front_of(desktop, window).map(|front| front.id);
        loop {
            // A new dialog may be what the work is waiting for.
            let now = self.survey(ticket).ok().filter(|now| front(now) == front(before));
            let now = now.as_ref().and_then(|now| windows::current(now, window));
            self.left_busy =
                now.is_some_and(|now| self.read(ticket, now).is_ok_and(|it| it.is_busy()));
            was_busy |= self.left_busy;
            let is_late = started.elapsed() > settle::WORK || ticket.remaining() < TIME_TO_LOOK;
            if !self.left_busy || is_late || self.pause(ticket, started).is_err() {
                return was_busy;
            }
        }
    }
}
