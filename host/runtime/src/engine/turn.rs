//! The model's turn: a request, its calls in order, and the next request.

use super::calls::Job;
use super::{Engine, Message};
use crate::Update;
use agent_computer::Computer;
use agent_core::{
    Caller, Detail, Entry, ErrorCode, Event, Finished, Reply, Seq, ToolSpec, TurnEnd, Usage,
    computer, workspace,
};
use agent_models::{Model, ModelError, Progress, Response};
use agent_store::StoreError;
use std::mem;
use tokio::task::AbortHandle;

/// A model that keeps making calls that cannot run would otherwise go on for ever.
const MAX_REFUSALS_IN_A_ROW: u32 = 25;
/// So would one that loops over calls that work. `model.max_turn_calls` changes it.
const MAX_CALLS: u64 = 2500;

pub struct Turn {
    pub cancelled: bool,
    model: Model,
    request: Option<(u64, AbortHandle)>,
    /// One of its calls is waiting or running.
    calling: bool,
    calls: u64,
    refusals: u32,
    /// Of the reply that is on its way.
    streamed: String,
}

impl Engine {
    pub(super) fn advance_turn(&mut self) -> bool {
        let Some(turn) = &mut self.turn else { return self.begin_turn() };
        if turn.calling || turn.request.is_some() {
            return false;
        }
        let Turn { cancelled, calls, refusals, .. } = *turn;
        if self.journal.has_unsaved() {
            self.fail_turn("The log cannot be written, so the turn stops here.".into());
        } else if let Some(call) = self.journal.conversation.unanswered().first() {
            turn.calling = true;
            self.waiting.push_back(Job::of_model(call.clone()));
        } else if cancelled {
            let text = mem::take(&mut turn.streamed);
            let said = (!text.trim().is_empty())
                .then(|| turn.reply_entry(Reply { text, ..Reply::default() }, Usage::default()));
            self.record(said.into_iter().collect());
            self.end_turn(Event::TurnEnded { how: TurnEnd::Cancelled }.into());
        } else if calls >= self.config.settings.model.max_turn_calls.unwrap_or(MAX_CALLS) {
            self.fail_turn(format!(
                "The turn reached its limit on calls ({calls}). Send a message to go on, or raise \
                 model.max_turn_calls."
            ));
        } else if refusals >= MAX_REFUSALS_IN_A_ROW {
            self.fail_turn(format!(
                "{refusals} calls in a row were refused. Say what to do instead."
            ));
        } else if self.is_connecting() {
            // Which actions the tool has is not known yet.
            return false;
        } else if let Err(error) = self.send_request() {
            self.fail_turn(error.to_string());
        }
        true
    }

    fn begin_turn(&mut self) -> bool {
        if self.flow.is_some() || self.leaving.is_some() {
            return false;
        }
        let Some(text) = self.messages.pop_front() else { return false };
        let recorded = self.record_message(text).map_err(|error| format!("Not sent: {error}"));
        match recorded.and_then(|()| self.config.model.clone()) {
            Ok(model) => self.turn = Some(Turn::new(model)),
            Err(why) => self.fail_turn(why),
        }
        true
    }

    /// First answers the calls that a crash or a failed save left without a result.
    fn record_message(&mut self, text: String) -> Result<(), StoreError> {
        self.journal.commit(|_| Vec::new())?;
        let error = ErrorCode::ControlStopped.because("the turn ended before this call started");
        let left = self.journal.conversation.unanswered().iter().cloned().map(Job::of_model);
        let mut entries: Vec<Entry> = left.map(|job| job.call.refused(&error)).collect();
        entries.push(Event::UserMessage.with(Detail::Text(text)));
        self.journal.commit(|_| entries.clone()).map(drop)
    }

    fn send_request(&mut self) -> Result<(), StoreError> {
        let Some(model) = self.turn.as_ref().map(|turn| turn.model.clone()) else { return Ok(()) };
        let notice = self.gate.notice(self.ledger(), &self.workspace_name());
        self.change_history(self.journal.conversation.prepare(
            &model.limits(),
            &self.tools(),
            &notice,
        ))?;
        let (request, handle) = (self.next_serial(), self.handle.clone());
        let (history, images) = (self.journal.conversation.request(), self.journal.images());
        let task = self.runtime.spawn(async move {
            let progress = |progress| handle.post(Message::Streamed { request, progress });
            let result = model.respond(history, images, progress).await;
            handle.post(Message::Replied { request, result });
        });
        if let Some(turn) = &mut self.turn {
            turn.request = Some((request, task.abort_handle()));
        }
        Ok(())
    }

