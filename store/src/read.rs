//! Everything that reads. Each method sees one moment of the log.

use crate::content::{Blob, ContentFile};
use crate::envelope::Stored;
use crate::error::{Attempt, Trouble};
use crate::projections::{decode_session, machine_row, session_row};
use crate::tables::{self, BLOBS, BY_SESSION, BlobKey, EVENTS, MACHINE, ON_MACHINE, SESSIONS};
use crate::{Result, Store, StoreError, envelope, first_format};
use agent_core::{
    Class, Content, Detail, Event, ImageRef, Machine, Record, Seq, SessionId, SessionSummary,
};
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable};
use std::cmp::Reverse;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::path::PathBuf;

type Events = ReadOnlyTable<u64, &'static [u8]>;

impl Store {
    pub fn machine(&self) -> Result<Machine> {
        self.0.database.read(|view| Ok(machine_row(&view.open_table(MACHINE)?)?.machine))
    }

    /// Newest first, by when each was last used.
    pub fn sessions(&self) -> Result<Vec<SessionSummary>> {
        self.0.database.read(|view| {
            let mut rows = Vec::new();
            for row in view.open_table(SESSIONS)?.iter()? {
                let (id, bytes) = row?;
                rows.push(decode_session(SessionId(id.value()), bytes.value())?);
            }
            rows.sort_by_key(|row| Reverse(row.active));
            let machine = machine_row(&view.open_table(MACHINE)?)?.machine;
            Ok(rows.into_iter().map(|row| row.summary.given(&machine)).collect())
        })
    }

    pub fn summary(&self, id: SessionId) -> Result<Option<SessionSummary>> {
        let row = self.0.database.read(|view| session_row(&view.open_table(SESSIONS)?, id))?;
        Ok(row.map(|row| row.summary))
    }

    /// The one session whose id starts with `prefix`, in either letter case.
    pub fn resolve(&self, prefix: &str) -> Result<SessionId> {
        let prefix = prefix.trim();
        let unknown = || StoreError::NoSession(prefix.into());
        if !(1..=16).contains(&prefix.len()) || !prefix.bytes().all(|c| c.is_ascii_hexdigit()) {
            return Err(unknown());
        }
        let padded = |text: String| text.parse::<SessionId>().map_err(|_| unknown());
        let (low, high) = (padded(format!("{prefix:0<16}"))?, padded(format!("{prefix:f<16}"))?);
        let ids: Vec<u64> = self.0.database.read(|view| {
            let sessions = view.open_table(SESSIONS)?;
            sessions.range(low.0..=high.0)?.map(|row| Ok(row?.0.value())).collect()
        })?;
        match ids[..] {
            [] => Err(unknown()),
            [id] => Ok(SessionId(id)),
            _ => Err(StoreError::Ambiguous { prefix: prefix.into(), count: ids.len() }),
        }
    }

    /// Every record after `after` that names the session, on either chain, with its detail.
    pub fn read(&self, id: SessionId, after: Seq) -> Result<Vec<Record>> {
        self.read_where(id, after, |_, _| true)
    }

    /// As [`Store::read`], for only the events that `wanted` picks. It sees each, in order.
    pub fn read_where(
        &self,
        id: SessionId,
        after: Seq,
        mut wanted: impl FnMut(Seq, &Event) -> bool,
    ) -> Result<Vec<Record>> {
        self.0.database.read(|view| {
            let events = view.open_table(EVENTS)?;
            let mut content = self.content_of(view, id)?;
            let mut records = Vec::new();
            let range = (Excluded((id.0, after.0)), Included((id.0, u64::MAX)));
            for row in view.open_table(BY_SESSION)?.range(range)? {
                let event = listed(&events, Seq(row?.0.value().1))?;
                if wanted(event.record.seq, &event.record.event) {
                    records.push(content.fill(event, &events)?);
                }
            }
            Ok(records)
        })
    }

    pub fn record(&self, seq: Seq) -> Result<Option<Record>> {
        self.0.database.read(|view| {
            let events = view.open_table(EVENTS)?;
            let Some(event) = find(&events, seq)? else { return Ok(None) };
            match event.record.session {
                Some(id) => self.content_of(view, id)?.fill(event, &events).map(Some),
                None => Ok(Some(event.record)),
            }
        })
    }

    /// The machine's chain after `after`, whichever sessions it names, without details.
    pub fn machine_records(&self, after: Seq) -> Result<Vec<Record>> {
        self.0.database.read(|view| {
            let (events, index) = (view.open_table(EVENTS)?, view.open_table(ON_MACHINE)?);
            let range = index.range((Excluded(after.0), Unbounded))?;
            range.map(|row| Ok(listed(&events, Seq(row?.0.value()))?.record)).collect()
        })
    }

