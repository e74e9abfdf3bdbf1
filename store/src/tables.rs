//! The tables of `log.redb`.

use crate::error::{Attempt, Trouble};
use redb::{ReadableTable, TableDefinition};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raise it when an event or a detail gains a variant, so that older binaries refuse the log.
/// Each event keeps the format that it was written in.
pub const FORMAT: u8 = 2;
/// Raise it when a projection's shape or meaning changes; the next open rebuilds them all.
pub const PROJECTIONS: u8 = 3;

pub const CURRENT: [(&str, u8); 2] = [("format", FORMAT), ("projections", PROJECTIONS)];

pub const VERSIONS: TableDefinition<&str, u8> = TableDefinition::new("versions");
/// Each event's hash, then its envelope.
pub const EVENTS: TableDefinition<u64, &[u8]> = TableDefinition::new("events");
/// The offset and length of each image and long text, by session and salted hash.
pub const BLOBS: TableDefinition<BlobKey, (u64, u64)> = TableDefinition::new("blobs");

// The rest are projections of `EVENTS`.

pub const MACHINE: TableDefinition<(), &[u8]> = TableDefinition::new("machine");
pub const SESSIONS: TableDefinition<u64, &[u8]> = TableDefinition::new("sessions");
/// The events that name each session, by its id and their `Seq`.
pub const BY_SESSION: TableDefinition<(u64, u64), ()> = TableDefinition::new("by_session");
/// The events on the machine's chain.
pub const ON_MACHINE: TableDefinition<u64, ()> = TableDefinition::new("on_machine");

pub type BlobKey = (u64, [u8; 32]);

/// False for a new or older log, and an error for a newer one.
pub fn is_current(versions: &impl ReadableTable<&'static str, u8>) -> Attempt<bool> {
    let mut current = true;
    for (name, ours) in CURRENT {
        let stored = versions.get(name)?.map_or(0, |version| version.value());
        if stored > ours {
            return Err(Trouble::Newer);
        }
        current &= stored == ours;
    }
    Ok(current)
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("stored types have no maps or sequences of unknown length")
}

/// None unless the bytes are exactly one value.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(value)
}
