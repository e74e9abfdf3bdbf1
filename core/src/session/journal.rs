//! One session's end of the log: what is saved, and the facts that are not yet.

use super::{Effect, News, Now, Problem, Update};
use crate::conversation::Conversation;
use crate::gate::{Gate, Ledger};
use crate::{Content, Ends, Entry, Event, Record, Seq, SessionId, Source, Time, Version};
use std::cmp;
use std::collections::VecDeque;
use std::time::Duration;

const RETRY: Duration = Duration::from_secs(2);

pub struct Journal {
    id: SessionId,
    saved: Ledger,
    conversation: Conversation,
    last_seq: Seq,
    latest: Time,
    /// They go ahead of the next commit, and never hold a grant or the start of a call.
    facts: VecDeque<Fact>,
    /// `saved` and `facts` together, on which everything is decided.
    ledger: Ledger,
    after_save: Vec<Effect>,
    retry_at: Duration,
    /// What follows from a failed commit is not worth another try at once.
    just_failed: bool,
}

struct Fact {
    entry: Entry,
    /// It is this process's own word that the kill switch was used.
    heard_kill: bool,
    /// A commit has failed since. It has then been shown, and may be in the log all the same.
    tried: bool,
}

impl Journal {
    pub fn new(id: SessionId) -> Self {
        Self {
            id,
            saved: Ledger::default(),
            conversation: Conversation::default(),
            last_seq: Seq::ZERO,
            latest: Time::default(),
            facts: VecDeque::new(),
            ledger: Ledger::default(),
            after_save: Vec::new(),
            retry_at: Duration::ZERO,
            just_failed: false,
        }
    }

    /// The journal of the session that this process turns to.
    pub fn next(&self, id: SessionId) -> Self {
        let saved = self.saved.for_next_session();
        Self { ledger: saved.clone(), saved, ..Self::new(id) }
    }

