//! One `agent`: a real session, in a runtime that takes one small step at a time and is strict
//! about what it is told to do.

mod workers;

use crate::promises::Allowance;
use crate::surroundings::Surroundings;
use agent_core::session::*;
use agent_core::*;
use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::time::Duration;
use workers::RunningCall;

pub struct Process {
    pub session: Session,
    pub allowance: Allowance,
    pub prompt: Option<Prompt>,
    pub suspended: bool,
    pub askers: BTreeSet<u64>,
    pub has_private_desktop: bool,
    /// The person has said yes to some deed.
    pub has_approved: bool,
    is_lent: bool,
    /// Work on other threads, which ends in any order.
    pub tasks: Vec<Task>,
    config: Config,
    inbox: VecDeque<Vec<Cause>>,
    commit: Option<(Pending, Option<Commit>)>,
    /// Stops that have cancelled the token, and that the session has not heard of yet.
    unheard: usize,
    /// Each connection, and whether its token is live.
    desktop: Option<bool>,
    workspace: Option<(bool, bool)>,
    call: Option<RunningCall>,
    status: Status,
    /// When the session last saw the clocks.
    told: Now,
    /// Its latest commit went well.
    is_saved: bool,
    held: Option<SessionId>,
    found: Option<SessionId>,
}

struct Pending {
    decision: Decision,
    stops: u64,
    uptime: Duration,
}

#[derive(Debug, PartialEq)]
pub enum Task {
    Errand(Errand),
    Connect(Seq),
    CloseDesktop,
    CloseWorkspace,
    EndPrivateDesktop,
    Call,
    Request(u64),
    Install,
}

impl Process {
    pub fn start(opening: Opening, around: &mut Surroundings) -> Self {
        let (config, found) = (around.config(), Some(opening.id));
        let options =
            Options { plan: around.chance(3), share: around.chance(20), ..Options::default() };
        around.tell(format_args!("{} starts: {:?} {options:?}", opening.id, config.gate));
        let (session, effects) = Session::start(config.clone(), opening, &options, around.now);
        let mut process = Self {
            session,
            allowance: Allowance::default(),
            prompt: None,
            suspended: false,
            askers: BTreeSet::new(),
            has_private_desktop: false,
            has_approved: false,
            is_lent: false,
            tasks: Vec::new(),
            config,
            inbox: VecDeque::new(),
            commit: None,
            unheard: 0,
            desktop: None,
            workspace: None,
            call: None,
            status: Status::default(),
            told: around.now,
            is_saved: false,
            held: None,
            found,
        };
        process.perform_all(effects, around);
        process
    }

    /// It has exited or crashed.
    pub fn end(self, around: &mut Surroundings) {
        around.tell(format_args!("{} ends", self.session.id()));
        if self.call.is_some() && !self.session.has_exited() {
            around.note("crash with an open call");
        }
        self.held.into_iter().chain(self.found).for_each(|id| _ = around.locked.remove(&id));
    }

    pub fn post(&mut self, cause: Cause) {
        self.inbox.push_back(vec![cause]);
    }

    /// As the runtime's switch does, on the thread that received the stop.
    pub fn trip(&mut self, cause: Cause, around: &mut Surroundings) {
        around.tell(format_args!("{} is tripped: {cause:?}", self.session.id()));
        self.allowance.stop(matches!(cause, Cause::KillSwitch));
        self.post(cause);
        self.unheard += 1;
        self.desktop.iter_mut().for_each(|live| *live = false);
        self.workspace.iter_mut().for_each(|(_, live)| *live = false);
        if let Some(call) = &mut self.call {
            call.stopped = true;
            around.note("stop during a call");
        }
        if self.commit.is_some() {
            around.note("stop during a commit");
        }
    }

    pub fn is_busy(&self) -> bool {
        self.status.busy
    }

    /// The session's thread takes one step. False if it has nothing to do.
    pub fn step(&mut self, around: &mut Surroundings) -> bool {
        match self.commit.take() {
            Some((pending, None)) => {
                let commit = self.write(&pending, around);
                self.commit = Some((pending, Some(commit)));
            }
            Some((pending, Some(commit))) => {
                let effects = self.session.apply(pending.decision, commit, around.now);
                self.perform_all(effects, around);
            }
            None if self.session.has_exited() => return false,
            None => match self.session.decide().filter(|_| self.unheard == 0) {
                Some(decision) => {
                    self.allowance.check_decision(&decision.entries);
                    let (stops, uptime) = (self.allowance.stops(), self.told.uptime);
                    self.commit = Some((Pending { decision, stops, uptime }, None));
                }
                None => return self.take_message(around),
            },
        }
        true
    }

