//! The one path to the gate, for the model, flows, other programs and the steps of a call.

use super::context::{Outbox, SessionView, Signal};
use super::job::{Job, Origin};
use super::prompts::{Purpose, wording};
use super::{AskerId, Effect, Problem, Work};
use crate::backend::OwnTool;
use crate::computer::Action;
use crate::consent::OpenCall;
use crate::gate::{Gate, Verdict};
use crate::{
    CallError, Caller, Class, Ends, Entry, ErrorCode, Event, Finished, Reason, Record, Seq,
};
use std::collections::VecDeque;
use std::mem;

#[derive(Default)]
pub struct CallQueue {
    waiting: VecDeque<Job>,
    /// A call, then the step that it is taking.
    running: Vec<StartedCall>,
}

struct StartedCall {
    call: OpenCall,
    caller: Caller,
    origin: Origin,
    lists_tools: bool,
    stopped: bool,
}

impl CallQueue {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }

    pub fn is_calling_the_desktop(&self) -> bool {
        self.running.first().is_some_and(|outer| !outer.call.class.is_workspace())
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn enqueue(&mut self, job: Job, view: &SessionView, out: &mut Outbox) {
        match prompt_in_the_way(&job, view) {
            Some(error) => refuse(job, error, out),
            None => self.waiting.push_back(job),
        }
    }

    pub fn step(
        &mut self,
        of: Seq,
        action: String,
        class: Class,
        arguments: String,
        out: &mut Outbox,
    ) {
        match self.running.first().filter(|outer| outer.call.seq == of) {
            Some(outer) => {
                let step = Job::step(outer.caller.clone(), of, action, class, arguments);
                self.waiting.push_front(step.cancelled_if(outer.stopped));
            }
            None => {
                let error = ErrorCode::ControlStopped.because("its call has ended");
                out.effect(Effect::AdmitStep(Err(error)));
            }
        }
    }

    /// Refuses the first waiting call, or asks the person about it, if it has come to that.
    pub fn advance(&mut self, driver: Option<&Caller>, view: &SessionView, out: &mut Outbox) {
        let Some(job) = self.waiting.front() else { return };
        let judge = || view.gate.judge(view.ledger, &job.call, view.now.wall);
        let obstacle = match &job.work {
            Err(error) => Some(error.clone()),
            Ok(_) if job.origin == Origin::Step && view.is.taking_over => Some(
                ErrorCode::StaleState
                    .because("the person is taking over; observe again, which waits for them"),
            ),
            Ok(_) => prompt_in_the_way(job, view).or_else(|| driven_by_another(job, driver)),
        };
        let error = match obstacle {
            // A caller with no access should hear that, and not that its arguments need mending.
            Some(error) => match judge() {
                Verdict::Refuse(refusal) if error.code == ErrorCode::InvalidArgument => refusal,
                _ => error,
            },
            // With no access, there is nothing to wait for.
            None if view.ledger.consent.taken_over && job.needs_desktop() => match judge() {
                Verdict::Refuse(error) => error,
                _ => return,
            },
            None if !self.may_go(job, view) => return,
            None => match judge() {
                Verdict::Refuse(error) => error,
                Verdict::Ask(grant) if !view.is.closing && !view.saving => {
                    let prompt =
                        wording::allow(&grant, &view.gate.policy().rules, &view.config.workspace);
                    return out.signal(Signal::Ask(prompt, Purpose::Call(grant)));
                }
                Verdict::Ask(_) | Verdict::First(_) | Verdict::Start(_) => return,
            },
        };
        self.waiting.pop_front().into_iter().for_each(|job| refuse(job, error.clone(), out));
    }

    /// The start of the first waiting call, or the grant that a setting gives it.
    pub fn decide(&self, view: &SessionView) -> Option<Vec<Entry>> {
        let job = self.waiting.front().filter(|job| job.work.is_ok() && self.may_go(job, view))?;
        // A step saves a sync by sharing its commit with the result of the one before.
        if view.saving && job.origin != Origin::Step {
            return None;
        }
        match view.gate.judge(view.ledger, &job.call, view.now.wall) {
            Verdict::Start(entry) => Some(vec![entry]),
            Verdict::First(entries) if !view.is.closing => Some(entries),
            Verdict::First(_) | Verdict::Ask(_) | Verdict::Refuse(_) => None,
        }
    }

    pub fn conclude(
        &mut self,
        committed: Result<&[Record], &Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let started = match committed {
            Ok([started @ Record { event: Event::CallStarted { .. }, .. }]) => Ok(started),
            Ok(_) => return,
            Err(problem) => Err(problem),
        };
        let Some(job) = self.waiting.pop_front() else { return };
        match started {
            Ok(started) => self.start(job, started, view, out),
            Err(problem) => {
                let why =
                    format!("the call was not sent, because it could not be recorded: {problem}");
                refuse(job, ErrorCode::Internal.because(why), out);
            }
        }
    }

    pub fn finished(
        &mut self,
        call: Seq,
        finished: Finished,
        own_tools: Vec<OwnTool>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let Some(position) = self.running.iter().position(|it| it.call.seq == call) else { return };
        // Only a panic leaves a step behind.
        for step in self.running.split_off(position + 1) {
            let error = ErrorCode::Internal.because("its call ended first").unanswered();
            out.facts(Gate::finish(
                view.ledger,
                step.call,
                CallError { sent: true, ..error }.into(),
            ));
        }
        let StartedCall { call, caller, origin, lists_tools, .. } = self.running.remove(position);
        let Finished { result, error, .. } = &finished;
        let recorded = Finished { result: result.clone(), error: error.clone(), png: None };
        out.facts(Gate::finish(view.ledger, call, recorded));
        if origin != Origin::Step {
            self.waiting.retain(|job| job.origin != Origin::Step);
            out.signal(Signal::CallEnded(caller));
            deliver(origin, finished, lists_tools.then_some(own_tools), out);
        }
    }

    pub fn cancel_calls_of(&mut self, caller: &Caller, out: &mut Outbox) {
        self.cancel(|of, _| of == caller, out);
    }

    pub fn asker_left(&mut self, id: AskerId, out: &mut Outbox) {
        self.cancel(|_, origin| matches!(origin, Origin::Outside(asker) if asker.id == id), out);
    }

    /// Closing a connection has stopped the call that ran on it.
    pub fn disconnected(&mut self, ends: Ends) {
        let on_it = |class: Class| {
            if class.is_workspace() { ends == Ends::Shell } else { ends == Ends::Desktop }
        };
        if self.running.first().is_some_and(|outer| on_it(outer.call.class)) {
            self.mark_stopped();
        }
    }

    /// The model's call cannot have the grant that it waits for.
    pub fn deny_first(&mut self, why: &str) {
        let first = self.waiting.front_mut().filter(|job| job.call.caller == Caller::Model);
        if let Some(job) = first.filter(|job| job.work.is_ok()) {
            job.work = Err(ErrorCode::NotAuthorized.because(why));
        }
    }

    pub fn fail_desktop_calls(&mut self, error: &CallError) {
        for job in self.waiting.iter_mut().filter(|job| job.needs_desktop()) {
            job.work = Err(error.clone());
        }
    }

    fn may_go(&self, job: &Job, view: &SessionView) -> bool {
        let its_turn = self.running.len() == usize::from(job.origin == Origin::Step);
        let held_up = view.is.prompting || view.is.granting;
        let is_the_persons = view.is.taking_over || view.ledger.consent.taken_over;
        its_turn && !held_up && !(job.needs_desktop() && (view.is_connecting() || is_the_persons))
    }

    fn start(
        &mut self,
        Job { call, origin, work }: Job,
        started: &Record,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let seq = started.seq;
        let viewer = match &origin {
            _ if call.class.desktop_scopes().is_empty() => None,
            Origin::Outside(asker) => Some(asker.connection),
            Origin::Model | Origin::Flow => Some(0),
            Origin::Step => None,
        };
        out.signal(Signal::CallStarted { caller: call.caller.clone(), class: call.class, viewer });
        let is_step = origin == Origin::Step;
        self.running.push(StartedCall {
            call: OpenCall { seq, class: call.class },
            caller: call.caller,
            origin,
            lists_tools: matches!(work, Ok(Some(Work::Catalogue))),
            stopped: false,
        });
        // A grant can expire while the commit waits for the disk.
        let permit = Gate::permit(view.gate.policy(), &view.ledger.consent, started)
            .ok_or_else(|| ErrorCode::NotAuthorized.because("the grant has ended"));
        let finished = match work.and_then(|work| Ok((permit?, work))) {
            Ok((permit, None)) => return out.effect(Effect::AdmitStep(Ok(permit))),
            Ok((_, Some(Work::Computer(Action::RequestAccess)))) => {
                let state = view.gate.describe(view.ledger);
                let secrets = view.gate.secrets().unwrap_or_default();
                Finished::text(format!("{state}. Only the person can change this.{secrets}"))
            }
            Ok((_, Some(Work::Computer(Action::Stop { reason })))) => {
                give_up_access(reason, view, out)
            }
            Ok((_, Some(Work::Computer(_) | Work::Catalogue))) if !view.is.connected => {
                ErrorCode::HelperUnavailable.because("the desktop is not connected").into()
            }
            Ok((permit, Some(work))) => {
                return out.effect(Effect::Run { permit, work, secrets: call.request.secrets });
            }
            Err(error) => {
                if is_step {
                    out.effect(Effect::AdmitStep(Err(error.clone())));
                }
                error.into()
            }
        };
        self.finished(seq, finished, Vec::new(), view, out);
    }

    fn cancel(&mut self, picks: impl Fn(&Caller, &Origin) -> bool, out: &mut Outbox) {
        self.waiting
            .iter_mut()
            .filter(|job| picks(&job.call.caller, &job.origin))
            .for_each(Job::cancel);
        let is_running =
            self.running.first().is_some_and(|outer| picks(&outer.caller, &outer.origin));
        if is_running && self.mark_stopped() {
            out.effect(Effect::StopCall);
        }
    }

    /// False if it was stopped already.
    fn mark_stopped(&mut self) -> bool {
        self.waiting.iter_mut().filter(|job| job.origin == Origin::Step).for_each(Job::cancel);
        self.running.first_mut().is_some_and(|outer| !mem::replace(&mut outer.stopped, true))
    }
}

