//! Reading an older log without upgrading it. It may be a backup, or an older `agent` may still be
//! writing to it.

use crate::error::Attempt;
use crate::tables::{BLOBS, EVENTS};
use crate::{StoreError, projections};
use redb::{Database, ReadOnlyDatabase, ReadTransaction, ReadableDatabase, ReadableTable};

/// An upgraded copy, in a file that has no name.
pub struct Preview {
    original: ReadOnlyDatabase,
    pub copy: Database,
    last: Option<u64>,
}

impl Preview {
    pub fn of(original: ReadOnlyDatabase, builder: &redb::Builder) -> Attempt<Self> {
        let file = tempfile::tempfile().map_err(StoreError::io(&std::env::temp_dir()))?;
        let copy = builder.create_with_backend(redb::backends::FileBackend::new(file))?;
        let (from, to) = (original.begin_read()?, copy.begin_write()?);
        let (mut events, mut blobs) = (to.open_table(EVENTS)?, to.open_table(BLOBS)?);
        for row in from.open_table(EVENTS)?.iter()? {
            let (seq, bytes) = row?;
            events.insert(seq.value(), bytes.value())?;
        }
        for row in from.open_table(BLOBS)?.iter()? {
            let (key, place) = row?;
            blobs.insert(key.value(), place.value())?;
        }
        drop((events, blobs));
        projections::rebuild(&to)?;
        to.commit()?;
        let last = last_event(&from)?;
        drop(from);
        Ok(Self { original, copy, last })
    }

    pub fn is_behind(&self) -> Attempt<bool> {
        Ok(last_event(&self.original.begin_read()?)? != self.last)
    }
}

fn last_event(view: &ReadTransaction) -> Attempt<Option<u64>> {
    Ok(view.open_table(EVENTS)?.last()?.map(|(seq, _)| seq.value()))
}
