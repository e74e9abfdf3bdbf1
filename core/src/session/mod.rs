//! Every decision of a live session.
//!
//! The runtime tells it what has happened ([`Session::receive`]), commits what it wants in the log
//! ([`Session::decide`]), reports how that went ([`Session::apply`]) and runs the [`Effect`]s.
//!
//! Two kinds of entry reach the log. A *fact*, such as a revocation or a result, holds at once and
//! is saved as soon as it can be. A *decision*, such as a grant or the start of a call, holds only
//! once it is committed on the very state that it was made on.

mod announce;
mod answers;
mod callers;
mod calls;
mod cause;
mod commands;
mod config;
mod connections;
mod context;
mod effect;
mod expiry;
mod flows;
mod granting;
mod install;
mod job;
mod journal;
mod lifecycle;
mod parts;
mod pleas;
mod prompts;
mod protocol;
mod sites;
mod stopped_flow;
mod turn;
mod watching;

pub use cause::*;
pub use config::{Config, ModelInfo};
pub use effect::*;
pub use protocol::*;

use crate::gate::{Gate, Ledger};
use crate::{Entry, Event, SessionId, Time, Version};
use context::{Outbox, Outgoing, SessionView};
use journal::Journal;
use parts::{Decider, Parts};
use std::mem;
use std::time::Duration;

pub struct Session {
    now: Now,
    config: Config,
    journal: Journal,
    parts: Parts,
    shown: Option<Status>,
    effects: Vec<Effect>,
}

/// Entries to commit, all or none. Nothing else may reach the session until it has the outcome.
pub struct Decision {
    /// None at all is a commit that needs no disk.
    pub entries: Vec<Entry>,
    pub expect: Version,
    pub time: Time,
    step: Option<Decider>,
    /// What to take back if the commit fails, since it may have reached the disk all the same.
    withdrawal: Vec<Entry>,
}

impl Session {
    pub fn start(
        config: Config,
        opening: Opening,
        options: &Options,
        now: Now,
    ) -> (Self, Vec<Effect>) {
        let mut session = Self {
            now,
            journal: Journal::new(opening.id),
            parts: Parts::default(),
            config,
            shown: None,
            effects: Vec::new(),
        };
        session.enter(opening, options.plan);
        session.with(|parts, view, out| parts.begin(options, view, out));
        let effects = session.settle();
        (session, effects)
    }

    #[must_use]
    pub fn receive(&mut self, cause: Cause, now: Now) -> Vec<Effect> {
        self.journal.allow_retry();
        self.pass_time(now);
        self.with(|parts, view, out| parts.receive(cause, view, out));
        self.settle()
    }

    /// What to commit next. None until something more has happened.
    pub fn decide(&self) -> Option<Decision> {
        let view = self.view();
        let (step, decided) = match self.parts.decide(&view) {
            Some((step, decided)) => (Some(step), decided),
            None if view.saving && !self.has_exited() => (None, Vec::new()),
            None => return None,
        };
        // A setting can answer the next call again, and saving this one's refusal shows what landed.
        let for_a_call = matches!(step, Some(Decider::Call));
        Some(Decision {
            withdrawal: if for_a_call { Vec::new() } else { Gate::withdraw(&decided) },
            entries: self.journal.unsaved().cloned().chain(decided).collect(),
            expect: self.journal.version(),
            time: self.now.wall,
            step,
        })
    }

    /// The runtime may have taken `decision.entries`.
    #[must_use]
    pub fn apply(&mut self, decision: Decision, commit: Commit, now: Now) -> Vec<Effect> {
        let Decision { step, withdrawal, .. } = decision;
        let outcome = match commit {
            Commit::Saved(records) => {
                let decided = self.journal.saved(records, &mut self.effects);
                // A grant's time runs from its decision, whatever the clock did during the commit.
                self.with(Parts::lapse);
                Ok(decided)
            }
            Commit::Failed(problem) => {
                let explained = matches!(step, Some(Decider::Lifecycle(_)));
                self.journal.failed(&problem, explained, now, &mut self.effects);
                withdrawal.into_iter().for_each(|entry| self.record(entry));
                Err(problem)
            }
            Commit::Stale(news) => {
                self.catch_up(news);
                self.pass_time(now);
                return self.settle();
            }
        };
        self.pass_time(now);
        if let Some(step) = step {
            self.with(|parts, view, out| parts.conclude(step, outcome.as_deref(), view, out));
        }
        self.settle()
    }

