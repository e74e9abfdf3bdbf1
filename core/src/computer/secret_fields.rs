//! Which field may take one of the person's secrets, and what may be done with it afterwards.

use super::touch::focus;
use super::{Elements, quoted};
use crate::backend::{Button, Chord, Input, Key, Node, Rect, Target, Tree, Window};
use crate::redact::MASK;
use crate::rules::{Deed, SecretTerms};
use crate::{CallError, ErrorCode};

/// Each field that was given a secret, by its window's id and its identity. It counts as a password
/// field from then on, whatever its app makes of it.
#[derive(Debug, Default)]
pub struct SecretFields(Vec<(u64, u64)>);

/// The field that `input` would put the secret into, if its terms allow that.
pub fn field_for_secret<'a>(
    secret: &SecretTerms,
    input: &'a Input,
    window: &Window,
    elements: &'a Elements,
) -> Result<&'a Node, CallError> {
    let field = match input {
        Input::SetValue { element, .. } => Some(element),
        _ => elements.focused_field(),
    };
    let field = field.filter(|it| it.states.editable || it.states.password).ok_or_else(|| {
        ErrorCode::NotSettable.because("a secret goes only into a text field; use set_value on one")
    })?;
    let (is_its_place, place) = match window.is_a_page() {
        true => {
            let origin = origin_of(field, elements).unwrap_or("an unknown site");
            (secret.is_for_origin(origin), origin)
        }
        false => (secret.is_for_app(&window.app), &*window.app.name),
    };
    let why = if !is_its_place {
        format!("that field belongs to {}", quoted(place, 100))
    } else if !(field.states.password || secret.any_field) {
        "that is no password field".into()
    } else {
        return Ok(field);
    };
    Err(ErrorCode::NotAuthorized.because(format!("the secret {secret} was not entered: {why}")))
}

/// Of the document or the frame that holds the node.
pub fn origin_of<'a>(node: &Node, elements: &'a Elements) -> Option<&'a str> {
    let parent = |node: &Node| elements.nodes().get(node.parent? as usize);
    std::iter::successors(parent(node), |it| parent(it)).find_map(|it| it.hints.origin.as_deref())
}

impl SecretFields {
    pub fn add(&mut self, window: &Window, field: &Node) {
        self.0.push((window.id, field.identity));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, window: &Window) -> bool {
        self.0.iter().any(|(id, _)| *id == window.id)
    }

    pub(super) fn mark(&self, window: &Window, tree: &mut Tree) {
        tree.nodes.iter_mut().for_each(|node| node.states.password |= self.has(window, node));
    }

    /// What an image must not show: these fields, and any text that repeats a secret.
    pub fn places(&self, window: &Window, elements: &Elements) -> Vec<Rect> {
        let is_masked =
            |node: &Node| node.value.iter().chain([&node.name]).any(|it| it.contains(MASK));
        let hidden = elements.nodes().iter().filter(|it| self.has(window, it) || is_masked(it));
        hidden.filter_map(|node| node.bounds).collect()
    }

    /// A toolkit lets a password be copied once it shows, which our browser never does. And a
    /// secret that has been edited would no longer be masked.
    pub fn refuse_copy(
        &self,
        input: &Input,
        deed: &Deed,
        window: Option<&Window>,
        elements: Option<&Elements>,
    ) -> Result<(), CallError> {
        let Some(window) = window else { return Ok(()) };
        let is_held = |node: &Node| self.has(window, node);
        let is_on_one = |target: &Target| match target {
            Target::Element(node) => is_held(node),
            Target::Point(point) => elements
                .iter()
                .flat_map(|all| all.nodes())
                .any(|node| is_held(node) && node.bounds.is_some_and(|it| it.contains(*point))),
        };
        let has_the_focus =
            self.are_in(window) && elements.is_none_or(|it| focus(it).is_some_and(is_held));
        let copies = |name: &String| ["copy", "cut"].contains(&&*name.trim().to_lowercase());
        let may_copy = match input {
            // It pastes whatever was selected last.
            Input::Click { button: Button::Middle, .. } => !self.is_empty(),
            Input::Click { target, button: Button::Right, .. } => is_on_one(target),
            Input::Drag { start, .. } => is_on_one(start),
            Input::Named { action: "menu" | "select_text", targets, .. } => {
                targets.iter().any(is_on_one)
            }
            Input::SelectText { element, .. } | Input::Perform { element, .. } => is_held(element),
            _ => has_the_focus && deed.names.iter().any(copies),
        };
        let may_change = match input {
            Input::Key(Chord { key: Some(Key::Named(name)), .. }) => {
                !["Return", "Tab", "Escape"].contains(&&**name)
            }
            Input::Type(text) => deed.secret.is_none() && !text.starts_with(['\t', '\n']),
            Input::Key(_) | Input::Paste { .. } => true,
            _ => false,
        };
        if may_copy && !window.is_a_page() || may_change && has_the_focus {
            return Err(ErrorCode::NotAuthorized.because(
                "that could copy a secret out of its field, or change it; leave the field with \
                 Tab or a click, or replace all of it with set_value",
            ));
        }
        Ok(())
    }

    fn has(&self, window: &Window, node: &Node) -> bool {
        self.0.contains(&(window.id, node.identity))
    }
}
