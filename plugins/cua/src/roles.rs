//! The roles of AT-SPI, macOS and UI Automation, in the words that every backend uses.

use crate::desktop::text;
use serde_json::Value;

pub fn is_password_element(element: &Value) -> bool {
    element["is_password"] == true
        || ["role", "subrole"].iter().any(|name| is_password(text(&element[name])))
}

pub fn is_password(role: &str) -> bool {
    let role = role.to_lowercase();
    role.contains("password") || role.contains("secure")
}

pub fn normalise(role: &str) -> String {
    let words = words(role.strip_prefix("AX").unwrap_or(role));
    let common = match words.as_str() {
        _ if is_password(role) => "entry",
        // UI Automation's `Text` is a label, and AT-SPI's `text` is a field.
        "text" if role == "Text" => "label",
        "text" | "edit" | "text field" | "search field" => "entry",
        "static text" | "static" => "label",
        "push button" | "split button" => "button",
        "check box" => "checkbox",
        "pop up button" => "combo box",
        "page tab" | "tab item" => "tab",
        "table cell" | "data item" => "cell",
        "table column header" | "header item" => "column header",
        "frame" => "window",
        "file chooser" => "dialog",
        "check menu item" | "radio menu item" => "menu item",
        "level bar" => "progress bar",
        "icon" => "image",
        "menu bar item" => "menu",
        "hyperlink" => "link",
        "document web" => "document",
        "panel" | "filler" | "pane" | "section" | "paragraph" | "form" => "group",
        "spinner" | "incrementor" => "spin button",
        _ => return words,
    };
    common.into()
}

/// Whether an element of this normalised role takes a value, and so is named by a label beside it.
pub fn is_field(role: &str) -> bool {
    matches!(role, "entry" | "text area" | "combo box" | "spin button" | "slider")
}

fn words(role: &str) -> String {
    let mut words = String::new();
    for c in role.chars() {
        if c.is_uppercase() && !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(c.to_lowercase());
    }
    words
}
