//! A tool call on its way to the gate, and how it ended.

use crate::facts::Facts;
use crate::{CallError, CallRequest, CallResult, Detail, Entry, ErrorCode, Event, Scope, Seq};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A tool as it is offered to a model or an MCP client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub schema: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Caller {
    Model,
    /// A program using a shared grant, by the name that it gave.
    Outside(String),
    Flow,
}

/// What a call is, as far as consent goes. It comes from the call's name and arguments alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Neither sees nor changes anything.
    Inert,
    Observe,
    Input,
    /// Starts an app and looks at it.
    Launch,
    Command,
    ReadFile,
    WriteFile,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub caller: Caller,
    /// One of our own names, since it outlives `forget`. So is `action`.
    pub tool: String,
    pub action: Option<String>,
    pub class: Class,
    pub request: CallRequest,
    pub step_of: Option<Seq>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Done,
    Failed {
        code: ErrorCode,
        sent: bool,
    },
    /// It may have changed something, and nobody can say what.
    Uncertain {
        code: ErrorCode,
    },
}

/// An encoded image that is not stored yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Png {
    pub bytes: Vec<u8>,
    pub width: u32,
    pub height: u32,
}

/// What running a call gave. The runtime stores `png` and names it in `result.image`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finished {
    pub result: CallResult,
    pub png: Option<Png>,
    pub error: Option<CallError>,
}

impl Class {
    /// The desktop scopes that it needs, in the order that they are asked for.
    pub fn desktop_scopes(self) -> &'static [Scope] {
        match self {
            Self::Observe => &[Scope::Capture],
            Self::Input => &[Scope::Control],
            Self::Launch => &[Scope::Capture, Scope::Control],
            Self::Inert | Self::Command | Self::ReadFile | Self::WriteFile => &[],
        }
    }

    pub fn changes_desktop(self) -> bool {
        matches!(self, Self::Input | Self::Launch)
    }

    pub fn is_workspace(self) -> bool {
        matches!(self, Self::Command | Self::ReadFile | Self::WriteFile)
    }
}

impl Call {
    /// The record of this call being answered with `error`, with nothing sent.
    pub fn refused(self, error: &CallError) -> Entry {
        let Self { caller, tool, action, request, step_of, .. } = self;
        let facts = Facts::of_error(error).into();
        Event::CallRefused { caller, tool, action, code: error.code, step_of }
            .with(Detail::Refusal { request, text: error.to_string(), facts })
    }
}

impl Finished {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            result: CallResult { text: text.into(), ..CallResult::default() },
            ..Self::default()
        }
    }

    pub fn outcome(&self) -> Outcome {
        match &self.error {
            None => Outcome::Done,
            Some(error) if error.sent && error.unanswered => {
                Outcome::Uncertain { code: error.code }
            }
            Some(error) => Outcome::Failed { code: error.code, sent: error.sent },
        }
    }
}

impl From<CallError> for Finished {
    fn from(error: CallError) -> Self {
        let (text, facts) = (error.to_string(), Facts::of_error(&error).into());
        let result = CallResult { text, facts, ..CallResult::default() };
        Self { result, png: None, error: Some(error) }
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Model => "model",
            Self::Outside(name) => name,
            Self::Flow => "flow",
        })
    }
}
