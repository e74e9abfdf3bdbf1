//! What a process does off the session's thread: calls, errands, connections and requests.

use super::{Process, Task};
use crate::surroundings::{Surroundings, features};
use agent_core::conversation::Overflow;
use agent_core::gate::Permit;
use agent_core::session::*;
use agent_core::*;
use std::mem;

pub(super) struct RunningCall {
    permit: Permit,
    pub stopped: bool,
    steps_left: u32,
    step: Option<Seq>,
    awaits_admission: bool,
    /// The call or the step that waits, and whether that is for an approval.
    plea: Option<(Seq, bool)>,
    is_refused: bool,
}

impl Process {
    /// One of its other threads gets on. False if none can.
    pub fn finish_a_task(&mut self, around: &mut Surroundings) -> bool {
        let ready: Vec<usize> =
            (0..self.tasks.len()).filter(|at| self.can_end(&self.tasks[*at])).collect();
        let Some(at) = around.rng.choice(ready) else { return false };
        let cause = match self.tasks.remove(at) {
            Task::Errand(errand) => Cause::Found(self.run_errand(errand, around)),
            Task::Connect(grant) if around.fails() || self.desktop != Some(true) => {
                Cause::Connected { grant, result: Err(ErrorCode::HelperUnavailable.because("no")) }
            }
            Task::Connect(grant) => Cause::Connected { grant, result: Ok(features()) },
            Task::CloseDesktop | Task::CloseWorkspace | Task::EndPrivateDesktop => Cause::Closed,
            Task::Call => return self.continue_call(around),
            Task::Request(request) if around.fails() => {
                let overflow = around.chance(50).then_some(Overflow::Length);
                Cause::RequestFailed { request, problem: Problem::new("no"), overflow }
            }
            Task::Request(request) => {
                self.post(Cause::Streamed { request, text: "so".into() });
                Cause::Replied {
                    request,
                    reply: around.reply(),
                    usage: Usage::default(),
                    warning: None,
                }
            }
            Task::Install => Cause::Installed { outcome: InstallOutcome::Succeeded, why: None },
        };
        self.post(cause);
        true
    }

    /// A connection's thread does one thing after another.
    fn can_end(&self, task: &Task) -> bool {
        let calling = |workspace| {
            self.call.as_ref().is_some_and(|it| it.permit.class().is_workspace() == workspace)
        };
        match task {
            Task::CloseDesktop => {
                !calling(false) && !self.tasks.iter().any(|it| matches!(it, Task::Connect(_)))
            }
            Task::CloseWorkspace => !calling(true),
            Task::Call => self.call.as_ref().is_some_and(|call| {
                !call.awaits_admission && (call.plea.is_none() || call.stopped)
            }),
            _ => true,
        }
    }

    pub(super) fn stop_call_if(&mut self, picks: fn(Class) -> bool) {
        self.call.iter_mut().for_each(|call| call.stopped |= picks(call.permit.class()));
    }

    pub(super) fn begin_call(&mut self, permit: Permit, work: &Work, around: &mut Surroundings) {
        let token = if permit.class().is_workspace() {
            self.workspace.map(|(_, live)| live)
        } else {
            self.desktop
        };
        let stopped = !token.expect("a call runs with no connection");
        assert!(self.prompt.is_none(), "a call starts under a prompt");
        self.send(&permit, stopped, around);
        let is_batch = matches!(work, Work::Computer(action) if action.name() == "batch");
        let steps_left = if is_batch { around.rng.u32(1..4) } else { 0 };
        let call = RunningCall {
            permit,
            stopped,
            steps_left,
            step: None,
            awaits_admission: false,
            plea: None,
            is_refused: false,
        };
        assert!(self.call.replace(call).is_none(), "two calls at once");
        self.tasks.push(Task::Call);
    }

    pub(super) fn admit_step(&mut self, permit: Option<Permit>, around: &mut Surroundings) {
        let call = self.call.as_mut().expect("a step of no call");
        assert!(mem::take(&mut call.awaits_admission), "a step is answered twice");
        call.step = permit.as_ref().map(Permit::call);
        let stopped = call.stopped;
        match permit {
            Some(permit) => self.send(&permit, stopped, around),
            None => call.steps_left = 0,
        }
    }

    /// A deed goes on only once the person has said yes, and the log says that it may.
    pub(super) fn answer_plea(&mut self, of: Seq, is_yes: bool, around: &mut Surroundings) {
        let Some(call) = &mut self.call else { return };
        let Some((_, is_a_deed)) = call.plea.take_if(|(own, _)| *own == of) else { return };
        call.is_refused = !is_yes;
        if is_yes && is_a_deed && !call.stopped {
            let is_named = |record: &Record| matches!(record.event, Event::CallAimed { call, approval: Some(_) } if call == of);
            assert!(self.has_approved && around.log.records.iter().any(is_named));
            self.allowance.check_run(&call.permit, &around.log, around.now.uptime);
            around.note("approved deed done");
        }
    }

    fn plead(&mut self, mut call: RunningCall, around: &mut Surroundings) {
        let deed = rules::Deed {
            action: ["click", "key"][around.rng.usize(..2)].into(),
            ..Default::default()
        };
        let plea = match around.rng.u32(..5) {
            0 if call.permit.class() == Class::Observe => Plea::Handover("sign in".into()),
            1 => Plea::Secret("bank".into()),
            _ => Plea::Approval(Aimed { deed, why: "so".into(), picture: None }.into()),
        };
        let of = call.step.unwrap_or(call.permit.call());
        call.plea = Some((of, matches!(plea, Plea::Approval(_))));
        self.post(Cause::Plea(of, plea));
        self.call = Some(call);
        self.tasks.push(Task::Call);
    }

