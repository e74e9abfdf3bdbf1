//! AT-SPI's roles, states and actions in the vocabulary that every backend shares.

use crate::quirks::BOILERPLATE;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::States;

pub const ACTIVE: u64 = 1 << 1;
pub const BUSY: u64 = 1 << 3;
pub const CHECKED: u64 = 1 << 4;
pub const EDITABLE: u64 = 1 << 7;
const ENABLED: u64 = 1 << 8;
pub const EXPANDABLE: u64 = 1 << 9;
pub const EXPANDED: u64 = 1 << 10;
pub const FOCUSABLE: u64 = 1 << 11;
pub const FOCUSED: u64 = 1 << 12;
pub const HORIZONTAL: u64 = 1 << 14;
pub const MODAL: u64 = 1 << 16;
pub const MULTI_LINE: u64 = 1 << 17;
pub const PRESSED: u64 = 1 << 20;
pub const SELECTABLE: u64 = 1 << 22;
pub const SELECTED: u64 = 1 << 23;
pub const SENSITIVE: u64 = 1 << 24;
pub const SHOWING: u64 = 1 << 25;
pub const TRANSIENT: u64 = 1 << 28;
pub const VISIBLE: u64 = 1 << 30;
pub const INDETERMINATE: u64 = 1 << 32;
pub const IS_DEFAULT: u64 = 1 << 39;
pub const CHECKABLE: u64 = 1 << 41;
pub const HAS_POPUP: u64 = 1 << 42;
const READ_ONLY: u64 = 1 << 43;

const CHECK_MENU_ITEM: u32 = 8;
pub const DATE_EDITOR: u32 = 12;
pub const DIRECTORY_PANE: u32 = 17;
pub const FILLER: u32 = 20;
pub const INTERNAL_FRAME: u32 = 28;
pub const LABEL: u32 = 29;
const MENU: u32 = 33;
const PASSWORD_TEXT: u32 = 40;
pub const POPUP_MENU: u32 = 41;
const RADIO_MENU_ITEM: u32 = 45;
pub const ROOT_PANE: u32 = 46;
const WINDOW: u32 = 69;
pub const PARAGRAPH: u32 = 73;
pub const ENTRY: u32 = 79;
pub const PAGE: u32 = 84;
pub const SPREADSHEET: u32 = 92;
pub const TEXT_DOCUMENT: u32 = 94;
pub const WEB_DOCUMENT: u32 = 95;
pub const STATIC: u32 = 116;

pub trait Facts {
    fn is(&self, state: u64) -> bool;
    /// The role's shared name.
    fn kind(&self) -> &'static str;
    fn is_password(&self) -> bool;
    /// For a top-level frame: whether it is a menu or the like.
    fn is_popup(&self) -> bool;
    /// Whether it is a spreadsheet's cell, which is named by its place and made anew for each read.
    fn is_a_sheet_cell(&self) -> bool;
    fn is_checked(&self) -> bool;
    /// Whether it takes a click. One that is only read-only does.
    fn is_enabled(&self) -> bool;
    /// Whether the person could type into it.
    fn takes_text(&self) -> bool;
    fn shared_states(&self) -> States;
    /// The actions worth offering to a model.
    fn offered_actions(&self) -> Vec<String>;
    /// The position of the first of these actions that it has.
    fn action(&self, names: &[&str]) -> Option<u32>;
}

impl Facts for Item {
    fn is(&self, state: u64) -> bool {
        self.states & state != 0
    }

