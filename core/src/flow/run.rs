//! A running flow. It only says which call comes next, and each passes the gate like any other.

use super::Stop;
use super::error::Halt;
use super::step::{CHANGED, FlowStep, spaced, text_field};
use crate::facts::{EffectSeen, Until};
use crate::{CallRequest, Finished};
use serde_json::{Value, json};
use std::collections::HashMap;

/// How long a step's target may take to show.
const PATIENCE_MS: u32 = 10_000;

/// It has no `Debug`, since it holds passwords.
pub struct Run {
    steps: Vec<FlowStep>,
    secrets: HashMap<String, String>,
    /// A label with no answer is then the name of a configured secret.
    may_name_secrets: bool,
    /// The answers that steps have used so far, which any later result might show.
    entered: Vec<String>,
    at: usize,
    phase: Phase,
    stop: Stop,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Of the `computer` tool.
    Call(CallRequest),
    Done,
    Failed(String),
}

/// The call of the current step that was asked for last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    None,
    AwaitDialog,
    Look,
    Act,
    Check,
}

impl Run {
    pub(super) fn new(
        steps: Vec<FlowStep>,
        secrets: HashMap<String, String>,
        may_name_secrets: bool,
    ) -> Self {
        let (entered, at, stop) = Default::default();
        Self { steps, secrets, may_name_secrets, entered, at, phase: Phase::None, stop }
    }

    /// Takes the steps before this one as done.
    pub fn skip_to(&mut self, step: usize) {
        let labels = self.steps.iter().take(step).filter_map(|step| step.secret.as_ref());
        self.entered = labels.filter_map(|label| self.secrets.get(label).cloned()).collect();
        self.at = step;
    }

    /// Once it has failed.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// `previous` is how the last call ended, refusals included. It is None at first.
    pub fn next(&mut self, previous: Option<&Finished>) -> Next {
        self.advance(previous).unwrap_or_else(|cause| {
            let (at, count) = (self.at, self.steps.len());
            let error = previous.and_then(|finished| finished.error.as_ref());
            let has_acted = self.phase == Phase::Check
                || self.phase == Phase::Act && error.is_none_or(|error| error.sent);
            self.stop = Stop { step: at, was_sent: has_acted && self.steps[at].is_an_input() };
            self.at = count;
            Next::Failed(format!("step {} of {count} ({}): {cause}", at + 1, self.steps[at]))
        })
    }

    fn advance(&mut self, previous: Option<&Finished>) -> Result<Next, Halt> {
        let Some(step) = self.steps.get(self.at) else { return Ok(Next::Done) };
        if let Some(error) = previous.and_then(|finished| finished.error.as_ref()) {
            return Err(Halt::CallFailed(error.clone()));
        }
        let facts = previous.map(|finished| &finished.result.facts);
        let missing = facts.is_some_and(|facts| facts.until == Some(Until::Missing));
        let effect = facts.and_then(|facts| facts.effect);
        let wait = |until: Value| {
            json!({"action": "wait", "app": step.app, "until": {"match": until},
                "duration_ms": PATIENCE_MS, "show": "tree"})
        };
        let awaited = step
            .targets()
            .first()
            .copied()
            .filter(|_| !step.is_out_of_view && !step.is_a_wait_for_going());
        let (phase, arguments) = match (self.phase, &step.dialog, awaited) {
            (Phase::AwaitDialog, Some(title), _) if missing => {
                return Err(Halt::DialogMissing(title.clone()));
            }
            (Phase::Check, ..) if missing => {
                return Err(Halt::CheckFailed(step.check.iter().map(spaced).collect()));
            }
            (Phase::Look | Phase::Act, _, Some(target)) if missing => {
                return Err(Halt::TargetMissing(target.clone()));
            }
            (Phase::Act, ..) if missing => return Err(Halt::WaitRanOut),
            // Keys go to whatever is in front, and could answer a question that nobody has read.
            (Phase::Look, None, None) if facts.is_some_and(|facts| facts.dialog) => {
                return Err(Halt::UnexpectedDialog);
            }
            (Phase::Act, ..) if step.check.as_ref().is_some_and(|it| it != CHANGED) => {
                let wait = json!({"action": "wait", "app": step.app, "until": step.check});
                (Phase::Check, wait)
            }
            (Phase::Act, ..) if step.check.is_some() && effect == Some(EffectSeen::Unchanged) => {
                return Err(Halt::NothingChanged);
            }
            (Phase::Act | Phase::Check, ..) => {
                if facts.is_some_and(|facts| facts.busy)
                    && step.is_an_input()
                    && self.steps.get(self.at + 1).is_some_and(FlowStep::is_an_input)
                {
                    return Err(Halt::StillBusy);
                }
                (self.at, self.phase) = (self.at + 1, Phase::None);
                return self.advance(None);
            }
            _ if !step.is_an_input() => (Phase::Act, self.act(step, None)?),
            (Phase::None, Some(title), _) => {
                (Phase::AwaitDialog, wait(json!({"role": "window", "name": title})))
            }
            (Phase::None | Phase::AwaitDialog, _, Some(target)) => {
                (Phase::Look, wait(json!(target)))
            }
            // A plain wait, unlike `observe`, makes do with an image where an app has no tree.
            (Phase::None, None, None) => {
                (Phase::Look, json!({"action": "wait", "app": step.app, "duration_ms": 1}))
            }
            (Phase::Look | Phase::AwaitDialog, ..) => {
                let frame = previous.and_then(|finished| finished.result.frame_id.as_deref());
                (Phase::Act, self.act(step, Some(frame.ok_or(Halt::NoFrame)?))?)
            }
        };
        self.phase = phase;
        let answer = step.secret.as_ref().and_then(|label| self.secrets.get(label));
        if let Some(answer) = answer.filter(|it| phase == Phase::Act && !self.entered.contains(it))
        {
            self.entered.push(answer.clone());
        }
        let (arguments, secrets) = (arguments.to_string(), self.entered.clone());
        Ok(Next::Call(CallRequest { tool_call: None, arguments, secrets }))
    }

    fn act(&self, step: &FlowStep, frame_id: Option<&str>) -> Result<Value, Halt> {
        let mut arguments = Value::Object(step.fields.clone());
        match frame_id {
            Some(frame_id) => arguments["frame_id"] = frame_id.into(),
            None if step.kind.is_none() => {}
            None => arguments["app"] = step.app.as_str().into(),
        }
        if let (Some(label), Some(field)) = (&step.secret, text_field(step.name())) {
            match self.secrets.get(label) {
                Some(answer) => arguments[field] = answer.as_str().into(),
                None if self.may_name_secrets => arguments["secret"] = label.as_str().into(),
                None => return Err(Halt::SecretNotGiven(label.clone())),
            }
        }
        // The next step looks for itself. The last one shows the person how things were left.
        arguments["observe"] = if self.at + 1 == self.steps.len() { "both" } else { "none" }.into();
        Ok(arguments)
    }
}

/// Whether a call of a flow was one of its steps. The others only look for the next target.
pub(super) fn is_a_step(arguments: &str) -> bool {
    serde_json::from_str::<Value>(arguments).is_ok_and(|call| call.get("observe").is_some())
}
