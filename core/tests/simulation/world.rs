//! One schedule: who gets to move next, and the calm at its end.

use crate::process::Process;
use crate::promises;
use crate::surroundings::Surroundings;
use agent_core::gate::Gate;
use agent_core::session::{Answer, AskerId, Cause, Op, Outsider, Problem, Question};
use agent_core::{Event, Seq, SessionId, Time};
use std::time::Duration;

const MOVES: u32 = 300;
const MOST_PROCESSES: usize = 3;
/// More steps than this with nothing new from outside are a loop.
const STEPS_TO_REST: u32 = 5000;

pub struct World {
    around: Surroundings,
    processes: Vec<Process>,
    /// What `agent computer stop` has left to do, last first. It may die at any point.
    killer: Vec<KillStep>,
}

enum KillStep {
    Reach(SessionId),
    Save,
    /// For a session that did not answer in time.
    RevokeFor(SessionId),
}

impl World {
    pub fn new(seed: u64, tells_story: bool) -> Self {
        Self {
            around: Surroundings::new(seed, tells_story),
            processes: Vec::new(),
            killer: Vec::new(),
        }
    }

    pub fn run(&mut self) {
        let most = self.around.rng.usize(1..=MOST_PROCESSES);
        // Some schedules are quiet enough for long turns, and some are all interruptions.
        let unrest = [4, 8, 20][self.around.rng.usize(..3)];
        for _ in 0..MOVES {
            if self.processes.is_empty() || self.processes.len() < most && self.around.chance(3) {
                let resume = self.around.some_session().filter(|_| self.around.chance(60));
                self.start(resume);
                continue;
            }
            let at = self.around.rng.usize(..self.processes.len());
            if self.around.chance(unrest) || !self.work(at) {
                self.disturb(at);
            }
            self.reap();
        }
        self.calm_down();
        promises::check_consent(&self.around.log);
        promises::check_results(&self.around.log);
    }

    pub fn seen(self) -> impl Iterator<Item = String> {
        let Surroundings { mut seen, log, .. } = self.around;
        seen.extend(log.records.iter().filter_map(|record| match &record.event {
            Event::Granted(grant) => Some(format!("granted {:?}", grant.source)),
            Event::Revoked { reason, .. } => Some(format!("revoked {reason:?}")),
            Event::Approved { lasts, .. } => Some(format!("approved {lasts:?}")),
            Event::CallDeclined { .. } => Some("declined".into()),
            Event::HandoverEnded { done: true, .. } => Some("handover done".into()),
            Event::TakenOver { .. } => Some("taken over".into()),
            _ => None,
        }));
        seen.into_iter()
    }

    fn start(&mut self, resume: Option<SessionId>) {
        if let Ok(opening) = self.around.open(resume) {
            self.processes.push(Process::start(opening, &mut self.around));
        }
    }

    /// A thread of this process moves. False if none can.
    fn work(&mut self, at: usize) -> bool {
        let (process, around) = (&mut self.processes[at], &mut self.around);
        let moved = !process.suspended
            && (around.chance(20) && process.finish_a_task(around)
                || process.step(around)
                || process.finish_a_task(around));
        if let Some(by) = around.switched_on_by.take() {
            let others = self.processes.iter_mut().filter(|other| other.session.id() != by);
            others.for_each(|other| other.allowance.switched_on());
        }
        moved
    }

    fn reap(&mut self) {
        for process in self.processes.extract_if(.., |process| process.session.has_exited()) {
            process.end(&mut self.around);
        }
    }

    fn disturb(&mut self, at: usize) {
        let (process, around) = (&mut self.processes[at], &mut self.around);
        match around.rng.u32(..100) {
            _ if process.suspended && around.chance(30) => process.suspended = false,
            _ if process.prompt.is_some() && around.chance(60) => {
                answer(process, around.chance(85), around)
            }
            _ if !self.killer.is_empty() && around.chance(25) => self.continue_kill(),
            0..45 => process.post(Cause::Op(around.command())),
            45..57 => {
                let (id, connection) = (around.name(), around.rng.u64(1..3));
                let question = match around.rng.u32(..10) {
                    0 => Question::Spec,
                    1 => Question::Tools,
                    _ => Question::Call(around.desktop_call().to_string()),
                };
                process.askers.insert(id);
                let asker =
                    Outsider { id: AskerId(id), name: format!("client {connection}"), connection };
                process.post(Cause::Asked { asker, question });
            }
            57..59 => process
                .askers
                .first()
                .copied()
                .into_iter()
                .for_each(|id| process.post(Cause::AskerLeft(AskerId(id)))),
            59..63 => process.trip(Cause::Op(Op::Off), around),
            63..69 if self.killer.is_empty() => self.begin_kill(),
            69..71 => process.suspended = true,
            71..74 => self.processes.remove(at).end(around),
            74..76 if process.has_private_desktop => {
                process.post(Cause::PrivateDesktopLost(Problem::new("no")))
            }
            76..80 => {
                // Sleep moves only the wall's clock too.
                let jump =
                    around.rng.i64(-3_600_000..60_000) * [1, -1][usize::from(around.chance(20))];
                around.now.wall = Time(around.now.wall.0.saturating_add_signed(jump));
                around.tell(format_args!("the clock jumps by {jump} ms"));
            }
            _ => {
                let time = Duration::from_millis(around.rng.u64(..4000));
                around.pass(time);
            }
        }
    }

