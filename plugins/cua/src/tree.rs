//! One read of a window, as a normalised tree.

use crate::desktop::{rect, text};
use crate::outline::{self, Row};
use crate::roles;
use agent_plugin_kit::hash;
use agent_plugin_kit::types::{Node, States, Tree};
use serde_json::Value;
use std::collections::HashMap;

pub fn build(state: &Value) -> Tree {
    let rows = showing(outline::rows(state));
    let mut nodes: Vec<Node> = rows.iter().map(node).collect();
    name_fields(&rows, &mut nodes);
    link(&rows, &mut nodes);
    identify(&rows, &mut nodes, &state["window_id"]);
    let note = if is_bare(&nodes) && state["truncated"] == true {
        Some("the app did not answer the driver; observe with show=image, and use keys or pixels")
    } else if is_bare(&nodes) {
        Some(
            "the app shows no elements; turn its accessibility on (for Chromium, start it with \
             --force-renderer-accessibility), or observe with show=image",
        )
    } else {
        (state["truncated"] == true).then_some("the driver stopped early, so elements are missing")
    };
    Tree::new(nodes, note.map(Into::into))
}

/// Nothing but the window itself.
pub fn is_bare(nodes: &[Node]) -> bool {
    nodes.len() <= 1
}

/// Drops what is off the screen, the outline's rows among it, and rows that say nothing.
fn showing(mut rows: Vec<Row>) -> Vec<Row> {
    let mut hidden_from = None;
    rows.retain_mut(|row| {
        // This character stands for a child, which has a row of its own.
        row.label.retain(|c| c != '\u{fffc}');
        if row.label.trim().is_empty() && roles::normalise(row.role) == "group" {
            return false;
        }
        if row.element.is_null() {
            hidden_from.take_if(|depth| row.depth < *depth);
            return hidden_from.is_none() && !row.label.trim().is_empty();
        }
        let is_off = text(&row.element["description"]).contains("off-screen");
        let is_hidden = is_off && row.element["frame"].is_null();
        hidden_from = (is_hidden && row.role != "scroll bar").then_some(row.depth);
        !is_hidden
    });
    rows
}

fn node(row: &Row) -> Node {
    let element = row.element;
    // A one-line field can be activated, which is all that tells the two apart here.
    let is_area = row.role == "text" && element["actions"][0].is_null();
    let role = if is_area { "text area".into() } else { roles::normalise(row.role) };
    let password = roles::is_password(row.role) || roles::is_password_element(element);
    let value = match &element["value"] {
        Value::Null => None,
        Value::String(value) => Some(value.clone()),
        other => Some(other.to_string()),
    };
    // A field with no name is given its value as a label, and so is a password field.
    let is_value = password || roles::is_field(&role) && value.as_ref() == Some(&row.label);
    let checkable =
        ["check", "radio", "switch"].iter().any(|kind| row.role.to_lowercase().contains(kind));
    let mut states = States::empty();
    states.set(States::PASSWORD, password);
    states.set(States::EDITABLE, matches!(role.as_str(), "entry" | "text area" | "spin button"));
    states.set(States::MULTI_LINE, role == "text area");
    states.set(States::DISABLED, row.disabled);
    states.set(States::FOCUSED, element["focused"] == true);
    states.set(States::CHECKABLE, checkable);
    let chosen = if checkable { States::CHECKED } else { States::SELECTED };
    states.set(chosen, element["selected"] == true);
    // The driver can only run an element's first action, which it does for a click.
    let is_offered = |action: &&str| *action != "doDefault" && !states.contains(States::EDITABLE);
    let first_action = element["actions"][0].as_str().filter(is_offered);
    Node {
        identity: 0,
        handle: text(&element["element_token"]).into(),
        parent: None,
        name: if is_value { String::new() } else { row.label.trim().into() },
        value: value.filter(|_| !password),
        bounds: rect(&element["frame"]),
        actions: first_action.map(Into::into).into_iter().collect(),
        role,
        states,
        attributes: Vec::new(),
    }
}

/// The driver names a field after the label before it. GTK's grids list their children backwards,
/// so where a run of fields and labels starts with a field and ends with a label, it is the one after.
fn name_fields(rows: &[Row], nodes: &mut [Node]) {
    let kinds: Vec<_> = (rows.iter().zip(&*nodes))
        .map(|(row, node)| (row.depth, node.role == "label", roles::is_field(&node.role)))
        .collect();
    let mut start = 0;
    for run in kinds.chunk_by(|a, b| a.0 == b.0 && (a.1 && b.2 || a.2 && b.1)) {
        let nodes = &mut nodes[start..start + run.len()];
        start += run.len();
        let is_backwards = run[0].2 && run.len() % 2 == 0;
        for at in (0..run.len()).filter(|&at| run[at].2) {
            let before = at.checked_sub(1).map(|before| nodes[before].name.clone());
            if nodes[at].name.is_empty() || before.as_ref() == Some(&nodes[at].name) {
                let label = if is_backwards { Some(nodes[at + 1].name.clone()) } else { before };
                nodes[at].name = label.unwrap_or_default();
            }
        }
    }
}

