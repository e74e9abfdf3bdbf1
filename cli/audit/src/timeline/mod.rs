//! A session as rows to read, with each grant's span and what ran under it.

mod calls;
mod describe;
mod fold;
mod spans;

pub use calls::{CallView, Ending, Shot};
pub use spans::{Span, Tally};

use agent_core::{Seq, SessionSummary, Time};
use std::path::PathBuf;

/// Its text is redacted, and still has to be made safe for the terminal or the page.
pub struct Timeline {
    pub summary: Option<SessionSummary>,
    pub open: bool,
    pub damaged: Option<PathBuf>,
    pub spans: Vec<Span>,
    pub rows: Vec<Row>,
    /// Of every call, with a grant or without.
    pub tally: Tally,
}

pub struct Row {
    pub seq: Seq,
    pub time: Time,
    pub kind: Kind,
    pub tone: Tone,
    /// One or two words: who spoke, or what happened.
    pub label: String,
    pub text: String,
    pub rail: Rail,
    pub call: Option<Box<CallView>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Consent,
    Install,
    Person,
    Model,
    Call,
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    /// Access was given.
    Live,
    Good,
    Bad,
}

/// Where a row stands to the time in which some grant was live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rail {
    Outside,
    Begins,
    Inside,
    Ends,
}

impl Timeline {
    /// The first thing that the person said.
    pub fn title(&self) -> Option<&str> {
        let said = |row: &&Row| row.kind == Kind::Person && row.tone == Tone::Plain;
        self.rows.iter().find(said).map(|row| &*row.text)
    }

    pub fn is_consent(&self, seq: Seq) -> bool {
        let index = self.rows.binary_search_by_key(&seq, |row| row.seq);
        index.is_ok_and(|index| self.rows[index].kind == Kind::Consent)
    }

    /// The calls whose ending `wanted` picks.
    pub fn calls(&self, wanted: fn(&Ending) -> bool) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.call.as_ref().is_some_and(|c| wanted(&c.ending)))
    }
}
