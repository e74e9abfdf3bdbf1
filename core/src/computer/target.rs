//! What an input is really aimed at.

use super::line;
use crate::backend::{Argument, Chord, Input, Key, Node, Target, Window};
use crate::gate::Permit;
use crate::{CallError, CallTarget, ErrorCode};

const LONGEST_NAME: usize = 200;

impl CallTarget {
    /// None for a point on the bare desktop.
    pub fn of(input: &Input, window: Option<&Window>) -> Option<Self> {
        let (window, node) = (window?, element(input));
        let (role, name) = match (node, menu_path(input)) {
            (Some(node), _) => (node.role.as_str(), node.name.clone()),
            (None, []) => ("", String::new()),
            (None, path) => ("menu item", path.join(" > ")),
        };
        Some(Self {
            app: line(&window.app.name, LONGEST_NAME),
            window: line(&window.title, LONGEST_NAME),
            role: line(role, LONGEST_NAME),
            name: line(&name, LONGEST_NAME),
        })
    }
}

/// The host checks whose text a paste key would fetch, and has no way to do that for a menu.
pub fn refuse_unchecked_paste(input: &Input, permit: &Permit) -> Result<(), CallError> {
    let is_paste = |name: &String| {
        let first_word = name.split(|it: char| !it.is_alphabetic()).next();
        first_word.is_some_and(|word| word.eq_ignore_ascii_case("paste"))
    };
    let is_pressed =
        |node: &&Node| node.role.ends_with("menu item") || node.role.ends_with("button");
    let pressed = element(input).filter(is_pressed).map(|node| &node.name);
    if !permit.leaves_apps_out() || !pressed.into_iter().chain(menu_path(input)).any(is_paste) {
        return Ok(());
    }
    Err(ErrorCode::NotAuthorized.because(
        "that could paste what an app outside the grant has copied; press its shortcut, such as \
         ctrl+v, or use paste with your own text",
    ))
}

/// Whether it is one of the usual ways to save a document under the name that it has.
pub fn is_a_save(input: &Input) -> bool {
    if let Input::Key(Chord { key, modifiers, .. }) = input {
        return *key == Some(Key::Character('s')) && modifiers.control && !modifiers.shift;
    }
    let pressed = menu_path(input).last().or(element(input).map(|node| &node.name));
    pressed.is_some_and(|name| name.trim().eq_ignore_ascii_case("save"))
}

pub(super) fn menu_path(input: &Input) -> &[String] {
    match input {
        Input::Named { action: "menu", arguments, .. } => match &arguments[..] {
            [(_, Argument::Texts(path))] => path,
            _ => &[],
        },
        _ => &[],
    }
}

fn element(input: &Input) -> Option<&Node> {
    let target = match input {
        Input::Click { target, .. } | Input::Scroll { target, .. } => target,
        Input::Named { targets, .. } => targets.first()?,
        Input::SetValue { element, .. }
        | Input::SelectText { element, .. }
        | Input::Perform { element, .. } => return Some(element),
        Input::Drag { .. } | Input::Type(_) | Input::Key(_) | Input::Paste { .. } => return None,
    };
    match target {
        Target::Element(node) => Some(node),
        Target::Point(_) => None,
    }
}
