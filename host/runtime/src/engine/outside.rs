//! Other programs under a shared grant, and whose turn it is at the desktop.

use super::Engine;
use super::calls::{Job, Origin, Work};
use agent_computer::Computer;
use agent_core::backend::{Features, OwnTool};
use agent_core::{Call, CallError, CallRequest, Caller, Class, ErrorCode, Finished, computer};
use agent_link::{Asker, Question, Response, ToolInfo};
use std::time::{Duration, Instant};

const IDLE_TIME: Duration = Duration::from_secs(10);
const MAX_WAITING: usize = 32;

/// Keeps the callers of one session apart. The desktop's lock does the same between sessions.
#[derive(Default)]
pub struct Turns {
    driver: Option<Caller>,
    /// When an outside driver's turn ends, unless it calls again.
    idle_at: Option<Instant>,
    /// Who saw the last tree, and on which connection.
    viewer: Option<(Caller, u64)>,
}

impl Turns {
    pub fn idle_at(&self) -> Option<Instant> {
        self.idle_at
    }

    pub fn busy_for(&self, call: &Call) -> Option<CallError> {
        let other = self.driver.as_ref().filter(|driver| **driver != call.caller)?;
        let why = format!("the desktop is being driven by {other}, until its turn ends");
        call.class.changes_desktop().then(|| ErrorCode::ControllerBusy.because(why))
    }

    pub fn started(&mut self, call: &Call) {
        if call.class.changes_desktop() {
            self.driver = Some(call.caller.clone());
        }
        if self.driver.as_ref() == Some(&call.caller) {
            self.idle_at = None;
        }
    }

    pub fn finished(&mut self, caller: &Caller) {
        if self.driver.as_ref() == Some(caller) && matches!(caller, Caller::Outside(_)) {
            self.idle_at = Some(Instant::now() + IDLE_TIME);
        }
    }
}

impl Engine {
    pub(super) fn asked(&mut self, asker: Asker, question: Question) {
        let caller = Caller::Outside(asker.name.clone());
        let request = |arguments| CallRequest { arguments, ..CallRequest::default() };
        let response = match question {
            _ if self.waiting.len() >= MAX_WAITING => Response::Failed(format!(
                "{MAX_WAITING} calls are already waiting; try again later"
            )),
            Question::Call(arguments) => {
                let job = Job::computer(caller, request(arguments), Origin::Outside(asker));
                return match self.prompt_in_the_way(&job) {
                    Some(error) => self.refuse(job, &error),
                    None => self.waiting.push_back(job),
                };
            }
            _ if !self.ledger().consent.shared => Response::Refused(
                "the session has stopped sharing; run /computer share in it".into(),
            ),
            Question::Tools => {
                let call = Call {
                    caller,
                    tool: computer::TOOL.into(),
                    action: Some("list".into()),
                    class: Class::Observe,
                    request: request(r#"{"action":"list"}"#.into()),
                    step_of: None,
                };
                let job = Job { call, work: Ok(Work::Catalogue), origin: Origin::Outside(asker) };
                return self.waiting.push_back(job);
            }
            Question::Spec => Response::Spec(computer::spec(self.features())),
        };
        let _ = asker.reply.send(response);
    }

    /// A diff means nothing to a caller that has not seen the tree before it.
    pub(super) fn begin_desktop_call(&mut self, caller: &Caller, origin: &Origin) {
        let connection = if let Origin::Outside(asker) = origin { asker.connection } else { 0 };
        let viewer = Some((caller.clone(), connection));
        if self.turns.viewer != viewer {
            self.turns.viewer = viewer;
            self.tell_computer(Computer::forget_baselines);
        }
    }

    pub(super) fn end_turn_of(&mut self, caller: &Caller) {
        if self.turns.driver.take_if(|driver| driver == caller).is_some() {
            self.turns.idle_at = None;
            self.tell_computer(Computer::end_turn);
        }
    }

    pub(super) fn end_idle_turn(&mut self) {
        let idle = self.turns.idle_at.is_some_and(|at| Instant::now() >= at);
        if let Some(driver) = self.turns.driver.clone().filter(|_| idle) {
            self.end_turn_of(&driver);
        }
    }

    pub(super) fn tell_computer(&self, what: impl FnOnce(&mut Computer) + Send + 'static) {
        if let Some(open) = &self.desktop {
            open.worker.run(what);
        }
    }
}

pub fn respond(
    asker: Asker,
    finished: Finished,
    own_tools: Option<Vec<OwnTool>>,
    features: Features,
) {
    let info = |own| {
        move |OwnTool { name, description, schema, denied }| ToolInfo {
            name,
            description,
            schema,
            own,
            denied,
        }
    };
    let response = match (own_tools, &finished.error) {
        (Some(own), None) => {
            let actions = computer::describe(features).into_iter().map(info(false));
            Response::Tools(actions.chain(own.into_iter().map(info(true))).collect())
        }
        _ => Response::Answer(finished.into()),
    };
    let _ = asker.reply.send(response);
}
