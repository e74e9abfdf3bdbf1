//! One pass over the whole log that checks everything that can be checked.
//!
//! Memory grows with the number of sessions and not with the number of events.

use crate::content::{Blob, ContentFile, Contents};
use crate::envelope::{self, Stored};
use crate::error::{Attempt, Trouble};
use crate::projections::{MachineRow, Rows, SessionRow};
use crate::read::{image_blob, image_named_in};
use crate::tables::{self, BLOBS, BY_SESSION, BlobKey, EVENTS, MACHINE, ON_MACHINE, SESSIONS};
use crate::{Result, Store};
use agent_core::consent::Consent;
use agent_core::{Chain, Entry, Event, Hash, Record, Seq, SessionId};
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable};
use std::collections::HashMap;
use std::{fmt, io};

const PROGRESS_EVERY: u64 = 4096;
const MOST_OPEN_FILES: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Verify {
    /// Read only this session's content. Events are always checked for the whole log.
    pub content_of: Option<SessionId>,
    /// The head that an earlier check gave.
    pub head: Option<Hash>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verified {
    pub events: u64,
    pub sessions: usize,
    pub calls: u64,
    /// Details and images that were read and had their hash.
    pub contents: u64,
    /// Covers every event, in order.
    pub head: Hash,
    /// The event after which the log had [`Verify::head`] as its head.
    pub head_found_at: Option<Seq>,
}

/// The first thing that is wrong with a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub seq: Option<Seq>,
    pub session: Option<SessionId>,
    pub problem: String,
}

impl Store {
    /// `progress` hears how many events are done, and of how many.
    pub fn verify(
        &self,
        options: Verify,
        progress: impl FnMut(u64, u64),
    ) -> Result<Result<Verified, Fault>> {
        self.0.database.read(|view| {
            match Pass::new(view, &self.0.contents, options)?.run(progress) {
                Ok(verified) => Ok(Ok(verified)),
                Err(Stop::Found(fault)) => Ok(Err(fault)),
                Err(Stop::Failed(trouble)) => Err(trouble),
            }
        })
    }
}

enum Stop {
    Found(Fault),
    Failed(Trouble),
}

impl<E: Into<Trouble>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

type Check<T = ()> = Result<T, Stop>;

fn fault(seq: Option<Seq>, session: Option<SessionId>, problem: impl Into<String>) -> Stop {
    Stop::Found(Fault { seq, session, problem: problem.into() })
}

fn fault_in(record: &Record, problem: impl Into<String>) -> Stop {
    fault(Some(record.seq), record.session, problem)
}

struct Pass<'a> {
    view: &'a ReadTransaction,
    contents: &'a Contents,
    options: Verify,
    blobs: ReadOnlyTable<BlobKey, (u64, u64)>,
    rows: Rows,
    sessions: HashMap<SessionId, Followed>,
    files: HashMap<SessionId, io::Result<ContentFile>>,
    /// Of the `by_session` and `on_machine` rows that the events call for.
    indexed: [Tally; 2],
    report: Verified,
}

#[derive(Default)]
struct Followed {
    consent: Consent,
    last_kill: Seq,
    /// From the stored projection, which is compared with the rebuilt one at the end.
    forgotten_at: Seq,
}

/// A digest of a set of index rows, whatever their order.
#[derive(Clone, Copy, Default, PartialEq)]
struct Tally([u8; 32]);

impl Tally {
    fn add(&mut self, session: u64, seq: Seq) {
        let row = (u128::from(session) << 64 | u128::from(seq.0)).to_le_bytes();
        self.0.iter_mut().zip(blake3::hash(&row).as_bytes()).for_each(|(sum, byte)| *sum ^= byte);
    }
}

impl<'a> Pass<'a> {
    fn new(view: &'a ReadTransaction, contents: &'a Contents, options: Verify) -> Attempt<Self> {
        Ok(Self {
            view,
            contents,
            options,
            blobs: view.open_table(BLOBS)?,
            rows: Rows::default(),
            sessions: HashMap::new(),
            files: HashMap::new(),
            indexed: Default::default(),
            report: Verified::default(),
        })
    }

    fn run(mut self, mut progress: impl FnMut(u64, u64)) -> Check<Verified> {
        let events = self.view.open_table(EVENTS)?;
        let total = events.last()?.map_or(0, |(seq, _)| seq.value());
        self.note_head(Seq::ZERO);
        for row in events.iter()? {
            let (seq, bytes) = row?;
            let stored = self.chained(Seq(seq.value()), bytes.value())?;
            self.rows.apply(&stored.record, stored.hash, stored.detail);
            self.count(&stored);
            if let Some(id) = stored.record.session {
                self.check_in_session(id, &stored)?;
            }
            if self.report.events.is_multiple_of(PROGRESS_EVERY) {
                progress(self.report.events, total);
            }
        }
        if self.options.head.is_some() && self.report.head_found_at.is_none() {
            let problem = format!(
                "the log ends at event {total} and never had the given head, so its end was cut \
                 off, it was rewritten, or the head is from another log"
            );
            return Err(fault(None, None, problem));
        }
        self.check_projections()?;
        self.check_indexes()?;
        Ok(Verified { sessions: self.rows.sessions.len(), ..self.report })
    }

