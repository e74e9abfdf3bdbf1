//! The wiring: which part hears of what, and which acts first. Each keeps its own state.

mod findings;
mod ops;

use super::callers::{self, Callers};
use super::calls::CallQueue;
use super::commands::{Commands, QueuedCommand};
use super::connections::Connections;
use super::context::{Activity, Outbox, Outgoing, SessionView, Signal};
use super::expiry::Expiry;
use super::flows::FlowRun;
use super::granting::{Confirmed, GrantStep, Granting, Motive};
use super::install::{self, DriverSetup};
use super::lifecycle::{ClosingCommand, Lifecycle, LifecycleStep};
use super::pleas::Pleas;
use super::prompts::{Prompts, Purpose};
use super::sites::SiteChanges;
use super::turn::{ModelTurn, TurnStep};
use super::watching::{Surroundings, Watching};
use super::{
    Answer, Cause, Connection, Effect, Errand, Findings, Now, OnRequest, Op, Options, Problem,
    Profile, Status, announce,
};
use crate::gate::Gate;
use crate::{Caller, Ends, Entry, Event, Place, Record, Source};
use std::time::Duration;

#[derive(Default)]
pub struct Parts {
    lifecycle: Lifecycle,
    commands: Commands,
    prompts: Prompts,
    granting: Granting,
    expiry: Expiry,
    setup: DriverSetup,
    connections: Connections,
    calls: CallQueue,
    pleas: Pleas,
    watching: Watching,
    sites: SiteChanges,
    callers: Callers,
    turn: ModelTurn,
    flow: FlowRun,
    backend_facts: Vec<(&'static str, String)>,
}

/// Whose decision a commit is.
pub enum Decider {
    Lifecycle(LifecycleStep),
    Granting(GrantStep),
    Install,
    Site,
    Plea,
    Call,
    Flow,
    Turn(TurnStep),
}

impl Parts {
    pub fn begin(&mut self, options: &Options, view: &SessionView, out: &mut Outbox) {
        self.commands.send(Errand::ReadInstructions, out);
        if view.config.needs_probe() {
            self.commands.send(Errand::Probe, out);
        }
        self.commands.push(QueuedCommand::Announce);
        if options.share {
            self.commands.push(QueuedCommand::Op(Op::Share));
        }
    }

    pub fn enter(&mut self, resumed: bool, plan: bool, view: &SessionView, out: &mut Outbox) {
        self.expiry = Expiry::default();
        self.flow.forget_stopped();
        self.lifecycle.enter(resumed, plan, view, out);
    }

    pub fn receive(&mut self, cause: Cause, view: &SessionView, out: &mut Outbox) {
        match cause {
            Cause::Op(op) => self.take(op, view, out),
            Cause::KillSwitch => {
                self.stop(out);
                self.revoked(Ends::All, view, out);
                out.send(Outgoing::HeardKill);
            }
            Cause::News(news) => out.send(Outgoing::News(news)),
            Cause::Time => {}
            Cause::Found(findings) => {
                self.found(findings, view, out);
                self.commands.errand_done(out);
            }
            Cause::NotListening(problem) => self.lifecycle.not_listening(&problem, out),
            Cause::PromptFailed { prompt, problem } => self.prompts.failed(prompt, &problem, out),
            Cause::Asked { asker, question } => {
                let features = self.connections.features(view);
                callers::asked(asker, question, self.calls.waiting(), features, view, out);
            }
            Cause::AskerLeft(id) => {
                self.calls.asker_left(id, out);
                self.flow.asker_left(id, out);
            }
            Cause::Connected { grant, result } => {
                self.connections.connected(grant, result, view, out)
            }
            Cause::Closed => self.connections.closed(),
            Cause::Frozen(apps) => self.connections.frozen(apps),
            Cause::BrowserStarted => self.connections.keep(view.gate.policy().browser()),
            Cause::PrivateDesktopLost(problem) => {
                self.connections.private_lost(&problem, view, out)
            }
            Cause::Step { of, action, class, arguments } => {
                self.calls.step(of, action, class, arguments, out)
            }
            Cause::SiteBlocked(site) => self.sites.note_blocked(site),
            Cause::Plea(call, plea) => self.pleas.begin(call, plea, view),
            Cause::Finished { call, finished, own_tools } => {
                self.pleas.call_ended(call, finished.error.as_ref(), out);
                self.calls.finished(call, finished, own_tools, view, out)
            }
            Cause::Streamed { request, text } => self.turn.streamed(request, text, out),
            Cause::Retrying { request, why } => self.turn.retrying(request, why, out),
            Cause::Replied { request, reply, usage, warning } => {
                self.turn.replied(request, reply, usage, warning, view, out)
            }
            Cause::RequestFailed { request, problem, overflow } => {
                self.turn.request_failed(request, &problem, overflow, view, out);
            }
            Cause::Installed { outcome, why } => {
                self.setup.installed(outcome, why, out);
                self.commands.send(Errand::Inspect(announce::place_of_interest(view)), out);
            }
        }
    }

