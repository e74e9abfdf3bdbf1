//! What a backend reports and takes, in screen coordinates. `wit/` documents each type.

mod features;
mod text;

pub use features::{ActionSet, Features, Readiness};
pub use text::{CellRange, Excerpt, Passage, TextRequest};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct App {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub pid: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WindowKind {
    #[default]
    Normal,
    Dialog,
    Popup,
    Shell,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub id: u64,
    pub app: App,
    pub title: String,
    pub bounds: Rect,
    pub kind: WindowKind,
    pub active: bool,
    pub hidden: bool,
    pub protected: bool,
    /// The app that this is a dialog of, if another process shows it. Only the host sets it.
    pub shown_for: Option<Box<App>>,
    /// Only a browser's tab has one, and a dialog of its page.
    pub url: Option<String>,
}

impl Window {
    /// It takes input of its own, whatever covers it on a desktop.
    pub fn is_a_page(&self) -> bool {
        self.url.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    pub bounds: Rect,
    pub scale: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Desktop {
    pub monitors: Vec<Monitor>,
    /// Front to back.
    pub windows: Vec<Window>,
    pub locked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct States {
    pub focused: bool,
    pub selected: bool,
    pub checked: bool,
    pub mixed: bool,
    pub checkable: bool,
    pub disabled: bool,
    pub expanded: bool,
    pub collapsed: bool,
    pub editable: bool,
    pub multi_line: bool,
    pub password: bool,
    pub modal: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    pub identity: u64,
    pub handle: String,
    pub parent: Option<u32>,
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    pub states: States,
    pub bounds: Option<Rect>,
    pub actions: Vec<String>,
    pub hints: Hints,
}

impl Node {
    /// It is named by its address, such as `C280`, and has what it shows as its value.
    pub fn is_a_sheet_cell(&self) -> bool {
        let digits = self.name.trim_start_matches(|it: char| it.is_ascii_uppercase());
        self.role == "cell"
            && self.value.is_some()
            && (1..self.name.len()).contains(&digits.len())
            && digits.bytes().all(|it| it.is_ascii_digit())
    }
}

/// What a backend may add about a node. `wit/2.0.0/types.wit` documents each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub same_line: bool,
    pub joined: bool,
    pub spaced: bool,
    pub more_above: bool,
    pub more_below: bool,
    pub mute: bool,
    pub finds_text: bool,
    pub covered_by: Option<String>,
    pub below: Vec<String>,
    pub checked_below: Vec<String>,
    pub aliases: Vec<String>,
    pub submits: Option<String>,
    pub origin: Option<String>,
    /// Only the host sets it. No backend knows such a node, so input goes to its place.
    pub from_pixels: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub note: Option<String>,
    /// The app says that the window's content is on its way, as while a page loads.
    pub busy: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "a call has one or two, and none is kept")]
pub enum Target {
    Point(Point),
    Element(Node),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Modifiers {
    pub shift: bool,
    pub control: bool,
    pub alt: bool,
    pub super_key: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScrollUnit {
    WheelSteps,
    Pages,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Character(char),
    /// An X keysym name.
    Named(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Modifiers,
    pub key: Option<Key>,
    pub hold_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextFormat {
    #[default]
    Text,
    Markdown,
    Html,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "a call has one or two, and none is kept")]
pub enum Input {
    Click {
        target: Target,
        button: Button,
        count: u8,
        modifiers: Modifiers,
    },
    Drag {
        start: Target,
        via: Vec<Point>,
        end: Target,
        modifiers: Modifiers,
    },
    Scroll {
        target: Target,
        dx: i32,
        dy: i32,
        unit: ScrollUnit,
        modifiers: Modifiers,
    },
    Type(String),
    Key(Chord),
    Paste {
        text: String,
        format: TextFormat,
    },
    SetValue {
        element: Node,
        value: String,
    },
    SelectText {
        element: Node,
        start: u32,
        end: u32,
    },
    Perform {
        element: Node,
        name: String,
    },
    /// Any other action. It reaches a backend with no change to the WIT or to its adapters.
    Named {
        action: &'static str,
        targets: Vec<Target>,
        arguments: Vec<(&'static str, Argument)>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Flag(bool),
    Integer(i64),
    Text(String),
    Texts(Vec<String>),
    Points(Vec<Point>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Auto,
    Accessibility,
    Event,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    #[default]
    Auto,
    Background,
    Foreground,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settle {
    pub first_ms: u32,
    pub quiet_ms: u32,
    pub cap_ms: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActRequest {
    pub window: Option<Window>,
    pub input: Input,
    pub strategy: Strategy,
    pub delivery: Delivery,
    pub settle: Settle,
    pub then_capture: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputEffect {
    Changed,
    Unchanged,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Acted {
    pub effect: InputEffect,
    pub background: bool,
    /// The input was not sent: its target was scrolled into view or focused, and must be aimed at again.
    pub only_prepared: bool,
    /// Work that the input began has outlasted the wait for it.
    pub busy: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Desktop,
    Window(Window),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnTool {
    pub name: String,
    pub description: String,
    pub schema: String,
    pub denied: Option<String>,
}

impl Input {
    /// The action that a backend must declare to be sent this.
    pub fn action(&self) -> &'static str {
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
            Self::Named { action, .. } => action,
        }
    }

    /// What it asks beyond its plain action. A backend must declare each of these too.
    pub fn options(&self) -> Vec<(&'static str, Argument)> {
        Vec::from_iter(match self {
            Self::Click { button: Button::Back | Button::Forward, .. } => {
                Some(("side_button", Argument::Flag(true)))
            }
            Self::Click { count: 3, .. } => Some(("triple", Argument::Flag(true))),
            Self::Drag { via, .. } if !via.is_empty() => {
                Some(("via", Argument::Points(via.clone())))
            }
            Self::Scroll { modifiers, .. } if *modifiers != Modifiers::default() => {
                Some(("modifiers", Argument::Texts(modifiers.names())))
            }
            _ => None,
        })
    }
}

impl Modifiers {
    pub fn names(self) -> Vec<String> {
        let Self { shift, control, alt, super_key } = self;
        let all = [(control, "ctrl"), (alt, "alt"), (shift, "shift"), (super_key, "super")];
        all.into_iter().filter(|(held, _)| *held).map(|(_, name)| name.into()).collect()
    }
}

impl Chord {
    /// As the `key` action takes it, such as `ctrl+s`.
    pub fn spelled(&self) -> String {
        let mut parts = self.modifiers.names();
        parts.extend(self.key.as_ref().map(|key| match key {
            Key::Character(' ') => "space".into(),
            Key::Character(character) => character.to_string(),
            Key::Named(name) => name.clone(),
        }));
        parts.join("+")
    }
}

impl Rect {
    pub fn right(&self) -> i64 {
        i64::from(self.x) + i64::from(self.width)
    }

    pub fn bottom(&self) -> i64 {
        i64::from(self.y) + i64::from(self.height)
    }

    pub fn contains(&self, point: Point) -> bool {
        (i64::from(self.x)..self.right()).contains(&point.x.into())
            && (i64::from(self.y)..self.bottom()).contains(&point.y.into())
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let width = u32::try_from(self.right().min(other.right()) - i64::from(x)).ok()?;
        let height = u32::try_from(self.bottom().min(other.bottom()) - i64::from(y)).ok()?;
        (width > 0 && height > 0).then_some(Self { x, y, width, height })
    }
}

impl App {
    /// Whether `name` is one of this app's whole names, in any letter case.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut names = [&self.id, &self.name].into_iter().chain(&self.aliases);
        !name.is_empty() && names.any(|own| own.to_lowercase() == name)
    }
}
