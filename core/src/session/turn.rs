//! The model's turn: a message, a request, its calls in order, and the next request.

use super::context::{Outbox, SessionView, Signal};
use super::job::Job;
use super::{Effect, InstructionsFile, ModelInfo, Problem, Update};
use crate::backend::Features;
use crate::computer::Coordinates;
use crate::conversation::Overflow;
use crate::gate::Offer;
use crate::{
    Caller, Detail, Entry, ErrorCode, Event, Record, Reply, Seq, ToolSpec, TurnEnd, Usage,
    computer, workspace,
};
use std::collections::VecDeque;
use std::fmt::Display;
use std::mem;

/// A model that keeps making calls that cannot run would otherwise go on for ever.
const MAX_REFUSALS_IN_A_ROW: u32 = 25;
/// So would one that loops over calls that work. `model.max_turn_calls` changes it.
const MAX_CALLS: u64 = 2500;

#[derive(Default)]
pub struct ModelTurn {
    /// Each begins a turn of its own.
    messages: VecDeque<String>,
    current: Option<Turn>,
    /// Numbers requests, so that a late reply to an old one is ignored.
    requests: u64,
    tools: Tools,
    /// Recorded with the session's first message.
    instructions: Vec<Entry>,
}

/// What the next request offers. Schemas are built only when that changes.
#[derive(Default)]
struct Tools {
    made_for: (Offer, Features, Coordinates),
    specs: Vec<ToolSpec>,
}

struct Turn {
    model: ModelInfo,
    stage: Stage,
    cancelled: bool,
    calls: u64,
    refusals: u32,
    /// Of the reply that is on its way.
    streamed: String,
    /// The messages before this are to be summarised and dropped, ahead of the next request.
    to_drop: Option<Seq>,
}

#[derive(PartialEq)]
enum Stage {
    Ready,
    Requesting(u64),
    /// One of its calls is waiting or running.
    Calling,
}

pub enum TurnStep {
    /// The history has to be whole before a message is added to it.
    SaveFacts,
    Begin,
    Summarise(Seq),
    Request,
}

impl ModelTurn {
    pub fn is_running(&self) -> bool {
        self.current.is_some()
    }

    pub fn has_messages(&self) -> bool {
        !self.messages.is_empty()
    }

    pub fn take_instructions(&mut self, files: Vec<InstructionsFile>, out: &mut Outbox) {
        for (from, text) in files {
            match text {
                Ok(text) => self
                    .instructions
                    .push(Event::InstructionsRead { from }.with(Detail::Text(text))),
                Err(problem) => out.warn(problem),
            }
        }
    }

    pub fn say(&mut self, text: String) {
        self.messages.push_back(text);
    }

    /// Also drops the messages that wait.
    pub fn cancel(&mut self, out: &mut Outbox) {
        self.messages.clear();
        let Some(turn) = &mut self.current else { return };
        turn.cancelled = true;
        if matches!(turn.stage, Stage::Requesting(_)) {
            turn.stage = Stage::Ready;
            out.effect(Effect::AbortRequest);
        }
        out.signal(Signal::CancelCallsOf(Caller::Model));
    }

    pub fn advance(&mut self, features: Features, view: &SessionView, out: &mut Outbox) {
        let Some(turn) = self.current.as_mut().filter(|turn| turn.stage == Stage::Ready) else {
            return;
        };
        let Turn { cancelled, calls, refusals, .. } = *turn;
        if view.unsaved {
            self.fail("The log cannot be written, so the turn stops here.", out);
        } else if let Some(call) = view.conversation.unanswered().first() {
            turn.stage = Stage::Calling;
            out.signal(Signal::Enqueue(Job::of_model(call.clone(), view).cancelled_if(cancelled)));
        } else if cancelled {
            let text = mem::take(&mut turn.streamed);
            if !text.trim().is_empty() {
                out.fact(turn.reply_entry(Reply { text, ..Reply::default() }, Usage::default()));
            }
            self.end(Event::TurnEnded { how: TurnEnd::Cancelled }.into(), out);
        } else if calls >= view.config.max_turn_calls.unwrap_or(MAX_CALLS) {
            let why = format!(
                "The turn reached its limit on calls ({calls}). Send a message to go on, or raise \
                 model.max_turn_calls."
            );
            self.fail(why, out);
        } else if refusals >= MAX_REFUSALS_IN_A_ROW {
            self.fail(
                format!("{refusals} calls in a row were refused. Say what to do instead."),
                out,
            );
        } else {
            self.tools.update(view.gate.offer(view.ledger), features, turn.model.coordinates);
        }
    }

