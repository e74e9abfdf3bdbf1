//! Everything that bears on one session's consent.

use crate::consent::Consent;
use crate::{Event, Machine, Place, Reason, Record, SavedChoice, Seq};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    pub consent: Consent,
    pub machine: Machine,
    /// Where this process heard of the kill switch, whose own event may come much later or never.
    heard_kill: Option<Seq>,
    switched_on_since: bool,
}

impl Ledger {
    pub fn apply(&mut self, record: &Record) {
        self.consent.apply(record);
        self.machine.apply(record);
        // A session that is resumed replays events from before the stop, which change nothing.
        match (&record.event, self.heard_kill) {
            (Event::Revoked { reason: Reason::KillSwitch, .. }, Some(Seq::MAX)) => {
                self.heard_kill = Some(record.seq);
            }
            (Event::SwitchedOn { .. }, Some(heard)) if record.seq > heard => {
                self.switched_on_since = true
            }
            _ => {}
        }
    }

    /// Until the revocation has its place in the log, the stop is later than everything.
    pub fn hear_kill(&mut self) {
        (self.heard_kill, self.switched_on_since) = (Some(Seq::MAX), false);
    }

    /// What this process still knows when it turns to another session.
    pub fn for_next_session(&self) -> Self {
        Self { consent: Consent::default(), ..self.clone() }
    }

    /// No setting may answer a prompt in advance.
    pub fn must_ask(&self) -> bool {
        self.machine.must_ask || self.is_ahead_of_the_log()
    }

    /// Where a new session starts with access.
    pub fn default_place(&self) -> Option<&Place> {
        self.machine.default.as_ref().filter(|_| !self.must_ask())
    }

    /// Whether a grant or a saved choice still stands that the kill switch has ended.
    pub(super) fn has_killed_access(&self) -> bool {
        let Consent { live, choice, chosen_at, .. } = &self.consent;
        // Until the log has the stop, a session that has not heard of it can still save a choice.
        let chosen_at = if self.is_ahead_of_the_log() { Seq::ZERO } else { *chosen_at };
        let saved = matches!(choice, SavedChoice::On(_)).then_some(chosen_at);
        live.iter().map(|live| live.seq).chain(saved).any(|seq| seq < self.last_kill())
    }

    fn is_ahead_of_the_log(&self) -> bool {
        !self.switched_on_since && self.last_kill() > self.machine.last_kill
    }

    fn last_kill(&self) -> Seq {
        self.machine.last_kill.max(self.heard_kill.unwrap_or_default())
    }
}
