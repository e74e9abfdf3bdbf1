//! Other programs under a shared grant, and which caller is driving the desktop.

use super::context::{Outbox, SessionView, Signal};
use super::job::Job;
use super::{Effect, Now, OutsideResponse, Outsider, Question};
use crate::backend::{Features, OwnTool};
use crate::{Caller, Class, Finished, computer};
use std::time::Duration;

const IDLE_TIME: Duration = Duration::from_secs(10);
const MAX_WAITING: usize = 32;

/// Keeps the callers of one session apart. The desktop's lock does the same between sessions.
#[derive(Default)]
pub struct Callers {
    driver: Option<Caller>,
    /// When an outside driver's turn ends, unless it calls again.
    idle_at: Option<Duration>,
    /// Who saw the last tree, and on which connection.
    viewer: Option<(Caller, u64)>,
}

impl Callers {
    pub fn driver(&self) -> Option<&Caller> {
        self.driver.as_ref()
    }

    pub fn idle_at(&self) -> Option<Duration> {
        self.idle_at
    }

    /// `viewer` is the caller's connection, if the call may show it a tree.
    pub fn started(&mut self, caller: Caller, class: Class, viewer: Option<u64>, out: &mut Outbox) {
        // A diff means nothing to a caller that has not seen the tree before it.
        let viewer = viewer.map(|connection| (caller.clone(), connection));
        if viewer.is_some() && self.viewer != viewer {
            self.viewer = viewer;
            out.effect(Effect::ForgetBaselines);
        }
        if class.changes_desktop() || self.driver.as_ref() == Some(&caller) {
            (self.driver, self.idle_at) = (Some(caller), None);
        }
    }

    pub fn ended(&mut self, caller: &Caller, now: Now) {
        if self.driver.as_ref() == Some(caller) && matches!(caller, Caller::Outside(_)) {
            self.idle_at = Some(now.uptime + IDLE_TIME);
        }
    }

    pub fn end_turn_of(&mut self, caller: &Caller, out: &mut Outbox) {
        if self.driver.take_if(|driver| driver == caller).is_some() {
            self.idle_at = None;
            out.effect(Effect::ReleaseDesktop);
        }
    }

    pub fn end_idle_turn(&mut self, now: Now, out: &mut Outbox) {
        if self.idle_at.is_some_and(|at| now.uptime >= at) {
            self.end_turn_between_calls(out);
        }
    }

    /// The person's own flow does not wait for a program that may never call again.
    pub fn end_turn_between_calls(&mut self, out: &mut Outbox) {
        if self.idle_at.take().is_some() {
            self.driver = None;
            out.effect(Effect::ReleaseDesktop);
        }
    }
}

pub fn asked(
    asker: Outsider,
    question: Question,
    waiting: usize,
    features: Features,
    view: &SessionView,
    out: &mut Outbox,
) {
    let response = match question {
        _ if waiting >= MAX_WAITING => OutsideResponse::Failed(format!(
            "{MAX_WAITING} calls are already waiting; try again later"
        )),
        Question::Call(arguments) => {
            return out.signal(Signal::Enqueue(Job::of_outsider(asker, arguments)));
        }
        _ if !view.ledger.consent.shared => OutsideResponse::Refused(
            "the session has stopped sharing; run /computer share in it".into(),
        ),
        Question::Flow(request) => return out.signal(Signal::RunFlowFor(asker, request)),
        Question::Tools => return out.signal(Signal::Enqueue(Job::catalogue(asker))),
        Question::Spec => OutsideResponse::Spec(computer::spec(features)),
    };
    out.effect(Effect::Respond(asker.id, response));
}

pub fn respond(
    asker: &Outsider,
    finished: Finished,
    own_tools: Option<Vec<OwnTool>>,
    features: Features,
    out: &mut Outbox,
) {
    let response = match own_tools.filter(|_| finished.error.is_none()) {
        Some(own) => OutsideResponse::Tools { actions: computer::describe(features), own },
        None => OutsideResponse::Answer(finished),
    };
    out.after_save(Effect::Respond(asker.id, response));
}
