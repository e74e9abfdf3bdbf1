//! What passes between a place and the person who watches it or has taken it over.

use crate::backend::{Button, Modifiers, Point, Rect};
use crate::{CallError, Place};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A place's screen, pointer and keyboard.
pub trait Console: Send {
    fn viewer(&self) -> Result<Box<dyn Viewer>, CallError>;

    fn hands(&self) -> Result<Box<dyn Hands>, CallError>;
}

pub trait Viewer: Send {
    /// What has changed, as soon as anything has. The first time, that is everything.
    fn next(&mut self, wait: Duration) -> Result<Sight, CallError>;
}

/// Dropping them lets go of whatever is held down.
pub trait Hands: Send {
    fn handle(&mut self, handling: &Handling) -> Result<(), CallError>;
}

#[derive(Default)]
pub struct Sight {
    pub patch: Option<Patch>,
    pub tabs: Option<Tabs>,
}

/// How things stand for the page that shows a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Watched {
    #[serde(skip)]
    pub place: Place,
    pub driver: Driver,
    /// False while the place is frozen, or not yet started.
    pub is_running: bool,
    /// The step that a call has asked the person to do.
    pub handover: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    Callers,
    /// The person waits for the running call to end.
    Changing,
    Person,
}

/// The latest input of any caller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LastAction {
    pub what: String,
    pub place: Option<Rect>,
}

/// A part of the screen, as PNG or JPEG.
pub struct Patch {
    pub corner: Point,
    pub screen: (u32, u32),
    pub bytes: Vec<u8>,
}

/// What a browser shows besides its page.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tabs {
    /// Each one's id and address, front to back.
    pub all: Vec<(u64, String)>,
    pub dialog: Option<String>,
}

/// What the person does to a place.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Move {
        at: Point,
    },
    Button {
        at: Point,
        button: Button,
        is_down: bool,
        count: u8,
        modifiers: Modifiers,
    },
    /// In pixels.
    Wheel {
        at: Point,
        by: Point,
    },
    /// As the `key` and `keyCode` of a DOM event have it.
    Key {
        name: String,
        code: u16,
        modifiers: Modifiers,
    },
    Text(String),
    Tab(u64),
    Back,
    /// To a page's dialog. None declines it.
    Answer(Option<String>),
}
