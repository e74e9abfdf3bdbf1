//! What is kept beside the events so that nothing has to read them all.

use crate::content::Blob;
use crate::envelope;
use crate::error::{Attempt, Trouble};
use crate::tables::{self, BLOBS, BY_SESSION, EVENTS, MACHINE, ON_MACHINE, SESSIONS, VERSIONS};
use agent_core::{
    Chain, Entry, Event, Hash, Machine, Record, Seq, SessionId, SessionSummary, Time,
};
use redb::{ReadableTable, Table, WriteTransaction};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MachineRow {
    pub machine: Machine,
    pub head: Hash,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionRow {
    pub summary: SessionSummary,
    pub head: Hash,
    /// The last event other than being forgotten, which orders the list of sessions.
    pub active: Seq,
    /// The content of earlier events is gone.
    pub forgotten_at: Seq,
    /// How long the content file must be to hold all that the events name.
    pub content_len: u64,
}

/// The machine's row, and those of the sessions in hand.
#[derive(Default)]
pub struct Rows {
    pub machine: MachineRow,
    pub sessions: BTreeMap<SessionId, SessionRow>,
}

impl Rows {
    /// The end of the chain that `record` extends, or what makes it a record that cannot come next.
    pub fn head(&self, record: &Record) -> Result<Hash, &'static str> {
        let creates = matches!(record.event, Event::SessionCreated { .. });
        let row = record.session.map(|id| self.sessions.get(&id));
        match (record.event.chain(), row) {
            (_, Some(Some(_))) if creates => Err("a second beginning of a session"),
            (_, Some(None)) if !creates => Err("an event of a session that was never created"),
            (Chain::Session, Some(Some(row))) => Ok(row.head),
            (Chain::Machine, _) if row.is_some() || !creates => Ok(self.machine.head),
            _ => Err("a session's event that names no session"),
        }
    }

    pub fn apply(&mut self, record: &Record, hash: Hash, detail: Option<Blob>) {
        let chain = record.event.chain();
        self.machine.machine.apply(record);
        if chain == Chain::Machine {
            self.machine.head = hash;
        }
        if let Some(summary) = SessionSummary::begin(record) {
            // A session's chain starts from the event that created it, on the machine's chain.
            let row = SessionRow {
                summary,
                head: hash,
                active: record.seq,
                forgotten_at: Seq::ZERO,
                content_len: 0,
            };
            self.sessions.insert(row.summary.id, row);
        } else if let Some(row) = record.session.and_then(|id| self.sessions.get_mut(&id)) {
            row.summary.apply(record);
            match record.event {
                Event::SessionForgotten => (row.forgotten_at, row.content_len) = (record.seq, 0),
                _ => row.active = record.seq,
            }
            let end = detail.map_or(0, |blob| blob.offset.saturating_add(blob.len));
            row.content_len = row.content_len.max(end);
            if chain == Chain::Session {
                row.head = hash;
            }
        }
    }

    pub fn save_machine(&self, transaction: &WriteTransaction) -> Attempt<()> {
        transaction.open_table(MACHINE)?.insert((), &*tables::encode(&self.machine))?;
        Ok(())
    }

    pub fn save_sessions(&self, transaction: &WriteTransaction) -> Attempt<()> {
        let mut table = transaction.open_table(SESSIONS)?;
        for (id, row) in &self.sessions {
            table.insert(id.0, &*tables::encode(row))?;
        }
        Ok(())
    }
}

pub struct Indexes<'a> {
    by_session: Table<'a, (u64, u64), ()>,
    on_machine: Table<'a, u64, ()>,
}

impl<'a> Indexes<'a> {
    pub fn open(transaction: &'a WriteTransaction) -> Attempt<Self> {
        Ok(Self {
            by_session: transaction.open_table(BY_SESSION)?,
            on_machine: transaction.open_table(ON_MACHINE)?,
        })
    }

    pub fn add(&mut self, record: &Record) -> Attempt<()> {
        if let Some(id) = record.session {
            self.by_session.insert((id.0, record.seq.0), ())?;
        }
        if record.event.chain() == Chain::Machine {
            self.on_machine.insert(record.seq.0, ())?;
        }
        Ok(())
    }
}

pub fn machine_row(table: &impl ReadableTable<(), &'static [u8]>) -> Attempt<MachineRow> {
    let row = table.get(())?.and_then(|bytes| tables::decode(bytes.value()));
    row.ok_or_else(|| Trouble::Damaged("the saved default cannot be read".into()))
}

pub fn session_row(
    table: &impl ReadableTable<u64, &'static [u8]>,
    id: SessionId,
) -> Attempt<Option<SessionRow>> {
    table.get(id.0)?.map(|bytes| decode_session(id, bytes.value())).transpose()
}

pub fn decode_session(id: SessionId, bytes: &[u8]) -> Attempt<SessionRow> {
    tables::decode(bytes)
        .ok_or_else(|| Trouble::Damaged(format!("the saved state of session {id} cannot be read")))
}

/// Brings a new or older log up to this binary's versions.
pub fn rebuild(transaction: &WriteTransaction) -> Attempt<()> {
    transaction.delete_table(MACHINE)?;
    transaction.delete_table(SESSIONS)?;
    transaction.delete_table(BY_SESSION)?;
    transaction.delete_table(ON_MACHINE)?;
    transaction.open_table(BLOBS)?;

    let mut rows = Rows::default();
    let mut indexes = Indexes::open(transaction)?;
    for row in transaction.open_table(EVENTS)?.iter()? {
        let (seq, bytes) = row?;
        let seq = Seq(seq.value());
        let Ok(stored) = envelope::open(seq, bytes.value()) else {
            // It may have been a revocation. The other events still open, and `verify` names it.
            rows.machine.machine.apply(&Entry::from(Event::KillSwitch).at(
                seq,
                Time::default(),
                None,
            ));
            continue;
        };
        rows.apply(&stored.record, stored.hash, stored.detail);
        indexes.add(&stored.record)?;
    }
    rows.save_machine(transaction)?;
    rows.save_sessions(transaction)?;

    let mut versions = transaction.open_table(VERSIONS)?;
    for (name, version) in tables::CURRENT {
        versions.insert(name, version)?;
    }
    Ok(())
}
