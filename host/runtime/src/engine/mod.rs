//! The thread that owns a session.
//!
//! Each message changes some state; then [`Engine::advance`] makes the connections match the
//! consent in the log and starts whatever can start. Slow work runs elsewhere and posts a message.

mod asking;
mod calls;
mod connections;
mod flows;
mod granting;
mod install;
mod opening;
mod outside;
mod running;
mod status;
mod turn;

use crate::config::Config;
use crate::journal::{Journal, Log};
use crate::seat::Seat;
use crate::session::Updates;
use crate::switch::Trip;
use crate::worker::Worker;
use crate::{Handle, Op, Options, Status, Update};
use agent_core::backend::{OwnTool, Readiness};
use agent_core::gate::{Gate, Ledger};
use agent_core::{CallError, Entry, Event, Finished, Seq};
use agent_cua::InstallError;
use agent_home::{Home, now};
use agent_link::{Asker, Question};
use agent_models::{ModelError, Progress, Response};
use agent_plugins::{Catalogue, ChosenBackend};
use agent_shell::Workspace;
use agent_store::StoreError;
use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

/// How often to try again to save what could not be, and to look at the clock for an expiry.
const RECHECK: Duration = Duration::from_secs(2);

pub enum Message {
    Op(Op),
    /// The switch was tripped, or a time has come.
    Wake,
    Asked(Asker, Question),
    Connected {
        grant: Seq,
        result: Result<Readiness, CallError>,
    },
    /// A worker that ran under a grant has cleaned up.
    Closed,
    /// A step has gone well, and this message follows from that. The two share a commit.
    AfterStep {
        step: Seq,
        finished: Finished,
        then: Box<Message>,
    },
    Step(calls::StepRequest),
    Finished {
        call: Seq,
        finished: Finished,
        own_tools: Vec<OwnTool>,
    },
    Streamed {
        request: u64,
        progress: Progress,
    },
    Replied {
        request: u64,
        result: Result<Response, ModelError>,
    },
    Installed(Result<(), InstallError>),
}

pub struct Engine {
    home: Home,
    runtime: tokio::runtime::Handle,
    handle: Handle,
    updates: Updates,
    config: Config,
    gate: Gate,
    log: Log,
    seat: Seat,
    journal: Journal,

    /// The backend that the settings select, once it has been probed.
    backend: Option<ChosenBackend>,
    desktop: Option<connections::Desktop>,
    workspace: Option<Worker<Workspace>>,
    /// Workers whose grant has ended and whose clean-up has not.
    closing: usize,

    prompt: Option<asking::OpenPrompt>,
    /// Confirmed, and waiting for the clean-up of what it replaces.
    confirmed: Option<granting::Confirmed>,
    install: Option<install::Install>,
    leaving: Option<opening::Leaving>,

    messages: VecDeque<String>,
    turn: Option<turn::Turn>,
    flow: Option<flows::RunningFlow>,
    waiting: VecDeque<calls::Job>,
    /// A call, then the step that it is taking.
    running: Vec<running::Running>,
    turns: outside::Turns,

    /// Numbers prompts and requests, so that a late answer to an old one is ignored.
    serial: u64,
    backend_facts: Vec<(&'static str, String)>,
    shown: Option<Status>,
}

impl Engine {
    pub fn run(mut self, options: &Options, inbox: &Receiver<Message>) {
        self.publish();
        let unready = self.probe();
        self.announce_settings(unready);
        if options.share {
            self.ask_to_share();
        }
        loop {
            self.advance();
            if self.journal.has_deferred() {
                // If this fails it is kept, and the next commit says why.
                let _ = self.journal.commit(|_| Vec::new());
            }
            if self.has_left() {
                break;
            }
            self.publish();
            let message = match self.next_wake() {
                Some(time) => inbox.recv_timeout(time).ok(),
                None => inbox.recv().ok(),
            };
            self.record_trips();
            match message {
                Some(message) => self.receive(message),
                None => drop(self.journal.commit(|_| Vec::new())),
            }
        }
        if self.journal.commit(|_| Vec::new()).is_err() {
            self.updates.warn("The last events of this session could not be saved.");
        }
        let updates = self.updates.clone();
        drop(self);
        updates.send(Update::Exited);
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Op(op) => self.obey(op),
            Message::Wake => {}
            Message::Asked(asker, question) => self.asked(asker, question),
            Message::Connected { grant, result } => self.connected(grant, result),
            Message::Closed => self.closing = self.closing.saturating_sub(1),
            Message::AfterStep { step, finished, then } => {
                self.step_went_well(step, finished);
                self.receive(*then);
            }
            Message::Step(step) => self.step_requested(step),
            Message::Finished { call, finished, own_tools } => {
                self.finished(call, finished, own_tools)
            }
            Message::Streamed { request, progress } => self.streamed(request, progress),
            Message::Replied { request, result } => self.replied(request, result),
            Message::Installed(result) => self.installed(result),
        }
    }

