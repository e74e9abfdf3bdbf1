//! What an app says about one element. `wit/1.0.0/atspi.wit` documents each field.

use crate::quirks::Toolkit;
use agent_core::backend::Rect;

/// The roles that decide what is read.
pub(crate) mod role {
    pub const COMBO_BOX: u32 = 11;
    pub const DIALOG: u32 = 16;
    pub const FILLER: u32 = 20;
    pub const FRAME: u32 = 23;
    pub const LABEL: u32 = 29;
    pub const LIST: u32 = 31;
    pub const LIST_ITEM: u32 = 32;
    pub const MENU: u32 = 33;
    pub const PANEL: u32 = 39;
    pub const PASSWORD_TEXT: u32 = 40;
    pub const PROGRESS_BAR: u32 = 42;
    pub const SCROLL_BAR: u32 = 48;
    pub const SCROLL_PANE: u32 = 49;
    pub const SEPARATOR: u32 = 50;
    pub const SPIN_BUTTON: u32 = 52;
    pub const TABLE: u32 = 55;
    pub const TABLE_CELL: u32 = 56;
    pub const TERMINAL: u32 = 60;
    pub const TEXT: u32 = 61;
    pub const TREE: u32 = 65;
    pub const TREE_TABLE: u32 = 66;
    pub const UNKNOWN: u32 = 67;
    pub const VIEWPORT: u32 = 68;
    pub const WINDOW: u32 = 69;
    pub const PARAGRAPH: u32 = 73;
    pub const ENTRY: u32 = 79;
    pub const HEADING: u32 = 83;
    pub const TEXT_DOCUMENT: u32 = 94;
    pub const SECTION: u32 = 85;
    pub const FORM: u32 = 87;
    pub const TABLE_ROW: u32 = 90;
    pub const DOCUMENT_WEB: u32 = 95;
    pub const LEVEL_BAR: u32 = 103;
    pub const ARTICLE: u32 = 109;
    pub const LANDMARK: u32 = 110;
    pub const STATIC: u32 = 116;
}

pub(crate) mod state {
    pub const DEFUNCT: u64 = 1 << 6;
    pub const EDITABLE: u64 = 1 << 7;
    /// Enabled and sensitive.
    pub const USABLE: u64 = 1 << 8 | 1 << 24;
    pub const EXPANDABLE: u64 = 1 << 9;
    pub const EXPANDED: u64 = 1 << 10;
    pub const FOCUSED: u64 = 1 << 12;
    pub const MULTI_LINE: u64 = 1 << 17;
    pub const SELECTABLE: u64 = 1 << 22;
    pub const SELECTED: u64 = 1 << 23;
    pub const SHOWING: u64 = 1 << 25;
    pub const TRANSIENT: u64 = 1 << 28;
    pub const VISIBLE: u64 = 1 << 30;
    pub const MANAGES_DESCENDANTS: u64 = 1 << 31;
    const READ_ONLY: u64 = 1 << 43;
    const MULTISELECTABLE: u64 = 1 << 18;
    pub const RESIZABLE: u64 = 1 << 21;
    const OF_WRITER: u64 = MULTI_LINE | MULTISELECTABLE | RESIZABLE;

    /// A state set as it comes over the bus.
    pub fn from_words(words: &[u32]) -> u64 {
        let bits = words.iter().take(2).rev().fold(0, |bits, word| bits << 32 | u64::from(*word));
        // A paragraph that Writer made while it was out of view never says that it has come into it.
        let bits = if bits & OF_WRITER == OF_WRITER { bits | SHOWING | VISIBLE } else { bits };
        // Qt calls a read-only field editable too, and would let it be overwritten.
        if bits & READ_ONLY == 0 { bits } else { bits & !EDITABLE }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interfaces {
    pub action: bool,
    pub text: bool,
    pub editable_text: bool,
    pub value: bool,
    pub selection: bool,
    /// A plugin learns of it only by a part's size.
    pub table: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub object: String,
    pub parent: Option<u32>,
    pub role: u32,
    pub states: u64,
    pub interfaces: Interfaces,
    pub name: String,
    pub description: String,
    pub extents: Option<Rect>,
    pub text: Option<String>,
    pub masked_length: Option<u32>,
    pub number: Option<f64>,
    pub actions: Vec<String>,
    pub labelled_by: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Application {
    pub toolkit: Toolkit,
    pub frames: Vec<Item>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub items: Vec<Item>,
    pub cut: bool,
}

impl Item {
    pub(crate) fn is(&self, state: u64) -> bool {
        self.states & state != 0
    }

    pub(crate) fn path(&self) -> &str {
        split(&self.object).1
    }
}

impl Interfaces {
    pub(crate) fn from_names(names: &[impl AsRef<str>]) -> Self {
        let has = |wanted| {
            names.iter().any(|name| name.as_ref().strip_prefix("org.a11y.atspi.") == Some(wanted))
        };
        Self {
            action: has("Action"),
            text: has("Text"),
            editable_text: has("EditableText"),
            value: has("Value"),
            selection: has("Selection"),
            table: has("Table"),
        }
    }
}

/// An object's bus name and path.
pub(crate) fn split(object: &str) -> (&str, &str) {
    object.split_at(object.find('/').unwrap_or(0))
}

/// Toolkits give an empty size, or the least integer as a position, for what has no place.
pub(crate) fn rect((x, y, width, height): (i32, i32, i32, i32)) -> Option<Rect> {
    let (width, height) = (u32::try_from(width).ok()?, u32::try_from(height).ok()?);
    let placed = x.unsigned_abs().max(y.unsigned_abs()) < 1 << 30;
    (placed && width > 0 && height > 0).then_some(Rect { x, y, width, height })
}
