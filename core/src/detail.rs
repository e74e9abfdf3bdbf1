//! The part of an event that `agent sessions forget` erases.
//!
//! Stored by position: only ever append variants. JSON is kept as text.

mod encoding;

use crate::facts::{Facts, is_unset};
use crate::{Hash, ToolSpec};
use encoding::as_json;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Detail {
    Text(String),
    Tools(Vec<ToolSpec>),
    Reply(Reply),
    Request(CallRequest),
    Result(CallResult),
    Refusal {
        request: CallRequest,
        text: String,
        #[serde(with = "as_json")]
        facts: Box<Facts>,
    },
    Target(#[serde(with = "as_json")] Box<CallTarget>),
}

/// What became of a record's detail.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// It never had one, or the reader did not ask for it.
    None,
    Present(Detail),
    Forgotten,
    /// Missing, or not what the event's hash says.
    Damaged,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The provider's own JSON for this turn, since signed reasoning must go back unchanged.
    pub raw: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be valid JSON.
    pub arguments: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallRequest {
    /// The model's tool call that this answers. Steps and other callers have none.
    pub tool_call: Option<String>,
    pub arguments: String,
    /// What the person gave as a secret, and this call or an earlier one of its flow enters. It is
    /// masked from here on, whatever field it reaches and whether or not the call runs.
    pub secrets: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallResult {
    /// What the caller is told, an error line included. Nothing reads facts out of it.
    pub text: String,
    pub facts: Box<Facts>,
    pub image: Option<ImageRef>,
    /// The frame that `image` shows.
    pub frame_id: Option<String>,
    /// Where input landed on earlier frames.
    pub marks: Vec<Mark>,
    /// Text that this call put into a password field, for views to mask.
    pub secrets: Vec<String>,
    /// This call as a step of a flow, in JSON, if it can be one.
    pub flow_step: Option<String>,
}

/// What an input would really touch. Like facts, it is stored as JSON and can gain fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallTarget {
    #[serde(skip_serializing_if = "is_unset")]
    pub app: String,
    /// Its title.
    #[serde(skip_serializing_if = "is_unset")]
    pub window: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub role: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub name: String,
}

/// A PNG in the session's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageRef {
    pub hash: Hash,
    pub width: u32,
    pub height: u32,
    pub bytes: u64,
}

/// A point in the pixels of a frame's image.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub frame_id: String,
    pub x: u32,
    pub y: u32,
}
