//! The model's history, as a fold over records.
//!
//! Between two trims it only grows at its end, so a provider can cache it and signed reasoning
//! stays valid. Whatever the records are, [`Conversation::request`] is one that a provider accepts:
//! it starts with the person's side, and every call in it has a result.

mod message;
mod summary;
#[cfg(test)]
mod tests;
mod trim;

pub use message::{
    DATA_MARK, Exchange, Message, Request, SUMMARY_END, SUMMARY_START, SYSTEM, ToolResult,
};
pub use summary::SUMMARISING;
pub use trim::{Limits, Overflow};

use crate::computer::{SentFrames, TOOL, Withheld};
use crate::{
    Caller, Content, Detail, Entry, Event, Outcome, Record, Reply, Seq, ToolCall, ToolSpec,
};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// They open every request.
    instructions: Vec<Message>,
    has_begun: bool,
    /// Of the messages that have been dropped.
    summary: Option<String>,
    history: Vec<(Seq, Message)>,
    frames: SentFrames,
    tools: Vec<ToolSpec>,
    notice: String,
    unanswered: Vec<ToolCall>,
    /// The model's calls that have started and not finished, with their ids and whether they zoom.
    running: Vec<(Seq, String, bool)>,
    /// Messages have been dropped from the start.
    shortened: bool,
    rewritten: bool,
    /// The first message that the latest trim of images changed.
    changed_from: Option<Seq>,
    /// The provider's count of tokens up to a reply, while no trim has followed.
    measured: Option<(Seq, u64)>,
    /// What the person gave as a secret. A connection masks it too, but only for its own life.
    withheld: Withheld,
}

