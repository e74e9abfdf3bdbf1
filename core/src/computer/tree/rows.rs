//! Which nodes are worth a row, and what a row says.

use super::Elements;
use crate::backend::{Node, States};
use crate::computer::quote::{shortened, word};
use crate::facts::{Below, ElementRow};
use std::collections::HashSet;

const NAME_LIMIT: usize = 300;
const MOST_BELOW: usize = 40;
/// A label's name is a page's text.
const LABEL_LIMIT: usize = 1000;

/// Roles that only hold or part other things, unless they have a name.
const SCAFFOLDING: &[&str] = &[
    "group",
    "panel",
    "section",
    "paragraph",
    "separator",
    "image",
    "label",
    "menu bar",
    "scroll area",
    "scroll bar",
    "cell",
];

/// The role and the name.
pub(in crate::computer) fn title(node: &Node) -> String {
    named_row(node, &node.name, NAME_LIMIT).title()
}

fn named_row(node: &Node, name: &str, limit: usize) -> ElementRow {
    let name = shortened(name.trim(), limit).into();
    ElementRow { role: word(&node.role), name, ..ElementRow::default() }
}

/// Pages make buttons of icons that have neither a name nor a button's role.
fn is_a_bare_control(node: &Node) -> bool {
    matches!(&*node.role, "group" | "image" | "label")
        && node.name.trim().is_empty()
        && node.actions.iter().any(|it| it == "click")
}

impl Elements {
    pub(super) fn bare_row(&self, at: usize) -> ElementRow {
        let node = &self.nodes[at];
        named_row(node, self.name(at), if node.role == "label" { LABEL_LIMIT } else { NAME_LIMIT })
    }

    /// `value_limit` is in characters.
    pub(super) fn row(&self, at: usize, value_limit: usize) -> ElementRow {
        let node = &self.nodes[at];
        let mut row = ElementRow { index: self.indices[at], ..self.bare_row(at) };
        if let Some(value) =
            node.value.as_ref().filter(|it| **it != node.name || node.is_a_sheet_cell())
        {
            row.value = shortened(value, value_limit).into();
            row.characters = Some(value.chars().count()).filter(|length| *length > value_limit);
        }
        let states = node.states;
        let takes_text = matches!(node.role.as_str(), "entry" | "text area" | "spin button");
        // A spin button that takes no text still takes keys and a value.
        let is_read_only =
            takes_text && !states.editable && !states.disabled && node.role != "spin button";
        let words = [
            (states.password, "password"),
            (states.focused, "focused"),
            (states.selected, "selected"),
            (states.checked, "checked"),
            (states.mixed, "mixed"),
            (states.disabled, "disabled"),
            (states.expanded, "expanded"),
            (states.collapsed, "collapsed"),
            (states.modal, "modal"),
            (states.editable && !takes_text, "editable"),
            (is_read_only, "read-only"),
            (is_a_bare_control(node), "clickable"),
            (node.hints.more_above, "more-above"),
            (node.hints.more_below, "more-below"),
        ];
        let below = |name: &String| Below {
            name: shortened(name, 60).into(),
            checked: node.hints.checked_below.contains(name),
        };
        row.below = node.hints.below.iter().take(MOST_BELOW).map(below).collect();
        row.states.extend(words.into_iter().filter(|(holds, _)| *holds).map(|(_, it)| it.into()));
        row
    }

    /// For each node, whether it says anything that the first line or another row does not.
    pub(super) fn worth_a_row(&self) -> Vec<bool> {
        let is_field = |node: &&Node| node.states.editable || node.states.password;
        let captions: HashSet<&str> =
            self.nodes.iter().filter(is_field).map(|node| node.name.trim()).collect();
        let holders: HashSet<u32> = self.nodes.iter().filter_map(|node| node.parent).collect();
        let worth = |(node, at): (&Node, u32)| {
            let (name, role) = (self.name(at as usize).trim(), node.role.as_str());
            let Some(parent) = node.parent.map(|parent| &self.nodes[parent as usize]) else {
                return role != "window";
            };
            let has_text =
                node.value.as_ref().is_some_and(|it| !it.is_empty()) && role != "scroll bar";
            let States { focused, editable, checkable, .. } = node.states;
            // Without the empty ones, a row's later cells would seem to be in other columns.
            let is_a_cell = role == "cell" && parent.role != "cell";
            let has_more = node.hints.more_above || node.hints.more_below;
            if node.hints.joined || node.hints.covered_by.is_some() {
                false
            } else if focused || editable || checkable || is_a_cell || has_more || has_text {
                true
            } else if name.is_empty() {
                !SCAFFOLDING.contains(&role) || is_a_bare_control(node) && !holders.contains(&at)
            } else {
                let repeats = name == parent.name.trim() && parent.parent.is_some();
                !matches!(role, "label" | "image") || !(repeats || captions.contains(name))
            }
        };
        self.nodes.iter().zip(0..).map(worth).collect()
    }
}
