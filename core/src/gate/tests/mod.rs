//! Consent, driven through a log that is only a list.

mod reference;
mod rules;

use super::*;
use crate::consent::OpenCall;
use crate::{CallRequest, Chain, Finished, Seq, SessionId, Surface};

/// One machine's log, and one TUI on it.
struct World {
    log: Vec<Record>,
    session: SessionId,
    sessions: u64,
    ledger: Ledger,
    gate: Gate,
    now: Time,
}

/// What became of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Ran,
    /// After a prompt.
    Confirmed,
    Declined,
    Refused,
}

fn policy() -> Policy {
    Policy { bar: None, backend_ready: true, ..Policy::barred(Bar::Disabled) }
}

impl World {
    fn new(policy: Policy) -> Self {
        let mut world = Self {
            log: Vec::new(),
            session: SessionId(0),
            sessions: 0,
            ledger: Ledger::default(),
            gate: Gate::interactive(policy),
            now: Time(1),
        };
        world.create(Surface::Tui, false);
        world
    }

    fn commit(&mut self, entries: Vec<Entry>) {
        for entry in entries {
            let record = entry.at(Seq(self.log.len() as u64 + 1), self.now, Some(self.session));
            self.ledger.apply(&record);
            self.log.push(record);
        }
    }

    /// The state of a session from the log alone.
    fn replay(&self, session: SessionId) -> Ledger {
        let mut ledger = Ledger::default();
        for record in &self.log {
            if record.session == Some(session) {
                ledger.consent.apply(record);
            }
            if record.event.chain() == Chain::Machine {
                ledger.machine.apply(record);
            }
        }
        ledger
    }

    fn create(&mut self, surface: Surface, plan: bool) {
        self.commit(Gate::close(&self.ledger));
        self.session = SessionId(self.sessions);
        self.sessions += 1;
        self.ledger = self.replay(self.session);
        self.commit(Gate::create(surface, plan));
        self.commit(self.gate.take_default(&self.ledger, surface));
    }

    fn resume(&mut self, session: u64) {
        self.commit(Gate::close(&self.ledger));
        self.reopen(session);
    }

    /// As after a crash, which closes nothing.
    fn reopen(&mut self, session: u64) {
        self.session = SessionId(session);
        self.ledger = self.replay(self.session);
        self.commit(Gate::reopen(&self.ledger, Surface::Tui, false, self.now));
        self.commit(self.gate.renew(&self.ledger));
    }

    fn turn_on(&mut self, terms: Terms) {
        self.commit(self.gate.turn_on(&self.ledger, &terms));
    }

    /// The kill switch of another process, which does not reach this one's socket.
    fn kill_from_afar(&mut self) {
        let record =
            Entry::from(Event::KillSwitch).at(Seq(self.log.len() as u64 + 1), self.now, None);
        self.ledger.machine.apply(&record);
        self.log.push(record);
    }

    fn start(&mut self, caller: Caller, class: Class, confirm: bool) -> (Fate, Option<Permit>) {
        let request = CallRequest::default();
        let call = Call { caller, tool: "t".into(), action: None, class, request, step_of: None };
        let mut asked = false;
        loop {
            match self.gate.judge(&self.ledger, &call, self.now) {
                Verdict::First(entries) => self.commit(entries),
                Verdict::Ask(grant) => {
                    asked = true;
                    self.commit(match confirm {
                        true => self.gate.allow(&self.ledger, &grant, self.now),
                        false => vec![Event::Declined { scope: grant.scopes[0] }.into()],
                    });
                }
                Verdict::Refuse(error) => {
                    assert_eq!(
                        (error.code, error.retry()),
                        (ErrorCode::NotAuthorized, crate::Retry::Never)
                    );
                    self.commit(vec![call.refused(&error)]);
                    return (if asked { Fate::Declined } else { Fate::Refused }, None);
                }
                Verdict::Start(entry) => {
                    self.commit(vec![entry]);
                    let permit =
                        Gate::permit(&policy(), &self.ledger.consent, self.log.last().unwrap());
                    assert!(permit.is_some(), "the gate started a call that the audit rejects");
                    return (if asked { Fate::Confirmed } else { Fate::Ran }, permit);
                }
            }
        }
    }

    fn call(&mut self, caller: Caller, class: Class, confirm: bool, finished: Finished) -> Fate {
        let (fate, permit) = self.start(caller, class, confirm);
        if let Some(permit) = permit {
            let call = OpenCall { seq: permit.call(), class };
            self.commit(Gate::finish(&self.ledger, call, finished));
        }
        fate
    }
}

/// A call that was sent and then timed out.
fn lost() -> Finished {
    CallError { sent: true, ..ErrorCode::Timeout.because("no reply").unanswered() }.into()
}