    /// The latest event of the whole log, or zero.
    pub fn last_seq(&self) -> Result<Seq> {
        self.0
            .database
            .read(|view| Ok(view.open_table(EVENTS)?.last()?.map_or(0, |(seq, _)| seq.value())))
            .map(Seq)
    }

    pub fn image(&self, id: SessionId, image: &ImageRef) -> Result<Vec<u8>> {
        if let Some(bytes) = self.0.waiting.get(id, image.hash) {
            return Ok(bytes.to_vec());
        }
        let blob = self.0.database.read(|view| image_blob(&view.open_table(BLOBS)?, id, image))?;
        blob.and_then(|blob| self.0.contents.reader(id).ok()?.get(&blob))
            .ok_or(StoreError::NoImage(id))
    }

    /// Where the session's content is, or would be.
    pub fn content_path(&self, id: SessionId) -> PathBuf {
        self.0.contents.path(id)
    }

    /// The bytes that [`Store::forget`] would free.
    pub fn content_size(&self, id: SessionId) -> u64 {
        self.0.contents.size(id)
    }

    fn content_of(&self, view: &ReadTransaction, id: SessionId) -> Attempt<SessionContent> {
        let row = session_row(&view.open_table(SESSIONS)?, id)?;
        let forgotten_at = row.map_or(Seq::ZERO, |row| row.forgotten_at);
        Ok(SessionContent { file: self.0.contents.reader(id).ok(), forgotten_at })
    }
}

struct SessionContent {
    file: Option<ContentFile>,
    forgotten_at: Seq,
}

/// An event whose detail is not read yet.
struct Unread {
    record: Record,
    detail: Option<Blob>,
    format: u8,
}

impl SessionContent {
    fn fill(&mut self, event: Unread, events: &Events) -> Attempt<Record> {
        let Unread { record, detail, format } = event;
        let Some(blob) = detail else { return Ok(record) };
        if record.seq < self.forgotten_at {
            return Ok(Record { content: Content::Forgotten, ..record });
        }
        let bytes = self.file.as_mut().and_then(|file| file.get(&blob));
        let mut detail = bytes.and_then(|bytes| decode_detail(&bytes, format));
        if let Some(detail) = detail.as_mut().filter(|_| format == first_format::NUMBER) {
            first_format::add_facts(detail, &record.event, class_ended_by(&record.event, events)?);
        }
        Ok(Record { content: detail.map_or(Content::Damaged, Content::Present), ..record })
    }
}

fn class_ended_by(event: &Event, events: &Events) -> Attempt<Option<Class>> {
    let Event::CallFinished { call, .. } = event else { return Ok(None) };
    Ok(match find(events, *call)?.map(|started| started.record.event) {
        Some(Event::CallStarted { class, .. }) => Some(class),
        _ => None,
    })
}

fn decode_detail(bytes: &[u8], format: u8) -> Option<Detail> {
    if format == first_format::NUMBER { first_format::detail(bytes) } else { tables::decode(bytes) }
}

/// The image that a detail names, or None if the bytes are no detail. In every format a result
/// starts with its text and its image, so its facts need not be parsed for this.
pub(crate) fn image_named_in(bytes: &[u8], format: u8) -> Option<Option<ImageRef>> {
    match bytes.split_first()? {
        (&first_format::RESULT, fields) => {
            postcard::take_from_bytes::<(&str, _)>(fields).ok().map(|((_, image), _)| image)
        }
        _ => decode_detail(bytes, format).map(|_| None),
    }
}

pub(crate) fn image_blob(
    index: &ReadOnlyTable<BlobKey, (u64, u64)>,
    id: SessionId,
    image: &ImageRef,
) -> Attempt<Option<Blob>> {
    let place = index.get((id.0, image.hash.0))?.map(|place| place.value());
    Ok(place.map(|(offset, len)| Blob { hash: image.hash, offset, len }))
}

fn find(events: &Events, seq: Seq) -> Attempt<Option<Unread>> {
    let Some(bytes) = events.get(seq.0)? else { return Ok(None) };
    let Stored { record, detail, format, .. } = envelope::open(seq, bytes.value())?;
    Ok(Some(Unread { record, detail, format }))
}

/// An event that an index names.
fn listed(events: &Events, seq: Seq) -> Attempt<Unread> {
    find(events, seq)?.ok_or_else(|| Trouble::Damaged(format!("event {seq} is missing")))
}