    pub fn signal(&mut self, signal: Signal, view: &SessionView, out: &mut Outbox) {
        match signal {
            Signal::Errand(errand) => self.commands.send(errand, out),
            Signal::Ask(prompt, purpose) => self.prompts.ask(prompt, purpose, out),
            Signal::CouldNotAsk(Purpose::Call(_)) => {
                self.calls.deny_first("the person could not be asked")
            }
            Signal::CouldNotAsk(Purpose::FlowSecret) => self.flow.cancel(out),
            Signal::CouldNotAsk(_) => {}
            Signal::WithdrawPromptOfWork => self.prompts.withdraw_of_work(out),
            Signal::WithdrawPlea => self.prompts.withdraw_plea(out),
            Signal::HandoverBegan => {
                if let Some(place) = self.connections.watchable(view) {
                    self.watching.open(Some(place), view, out);
                }
            }
            Signal::OfferAccess(motive) => {
                self.granting.offer(OnRequest::default(), motive, view, out)
            }
            Signal::OfferSharing => self.granting.offer_sharing(view, out),
            Signal::CheckDriver => {
                self.connections.follow_consent(self.expiry.left(view.now), view, out);
                install::check_driver(view, out);
            }
            Signal::GrantForCallFailed => self.calls.deny_first("the grant did not take effect"),
            Signal::Enqueue(job) => self.calls.enqueue(job, view, out),
            Signal::CallStarted { caller, class, viewer } => {
                if class.is_workspace() {
                    self.connections.open_workspace(view, out);
                }
                self.callers.started(caller, class, viewer, out);
            }
            Signal::CallEnded(caller) => self.callers.ended(&caller, view.now),
            Signal::ModelCallEnded(error) => self.turn.call_ended(error),
            Signal::FlowCallEnded(finished) => self.flow.call_ended(finished),
            Signal::RunFlowFor(asker, request) => {
                self.flow.expect(Some(&asker));
                self.commands.send(Errand::LoadFlow(request, Some(asker)), out);
            }
            Signal::OutsideCallEnded { asker, finished, own_tools } => {
                callers::respond(&asker, finished, own_tools, self.connections.features(view), out);
            }
            Signal::CancelCallsOf(caller) => {
                self.calls.cancel_calls_of(&caller, out);
                self.prompts.withdraw_of_work(out);
            }
            Signal::TurnEnded(caller) => {
                if let Some(stopped) = self.flow.last_stopped().filter(|_| caller == Caller::Model)
                {
                    stopped.model_has_finished(out);
                }
                self.callers.end_turn_of(&caller, out)
            }
            Signal::ConnectionFailed(error) => {
                self.prompts.withdraw_of_work(out);
                self.calls.fail_desktop_calls(&error);
            }
            Signal::Disconnected(ends) => {
                self.calls.disconnected(ends);
                if ends == Ends::Desktop {
                    self.callers = Callers::default();
                    self.flow.access_ended();
                    self.sites.blocked.clear();
                }
            }
            Signal::End(ClosingCommand::Close) => self.connections.close_private(view, out),
            Signal::End(ClosingCommand::Switch(prefix)) => self.lifecycle.seek(prefix, out),
            Signal::End(ClosingCommand::Quit) => Lifecycle::allow_quitting(out),
            Signal::Leaving => {
                self.revoked(Ends::All, view, out);
                self.connections.end_private();
                self.cancel(out);
                self.abandon_granting(out);
                out.facts(Gate::close(view.ledger));
            }
            Signal::ProfileChanged(earlier) => {
                out.facts(view.gate.after_profile_change(&earlier, view.ledger));
                self.commands.push_front(QueuedCommand::Announce);
            }
        }
    }

