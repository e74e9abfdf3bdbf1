//! Each grant from its beginning to its end.

use super::Ending;
use crate::words;
use agent_core::consent::Consent;
use agent_core::{Event, Grant, Reason, Record, Seq, Time};

pub struct Span {
    pub seq: Seq,
    pub time: Time,
    pub grant: Grant,
    pub end: Option<End>,
    pub tally: Tally,
}

pub struct End {
    /// None if only the clock ended it.
    pub seq: Option<Seq>,
    pub time: Time,
    pub why: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub done: u64,
    pub failed: u64,
    pub uncertain: u64,
    pub unfinished: u64,
    pub refused: u64,
}

/// Follows the same fold as the gate, and notes when each grant leaves it.
#[derive(Default)]
pub struct Spans {
    consent: Consent,
    pub all: Vec<Span>,
}

impl Spans {
    pub fn apply(&mut self, record: &Record) {
        let before: Vec<Seq> = self.consent.live.iter().map(|live| live.seq).collect();
        self.consent.apply(record);
        for seq in before {
            if self.consent.live.iter().all(|live| live.seq != seq) {
                self.end(seq, record);
            }
        }
        if let Event::Granted(grant) = &record.event {
            let (seq, time, grant) = (record.seq, record.time, grant.clone());
            self.all.push(Span { seq, time, grant, end: None, tally: Tally::default() });
        }
    }

    pub fn any_live(&self) -> bool {
        !self.consent.live.is_empty()
    }

    pub fn named(&mut self, seq: Seq) -> Option<&mut Span> {
        let index = self.all.binary_search_by_key(&seq, |span| span.seq).ok()?;
        self.all.get_mut(index)
    }

    fn end(&mut self, seq: Seq, record: &Record) {
        let Some(span) = self.named(seq) else { return };
        let why = match record.event {
            Event::Revoked { reason, .. } => reason.to_string(),
            Event::KillSwitch => Reason::KillSwitch.to_string(),
            _ => "its process had ended without a word".into(),
        };
        let (time, why) = match span.grant.terms.expires {
            Some(expires) if expires <= record.time => (expires, Reason::Expired.to_string()),
            _ => (record.time, why),
        };
        span.end = Some(End { seq: Some(record.seq), time, why });
    }
}

impl Span {
    /// The calls that name this grant.
    pub fn calls(&self) -> String {
        match self.tally.refused {
            0 => self.tally.sentence(),
            refused => format!("{}; {refused} more refused", self.tally.sentence()),
        }
    }

    /// When and why it ended. `open` says whether a process still has the session.
    pub fn ending(&self, open: bool) -> String {
        match &self.end {
            Some(End { seq, time, why }) => {
                let same_day = words::day(*time) == words::day(self.time);
                let when = if same_day { words::clock(*time) } else { words::moment(*time) };
                let event = seq.map(|seq| format!(" (#{seq})")).unwrap_or_default();
                let lasted = words::duration(time.millis_since(self.time));
                format!("{when}, after {lasted}: {why}{event}")
            }
            None if open => "not yet: it is still live".into(),
            None => "with its process, which left no record of it".into(),
        }
    }
}

impl Tally {
    pub fn add(&mut self, ending: &Ending) {
        *match ending {
            Ending::Done => &mut self.done,
            Ending::Failed { .. } => &mut self.failed,
            Ending::Uncertain(_) => &mut self.uncertain,
            Ending::Running | Ending::Lost => &mut self.unfinished,
            Ending::Refused(_) => &mut self.refused,
        } += 1;
    }

    /// A refused call did not run.
    pub fn ran(&self) -> u64 {
        self.done + self.failed + self.uncertain + self.unfinished
    }

    /// Such as "12 calls: 11 done, 1 failed".
    pub fn sentence(&self) -> String {
        let parts = [
            (self.done, "done"),
            (self.failed, "failed"),
            (self.uncertain, "uncertain"),
            (self.unfinished, "with no result"),
        ];
        let parts = parts.iter().filter(|(n, _)| *n > 0).map(|(n, how)| format!("{n} {how}"));
        let calls = words::count(self.ran(), "call");
        match self.ran() {
            0 => calls,
            _ => format!("{calls}: {}", parts.collect::<Vec<_>>().join(", ")),
        }
    }
}
