//! What a call found out or brought about. Flows, the audit and scripts read these facts, and the
//! text that the model gets is rendered from them.
//!
//! They are stored as JSON under the names that `replay --json` shows. So a fact can be added
//! without a new format of the log, and none may change its name, its type or its values.

mod rows;
mod text;

pub use rows::{AppRow, Below, Change, ElementRow, Form, Joint, WindowName, WindowRow};

use crate::backend::InputEffect;
use crate::{CallError, CallTarget, ErrorCode, Retry};
use serde::{Deserialize, Serialize};

/// In the order of the text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    #[serde(skip_serializing_if = "is_unset")]
    pub error: Option<ErrorFacts>,
    /// The backend's own tool that answered.
    #[serde(skip_serializing_if = "is_unset")]
    pub tool: Option<String>,
    /// The frame that the call made, or that it searched.
    #[serde(skip_serializing_if = "is_unset")]
    pub frame_id: Option<String>,
    /// None for a frame of the whole desktop.
    #[serde(skip_serializing_if = "is_unset")]
    pub window: Option<WindowName>,
    #[serde(skip_serializing_if = "is_unset")]
    pub dialog: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub image: Option<ImageSize>,
    /// In a frame of the desktop, the app that keys go to.
    #[serde(skip_serializing_if = "is_unset")]
    pub active: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub count: Option<Count>,
    /// Which step of its batch this was, from 1.
    #[serde(skip_serializing_if = "is_unset")]
    pub step: Option<usize>,
    #[serde(skip_serializing_if = "is_unset")]
    pub waited_ms: Option<u32>,
    #[serde(skip_serializing_if = "is_unset")]
    pub effect: Option<EffectSeen>,
    /// The app says that it is still at work, so the result may not show how that ends.
    #[serde(skip_serializing_if = "is_unset")]
    pub busy: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub steps: Option<StepsDone>,
    #[serde(skip_serializing_if = "is_unset")]
    pub launched: Option<bool>,
    /// None when the elements are a whole tree.
    #[serde(skip_serializing_if = "is_unset")]
    pub tree: Option<TreeDiff>,
    /// How many elements did not fit.
    #[serde(skip_serializing_if = "is_unset")]
    pub trimmed: usize,
    #[serde(skip_serializing_if = "is_unset")]
    pub until: Option<Until>,
    #[serde(skip_serializing_if = "is_unset")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub apps: Vec<AppRow>,
    #[serde(skip_serializing_if = "is_unset")]
    pub windows: Vec<WindowRow>,
    #[serde(skip_serializing_if = "is_unset")]
    pub elements: Vec<ElementRow>,
    /// What a backend says of its own tools, or what one of them answered.
    #[serde(skip_serializing_if = "is_unset")]
    pub output: Vec<String>,
    /// The lines that were read from a document.
    #[serde(skip_serializing_if = "is_unset")]
    pub text: Vec<String>,
    /// Where the document goes on.
    #[serde(skip_serializing_if = "is_unset")]
    pub next_offset: Option<u64>,
    /// The text was cut at its limit, and the rows that it lost are not here either.
    #[serde(skip_serializing_if = "is_unset")]
    pub cut: bool,
    /// Of a command that ran to its end.
    #[serde(skip_serializing_if = "is_unset")]
    pub exit_status: Option<i32>,
    /// What an input was aimed at. The text leaves it out.
    #[serde(skip_serializing_if = "is_unset")]
    pub target: Option<CallTarget>,
}

/// An error as its caller was told it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorFacts {
    pub code: ErrorCode,
    pub action_sent: bool,
    pub retry: Retry,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageSize {
    pub width: u32,
    pub height: u32,
}

/// How many were found, whether or not each has a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    Apps(usize),
    Windows(usize),
    Elements(usize),
    Tools(usize),
    Passages(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectSeen {
    Changed,
    Unchanged,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepsDone {
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TreeDiff {
    Same,
    Diff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    Found,
    Missing,
}

/// Texts that may hold a password.
pub struct Texts<'a> {
    /// Names, titles and values, which the text has in quotes.
    pub quoted: Vec<&'a mut String>,
    /// Messages and output, which may have quotes within them.
    pub free: Vec<&'a mut String>,
}

impl Facts {
    pub fn of_error(error: &CallError) -> Self {
        Self { error: Some(error.into()), ..Self::default() }
    }

    /// It names every field, so that a new fact cannot be left unmasked by oversight.
    pub fn texts(&mut self) -> Texts<'_> {
        let Self {
            error,
            tool,
            window,
            active,
            notes,
            apps,
            windows,
            elements,
            output,
            text,
            target,
            next_offset: _,
            frame_id: _,
            dialog: _,
            image: _,
            count: _,
            step: _,
            waited_ms: _,
            effect: _,
            busy: _,
            steps: _,
            launched: _,
            tree: _,
            trimmed: _,
            until: _,
            cut: _,
            exit_status: _,
        } = self;
        let mut quoted: Vec<_> = tool.iter_mut().chain(active).chain(text).collect();
        let windows = window.iter_mut().chain(windows.iter_mut().map(|row| &mut row.window));
        for WindowName { app, title, url, .. } in windows {
            quoted.extend([app, title].into_iter().chain(url));
        }
        quoted.extend(apps.iter_mut().flat_map(|row| [&mut row.app, &mut row.id]));
        if let Some(CallTarget { app, window, role, name }) = target {
            quoted.extend([app, window, role, name]);
        }
        let mut free: Vec<_> = notes.iter_mut().chain(output).collect();
        free.extend(error.iter_mut().map(|error| &mut error.message));
        for ElementRow { role, name, value, actions, below, .. } in elements {
            quoted.extend([name, value].into_iter().chain(below.iter_mut().map(|it| &mut it.name)));
            free.extend([role].into_iter().chain(actions));
        }
        Texts { quoted, free }
    }
}

impl From<&CallError> for ErrorFacts {
    fn from(error: &CallError) -> Self {
        let message = error.message.clone();
        Self { code: error.code, action_sent: error.sent, retry: error.retry(), message }
    }
}

impl From<InputEffect> for EffectSeen {
    fn from(effect: InputEffect) -> Self {
        match effect {
            InputEffect::Changed => Self::Changed,
            InputEffect::Unchanged => Self::Unchanged,
            InputEffect::Unknown => Self::Unknown,
        }
    }
}

pub(crate) fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[cfg(test)]
mod tests;