/// Another program's input would be stale by the time that the person has answered.
fn prompt_in_the_way(job: &Job, view: &SessionView) -> Option<CallError> {
    let is_input = matches!(job.origin, Origin::Outside(_)) && job.call.class.changes_desktop();
    let why = "agent is showing a prompt, and no input is sent until it is answered";
    (is_input && view.is.prompting).then(|| ErrorCode::ControllerBusy.because(why))
}

fn driven_by_another(job: &Job, driver: Option<&Caller>) -> Option<CallError> {
    let other = driver.filter(|it| **it != job.call.caller && job.call.class.changes_desktop())?;
    let why = format!("the desktop is being driven by {other}, until its turn ends");
    Some(ErrorCode::ControllerBusy.because(why))
}

fn give_up_access(reason: Option<String>, view: &SessionView, out: &mut Outbox) -> Finished {
    if !view.gate.offer(view.ledger).computer {
        return Finished::text("There is no access to give up.");
    }
    out.facts(Gate::end_desktop(Reason::ModelStop, reason.unwrap_or_default()));
    Finished::text("Desktop access is given up. Only the person can turn it on again.")
}

fn refuse(job: Job, error: CallError, out: &mut Outbox) {
    out.fact(job.call.refused(&error));
    match job.origin {
        Origin::Step => out.after_save(Effect::AdmitStep(Err(error))),
        origin => deliver(origin, error.into(), None, out),
    }
}

fn deliver(origin: Origin, finished: Finished, own_tools: Option<Vec<OwnTool>>, out: &mut Outbox) {
    out.signal(match origin {
        Origin::Model => Signal::ModelCallEnded(finished.error.map(|error| error.code)),
        Origin::Flow => Signal::FlowCallEnded(finished),
        Origin::Outside(asker) => Signal::OutsideCallEnded { asker, finished, own_tools },
        // Its call hears of it first-hand.
        Origin::Step => return,
    });
}
