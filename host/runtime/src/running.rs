//! A call between its `call_started` and its result, on the thread of its connection.

use crate::handle::Inbound;
use crate::pleas::Pleading;
use crate::runtime::Shared;
use agent_computer::Computer;
use agent_core::backend::OwnTool;
use agent_core::computer::{Action, ImageLimits};
use agent_core::gate::Permit;
use agent_core::rules::{Deed, Ruling};
use agent_core::session::{Aimed, Cause, Plea, Update};
use agent_core::workspace::Tool;
use agent_core::{CallError, Class, ErrorCode, Finished, Seq, SessionId};
use agent_shell::Workspace;
use agent_ticket::{Pleas, Steps, Ticket};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use tokio_util::sync::{CancellationToken, DropGuard};

/// The gate's answer to a step.
pub type Admission = Result<Permit, CallError>;

pub struct RunningCall {
    shared: Shared,
    session: SessionId,
    ticket: Ticket,
    stop: CancellationToken,
    /// What each step gets.
    time: Duration,
    admissions: Receiver<Admission>,
    /// Ends the ticket of the step that is being taken.
    step: Option<DropGuard>,
    /// The result of a step that went well. It goes along with the next message, and shares its commit.
    held_back: Option<Cause>,
}

impl RunningCall {
    pub fn new(
        shared: Shared,
        session: SessionId,
        permit: Permit,
        stop: CancellationToken,
        time: Duration,
        admissions: Receiver<Admission>,
    ) -> Self {
        let ticket = shared.ticket(permit, stop.clone(), time);
        Self { shared, session, ticket, stop, time, admissions, step: None, held_back: None }
    }

    pub fn act(self, computer: &mut Computer, action: &Action, limits: ImageLimits) {
        let pleas = self.pleas();
        self.carry_out(|call, ticket| {
            Ok((computer.run(action, ticket, call, &pleas, limits), Vec::new()))
        });
    }

    pub fn list_own_tools(self, computer: &mut Computer) {
        self.carry_out(|_, ticket| {
            let tools = computer.own_tools(ticket)?;
            Ok((
                Finished::text(format!("The backend has {} tools of its own.", tools.len())),
                tools,
            ))
        });
    }

    pub fn use_tool(self, workspace: &mut Workspace, tool: &Tool) {
        self.carry_out(|running, ticket| {
            let started = Instant::now();
            running.obey_rules(tool, ticket)?;
            let ticket = &ticket.extended(started.elapsed());
            let (call, updates) = (ticket.permit().call(), &running.shared.updates);
            let mut output = |text: &str| updates.send(Update::Output { call, text: text.into() });
            Ok((workspace.run(tool, ticket, &mut output), Vec::new()))
        });
    }

    fn pleas(&self) -> Pleading {
        Pleading { shared: self.shared.clone(), session: self.session }
    }

    fn obey_rules(&self, tool: &Tool, ticket: &Ticket) -> Result<(), CallError> {
        let Tool::Shell { command, .. } = tool else { return Ok(()) };
        let deed = Deed::of_command(command);
        let Ruling::Ask(why) = ticket.permit().rules().judge(&deed).unless_denied()? else {
            return Ok(());
        };
        self.pleas().plead(ticket, Plea::Approval(Aimed { deed, why, picture: None }.into()), None)
    }

    fn carry_out(
        mut self,
        work: impl FnOnce(&mut Self, &Ticket) -> Result<(Finished, Vec<OwnTool>), CallError>,
    ) {
        let ticket = self.ticket.clone();
        let result = guarded(&ticket, || work(&mut self, &ticket)).flatten();
        self.stop.cancel();
        let (finished, own_tools) = result.unwrap_or_else(|error| (error.into(), Vec::new()));
        self.report(ticket.permit().call(), finished, own_tools);
    }

    fn report(&mut self, call: Seq, mut finished: Finished, own_tools: Vec<OwnTool>) {
        if let Some(png) = &finished.png {
            match self.shared.log.store().and_then(|store| store.put_image(self.session, png)) {
                Ok(image) => finished.result.image = Some(image),
                Err(error) => {
                    finished.png = None;
                    self.shared.updates.warn(format!("An image is left out: {error}"));
                }
            }
        }
        self.post(Cause::Finished { call, finished, own_tools });
    }

    fn post(&mut self, cause: Cause) {
        let causes = self.held_back.take().into_iter().chain([cause]);
        self.shared.handle.post(Inbound::Causes(causes.collect()));
    }
}

impl Steps for RunningCall {
    fn begin(
        &mut self,
        action: &str,
        class: Class,
        arguments: String,
    ) -> Result<Ticket, CallError> {
        let of = self.ticket.permit().call();
        self.post(Cause::Step { of, action: action.into(), class, arguments });
        let closed = |_| ErrorCode::ControlStopped.because("the session has closed");
        let permit = self.admissions.recv().map_err(closed)??;
        let stop = self.stop.child_token();
        self.step = Some(stop.clone().drop_guard());
        Ok(self.shared.ticket(permit, stop, self.time))
    }

    fn finish(&mut self, step: Ticket, finished: Finished) {
        self.step = None;
        self.report(step.permit().call(), finished, Vec::new());
    }

    fn finish_with_next(&mut self, step: Ticket, finished: Finished) {
        // A crash must not lose the word that some text was a password.
        if finished.error.is_some() || finished.png.is_some() || !finished.result.secrets.is_empty()
        {
            return self.finish(step, finished);
        }
        self.step = None;
        let call = step.permit().call();
        self.held_back = Some(Cause::Finished { call, finished, own_tools: Vec::new() });
    }
}

/// Turns a panic into a result, so that the call is still answered.
pub fn guarded<T>(ticket: &Ticket, work: impl FnOnce() -> T) -> Result<T, CallError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let error = ErrorCode::Internal.because("agent has a bug here; please report it");
        CallError { sent: ticket.was_sent(), ..error.unanswered() }
    })
}
