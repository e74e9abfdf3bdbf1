//! Turns a stream into a reply that is safe to act on and to send back.

use super::{anthropic, chat, responses};
use crate::Response;
use crate::error::{Fault, Rejection};
use agent_core::conversation::{Message, Request};
use agent_core::text::one_line;
use agent_core::{Reply, Usage};
use agent_home::settings::Provider;
use serde_json::Value;
use std::collections::HashSet;

/// Of blocks, items or calls in one reply.
const MAX_PARTS: usize = 1000;
/// Of one event, and of a reply's arguments together. Parsed, JSON can take 36 times its size.
const MAX_JSON_BYTES: usize = 4 << 20;

/// One API's events.
pub(super) trait Reader: Send {
    /// Takes an event, and gives the text that it adds for the person to see.
    fn read(&mut self, event: &Value, ending: &mut Ending) -> Result<String, Fault>;
    fn parts(&self) -> usize;
    fn reply(self: Box<Self>) -> Reply;
}

#[derive(Default)]
pub(super) struct Ending {
    pub stop: Option<Stop>,
    /// The provider's own words for why the reply is not whole.
    pub why: String,
    pub usage: Usage,
    /// Nothing more will come.
    pub done: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Whole,
    OutOfTokens,
    OutOfContext,
    Refused,
    OffSchema,
    /// By the server, for a reason that no setting of ours changes.
    Halted,
}

pub struct Assembly {
    reader: Box<dyn Reader>,
    ending: Ending,
    /// LM Studio answers a prompt that is too long with a stream that has nothing in it.
    may_overflow_silently: bool,
    events: usize,
}

impl Assembly {
    pub fn new(provider: Provider) -> Self {
        let reader: Box<dyn Reader> = match provider {
            Provider::Anthropic => Box::<anthropic::Blocks>::default(),
            Provider::OpenAi => Box::<responses::Items>::default(),
            Provider::OpenAiChat => Box::<chat::Deltas>::default(),
        };
        let may_overflow_silently = provider == Provider::OpenAiChat;
        Self { reader, ending: Ending::default(), may_overflow_silently, events: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.ending.done
    }

    /// Takes an event's data, and gives the text that it adds.
    pub fn read(&mut self, data: &str) -> Result<String, Fault> {
        let data = data.trim();
        if data.is_empty() || data == "[DONE]" {
            self.ending.done |= !data.is_empty();
            return Ok(String::new());
        }
        self.events += 1;
        check_size("an event", data.len())?;
        // Skipping it could drop a piece from the middle of a call's arguments.
        let event: Value = serde_json::from_str(data)
            .map_err(|error| Fault::Broken(format!("an event is not JSON ({error})")))?;
        if event["type"] == "error" || !event["error"].is_null() {
            return Err(Fault::Rejected(Rejection::from_event(&event)));
        }
        let text = self.reader.read(&event, &mut self.ending)?;
        if self.reader.parts() > MAX_PARTS {
            return Err(Fault::Broken(format!("it passed the limit of {MAX_PARTS} parts")));
        }
        Ok(text)
    }

    pub fn finish(self, request: &Request) -> Result<Response, Fault> {
        let Ending { stop, why, usage, done } = self.ending;
        let mut reply = self.reader.reply();
        check_size("its calls", reply.calls.iter().map(|call| call.arguments.len()).sum())?;
        let is_empty = reply.text.trim().is_empty() && reply.calls.is_empty();
        let has_ended = stop.map_or(done || self.events == 0, |stop| stop == Stop::Whole);
        let has_history = request.messages.iter().any(|message| message.exchange().is_some());
        // A server that counted the prompt has read it.
        if self.may_overflow_silently && is_empty && has_ended && usage.input == 0 && has_history {
            let message = "an empty reply, as when the prompt is over its context length".into();
            return Err(Fault::Rejected(Rejection {
                status: 400,
                message,
                ..Rejection::default()
            }));
        }
        let stop = stop.or((done && !is_empty).then_some(Stop::Whole));
        let warning = match stop.ok_or_else(|| Fault::Broken("the stream ended early".into()))? {
            Stop::Whole if is_empty => "The model's reply was empty. Send a message to go on.",
            Stop::Whole => {
                mend_calls(&mut reply, request);
                return Ok(Response { reply, usage, warning: None });
            }
            Stop::OutOfContext => {
                let message = "the reply filled the model's context window".into();
                return Err(Fault::Rejected(Rejection {
                    status: 400,
                    message,
                    ..Rejection::default()
                }));
            }
            Stop::OutOfTokens => {
                "The reply was cut off at the limit on its length, so no call in it was run. Ask \
                 the model to go on, or raise model.max_output_tokens."
            }
            Stop::Refused => {
                "The model or its provider refused, so no call was run. Ask in another way, or \
                 start a new session."
            }
            Stop::Halted => "The server stopped the reply, so no call in it was run. Ask again.",
            Stop::OffSchema => {
                "The model's call did not fit the tool's schema and was not run. Ask again."
            }
        };
        let reply = Reply { text: reply.text, ..Reply::default() };
        let warning = match why.trim() {
            "" => warning.into(),
            why => format!("{warning} The reason given: {}", one_line(why, 300)),
        };
        Ok(Response { reply, usage, warning: Some(warning) })
    }
}

fn check_size(what: &str, bytes: usize) -> Result<(), Fault> {
    match bytes {
        ..=MAX_JSON_BYTES => Ok(()),
        _ => Err(Fault::Broken(format!("{what} passed the limit of {} MiB", MAX_JSON_BYTES >> 20))),
    }
}

/// Gives each call arguments, and an id that nothing else in the history has.
fn mend_calls(reply: &mut Reply, request: &Request) {
    let earlier =
        request.messages.iter().filter_map(Message::exchange).flat_map(|past| &past.reply.calls);
    let mut taken: HashSet<String> = earlier.map(|call| call.id.clone()).collect();
    for call in &mut reply.calls {
        if call.id.is_empty() || !taken.insert(call.id.clone()) {
            call.id = format!("call_{:016x}", fastrand::u64(..));
        }
        if matches!(call.arguments.trim(), "" | "null") {
            call.arguments = "{}".into();
        }
    }
}
