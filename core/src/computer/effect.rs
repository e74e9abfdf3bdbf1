//! Whether an input did anything. Sending is not succeeding.

use super::{Elements, read_back, windows};
use crate::CallError;
use crate::backend::{Acted, Desktop, Input, InputEffect, Key, Node, Rect, States, Target, Window};
use std::collections::HashMap;

/// Roles whose value moves by itself.
const RESTLESS: &[&str] = &["progress bar", "level bar", "spinner", "animation"];

/// Roles whose press can do something with no sign of it, so that a second would do it twice.
const ACTS_UNSEEN: &[&str] = &["button", "link", "menu item"];
/// Roles whose own state shows a press.
const SHOWS_A_PRESS: &[&str] = &["tab", "checkbox", "radio button", "switch", "toggle button"];

/// What is known about an input besides the backend's own word.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence<'a> {
    /// The input's window, before and after.
    pub trees: Option<(&'a Elements, &'a Elements)>,
    /// As `trees`, but the first may have been read long before the input.
    pub older_trees: Option<(&'a Elements, &'a Elements)>,
    pub desktops: Option<(&'a Desktop, &'a Desktop)>,
    /// Whether the closing image differs from that of the input's frame.
    pub pixels_differ: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    pub effect: InputEffect,
    /// What went amiss, and the next thing to try.
    pub advice: Option<String>,
    /// Later steps would build on something that is not so.
    pub failure: Option<CallError>,
}

impl Assessment {
    pub fn of(input: &Input, window: Option<&Window>, acted: Acted, evidence: Evidence) -> Self {
        let Evidence { trees, older_trees, desktops, pixels_differ } = evidence;
        let is_a_page = window.is_some_and(Window::is_a_page);
        let tree_differs = trees.map(|(before, after)| !alike(input, before, after));
        let has_drifted = older_trees.is_some_and(|(before, after)| is_reworded(before, after));
        let windows_differ = desktops.is_some_and(|(before, after)| {
            window.is_some_and(|window| windows::differ(before, after, windows::owner(window)))
        });
        if let Some(assessment) =
            trees.and_then(|(before, after)| read_back::assess(input, acted.effect, before, after))
            && !(assessment.effect == InputEffect::Unchanged && windows_differ)
        {
            return assessment.advised(input, acted, is_a_page);
        }
        let effect = match (acted.effect, tree_differs, pixels_differ) {
            _ if windows_differ => InputEffect::Changed,
            // The page did nothing, so its styles have probably only followed the pointer.
            (InputEffect::Unchanged, Some(true), _)
                if is_a_page && matches!(input, Input::Click { .. }) =>
            {
                InputEffect::Unknown
            }
            (InputEffect::Changed, ..) | (_, Some(true), _) => InputEffect::Changed,
            // It may have changed before the input, or after the backend stopped watching.
            (InputEffect::Unchanged, _, Some(true)) => InputEffect::Unknown,
            (InputEffect::Unchanged, None, _) if has_drifted => InputEffect::Unknown,
            (InputEffect::Unchanged, ..) | (_, _, Some(false)) => InputEffect::Unchanged,
            (_, _, Some(true)) => InputEffect::Changed,
            // A tree says nothing of what a point or a key did to a canvas, nor of a page's colours.
            (_, Some(false), _) if operated(input).is_some() && !is_a_page => {
                InputEffect::Unchanged
            }
            _ => InputEffect::Unknown,
        };
        Self { effect, advice: None, failure: None }.advised(input, acted, is_a_page)
    }

    /// Of a value that was set, and the Enter that followed it.
    pub fn then(self, enter: Self) -> Self {
        let later = enter.advice.map(|advice| match (self.effect, enter.effect) {
            (InputEffect::Changed, InputEffect::Unchanged) => "Enter changed nothing more".into(),
            _ => format!("after Enter, {advice}"),
        });
        let advice = Vec::from_iter(self.advice.into_iter().chain(later)).join("; ");
        let effect = if self.effect == InputEffect::Changed { self.effect } else { enter.effect };
        Self { effect, advice: Some(advice).filter(|it| !it.is_empty()), failure: enter.failure }
    }

    /// Another try is advised only where the element itself would have shown that the first worked.
    fn advised(mut self, input: &Input, acted: Acted, is_a_page: bool) -> Self {
        if self.effect == InputEffect::Unchanged && self.advice.is_none() && self.failure.is_none()
        {
            let shows_it = matches!(input, Input::Scroll { .. } | Input::SelectText { .. })
                || operated(input).is_some_and(|node| SHOWS_A_PRESS.contains(&&*node.role));
            let next = match input {
                Input::SetValue { .. } => "click the element, then use keys",
                Input::Named { action: "window", .. } => {
                    "the window was so already, or its app or the desktop did not go along"
                }
                Input::Named { action: "select_text", .. } => "that text was selected already",
                Input::Named { action: "hover", .. } => "an image may show more",
                Input::Scroll { .. } if is_a_page => "it is at that end, or does not scroll there",
                _ if shows_it && is_a_page => "observe again, then try another element or a key",
                _ if !shows_it => {
                    "it may have worked unseen or still be at work, so wait and look for its result"
                }
                _ if acted.background => "try once with delivery=foreground, or observe again",
                _ => "observe again, then try another element or a key",
            };
            self.advice = Some(format!("nothing changed; {next}"));
        }
        self
    }
}

