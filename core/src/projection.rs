//! The two folds that the store keeps up to date, so that start-up need not read the log.

use crate::{
    Ends, Event, Hash, Install, InstallOutcome, Lifetime, Place, Reason, Record, Seq, SessionId,
    Surface, Terms, Time,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What holds for every session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// Where a new session starts with access. None is off.
    pub default: Option<Place>,
    /// Access was last switched off, so no setting may answer a prompt in advance.
    pub must_ask: bool,
    /// Grants up to this event are dead.
    pub last_kill: Seq,
    /// The installed plugins, with the hash that each file must have.
    pub plugins: BTreeMap<String, Hash>,
    /// The last event that changed any of the above.
    pub revision: Seq,
}

/// A session's saved choice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SavedChoice {
    /// Never chosen, or inherited as off.
    #[default]
    Unset,
    On(Terms),
    Off(Reason),
}

/// A session's row in the list of sessions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionSummary {
    pub id: SessionId,
    pub surface: Surface,
    pub created: Time,
    pub updated: Time,
    pub first_seq: Seq,
    pub last_seq: Seq,
    /// The first message, which serves as a title.
    pub first_message: Option<Seq>,
    pub calls: u64,
    pub choice: SavedChoice,
    pub forgotten: bool,
}

/// How far the log had come, for one session, when something was decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    /// `SessionSummary::last_seq`, or zero for a new session or none.
    pub session: Seq,
    /// `Machine::revision`.
    pub machine: Seq,
}

impl Machine {
    pub fn apply(&mut self, record: &Record) {
        match &record.event {
            Event::SwitchedOn { default } => {
                self.default = default.clone().or(self.default.take());
                self.must_ask = false;
            }
            Event::SwitchedOff => self.switch_off(),
            Event::KillSwitch => {
                self.switch_off();
                self.last_kill = record.seq;
            }
            Event::Installed {
                what: Install::Plugin { name, hash },
                outcome: InstallOutcome::Succeeded,
            } => {
                self.plugins.insert(name.clone(), *hash);
            }
            Event::PluginRemoved { name } => {
                self.plugins.remove(name);
            }
            _ => return,
        }
        self.revision = record.seq;
    }

    fn switch_off(&mut self) {
        self.default = None;
        self.must_ask = true;
    }
}

impl SavedChoice {
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::Granted(grant) if grant.lifetime == Lifetime::Saved => {
                *self = Self::on(grant.terms.clone());
            }
            Event::DefaultTaken { place } => *self = Self::on(Terms::whole(place.clone())),
            Event::Revoked { ends: Ends::All | Ends::Desktop, reason } if reason.turns_off() => {
                *self = Self::Off(*reason);
            }
            _ => {}
        }
    }

    /// Off and not unset, so that no setting gives wider access in place of these terms.
    fn on(terms: Terms) -> Self {
        if terms.can_be_enforced() { Self::On(terms) } else { Self::Off(Reason::Unenforceable) }
    }
}

impl SessionSummary {
    /// A session that was closed during the kill switch records that only when it is resumed.
    pub fn given(mut self, machine: &Machine) -> Self {
        if matches!(self.choice, SavedChoice::On(_)) && self.last_seq < machine.last_kill {
            self.choice = SavedChoice::Off(Reason::KillSwitch);
        }
        self
    }

    /// The row that a `SessionCreated` record starts.
    pub fn begin(record: &Record) -> Option<Self> {
        let Event::SessionCreated { surface } = record.event else { return None };
        Some(Self {
            id: record.session?,
            surface,
            created: record.time,
            updated: record.time,
            first_seq: record.seq,
            last_seq: record.seq,
            first_message: None,
            calls: 0,
            choice: SavedChoice::Unset,
            forgotten: false,
        })
    }

    /// Takes every later record that names the session, on either chain.
    pub fn apply(&mut self, record: &Record) {
        self.updated = record.time;
        self.last_seq = record.seq;
        self.choice.apply(&record.event);
        match record.event {
            Event::UserMessage => _ = self.first_message.get_or_insert(record.seq),
            Event::CallStarted { .. } => self.calls += 1,
            Event::SessionForgotten => self.forgotten = true,
            _ => {}
        }
    }
}