    /// The event, if it is the next one and extends its chain.
    fn chained<'b>(&self, seq: Seq, bytes: &'b [u8]) -> Check<Stored<'b>> {
        let expected = Seq(self.report.events + 1);
        if seq != expected {
            let problem = format!("it is missing; the next one in the log is event {seq}");
            return Err(fault(Some(expected), None, problem));
        }
        let stored = envelope::parse(bytes)
            .ok_or_else(|| fault(Some(seq), None, "it was changed and cannot be read"))?;
        let record = &stored.record;
        if record.seq != seq {
            let problem = format!("event {} is in its place", record.seq);
            return Err(fault(Some(seq), None, problem));
        }
        let head =
            self.rows.head(record).map_err(|what| fault_in(record, format!("it is {what}")))?;
        if envelope::link(&head, stored.hashed) != stored.hash {
            return Err(fault_in(record, "it was changed, or no longer follows the one before it"));
        }
        Ok(stored)
    }

    fn count(&mut self, Stored { record, hash, .. }: &Stored) {
        self.report.events += 1;
        self.report.calls += u64::from(matches!(record.event, Event::CallStarted { .. }));
        self.report.head = envelope::link(&self.report.head, &hash.0);
        self.note_head(record.seq);
        if let Some(id) = record.session {
            self.indexed[0].add(id.0, record.seq);
        }
        if record.event.chain() == Chain::Machine {
            self.indexed[1].add(0, record.seq);
        }
    }

    fn note_head(&mut self, seq: Seq) {
        if self.options.head == Some(self.report.head) {
            self.report.head_found_at = Some(seq);
        }
    }

    fn check_in_session(&mut self, id: SessionId, stored: &Stored) -> Check {
        let record = &stored.record;
        if matches!(record.event, Event::SessionCreated { .. }) {
            let forgotten_at = self.stored_row(id)?.map_or(Seq::ZERO, |row| row.forgotten_at);
            self.sessions.insert(id, Followed { forgotten_at, ..Followed::default() });
        }
        let session = self.sessions.entry(id).or_default();
        let last_kill = self.rows.machine.machine.last_kill;
        if session.last_kill < last_kill {
            session.last_kill = last_kill;
            session.consent.apply(&Entry::from(Event::KillSwitch).at(last_kill, record.time, None));
        }
        if let Some(violation) = session.consent.violation(record) {
            return Err(fault_in(record, violation));
        }
        session.consent.apply(record);

        let kept = record.seq > session.forgotten_at;
        match stored.detail {
            Some(blob) if kept && self.options.content_of.is_none_or(|only| only == id) => {
                self.check_content(id, stored, &blob)
            }
            _ => Ok(()),
        }
    }

    fn check_content(&mut self, id: SessionId, stored: &Stored, blob: &Blob) -> Check {
        let record = &stored.record;
        if self.files.len() >= MOST_OPEN_FILES && !self.files.contains_key(&id) {
            self.files.clear();
        }
        let bad = |what: &str, how: &dyn fmt::Display| {
            fault_in(record, format!("its {what} in {} {how}", self.contents.path(id).display()))
        };
        let file = self.files.entry(id).or_insert_with(|| self.contents.reader(id)).as_mut();
        let file = file.map_err(|error| bad("content", &format!("cannot be read: {error}")))?;
        let image = file.get(blob).and_then(|bytes| image_named_in(&bytes, stored.format));
        let image = image.ok_or_else(|| bad("content", &"was changed or cut"))?;
        self.report.contents += 1;
        if let Some(image) = image {
            let bytes = image_blob(&self.blobs, id, &image)?.and_then(|blob| file.get(&blob));
            bytes.ok_or_else(|| bad("image", &"was changed or cut"))?;
            self.report.contents += 1;
        }
        Ok(())
    }

    fn stored_row(&self, id: SessionId) -> Check<Option<SessionRow>> {
        let sessions = self.view.open_table(SESSIONS)?;
        Ok(sessions.get(id.0)?.and_then(|bytes| tables::decode(bytes.value())))
    }

    fn check_projections(&self) -> Check {
        let mut ids: Vec<SessionId> = self.rows.sessions.keys().copied().collect();
        for row in self.view.open_table(SESSIONS)?.iter()? {
            ids.push(SessionId(row?.0.value()));
        }
        for id in ids {
            let (stored, rebuilt) = (self.stored_row(id)?, self.rows.sessions.get(&id));
            let claimed = stored.as_ref().map_or(0, |row| row.summary.last_seq.0);
            if claimed > self.report.events {
                let problem = "it is missing: the end of the log was cut off";
                return Err(fault(Some(Seq(self.report.events + 1)), Some(id), problem));
            }
            if rebuilt.is_none() || stored.as_ref() != rebuilt {
                return Err(fault(None, Some(id), "its saved state is not what its events give"));
            }
        }
        let machine = self.view.open_table(MACHINE)?;
        let stored = machine.get(())?.and_then(|bytes| tables::decode::<MachineRow>(bytes.value()));
        if stored.as_ref() != Some(&self.rows.machine) {
            let problem = "the saved default and list of plugins are not what the events give";
            return Err(fault(None, None, problem));
        }
        Ok(())
    }

    /// An event that is dropped from an index would be hidden from every view.
    fn check_indexes(&self) -> Check {
        let mut found = [Tally::default(); 2];
        for row in self.view.open_table(BY_SESSION)?.iter()? {
            let (session, seq) = row?.0.value();
            found[0].add(session, Seq(seq));
        }
        for row in self.view.open_table(ON_MACHINE)?.iter()? {
            found[1].add(0, Seq(row?.0.value()));
        }
        if found != self.indexed {
            return Err(fault(None, None, "the index of events is not what the events give"));
        }
        Ok(())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.seq, self.session) {
            (Some(seq), Some(session)) => write!(f, "event {seq} (session {session}): ")?,
            (Some(seq), None) => write!(f, "event {seq}: ")?,
            (None, Some(session)) => write!(f, "session {session}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.problem)
    }
}

/// Reads a hash as it is displayed.
pub fn parse_hash(text: &str) -> Option<Hash> {
    blake3::Hash::from_hex(text).ok().map(|hash| Hash(hash.into()))
}
