//! Reading just enough of a session to show a part of it with its passwords masked.

use crate::{Result, Store};
use agent_core::redact::Redactor;
use agent_core::{Caller, Detail, Event, Record, Seq, SessionId, SessionSummary};
use std::collections::HashSet;

impl Store {
    /// The session's first message, masked.
    pub fn title(&self, session: &SessionSummary) -> Result<Option<String>> {
        let first = session.first_message.map(|seq| self.record(seq)).transpose()?.flatten();
        let Some(Detail::Text(text)) = first.as_ref().and_then(Record::detail) else {
            return Ok(None);
        };
        let redactor = Redactor::of(&self.read_with_secrets(session.id, |_| false)?);
        Ok(Some(redactor.text(text).into_owned()))
    }

    /// The calls of the `wanted` tools with their results, and whatever else can name a secret.
    pub fn read_with_secrets(
        &self,
        id: SessionId,
        wanted: fn(&str) -> bool,
    ) -> Result<Vec<Record>> {
        let mut awaited = HashSet::new();
        self.read_where(id, Seq::ZERO, |seq, event| match event {
            Event::CallStarted { caller, tool, class, .. } => {
                if wanted(tool) || class.changes_desktop() {
                    awaited.insert(seq);
                }
                wanted(tool) || (*caller == Caller::Flow && class.changes_desktop())
            }
            Event::CallRefused { caller, tool, .. } => wanted(tool) || *caller == Caller::Flow,
            Event::CallFinished { call, .. } => awaited.remove(call),
            _ => false,
        })
    }
}
