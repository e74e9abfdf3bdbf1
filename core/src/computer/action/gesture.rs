//! Each kind of input, and what it becomes once its targets are found.

use super::{Aim, Selection};
use crate::CallError;
use crate::backend::{Button, Chord, Input, Modifiers, Node, ScrollUnit, Target, TextFormat};
use crate::computer::tree;

/// An input whose targets are not yet grounded.
#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    Click { aim: Aim, button: Button, count: u8, modifiers: Modifiers },
    Drag { from: Aim, to: Aim, modifiers: Modifiers },
    Scroll { aim: Aim, dx: i32, dy: i32, unit: ScrollUnit },
    Type(String),
    Key(Chord),
    Paste { text: String, format: TextFormat },
    SetValue { aim: Aim, value: String },
    SelectText { aim: Aim, text: String, prefix: String, suffix: String, selection: Selection },
    Perform { aim: Aim, name: String },
}

impl Gesture {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Click { .. } => "click",
            Self::Drag { .. } => "drag",
            Self::Scroll { .. } => "scroll",
            Self::Type(_) => "type",
            Self::Key(_) => "key",
            Self::Paste { .. } => "paste",
            Self::SetValue { .. } => "set_value",
            Self::SelectText { .. } => "select_text",
            Self::Perform { .. } => "perform",
        }
    }

    /// Empty for input that goes wherever the keyboard's focus is.
    pub fn aims(&self) -> Vec<&Aim> {
        match self {
            Self::Click { aim, .. }
            | Self::Scroll { aim, .. }
            | Self::SetValue { aim, .. }
            | Self::SelectText { aim, .. }
            | Self::Perform { aim, .. } => vec![aim],
            Self::Drag { from, to, .. } => vec![from, to],
            Self::Type(_) | Self::Key(_) | Self::Paste { .. } => Vec::new(),
        }
    }

    /// The text that it puts into a field.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Type(text) | Self::Paste { text, .. } | Self::SetValue { value: text, .. } => {
                Some(text)
            }
            _ => None,
        }
    }

    /// What a backend is sent, given how to find each of its aims now.
    pub(in crate::computer) fn ground(
        &self,
        mut target: impl FnMut(&Aim) -> Result<Target, CallError>,
        node: impl Fn(&Aim) -> Result<Node, CallError>,
    ) -> Result<Input, CallError> {
        Ok(match self.clone() {
            Self::Click { aim, button, count, modifiers } => {
                Input::Click { target: target(&aim)?, button, count, modifiers }
            }
            Self::Drag { from, to, modifiers } => {
                Input::Drag { start: target(&from)?, end: target(&to)?, modifiers }
            }
            Self::Scroll { aim, dx, dy, unit } => {
                Input::Scroll { target: target(&aim)?, dx, dy, unit }
            }
            Self::Type(text) => Input::Type(text),
            Self::Key(chord) => Input::Key(chord),
            Self::Paste { text, format } => Input::Paste { text, format },
            Self::SetValue { aim, value } => Input::SetValue { element: node(&aim)?, value },
            Self::SelectText { aim, text, prefix, suffix, selection } => {
                let element = node(&aim)?;
                let (start, end) = tree::range(&element, [&prefix, &text, &suffix], selection)?;
                Input::SelectText { element, start, end }
            }
            Self::Perform { aim, name } => {
                let element = node(&aim)?;
                Input::Perform { name: tree::action(&element, &name)?, element }
            }
        })
    }
}