    fn kind(&self) -> &'static str {
        match self.role {
            2 | 101 => "alert",
            3 => "spinner",
            5 => "calendar",
            6 | 13 => "canvas",
            7 => "checkbox",
            CHECK_MENU_ITEM | 35 | RADIO_MENU_ITEM | 59 => "menu item",
            // A chooser is a dialog only if it is not inside one.
            9 | 19 | 22 if self.parent.is_some() => "group",
            9 | 16 | 19 | 22 => "dialog",
            10 | 57 => "column header",
            11 => "combo box",
            DATE_EDITOR => super::dates::ROLE,
            23 | WINDOW => "window",
            26 | 27 => "image",
            29 | 81 | 116 => "label",
            31 | 98 => "list",
            32 => "list item",
            MENU | POPUP_MENU => "menu",
            34 => "menu bar",
            37 => "tab",
            38 => "tab list",
            PASSWORD_TEXT => "entry",
            42 | 103 => "progress bar",
            43 | 129 => "button",
            44 => "radio button",
            47 | 58 => "row header",
            48 => "scroll bar",
            49 => "scroll area",
            50 => "separator",
            15 | 51 => "slider",
            52 => "spin button",
            54 => "status bar",
            55 | 66 => "table",
            56 => "cell",
            60 => "terminal",
            61 | 79 if self.is(MULTI_LINE) => "text area",
            61 | 79 => "entry",
            62 if self.action(&["toggle"]).is_some() => "switch",
            62 => "toggle button",
            63 => "toolbar",
            64 => "tooltip",
            65 => "tree",
            82 | 92..=96 => "document",
            83 => "heading",
            88 => "link",
            90 => "row",
            91 => "tree item",
            130 => "switch",
            // A part of a page that can be edited.
            _ if self.is(EDITABLE) && self.is(MULTI_LINE) => "text area",
            _ => "group",
        }
    }

    fn is_password(&self) -> bool {
        self.role == PASSWORD_TEXT
    }

    fn is_popup(&self) -> bool {
        matches!(self.role, WINDOW | MENU | POPUP_MENU)
    }

    fn is_a_sheet_cell(&self) -> bool {
        self.kind() == "cell" && self.is(TRANSIENT) && self.actions.is_empty()
    }

    fn is_checked(&self) -> bool {
        self.is(CHECKED | PRESSED)
    }

    fn is_enabled(&self) -> bool {
        self.is(SENSITIVE | ENABLED) || self.is(READ_ONLY) && self.is(FOCUSABLE)
    }

    fn takes_text(&self) -> bool {
        self.is(EDITABLE) && self.is_enabled()
    }

    fn shared_states(&self) -> States {
        let kind = self.kind();
        let checkable = matches!(kind, "checkbox" | "radio button" | "switch")
            || matches!(self.role, CHECK_MENU_ITEM | RADIO_MENU_ITEM)
            || self.is(CHECKABLE)
            || self.action(&["toggle"]).is_some();
        let is_field = matches!(kind, "entry" | "text area" | "spin button");
        // GTK 3 says of a tab with a close button that it is insensitive.
        let is_passive = matches!(kind, "label" | "group" | "window" | "dialog" | "image" | "tab");
        let all = [
            (self.is(FOCUSED), States::FOCUSED),
            (self.is(SELECTED), States::SELECTED),
            (self.is_checked(), States::CHECKED),
            (self.is(INDETERMINATE) && checkable, States::MIXED),
            (checkable, States::CHECKABLE),
            (!self.is_enabled() && !is_passive, States::DISABLED),
            (self.is(EXPANDED), States::EXPANDED),
            (self.is(EXPANDABLE) && !self.is(EXPANDED), States::COLLAPSED),
            (self.is(EDITABLE) && is_field, States::EDITABLE),
            (self.is(MULTI_LINE) && is_field, States::MULTI_LINE),
            (self.is_password(), States::PASSWORD),
            (self.is(MODAL), States::MODAL),
        ];
        all.into_iter().filter(|(on, _)| *on).map(|(_, state)| state).collect()
    }

    fn offered_actions(&self) -> Vec<String> {
        // GTK 4 lists its internal actions, which have dots. GTK 3 names some by a whole sentence.
        let is_plain = |name: &str| !name.contains('.') && (1..=24).contains(&name.len());
        let offered = |name: &&String| is_plain(name) && !BOILERPLATE.contains(&name.as_str());
        self.actions.iter().filter(offered).cloned().collect()
    }

    fn action(&self, names: &[&str]) -> Option<u32> {
        let find = |name| self.actions.iter().position(|own| own.eq_ignore_ascii_case(name));
        names.iter().copied().find_map(find).map(|index| index as u32)
    }
}
