//! One session's end of the log: commit, then apply.

use crate::session::Updates;
use crate::{ImageReader, Update};
use agent_core::conversation::Conversation;
use agent_core::gate::Ledger;
use agent_core::{Entry, Record, Seq, SessionId};
use agent_home::{Home, now};
use agent_store::{Append, Store, StoreError, Version};
use std::sync::{Arc, OnceLock};

/// The log, opened when it is first needed and again after each failure to open it.
#[derive(Clone)]
pub struct Log {
    home: Home,
    store: Arc<OnceLock<Store>>,
}

pub struct Journal {
    pub id: SessionId,
    pub conversation: Conversation,
    log: Log,
    updates: Updates,
    /// What is in the log.
    saved: Ledger,
    last_seq: Seq,
    /// What has happened although it could not be saved. It goes ahead of the next commit, and
    /// never holds a grant or the start of a call.
    unsaved: Vec<Entry>,
    /// What waits to share the next commit, behind `unsaved`. No decision depends on it.
    deferred: Vec<Entry>,
    /// `saved` and `unsaved` together, on which everything is decided.
    ledger: Ledger,
}

impl Log {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), store: Arc::default() }
    }

    pub fn store(&self) -> Result<&Store, StoreError> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let path = self.home.path();
        self.home.create().map_err(|source| StoreError::Io { path: path.into(), source })?;
        let store = Store::open(path)?;
        Ok(self.store.get_or_init(|| store))
    }
}

impl Journal {
    pub fn new(id: SessionId, log: &Log, updates: &Updates) -> Self {
        Self {
            id,
            conversation: Conversation::default(),
            log: log.clone(),
            updates: updates.clone(),
            saved: Ledger::default(),
            last_seq: Seq::ZERO,
            unsaved: Vec::new(),
            deferred: Vec::new(),
            ledger: Ledger::default(),
        }
    }

    /// The journal of the session that this process turns to.
    pub fn next(&self, id: SessionId) -> Self {
        Self { saved: self.saved.for_next_session(), ..Self::new(id, &self.log, &self.updates) }
    }

    pub fn hear_kill(&mut self) {
        self.saved.hear_kill();
        self.refresh();
    }

    /// Applies what the session has recorded so far, and hands it back for the transcript.
    pub fn replay(&mut self) -> Result<Vec<Record>, StoreError> {
        let store = self.log.store()?.clone();
        let records = match store.summary(self.id)? {
            Some(_) => store.read(self.id, self.last_seq)?,
            None => Vec::new(),
        };
        records.iter().for_each(|record| self.apply(record));
        self.saved.machine = store.machine()?;
        self.refresh();
        Ok(records)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    pub fn images(&self) -> ImageReader {
        let (log, id) = (self.log.clone(), self.id);
        Arc::new(move |image| log.store().ok()?.image(id, image).ok())
    }

    /// Decides and commits as one step: if another process has changed what `decide` read, it
    /// decides again. Gives the records of what it decided.
    pub fn commit(
        &mut self,
        mut decide: impl FnMut(&Ledger) -> Vec<Entry>,
    ) -> Result<Vec<Record>, StoreError> {
        let deferred = std::mem::take(&mut self.deferred);
        match self.append(|ledger| [deferred.clone(), decide(ledger)].concat()) {
            Ok(mut records) => Ok(records.split_off(deferred.len())),
            Err(error) => {
                self.hold(deferred);
                Err(error)
            }
        }
    }

    /// Saves a sync, where another commit is about to follow.
    pub fn defer(&mut self, entries: Vec<Entry>) {
        self.deferred.extend(entries);
    }

    pub fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    fn append(
        &mut self,
        mut decide: impl FnMut(&Ledger) -> Vec<Entry>,
    ) -> Result<Vec<Record>, StoreError> {
        loop {
            let entries = [self.unsaved.clone(), decide(&self.ledger)].concat();
            if entries.is_empty() {
                return Ok(Vec::new());
            }
            let version = Version { session: self.last_seq, machine: self.saved.machine.revision };
            let append =
                Append { session: Some(self.id), expect: Some(version), time: now(), entries };
            match self.log.store()?.append(append) {
                Ok(records) => return Ok(self.committed(records)),
                Err(StoreError::Stale) => self.catch_up()?,
                Err(error) => return Err(error),
            }
        }
    }

    /// Records something that holds whether or not it can be saved, such as a revocation.
    pub fn insist(&mut self, entries: Vec<Entry>) -> Result<(), StoreError> {
        let committed = self.commit(|_| entries.clone());
        if committed.is_err() {
            self.hold(entries);
        }
        committed.map(drop)
    }

    /// As [`Journal::insist`], when the log has only just failed.
    pub fn hold(&mut self, entries: Vec<Entry>) {
        let entries = [std::mem::take(&mut self.deferred), entries].concat();
        for entry in &entries {
            self.updates.send(Update::Recorded(self.provisional(entry)));
        }
        self.unsaved.extend(entries);
        self.refresh();
    }

    /// Takes in what other processes have written.
    pub fn catch_up(&mut self) -> Result<(), StoreError> {
        for record in self.replay()? {
            // A commit that reported a failure may have reached the disk after all.
            match self.unsaved.iter().position(|entry| entry.event == record.event) {
                Some(position) => drop(self.unsaved.remove(position)),
                None => self.updates.send(Update::Recorded(record)),
            }
        }
        self.refresh();
        Ok(())
    }

    fn committed(&mut self, mut records: Vec<Record>) -> Vec<Record> {
        records.iter().for_each(|record| self.apply(record));
        let decided = records.split_off(self.unsaved.len());
        self.unsaved.clear();
        self.refresh();
        decided.iter().for_each(|record| self.updates.send(Update::Recorded(record.clone())));
        decided
    }

    fn apply(&mut self, record: &Record) {
        self.saved.apply(record);
        self.conversation.apply(record);
        self.last_seq = record.seq;
    }

    fn refresh(&mut self) {
        let mut ledger = self.saved.clone();
        self.unsaved
            .iter()
            .for_each(|entry| ledger.apply(&entry.clone().at(Seq::MAX, now(), None)));
        self.ledger = ledger;
    }

    fn provisional(&self, entry: &Entry) -> Record {
        entry.clone().at(self.last_seq, now(), Some(self.id))
    }
}
