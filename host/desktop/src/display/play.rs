//! Sending events, each one judged just before it goes.

use super::guard::Guard;
use super::{Event, Result, Server, Stroke};
use agent_core::Class;
use agent_ticket::{POLL, Ticket};
use std::time::{Duration, Instant};

/// `releases` gets the release of each key and button that is left down.
pub(super) fn play(
    server: &mut dyn Server,
    guard: Guard,
    mut events: &[Event],
    releases: &mut Vec<Event>,
    ticket: &Ticket,
) -> Result<()> {
    let mut player = Player { server, guard, releases, ticket };
    while let Some(first) = events.first() {
        let length = keystroke(events).max(1);
        match first {
            Event::Pause(milliseconds) => player.pause(*milliseconds)?,
            Event::Key(..) => player.strike(&events[..length])?,
            event => player.send(event)?,
        }
        events = &events[length..];
        // A window manager that still holds one click can lose the next.
        if matches!(first, Event::Button(_, Stroke::Up)) && events.iter().any(is_a_press) {
            player.server.flush()?;
            player.server.await_clicks()?;
        }
    }
    player.server.flush()
}

fn is_a_press(event: &Event) -> bool {
    matches!(event, Event::Button(_, Stroke::Down))
}

/// How many events at the start are one key with its modifiers, down and up again.
fn keystroke(events: &[Event]) -> usize {
    let mut down = 0;
    for (at, event) in events.iter().enumerate() {
        match event {
            Event::Key(_, Stroke::Down) => down += 1,
            Event::Key(_, Stroke::Up) if down > 1 => down -= 1,
            Event::Key(_, Stroke::Up) => return at + 1,
            _ => return at,
        }
    }
    events.len()
}

struct Player<'a, 'permit> {
    server: &'a mut dyn Server,
    guard: Guard<'permit>,
    releases: &'a mut Vec<Event>,
    ticket: &'a Ticket,
}

impl Player<'_, '_> {
    /// Another window must not take the focus between the look at it and the key.
    fn strike(&mut self, keys: &[Event]) -> Result<()> {
        self.server.pin_focus(true)?;
        let sent = keys.iter().try_for_each(|key| self.send(key));
        sent.and(self.server.pin_focus(false))
    }

    fn send(&mut self, event: &Event) -> Result<()> {
        self.guard.admit(self.server, event)?;
        self.ticket.about_to_send(Class::Input)?;
        self.releases.extend(match *event {
            Event::Key(code, Stroke::Down) => Some(Event::Key(code, Stroke::Up)),
            Event::Button(which, Stroke::Down) => Some(Event::Button(which, Stroke::Up)),
            _ => None,
        });
        self.server.emit(event)?;
        self.releases.retain(|release| release != event);
        Ok(())
    }

    fn pause(&mut self, milliseconds: u32) -> Result<()> {
        self.server.flush()?;
        let end = Instant::now() + Duration::from_millis(milliseconds.into());
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.ticket.sleep(left.min(POLL))?;
            // A held key repeats into whichever window has the focus.
            if let Some(Event::Key(..)) = self.releases.last() {
                self.guard.admit_repeat(self.server)?;
                self.ticket.about_to_send(Class::Input)?;
            }
        }
        Ok(())
    }
}
