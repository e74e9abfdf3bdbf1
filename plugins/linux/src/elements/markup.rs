//! Taking out what says nothing in an app that is itself made like a page.

use super::layers::overlap;
use super::roles::{
    DATE_EDITOR, EDITABLE, ENTRY, EXPANDED, FILLER, FOCUSABLE, Facts, INTERNAL_FRAME, LABEL,
    SHOWING, STATIC,
};
use agent_plugin_kit::atspi::Item;

/// What is left as bare layout gets no row.
pub fn tidy(items: &mut [Item]) {
    let (mut has_parts, mut has_controls) = (vec![false; items.len()], vec![false; items.len()]);
    for index in (1..items.len()).rev() {
        let Some(parent) = items[index].parent.map(|parent| parent as usize) else { continue };
        let is_in_a_combo = items[parent].kind() == "combo box";
        let is_in_an_open_one = items[parent].is(EXPANDED);
        let is_out_of_view = is_a_run(&items[index]) && is_outside(items, index);
        let (item, mut choice) = (&mut items[index], None);
        item.states &= if is_out_of_view { !SHOWING } else { !0 };
        item.extents.take_if(|_| item.states & SHOWING == 0);
        let is_folded_away = !has_parts[index] && needs_parts(item);
        // Its name is made of its text and the value of the field in it.
        let wraps_a_field = item.role == LABEL && has_parts[index];
        if is_folded_away || wraps_a_field {
            (item.role, item.name, item.text) = (FILLER, String::new(), None);
            item.states &= !EDITABLE;
            item.description.clear();
            item.actions.clear();
        } else if matches!(item.role, LABEL | INTERNAL_FRAME)
            || item.kind() == "group" && has_controls[index]
        {
            item.actions.clear();
        } else if item.kind() == "combo box" && item.is(EDITABLE) {
            // Such as the address bar, which has no choices of its own.
            item.role = ENTRY;
        } else if item.role == DATE_EDITOR {
            // Only its parts take text.
            item.states &= !EDITABLE;
            item.text = None;
        } else if item.kind() == "menu" && is_in_a_combo {
            // It is named after its choice, and says that it is showing while closed.
            choice = Some(std::mem::take(&mut item.name)).filter(|name| !name.is_empty());
            item.states &= if is_in_an_open_one { !0 } else { !SHOWING };
        }
        has_parts[parent] |= !is_folded_away;
        has_controls[parent] |=
            has_controls[index] || !matches!(item.kind(), "group" | "label" | "image");
        items[parent].text = choice.or(items[parent].text.take());
    }
}

/// Text beside a link or the like, which the host has made an object for.
pub fn is_a_run(item: &Item) -> bool {
    item.role == STATIC && item.interfaces.is_empty() && item.actions.is_empty()
}

/// A run says that it shows if its box does, which may have scrolled most of its text away.
fn is_outside(items: &[Item], run: usize) -> bool {
    let parent = |index: &usize| items[*index].parent.map(|parent| parent as usize);
    let around = std::iter::successors(parent(&run), parent).enumerate();
    let mut clips = around.filter(|(depth, at)| {
        *depth == 0 && items[*at].is(FOCUSABLE) || items[*at].kind() == "document"
    });
    let leaves_it_out = |area| items[run].extents.is_some_and(|own| overlap(own, area).is_none());
    clips.any(|(_, at)| items[at].extents.is_some_and(leaves_it_out))
}

fn needs_parts(item: &Item) -> bool {
    match item.kind() {
        "menu" => false,
        _ if !item.is(SHOWING) => true,
        "menu bar" => true,
        "toolbar" | "status bar" | "alert" | "group" | "list item" => item.extents.is_none(),
        _ => false,
    }
}