    pub fn lapse(&mut self, view: &SessionView, out: &mut Outbox) {
        self.expiry.enforce(view, out);
    }

    pub fn revoked(&mut self, ends: Ends, view: &SessionView, out: &mut Outbox) {
        self.connections.disconnect(ends, out);
        if ends != Ends::Shell {
            self.watching.close(view, out);
        }
    }

    /// Lets the first part that can go on with no commit do so. False if none can.
    pub fn advance(&mut self, view: &SessionView, out: &mut Outbox) -> bool {
        type Move = fn(&mut Parts, &SessionView, &mut Outbox);
        const AT_ONCE: [Move; 6] = [
            Parts::lapse,
            |parts, view, out| {
                parts.connections.follow_consent(parts.expiry.left(view.now), view, out)
            },
            |parts, view, out| parts.pleas.advance(view, out),
            |parts, view, out| {
                let around = Surroundings {
                    place: parts.connections.watchable(view),
                    is_running: view.is.connected || parts.connections.is_lent(),
                    is_calling: parts.calls.is_calling_the_desktop(),
                    handover: parts.pleas.handover(),
                };
                parts.watching.advance(&around, view, out)
            },
            |parts, view, out| parts.callers.end_idle_turn(view.now, out),
            |parts, view, out| parts.calls.advance(parts.callers.driver(), view, out),
        ];
        const ONCE_SAVED: [Move; 2] = [
            |parts, view, out| parts.flow.advance(view, out),
            |parts, view, out| parts.turn.advance(parts.connections.features(view), view, out),
        ];
        if self.has_exited() {
            return false;
        }
        for part in AT_ONCE.iter().chain(ONCE_SAVED.iter().filter(|_| !view.saving)) {
            part(self, view, out);
            if !out.is_empty() {
                return true;
            }
        }
        let is_free = self.lifecycle.is_open() && !view.saving;
        match is_free.then(|| self.commands.next()).flatten() {
            Some(QueuedCommand::Op(op)) => self.obey(op, view, out),
            Some(QueuedCommand::Announce) => announce::announce_settings(view, out),
            None => return false,
        }
        true
    }

    pub fn decide(&self, view: &SessionView) -> Option<(Decider, Vec<Entry>)> {
        if self.has_exited() {
            return None;
        }
        let is_working =
            view.is_busy() || !self.calls.is_empty() || self.commands.is_writing_a_file();
        let lifecycle = self.lifecycle.decide(!is_working && !view.is.closing, view);
        let call = || self.calls.decide(view).map(|entries| (Decider::Call, entries));
        match lifecycle {
            Some((step, entries)) => Some((Decider::Lifecycle(step), entries)),
            None if view.saving => call(),
            None => (self
                .granting
                .decide(view)
                .map(|(step, entries)| (Decider::Granting(step), entries)))
            .or_else(|| self.setup.decide().map(|entries| (Decider::Install, entries)))
            .or_else(|| self.sites.decide(view).map(|entries| (Decider::Site, entries)))
            .or_else(|| self.pleas.decide(view).map(|entries| (Decider::Plea, entries)))
            .or_else(call)
            .or_else(|| self.flow.decide().map(|entries| (Decider::Flow, entries)))
            .or_else(|| {
                let (step, entries) = self.turn.decide(view)?;
                Some((Decider::Turn(step), entries))
            }),
        }
    }

