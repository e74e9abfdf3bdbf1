//! A call of the tool, once its arguments have been checked.

mod gesture;
pub(super) mod table;

pub use gesture::{Arrangement, Gesture};
pub use table::{ACTIONS, JUDGED_ACTIONS};

use super::quoted;
use crate::Class;
use crate::backend::{CellRange, Delivery, Strategy, Window};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Apps {
        app: Option<String>,
    },
    Windows {
        app: Option<String>,
    },
    Observe {
        selector: Selector,
        show: Option<Show>,
        full: bool,
    },
    Elements {
        frame_id: String,
        query: Option<String>,
    },
    /// It has a frame or names an app.
    Read {
        frame_id: Option<String>,
        selector: Selector,
        reading: Reading,
    },
    Zoom {
        frame_id: String,
        corner: Pixel,
        width: u32,
        height: u32,
    },
    Wait {
        wait: Wait,
        frame_id: Option<String>,
        selector: Selector,
        show: Option<Show>,
    },
    Open {
        opening: Opening,
        show: Option<Show>,
    },
    Input {
        frame_id: String,
        input: Input,
        show: Option<Show>,
    },
    /// Only a batch that starts with `open` has no frame.
    Batch {
        frame_id: Option<String>,
        steps: Vec<Step>,
        show: Option<Show>,
    },
    List {
        tool: Option<String>,
    },
    /// `arguments` is a JSON object.
    Call {
        tool: String,
        arguments: String,
    },
    Handover {
        reason: String,
    },
    RequestAccess,
    Stop {
        reason: Option<String>,
    },
}

/// What to look at. With nothing set it is the whole desktop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    pub app: Option<String>,
    pub pid: Option<u32>,
    pub window_id: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    None,
    Tree,
    Image,
    Both,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    /// As they were given, in JSON, for the record.
    pub arguments: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Input(Input),
    Wait(Wait),
    Open(Opening),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opening {
    App(String),
    /// With no app, in its default one.
    File {
        path: String,
        app: Option<String>,
    },
    /// In a new tab of the session's browser.
    Url(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Never a pixel. None is the window's main content.
    pub aim: Option<Aim>,
    pub query: Option<String>,
    pub range: Option<CellRange>,
    pub offset: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    pub duration_ms: u32,
    pub until: Option<Sign>,
    /// It waits for `until` to go, and not to come.
    pub gone: bool,
}

/// What a wait looks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Never a pixel.
    Target(Aim),
    /// A part of any name, value or title.
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub gesture: Gesture,
    pub strategy: Strategy,
    pub delivery: Delivery,
    /// How often a key is pressed. It is 1 for any other input.
    pub repeat: u32,
    /// Enter follows the value.
    pub submit: bool,
    /// The name of the secret that the gesture's text stands for.
    pub secret: Option<String>,
}

/// A target as the caller names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Aim {
    Element(u32),
    Match(Match),
    Pixel(Pixel),
}

/// A point of a frame's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel {
    pub x: u32,
    pub y: u32,
}

/// An empty name stands for an element that has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Match {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Box<Match>>,
    /// Which of several, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Text,
    CursorBefore,
    CursorAfter,
}

impl Action {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Apps { .. } => "apps",
            Self::Windows { .. } => "windows",
            Self::Observe { .. } => "observe",
            Self::Elements { .. } => "elements",
            Self::Read { .. } => "read",
            Self::Zoom { .. } => "zoom",
            Self::Wait { .. } => "wait",
            Self::Open { .. } => "open",
            Self::Input { input, .. } => input.gesture.name(),
            Self::Batch { .. } => "batch",
            Self::List { .. } => "list",
            Self::Call { .. } => "call",
            Self::Handover { .. } => "handover",
            Self::RequestAccess => "request_access",
            Self::Stop { .. } => "stop",
        }
    }

    /// A batch has the widest class of its steps. `call` itself only looks: the backend's tool is
    /// a step of it, with a class of its own.
    pub fn class(&self) -> Class {
        match self {
            Self::RequestAccess | Self::Stop { .. } => Class::Inert,
            Self::Open { .. } => Class::Launch,
            Self::Input { .. } => Class::Input,
            Self::Batch { steps, .. } => [Class::Launch, Class::Input]
                .into_iter()
                .find(|class| steps.iter().any(|step| step.kind.class() == *class))
                .unwrap_or(Class::Observe),
            Self::Apps { .. }
            | Self::Windows { .. }
            | Self::Observe { .. }
            | Self::Elements { .. }
            | Self::Read { .. }
            | Self::Zoom { .. }
            | Self::Wait { .. }
            | Self::Handover { .. }
            | Self::List { .. }
            | Self::Call { .. } => Class::Observe,
        }
    }
}

impl Input {
    pub fn of(gesture: Gesture) -> Self {
        let (strategy, delivery) = Default::default();
        Self { gesture, strategy, delivery, repeat: 1, submit: false, secret: None }
    }

    /// What a backend must have declared, besides the action.
    pub fn option(&self) -> Option<&'static str> {
        self.gesture.option().or(self.submit.then_some("set_value.submit"))
    }
}

impl Sign {
    pub fn aim(&self) -> Option<&Aim> {
        match self {
            Self::Target(aim) => Some(aim),
            Self::Text(_) => None,
        }
    }
}

impl Selector {
    pub fn is_desktop(&self) -> bool {
        *self == Self::default()
    }

    pub fn names(&self, window: &Window) -> bool {
        self.app.as_ref().is_none_or(|name| window.app.is_called(name))
            && self.pid.is_none_or(|pid| window.app.pid == pid)
            && self.window_id.is_none_or(|id| window.id == id)
    }
}

impl Show {
    pub fn tree(self) -> bool {
        matches!(self, Self::Tree | Self::Both)
    }

    pub fn image(self) -> bool {
        matches!(self, Self::Image | Self::Both)
    }
}

impl StepKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Input(input) => input.gesture.name(),
            Self::Wait(_) => "wait",
            Self::Open(_) => "open",
        }
    }

    pub fn class(&self) -> Class {
        match self {
            Self::Input(_) => Class::Input,
            Self::Wait(_) => Class::Observe,
            Self::Open(_) => Class::Launch,
        }
    }

    /// What a backend must have declared, besides the action.
    pub fn option(&self) -> Option<&'static str> {
        match self {
            Self::Input(input) => input.option(),
            Self::Open(Opening::File { .. }) => Some("open.path"),
            Self::Open(Opening::Url(_)) => Some("open.url"),
            Self::Open(Opening::App(_)) | Self::Wait(_) => None,
        }
    }

    pub fn aims(&self) -> Vec<&Aim> {
        match self {
            Self::Input(input) => input.gesture.aims(),
            Self::Wait(wait) => wait.until.iter().filter_map(Sign::aim).collect(),
            Self::Open(_) => Vec::new(),
        }
    }
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = super::quote::word(self.role.as_deref().unwrap_or("element"));
        write!(f, "{role} {}", quoted(&self.name, 80))?;
        self.within.iter().try_for_each(|outer| write!(f, " within {outer}"))
    }
}
