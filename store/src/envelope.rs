//! An event as it is stored: its hash, the format's number, and the envelope in postcard.

use crate::content::Blob;
use crate::error::{Attempt, Trouble};
use crate::first_format;
use crate::tables::{self, FORMAT};
use agent_core::{Content, Hash, Record, Seq};

pub struct Stored<'a> {
    /// With no content yet.
    pub record: Record,
    pub detail: Option<Blob>,
    /// Of the event and of its detail.
    pub format: u8,
    pub hash: Hash,
    /// The bytes that `hash` covers.
    pub hashed: &'a [u8],
}

/// The hash of a chain that ended in `previous` and is extended by `bytes`.
pub fn link(previous: &Hash, bytes: &[u8]) -> Hash {
    Hash(blake3::keyed_hash(&previous.0, bytes).into())
}

/// The new end of the record's chain, and the bytes to store.
pub fn seal(record: &Record, detail: Option<Blob>, previous: &Hash) -> (Hash, Vec<u8>) {
    let Record { seq, time, session, ref event, .. } = *record;
    let mut hashed = vec![FORMAT];
    hashed.extend(tables::encode(&(seq, time, session, event, detail)));
    let hash = link(previous, &hashed);
    (hash, [&hash.0[..], &hashed].concat())
}

/// Decodes without checking the hash, which needs the rest of the chain.
pub fn parse(bytes: &[u8]) -> Option<Stored<'_>> {
    let (hash, hashed) = bytes.split_first_chunk()?;
    let (&format, envelope) = hashed.split_first()?;
    let ((seq, time, session), rest) = postcard::take_from_bytes(envelope).ok()?;
    let (event, detail) = match format {
        first_format::NUMBER => first_format::event(rest)?,
        FORMAT => tables::decode(rest)?,
        _ => return None,
    };
    let record = Record { seq, time, session, event, content: Content::None };
    Some(Stored { record, detail, format, hash: Hash(*hash), hashed })
}

/// As [`parse`], for the event that is filed under `seq`.
pub fn open(seq: Seq, bytes: &[u8]) -> Attempt<Stored<'_>> {
    parse(bytes)
        .filter(|stored| stored.record.seq == seq)
        .ok_or_else(|| Trouble::Damaged(format!("event {seq} cannot be read")))
}