    pub fn id(&self) -> SessionId {
        self.id
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    pub fn latest(&self) -> Time {
        self.latest
    }

    pub fn version(&self) -> Version {
        Version { session: self.last_seq, machine: self.saved.machine.revision }
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &Entry> {
        self.facts.iter().map(|fact| &fact.entry)
    }

    /// Whether the facts should be committed now.
    pub fn is_due(&self, now: Now) -> bool {
        self.facts.back().is_some_and(|fact| !fact.tried || now.uptime >= self.retry_at)
    }

    pub fn retry_at(&self) -> Option<Duration> {
        (!self.facts.is_empty()).then_some(self.retry_at)
    }

    pub fn allow_retry(&mut self) {
        self.just_failed = false;
    }

    pub fn record(&mut self, entry: Entry, now: Now, effects: &mut Vec<Effect>) {
        if self.just_failed {
            effects.push(self.provisional(&entry, now));
        }
        self.push(Fact { entry, heard_kill: false, tried: self.just_failed });
    }

    pub fn hear_kill(&mut self) {
        for entry in Gate::kill() {
            self.push(Fact { entry, heard_kill: true, tried: false });
        }
    }

    pub fn after_save(&mut self, effect: Effect, now: Now, effects: &mut Vec<Effect>) {
        if self.is_due(now) { self.after_save.push(effect) } else { effects.push(effect) }
    }

    /// Takes a commit that began with every fact, and gives the records of what was decided.
    pub fn saved(&mut self, records: Vec<Record>, effects: &mut Vec<Effect>) -> Vec<Record> {
        let heard_kill = self.facts.iter().any(|fact| fact.heard_kill);
        let mut decided = Vec::new();
        for record in records {
            let fact = self.facts.pop_front();
            self.fold(&record, fact.as_ref());
            match fact {
                Some(Fact { tried: true, .. }) => continue,
                Some(_) => {}
                None => decided.push(record.clone()),
            }
            effects.push(Effect::Show(Update::Recorded(record)));
        }
        self.ledger = self.saved.clone();
        self.just_failed = false;
        effects.extend(heard_kill.then_some(Effect::KillRecorded(true)));
        effects.append(&mut self.after_save);
        decided
    }

    /// The person is warned here, unless the part whose commit it was has `explained` it.
    pub fn failed(
        &mut self,
        problem: &Problem,
        explained: bool,
        now: Now,
        effects: &mut Vec<Effect>,
    ) {
        let new: Vec<&Fact> = self.facts.iter().filter(|fact| !fact.tried).collect();
        effects.extend(new.iter().map(|fact| self.provisional(&fact.entry, now)));
        effects
            .extend(new.iter().any(|fact| fact.heard_kill).then_some(Effect::KillRecorded(false)));
        if !new.is_empty() && !explained {
            let revokes = new.iter().any(|fact| matches!(fact.entry.event, Event::Revoked { .. }));
            effects.push(Effect::Show(Update::Warning(match revokes {
                true => {
                    format!("Access has ended, but the saved choice may still be on: {problem}")
                }
                false => format!(
                    "This is not saved yet, and nothing more is sent until it is: {problem}"
                ),
            })));
        }
        self.facts.iter_mut().for_each(|fact| fact.tried = true);
        (self.just_failed, self.retry_at) = (true, now.uptime + RETRY);
        effects.append(&mut self.after_save);
    }

    /// Applies what the session recorded before it was opened, and hands it back.
    pub fn replay(&mut self, News { records, machine }: News) -> Vec<Record> {
        // It was read before the session that this process is leaving had its last say.
        let newest = cmp::max_by_key(self.saved.machine.clone(), machine, |it| it.revision);
        records.iter().for_each(|record| self.fold(record, None));
        self.saved.machine = newest;
        self.refresh();
        records
    }

    /// Takes in what other processes wrote, and what a commit that reported a failure did. Gives
    /// the facts that take back any access which that commit gave.
    pub fn catch_up(
        &mut self,
        News { records, machine }: News,
        effects: &mut Vec<Effect>,
    ) -> Vec<Entry> {
        let (known, was_shared) = (self.last_seq, self.saved.consent.shared);
        let mut unsent = Vec::new();
        for record in records.into_iter().filter(|record| record.seq > known) {
            let fact =
                self.facts.pop_front_if(|fact| fact.tried && fact.entry.event == record.event);
            self.fold(&record, fact.as_ref());
            if matches!(record.event, Event::CallStarted { .. }) {
                unsent.push(record);
            } else if fact.is_none() {
                effects.push(Effect::Show(Update::Recorded(record)));
            }
        }
        unsent.iter().for_each(|started| self.answer_unsent(started));
        self.saved.machine = machine;
        self.refresh();
        if self.facts.is_empty() {
            effects.append(&mut self.after_save);
        }
        let consent = &self.ledger.consent;
        let unwanted =
            consent.live.iter().filter(|live| live.seq > known).map(|live| live.grant.kind());
        let sharing = (consent.shared && !was_shared).then_some(Ends::Desktop);
        unwanted.chain(sharing).map(Gate::not_saved).collect()
    }

    /// Its caller was told that it was refused, which the log now has to hold as its result.
    fn answer_unsent(&mut self, started: &Record) {
        let mut facts = self.facts.iter_mut().filter(|fact| fact.tried);
        let refusal = facts.find_map(|fact| Some((Gate::unsent(started, &fact.entry)?, fact)));
        if let Some((result, fact)) = refusal {
            fact.entry = result;
        }
    }

    fn fold(&mut self, record: &Record, fact: Option<&Fact>) {
        if fact.is_some_and(|fact| fact.heard_kill) {
            self.saved.hear_kill();
        }
        self.saved.apply(record);
        self.conversation.apply(record);
        self.last_seq = record.seq;
        self.latest = match &record.event {
            Event::Granted(grant) if grant.source == Source::Command => record.time,
            _ => record.time.max(self.latest),
        };
    }

    fn push(&mut self, fact: Fact) {
        fact.overlay(&mut self.ledger);
        self.facts.push_back(fact);
    }

    fn refresh(&mut self) {
        self.ledger = self.saved.clone();
        self.facts.iter().for_each(|fact| fact.overlay(&mut self.ledger));
    }

    fn provisional(&self, entry: &Entry, now: Now) -> Effect {
        Effect::Show(Update::Recorded(entry.clone().at(self.last_seq, now.wall, Some(self.id))))
    }
}

impl Fact {
    /// Until it has its place in the log, it is later than everything.
    fn overlay(&self, ledger: &mut Ledger) {
        if self.heard_kill {
            ledger.hear_kill();
        }
        let (event, content) = (self.entry.event.clone(), Content::None);
        ledger.apply(&Record {
            seq: Seq::MAX,
            time: Time::default(),
            session: None,
            event,
            content,
        });
    }
}
