//! Trees, windows and permits for tests, written briefly.

use super::*;
use crate::backend::{App, Desktop, Hints, Monitor, Node, Rect, States, Tree, Window};
use serde_json::Value;

/// One node a line, as `role:name=value states`, indented below its parent. `_` is a space.
/// A node's identity is its role and name, or whatever follows `#`. `@` gives its top edge.
pub fn tree(outline: &str) -> Tree {
    let (mut nodes, mut path) = (Vec::new(), Vec::new());
    for line in outline.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        let head = words[0].replace('_', " ");
        let (head, value) = head.split_once('=').map_or((&*head, None), |(a, b)| (a, Some(b)));
        let (role, name) = head.split_once(':').unwrap_or((head, ""));
        let identity = words.iter().find(|word| word.starts_with('#')).unwrap_or(&head);
        let has = |state| words[1..].contains(&state);
        path.truncate(line.len() - line.trim_start().len());
        nodes.push(Node {
            identity: identity
                .bytes()
                .fold(0, |sum: u64, byte| sum.wrapping_mul(257) ^ byte as u64),
            parent: path.last().copied(),
            role: role.into(),
            name: name.into(),
            value: value.map(Into::into),
            states: States {
                focused: has("focused"),
                checked: has("checked"),
                disabled: has("disabled"),
                password: has("password"),
                editable: has("editable") || has("password"),
                ..States::default()
            },
            actions: if role == "button" { vec!["click".into()] } else { Vec::new() },
            bounds: words
                .iter()
                .find_map(|it| Some(rect(0, it.strip_prefix('@')?.parse().ok()?, 9, 9))),
            hints: Hints {
                same_line: has("same_line"),
                joined: has("joined"),
                spaced: true,
                more_below: has("more_below"),
                finds_text: role == "document",
                ..Hints::default()
            },
            ..Node::default()
        });
        path.push(nodes.len() as u32 - 1);
    }
    Tree { nodes, ..Tree::default() }
}

pub fn elements(outline: &str) -> Elements {
    (*Memory::default().read(&Window::default(), tree(outline))).clone()
}

pub fn gesture(step: Value) -> Gesture {
    let StepKind::Input(input) = parse_step(step).unwrap().kind else { panic!("no input") };
    input.gesture
}

pub fn rect(x: i32, y: i32, width: u32, height: u32) -> Rect {
    Rect { x, y, width, height }
}

pub fn window(id: u64, app: &str, bounds: Rect) -> Window {
    let pid = app.bytes().map(u32::from).sum();
    let app = App { id: app.into(), name: app.into(), aliases: Vec::new(), pid };
    Window { id, app, bounds, ..Window::default() }
}

/// The first window is the active one.
pub fn desktop(screen: Rect, windows: &[&Window]) -> Desktop {
    let windows = windows.iter().enumerate();
    Desktop {
        monitors: vec![Monitor { bounds: screen, scale: 1.0 }],
        windows: windows.map(|(at, it)| Window { active: at == 0, ..(*it).clone() }).collect(),
        locked: false,
    }
}