/// Whether an app may answer it with work that takes a while, such as sending a form.
pub fn may_begin_work(input: &Input) -> bool {
    match input {
        Input::Click { .. } | Input::Perform { .. } | Input::Named { action: "menu", .. } => true,
        Input::Named { action: "navigate" | "upload", .. } => true,
        Input::Type(text) => text.contains('\n'),
        Input::Key(chord) => match &chord.key {
            Some(Key::Named(name)) => matches!(&**name, "Return" | "KP_Enter" | "F5"),
            Some(Key::Character('s')) => chord.modifiers.control || chord.modifiers.super_key,
            key => *key == Some(Key::Character(' ')),
        },
        _ => false,
    }
}

/// Whether its purpose is to set something off, and not to take the focus.
pub fn is_a_press(input: &Input, before: &Elements) -> bool {
    let is_control =
        |node: &Node| [ACTS_UNSEEN, SHOWS_A_PRESS].iter().any(|roles| roles.contains(&&*node.role));
    match input {
        Input::Scroll { .. } => false,
        Input::Click { target: Target::Point(point), .. } => {
            let is_there = |node: &&Node| node.bounds.is_some_and(|it| it.contains(*point));
            before.nodes().iter().rfind(is_there).is_some_and(is_control)
        }
        _ => operated(input).is_some_and(is_control),
    }
}

pub fn only_focus_moved(input: &Input, before: &Elements, after: &Elements) -> bool {
    alike(input, before, after) && !focused(before).eq(focused(after))
}

/// Whether a window that showed a page has another address in a field outside that page.
pub fn has_a_new_address(before: &Elements, after: &Elements) -> bool {
    let is_rewritten = |(old, new): &(&Node, &Node)| {
        new.role == "entry" && old.value != new.value && !new.states.focused
    };
    let is_an_address = |node: &Node| node.value.as_ref().is_some_and(|it| it.contains('/'));
    in_both(before, after).filter(is_rewritten).any(|(_, new)| {
        is_an_address(new) && {
            let old = page(before);
            !old.is_empty() && old.iter().all(|(identity, ..)| *identity != new.identity)
        }
    })
}

/// Whether a page has a new address and still its old view, as a single-page app has for a moment.
pub fn only_the_address_changed(before: &Elements, after: &Elements) -> bool {
    has_a_new_address(before, after) && page(before) == page(after)
}

/// What is in a window's documents.
fn page(elements: &Elements) -> Vec<(u64, &str, Option<&str>, Option<Rect>)> {
    let (nodes, mut is_inside) = (elements.nodes(), Vec::<bool>::new());
    for parent in nodes.iter().map(|node| node.parent.map(|parent| parent as usize)) {
        is_inside.push(parent.is_some_and(|at| is_inside[at] || nodes[at].role == "document"));
    }
    let inside = nodes.iter().zip(is_inside).filter(|(_, is_inside)| *is_inside);
    inside.map(|(it, _)| (it.identity, &*it.name, it.value.as_deref(), it.bounds)).collect()
}

fn focused(elements: &Elements) -> impl Iterator<Item = u64> {
    elements.nodes().iter().filter(|node| node.states.focused).map(|node| node.identity)
}

/// The element of an input that has no text to read back.
fn operated(input: &Input) -> Option<&Node> {
    match input {
        Input::Click { target: Target::Element(node), .. }
        | Input::Scroll { target: Target::Element(node), .. }
        | Input::Perform { element: node, .. } => Some(node),
        _ => None,
    }
}

/// The elements that are in both trees, each as it was and as it is.
pub(super) fn in_both<'a>(
    before: &'a Elements,
    after: &'a Elements,
) -> impl Iterator<Item = (&'a Node, &'a Node)> {
    let earlier: HashMap<_, _> = before.nodes().iter().map(|node| (node.identity, node)).collect();
    let is_steady = |node: &&Node| node.role != "scroll bar" && !RESTLESS.contains(&&*node.role);
    let steady = after.nodes().iter().filter(is_steady);
    steady.filter_map(move |now| Some((*earlier.get(&now.identity)?, now)))
}

/// Whether a name or a value has changed. Focusing and scrolling change neither.
pub(super) fn is_reworded(before: &Elements, after: &Elements) -> bool {
    in_both(before, after).any(|(then, now)| (&then.name, &then.value) != (&now.name, &now.value))
}