    fn tools(&self) -> Vec<ToolSpec> {
        let offer = self.gate.offer(self.ledger());
        let mut tools = Vec::from_iter(offer.computer.then(|| computer::spec(self.features())));
        if offer.file_reads {
            tools.extend(workspace::specs(offer.commands, offer.file_writes));
        }
        tools
    }

    fn change_history(&mut self, entries: Vec<Entry>) -> Result<(), StoreError> {
        let records = self.journal.commit(|_| entries.clone())?;
        let drops_messages = |event: &Event| {
            matches!(event, Event::HistoryTrimmed { messages_before: Seq(1..), .. })
        };
        if records.iter().any(|record| drops_messages(&record.event)) {
            self.tell_computer(Computer::forget_baselines);
        }
        Ok(())
    }

    pub(super) fn streamed(&mut self, request: u64, progress: Progress) {
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.awaits(request)) else { return };
        self.updates.send(match progress {
            Progress::Delta(text) => {
                turn.streamed.push_str(&text);
                Update::Delta(text)
            }
            Progress::Retrying(why) => {
                turn.streamed.clear();
                Update::Retrying(why)
            }
        });
    }

    pub(super) fn replied(&mut self, request: u64, result: Result<Response, ModelError>) {
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.awaits(request)) else { return };
        turn.request = None;
        turn.streamed.clear();
        let Response { reply, usage, warning } = match result {
            Ok(response) => response,
            Err(error) => return self.recover(&error),
        };
        let is_final = reply.calls.is_empty();
        let entry = turn.reply_entry(reply, usage);
        self.record(vec![entry]);
        if let Some(warning) = warning {
            self.fail_turn(warning);
        } else if is_final {
            self.end_turn(Event::TurnEnded { how: TurnEnd::Completed }.into());
        }
    }

    /// A request that was too large is tried again with less history, while there is some to drop.
    fn recover(&mut self, error: &ModelError) {
        let trim =
            error.overflow().and_then(|overflow| self.journal.conversation.recover(overflow));
        match trim.map(|trim| self.change_history(vec![trim])) {
            Some(Ok(())) => self.updates.send(Update::Retrying(error.to_string())),
            Some(Err(unsaved)) => self.fail_turn(unsaved.to_string()),
            None => self.fail_turn(error.to_string()),
        }
    }

    pub(super) fn model_call_ended(&mut self, finished: &Finished) {
        use ErrorCode::{InvalidArgument, NotAuthorized};
        let code = finished.error.as_ref().map(|error| error.code);
        if let Some(turn) = &mut self.turn {
            turn.calling = false;
            turn.calls += 1;
            let refused = matches!(code, Some(NotAuthorized | InvalidArgument));
            turn.refusals = if refused { turn.refusals + 1 } else { 0 };
        }
    }

    pub(super) fn cancel_turn(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        turn.cancelled = true;
        if let Some((_, task)) = turn.request.take() {
            task.abort();
        }
        self.stop_calls_of(&Caller::Model);
        self.withdraw_prompt_of_work();
    }

    pub(super) fn set_model(&mut self, name: &str) {
        if !name.is_empty() {
            self.config.use_model(name);
        }
        match &self.config.model {
            Ok(model) => {
                self.updates.info(format!("The model is {} ({}).", model.name(), model.provider()))
            }
            Err(why) => self.updates.warn(why),
        }
    }

    fn fail_turn(&mut self, why: String) {
        self.end_turn(Event::TurnEnded { how: TurnEnd::Failed }.with(Detail::Text(why)));
    }

    fn end_turn(&mut self, ended: Entry) {
        self.turn = None;
        self.end_turn_of(&Caller::Model);
        match self.journal.has_unsaved() {
            true => self.journal.hold(vec![ended]),
            false => _ = self.record(vec![ended]),
        }
    }
}

impl Turn {
    fn new(model: Model) -> Self {
        let streamed = String::new();
        Self {
            cancelled: false,
            model,
            request: None,
            calling: false,
            calls: 0,
            refusals: 0,
            streamed,
        }
    }

    fn reply_entry(&self, reply: Reply, usage: Usage) -> Entry {
        let (provider, model) = (self.model.provider().into(), self.model.name().into());
        Event::ModelReplied { provider, model, usage }.with(Detail::Reply(reply))
    }

    fn awaits(&self, request: u64) -> bool {
        self.request.as_ref().is_some_and(|(awaited, _)| *awaited == request)
    }
}