    /// Replay equals live, and the footer, the gate and the connection agree.
    fn check_at_rest(&self, around: &Surroundings) {
        let consent = &self.session.ledger().consent;
        assert_eq!(&self.status.consent, consent, "the footer is behind");
        assert!(self.desktop.is_none() || consent.desktop().is_some(), "connected with no grant");
        assert!(self.workspace.is_none_or(|(granted, _)| granted == consent.shell().is_some()));
        if self.is_saved {
            assert_eq!(
                &around.log.consent(self.session.id(), self.session.version().session),
                consent
            );
        }
    }

    fn take_message(&mut self, around: &mut Surroundings) -> bool {
        if self.unheard == 0 {
            self.check_at_rest(around);
        }
        let is_time = self
            .session
            .next_wake()
            .is_some_and(|wait| self.told.uptime + wait <= around.now.uptime);
        let Some(causes) = self.inbox.pop_front().or_else(|| is_time.then(|| vec![Cause::Time]))
        else {
            return false;
        };
        for cause in causes {
            match &cause {
                Cause::KillSwitch | Cause::Op(Op::Off) => self.unheard -= 1,
                Cause::Op(op) if op.needs_news() && !around.fails() => {
                    let news = around.log.news(self.session.id(), self.session.version().session);
                    self.tell(Cause::News(news), around);
                }
                _ => {}
            }
            let enters_plan_mode = matches!(cause, Cause::Op(Op::Plan(true)));
            self.tell(cause, around);
            assert!(!enters_plan_mode || self.session.ledger().consent.plan, "plan mode waits");
        }
        true
    }

    fn tell(&mut self, cause: Cause, around: &mut Surroundings) {
        around.tell(format_args!("{} hears {cause:?}", self.session.id()));
        let effects = self.session.receive(cause, around.now);
        self.perform_all(effects, around);
    }

    fn write(
        &mut self,
        Pending { decision, stops, uptime }: &Pending,
        around: &mut Surroundings,
    ) -> Commit {
        let id = self.session.id();
        if decision.entries.is_empty() {
            return Commit::Saved(Vec::new());
        }
        let events = || decision.entries.iter().map(|entry| &entry.event).collect::<Vec<_>>();
        let (fails, lands) = (around.fails(), around.chance(50));
        self.is_saved = false;
        if fails && !lands {
            around.tell(format_args!("{id} fails to write {:?}", events()));
            around.note("failed commit");
            return Commit::Failed(Problem::new("the disk is full"));
        }
        if decision.expect != around.log.version(id) {
            around.tell(format_args!("{id} is too late for {:?}", events()));
            around.note("stale commit");
            return Commit::Stale(around.log.news(id, decision.expect.session));
        }
        around.tell(format_args!(
            "{id} writes {} (fails: {fails}) {:?}",
            around.log.records.len() + 1,
            events()
        ));
        let records = around.log.append(Some(id), decision.time, decision.entries.clone());
        if records.iter().any(|record| matches!(record.event, Event::SwitchedOn { .. })) {
            around.switched_on_by = Some(id);
            if *stops == self.allowance.stops() {
                self.allowance.switched_on();
            }
        }
        if fails {
            around.note("failed commit that landed");
            return Commit::Failed(Problem::new("the disk did not answer"));
        }
        self.is_saved = true;
        self.allowance.saved(&records, *stops, *uptime);
        Commit::Saved(records)
    }

    fn perform_all(&mut self, effects: Vec<Effect>, around: &mut Surroundings) {
        self.told = around.now;
        effects.into_iter().for_each(|effect| self.perform(effect, around));
    }