    pub fn conclude(
        &mut self,
        step: Decider,
        committed: Result<&[Record], &Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        match step {
            Decider::Lifecycle(step) => self.lifecycle.conclude(step, committed.err(), view, out),
            Decider::Granting(step) => self.granting.conclude(step, committed, out),
            Decider::Install => self.setup.conclude(committed.err(), out),
            Decider::Site => self.sites.conclude(committed, view, out),
            Decider::Plea => self.pleas.conclude(committed, out),
            Decider::Call => self.calls.conclude(committed, view, out),
            Decider::Flow => self.flow.conclude(committed, out),
            Decider::Turn(step) => self.turn.conclude(step, committed, view, out),
        }
    }

    /// Uptimes at which a part wants to look again.
    pub fn deadlines(&self, now: Now) -> impl Iterator<Item = Duration> {
        let all = [self.expiry.next_look(now), self.callers.idle_at(), self.lifecycle.deadline()];
        all.into_iter().flatten()
    }

    pub fn has_exited(&self) -> bool {
        self.lifecycle.has_exited()
    }

    pub fn activity(&self) -> Activity {
        Activity {
            prompting: self.prompts.is_open(),
            granting: self.granting.is_confirmed(),
            connected: self.connections.is_connected(),
            closing: self.connections.is_closing() || self.setup.is_closing(),
            keeping_private_desktop: self.connections.private_desktop().map(|kept| kept.name()),
            taking_over: self.watching.wants_to_drive(),
            in_turn: self.turn.is_running(),
            has_messages: self.turn.has_messages(),
            in_flow: self.flow.is_running(),
            leaving: self.lifecycle.is_leaving(),
            listening: self.lifecycle.is_listening(),
        }
    }

    pub fn status(&self, view: &SessionView) -> Status {
        let SessionView { config, ledger, .. } = view;
        Status {
            consent: ledger.consent.clone(),
            connection: match self.connections.desktop_state() {
                Some(state) => state,
                None if view.is.closing => Connection::Closing,
                None if self.setup.is_installing() => Connection::Installing,
                None => Connection::Off,
            },
            private_desktop: self.connections.private_desktop().cloned(),
            access: view.gate.describe(ledger),
            default: ledger.default_place().cloned(),
            busy: view.is_busy() || self.commands.has_message(),
            model: config.model.as_ref().ok().map(|model| model.name.clone()),
            profile: config.profile.clone(),
            profiles: config.profiles.clone(),
            shell_mode: config.shell_mode,
            shell_place: config.workspace.clone(),
            blocked_sites: self.sites.blocked.clone(),
            backend: self.backend_facts.clone(),
        }
    }

    /// `/computer off` and the kill switch drop all that would lead to access again.
    fn stop(&mut self, out: &mut Outbox) {
        self.abandon_granting(out);
        self.lifecycle.stop(out);
        self.commands.drop_waiting(|op| {
            matches!(
                op,
                Op::On(_)
                    | Op::Share
                    | Op::Setup
                    | Op::Watch
                    | Op::New
                    | Op::Resume(_)
                    | Op::RunFlow(_)
                    | Op::ContinueFlow
            )
        });
    }

    fn abandon_granting(&mut self, out: &mut Outbox) {
        self.prompts.withdraw(out);
        self.granting.abandon();
        self.setup.cancel(out);
    }

    fn cancel(&mut self, out: &mut Outbox) {
        self.turn.cancel(out);
        self.flow.cancel(out);
    }
}