/// A dead button takes the focus too, so the focus counts only when a key moved it, or when it went
/// to a field for some other reason than to set that.
pub(super) fn alike<'a>(input: &Input, before: &'a Elements, after: &'a Elements) -> bool {
    let field = |elements: &Elements| elements.focused_field().map(|node| node.identity);
    let focus_counts = match input {
        Input::Key(_) => !focused(before).eq(focused(after)),
        Input::SetValue { .. } => false,
        _ => field(after).is_some() && field(after) != field(before),
    };
    let essence = |elements: &'a Elements| {
        let steady = elements.nodes().iter().filter(|node| !RESTLESS.contains(&&*node.role));
        steady.map(|node| {
            let states = States { focused: false, ..node.states };
            (node.identity, &node.name, &node.value, states, node.bounds)
        })
    };
    !focus_counts && before.is_busy() == after.is_busy() && essence(before).eq(essence(after))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Button, Modifiers, Point};
    use crate::computer::fixtures::{elements, rect, tree};

    fn assessment(
        input: impl Fn(Node) -> Input,
        said: InputEffect,
        before: &str,
        after: &str,
    ) -> Assessment {
        let (before, after) = (elements(before), elements(after));
        let evidence = Evidence { trees: Some((&before, &after)), ..Evidence::default() };
        let acted = Acted { effect: said, background: true, only_prepared: false, busy: false };
        Assessment::of(&input(before.nodes()[0].clone()), None, acted, evidence)
    }

    fn click(target: Target) -> Input {
        Input::Click { target, button: Button::Left, count: 1, modifiers: Modifiers::default() }
    }

    #[test]
    fn text_is_read_back_whatever_the_backend_says() {
        let field = |value| format!("entry:Name={value} editable focused");
        let typing = |said, after: &str| {
            assessment(|_| Input::Type("héllo".into()), said, &field(""), after)
        };
        assert_eq!(typing(InputEffect::Unknown, &field("héllo")).advice, None);
        let lost = field("");
        let lost = typing(InputEffect::Changed, &lost);
        assert_eq!(lost.effect, InputEffect::Unchanged);
        assert!(lost.advice.unwrap().contains("click the field first"));
        let cut = field("hél");
        assert!(
            typing(InputEffect::Changed, &cut).failure.unwrap().message.contains("reads \"hél\"")
        );

        let set = |element| Input::SetValue { element, value: "7".into() };
        assert_eq!(assessment(set, InputEffect::Unknown, "slider=1", "slider=7.0").advice, None);
    }

    #[test]
    fn another_try_is_advised_only_if_the_first_would_have_shown() {
        let advice = |input: &dyn Fn(Node) -> Input, tree| {
            assessment(input, InputEffect::Unchanged, tree, tree).advice.unwrap()
        };
        let on_element = |node| click(Target::Element(node));
        assert!(advice(&on_element, "checkbox:Gift").contains("try once"));
        for tree in ["button:Order", "cell:Order", "image:Order"] {
            assert!(advice(&on_element, tree).contains("may have worked"));
            assert!(advice(&|_| click(Target::Point(Point::default())), tree).contains("may have"));
            assert!(advice(&|_| Input::Type("yes\n".into()), tree).contains("may have worked"));
        }
    }

    #[test]
    fn an_input_is_not_called_idle_beside_a_tree_that_has_changed() {
        let effect = |after| {
            let (before, after) = (elements("entry=ab"), elements(after));
            let evidence = Evidence { older_trees: Some((&before, &after)), ..Evidence::default() };
            let acted = Acted {
                effect: InputEffect::Unchanged,
                background: true,
                only_prepared: false,
                busy: false,
            };
            Assessment::of(&Input::Key(Default::default()), None, acted, evidence).effect
        };
        assert_eq!(
            ["entry=ab", "entry=ab focused", "entry=a"].map(effect),
            [InputEffect::Unchanged, InputEffect::Unchanged, InputEffect::Unknown]
        );
    }

    #[test]
    fn a_click_by_point_is_a_press_only_on_a_control() {
        let mut tree = tree("canvas\n button:Go");
        tree.nodes[0].bounds = Some(rect(0, 0, 90, 90));
        tree.nodes[1].bounds = Some(rect(0, 0, 20, 20));
        let before = Elements::new(tree, vec![1, 2]);
        let at = |x| is_a_press(&click(Target::Point(Point { x, y: 5 })), &before);
        assert_eq!([5, 50].map(at), [true, false]);
    }

    #[test]
    fn a_click_that_only_took_the_focus_did_nothing() {
        let on_element = |node| click(Target::Element(node));
        let effect =
            |after| assessment(on_element, InputEffect::Unknown, "button:Go", after).effect;
        assert_eq!(effect("button:Go focused"), InputEffect::Unchanged);
        assert_eq!(effect("button:Stop"), InputEffect::Changed);
        let on_canvas = |_| click(Target::Point(Point::default()));
        assert_eq!(
            assessment(on_canvas, InputEffect::Unknown, "image", "image").effect,
            InputEffect::Unknown
        );
    }
}
