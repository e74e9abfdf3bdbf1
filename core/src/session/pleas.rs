//! A running call that waits for the person, or for the record, before it goes on.

use super::answers::Answers;
use super::context::{Outbox, SessionView, Signal};
use super::prompts::{Purpose, wording};
use super::{Answer, Effect, Plea, Problem};
use crate::{Approval, CallError, Detail, Entry, ErrorCode, Event, Record, Seq};

#[derive(Default)]
pub struct Pleas {
    waiting: Option<Waiting>,
    pub answers: Answers,
}

struct Waiting {
    call: Seq,
    plea: Plea,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unasked,
    Asked,
    Answered(Approval),
    /// By this `Approved` event.
    Covered(Seq),
}

impl Pleas {
    pub fn begin(&mut self, call: Seq, plea: Plea, view: &SessionView) {
        let earlier = match &plea {
            Plea::Approval(aimed) => self.answers.use_for(aimed, view),
            Plea::Handover(_) | Plea::Secret(_) => None,
        };
        self.waiting =
            Some(Waiting { call, plea, stage: earlier.map_or(Stage::Unasked, Stage::Covered) });
    }

    /// The step that the person is being asked to do.
    pub fn handover(&self) -> Option<&str> {
        match self.waiting.as_ref()? {
            Waiting { plea: Plea::Handover(reason), stage: Stage::Asked, .. } => Some(reason),
            _ => None,
        }
    }

    /// Asks as soon as no other prompt is open.
    pub fn advance(&mut self, view: &SessionView, out: &mut Outbox) {
        let Some(Waiting { call, plea, stage }) = &mut self.waiting else { return };
        let consent = &view.ledger.consent;
        if matches!(*stage, Stage::Covered(approval) if !consent.approvals.hold(approval)) {
            *stage = Stage::Unasked;
        }
        match (*stage, &*plea) {
            _ if !consent.still_covers(*call) => self.refuse("the grant has ended", out),
            (Stage::Asked, _) if !view.is.prompting => {
                self.refuse("the person could not be asked", out)
            }
            (_, Plea::Approval(_) | Plea::Secret(_)) if view.is.taking_over => {
                self.refuse("the person is taking over; observe again afterwards", out)
            }
            (Stage::Unasked, Plea::Approval(aimed)) if !view.is.prompting => {
                *stage = Stage::Asked;
                out.signal(Signal::Ask(wording::approve(aimed), Purpose::Plea));
            }
            (Stage::Unasked, Plea::Handover(reason)) if !view.is.prompting => {
                *stage = Stage::Asked;
                out.fact(Event::HandoverBegan { call: *call }.with(Detail::Text(reason.clone())));
                out.signal(Signal::Ask(
                    wording::handover(reason, consent.desktop_place()),
                    Purpose::Plea,
                ));
                out.signal(Signal::HandoverBegan);
            }
            _ => {}
        }
    }

    pub fn answered(&mut self, answer: &Answer, out: &mut Outbox) {
        let Some(Waiting { call, plea, stage }) = &mut self.waiting else { return };
        let call = *call;
        match (answer, &*plea) {
            (Answer::Confirm, Plea::Handover(_)) => {
                self.waiting = None;
                out.signal(Signal::WithdrawPlea);
                out.fact(Event::HandoverEnded { call, done: true });
                out.after_save(Effect::AnswerPlea(call, Ok(())));
            }
            (Answer::Confirm, _) => *stage = Stage::Answered(Approval::Once),
            (Answer::ForSession, Plea::Approval(_)) => *stage = Stage::Answered(Approval::Session),
            _ => {
                if matches!(plea, Plea::Approval(_)) {
                    out.fact(about(Event::CallDeclined { call }, plea));
                }
                self.refuse("the person declined; stop, and try no other way to do it", out);
            }
        }
    }

    pub fn call_ended(&mut self, call: Seq, error: Option<&CallError>, out: &mut Outbox) {
        // A step that a panic has left behind is later than its call.
        if self.waiting.as_ref().is_some_and(|waiting| waiting.call >= call) {
            self.end(out);
        }
        self.answers.call_ended(call, error);
    }

    pub fn decide(&self, view: &SessionView) -> Option<Vec<Entry>> {
        let Waiting { call, plea, stage } = self.waiting.as_ref()?;
        let event = match (*stage, plea) {
            _ if !view.ledger.consent.still_covers(*call) => return None,
            (_, Plea::Secret(name)) => Event::SecretUsed { call: *call, name: name.clone() },
            (Stage::Answered(lasts), _) => Event::Approved { call: *call, lasts },
            (Stage::Covered(approval), _) => {
                Event::CallAimed { call: *call, approval: Some(approval) }
            }
            (Stage::Unasked | Stage::Asked, _) => return None,
        };
        Some(vec![about(event, plea)])
    }

    pub fn conclude(&mut self, committed: Result<&[Record], &Problem>, out: &mut Outbox) {
        let Some(Waiting { call, plea, stage }) = &mut self.waiting else { return };
        match (committed, &*plea) {
            (
                Ok([Record { seq, event: Event::Approved { lasts, .. }, .. }]),
                Plea::Approval(aimed),
            ) => {
                self.answers.add(*seq, *call, aimed, *lasts);
                *stage = Stage::Covered(*seq);
            }
            (Ok(_), _) => {
                out.effect(Effect::AnswerPlea(*call, Ok(())));
                self.waiting = None;
            }
            (Err(problem), _) => self.refuse(&format!("it could not be recorded: {problem}"), out),
        }
    }

    fn refuse(&mut self, why: &str, out: &mut Outbox) {
        if let Some(call) = self.end(out) {
            out.after_save(Effect::AnswerPlea(call, Err(ErrorCode::NotAuthorized.because(why))));
        }
    }

    fn end(&mut self, out: &mut Outbox) -> Option<Seq> {
        let was_a_handover = self.handover().is_some();
        let Waiting { call, .. } = self.waiting.take()?;
        out.signal(Signal::WithdrawPlea);
        out.facts(was_a_handover.then(|| Event::HandoverEnded { call, done: false }.into()));
        Some(call)
    }
}

fn about(event: Event, plea: &Plea) -> Entry {
    match plea {
        Plea::Approval(aimed) => event.with(Detail::Target(aimed.deed.target.clone().into())),
        Plea::Handover(_) | Plea::Secret(_) => event.into(),
    }
}
