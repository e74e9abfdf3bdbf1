//! A flow from the record of a session.

use super::copied::Copies;
use super::run::is_a_step;
use super::step::{HANDOVER, text_field};
use super::{Flow, FlowError, NEWEST_VERSION, template};
use crate::computer::{TOOL, Withheld};
use crate::{Caller, Content, Detail, Event, Outcome, Record, Seq};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

/// Which of a session's turns to take, counted from 1. Each message of the person's begins one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Turns {
    #[default]
    All,
    Only(usize),
    Last,
}

impl std::str::FromStr for Turns {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(number @ 1..) => Ok(Self::Only(number)),
            _ if text.eq_ignore_ascii_case("last") => Ok(Self::Last),
            _ => Err("a turn is a number from 1, or last"),
        }
    }
}

/// For each run over a table that has no end in the record, how far it came.
pub fn rows_cut_short(records: &[Record]) -> Vec<String> {
    let mut open = std::collections::BTreeMap::new();
    for record in records {
        match record.event {
            Event::FlowRowStarted { flow, row } => open.entry(flow).or_insert((row, row)).1 = row,
            Event::FlowEnded { flow, .. } => _ = open.remove(&flow),
            _ => {}
        }
    }
    let describe = |(flow, (first, last)): (Seq, (u64, u64))| {
        let done = (last > first).then(|| format!("rows {first} to {} are done, and ", last - 1));
        format!(
            "flow #{flow} has not ended: {}row {last} is uncertain. Check that row, then go on with \
             --from {last} or --from {}",
            done.unwrap_or_default(),
            last + 1
        )
    };
    open.into_iter().map(describe).collect()
}

impl Flow {
    /// The session's successful desktop steps. Each app is opened before its first step, so that
    /// the flow also runs on a fresh desktop. An input that no step can repeat is left to the person,
    /// and [`Flow::notes`] says so.
    pub fn from_records(records: &[Record], turns: Turns) -> Result<Self, FlowError> {
        let count = records.iter().filter(|it| it.event == Event::UserMessage).count();
        let wanted = match turns {
            Turns::All => None,
            Turns::Only(number) => Some(number),
            Turns::Last => Some(count.max(1)),
        };
        if wanted > Some(count) {
            return Err(FlowError::NoSuchTurn(count));
        }
        let is_wanted = |turn, _| wanted.is_none_or(|wanted| wanted == turn);
        let (steps, notes) = Self::steps_of(records, is_wanted)?;
        Self::new(NEWEST_VERSION, notes, Default::default(), with_opens(steps))
    }

    /// What was done after the run that began with this event had ended.
    pub fn of_what_followed(records: &[Record], run: Seq) -> Result<Self, FlowError> {
        let is_its_end =
            |it: &&Record| matches!(it.event, Event::FlowEnded { flow, .. } if flow == run);
        let end = records.iter().find(is_its_end).ok_or(FlowError::ContentLost)?.seq;
        let (steps, notes) = Self::steps_of(records, |_, call| call > end)?;
        Self::new(NEWEST_VERSION, notes, Default::default(), steps)
    }

    /// With the notes. `is_wanted` is given each call's turn and event.
    fn steps_of(
        records: &[Record],
        is_wanted: impl Fn(usize, Seq) -> bool,
    ) -> Result<(Vec<Value>, Vec<String>), FlowError> {
        let mut turn = 0;
        let batches: HashSet<_> = records.iter().filter_map(step_of).collect();
        let mut calls = HashMap::new();
        let (mut steps, mut notes, mut secrets) = (Vec::new(), Vec::new(), Vec::new());
        let mut labels = Labels::default();
        let (mut given, mut copies) = (Withheld::default(), Copies::default());
        for record in records {
            let result = match record.detail() {
                Some(Detail::Result(result)) => Some(result),
                _ => None,
            };
            secrets.extend(result.iter().flat_map(|result| &result.secrets));
            if let Some(Detail::Request(request) | Detail::Refusal { request, .. }) =
                record.detail()
            {
                for secret in &request.secrets {
                    given.learn(secret);
                    secrets.extend((!secrets.contains(&secret)).then_some(secret));
                }
            }
            let first = steps.len();
            match &record.event {
                Event::UserMessage => {
                    turn += 1;
                    if let Some(Detail::Text(message)) = record.detail() {
                        copies.note_given(message);
                    }
                }
                Event::CallStarted { .. } if !is_wanted(turn, record.seq) => {}
                Event::CallStarted { caller: Caller::Flow, .. } if only_looks(record) => {}
                Event::CallStarted { tool, action: Some(action), class, .. }
                    if tool == TOOL && !batches.contains(&record.seq) =>
                {
                    calls.insert(record.seq, (action, class.changes_desktop()));
                }
                Event::CallFinished { call, outcome: Outcome::Done } => {
                    let Some((action, is_input)) = calls.remove(call) else {
                        if let Some(result) =
                            result.filter(|_| batches.contains(call) && is_wanted(turn, *call))
                        {
                            copies.note_result(&result.facts, first);
                        }
                        continue;
                    };
                    if matches!(record.content, Content::Forgotten | Content::Damaged) {
                        return Err(FlowError::ContentLost);
                    }
                    let saved = result.and_then(|result| result.flow_step.as_deref());
                    match saved.and_then(|json| serde_json::from_str(json).ok()) {
                        Some(Value::Array(several)) => steps.extend(several),
                        Some(step) => steps.push(step),
                        None if is_input || action == HANDOVER => {
                            steps.push(gap(action, call, "no `match` can repeat", &mut notes))
                        }
                        None => {}
                    }
                    let asked = steps[first..].iter_mut().filter_map(|step| step.get_mut("secret"));
                    for (label, text) in asked.zip(result.iter().flat_map(|it| &it.secrets)) {
                        labels.keep_apart(label, text);
                    }
                    steps[first..].iter().for_each(|step| copies.note_step(step));
                    result.iter().for_each(|it| copies.note_result(&it.facts, steps.len()));
                }
                Event::CallFinished {
                    call,
                    outcome: Outcome::Failed { sent: true, .. } | Outcome::Uncertain { .. },
                } => {
                    let input = calls.remove(call).filter(|(_, is_input)| *is_input);
                    let why = "failed and may still have done something";
                    steps.extend(input.map(|(action, _)| gap(action, call, why, &mut notes)));
                }
                _ => {}
            }
        }
        if steps.iter().all(|step| step["action"] == "wait" || step["action"] == HANDOVER) {
            return Err(FlowError::NothingToRepeat);
        }
        copies.guard(&mut steps, &mut notes, &secrets);
        for step in &mut steps {
            withhold(step, &secrets, &mut labels);
            mask_seen(step, &given);
            template::escape(step);
        }
        Ok((steps, notes))
    }
}

