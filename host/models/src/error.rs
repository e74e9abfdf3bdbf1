//! What went wrong with a request, and what the person can do about it.

use crate::endpoint::Endpoint;
use crate::retry::Advice;
use agent_core::conversation::{Message, Overflow, Request};
use agent_core::text::one_line;
use serde_json::Value;

const TOO_LONG: &[&str] = &[
    "prompt is too long",
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context limit",
    "context size",
    "context window",
    "maximum model length",
    "maximum number of tokens",
];
const OUT_OF_CREDIT: &[&str] =
    &["enforced_spend_limit_reached", "insufficient_quota", "credit balance"];
const NO_TOOLS: &[&str] = &["does not support tools", "support tool use"];

/// Parts of an error's type or code, with the status that each stands for. Any other is a 500.
const STATUSES: &[(&str, u16)] = &[
    ("invalid", 400),
    ("policy", 400),
    ("data_residency", 400),
    ("authentication", 401),
    ("billing", 402),
    ("permission", 403),
    ("not_found", 404),
    ("request_too_large", 413),
    ("rate_limit", 429),
    ("overloaded", 529),
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}. {next}.")]
pub struct ModelError {
    cause: String,
    next: String,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Lasting,
    /// The same request may work in a moment.
    Passing,
    Overflow(Overflow),
}

/// How one attempt failed.
#[derive(Debug)]
pub enum Fault {
    /// Nothing could be sent.
    Unusable(String),
    Unreachable(String),
    /// The stream stopped or stopped making sense.
    Broken(String),
    Rejected(Rejection),
}

/// An error from the server, as a status or inside a stream.
#[derive(Debug, Default)]
pub struct Rejection {
    pub status: u16,
    pub message: String,
    /// Its types and codes, for machines.
    pub codes: String,
    pub advice: Advice,
}

impl ModelError {
    pub(crate) fn new(cause: impl Into<String>, next: impl Into<String>) -> Self {
        Self { cause: cause.into(), next: next.into(), kind: Kind::Lasting }
    }

    /// What to trim before trying again, if that could help.
    pub fn overflow(&self) -> Option<Overflow> {
        match self.kind {
            Kind::Overflow(overflow) => Some(overflow),
            Kind::Lasting | Kind::Passing => None,
        }
    }

    pub(crate) fn is_passing(&self) -> bool {
        self.kind == Kind::Passing
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }
}

impl Fault {
    pub fn explain(&self, endpoint: &Endpoint, request: &Request) -> ModelError {
        let address = endpoint.address();
        let (cause, (kind, next)) = match self {
            Self::Unusable(cause) => (
                format!("cannot make a request to {address}: {cause}"),
                (Kind::Lasting, "Check the system's certificates and proxy settings".into()),
            ),
            Self::Unreachable(cause) => (
                format!("cannot reach {address}: {cause}"),
                (
                    Kind::Passing,
                    "Check the network and model.base_url, and that the server is running".into(),
                ),
            ),
            Self::Broken(cause) => (
                format!("the reply from {address} broke off: {cause}"),
                (Kind::Passing, "None of it was acted on. Send a message to try again".into()),
            ),
            Self::Rejected(rejection) => (
                format!("{address} answered {}: {}", rejection.status, rejection.message),
                rejection.judge(endpoint, request),
            ),
        };
        // Servers quote the key that they refuse, and this text goes into the log. A short one,
        // such as the "x" that people give a local server, would match ordinary words.
        let secrets = endpoint.key.iter().map(|key| &key.secret).chain(&endpoint.header_secrets);
        let secrets = secrets.filter(|secret| secret.len() >= 8);
        let cause = secrets.fold(cause, |cause, secret| cause.replace(secret, "[the key]"));
        ModelError { cause: one_line(&cause, 600).trim_end_matches('.').into(), next, kind }
    }
}

impl Rejection {
    pub fn from_body(status: u16, body: &[u8]) -> Self {
        let value = serde_json::from_slice(body)
            .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        Self { status, ..Self::from_event(&value) }
    }