    /// How long until it wants [`Cause::Time`], if nothing else happens.
    pub fn next_wake(&self) -> Option<Duration> {
        let deadlines = self.parts.deadlines(self.now).chain(self.journal.retry_at());
        deadlines.min().map(|at| at.saturating_sub(self.now.uptime))
    }

    pub fn id(&self) -> SessionId {
        self.journal.id()
    }

    /// Consent as it holds now, with the facts that are not saved yet.
    pub fn ledger(&self) -> &Ledger {
        self.journal.ledger()
    }

    /// How much of the log it has seen.
    pub fn version(&self) -> Version {
        self.journal.version()
    }

    pub fn has_exited(&self) -> bool {
        self.parts.has_exited()
    }

    fn pass_time(&mut self, now: Now) {
        self.now = now;
        self.with(Parts::lapse);
    }

    fn catch_up(&mut self, news: News) {
        for entry in self.journal.catch_up(news, &mut self.effects) {
            self.record(entry);
        }
    }

    fn enter(&mut self, Opening { id, resumed, news }: Opening, plan: bool) {
        self.journal = self.journal.next(id);
        let records = news.map(|news| self.journal.replay(news)).unwrap_or_default();
        self.effects.push(Effect::Enter { id, records });
        self.with(|parts, view, out| parts.enter(resumed, plan, view, out));
    }

    /// Goes as far as it can with no commit, and gives all that has come of it.
    fn settle(&mut self) -> Vec<Effect> {
        while self.with(Parts::advance) {}
        self.publish();
        mem::take(&mut self.effects)
    }

    /// What the footer shows is in the log, except that the end of access does not wait for it.
    fn publish(&mut self) {
        let view = self.view();
        let live = &view.ledger.consent.live;
        if view.saving && self.shown.as_ref().is_none_or(|shown| shown.consent.live == *live) {
            return;
        }
        let status = self.parts.status(&view);
        if self.shown.as_ref() != Some(&status) {
            self.effects.push(Effect::Show(Update::Status(Box::new(status.clone()))));
            self.shown = Some(status);
        }
    }

    /// Lets the parts act, then passes on what they said, in order.
    fn with<T>(&mut self, act: impl FnOnce(&mut Parts, &SessionView, &mut Outbox) -> T) -> T {
        let view = SessionView::new(self.now, &self.config, &self.journal, self.parts.activity());
        let mut out = Outbox::default();
        let result = act(&mut self.parts, &view, &mut out);
        out.into_iter().for_each(|message| self.route(message));
        result
    }

    fn route(&mut self, message: Outgoing) {
        match message {
            Outgoing::Effect(effect) => self.effects.push(effect),
            Outgoing::AfterSave(effect) => {
                self.journal.after_save(effect, self.now, &mut self.effects)
            }
            Outgoing::Fact(entry) => self.record(entry),
            Outgoing::Signal(signal) => {
                self.with(|parts, view, out| parts.signal(signal, view, out))
            }
            Outgoing::HeardKill => self.journal.hear_kill(),
            Outgoing::News(news) => self.catch_up(news),
            Outgoing::Configure(config) => self.config = *config,
            Outgoing::Enter(opening) => self.enter(opening, self.ledger().consent.plan),
        }
    }

    /// Access that a fact ends has ended before the disk is touched.
    fn record(&mut self, entry: Entry) {
        if let Event::Revoked { ends, .. } = entry.event {
            self.with(|parts, view, out| parts.revoked(ends, view, out));
        }
        self.journal.record(entry, self.now, &mut self.effects);
    }

    fn view(&self) -> SessionView<'_> {
        SessionView::new(self.now, &self.config, &self.journal, self.parts.activity())
    }
}
