//! From records to rows.

use super::calls::Seen;
use super::spans::{End, Spans};
use super::{CallView, Ending, Kind, Rail, Row, Tally, Timeline, Tone};
use crate::{History, words};
use agent_core::redact::Redactor;
use agent_core::{
    Content, Detail, Ends, Event, InstallOutcome, Outcome, Reason, Record, Seq, Time, TurnEnd,
};
use serde_json::Value;
use std::mem::replace;

#[derive(Default)]
struct Fold {
    rows: Vec<Row>,
    spans: Spans,
    seen: Seen,
    /// The last record created the session, so opening it is no news.
    just_created: bool,
}

impl Timeline {
    /// `now` says which grants have run out with no event to say so.
    pub fn of(history: &History, now: Time) -> Self {
        let redactor = Redactor::of(&history.records);
        let mut fold = Fold::default();
        history.records.iter().for_each(|record| fold.apply(&redactor.redact(record)));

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

impl Fold {
    fn apply(&mut self, record: &Record) {
        let was_live = self.spans.any_live();
        self.spans.apply(record);
        let rail = match (was_live, self.spans.any_live()) {
            (false, false) => Rail::Outside,
            (false, true) => Rail::Begins,
            (true, true) => Rail::Inside,
            (true, false) => Rail::Ends,
        };
        if let Event::CallFinished { call, outcome } = record.event {
            return self.finish(call, outcome, record);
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
                let text = absent(record).map_or_else(|| self.seen.describe(call), Into::into);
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
        let (arguments, result) = match record.detail() {
            Some(Detail::Request(request)) => (request.arguments.clone(), String::new()),
            Some(Detail::Refusal { request, text }) => (request.arguments.clone(), text.clone()),
            _ => Default::default(),
        };
        let named = serde_json::from_str::<Value>(&arguments).ok();
        let named = named.and_then(|value| value["frame_id"].as_str().map(String::from));
        let of_batch = || row_at(&mut self.rows, (*step_of)?)?.call.as_ref()?.frame_id.clone();
        let call = CallView {
            caller: caller.clone(),
            class,
            is_command: tool == "shell",
            grant,
            step_of: *step_of,
            arguments,
            frame_id: named.or_else(of_batch),
            ending,
            milliseconds: None,
            effect: None,
            result,
            shots: Vec::new(),
        };
        Some((action.as_ref().unwrap_or(tool).clone(), call))
    }

    fn finish(&mut self, started: Seq, outcome: Outcome, record: &Record) {
        let Some(Row { time, call: Some(call), .. }) = row_at(&mut self.rows, started) else {
            return;
        };
        call.ending = outcome.into();
        call.milliseconds = Some(record.time.millis_since(*time));
        match &record.content {
            Content::Present(Detail::Result(result)) => self.seen.finish(call, record.seq, result),
            Content::Damaged => call.result = DAMAGED.into(),
            _ => {}
        }
    }
}

fn row_at(rows: &mut [Row], seq: Seq) -> Option<&mut Row> {
    rows.get_mut(rows.binary_search_by_key(&seq, |row| row.seq).ok()?)
}

const DAMAGED: &str = "(content missing or damaged)";

fn absent(record: &Record) -> Option<&'static str> {
    match record.content {
        Content::Forgotten => Some("(forgotten)"),
        Content::Damaged => Some(DAMAGED),
        Content::None | Content::Present(_) => None,
    }
}

/// None for what only keeps the model's history in order; `--json` has those too.
fn describe(record: &Record) -> Option<(Kind, Tone, &'static str, String)> {
    use Kind::*;
    use Tone::*;
    let said = match record.detail() {
        Some(Detail::Text(text)) => text,
        Some(Detail::Reply(reply)) => &reply.text,
        _ => absent(record).unwrap_or_default(),
    };
    let speech = if absent(record).is_some() { Quiet } else { Plain };
    let and_said = |text: String| if said.is_empty() { text } else { format!("{text}\n{said}") };
    Some(match &record.event {
        Event::SessionCreated { surface } => {
            (Session, Quiet, "session", format!("began in {}", words::surface(*surface)))
        }
        Event::SessionOpened { surface } => {
            (Session, Quiet, "session", format!("resumed in {}", words::surface(*surface)))
        }
        Event::SessionForgotten => {
            (Session, Plain, "forgotten", "messages, arguments, results and images erased".into())
        }
        Event::SwitchedOn { default: Some(place) } => {
            (Consent, Quiet, "default", format!("new sessions start with access to {place}"))
        }
        Event::SwitchedOff => (Consent, Quiet, "default", "new sessions start off".into()),
        Event::DefaultTaken { place } => {
            (Consent, Quiet, "default", format!("saved as this session's choice, for {place}"))
        }
        Event::KillSwitch => {
            (Consent, Bad, "kill switch", "every live grant ended; new sessions start off".into())
        }
        Event::Granted(grant) => (
            Consent,
            Live,
            "granted",
            format!("{}\nby {}", words::grant(grant), words::giver(grant)),
        ),
        Event::Declined { scope } => {
            (Consent, Bad, "declined", format!("the person said no to {scope}"))
        }
        Event::Revoked { ends, reason } => {
            let what = match ends {
                Ends::All => "all access",
                Ends::Desktop => "desktop access",
                Ends::Shell => "the shell",
            };
            let tone = if *reason == Reason::Uncertain { Bad } else { Live };
            (Consent, tone, "revoked", and_said(format!("{what}, because {reason}")))
        }
        Event::Shared { source } => {
            (Consent, Live, "shared", format!("with the person's other programs\nby {source}"))
        }
        Event::PlanMode { on } => {
            (Consent, Plain, "plan mode", if *on { "began" } else { "ended" }.into())
        }
        Event::InstallStarted { what } => (Install, Plain, "installing", words::install(what)),
        Event::Installed { what, outcome } => {
            let (tone, label, ended) = match outcome {
                InstallOutcome::Succeeded => (Good, "installed", ""),
                InstallOutcome::Failed => (Bad, "install", "failed: "),
                InstallOutcome::Cancelled => (Plain, "install", "cancelled: "),
            };
            (Install, tone, label, and_said(format!("{ended}{}", words::install(what))))
        }
        Event::PluginRemoved { name } => (Install, Plain, "removed", format!("the plugin {name}")),
        Event::UserMessage => (Person, speech, "person", said.into()),
        Event::ModelReplied { .. } if !said.trim().is_empty() => {
            (Model, speech, "model", said.into())
        }
        Event::TurnEnded { how: TurnEnd::Cancelled } => {
            (Session, Plain, "turn", "cancelled".into())
        }
        Event::TurnEnded { how: TurnEnd::Failed } => {
            (Session, Bad, "turn", and_said("failed".into()))
        }
        Event::SwitchedOn { default: None }
        | Event::ModelReplied { .. }
        | Event::TurnEnded { how: TurnEnd::Completed }
        | Event::Notice
        | Event::ToolsChanged { .. }
        | Event::HistoryTrimmed { .. }
        | Event::CallStarted { .. }
        | Event::CallFinished { .. }
        | Event::CallRefused { .. } => return None,
    })
}
