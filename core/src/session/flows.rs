//! Running a flow, through the same gate as any other caller.

use super::context::{Outbox, SessionView, Signal};
use super::job::Job;
use super::prompts::{Purpose, wording};
use super::stopped_flow::StoppedFlow;
use super::{AskerId, Effect, OutsideResponse, Outsider, Problem};
use crate::flow::{Flow, Next, Plan, Run, Stop};
use crate::text::count;
use crate::{Caller, Detail, Entry, ErrorCode, Event, Finished, Record, Scope, Seq, TurnEnd};
use std::mem;

#[derive(Default)]
pub struct FlowRun {
    running: Option<Running>,
    /// The person's latest run, if it failed at a step.
    stopped: Option<StoppedFlow>,
    cancelled: bool,
    /// Who waits for a file that is being read, and has not gone.
    expected: Vec<AskerId>,
}

struct Running {
    plan: Plan,
    /// None is the person.
    asker: Option<Outsider>,
    /// Each label with the person's answer.
    secrets: Vec<(String, String)>,
    /// Its first event.
    started: Option<Seq>,
    row: u64,
    /// Where this row begins, from 0.
    first_step: usize,
    stage: Stage,
}

enum Stage {
    Asking(Vec<String>),
    /// The flow, or its next row, is not in the record yet.
    Starting,
    Ready {
        run: Run,
        previous: Option<Box<Finished>>,
    },
    Calling(Run),
}

impl FlowRun {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// A flow's file is being read.
    pub fn expect(&mut self, asker: Option<&Outsider>) {
        self.cancelled &= self.running.is_some();
        self.expected.extend(asker.map(|it| it.id));
    }

    pub fn loaded(
        &mut self,
        file: &str,
        plan: Result<Plan, Problem>,
        asker: Option<Outsider>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        if asker
            .as_ref()
            .is_some_and(|it| self.expected.extract_if(.., |id| *id == it.id).count() == 0)
        {
            return;
        }
        let mut refuse = |code: ErrorCode, why: String| match &asker {
            Some(asker) => out.effect(Effect::Respond(
                asker.id,
                OutsideResponse::Answer(code.because(why).into()),
            )),
            None => out.warn(why),
        };
        let plan = match plan {
            Ok(plan) => plan,
            Err(why) => {
                return refuse(ErrorCode::InvalidArgument, format!("Cannot run {file}: {why}"));
            }
        };
        let configured = view.gate.policy().rules.secrets.iter().map(|it| &*it.name);
        let labels = plan.flow.secrets(&Vec::from_iter(configured));
        if view.is_busy() {
            let why = "Wait for the turn to end, or press Esc, then run the flow.";
            return refuse(ErrorCode::ControllerBusy, why.into());
        }
        let has_no_grant = view.ledger.consent.grant_for(Scope::Control, view.now.wall).is_none();
        let no_grant = "A flow needs a live grant. Run /computer on, then the flow.";
        if has_no_grant && asker.is_some() {
            return refuse(ErrorCode::NotAuthorized, no_grant.into());
        }
        out.info([vec![format!("The flow {file}:")], plan.flow.describe()].concat().join("\n"));
        if has_no_grant {
            return out.warn(no_grant);
        }
        let (row, stage) = (*plan.rows().start(), Stage::Asking(labels));
        let (secrets, started, first_step) = Default::default();
        self.running = Some(Running { plan, asker, secrets, started, row, first_step, stage });
        self.stopped = None;
    }

    /// The flow that the person's command is about, or else they are told why there is none.
    pub fn stopped(&mut self, view: &SessionView, out: &mut Outbox) -> Option<&mut StoppedFlow> {
        match &mut self.stopped {
            _ if view.is_busy() => {
                out.warn("Wait for the turn to end, or press Esc, then try again.")
            }
            None => out.warn("No flow has stopped at a step. /flow run FILE runs one."),
            Some(stopped) => return Some(stopped),
        }
        None
    }

    pub fn last_stopped(&mut self) -> Option<&mut StoppedFlow> {
        self.stopped.as_mut()
    }

    /// Its events are another session's.
    pub fn forget_stopped(&mut self) {
        self.stopped = None;
    }