    /// An error inside a stream has no status of its own, so it gets the one that it stands for.
    pub fn from_event(event: &Value) -> Self {
        let event = event.get(0).unwrap_or(event);
        let error = event.get("error").filter(|error| !error.is_null()).unwrap_or(event);
        let mut message = error
            .as_str()
            .or(error["message"].as_str())
            .map_or_else(|| error.to_string(), Into::into);
        // OpenRouter says only "Provider returned error", and puts the provider's words here.
        match &error["metadata"]["raw"] {
            Value::Null => {}
            Value::String(raw) => message = format!("{message}: {raw}"),
            raw => message = format!("{message}: {raw}"),
        }
        let codes =
            format!("{} {} {}", error["type"], error["code"], error["details"]["error_code"]);
        let status = match error["code"].as_u64() {
            Some(status @ 400..600) => status as u16,
            _ => STATUSES.iter().find(|(code, _)| codes.contains(code)).map_or(500, |it| it.1),
        };
        let message = if message.trim().is_empty() { "no reason given".into() } else { message };
        Self { status, message, codes, advice: Advice::default() }
    }

    fn judge(&self, endpoint: &Endpoint, request: &Request) -> (Kind, String) {
        let said = format!("{} {}", self.codes, self.message).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
        let mut exchanges = request.messages.iter().filter_map(Message::exchange);
        let has_images = exchanges.any(|exchange| exchange.images().next().is_some());
        let about_content = matches!(self.status, 400 | 404 | 413 | 415 | 422 | 500);

        let (kind, next) = match self.status {
            _ if says(OUT_OF_CREDIT) || self.status == 402 => {
                return (Kind::Lasting, "Add credit or raise the account's spending limit".into());
            }
            400 if says(&["workspace-id", "workspace id", "workspace_id"]) => {
                let next = "Name the key's workspace: agent config set model.headers '{ anthropic-workspace-id = \"wrkspc_…\" }'";
                return (Kind::Lasting, next.into());
            }
            400 if output_crowds_out_history(&said, endpoint) => {
                return (Kind::Lasting, "Lower model.max_output_tokens to under half of that context".into());
            }
            // vLLM speaks of images whenever the prompt of a model that takes them is too long.
            status if has_images && !says(TOO_LONG) && (status == 413 || about_content && says(&["image", "multimodal"])) => {
                return (Kind::Overflow(Overflow::Images), "Choose a model that takes images".into());
            }
            status if status == 413 || about_content && says(TOO_LONG) => {
                let next = "Send a shorter message, give the server a larger context, or lower computer.max_output_bytes";
                return (Kind::Overflow(Overflow::Length), next.into());
            }
            200..400 => (Kind::Lasting, "That is not a stream of a reply. Check model.base_url, which includes the /v1".into()),
            400 | 404 if says(NO_TOOLS) => (Kind::Lasting, "Choose a model that takes tools, or pass --no-tools".into()),
            400 if self.codes.contains("policy") => (Kind::Lasting, "Ask in another way, or start a new session".into()),
            401 | 403 => (Kind::Lasting, match &endpoint.key {
                Some(key) => format!("Check the key in {}, and that it may use this model", key.variable),
                None => "Name the variable that holds the key with `agent config set model.api_key_env NAME`".into(),
            }),
            404 => (Kind::Lasting, format!("Check the model's name ({}), model.provider and model.base_url, which includes the /v1", endpoint.name)),
            400 if says(&["reasoning_effort"]) => (Kind::Lasting, "This model takes tools only with `agent config set model.provider openai`".into()),
            400 if says(&["max_tokens"]) => (Kind::Lasting, "Set model.max_output_tokens to a number that this model allows".into()),
            408 | 409 | 429 | 500.. => (Kind::Passing, match self.advice.after {
                Some(after) => format!("Wait {} seconds, then send a message to try again", after.as_secs().max(1)),
                None => "Wait a moment, then send a message to try again".into(),
            }),
            _ => (Kind::Lasting, "Check the [model] settings, or start a new session".into()),
        };
        match self.advice.should {
            Some(true) => (Kind::Passing, next),
            Some(false) => (Kind::Lasting, next),
            None => (kind, next),
        }
    }
}

/// Dropping history would not help then, and cannot be undone.
fn output_crowds_out_history(said: &str, endpoint: &Endpoint) -> bool {
    let stated = said.split_once("maximum context length is ").map(|(_, rest)| rest);
    let context = stated.and_then(|rest| rest.split(' ').next()?.parse::<u64>().ok());
    context.zip(endpoint.max_output_tokens).is_some_and(|(context, output)| output >= context / 2)
}

/// The innermost error, which is the one that says what happened.
pub fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
