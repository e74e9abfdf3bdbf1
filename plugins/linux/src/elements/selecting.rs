//! Selecting text that may be anywhere in a document or a page.

use super::element::{Element, gone, handle};
use super::outline::CHILD;
use super::roles::{EDITABLE, Facts, TEXT_DOCUMENT};
use super::view::{Space, View};
use super::{edit, reach, touched};
use crate::act::window_of;
use crate::reading;
use agent_plugin_kit::atspi::{self, Item, Operation};
use agent_plugin_kit::types::{
    ActRequest, Acted, Error, ErrorCode, NamedInput, Node, Target, Window,
};
use agent_plugin_kit::{Properties, Result, atspi_hits, atspi_text};
use std::time::{Duration, Instant};

const MOST_PARTS: usize = 20_000;
const PARTS_AT_ONCE: usize = 500;
const SCROLLING: Duration = Duration::from_secs(2);

pub fn select(request: &ActRequest, named: &NamedInput, space: Space) -> Result<Acted> {
    let [Target::Element(node)] = &named.targets[..] else { return Err(Error::undeclared_input()) };
    let window = window_of(request)?;
    let view = View::read(window, space)?;
    let root = view.position(node).ok_or_else(gone)?;
    let passages = match view.items[root].role {
        TEXT_DOCUMENT => reading::paragraphs(&view, root)?.ok_or_else(|| {
            ErrorCode::NotSelectable.because(
                "Writer gives only a part of this document; go to the text with ctrl+f, then give \
                 its paragraph as the target",
            )
        })?,
        _ => passages_in(&view.items[root])?,
    };
    let [prefix, text, suffix, selection] = ["prefix", "text", "suffix", "selection"]
        .map(|it| named.arguments.text(it).unwrap_or_default());
    let (passage, before) = only_place(&passages, &[prefix, text, suffix].concat())?;
    let start = (before + prefix.chars().count()) as u32;
    let end = start + text.chars().count() as u32;
    let range = match selection {
        "cursor_before" => (start, start),
        "cursor_after" => (end, end),
        _ => (start, end),
    };
    // Refuses a window that is blocked, before anything is scrolled.
    Element::of(window, &view, root)?;
    if view.position_of(&passage.object).is_none() {
        bring_into_view(window, space, passage, start)?;
    }
    let view = View::read(window, space)?;
    let identity = view.identities[view.position_of(&passage.object).ok_or_else(gone)?];
    reach::require_uncovered(window, &Node { identity, ..node.clone() })?;
    let element = Element::find(window, &handle(passage, &view.items[0]))?;
    let effect = edit::select_text(&element, range, request.settle)?;
    if !element.item.is(EDITABLE) {
        touched::forget();
    }
    Ok(Acted::new(effect, true))
}

/// Each thing that has text of its own.
fn passages_in(root: &Item) -> Result<Vec<Item>> {
    let (mut found, mut met) = (Vec::new(), 0);
    // Each with whether its parent has text.
    let mut ahead = vec![(root.object.clone(), false)];
    while !ahead.is_empty() {
        let (objects, are_in_text): (Vec<_>, Vec<bool>) =
            ahead.split_off(ahead.len().saturating_sub(PARTS_AT_ONCE)).into_iter().unzip();
        met += objects.len();
        if met > MOST_PARTS {
            return Err(ErrorCode::NotSelectable
                .because("this is too long to search; scroll to the text, and pick its row"));
        }
        for (part, is_in_text) in atspi_text::parts(&objects)?.into_iter().zip(are_in_text) {
            let Some(atspi_text::Part { item, children, .. }) = part else { continue };
            let text = item.text.as_deref().unwrap_or_default();
            // Chromium has each run of a text as a child too.
            if is_in_text && children.is_empty() && item.kind() == "label" {
                continue;
            }
            if text.is_empty() || text.contains(CHILD) {
                ahead.extend(children.into_iter().map(|child| (child, !text.is_empty())));
            }
            found.push(item);
        }
    }
    Ok(found)
}

/// With the number of characters before it there.
fn only_place<'a>(passages: &'a [Item], wanted: &str) -> Result<(&'a Item, usize)> {
    let mut found = passages.iter().filter_map(|passage| {
        let text = passage.text.as_deref()?;
        let at = text.find(wanted)?;
        Some((passage, text[..at].chars().count(), text.rfind(wanted) == Some(at)))
    });
    match (found.next(), found.next()) {
        (Some((passage, before, true)), None) => Ok((passage, before)),
        (Some(_), _) => Err(ErrorCode::NotSelectable
            .because("it holds that text several times; add a `prefix` or a `suffix`")),
        (None, _) => Err(ErrorCode::NotSelectable.because(
            "no one paragraph or link of it holds that text, in that letter case; read it with a `query`",
        )),
    }
}

fn bring_into_view(window: &Window, space: Space, passage: &Item, offset: u32) -> Result<()> {
    // An editor scrolls to its cursor.
    match View::read(window, space)?.quirks.has_pages {
        true => atspi_hits::scroll_into_view(&passage.object)?,
        false => atspi::operate(&passage.object, &Operation::SelectRange((offset, offset)))?,
    };
    let began = Instant::now();
    while View::read(window, space)?.position_of(&passage.object).is_none() {
        if began.elapsed() > SCROLLING {
            return Err(ErrorCode::ElementUnavailable
                .because("the app would not go to that text; scroll to it"));
        }
        std::thread::sleep(SCROLLING / 50);
    }
    Ok(())
}
