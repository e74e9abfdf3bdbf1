//! From records to rows.

use super::calls::Seen;
use super::describe::{DAMAGED, absent, describe};
use super::spans::{End, Spans};
use super::{CallView, Ending, Kind, Rail, Row, Tally, Timeline, Tone};
use crate::{History, words};
use agent_core::redact::Redactor;
use agent_core::{Caller, Content, Detail, Event, Outcome, Reason, Record, Seq, Time};
use serde_json::Value;
use std::mem::replace;

#[derive(Default)]
struct Fold<'a> {
    rows: Vec<Row>,
    spans: Spans,
    seen: Seen<'a>,
    lists_changes: bool,
    /// The last record created the session, so opening it is no news.
    just_created: bool,
    /// Who runs the latest flow.
    flow_caller: Option<&'a Caller>,
    flow_row: Option<u64>,
}

impl Timeline {
    /// `now` says which grants have run out with no event to say so.
    pub fn of(history: &History, now: Time) -> Self {
        Self::folded(history, now, false)
    }

    /// Also with the changes to each tree, which only the page shows.
    pub fn for_page(history: &History, now: Time) -> Self {
        Self::folded(history, now, true)
    }

    fn folded(history: &History, now: Time, lists_changes: bool) -> Self {
        let redactor = Redactor::of(&history.records);
        let records = Vec::from_iter(history.records.iter().map(|record| redactor.redact(record)));
        let mut fold = Fold { lists_changes, ..Fold::default() };
        records.iter().for_each(|record| fold.apply(record));

        let Fold { mut rows, mut spans, .. } = fold;
        let mut tally = Tally::default();
        for row in &mut rows {
            let Some(call) = &mut row.call else { continue };
            if call.ending == Ending::Running && !history.open {
                call.ending = Ending::Lost;
            }
            row.tone = call.ending.tone();
            tally.add(&call.ending);
            if let Some(span) = call.grant.and_then(|seq| spans.named(seq)) {
                span.tally.add(&call.ending);
            }
        }
        for span in spans.all.iter_mut().filter(|span| span.end.is_none()) {
            let expired = span.grant.terms.expires.filter(|expires| *expires <= now);
            span.end =
                expired.map(|time| End { seq: None, time, why: Reason::Expired.to_string() });
        }
        let (summary, damaged) = (history.summary.clone(), history.damaged.clone());
        Self { summary, open: history.open, damaged, spans: spans.all, rows, tally }
    }
}

impl<'a> Fold<'a> {
    fn apply(&mut self, record: &'a Record) {
        let was_live = self.spans.any_live();
        self.spans.apply(record);
        let rail = match (was_live, self.spans.any_live()) {
            (false, false) => Rail::Outside,
            (false, true) => Rail::Begins,
            (true, true) => Rail::Inside,
            (true, false) => Rail::Ends,
        };
        match &record.event {
            Event::FlowStarted { caller } => {
                (self.flow_caller, self.flow_row) = (Some(caller), None)
            }
            Event::FlowRowStarted { row, .. } => self.flow_row = Some(*row),
            Event::FlowEnded { .. } | Event::SessionOpened { .. } => self.flow_row = None,
            _ => {}
        }
        if let Event::CallFinished { call, outcome } = record.event {
            return self.finish(call, outcome, record);
        }
        if let Event::CallAimed { call, approval } = record.event {
            return self.aim(call, approval, record);
        }
        let creates = matches!(record.event, Event::SessionCreated { .. });
        if replace(&mut self.just_created, creates)
            && matches!(record.event, Event::SessionOpened { .. })
        {
            return;
        }
        let call = self.begin(record);
        let (kind, tone, label, text) = match &call {
            Some((name, call)) => {
                let text =
                    absent(record).map_or_else(|| self.seen.describe(call, None), Into::into);
                (Kind::Call, Tone::Plain, name.as_str(), text)
            }
            None => match describe(record) {
                Some(words) => words,
                None => return,
            },
        };
        let (label, call) = (label.to_owned(), call.map(|(_, call)| Box::new(call)));
        self.rows.push(Row {
            seq: record.seq,
            time: record.time,
            kind,
            tone,
            label,
            text,
            rail,
            call,
        });
    }

    fn begin(&mut self, record: &Record) -> Option<(String, CallView)> {
        let (Event::CallStarted { caller, tool, action, step_of, .. }
        | Event::CallRefused { caller, tool, action, step_of, .. }) = &record.event
        else {
            return None;
        };
        let (class, grant, ending) = match record.event {
            Event::CallStarted { class, grant, .. } => (Some(class), grant, Ending::Running),
            Event::CallRefused { code, .. } => (None, None, Ending::Refused(code)),
            _ => return None,
        };
        let arguments = match record.detail() {
            Some(Detail::Request(request) | Detail::Refusal { request, .. }) => {
                request.arguments.clone()
            }
            _ => String::new(),
        };
        let named = serde_json::from_str::<Value>(&arguments).ok();
        let named = named.and_then(|value| value["frame_id"].as_str().map(String::from));
        let of_batch = || row_at(&mut self.rows, (*step_of)?)?.call.as_ref()?.frame_id.clone();
        let mut call = CallView {
            caller: caller.clone(),
            class,
            is_command: tool == "shell",
            grant,
            step_of: *step_of,
            flow_row: self.flow_row.filter(|_| self.flow_caller == Some(caller)),
            arguments,
            frame_id: named.or_else(of_batch),
            ending,
            milliseconds: None,
            approval: None,
            effect: None,
            exit_status: None,
            problem: None,
            result: String::new(),
            changes: Vec::new(),
            shots: Vec::new(),
        };
        if let Some(Detail::Refusal { text, facts, .. }) = record.detail() {
            call.answer(text, facts);
        }
        Some((action.as_ref().unwrap_or(tool).clone(), call))
    }

    fn aim(&mut self, started: Seq, approval: Option<Seq>, record: &Record) {
        let Some(Row { text, call: Some(call), .. }) = row_at(&mut self.rows, started) else {
            return;
        };
        call.approval = approval;
        if let Some(Detail::Target(target)) = record.detail() {
            *text += &format!(" (on {})", words::target(target));
        }
    }

    fn finish(&mut self, started: Seq, outcome: Outcome, record: &'a Record) {
        let Some(Row { time, text, call: Some(call), .. }) = row_at(&mut self.rows, started) else {
            return;
        };
        call.ending = outcome.into();
        call.milliseconds = Some(record.time.millis_since(*time));
        match &record.content {
            Content::Present(Detail::Result(result)) => {
                if let Some(target) = &result.facts.target {
                    *text = self.seen.describe(call, Some(target));
                }
                self.seen.finish(call, record.seq, result);
                if self.lists_changes {
                    call.list_changes(&result.facts);
                }
            }
            Content::Damaged => call.result = DAMAGED.into(),
            _ => {}
        }
    }
}

fn row_at(rows: &mut [Row], seq: Seq) -> Option<&mut Row> {
    rows.get_mut(rows.binary_search_by_key(&seq, |row| row.seq).ok()?)
}
