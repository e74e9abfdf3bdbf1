//! A flow from the record of a session.

use super::run::is_a_step;
use super::{Flow, FlowError, text_field};
use crate::computer::{TOOL, Withheld};
use crate::{Caller, Content, Detail, Event, Outcome, Record, Seq};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};

impl Flow {
    /// The session's successful desktop steps. Each app is opened before its first step, so that
    /// the flow also runs on a fresh desktop. It ends before the first input that no step can repeat,
    /// since later ones would act on something else, and [`Flow::notes`] says so.
    pub fn from_records(records: &[Record]) -> Result<Self, FlowError> {
        let batches: HashSet<_> = records.iter().filter_map(step_of).collect();
        let mut calls = HashMap::new();
        let (mut steps, mut notes, mut secrets) = (Vec::new(), Vec::new(), Vec::new());
        let mut labels = Labels::default();
        let mut given = Withheld::default();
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
            match &record.event {
                Event::CallStarted { caller: Caller::Flow, .. } if only_looks(record) => {}
                Event::CallStarted { tool, action: Some(action), class, .. }
                    if tool == TOOL && !batches.contains(&record.seq) =>
                {
                    calls.insert(record.seq, (action, class.changes_desktop()));
                }
                Event::CallFinished { call, outcome: Outcome::Done } => {
                    let kept = calls.remove(call).filter(|_| notes.is_empty());
                    let Some((action, is_input)) = kept else { continue };
                    if matches!(record.content, Content::Forgotten | Content::Damaged) {
                        return Err(FlowError::ContentLost);
                    }
                    let saved = result.and_then(|result| result.flow_step.as_deref());
                    let first = steps.len();
                    match saved.and_then(|json| serde_json::from_str(json).ok()) {
                        Some(Value::Array(several)) => steps.extend(several),
                        Some(step) => steps.push(step),
                        None if is_input => {
                            notes.push(ends_before(action, call, "no `match` can repeat"))
                        }
                        None => {}
                    }
                    let asked = steps[first..].iter_mut().filter_map(|step| step.get_mut("secret"));
                    for (label, text) in asked.zip(result.iter().flat_map(|it| &it.secrets)) {
                        labels.keep_apart(label, text);
                    }
                }
                Event::CallFinished {
                    call,
                    outcome: Outcome::Failed { sent: true, .. } | Outcome::Uncertain { .. },
                } if notes.is_empty() => {
                    let input = calls.remove(call).filter(|(_, is_input)| *is_input);
                    let why = "failed and may still have done something";
                    notes.extend(input.map(|(action, _)| ends_before(action, call, why)));
                }
                _ => {}
            }
        }
        if steps.iter().all(|step| step["action"] == "wait") {
            return Err(FlowError::NothingToRepeat);
        }
        for step in &mut steps {
            withhold(step, &secrets, &mut labels);
            mask_seen(step, &given);
        }
        Self::new(notes, with_opens(steps))
    }
}

fn ends_before(action: &str, call: &Seq, which: &str) -> String {
    format!(
        "The flow ends before the {action} of event {call}, which {which}. What the session did \
         from there on is left out."
    )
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
        if opened.insert(step["app"].to_string()) && step["action"] != "open" && !arrives {
            all.push(json!({"app": step["app"], "action": "open"}));
        }
        all.push(step);
    }
    all
}