impl Conversation {
    pub fn apply(&mut self, record: &Record) {
        let seq = record.seq;
        if matches!(record.content, Content::Forgotten | Content::Damaged) {
            self.rewritten = true;
        }
        if let Some(Detail::Request(request)) = record.detail() {
            request.secrets.iter().for_each(|secret| self.withheld.learn(secret));
        }
        self.has_begun |= record.event == Event::UserMessage;
        match (&record.event, record.detail()) {
            (Event::SessionForgotten, _) => *self = Self::default(),
            (Event::InstructionsRead { from }, Some(Detail::Text(text))) => {
                self.instructions.push(Message::instructions(*from, text));
            }
            (Event::HistorySummarised { .. }, Some(Detail::Text(text))) => {
                self.summary = Some(text.clone());
            }
            (Event::UserMessage, Some(Detail::Text(text))) => {
                self.abandon_calls();
                self.history.push((seq, Message::user(text)));
            }
            (Event::UserMessage, _) => self.abandon_calls(),
            (Event::Notice, Some(Detail::Text(text))) => self.add_notice(seq, text),
            (Event::Notice, _) => self.notice.clear(),
            (Event::ToolsChanged { .. }, detail) => {
                self.rewritten |= self.history.iter().any(|(_, said)| said.exchange().is_some());
                self.tools = match detail {
                    Some(Detail::Tools(tools)) => tools.clone(),
                    _ => Vec::new(),
                };
            }
            (Event::HistoryTrimmed { images_before, messages_before }, _) => {
                self.trim(*images_before, *messages_before);
            }
            (Event::ModelReplied { provider, model, usage }, detail) => {
                self.abandon_calls();
                self.frames.note_reply();
                // A reply that was cancelled has no count.
                if usage.input > 0 {
                    self.measured = Some((seq, usage.input.saturating_add(usage.output)));
                }
                if let Some(Detail::Reply(reply)) = detail {
                    self.add_reply(seq, provider, model, reply);
                }
            }
            (Event::CallStarted { caller: Caller::Model, step_of: None, action, .. }, detail) => {
                if let Some(id) = self.call_named_by(detail) {
                    self.set_result(&id, ToolResult::interrupted());
                    self.running.push((seq, id, action.as_deref() == Some("zoom")));
                }
            }
            (Event::CallFinished { call, outcome }, detail) => {
                if let Some(at) = self.running.iter().position(|(started, ..)| started == call) {
                    let (_, id, is_a_zoom) = self.running.remove(at);
                    if let Some(Detail::Result(result)) = detail {
                        self.frames.add(result, is_a_zoom);
                    }
                    let is_error = *outcome != Outcome::Done;
                    self.answer(&id, ToolResult::recorded(seq, detail, is_error));
                }
            }
            (Event::CallRefused { caller: Caller::Model, step_of: None, .. }, detail) => {
                if let Some(id) = self.call_named_by(detail) {
                    self.answer(&id, ToolResult::recorded(seq, detail, true));
                }
            }
            _ => {}
        }
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    pub fn frames(&self) -> &SentFrames {
        &self.frames
    }

    /// The calls of the latest reply that have no result yet, in order.
    pub fn unanswered(&self) -> &[ToolCall] {
        &self.unanswered
    }

    /// What to commit and apply before a request, so that it has these tools and this notice and
    /// fits the limits. Usually nothing. A trim of images alone has a `messages_before` of zero.
    pub fn prepare(&self, limits: &Limits, tools: &[ToolSpec], notice: &str) -> Vec<Entry> {
        let mut entries = Vec::new();
        if self.tools != tools {
            let names = tools.iter().map(|tool| tool.name.clone()).collect();
            entries.push(Event::ToolsChanged { names }.with(Detail::Tools(tools.to_vec())));
        }
        if self.notice != notice {
            entries.push(Event::Notice.with(Detail::Text(notice.into())));
        }
        entries.extend(self.trim_to_fit(limits, tools));
        entries
    }

    pub fn request(&self) -> Request {
        let head = self.head();
        let skipped = head.len();
        let anchors = [self.changed_from, self.oldest_with_image()]
            .into_iter()
            .flatten()
            .filter_map(|seq| self.history.iter().rposition(|(at, _)| *at < seq))
            .map(|index| index + skipped)
            .collect();
        let rest = self.history.iter().map(|(_, message)| message.clone());
        Request {
            system: SYSTEM,
            tools: self.tools.clone(),
            messages: head.into_iter().chain(rest).collect(),
            rewritten: self.rewritten,
            anchors,
        }
    }

    /// What goes before the history.
    fn head(&self) -> Vec<Message> {
        let opens_with_reply = matches!(self.history.first(), None | Some((_, Message::Reply(_))));
        let gap = (self.shortened || opens_with_reply).then(Message::gap);
        let summary = self.summary.as_deref().map(Message::summary);
        self.instructions.iter().cloned().chain(gap).chain(summary).collect()
    }

    /// Goes ahead of a message that is waiting for its reply, so the person has the last word.
    fn add_notice(&mut self, seq: Seq, text: &str) {
        text.clone_into(&mut self.notice);
        match self.history.last() {
            Some(&(asked, Message::User(_))) => {
                self.history.insert(self.history.len() - 1, (asked, Message::notice(text)));
            }
            _ => self.history.push((seq, Message::notice(text))),
        }
    }

    /// Providers refuse an empty turn, so one is left out.
    fn add_reply(&mut self, seq: Seq, provider: &str, model: &str, reply: &Reply) {
        if reply.text.trim().is_empty() && reply.calls.is_empty() {
            return;
        }
        self.unanswered = reply.calls.clone();
        let exchange = Exchange {
            provider: provider.into(),
            model: model.into(),
            reply: reply.clone(),
            results: vec![ToolResult::not_run(); reply.calls.len()],
        };
        self.history.push((seq, Message::Reply(Arc::new(exchange))));
    }

    /// Calls run in order, so a record that has lost its detail is about the first one waiting.
    fn call_named_by(&self, detail: Option<&Detail>) -> Option<String> {
        match detail {
            Some(Detail::Request(request) | Detail::Refusal { request, .. }) => {
                request.tool_call.clone()
            }
            _ => self.unanswered.first().map(|call| call.id.clone()),
        }
    }

    fn answer(&mut self, id: &str, mut result: ToolResult) {
        match self.unanswered.iter().any(|call| call.id == id && call.name == TOOL) {
            true => self.withheld.mask_quoted(&mut result.text),
            false => self.withheld.mask(&mut result.text),
        }
        self.set_result(id, result);
        self.unanswered.retain(|call| call.id != id);
    }

    fn set_result(&mut self, id: &str, result: ToolResult) {
        let latest = self.history.iter_mut().rev().find_map(|(_, message)| message.exchange_mut());
        if let Some(exchange) = latest
            && self.unanswered.iter().any(|call| call.id == id)
            && let Some(at) = exchange.reply.calls.iter().position(|call| call.id == id)
        {
            Arc::make_mut(exchange).results[at] = result;
        }
    }

    /// They keep the results that say that they did not run, or did not finish.
    fn abandon_calls(&mut self) {
        self.unanswered.clear();
        self.running.clear();
    }

    fn exchanges(&self) -> impl DoubleEndedIterator<Item = (Seq, &Exchange)> {
        self.history.iter().filter_map(|(seq, message)| Some((*seq, message.exchange()?)))
    }

    fn oldest_with_image(&self) -> Option<Seq> {
        let mut exchanges = self.exchanges();
        exchanges.find(|(_, exchange)| exchange.images().next().is_some()).map(|(seq, _)| seq)
    }
}