    pub fn decide(&self, view: &SessionView) -> Option<(TurnStep, Vec<Entry>)> {
        match &self.current {
            // While it connects, which actions the tool has is not known yet.
            Some(turn) if turn.stage == Stage::Ready && !view.is_connecting() => {
                let notice = view.gate.notice(view.ledger, &view.config.workspace);
                let entries =
                    view.conversation.prepare(&turn.model.limits, &self.tools.specs, &notice);
                match turn.to_drop.or_else(|| entries.iter().find_map(dropped_by)) {
                    Some(before) => Some((TurnStep::Summarise(before), Vec::new())),
                    None => Some((TurnStep::Request, entries)),
                }
            }
            Some(_) => None,
            None if view.is.in_flow || view.is.leaving || self.messages.is_empty() => None,
            None if view.unsaved => Some((TurnStep::SaveFacts, Vec::new())),
            None => {
                // A crash or a failed save may have left calls without a result.
                let error =
                    ErrorCode::ControlStopped.because("the turn ended before this call started");
                let left =
                    view.conversation.unanswered().iter().map(|it| Job::of_model(it.clone(), view));
                let message = Event::UserMessage.with(Detail::Text(self.messages.front()?.clone()));
                let instructions =
                    self.instructions.iter().filter(|_| !view.conversation.has_begun());
                let entries = left.map(|job| job.call.refused(&error));
                let entries = entries.chain(instructions.cloned()).chain([message]);
                Some((TurnStep::Begin, entries.collect()))
            }
        }
    }

    pub fn conclude(
        &mut self,
        step: TurnStep,
        committed: Result<&[Record], &Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        match (step, committed) {
            (TurnStep::SaveFacts, Ok(_)) => {}
            (TurnStep::Begin, Ok(_)) => {
                self.messages.pop_front();
                match &view.config.model {
                    Ok(model) => {
                        self.current = Some(Turn::new(model.clone()));
                        out.effect(Effect::BeginTurn);
                    }
                    Err(why) => self.fail(why, out),
                }
            }
            (TurnStep::SaveFacts | TurnStep::Begin, Err(problem)) => {
                self.messages.pop_front();
                self.fail(format!("Not sent: {problem}"), out);
            }
            (step @ (TurnStep::Summarise(_) | TurnStep::Request), Ok(_)) => {
                let Some(turn) = &mut self.current else { return };
                self.requests += 1;
                turn.stage = Stage::Requesting(self.requests);
                turn.to_drop =
                    if let TurnStep::Summarise(before) = step { Some(before) } else { None };
                let request = match turn.to_drop {
                    Some(before) => view.conversation.summary_request(before, &turn.model.limits),
                    None => view.conversation.request(),
                };
                out.effect(Effect::Request { id: self.requests, request });
            }
            (TurnStep::Summarise(_) | TurnStep::Request, Err(problem)) => self.fail(problem, out),
        }
    }

    pub fn streamed(&mut self, request: u64, text: String, out: &mut Outbox) {
        if let Some(turn) = self.requesting(request).filter(|turn| turn.to_drop.is_none()) {
            turn.streamed.push_str(&text);
            out.effect(Effect::Show(Update::Delta(text)));
        }
    }

    pub fn retrying(&mut self, request: u64, why: String, out: &mut Outbox) {
        if let Some(turn) = self.requesting(request) {
            turn.streamed.clear();
            out.effect(Effect::Show(Update::Retrying(why)));
        }
    }