    fn send(&self, permit: &Permit, stopped: bool, around: &mut Surroundings) {
        around.tell(format_args!("  runs {} (stopped: {stopped})", permit.call()));
        if stopped {
            return;
        }
        assert!(!self.session.ledger().consent.taken_over || permit.class().is_workspace());
        let source = self.allowance.check_run(permit, &around.log, around.now.uptime);
        let Record { event, content, .. } =
            around.log.records[permit.call().0 as usize - 1].clone();
        let (
            Event::CallStarted { caller, step_of, .. },
            Content::Present(Detail::Request(request)),
        ) = (event, content)
        else {
            panic!("a call runs with no request in the log");
        };
        if permit.class().changes_desktop() || permit.class() == Class::Command {
            assert!(around.inputs_sent.insert(request.arguments), "an input goes twice");
        }
        around.note(match caller {
            _ if step_of.is_some() => "step run",
            Caller::Flow => "flow call run",
            _ => "call run",
        });
        if matches!(source, Some(Source::UnattendedSetting | Source::SandboxSetting)) {
            around.note("call under a setting's grant");
        }
    }

    fn continue_call(&mut self, around: &mut Surroundings) -> bool {
        let mut call = self.call.take().unwrap();
        if !call.stopped && !call.is_refused && around.chance(25) {
            self.plead(call, around);
            return true;
        }
        let is_refused = call.is_refused || call.plea.is_some();
        let (of, is_lost) =
            (call.permit.call(), call.stopped && around.chance(70) || around.fails());
        let mut finished = Finished::text("done");
        finished.result.frame_id = Some("f1".into());
        if is_lost {
            let error = ErrorCode::Timeout.because("no reply").unanswered();
            finished = CallError { sent: around.chance(60), ..error }.into();
        }
        if is_refused {
            finished = ErrorCode::NotAuthorized.because("no").into();
        }
        let result =
            |call| Cause::Finished { call, finished: finished.clone(), own_tools: Vec::new() };
        // A panic leaves its step with no result.
        let step = call.step.take().filter(|_| !is_lost || around.chance(80));
        let mut causes = Vec::from_iter(step.map(result));
        if is_lost || is_refused || call.steps_left == 0 {
            causes.push(result(of));
        } else {
            let arguments = format!("step {}", around.name());
            causes.push(Cause::Step { of, action: "type".into(), class: Class::Input, arguments });
            self.call = Some(RunningCall {
                steps_left: call.steps_left - 1,
                awaits_admission: true,
                ..call
            });
            self.tasks.push(Task::Call);
        }
        self.inbox.push_back(causes);
        true
    }

    fn run_errand(&mut self, errand: Errand, around: &mut Surroundings) -> Findings {
        let config = Box::new(self.config.clone());
        match errand {
            Errand::Probe => Findings::Probe(config),
            Errand::Inspect(_) => Findings::Inspect(config, Vec::new()),
            Errand::ListModels => Findings::ListModels(Ok(Vec::new())),
            Errand::ReadInstructions => Findings::ReadInstructions(Vec::from_iter(
                around
                    .chance(30)
                    .then(|| (agent_core::InstructionsIn::Home, Ok("Be brief.".into()))),
            )),
            Errand::UseModel(_) => Findings::UseModel(config),
            Errand::LoadProfile(_) => {
                self.config = around.config();
                let changes_shell = self.config.gate.policy().shell != config.gate.policy().shell;
                let (config, changes_backend) = (self.config.clone().into(), around.chance(30));
                Findings::LoadProfile(Ok(Profile { config, changes_backend, changes_shell }))
            }
            Errand::ChooseBackend(place) => {
                let backend = ReadyBackend {
                    name: "test".into(),
                    features: features(),
                    desktop_warning: None,
                };
                Findings::ChooseBackend(place, Ok(backend))
            }
            Errand::FindDriver if around.chance(50) => {
                Findings::FindDriver(DriverSearch::Found { path: "here".into() })
            }
            Errand::FindDriver => {
                let install = Install::CuaDriver { source: "there".into() };
                Findings::FindDriver(DriverSearch::Missing { install, explanation: Vec::new() })
            }
            Errand::FindSession(prefix) => {
                let opening = around.open(prefix.map(|id| id.parse().unwrap()));
                if let Ok(opening) = &opening {
                    assert_eq!(
                        self.found.replace(opening.id),
                        None,
                        "a session's lock is never let go"
                    );
                }
                Findings::FindSession(opening)
            }
            Errand::FindEnteredText => {
                Findings::FindEnteredText(Vec::from_iter(around.chance(50).then(|| "notes".into())))
            }
            Errand::ReadRepair(run) => Findings::ReadRepair(run, Ok(around.flow())),
            Errand::KeepRepair { new, .. } => {
                Findings::SaveFlow { file: "flow".into(), flow: Ok(*new) }
            }
            Errand::SaveFlow(..) => {
                Findings::SaveFlow { file: "flow".into(), flow: Ok(around.flow()) }
            }
            Errand::LoadFlow(request, asker) => {
                let plan = agent_core::flow::Plan::new(around.flow(), &request, None).unwrap();
                Findings::LoadFlow { file: "flow".into(), plan: Ok(plan), asker }
            }
        }
    }
}
