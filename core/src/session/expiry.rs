//! When a grant that was given for some time ends, whatever happens to the clock.

use super::Now;
use super::context::{Outbox, SessionView};
use crate::gate::Gate;
use crate::{SavedChoice, Time};
use std::time::Duration;

/// Uptime stops while the machine sleeps, so a far expiry is looked at again meanwhile.
const RECHECK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Expiry(Option<Deadline>);

#[derive(Clone, Copy)]
struct Deadline {
    wall: Time,
    uptime: Duration,
}

impl Expiry {
    /// Revokes what either clock, or a kill switch that never reached this process, has ended.
    pub fn enforce(&mut self, view: &SessionView, out: &mut Outbox) {
        let expires = match &view.ledger.consent.choice {
            SavedChoice::On(terms) => terms.expires,
            SavedChoice::Unset | SavedChoice::Off(_) => None,
        };
        self.0 = expires.map(|wall| {
            let uptime = view.now.uptime.saturating_add(wall.since(view.now.wall.max(view.latest)));
            let earlier = self.0.filter(|known| known.wall == wall);
            Deadline { wall, uptime: earlier.map_or(uptime, |known| known.uptime.min(uptime)) }
        });
        let passed = self.0.filter(|deadline| view.now.uptime >= deadline.uptime);
        out.facts(Gate::lapsed(view.ledger, passed.map_or(view.now.wall, |it| it.wall)));
    }

    pub fn left(&self, now: Now) -> Option<Duration> {
        self.0.map(|deadline| deadline.uptime.saturating_sub(now.uptime))
    }

    pub fn next_look(&self, now: Now) -> Option<Duration> {
        self.left(now).map(|left| now.uptime + left.min(RECHECK))
    }
}
