//! A log in a temporary home, and the entries that tests put in it.

use agent_core::*;
use agent_store::{Append, Fault, Store, StoreError, Verified, Verify};
use redb::{TableDefinition, WriteTransaction};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub const A: SessionId = SessionId(0xa1 << 56);
pub const B: SessionId = SessionId(0xa2 << 56);

pub const EVENTS: TableDefinition<u64, &[u8]> = TableDefinition::new("events");
pub const SESSIONS: TableDefinition<u64, &[u8]> = TableDefinition::new("sessions");
pub const VERSIONS: TableDefinition<&str, u8> = TableDefinition::new("versions");

pub struct Log {
    pub store: Store,
    folder: TempDir,
}

impl Log {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { store: Store::open(folder.path()).unwrap(), folder }
    }

    /// Events 1 to 6 are A's, 7 to 12 are B's, and 13 and 14 are A's again.
    pub fn of_two_sessions() -> Self {
        let log = Self::new();
        for id in [A, B] {
            let grant = log.add(id, [created(), granted()]);
            log.add(id, [said("the vault code is 4821")]);
            let call = log.add(id, [clicked(grant)]);
            let image = log.store.put_image(id, &png(1)).unwrap();
            log.add(id, [finished(call, Some(image)), revoked()]);
        }
        log.add(A, [said("thanks"), said("goodbye")]);
        log
    }

    pub fn home(&self) -> &Path {
        self.folder.path()
    }

    pub fn file(&self) -> PathBuf {
        self.home().join("log.redb")
    }

    /// The home, and the bytes of the log once nobody has it open.
    pub fn closed(self) -> (TempDir, Vec<u8>) {
        let path = self.file();
        drop(self.store);
        (self.folder, std::fs::read(path).unwrap())
    }

    /// Gives the last entry's seq.
    pub fn add(&self, id: SessionId, entries: impl IntoIterator<Item = Entry>) -> Seq {
        add(&self.store, id, entries).unwrap()
    }

    pub fn verify(&self) -> Result<Verified, Fault> {
        verify(&self.store)
    }

    /// Changes the file as anybody with redb could.
    pub fn tamper(&self, change: impl FnOnce(&WriteTransaction)) {
        let mut builder = redb::Builder::new();
        let database = builder.set_concurrency_mode(redb::ConcurrencyMode::MultiWriter);
        let database = database.open(self.file()).unwrap();
        let transaction = database.begin_write().unwrap();
        change(&transaction);
        transaction.commit().unwrap();
    }
}

pub fn add(
    store: &Store,
    id: SessionId,
    entries: impl IntoIterator<Item = Entry>,
) -> Result<Seq, StoreError> {
    let entries = entries.into_iter().collect();
    let records =
        store.append(Append { session: Some(id), expect: None, time: Time(1000), entries })?;
    Ok(records.last().unwrap().seq)
}

pub fn verify(store: &Store) -> Result<Verified, Fault> {
    store.verify(Verify::default(), |_, _| {}).unwrap()
}

pub fn texts(store: &Store, id: SessionId) -> Vec<String> {
    let text = |record: Record| match record.content {
        Content::Present(Detail::Text(text)) => Some(text),
        Content::Damaged => Some("damaged".into()),
        Content::Forgotten => Some("forgotten".into()),
        _ => None,
    };
    let messages = store.read_where(id, Seq::ZERO, |_, event| *event == Event::UserMessage);
    messages.unwrap().into_iter().filter_map(text).collect()
}

pub fn created() -> Entry {
    Event::SessionCreated { surface: Surface::Tui }.into()
}

pub fn granted() -> Entry {
    let (scopes, terms) = (vec![Scope::Capture, Scope::Control], Terms::whole(Place::Mine));
    Event::Granted(Grant { scopes, terms, lifetime: Lifetime::Saved, source: Source::Command })
        .into()
}

pub fn revoked() -> Entry {
    Event::Revoked { ends: Ends::All, reason: Reason::Person }.into()
}

pub fn said(text: &str) -> Entry {
    Event::UserMessage.with(Detail::Text(text.into()))
}

pub fn clicked(grant: Seq) -> Entry {
    let event = Event::CallStarted {
        caller: Caller::Model,
        tool: "computer".into(),
        action: Some("click".into()),
        class: Class::Input,
        grant: Some(grant),
        step_of: None,
    };
    event.with(Detail::Request(CallRequest { arguments: "{}".into(), ..CallRequest::default() }))
}

pub fn finished(call: Seq, image: Option<ImageRef>) -> Entry {
    let result = CallResult { text: "effect=changed".into(), image, ..CallResult::default() };
    Event::CallFinished { call, outcome: Outcome::Done }.with(Detail::Result(result))
}

pub fn png(fill: u8) -> Png {
    Png { bytes: vec![fill; 5000], width: 4, height: 3 }
}
