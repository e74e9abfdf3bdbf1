//! Mending a flow with the steps that a model took to finish the one that failed.

use super::step::HANDOVER;
use super::{Flow, FlowError, template};
use serde_json::{Map, Value};

/// Where a run stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stop {
    /// From 0.
    pub step: usize,
    /// Its input went out, so what followed adds to it and does not replace it.
    pub was_sent: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    pub flow: Flow,
    /// The first step after the new ones, from 0.
    pub next: usize,
    /// The lines of the file that go and come, safe to show in a terminal.
    pub diff: Vec<String>,
}

impl Flow {
    /// `done` is what the model did while the flow had these `values`.
    pub(super) fn repaired(
        &self,
        Stop { step: at, was_sent }: Stop,
        done: &Flow,
        values: &Map<String, Value>,
    ) -> Result<Repair, FlowError> {
        let old = self.steps[at].to_json();
        let kept = was_sent.then(|| without_check(old.clone()));
        let mut added = Vec::new();
        for step in &done.steps {
            added.push(match self.version {
                1 if step.name() == HANDOVER => return Err(FlowError::NeedsHandover),
                1 => without_check(step.filled(values).unwrap_or(step.clone()).to_json()),
                _ => template::generalise(step.to_json(), &old, values),
            });
        }
        let mut steps = Vec::from_iter(self.steps.iter().map(|step| step.to_json()));
        let next = at + kept.iter().count() + added.len();
        steps.splice(at..=at, kept.into_iter().chain(added));
        let flow = Self::new(self.version, self.notes.clone(), self.parameters.clone(), steps)?;

        let is_kept_whole = flow.steps[at] == self.steps[at];
        let going = (!is_kept_whole).then(|| format!("- {}", self.steps[at].line()));
        let coming = flow.steps[at + usize::from(is_kept_whole)..next].iter();
        let diff = going.into_iter().chain(coming.map(|it| format!("+ {}", it.line()))).collect();
        Ok(Repair { flow, next, diff })
    }
}

fn without_check(mut step: Value) -> Value {
    step.as_object_mut().map(|fields| fields.shift_remove("check"));
    step
}