    fn perform(&mut self, effect: Effect, around: &mut Surroundings) {
        let is_live = self.unheard == 0;
        match effect {
            Effect::Show(Update::Status(status)) => self.status = *status,
            Effect::Show(Update::MayQuit) => self.post(Cause::Op(Op::Quit)),
            Effect::Show(Update::Warning(text)) => around.tell(format_args!("  warns: {text}")),
            Effect::OpenPrompt(Prompt { id, .. }) if around.fails() => {
                self.inbox.push_front(vec![Cause::PromptFailed {
                    prompt: id,
                    problem: Problem::new("no"),
                }]);
            }
            Effect::OpenPrompt(prompt) => {
                assert!(self.prompt.replace(prompt).is_none(), "two prompts")
            }
            Effect::ClosePrompt => self.prompt = None,
            Effect::Errand(errand) => {
                assert!(
                    !self.tasks.iter().any(|task| matches!(task, Task::Errand(_))),
                    "two errands"
                );
                self.tasks.push(Task::Errand(errand));
            }
            Effect::Enter { id, .. } => {
                assert_eq!(self.found.take(), Some(id), "a session is entered without its lock");
                assert!(self.call.is_none() && self.desktop.is_none() && !self.has_private_desktop);
                if let Some(left) = self.held.replace(id) {
                    around.locked.remove(&left);
                    around.note("switch");
                }
            }
            Effect::ReleaseFound
                if self
                    .inbox
                    .iter()
                    .flatten()
                    .any(|it| matches!(it, Cause::Found(Findings::FindSession(_)))) => {}
            Effect::ReleaseFound => {
                self.found.take().into_iter().for_each(|id| _ = around.locked.remove(&id))
            }
            Effect::Connect { grant, terms, .. } => {
                let closing = [Task::CloseDesktop, Task::CloseWorkspace, Task::EndPrivateDesktop];
                assert!(
                    !self.tasks.iter().any(|task| closing.contains(task)),
                    "a grant before clean-up ends"
                );
                assert!(self.desktop.replace(is_live).is_none(), "two connections");
                assert!(!self.is_lent, "a grant while the place is the person's alone");
                self.has_private_desktop |=
                    terms.place == Place::Private || terms.place.is_a_browser();
                self.tasks.push(Task::Connect(grant));
            }
            Effect::Disconnect => {
                self.desktop.take().expect("no connection to close");
                self.stop_call_if(|class| !class.is_workspace());
                self.tasks.push(Task::CloseDesktop);
            }
            Effect::OpenWorkspace { granted } => {
                assert!(self.workspace.replace((granted, is_live)).is_none())
            }
            Effect::CloseWorkspace => {
                let (granted, _) = self.workspace.take().expect("no workspace to close");
                self.stop_call_if(Class::is_workspace);
                self.tasks.extend(granted.then_some(Task::CloseWorkspace));
            }
            Effect::EndPrivateDesktop => {
                assert!(
                    mem::take(&mut self.has_private_desktop)
                        && !self.tasks.contains(&Task::CloseDesktop)
                );
                self.tasks.push(Task::EndPrivateDesktop);
                around.note("private desktop ended");
            }
            Effect::Run { permit, work, .. } => self.begin_call(permit, &work, around),
            Effect::AdmitStep(admission) => self.admit_step(admission.ok(), around),
            Effect::AnswerPlea(call, answer) => self.answer_plea(call, answer.is_ok(), around),
            Effect::Lend(_) => {
                assert!(self.desktop.is_none() && !self.tasks.contains(&Task::CloseDesktop));
                assert!(self.has_private_desktop && !mem::replace(&mut self.is_lent, true));
                around.note("lent");
            }
            Effect::EndLending => {
                assert!(mem::take(&mut self.is_lent));
                self.tasks.push(Task::CloseDesktop);
            }
            Effect::StopCall => self.stop_call_if(|_| true),
            Effect::Respond(AskerId(id), response) => {
                assert!(self.askers.remove(&id), "a second response");
                if matches!(response, OutsideResponse::Answer(Finished { error: None, .. })) {
                    around.note("outside call answered");
                }
            }
            Effect::Request { id, request } => {
                match request.system == agent_core::conversation::SUMMARISING {
                    true => assert!(request.tools.is_empty()),
                    false => {
                        assert_eq!(request, around.log.conversation(self.session.id()).request())
                    }
                }
                self.tasks.push(Task::Request(id));
            }
            Effect::Install => {
                self.tasks.push(Task::Install);
                around.note("install");
            }
            // An aborted request may answer all the same.
            Effect::AbortRequest
            | Effect::Show(_)
            | Effect::ListSessions
            | Effect::Watch(_)
            | Effect::AnnounceWatch
            | Effect::KeepToSites(_)
            | Effect::OutdateFrames
            | Effect::KillRecorded(_)
            | Effect::ForgetBaselines
            | Effect::ReleaseDesktop
            | Effect::BeginTurn
            | Effect::CancelInstall
            | Effect::CheckDriver => {}
        }
    }
}
