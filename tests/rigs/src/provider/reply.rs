//! What the fake model answers, and how it goes wrong.

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub(super) body: Body,
    pub text: String,
    /// Names and arguments.
    pub(super) calls: Vec<(String, String)>,
    pub(super) stop: Stop,
    pub(super) flow: Flow,
    pub(super) headers: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stop {
    #[default]
    Finished,
    OutOfTokens,
    Refused,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Body {
    #[default]
    Turn,
    Error(u16, String),
    Document(u16, String),
    Events(Vec<String>),
}

/// What happens between a turn's content and the events that close it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Flow {
    #[default]
    Whole,
    Stalled,
    Cut,
    Overloaded,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// A call whose arguments need not be JSON.
    pub fn raw_call(tool: &str, arguments: &str) -> Self {
        Self { calls: vec![(tool.into(), arguments.into())], ..Self::default() }
    }

    /// An HTTP error, in the API's own format.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        Self { body: Body::Error(status, message.into()), ..Self::default() }
    }

    /// Exactly this body, in place of a stream.
    pub fn document(status: u16, body: impl ToString) -> Self {
        Self { body: Body::Document(status, body.to_string()), ..Self::default() }
    }

    /// A stream with exactly this data in its events.
    pub fn events(data: impl IntoIterator<Item = impl ToString>) -> Self {
        let data = data.into_iter().map(|data| data.to_string()).collect();
        Self { body: Body::Events(data), ..Self::default() }
    }

    #[must_use]
    pub fn and_call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls.push((tool.into(), arguments.to_string()));
        self
    }

    /// For an error or a document.
    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    #[must_use]
    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Streams its content, and ends only after `Provider::release`.
    #[must_use]
    pub fn stall(self) -> Self {
        Self { flow: Flow::Stalled, ..self }
    }

    /// Streams its content, and then the stream just ends.
    #[must_use]
    pub fn cut(self) -> Self {
        Self { flow: Flow::Cut, ..self }
    }

    /// Streams its content, and then an error.
    #[must_use]
    pub fn overloaded(self) -> Self {
        Self { flow: Flow::Overloaded, ..self }
    }
}

/// Small fragments, which split words and JSON anywhere. A long text gets about 40.
pub(super) fn fragments(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    chars.chunks((chars.len() / 40).max(7)).map(String::from_iter).collect()
}

/// An event named by its `type`.
pub(super) fn typed(event: Value) -> String {
    format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
}
