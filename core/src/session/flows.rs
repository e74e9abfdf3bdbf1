//! Running a flow, through the same gate as any other caller.

use super::Problem;
use super::context::{Outbox, SessionView, Signal};
use super::job::Job;
use super::prompts::{Purpose, wording};
use crate::flow::{Flow, Next, Run};
use crate::text::count;
use crate::{Caller, Finished, Scope};
use std::mem;

#[derive(Default)]
pub struct FlowRun {
    stage: Option<Stage>,
    cancelled: bool,
}

enum Stage {
    Asking { flow: Flow, secrets: Vec<String> },
    Ready { run: Run, previous: Option<Box<Finished>> },
    Calling(Run),
}

impl FlowRun {
    pub fn is_running(&self) -> bool {
        self.stage.is_some()
    }

    /// The person has asked for a flow, whose file is being read.
    pub fn expect(&mut self) {
        self.cancelled &= self.stage.is_some();
    }

    pub fn loaded(
        &mut self,
        file: &str,
        flow: Result<Flow, Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let flow = match flow {
            Ok(flow) => flow,
            Err(why) => return out.warn(format!("Cannot run {file}: {why}")),
        };
        if view.is_busy() {
            return out.warn("Wait for the turn to end, or press Esc, then run the flow.");
        }
        out.info([vec![format!("The flow {file}:")], flow.describe()].concat().join("\n"));
        if view.ledger.consent.grant_for(Scope::Control, view.now.wall).is_none() {
            return out.warn("A flow needs a live grant. Run /computer on, then the flow.");
        }
        self.stage = Some(Stage::Asking { flow, secrets: Vec::new() });
    }

    pub fn cancel(&mut self, out: &mut Outbox) {
        if !mem::replace(&mut self.cancelled, true) && self.stage.is_some() {
            out.signal(Signal::CancelCallsOf(Caller::Flow));
        }
    }

    /// A flow does not go on under a later grant than the one that it began with.
    pub fn access_ended(&mut self) {
        self.cancelled = true;
    }

    pub fn advance(&mut self, view: &SessionView, out: &mut Outbox) {
        self.stage = self.stage.take().and_then(|stage| self.next(stage, view, out));
    }

    pub fn add_secret(&mut self, secret: String) {
        if let Some(Stage::Asking { secrets, .. }) = &mut self.stage {
            secrets.push(secret);
        }
    }

    pub fn call_ended(&mut self, finished: Finished) {
        self.stage = self.stage.take().map(|stage| match stage {
            Stage::Calling(run) => Stage::Ready { run, previous: Some(Box::new(finished)) },
            other => other,
        });
    }

    /// None once it has ended.
    fn next(&self, stage: Stage, view: &SessionView, out: &mut Outbox) -> Option<Stage> {
        match stage {
            Stage::Calling(_) => return Some(stage),
            Stage::Asking { .. } if self.cancelled => out.warn("The flow was cancelled."),
            Stage::Asking { flow, secrets } => {
                let Some(label) = flow.secrets().into_iter().nth(secrets.len()) else {
                    return self.next(
                        Stage::Ready { run: flow.start(secrets), previous: None },
                        view,
                        out,
                    );
                };
                if !view.is.prompting {
                    out.signal(Signal::Ask(wording::secret(&label), Purpose::FlowSecret));
                }
                return Some(Stage::Asking { flow, secrets });
            }
            Stage::Ready { mut run, previous } => match run.next(previous.as_deref()) {
                Next::Call(request) => {
                    out.signal(Signal::Enqueue(Job::of_flow(request).cancelled_if(self.cancelled)));
                    return Some(Stage::Calling(run));
                }
                Next::Done => out.info("The flow is done. `agent replay` shows its record."),
                Next::Failed(why) => out.warn(format!(
                    "The flow stopped at {why}\nEarlier steps are not undone. Put the app back or \
                     edit the step, then run the flow again."
                )),
            },
        }
        out.signal(Signal::WithdrawPromptOfWork);
        out.signal(Signal::TurnEnded(Caller::Flow));
        None
    }
}

pub fn saved(file: &str, flow: Result<Flow, Problem>, out: &mut Outbox) {
    match flow {
        Ok(flow) => {
            let steps = count(flow.describe().len() as u64, "step");
            out.info([vec![format!("Saved {steps} to {file}.")], flow.notes()].concat().join("\n"));
        }
        Err(why) => out.warn(format!("Cannot save {file}: {why}")),
    }
}