    pub fn replied(
        &mut self,
        request: u64,
        reply: Reply,
        usage: Usage,
        warning: Option<String>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let Some(turn) = self.answered(request) else { return };
        if let Some(before) = turn.to_drop.take() {
            let summary =
                view.conversation.summarised(before, &reply.text, usage, &turn.model.limits);
            return drop_messages(before, summary.filter(|_| warning.is_none()), out);
        }
        let is_final = reply.calls.is_empty();
        out.fact(turn.reply_entry(reply, usage));
        if let Some(warning) = warning {
            self.fail(warning, out);
        } else if is_final {
            self.end(Event::TurnEnded { how: TurnEnd::Completed }.into(), out);
        }
    }

    /// A request that was too large is tried again with less history, while there is some to drop.
    pub fn request_failed(
        &mut self,
        request: u64,
        problem: &Problem,
        overflow: Option<Overflow>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let Some(turn) = self.answered(request) else { return };
        if let Some(before) = turn.to_drop.take() {
            return drop_messages(before, None, out);
        }
        match overflow.and_then(|overflow| view.conversation.recover(overflow)) {
            Some(trim) => {
                turn.to_drop = dropped_by(&trim);
                if turn.to_drop.is_none() {
                    out.fact(trim);
                }
                out.after_save(Effect::Show(Update::Retrying(problem.to_string())));
            }
            None => self.fail(problem, out),
        }
    }

    pub fn call_ended(&mut self, error: Option<ErrorCode>) {
        if let Some(turn) = &mut self.current {
            let refused =
                matches!(error, Some(ErrorCode::NotAuthorized | ErrorCode::InvalidArgument));
            turn.stage = Stage::Ready;
            turn.calls += 1;
            turn.refusals = if refused { turn.refusals + 1 } else { 0 };
        }
    }

    fn requesting(&mut self, request: u64) -> Option<&mut Turn> {
        self.current.as_mut().filter(|turn| turn.stage == Stage::Requesting(request))
    }

    fn answered(&mut self, request: u64) -> Option<&mut Turn> {
        let turn = self.requesting(request)?;
        turn.stage = Stage::Ready;
        turn.streamed.clear();
        Some(turn)
    }

    fn fail(&mut self, why: impl Display, out: &mut Outbox) {
        self.end(
            Event::TurnEnded { how: TurnEnd::Failed }.with(Detail::Text(why.to_string())),
            out,
        );
    }

    fn end(&mut self, ended: Entry, out: &mut Outbox) {
        self.current = None;
        out.signal(Signal::TurnEnded(Caller::Model));
        out.fact(ended);
    }
}

impl Turn {
    fn new(model: ModelInfo) -> Self {
        let (cancelled, calls, refusals, streamed, to_drop) = Default::default();
        Self { model, stage: Stage::Ready, cancelled, calls, refusals, streamed, to_drop }
    }

    fn reply_entry(&self, reply: Reply, usage: Usage) -> Entry {
        let (provider, model) = (self.model.provider.clone(), self.model.name.clone());
        Event::ModelReplied { provider, model, usage }.with(Detail::Reply(reply))
    }
}

impl Tools {
    fn update(&mut self, offer: Offer, features: Features, coordinates: Coordinates) {
        let wanted = (offer, features, coordinates);
        if self.made_for == wanted {
            return;
        }
        let Offer { computer, commands, file_reads, file_writes } = offer;
        self.specs = Vec::from_iter(computer.then(|| coordinates.teach(computer::spec(features))));
        if file_reads {
            self.specs.extend(workspace::specs(commands, file_writes));
        }
        self.made_for = wanted;
    }
}

fn dropped_by(entry: &Entry) -> Option<Seq> {
    match entry.event {
        Event::HistoryTrimmed { messages_before, .. } => {
            Some(messages_before).filter(|it| *it > Seq::ZERO)
        }
        _ => None,
    }
}

fn drop_messages(messages_before: Seq, summary: Option<Entry>, out: &mut Outbox) {
    match summary {
        Some(summary) => out.fact(summary),
        None => {
            out.warn("The model gave no summary, so its older messages are dropped without one.")
        }
    }
    out.fact(Event::HistoryTrimmed { images_before: Seq::ZERO, messages_before });
    // They may have held the trees that later diffs would build on.
    out.effect(Effect::ForgetBaselines);
}
