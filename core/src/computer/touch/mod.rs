//! What an input will really touch, for the person's rules to judge.

#[cfg(test)]
mod tests;

use super::Elements;
use super::target::menu_path;
use crate::CallTarget;
use crate::backend::{Argument, Chord, Input, Key, Node, Point, Rect, Target, Window, WindowKind};
use crate::rules::{Deed, Doubt, Site};

/// What holds other things, so that a point on it may be on something that it does not list.
const SURFACES: &[&str] =
    &["window", "frame", "document", "canvas", "drawing area", "panel", "group", "scroll area"];

const TOGGLES: &[&str] = &["checkbox", "radio button", "switch"];
const AGREEING: &[&str] = &["ok", "yes", "confirm", "continue", "proceed"];

#[derive(Default)]
pub struct Touch {
    names: Vec<String>,
    other_names: Vec<String>,
    doubt: Doubt,
    presses: bool,
    /// The element that was found for a point or a key.
    found: Option<Node>,
    question: Option<String>,
    /// On the screen.
    pub place: Option<Rect>,
}

impl Touch {
    /// `elements` is a fresh read of the window.
    pub fn of(input: &Input, window: Option<&Window>, elements: Option<&Elements>) -> Self {
        let mut touch = Self::default();
        match input {
            Input::Click { target, .. } => touch.press(target, elements),
            Input::Drag { start, end, .. } => {
                [start, end].into_iter().for_each(|it| touch.press(it, elements))
            }
            Input::Perform { element, name } => {
                touch.press(&Target::Element(element.clone()), elements);
                touch.names.push(name.clone());
            }
            Input::SetValue { element, value } => {
                touch.reach(element, elements);
                // A list may act as soon as an entry is chosen.
                touch.presses = !element.states.editable && !element.is_a_sheet_cell();
                touch.names.extend(touch.presses.then(|| value.clone()));
            }
            Input::SelectText { element, .. }
            | Input::Scroll { target: Target::Element(element), .. } => {
                touch.reach(element, elements)
            }
            Input::Named { action, targets, .. } => {
                targets.iter().for_each(|target| touch.press(target, elements));
                touch.presses = !matches!(*action, "hover" | "select_text" | "menu");
                if *action == "menu" {
                    // Its target only gets a right click.
                    touch.other_names =
                        std::mem::replace(&mut touch.names, menu_path(input).into());
                    (touch.presses, touch.doubt) = (true, Doubt::None);
                }
            }
            Input::Key(chord) => touch.key(chord, window, elements),
            Input::Type(text) => touch.text(text, window, elements),
            Input::Paste { .. } => {
                elements.and_then(focus).into_iter().for_each(|it| touch.reach(it, elements))
            }
            Input::Scroll { .. } => {}
        }
        let pressed = touch.found.as_ref().filter(|_| touch.presses);
        touch.question = pressed.zip(elements).and_then(|(it, all)| question(it, window, all));
        touch
    }

    /// Of the element that it reaches.
    pub fn identity(&self) -> Option<u64> {
        self.found.as_ref().map(|node| node.identity)
    }

    pub fn into_deed(self, action: &str, input: &Input, window: Option<&Window>) -> Deed {
        let mut target = CallTarget::of(input, window).unwrap_or_default();
        if let Some(node) = self.found.filter(|_| target.role.is_empty()) {
            (target.role, target.name) =
                (super::line(&node.role, 40), super::line(&node.name, 200));
        }
        let Self { mut names, other_names, doubt, presses, question, .. } = self;
        if let Input::Named { action: "upload", arguments, .. } = input
            && let [(_, Argument::Texts(paths))] = &arguments[..]
        {
            names.extend(paths.iter().cloned());
        }
        names.retain(|name| !name.trim().is_empty());
        names.dedup();
        let site = window.and_then(|window| Site::of(window.url.as_deref()?));
        let app = window.map(|window| super::windows::owner(window).clone());
        let action = action.into();
        Deed {
            action,
            app,
            site,
            names,
            other_names,
            doubt,
            presses,
            question,
            target,
            ..Deed::default()
        }
    }

    fn press(&mut self, target: &Target, elements: Option<&Elements>) {
        self.presses = true;
        match target {
            Target::Element(node) => self.reach(node, elements),
            Target::Point(point) => {
                match elements.and_then(|all| topmost(all, *point)) {
                    Some(node) if !SURFACES.contains(&&*node.role) => self.reach(node, elements),
                    _ => self.doubt = Doubt::Anything,
                }
                self.place = Some(Rect { x: point.x - 8, y: point.y - 8, width: 16, height: 16 });
            }
        }
    }