    fn begin_kill(&mut self) {
        let ids = || self.processes.iter().map(|process| process.session.id());
        let late = ids().filter(|_| self.around.rng.bool()).map(KillStep::RevokeFor);
        self.killer = late.chain([KillStep::Save]).chain(ids().map(KillStep::Reach)).collect();
    }

    fn continue_kill(&mut self) {
        let around = &mut self.around;
        let time = around.now.wall;
        match self.killer.pop() {
            _ if around.fails() => self.killer.clear(),
            Some(KillStep::Reach(id)) => {
                // One whose socket could not be opened hears of it only from the log.
                let reached = self.processes.iter_mut().find(|process| process.session.id() == id);
                if let Some(process) = reached.filter(|_| around.chance(90)) {
                    process.trip(Cause::KillSwitch, around);
                }
            }
            Some(KillStep::Save) => {
                around.tell(format_args!("the kill switch is saved"));
                around.log.append(None, time, vec![Event::KillSwitch.into()]);
            }
            Some(KillStep::RevokeFor(id)) if around.log.version(id).session > Seq::ZERO => {
                around.tell(format_args!("the kill switch revokes for {id}"));
                around.log.append(Some(id), time, Gate::kill());
            }
            Some(KillStep::RevokeFor(_)) | None => {}
        }
    }

    /// With no more faults, every process comes to rest, and every session can be taken up again.
    fn calm_down(&mut self) {
        (self.around.fault_rate, self.around.calm) = (0, true);
        self.around.tell(format_args!("calm"));
        while !self.processes.is_empty() {
            self.rest_and_quit();
        }
        for id in self.around.sessions.clone() {
            let has_loose_ends = !self.around.log.conversation(id).unanswered().is_empty()
                || !self.around.log.consent(id, Seq::MAX).open_calls.is_empty();
            if has_loose_ends {
                self.start(Some(id));
                self.processes[0].post(Cause::Op(Op::Say("go on".into())));
                self.rest_and_quit();
            }
        }
    }

    fn rest_and_quit(&mut self) {
        self.processes[0].suspended = false;
        self.rest();
        self.processes[0].post(Cause::Op(Op::GiveBack));
        self.rest();
        self.around.pass(Duration::from_secs(11));
        self.rest();
        let process = &mut self.processes[0];
        if !process.session.has_exited() {
            assert!(!process.is_busy(), "a turn or a flow never ends");
            assert!(process.askers.is_empty(), "another program is never answered");
            let consent = self.around.log.consent(process.session.id(), Seq::MAX);
            assert_eq!(consent.open_calls, [], "a call of a live session has no result");
            process.post(Cause::Op(Op::Quit));
            self.rest();
            let session = &self.processes[0].session;
            assert!(session.has_exited(), "it does not quit");
            assert_eq!(
                self.around.log.consent(session.id(), Seq::MAX).live,
                [],
                "a grant outlives its process"
            );
        }
        self.processes.remove(0).end(&mut self.around);
    }

    fn rest(&mut self) {
        for _ in 0..STEPS_TO_REST {
            if !self.work(0) {
                let process = &mut self.processes[0];
                if process.prompt.is_none() || process.session.has_exited() {
                    return;
                }
                answer(process, false, &mut self.around);
            }
        }
        panic!("it never comes to rest");
    }
}

fn answer(process: &mut Process, confirms: bool, around: &mut Surroundings) {
    let prompt = process.prompt.as_ref().unwrap();
    let answer = match (confirms, prompt.secret) {
        (false, _) => Answer::Cancel,
        (true, false) if prompt.may_last && around.chance(50) => Answer::ForSession,
        (true, false) => Answer::Confirm,
        (true, true) => Answer::Secret(around.name().to_string()),
    };
    let (prompt, may_last) = (prompt.id, prompt.may_last);
    process.has_approved |= may_last && confirms;
    if answer == Answer::Confirm {
        process.allowance.confirm();
    }
    process.post(Cause::Op(Op::Answer { prompt, answer }));
}