/// Later steps would act on something else if this one were skipped.
fn gap(action: &str, call: &Seq, which: &str, notes: &mut Vec<String>) -> Value {
    notes.push(format!(
        "The flow hands over to you for the {action} of event {call}, which {which}."
    ));
    let reason = format!("Do the {action} that event {call} of the saved session did");
    json!({"action": HANDOVER, "reason": reason})
}

/// The texts that each label has stood for. Steps with one label get one answer.
#[derive(Default)]
struct Labels(HashMap<String, HashMap<String, usize>>);

impl Labels {
    fn keep_apart(&mut self, label: &mut Value, text: &str) {
        let name = label.as_str().unwrap_or_default().to_owned();
        let texts = self.0.entry(name.clone()).or_default();
        let next = texts.len() + 1;
        if let number @ 2.. = *texts.entry(text.into()).or_insert(next) {
            *label = format!("{name} ({number})").into();
        }
    }
}

fn only_looks(call: &Record) -> bool {
    matches!(call.detail(), Some(Detail::Request(request)) if !is_a_step(&request.arguments))
}

fn step_of(record: &Record) -> Option<Seq> {
    if let Event::CallStarted { step_of, .. } = record.event { step_of } else { None }
}

/// A password stays out of the file even where it also went into an ordinary field.
fn withhold(step: &mut Value, secrets: &[&String], labels: &mut Labels) {
    let Some(field) = step["action"].as_str().and_then(text_field) else { return };
    let Some(text) = step[field].as_str() else { return };
    // A very short secret is part of many an innocent text.
    let holds = |secret: &str| text == secret || (secret.len() > 3 && text.contains(secret));
    let found = secrets.iter().position(|secret| holds(secret));
    let Some(number) = found else { return };
    let mut label = format!("the text with password {}", number + 1).into();
    labels.keep_apart(&mut label, text);
    if let Some(fields) = step.as_object_mut() {
        fields.shift_remove(field);
        fields.insert("secret".into(), label);
    }
}

/// A secret that an app showed may have come back as a title, a name or a text to select.
fn mask_seen(value: &mut Value, given: &Withheld) {
    for (key, field) in value.as_object_mut().into_iter().flatten() {
        match field {
            Value::String(text)
                if ["dialog", "name", "text", "prefix", "suffix", "path"].contains(&&**key) =>
            {
                given.mask(text);
            }
            Value::Array(names) if key == "path" => {
                for name in names {
                    if let Value::String(name) = name {
                        given.mask(name);
                    }
                }
            }
            _ => mask_seen(field, given),
        }
    }
}

fn with_opens(steps: Vec<Value>) -> Vec<Value> {
    let mut opened = HashSet::new();
    let mut all = Vec::new();
    for step in steps {
        // An app that was first waited for is one that an earlier step starts.
        let arrives = step["action"] == "wait" && !all.is_empty();
        let needs_none = arrives || step["action"] == "open" || step["action"] == HANDOVER;
        if opened.insert(step["app"].to_string()) && !needs_none {
            all.push(json!({"app": step["app"], "action": "open"}));
        }
        all.push(step);
    }
    all
}