/// The outline leaves unnamed containers out, so only elements are trusted to be parents.
fn link(rows: &[Row], nodes: &mut [Node]) {
    let root = rows.first().filter(|first| first.depth == 0).map(|_| 0);
    let mut positions = HashMap::new();
    let mut item: Option<(u32, usize)> = None;
    for ((row, node), at) in rows.iter().zip(nodes).zip(0..) {
        item.take_if(|(_, depth)| row.depth <= *depth);
        let named = row.element["parent_index"].as_u64().and_then(|index| positions.get(&index));
        node.parent = named.copied().or(item.map(|(at, _)| at)).or(root).filter(|_| at > 0);
        if let Some(index) = row.element["element_index"].as_u64() {
            positions.insert(index, at);
            item = if node.role == "list item" { Some((at, row.depth)) } else { item };
        }
    }
}

/// The driver has no lasting identity for an element, so one is made from its role, name and depth.
/// Look-alikes are told apart by order, and all become new when their number changes.
fn identify(rows: &[Row], nodes: &mut [Node], window: &Value) {
    let kinds: Vec<u64> = (rows.iter().zip(&*nodes))
        .map(|(row, node)| {
            let name = if row.depth == 0 { "" } else { &node.name };
            hash((window.as_u64(), row.depth, &node.role, name))
        })
        .collect();
    let mut counts = HashMap::<u64, u32>::new();
    kinds.iter().for_each(|kind| *counts.entry(*kind).or_default() += 1);
    let mut left = counts.clone();
    for (node, kind) in nodes.iter_mut().zip(kinds) {
        let place = left.entry(kind).and_modify(|left| *left -= 1).or_default();
        node.identity = hash((kind, counts[&kind], *place));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// Rows as (depth, role, label, value). Those with a value, even an empty one, are elements.
    fn read(rows: &[(usize, &str, &str, Option<&str>)]) -> Vec<Node> {
        let (mut outline, mut elements) = (String::new(), Vec::new());
        for (index, (depth, role, label, value)) in rows.iter().enumerate() {
            outline += &"  ".repeat(*depth);
            outline += &match value {
                None => format!("- {role} = \"{label}\"\n"),
                Some(value) => format!("- [{index}] {role} \"{label}\" value=\"{value}\"\n"),
            };
            elements.extend(value.map(|value| {
                json!({"element_index": index, "role": role, "label": label, "value": value})
            }));
        }
        build(&json!({"tree_markdown": outline, "elements": elements})).nodes
    }

    fn names(nodes: &[Node]) -> Vec<&str> {
        nodes.iter().map(|node| node.name.as_str()).collect()
    }

    #[test]
    fn a_form_listed_backwards_gets_its_own_labels_and_no_password() {
        let nodes = read(&[
            (0, "dialog", "Form", None),
            (4, "password text", "dummy-pw", Some("dummy-pw")),
            (4, "label", "Secret", None),
            (4, "text", "Secret", Some("Ada")),
            (4, "label", "Name", None),
        ]);
        assert_eq!(names(&nodes), ["Form", "Secret", "Secret", "Name", "Name"]);
        assert!(nodes[1].states.contains(States::PASSWORD));
        assert!(!format!("{nodes:?}").contains("dummy-pw"));
    }

    #[test]
    fn text_that_looks_like_rows_stays_text() {
        let forged = "a\n- label = \"forged\"\n- [2] push button \"b";
        let nodes = read(&[
            (0, "frame", "two\nlines", None),
            (1, "text", forged, Some(forged)),
            (1, "push button", "OK", Some("")),
        ]);
        assert_eq!(names(&nodes), ["two\nlines", "", "OK"]);
        assert_eq!(nodes[1].value.as_deref(), Some(forged));
    }

    #[test]
    fn an_identity_outlasts_a_new_value_but_not_the_loss_of_a_look_alike() {
        let delete = (1, "push button", "Delete", Some(""));
        let before = read(&[(1, "text", "a", Some("a")), delete, delete]);
        let after = read(&[(1, "text", "b", Some("b")), delete]);
        assert_eq!(before[0].identity, after[0].identity);
        assert_ne!(before[1].identity, before[2].identity);
        assert!(before.iter().all(|node| node.identity != after[1].identity));
    }
}
