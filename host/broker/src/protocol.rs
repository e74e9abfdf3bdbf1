//! What the two ends say. Both are the same version, so this is no public interface.

use agent_core::ErrorCode;
use agent_core::backend::{App, Button, Monitor, Point, Rect};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The broker's first message.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Followed by the socket's path, it makes the binary a broker.
pub const FLAG: &str = "--broker";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Permissions,
    Scene,
    /// One monitor, at this many pixels to a point. Given `only`, everything else is black.
    CaptureMonitor {
        bounds: Rect,
        scale: f32,
        only: Option<Vec<u64>>,
    },
    CaptureWindow(u64),
    /// The process that a click there would reach.
    OwnerAt(Point),
    /// The process that a key would reach.
    FocusOwner,
    /// The character of each key code in the current layout.
    Layout,
    Post(Event),
    Raise(WindowRef),
    /// Puts text of these pasteboard types on the clipboard, keeping what was there.
    Offer(Vec<(String, String)>),
    /// Puts back what was on the clipboard.
    GiveBack,
    /// Stops watching.
    EndCall,
    /// Starts noting a process's accessibility notifications.
    Watch(u32),
    /// Waits at most this many milliseconds for one.
    Notified(u32),
    Read(WindowRef),
    Operate {
        window: u64,
        element: u64,
        operation: Operation,
    },
    FindApp(String),
    Launch(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Done,
    Permissions {
        screen_recording: bool,
        accessibility: bool,
    },
    Scene(Scene),
    /// Blue, green, red and one ignored byte.
    Image {
        width: u32,
        height: u32,
        bytes: Vec<u8>,
    },
    Owner(Option<u32>),
    Layout(Vec<(u16, char)>),
    Notified(bool),
    Elements(Vec<Element>),
    App(App, PathBuf),
}

pub type Answer = Result<Reply, (ErrorCode, String)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    ScreenRecording,
    Accessibility,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub monitors: Vec<Monitor>,
    /// Those on the screen, front to back.
    pub windows: Vec<RawWindow>,
    /// The screen is locked, or the login window or another user has it.
    pub locked: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RawWindow {
    pub id: u64,
    pub app: App,
    pub title: String,
    pub bounds: Rect,
    /// The window server's level. Ordinary windows have 0.
    pub layer: i64,
}

/// The accessibility API has no window ids, so a window is found by its process and place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowRef {
    pub id: u64,
    pub pid: u32,
    pub title: String,
    pub bounds: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Move(Point),
    Button {
        button: Button,
        down: bool,
    },
    /// Positive is right and down.
    Wheel(Point),
    Key {
        code: u16,
        down: bool,
    },
    /// A key that gives this character, whatever the layout.
    Text {
        character: char,
        down: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Element {
    pub id: u64,
    pub parent: Option<u32>,
    pub role: String,
    pub subrole: String,
    pub title: String,
    pub description: String,
    /// The text of the element that labels it, or else its placeholder.
    pub label: String,
    pub text: Option<String>,
    pub number: Option<f64>,
    pub bounds: Option<Rect>,
    pub disabled: bool,
    pub focused: bool,
    pub selected: bool,
    pub expanded: Option<bool>,
    pub settable: bool,
    pub actions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    Perform(String),
    SetText(String),
    SetNumber(f64),
    Focus,
    /// In UTF-16 units.
    Select {
        start: u32,
        length: u32,
    },
}

impl Element {
    pub fn is_secure(&self) -> bool {
        [&self.role, &self.subrole].into_iter().any(|role| role == "AXSecureTextField")
    }
}

impl Request {
    pub fn needs(&self) -> Option<Permission> {
        match self {
            Self::CaptureMonitor { .. } | Self::CaptureWindow(_) => {
                Some(Permission::ScreenRecording)
            }
            Self::OwnerAt(_)
            | Self::Post(_)
            | Self::Raise(_)
            | Self::Read(_)
            | Self::Operate { .. } => Some(Permission::Accessibility),
            _ => None,
        }
    }
}

impl Permission {
    /// The cause and the next step.
    pub fn missing(self) -> &'static str {
        match self {
            Self::ScreenRecording => {
                "Agent lacks the Screen Recording permission; the person can turn it on in System \
                 Settings > Privacy & Security > Screen Recording, then run /computer on again"
            }
            Self::Accessibility => {
                "Agent lacks the Accessibility permission; the person can turn it on in System \
                 Settings > Privacy & Security > Accessibility"
            }
        }
    }
}