    /// A press on a button's text or icon is a press on the button.
    fn reach(&mut self, node: &Node, elements: Option<&Elements>) {
        let parent = |node: &&Node| elements?.nodes().get(node.parent? as usize);
        let around =
            std::iter::successors(Some(node), parent).skip(1).filter(|it| is_pressable(it));
        let is_a_part = matches!(&*node.role, "label" | "image" | "group");
        for node in [node].into_iter().chain(around.take(usize::from(is_a_part))) {
            self.names.extend([&node.name].into_iter().chain(&node.hints.aliases).cloned());
        }
        (self.found, self.place) = (Some(node.clone()), node.bounds);
    }

    fn key(
        &mut self,
        Chord { key, modifiers, .. }: &Chord,
        window: Option<&Window>,
        elements: Option<&Elements>,
    ) {
        let named =
            |names: &[&str]| matches!(key, Some(Key::Named(name)) if names.contains(&&**name));
        let focused = elements.and_then(focus);
        let is_in_text = focused.is_some_and(takes_text);
        let is_a_shortcut = modifiers.control || modifiers.alt || modifiers.super_key;
        let removes_cells = modifiers.control
            && (*key == Some(Key::Character('-')) || named(&["KP_Subtract"]))
            && elements.is_some_and(|all| all.nodes().iter().any(Node::is_a_sheet_cell));
        let is_a_letter = matches!(key, Some(Key::Character(_)));
        let is_in_a_terminal = focused.is_some_and(|it| it.role == "terminal");
        let ends_a_line = matches!(key, Some(Key::Character('j' | 'm' | 'o' | 'J' | 'M' | 'O')));
        if named(&["Return", "KP_Enter"]) || is_in_a_terminal && modifiers.control && ends_a_line {
            let is_its_own = |it: &&Node| !is_a_shortcut || is_in_a_terminal || is_pressable(it);
            self.enter(focused.filter(is_its_own), window, elements);
        } else if *key == Some(Key::Character(' ')) && !is_in_text && !modifiers.alt {
            self.space(focused, window, elements);
        } else if is_a_letter && (modifiers.alt || !is_a_shortcut && has_an_open_menu(elements)) {
            // It is the underlined letter of some button or entry.
            self.suspect(None, window, elements);
        } else if named(&["Delete", "KP_Delete"]) && !is_in_text || removes_cells {
            (self.names, self.presses) = (vec!["Delete".into()], true);
        } else if let Some(field) = focused.filter(|_| is_in_text && !is_a_shortcut) {
            self.reach(field, elements);
        }
    }

    fn text(&mut self, text: &str, window: Option<&Window>, elements: Option<&Elements>) {
        let focused = elements.and_then(focus);
        let is_in_a_sheet = focused.is_some_and(Node::is_a_sheet_cell);
        let (first, later) = text.split_once('\t').filter(|_| !is_in_a_sheet).unwrap_or((text, ""));
        let presses = |text: &str| text.contains(['\n', ' ']);
        match focused.filter(|it| takes_text(it)) {
            Some(field) if !first.contains('\n') => self.reach(field, elements),
            _ if first.contains('\n') => self.enter(focused, window, elements),
            _ if presses(first) => self.space(focused, window, elements),
            _ => {}
        }
        // After Tab the focus may be on any button.
        if presses(later) || has_an_open_menu(elements) {
            self.suspect(None, window, elements);
        }
        // One press may bring up a question, which the next would answer.
        let is_on_a_button = focused.is_some_and(is_pressable);
        let after = text.split_once(|it| it == '\n' || it == ' ' && is_on_a_button);
        let may_ask = is_on_a_button || window.is_some_and(is_one_form);
        if self.presses && may_ask && after.is_some_and(|(_, rest)| presses(rest)) {
            self.doubt = Doubt::Anything;
        }
    }

    fn space(&mut self, focused: Option<&Node>, window: Option<&Window>, all: Option<&Elements>) {
        match focused.filter(|it| is_pressable(it)) {
            Some(node) => self.press(&Target::Element(node.clone()), all),
            None => self.enter(focused, window, all),
        }
    }