    pub fn saved(&mut self, file: &str, flow: Result<Flow, Problem>, out: &mut Outbox) {
        let flow = match flow {
            Ok(flow) => flow,
            Err(why) => return out.warn(format!("Cannot save {file}: {why}")),
        };
        let steps = count(flow.describe().len() as u64, "step");
        out.info([vec![format!("Saved {steps} to {file}.")], flow.notes()].concat().join("\n"));
        self.stopped.iter_mut().for_each(|stopped| stopped.kept(&flow));
    }

    /// Goes on after the step that failed.
    pub fn resume(&mut self, view: &SessionView, out: &mut Outbox) {
        let Some(stopped) = self.stopped(view, out) else { return };
        let Some(secrets) = stopped.secrets.take() else {
            return out.warn("Access has ended since the flow stopped. Run it again.");
        };
        let Some(StoppedFlow { mut plan, row, next: first_step, .. }) = self.stopped.take() else {
            return;
        };
        plan.begin_at(row);
        let (asker, started, stage) = (None, None, Stage::Starting);
        self.running = Some(Running { plan, asker, secrets, started, row, first_step, stage });
        self.cancelled = false;
    }

    pub fn cancel(&mut self, out: &mut Outbox) {
        if let Some(running) = self.running.as_ref().filter(|_| !self.cancelled) {
            out.signal(Signal::CancelCallsOf(running.caller()));
        }
        self.cancelled = true;
    }

    pub fn asker_left(&mut self, id: AskerId, out: &mut Outbox) {
        self.expected.retain(|waiting| *waiting != id);
        if self.running.iter().flat_map(|it| &it.asker).any(|asker| asker.id == id) {
            self.cancel(out);
        }
    }

    /// A flow does not go on under a later grant than the one that it began with.
    pub fn access_ended(&mut self) {
        self.cancelled = true;
        self.stopped.iter_mut().for_each(|stopped| stopped.secrets = None);
    }

    pub fn advance(&mut self, view: &SessionView, out: &mut Outbox) {
        let Self { running, stopped, cancelled, .. } = self;
        *running = running.take().and_then(|it| it.advance(*cancelled, stopped, view, out));
    }

    pub fn decide(&self) -> Option<Vec<Entry>> {
        let running = self.running.as_ref().filter(|it| matches!(it.stage, Stage::Starting))?;
        let Running { plan, started, row, .. } = running;
        Some(vec![match *started {
            None => Event::FlowStarted { caller: running.caller() }
                .with(Detail::Text(plan.flow.to_json())),
            Some(flow) => {
                Event::FlowRowStarted { flow, row: *row }.with(Detail::Text(plan.values_of(*row)))
            }
        }])
    }

    pub fn conclude(&mut self, committed: Result<&[Record], &Problem>, out: &mut Outbox) {
        let Some(mut running) = self.running.take() else { return };
        let records = match committed {
            Ok(records) => records,
            Err(problem) => {
                let why = format!("The flow stopped, as the record cannot be written: {problem}");
                return running.end(TurnEnd::Failed, Err((ErrorCode::Internal, why)), out);
            }
        };
        let has_row = running.started.is_some() || !running.plan.has_a_table();
        running.started = running.started.or(records.first().map(|record| record.seq));
        if has_row {
            let mut run = running.plan.start(running.row, running.secrets.clone());
            run.skip_to(mem::take(&mut running.first_step));
            running.stage = Stage::Ready { run, previous: None };
        }
        self.running = Some(running);
    }

    pub fn add_secret(&mut self, secret: String) {
        if let Some(Running { stage: Stage::Asking(labels), secrets, .. }) = &mut self.running {
            secrets.extend(labels.get(secrets.len()).map(|label| (label.clone(), secret)));
        }
    }

    pub fn call_ended(&mut self, finished: Finished) {
        let Some(Running { stage, .. }) = &mut self.running else { return };
        *stage = match mem::replace(stage, Stage::Starting) {
            Stage::Calling(run) => Stage::Ready { run, previous: Some(Box::new(finished)) },
            other => other,
        };
    }
}

impl Running {
    fn caller(&self) -> Caller {
        self.asker.as_ref().map_or(Caller::Flow, |asker| Caller::Outside(asker.name.clone()))
    }

