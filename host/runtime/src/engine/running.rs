//! A call between its `call_started` and its result.

use super::calls::{Job, Origin, StepRequest, Work};
use super::{Engine, Message, outside};
use crate::{Handle, Update};
use agent_core::backend::OwnTool;
use agent_core::computer::Action;
use agent_core::consent::OpenCall;
use agent_core::gate::{Gate, Permit};
use agent_core::workspace::{MAX_TIMEOUT, Tool};
use agent_core::{CallError, Caller, Class, ErrorCode, Finished, Reason, Seq};
use agent_ticket::{Steps, Ticket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::sync_channel;
use tokio_util::sync::CancellationToken;

pub struct Running {
    pub call: OpenCall,
    pub caller: Caller,
    pub stop: CancellationToken,
    /// None for a step, whose call hears of it first-hand.
    origin: Option<Origin>,
    lists_tools: bool,
}

/// A running call's way back to the gate.
struct StepsOf {
    call: Seq,
    handle: Handle,
    /// A step that went well. Its result goes along with the call's next message.
    done: Option<(Seq, Finished)>,
}

impl Engine {
    pub(super) fn dispatch(&mut self, job: Job, seq: Seq, permit: Option<Permit>) {
        let Job { call, work, origin } = job;
        let parent = match &work {
            Ok(Work::Step) => self.running.first().map(|outer| &outer.stop),
            Ok(Work::Workspace(_)) => Some(&self.workspace().stop),
            _ => self.desktop.as_ref().map(|open| &open.worker.stop),
        };
        let stop = parent.map(CancellationToken::child_token).unwrap_or_default();
        if let Origin::Outside(asker) = &origin {
            let (gone, stop) = (asker.gone.clone(), stop.clone());
            self.runtime.spawn(async move {
                stop.run_until_cancelled(gone.cancelled()).await;
                stop.cancel();
            });
        }
        if call.step_of.is_none() && !call.class.desktop_scopes().is_empty() {
            self.begin_desktop_call(&call.caller, &origin);
        }
        self.turns.started(&call);
        // A workspace tool sets its own time limit.
        let time = match work {
            Ok(Work::Workspace(_)) => 2 * MAX_TIMEOUT,
            _ => self.config.settings.computer.timeout,
        };
        let ticket = permit.map(|permit| self.ticket(permit, stop.clone(), time));
        // A grant can expire in the instant between the gate and the log.
        let ticket = ticket.ok_or_else(|| ErrorCode::NotAuthorized.because("the grant has ended"));
        let (origin, step) = match origin {
            Origin::Step(reply) => (None, Some(reply)),
            origin => (Some(origin), None),
        };
        let lists_tools = matches!(work, Ok(Work::Catalogue));
        let open = OpenCall { seq, class: call.class };
        self.running.push(Running { call: open, caller: call.caller, stop, origin, lists_tools });
        if let Some(reply) = step {
            let _ = reply.send(ticket.clone());
        }
        match ticket.and_then(|ticket| Ok((work?, ticket))) {
            Ok((Work::Step, _)) => {}
            Ok((Work::Computer(Action::RequestAccess), _)) => {
                let state = self.gate.describe(self.ledger());
                let text = format!("{state}. Only the person can change this.");
                self.finished(seq, Finished::text(text), Vec::new());
            }
            Ok((Work::Computer(Action::Stop { reason }), _)) => self.give_up_access(seq, reason),
            Ok((Work::Computer(action), ticket)) => {
                self.run_action(action, call.request.secrets, ticket)
            }
            Ok((Work::Catalogue, ticket)) => self.list_own_tools(ticket),
            Ok((Work::Workspace(tool), ticket)) => self.run_tool(tool, ticket),
            Err(error) => self.finished(seq, error.into(), Vec::new()),
        }
    }

    fn give_up_access(&mut self, call: Seq, reason: Option<String>) {
        if !self.gate.offer(self.ledger()).computer {
            return self.finished(
                call,
                Finished::text("There is no access to give up."),
                Vec::new(),
            );
        }
        self.record(Gate::end_desktop(Reason::ModelStop, reason.unwrap_or_default()));
        let text = "Desktop access is given up. Only the person can turn it on again.";
        self.finished(call, Finished::text(text), Vec::new());
    }

    fn run_action(&mut self, action: Action, secrets: Vec<String>, ticket: Ticket) {
        let limits =
            self.config.model.as_ref().map(|model| model.image_limits()).unwrap_or_default();
        self.on_desktop(ticket, move |computer, ticket, steps| {
            computer.withhold(&secrets);
            Ok((computer.run(&action, ticket, steps, limits), Vec::new()))
        });
    }

    fn list_own_tools(&mut self, ticket: Ticket) {
        let has_some = self.features().own_tools;
        self.on_desktop(ticket, move |computer, ticket, _| {
            let tools = if has_some { computer.own_tools(ticket)? } else { Vec::new() };
            Ok((
                Finished::text(format!("The backend has {} tools of its own.", tools.len())),
                tools,
            ))
        });
    }

    fn on_desktop(
        &mut self,
        ticket: Ticket,
        work: impl FnOnce(
            &mut agent_computer::Computer,
            &Ticket,
            &mut StepsOf,
        ) -> Result<(Finished, Vec<OwnTool>), CallError>
        + Send
        + 'static,
    ) {
        let (handle, call) = (self.handle.clone(), ticket.permit().call());
        let Some(open) = self.desktop.as_ref().filter(|open| open.readiness.is_some()) else {
            let error = ErrorCode::HelperUnavailable.because("the desktop is not connected");
            return self.finished(call, error.into(), Vec::new());
        };
        open.worker.run(move |computer| {
            let mut steps = StepsOf { call, handle, done: None };
            let result = guarded(&ticket, || work(computer, &ticket, &mut steps)).flatten();
            let (finished, own_tools) = result.unwrap_or_else(|error| (error.into(), Vec::new()));
            steps.post(Message::Finished { call, finished, own_tools });
        });
    }

    fn run_tool(&mut self, tool: Tool, ticket: Ticket) {
        let (handle, updates) = (self.handle.clone(), self.updates.clone());
        let call = ticket.permit().call();
        self.workspace().run(move |workspace| {
            let mut output = |text: &str| updates.send(Update::Output { call, text: text.into() });
            let finished = guarded(&ticket, || workspace.run(&tool, &ticket, &mut output));
            let finished = finished.unwrap_or_else(Finished::from);
            handle.post(Message::Finished { call, finished, own_tools: Vec::new() });
        });
    }

    pub(super) fn step_went_well(&mut self, step: Seq, finished: Finished) {
        if let Some(running) = self.running.pop_if(|running| running.call.seq == step) {
            running.stop.cancel();
            self.journal.defer(Gate::finish(self.ledger(), running.call, finished));
        }
    }

    pub(super) fn finished(&mut self, call: Seq, mut finished: Finished, own_tools: Vec<OwnTool>) {
        let Some(position) = self.running.iter().position(|running| running.call.seq == call)
        else {
            return;
        };
        // Only a panic leaves a step behind.
        while let Some(step) = self.running.get(position + 1) {
            let error = ErrorCode::Internal.because("its call ended first").unanswered();
            self.finished(step.call.seq, CallError { sent: true, ..error }.into(), Vec::new());
        }
        let running = self.running.remove(position);
        running.stop.cancel();
        let png = finished.png.take();
        if let Some(png) = &png {
            match self.log.store().and_then(|store| store.put_image(self.seat.id, png)) {
                Ok(image) => finished.result.image = Some(image),
                Err(error) => self.updates.warn(format!("An image is left out: {error}")),
            }
        }
        self.record(Gate::finish(self.ledger(), running.call, finished.clone()));
        finished.png = png.filter(|_| finished.result.image.is_some());
        if let Some(origin) = running.origin {
            self.turns.finished(&running.caller);
            self.deliver(origin, finished, running.lists_tools.then_some(own_tools));
        }
    }

    pub(super) fn deliver(
        &mut self,
        origin: Origin,
        finished: Finished,
        own_tools: Option<Vec<OwnTool>>,
    ) {
        match origin {
            Origin::Model => self.model_call_ended(&finished),
            Origin::Flow => self.flow_call_ended(finished),
            Origin::Outside(asker) => outside::respond(asker, finished, own_tools, self.features()),
            Origin::Step(reply) => {
                finished.error.into_iter().for_each(|error| drop(reply.send(Err(error))))
            }
        }
    }

    pub(super) fn stop_calls_of(&self, caller: &Caller) {
        let own = self.running.iter().filter(|running| running.caller == *caller);
        own.for_each(|running| running.stop.cancel());
    }
}

impl StepsOf {
    fn post(&mut self, message: Message) {
        self.handle.post(match self.done.take() {
            Some((step, finished)) => Message::AfterStep { step, finished, then: message.into() },
            None => message,
        });
    }
}

impl Steps for StepsOf {
    fn begin(
        &mut self,
        action: &str,
        class: Class,
        arguments: String,
    ) -> Result<Ticket, CallError> {
        let (reply, admitted) = sync_channel(1);
        let step = StepRequest { of: self.call, action: action.into(), class, arguments, reply };
        self.post(Message::Step(step));
        admitted.recv().map_err(|_| ErrorCode::ControlStopped.because("the session has closed"))?
    }

    fn finish(&mut self, step: Ticket, finished: Finished) {
        let call = step.permit().call();
        self.post(Message::Finished { call, finished, own_tools: Vec::new() });
    }

    fn finish_with_next(&mut self, step: Ticket, finished: Finished) {
        // A crash must not lose the word that some text was a password.
        if finished.error.is_none() && finished.png.is_none() && finished.result.secrets.is_empty()
        {
            self.done = Some((step.permit().call(), finished));
        } else {
            self.finish(step, finished);
        }
    }
}

/// Turns a panic into a result, so that the call is still answered.
pub fn guarded<T>(ticket: &Ticket, work: impl FnOnce() -> T) -> Result<T, CallError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let error = ErrorCode::Internal.because("agent has a bug here; please report it");
        CallError { sent: ticket.was_sent(), ..error.unanswered() }
    })
}
