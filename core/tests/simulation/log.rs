//! The store, as a list.

use agent_core::consent::Consent;
use agent_core::conversation::Conversation;
use agent_core::session::News;
use agent_core::{Entry, Machine, Record, Seq, SessionId, Time, Version};

#[derive(Default)]
pub struct Log {
    pub records: Vec<Record>,
    machine: Machine,
}

impl Log {
    pub fn of(&self, id: SessionId) -> impl DoubleEndedIterator<Item = &Record> {
        self.records.iter().filter(move |record| record.session == Some(id))
    }

    pub fn version(&self, id: SessionId) -> Version {
        let session = self.of(id).next_back().map_or(Seq::ZERO, |record| record.seq);
        Version { session, machine: self.machine.revision }
    }

    pub fn append(
        &mut self,
        session: Option<SessionId>,
        time: Time,
        entries: Vec<Entry>,
    ) -> Vec<Record> {
        let start = self.records.len();
        for entry in entries {
            let record = entry.at(Seq(self.records.len() as u64 + 1), time, session);
            self.machine.apply(&record);
            self.records.push(record);
        }
        self.records[start..].to_vec()
    }

    pub fn news(&self, id: SessionId, after: Seq) -> News {
        let records = self.of(id).filter(|record| record.seq > after).cloned().collect();
        News { records, machine: self.machine.clone() }
    }

    pub fn consent(&self, id: SessionId, until: Seq) -> Consent {
        let mut consent = Consent::default();
        self.of(id).filter(|record| record.seq <= until).for_each(|record| consent.apply(record));
        consent
    }

    pub fn conversation(&self, id: SessionId) -> Conversation {
        let mut conversation = Conversation::default();
        self.of(id).for_each(|record| conversation.apply(record));
        conversation
    }
}
