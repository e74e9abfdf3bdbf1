//! The one path to the gate, for the model, flows, other programs and the steps of a call.

use super::asking::Purpose;
use super::{Engine, unrecorded};
use crate::prompts;
use agent_core::computer::{self, Action};
use agent_core::gate::{Gate, Verdict};
use agent_core::workspace::{self, Tool};
use agent_core::{Call, CallError, CallRequest, Caller, Class, ErrorCode, Event, Seq, ToolCall};
use agent_home::now;
use agent_link::Asker;
use agent_ticket::Ticket;
use std::sync::mpsc::SyncSender;

/// A call that has not passed the gate yet.
pub struct Job {
    pub call: Call,
    /// Or why it cannot run whatever the gate says.
    pub work: Result<Work, CallError>,
    pub origin: Origin,
}

pub enum Work {
    Computer(Action),
    /// Every tool of the backend, denied ones too.
    Catalogue,
    Workspace(Tool),
    /// The call that it belongs to does the work.
    Step,
}

/// Who gets the answer.
pub enum Origin {
    Model,
    Flow,
    Outside(Asker),
    Step(SyncSender<Result<Ticket, CallError>>),
}

pub struct StepRequest {
    pub of: Seq,
    pub action: String,
    pub class: Class,
    pub arguments: String,
    pub reply: SyncSender<Result<Ticket, CallError>>,
}

impl Job {
    pub fn computer(caller: Caller, request: CallRequest, origin: Origin) -> Self {
        let action = computer::parse(&request.arguments);
        let (name, class) =
            action.as_ref().map(|action| (action.name(), action.class())).ok().unzip();
        let call = Call {
            caller,
            tool: computer::TOOL.into(),
            action: name.map(String::from),
            class: class.unwrap_or(Class::Observe),
            request,
            step_of: None,
        };
        Self { call, work: action.map(Work::Computer), origin }
    }

    pub fn of_model(ToolCall { id, name, arguments }: ToolCall) -> Self {
        let tool = workspace::parse(&name, &arguments);
        let request = CallRequest { tool_call: Some(id), arguments, secrets: Vec::new() };
        if name == computer::TOOL {
            return Self::computer(Caller::Model, request, Origin::Model);
        }
        let (name, tool) = match tool {
            Some(tool) => (name, tool),
            None => {
                let why = "there is no tool of that name; use one of those offered";
                ("unknown".into(), Err(ErrorCode::InvalidArgument.because(why)))
            }
        };
        let class = tool.as_ref().map_or(workspace::class_of(&name), Tool::class);
        let call =
            Call { caller: Caller::Model, tool: name, action: None, class, request, step_of: None };
        Self { call, work: tool.map(Work::Workspace), origin: Origin::Model }
    }

    fn needs_desktop(&self) -> bool {
        !self.call.class.desktop_scopes().is_empty()
    }
}

impl Engine {
    pub(super) fn step_requested(&mut self, step: StepRequest) {
        let StepRequest { of, action, class, arguments, reply } = step;
        let Some(outer) = self.running.iter().find(|running| running.call.seq == of) else {
            return;
        };
        let call = Call {
            caller: outer.caller.clone(),
            tool: computer::TOOL.into(),
            action: Some(action),
            class,
            request: CallRequest { arguments, ..CallRequest::default() },
            step_of: Some(of),
        };
        self.waiting.push_front(Job { call, work: Ok(Work::Step), origin: Origin::Step(reply) });
    }

    /// Takes the first waiting call one step further. False if it has to wait.
    pub(super) fn admit_next(&mut self) -> bool {
        let Some(mut job) = self.waiting.pop_front() else { return false };
        if let Some(error) = self.obstacle(&job) {
            job.work = Err(error);
        }
        let its_turn = self.running.is_empty() || job.call.step_of.is_some();
        let held_up = self.prompt.is_some()
            || self.confirmed.is_some()
            || (job.needs_desktop() && self.is_connecting());
        let job = match &job.work {
            Err(error) => {
                let error = self.prefer_the_gates_refusal(&job.call, error.clone());
                self.refuse(job, &error);
                return true;
            }
            Ok(_) if its_turn && !held_up => self.judge(job),
            Ok(_) => Err(Box::new(job)),
        };
        job.map_err(|job| self.waiting.push_front(*job)).is_ok()
    }