    fn enter(
        &mut self,
        focused: Option<&Node>,
        window: Option<&Window>,
        elements: Option<&Elements>,
    ) {
        match focused {
            Some(node) if node.role == "terminal" => {
                (self.presses, self.doubt) = (true, Doubt::Anything)
            }
            // Enter there may go to the form's own button.
            Some(node) if TOGGLES.contains(&&*node.role) => {
                self.reach(node, elements);
                self.suspect(focused, window, elements);
            }
            Some(node) if is_pressable(node) => {
                self.press(&Target::Element(node.clone()), elements)
            }
            Some(node) if node.states.multi_line || node.is_a_sheet_cell() => {
                self.reach(node, elements)
            }
            Some(node @ Node { hints, .. }) if hints.submits.is_some() => {
                self.reach(node, elements);
                (self.names, self.presses) = (Vec::from_iter(hints.submits.clone()), true);
            }
            _ => self.suspect(focused, window, elements),
        }
    }

    /// Outside of a dialog or a page, Enter in a field reaches only the buttons that stand with it.
    fn suspect(
        &mut self,
        field: Option<&Node>,
        window: Option<&Window>,
        elements: Option<&Elements>,
    ) {
        self.presses = true;
        let Some(nodes) = elements.map(Elements::nodes).filter(|nodes| nodes.len() > 1) else {
            self.doubt = Doubt::Anything;
            return;
        };
        let is_one_form = window.is_some_and(is_one_form);
        let is_near =
            |button: &Node| is_one_form || field.is_none_or(|field| field.parent == button.parent);
        let may_be_pressed = |node: &&Node| {
            (node.role.ends_with("button") || field.is_none() && is_pressable(node))
                && !node.states.disabled
                && node.hints.covered_by.is_none()
                && is_near(node)
        };
        let shown = nodes.iter().filter(may_be_pressed).map(|node| &node.name);
        let below = nodes.iter().flat_map(|node| &node.hints.below);
        if self.doubt != Doubt::Anything {
            self.doubt = Doubt::OneOf(shown.chain(below).cloned().collect());
        }
        self.place = self.place.or(field.and_then(|field| field.bounds));
    }
}

fn is_one_form(window: &Window) -> bool {
    window.kind == WindowKind::Dialog || window.is_a_page()
}

fn has_an_open_menu(elements: Option<&Elements>) -> bool {
    let is_in_one =
        |it: &Node| it.role.ends_with("menu item") && (it.states.focused || it.states.selected);
    elements.is_some_and(|all| all.nodes().iter().any(is_in_one))
}

/// What a dialog asks, if `button` says yes to it and no more.
fn question(button: &Node, window: Option<&Window>, elements: &Elements) -> Option<String> {
    AGREEING.iter().find(|word| button.name.trim().eq_ignore_ascii_case(word))?;
    let nodes = elements.nodes();
    let above =
        |node: &Node| std::iter::successors(node.parent, |at| nodes.get(*at as usize)?.parent);
    let is_a_dialog =
        |at: &u32| nodes.get(*at as usize).is_some_and(|it| it.role.contains("dialog"));
    let dialog = above(button).find(is_a_dialog);
    dialog.or(window.filter(|it| it.kind == WindowKind::Dialog).map(|_| 0))?;
    let inside = nodes.iter().filter(|it| dialog.is_none_or(|at| above(it).any(|own| own == at)));
    let own = dialog.and_then(|at| nodes.get(at as usize));
    own.into_iter().chain(inside).map(|it| &it.name).find(|name| name.contains('?')).cloned()
}

fn takes_text(node: &Node) -> bool {
    node.states.editable || node.is_a_sheet_cell() || node.role == "terminal"
}

fn is_pressable(node: &Node) -> bool {
    ["button", "menu item", "link", "checkbox", "switch", "tab", "option"]
        .iter()
        .any(|it| node.role.ends_with(it))
}

/// The innermost, since a document may say that it has the focus too.
pub(super) fn focus(elements: &Elements) -> Option<&Node> {
    elements.focused_field().or(elements.nodes().iter().rfind(|node| node.states.focused))
}

/// The smallest that holds the point. Of equals the later, which is the inner.
pub(super) fn topmost(elements: &Elements, point: Point) -> Option<&Node> {
    let holders = elements.nodes().iter().rev().filter(|node| node.hints.covered_by.is_none());
    let area = |node: &Node| {
        node.bounds
            .filter(|it| it.contains(point))
            .map(|it| u64::from(it.width) * u64::from(it.height))
    };
    holders.filter(|node| area(node).is_some()).min_by_key(|node| area(node))
}