    fn obey(&mut self, op: Op) {
        match op {
            Op::Quit => self.quit(),
            Op::Off => self.handle.trip(Trip::Off),
            Op::Cancel => self.cancel(),
            Op::Say(text) => self.messages.push_back(text),
            _ if self.leaving.is_some() => self.updates.warn("The session is closing; try again."),
            Op::Answer { prompt, answer } => self.answered(prompt, answer),
            Op::On(request) => self.ask_to_turn_on(request, granting::Then::Nothing),
            Op::Setup => self.set_up(),
            Op::Share => self.ask_to_share(),
            Op::Refresh => self.refresh(),
            Op::Plan(on) => self.set_plan(on),
            Op::New => self.switch_to(Seat::fresh(&self.home)),
            Op::ListSessions => self.list_sessions(),
            Op::Resume(prefix) => self.resume(&prefix),
            Op::Model(name) => self.set_model(&name),
            Op::Profile(name) => self.set_profile(name.as_deref()),
            Op::SaveFlow(path) => self.save_flow(&path),
            Op::RunFlow(path) => self.load_flow(&path),
        }
    }

    /// Goes as far as it can without waiting.
    fn advance(&mut self) {
        loop {
            self.record_trips();
            self.record(Gate::lapsed(self.ledger(), now()));
            self.match_connections();
            self.end_idle_turn();
            let moved = self.grant_confirmed()
                || self.admit_next()
                || self.advance_flow()
                || self.advance_turn()
                || self.finish_switch();
            if !moved {
                break;
            }
        }
    }

    fn next_wake(&self) -> Option<Duration> {
        let expiry = self.ledger().consent.desktop().and_then(|live| live.grant.terms.expires);
        // A timer stops while the machine sleeps, so a far expiry is looked at again meanwhile.
        let expiry = expiry.map(|time| time.since(now()).min(RECHECK));
        let retry = self.journal.has_unsaved().then_some(RECHECK);
        let deadlines =
            [self.turns.idle_at(), self.leaving.as_ref().and_then(opening::Leaving::deadline)];
        let deadlines = deadlines.map(|at| Some(at?.saturating_duration_since(Instant::now())));
        [expiry, retry].into_iter().chain(deadlines).flatten().min()
    }

    /// Records something that has happened. Access that it ends is ended before the disk is touched.
    /// False if it is not saved yet.
    fn record(&mut self, entries: Vec<Entry>) -> bool {
        if entries.is_empty() {
            return true;
        }
        let mut revokes = false;
        for entry in &entries {
            if let Event::Revoked { ends, .. } = entry.event {
                self.disconnect(ends);
                revokes = true;
            }
        }
        if revokes {
            self.publish();
        }
        let Err(error) = self.journal.insist(entries) else { return true };
        self.updates.warn(match revokes {
            true => format!("Access has ended, but the saved choice may still be on: {error}"),
            false => {
                format!("This is not saved yet, and nothing more is sent until it is: {error}")
            }
        });
        false
    }

    fn record_trips(&mut self) {
        for trip in self.handle.switch.reset() {
            self.abandon_granting();
            // The other session would take its saved grant up again straight after the stop.
            if self.leaving.take_if(|next| matches!(next, opening::Leaving::Switch(_))).is_some() {
                self.updates.warn("Access was stopped, so this session stays open. Switch again.");
            }
            match trip {
                Trip::Off => _ = self.record(Gate::turn_off()),
                Trip::Kill(saved) => {
                    self.journal.hear_kill();
                    if self.record(Gate::kill()) {
                        let _ = saved.send(());
                    }
                }
            }
        }
    }

    /// Drops everything that is on its way to a grant.
    fn abandon_granting(&mut self) {
        self.withdraw_prompt();
        self.confirmed = None;
        self.cancel_install();
    }

    fn cancel(&mut self) {
        self.messages.clear();
        self.cancel_turn();
        self.cancel_flow();
    }

    fn is_busy(&self) -> bool {
        self.turn.is_some() || self.flow.is_some()
    }

    fn ledger(&self) -> &Ledger {
        self.journal.ledger()
    }

    fn catalogue(&self) -> Catalogue {
        self.config.catalogue(&self.home, self.ledger())
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

/// What a caller is told when its call could not be recorded.
fn unrecorded(error: &StoreError) -> CallError {
    let why = format!("the call was not sent, because it could not be recorded: {error}");
    agent_core::ErrorCode::Internal.because(why)
}
