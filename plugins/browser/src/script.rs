//! The host's scripts: calling them, and what they answer.

use agent_plugin_kit::types::{ErrorCode, Node};
use agent_plugin_kit::{Result, devtools};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A node's identity holds both, so it is all that an input needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub document: u64,
    /// 0 is the document itself.
    pub id: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pulse {
    pub changes: u64,
    pub age_ms: u32,
    pub address: String,
    pub size: (u32, u32),
    pub is_at_work: bool,
    pub is_loading: bool,
    pub has_canvas: bool,
    /// What a press would have reached, had the guard not swallowed it.
    pub blocked: Option<String>,
}

/// The answer of a script that looks for a point or changes something.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub refusal: Option<String>,
    pub why: String,
    pub cover: String,
    pub may_scroll: bool,
    pub x: f64,
    pub y: f64,
    pub is_list: bool,
    pub is_native: bool,
    pub has_moved: bool,
    pub done: bool,
}

pub fn run<T: DeserializeOwned>(document: u64, name: &str, arguments: Value) -> Result<T> {
    let answer = devtools::run_script(document, name, &arguments.to_string())?;
    serde_json::from_str(&answer).map_err(|error| {
        ErrorCode::StructuredStateUnavailable
            .because(format!("the page cannot be read ({error}); observe with show=image"))
    })
}

impl Element {
    pub fn of(node: &Node) -> Self {
        Self { document: node.identity >> 32, id: node.identity as u32 }
    }

    pub fn identity(self) -> u64 {
        self.document << 32 | u64::from(self.id)
    }

    pub fn run<T: DeserializeOwned>(self, name: &str, mut arguments: Value) -> Result<T> {
        if self.id != 0 {
            arguments["id"] = self.id.into();
        }
        run(self.document, name, arguments)
    }
}

impl Outcome {
    pub fn accepted(self) -> Result<Self> {
        Err(match self.refusal.as_deref() {
            None => return Ok(self),
            Some("unsettable") => ErrorCode::NotSettable.because(self.why),
            Some("unselectable") => ErrorCode::NotSelectable.because(self.why),
            Some("covered") => ErrorCode::ActionUnavailable
                .because(format!("{} is in the way; deal with that first", self.cover)),
            Some(_) => ErrorCode::ElementUnavailable
                .because("the element is gone or not showing; observe again"),
        })
    }
}
