//! The three APIs' formats: a request into JSON, and a stream of events into a reply.

mod anthropic;
mod assembly;
mod chat;
mod responses;
#[cfg(test)]
mod tests;

pub use assembly::Assembly;

use crate::Images;
use crate::endpoint::Endpoint;
use agent_core::conversation::{Exchange, Request, ToolResult};
use agent_core::{ToolCall, ToolSpec};
use agent_home::settings::Provider;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The shortest limit on a call's id among the providers.
const LONGEST_ID: usize = 40;
const LONGEST_NAME: usize = 64;

/// Something that is sent by default, and that older models and some gateways refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// Signed reasoning, with no leave to drop it. It can go stale with no event to say so: an
    /// upgrade changes the system prompt, or a stored image is lost.
    StrictSignatures,
    BindingControls,
    Thinking,
    EncryptedReasoning,
    OriginalDetail,
    StreamUsage,
    /// OpenRouter caches for Anthropic's models only if it is asked to.
    CacheMark,
    /// Through OpenRouter there is no way to say that stale signatures may be dropped.
    EchoedReasoning,
}

pub struct Prompt<'a> {
    pub endpoint: &'a Endpoint,
    pub request: &'a Request,
    pub images: &'a Images,
    pub refused: &'a [Extra],
}

/// A past call in a form that any server takes back, whatever the model wrote.
struct PastCall<'a> {
    id: String,
    name: String,
    /// A JSON object.
    arguments: &'a str,
    result: &'a ToolResult,
}

impl Extra {
    /// Those that a server's complaint may be about.
    pub fn named_in(provider: Provider, complaint: &str) -> impl Iterator<Item = Self> {
        let signs: &[(&str, Self)] = match provider {
            Provider::Anthropic => &[
                ("signature", Self::StrictSignatures),
                ("block_binding", Self::BindingControls),
                ("anthropic-beta", Self::BindingControls),
                ("thinking", Self::Thinking),
            ],
            Provider::OpenAi => {
                &[("encrypted", Self::EncryptedReasoning), ("original", Self::OriginalDetail)]
            }
            Provider::OpenAiChat => &[
                ("stream_options", Self::StreamUsage),
                ("cache_control", Self::CacheMark),
                ("`thinking` block", Self::EchoedReasoning),
            ],
        };
        let complaint = complaint.to_lowercase();
        signs.iter().filter(move |(sign, _)| complaint.contains(sign)).map(|(_, extra)| *extra)
    }
}

impl Prompt<'_> {
    /// The body, and the beta feature that it needs.
    pub fn encode(&self) -> (Value, Option<&'static str>) {
        match self.endpoint.provider {
            Provider::Anthropic => anthropic::encode(self),
            Provider::OpenAi => (responses::encode(self), None),
            Provider::OpenAiChat => (chat::encode(self), None),
        }
    }

    fn allows(&self, extra: Extra) -> bool {
        !self.refused.contains(&extra)
    }

    /// Reasoning and signatures mean something only to the model that made them.
    fn is_own(&self, exchange: &Exchange) -> bool {
        exchange.provider == self.endpoint.provider.name() && exchange.model == self.endpoint.name
    }

    /// The turn as this model sent it. None for another's, which is rebuilt from its text and calls.
    fn raw(&self, exchange: &Exchange) -> Option<Value> {
        self.is_own(exchange).then(|| serde_json::from_str(&exchange.reply.raw).ok())?
    }

    fn calls<'e>(&self, exchange: &'e Exchange) -> Vec<PastCall<'e>> {
        let own = self.is_own(exchange);
        let past = |(call, result): (&'e ToolCall, _)| {
            let is_object =
                serde_json::from_str(&call.arguments).is_ok_and(|it: Value| it.is_object());
            PastCall {
                id: if own || is_plain(&call.id, LONGEST_ID) {
                    call.id.clone()
                } else {
                    plain_id(&call.id)
                },
                name: if is_plain(&call.name, LONGEST_NAME) { &call.name } else { "unknown_tool" }
                    .into(),
                arguments: if is_object { &call.arguments } else { "{}" },
                result,
            }
        };
        exchange.calls().map(past).collect()
    }

    fn base64(&self, result: &ToolResult) -> Option<String> {
        Some(BASE64_STANDARD.encode((self.images)(result.image.as_ref()?)?))
    }

    fn data_url(&self, result: &ToolResult) -> Option<String> {
        Some(format!("data:image/png;base64,{}", self.base64(result)?))
    }

    /// Some servers refuse an empty list.
    fn add_tools(&self, body: &mut Value, describe: impl Fn(&ToolSpec, Value) -> Value) {
        let tools = self.request.tools.iter().map(|tool| {
            describe(
                tool,
                serde_json::from_str(&tool.schema).unwrap_or_else(|_| json!({"type": "object"})),
            )
        });
        if !self.request.tools.is_empty() {
            body["tools"] = tools.collect();
        }
    }
}

fn is_plain(word: &str, longest: usize) -> bool {
    (1..=longest).contains(&word.len())
        && word.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c))
}

fn plain_id(id: &str) -> String {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    format!("call_{:016x}", hasher.finish())
}

/// A field that should be a string; empty if it is anything else.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// Adds a fragment to a string field of an object, making the field if need be.
fn append(field: &mut Value, fragment: &str) {
    match field {
        Value::String(text) => text.push_str(fragment),
        _ => *field = fragment.into(),
    }
}

/// Most servers send arguments as JSON in a string, and some as JSON itself.
fn arguments_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
