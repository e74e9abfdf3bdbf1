//! Everything that writes.

use crate::content::{Blob, ContentFile};
use crate::error::Attempt;
use crate::projections::{Indexes, Rows, machine_row, session_row};
use crate::tables::{self, BLOBS, BlobKey, EVENTS, MACHINE, SESSIONS};
use crate::{Result, Store, StoreError, envelope};
use agent_core::{
    CallResult, Detail, Entry, Event, Hash, ImageRef, Png, Record, Seq, SessionId, Time, Version,
};
use redb::{ReadableTable, Table, WriteTransaction};
use std::sync::Arc;

/// A shorter detail costs less to store again than to index.
const LONG_TEXT: usize = 1024;

pub struct Append {
    pub session: Option<SessionId>,
    /// The state that the entries were decided on. None appends whatever has happened since.
    pub expect: Option<Version>,
    pub time: Time,
    pub entries: Vec<Entry>,
}

impl Store {
    /// Commits all the entries or none, durably. After an I/O error they may be in the log all the
    /// same; the next append with an `expect` then finds it [`StoreError::Stale`].
    pub fn append(&self, append: Append) -> Result<Vec<Record>> {
        let session = append.session;
        let waiting = |entry: &Entry| match &entry.detail {
            Some(Detail::Result(CallResult { image: Some(image), .. })) => {
                Some((image.hash, self.0.waiting.get(session?, image.hash)?))
            }
            _ => None,
        };
        let images: Vec<_> = append.entries.iter().filter_map(waiting).collect();
        let records = self.0.database.write(|transaction| {
            let rows = rows_for(transaction, &append)?;
            let details = self.store_content(transaction, &rows, &append, &images)?;
            store_events(transaction, rows, append, details)
        })?;
        if let Some(id) = session {
            images.iter().for_each(|(hash, _)| self.0.waiting.remove(id, *hash));
        }
        Ok(records)
    }

    /// Names an image. It can be read at once, and is durable with the result that holds it.
    pub fn put_image(&self, id: SessionId, png: &Png) -> Result<ImageRef> {
        let row = self.0.database.read(|view| session_row(&view.open_table(SESSIONS)?, id))?;
        let recorded = row.map_or(0, |row| row.content_len);
        let hash = self.0.contents.writer(id, recorded)?.hash(&png.bytes);
        self.0.waiting.add(id, hash, &png.bytes);
        Ok(ImageRef { hash, width: png.width, height: png.height, bytes: png.bytes.len() as u64 })
    }

    /// Erases a session's content, and gives the number of bytes freed. The caller must hold the
    /// session. If this is interrupted, the content is out of reach; calling again removes it.
    pub fn forget(&self, id: SessionId, time: Time) -> Result<u64> {
        let entries = vec![Event::SessionForgotten.into()];
        let append = Append { session: Some(id), expect: None, time, entries };
        self.0.database.write(|transaction| {
            let its_blobs = (id.0, [0; 32])..=(id.0, [u8::MAX; 32]);
            transaction.open_table(BLOBS)?.retain_in(its_blobs, |_, _| false)?;
            store_events(transaction, rows_for(transaction, &append)?, append, Vec::new())
        })?;
        self.0.waiting.clear(id);
        self.0.contents.remove(id)
    }

    /// Makes the images and each entry's detail durable, with one write and one sync.
    fn store_content(
        &self,
        transaction: &WriteTransaction,
        rows: &Rows,
        append: &Append,
        images: &[(Hash, Arc<[u8]>)],
    ) -> Attempt<Vec<Option<Blob>>> {
        if append.entries.iter().all(|entry| entry.detail.is_none()) {
            return Ok(Vec::new());
        }
        let id = append.session.ok_or(StoreError::Misuse("a detail outside a session"))?;
        let recorded = rows.sessions.get(&id).map_or(0, |row| row.content_len);
        let mut file = self.0.contents.writer(id, recorded)?;
        let mut index = transaction.open_table(BLOBS)?;
        for (hash, bytes) in images {
            store_once(&mut file, &mut index, (id.0, hash.0), bytes)?;
        }
        let mut store = |bytes: Vec<u8>| match file.hash(&bytes) {
            hash if bytes.len() < LONG_TEXT => Ok(file.push(hash, &bytes)),
            hash => store_once(&mut file, &mut index, (id.0, hash.0), &bytes),
        };
        let details = append.entries.iter().map(|entry| entry.detail.as_ref().map(tables::encode));
        let blobs =
            details.map(|bytes| bytes.map(&mut store).transpose()).collect::<Attempt<_>>()?;
        file.commit(&self.0.database).map_err(StoreError::io(&self.0.contents.path(id)))?;
        Ok(blobs)
    }
}

fn rows_for(transaction: &WriteTransaction, append: &Append) -> Attempt<Rows> {
    let machine = machine_row(&transaction.open_table(MACHINE)?)?;
    let session = match append.session {
        Some(id) => session_row(&transaction.open_table(SESSIONS)?, id)?,
        None => None,
    };
    let found = Version {
        session: session.as_ref().map_or(Seq::ZERO, |row| row.summary.last_seq),
        machine: machine.machine.revision,
    };
    if append.expect.is_some_and(|expected| expected != found) {
        return Err(StoreError::Stale.into());
    }
    Ok(Rows { machine, sessions: append.session.zip(session).into_iter().collect() })
}

fn store_once(
    file: &mut ContentFile,
    index: &mut Table<BlobKey, (u64, u64)>,
    key: BlobKey,
    bytes: &[u8],
) -> Attempt<Blob> {
    let hash = Hash(key.1);
    let earlier = index.get(key)?.map(|place| place.value());
    let earlier = earlier.map(|(offset, len)| Blob { hash, offset, len });
    // Reading it back keeps old damage from spreading to a new event.
    if let Some(blob) = earlier.filter(|blob| file.get(blob).is_some()) {
        return Ok(blob);
    }
    let blob = file.push(hash, bytes);
    index.insert(key, (blob.offset, blob.len))?;
    Ok(blob)
}

fn store_events(
    transaction: &WriteTransaction,
    mut rows: Rows,
    append: Append,
    details: Vec<Option<Blob>>,
) -> Attempt<Vec<Record>> {
    let machine_head = rows.machine.head;
    let mut events = transaction.open_table(EVENTS)?;
    let mut indexes = Indexes::open(transaction)?;
    let last = events.last()?.map_or(0, |(seq, _)| seq.value());
    let mut details = details.into_iter();
    let mut records = Vec::with_capacity(append.entries.len());
    for (seq, entry) in (last + 1..).zip(append.entries) {
        let record = entry.at(Seq(seq), append.time, append.session);
        let previous = rows.head(&record).map_err(StoreError::Misuse)?;
        let detail = details.next().flatten();
        let (hash, bytes) = envelope::seal(&record, detail, &previous);
        events.insert(seq, &*bytes)?;
        indexes.add(&record)?;
        rows.apply(&record, hash, detail);
        records.push(record);
    }
    if rows.machine.head != machine_head {
        rows.save_machine(transaction)?;
    }
    rows.save_sessions(transaction)?;
    Ok(records)
}