    /// Gives the job back if it has to wait.
    fn judge(&mut self, mut job: Job) -> Result<(), Box<Job>> {
        let closing = self.is_closing();
        let mut verdict = None;
        let committed = self.journal.commit(|ledger| {
            match verdict.insert(self.gate.judge(ledger, &job.call, now())) {
                Verdict::Start(entry) => vec![entry.clone()],
                Verdict::Refuse(error) => vec![job.call.clone().refused(error)],
                Verdict::First(entries) if !closing && !revokes(entries) => entries.clone(),
                Verdict::First(_) | Verdict::Ask(_) => Vec::new(),
            }
        });
        match (verdict.expect("a commit decides at least once"), committed) {
            (Verdict::Refuse(error), committed) => {
                if committed.is_err() {
                    self.journal.hold(vec![job.call.refused(&error)]);
                }
                self.deliver(job.origin, error.into(), None);
            }
            (_, Err(error)) => {
                let error = unrecorded(&error);
                self.journal.hold(vec![job.call.refused(&error)]);
                self.deliver(job.origin, error.into(), None);
            }
            (Verdict::Start(_), Ok(records)) => {
                let permit = Gate::permit(&self.ledger().consent, &records[0]);
                self.dispatch(job, records[0].seq, permit);
            }
            (Verdict::First(entries), Ok(_)) if revokes(&entries) => {
                self.record(entries);
                self.waiting.push_front(job);
            }
            (Verdict::First(_) | Verdict::Ask(_), Ok(_)) if closing => return Err(Box::new(job)),
            (Verdict::First(_), Ok(_)) => self.waiting.push_front(job),
            (Verdict::Ask(grant), Ok(_)) => {
                let prompt = prompts::allow(&grant, &self.workspace_name());
                if !self.ask(prompt, Purpose::Call(grant)) {
                    job.work =
                        Err(ErrorCode::NotAuthorized.because("the person could not be asked"));
                }
                self.waiting.push_front(job);
            }
        }
        Ok(())
    }

    /// What stops a call before consent comes into it.
    fn obstacle(&self, job: &Job) -> Option<CallError> {
        let stopped = match &job.origin {
            Origin::Model => self.turn.as_ref().is_none_or(|turn| turn.cancelled),
            Origin::Flow => self.flow.as_ref().is_none_or(|flow| flow.cancelled),
            Origin::Outside(asker) => asker.gone.is_cancelled(),
            Origin::Step(_) => self.running.first().is_none_or(|outer| outer.stop.is_cancelled()),
        };
        if stopped {
            return Some(
                ErrorCode::ControlStopped.because("the call was cancelled before it started"),
            );
        }
        self.prompt_in_the_way(job).or_else(|| self.turns.busy_for(&job.call))
    }

    /// Another program's input would be stale by the time that the person has answered.
    pub(super) fn prompt_in_the_way(&self, job: &Job) -> Option<CallError> {
        let is_input = matches!(job.origin, Origin::Outside(_)) && job.call.class.changes_desktop();
        let why = "agent is showing a prompt, and no input is sent until it is answered";
        (is_input && self.prompt.is_some()).then(|| ErrorCode::ControllerBusy.because(why))
    }

    /// A caller with no access should hear that, and not that its arguments need mending.
    fn prefer_the_gates_refusal(&self, call: &Call, error: CallError) -> CallError {
        match self.gate.judge(self.ledger(), call, now()) {
            Verdict::Refuse(refusal) if error.code == ErrorCode::InvalidArgument => refusal,
            _ => error,
        }
    }

    pub(super) fn refuse(&mut self, job: Job, error: &CallError) {
        self.record(vec![job.call.refused(error)]);
        self.deliver(job.origin, error.clone().into(), None);
    }

    pub(super) fn fail_first_waiting(&mut self, error: CallError) {
        if let Some(job) = self.waiting.front_mut() {
            job.work = Err(error);
        }
    }

    pub(super) fn fail_waiting_desktop_calls(&mut self, error: &CallError) {
        for job in self.waiting.iter_mut().filter(|job| job.needs_desktop()) {
            job.work = Err(error.clone());
        }
    }
}

fn revokes(entries: &[agent_core::Entry]) -> bool {
    entries.iter().any(|entry| matches!(entry.event, Event::Revoked { .. }))
}
