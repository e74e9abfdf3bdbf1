//! Saving a flow, and running one through the same gate as any other caller.

use super::Engine;
use super::asking::Purpose;
use super::calls::{Job, Origin};
use crate::prompts;
use agent_core::flow::{Flow, MAX_BYTES, Next, Run};
use agent_core::text::count;
use agent_core::{Caller, Finished, Scope, Seq};
use agent_home::{Existing, now};
use std::error::Error;
use std::fs::File;
use std::io::{Read, Write};
use std::mem;
use std::path::Path;

pub struct RunningFlow {
    pub cancelled: bool,
    stage: Stage,
}

enum Stage {
    Asking { flow: Flow, secrets: Vec<String> },
    Ready { run: Run, previous: Option<Box<Finished>> },
    Calling(Run),
}

impl Engine {
    pub(super) fn save_flow(&mut self, path: &Path) {
        let save = || -> Result<Flow, Box<dyn Error>> {
            let flow = Flow::from_records(&self.log.store()?.read(self.seat.id, Seq::ZERO)?)?;
            self.home
                .export(path, Existing::Refuse)
                .map_err(|error| format!("{error}; choose another name"))?
                .write_all(flow.to_json().as_bytes())?;
            Ok(flow)
        };
        match save() {
            Ok(flow) => {
                let steps = count(flow.describe().len() as u64, "step");
                let heading = format!("Saved {steps} to {}.", path.display());
                self.updates.info([vec![heading], flow.notes()].concat().join("\n"));
            }
            Err(why) => self.updates.warn(format!("Cannot save {}: {why}", path.display())),
        }
    }

    pub(super) fn load_flow(&mut self, path: &Path) {
        let flow = match read(path) {
            Ok(flow) => flow,
            Err(why) => {
                // The whole path shows which folder a relative one was looked for in.
                let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
                return self.updates.warn(format!("Cannot run {}: {why}", path.display()));
            }
        };
        if self.is_busy() {
            return self.updates.warn("Wait for the turn to end, or press Esc, then run the flow.");
        }
        let heading = format!("The flow {}:", path.display());
        self.updates.info([vec![heading], flow.describe()].concat().join("\n"));
        if self.ledger().consent.grant_for(Scope::Control, now()).is_none() {
            return self
                .updates
                .warn("A flow needs a live grant. Run /computer on, then the flow.");
        }
        let stage = Stage::Asking { flow, secrets: Vec::new() };
        self.flow = Some(RunningFlow { cancelled: false, stage });
    }

    pub(super) fn advance_flow(&mut self) -> bool {
        let Some(RunningFlow { cancelled, stage }) = self.flow.take() else { return false };
        let cancelled = cancelled || self.ledger().consent.desktop().is_none();
        let (stage, moved) = match stage {
            Stage::Calling(run) => (Stage::Calling(run), false),
            Stage::Asking { .. } if cancelled => {
                return self.end_flow(Err("The flow was cancelled.".into()));
            }
            Stage::Asking { flow, secrets } => match flow.secrets().get(secrets.len()) {
                None => (Stage::Ready { run: flow.start(secrets), previous: None }, true),
                Some(field) => {
                    if self.prompt.is_none()
                        && !self.ask(prompts::secret(field), Purpose::FlowSecret)
                    {
                        return true;
                    }
                    (Stage::Asking { flow, secrets }, false)
                }
            },
            Stage::Ready { mut run, previous } => match run.next(previous.as_deref()) {
                Next::Done => return self.end_flow(Ok(())),
                Next::Failed(why) => {
                    return self.end_flow(Err(format!(
                        "The flow stopped at {why}\nEarlier steps are not undone. Put the app back \
                         or edit the step, then run the flow again."
                    )));
                }
                Next::Call(request) => {
                    self.waiting.push_back(Job::computer(Caller::Flow, request, Origin::Flow));
                    (Stage::Calling(run), true)
                }
            },
        };
        self.flow = Some(RunningFlow { cancelled, stage });
        moved
    }

    pub(super) fn flow_call_ended(&mut self, finished: Finished) {
        if let Some(RunningFlow { cancelled, stage: Stage::Calling(run) }) = self.flow.take() {
            let stage = Stage::Ready { run, previous: Some(Box::new(finished)) };
            self.flow = Some(RunningFlow { cancelled, stage });
        }
    }

    pub(super) fn add_flow_secret(&mut self, secret: String) {
        if let Some(RunningFlow { stage: Stage::Asking { secrets, .. }, .. }) = &mut self.flow {
            secrets.push(secret);
        }
    }

    pub(super) fn cancel_flow(&mut self) {
        if self.flow.as_mut().is_some_and(|flow| !mem::replace(&mut flow.cancelled, true)) {
            self.stop_calls_of(&Caller::Flow);
            self.withdraw_prompt_of_work();
        }
    }

    fn end_flow(&mut self, result: Result<(), String>) -> bool {
        self.withdraw_prompt_of_work();
        self.end_turn_of(&Caller::Flow);
        match result {
            Ok(()) => self.updates.info("The flow is done. `agent replay` shows its record."),
            Err(why) => self.updates.warn(why),
        }
        true
    }
}

fn read(path: &Path) -> Result<Flow, Box<dyn Error>> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err("it is not a file".into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Flow::parse(bytes)?)
}
