//! What a view reads from the store.

use agent_core::consent::Consent;
use agent_core::{Content, Event, Record, Seq, SessionId, SessionSummary};
use agent_home::Home;
use agent_store::{Result, Store};
use std::path::PathBuf;

/// A session's records, among those of the machine that bear on it.
#[derive(Default)]
pub struct History {
    /// None when the log has no session yet.
    pub summary: Option<SessionSummary>,
    pub records: Vec<Record>,
    /// Some process has the session open.
    pub open: bool,
    /// The content file, if any of its content could not be read.
    pub damaged: Option<PathBuf>,
}

/// A row of the list of sessions.
pub struct Listed {
    pub summary: SessionSummary,
    /// The first message, redacted.
    pub title: Option<String>,
    pub bytes: u64,
    pub open: bool,
}

impl History {
    pub fn load(store: &Store, home: &Home, id: Option<SessionId>) -> Result<Self> {
        let summary = id.map(|id| store.summary(id)).transpose()?.flatten();
        let Some(summary) = summary else {
            let records = store.machine_records(Seq::ZERO)?;
            return Ok(Self { records, ..Self::default() });
        };
        let id = summary.id;
        let open = home.session_lock(id).is_held();
        let mut records = store.read(id, Seq::ZERO)?;
        let damaged = records.iter().any(|record| record.content == Content::Damaged);
        records.extend(bearing_on(&summary, &records, store.machine_records(Seq::ZERO)?));
        records.sort_by_key(|record| record.seq);
        let damaged = damaged.then(|| store.content_path(id));
        Ok(Self { summary: Some(summary), records, open, damaged })
    }

    /// Only the session's commands, and what it takes to redact them.
    pub(crate) fn commands(store: &Store, home: &Home, id: SessionId) -> Result<Self> {
        let records = store.read_with_secrets(id, |tool| tool == "shell")?;
        Ok(Self { records, open: home.session_lock(id).is_held(), ..Self::default() })
    }

    pub fn id(&self) -> Option<SessionId> {
        self.summary.as_ref().map(|summary| summary.id)
    }
}

/// The plugins that the session could load, and what was done outside any session from its
/// beginning until another one followed it. Also the next kill switch, if it left a grant live:
/// a session that was suspended could not record the end.
fn bearing_on(session: &SessionSummary, own: &[Record], machine: Vec<Record>) -> Vec<Record> {
    let mut consent = Consent::default();
    own.iter().for_each(|record| consent.apply(record));
    let last = own.last().map_or(Seq::ZERO, |record| record.seq);
    let first_after = |wanted: fn(&Event) -> bool| {
        machine.iter().find(|record| record.seq > last && wanted(&record.event)).map(|r| r.seq)
    };
    let end = first_after(|event| matches!(event, Event::SessionCreated { .. }));
    let kill =
        first_after(|event| *event == Event::KillSwitch).filter(|_| !consent.live.is_empty());
    let bears = |record: &Record| {
        let in_time = end.is_none_or(|end| record.seq < end);
        let during = in_time && record.seq > session.first_seq;
        match record.event {
            _ if record.session == Some(session.id) => false,
            Event::KillSwitch => during || Some(record.seq) == kill,
            _ if record.session.is_some() => false,
            Event::Installed { .. } | Event::PluginRemoved { .. } => in_time,
            _ => during,
        }
    };
    machine.iter().filter(|record| bears(record)).cloned().collect()
}

/// The session that was last used.
pub fn latest(store: &Store) -> Result<Option<SessionId>> {
    Ok(store.sessions()?.first().map(|summary| summary.id))
}

/// Newest first.
pub fn list(store: &Store, home: &Home) -> Result<Vec<Listed>> {
    let open = home.open_sessions();
    let listed = |summary: SessionSummary| {
        let (id, title) = (summary.id, store.title(&summary)?);
        Ok(Listed { summary, title, bytes: store.content_size(id), open: open.contains(&id) })
    };
    store.sessions()?.into_iter().map(listed).collect()
}