    /// None once it has ended.
    fn advance(
        mut self,
        cancelled: bool,
        stopped: &mut Option<StoppedFlow>,
        view: &SessionView,
        out: &mut Outbox,
    ) -> Option<Self> {
        self.stage = match mem::replace(&mut self.stage, Stage::Starting) {
            Stage::Asking(_) if cancelled => {
                let why = "The flow was cancelled.".into();
                self.end(TurnEnd::Cancelled, Err((ErrorCode::ControlStopped, why)), out);
                return None;
            }
            Stage::Asking(labels) => match labels.get(self.secrets.len()) {
                Some(label) => {
                    if !view.is.prompting {
                        out.signal(Signal::Ask(wording::secret(label), Purpose::FlowSecret));
                    }
                    Stage::Asking(labels)
                }
                None => Stage::Starting,
            },
            Stage::Ready { mut run, previous } => match run.next(previous.as_deref()) {
                Next::Call(request) => {
                    let job = Job::of_flow(self.caller(), request);
                    out.signal(Signal::Enqueue(job.cancelled_if(cancelled)));
                    Stage::Calling(run)
                }
                Next::Done if self.row < *self.plan.rows().end() => {
                    self.row += 1;
                    Stage::Starting
                }
                Next::Done => {
                    self.end(TurnEnd::Completed, Ok(()), out);
                    return None;
                }
                Next::Failed(why) => {
                    let code = previous.and_then(|it| it.error).map(|error| error.code);
                    let mut text = self.stopped_at(&why, run.stop());
                    if let Some(started) =
                        self.started.filter(|_| !cancelled && self.asker.is_none())
                    {
                        text += match view.config.model {
                            Ok(_) => "\nOr let the model finish this step, with /flow repair.",
                            Err(_) => "\nOr do this step yourself, then enter /flow continue.",
                        };
                        let (plan, secrets) = (self.plan.clone(), self.secrets.clone());
                        let place = (started, self.row, run.stop());
                        *stopped = Some(StoppedFlow::new(plan, place, secrets, why));
                    }
                    let failure = (code.unwrap_or(ErrorCode::ElementUnavailable), text);
                    self.end(
                        if cancelled { TurnEnd::Cancelled } else { TurnEnd::Failed },
                        Err(failure),
                        out,
                    );
                    return None;
                }
            },
            waiting => waiting,
        };
        Some(self)
    }

    fn stopped_at(&self, step: &str, stop: Stop) -> String {
        let row = self.row;
        match self.plan.has_a_table() {
            false if stop.step == 0 && !stop.was_sent => format!(
                "The flow stopped at {step}\nMend the cause or edit the step, then run the flow again."
            ),
            true => format!(
                "The flow stopped at row {row}, {step}\nEarlier rows and steps are not undone. Put \
                 the app back, then go on with --from {row}."
            ),
            false => format!(
                "The flow stopped at {step}\nEarlier steps are not undone. Put the app back or edit \
                 the step, then run the flow again."
            ),
        }
    }

    fn end(self, how: TurnEnd, outcome: Result<(), (ErrorCode, String)>, out: &mut Outbox) {
        let rows = self.plan.has_a_table().then(|| count(self.plan.rows().count() as u64, "row"));
        let text = outcome.as_ref().err().map(|(_, why)| why.clone()).or(rows.clone());
        match (self.started, text) {
            (Some(flow), Some(text)) => {
                out.fact(Event::FlowEnded { flow, how }.with(Detail::Text(text)))
            }
            (Some(flow), None) => out.fact(Event::FlowEnded { flow, how }),
            (None, text) => text.into_iter().for_each(|text| out.warn(text)),
        }
        if let Some(asker) = &self.asker {
            let done = || {
                format!(
                    "The flow is done{}.",
                    String::from_iter(rows.iter().map(|it| format!(": {it}")))
                )
            };
            let finished = outcome
                .map_or_else(|(code, why)| code.because(why).into(), |()| Finished::text(done()));
            out.after_save(Effect::Respond(asker.id, OutsideResponse::Answer(finished)));
        }
        out.signal(Signal::WithdrawPromptOfWork);
        out.signal(Signal::TurnEnded(self.caller()));
    }
}
