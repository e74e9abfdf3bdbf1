//! Taking out what says nothing in an app that is itself made like a page.

use super::roles::{
    DATE_EDITOR, EDITABLE, ENTRY, EXPANDED, FILLER, Facts, INTERNAL_FRAME, LABEL, SHOWING,
};
use agent_plugin_kit::atspi::Item;

/// What is left as bare layout gets no row.
pub fn tidy(items: &mut [Item]) {
    let (mut has_parts, mut has_controls) = (vec![false; items.len()], vec![false; items.len()]);
    for index in (1..items.len()).rev() {
        let Some(parent) = items[index].parent.map(|parent| parent as usize) else { continue };
        let is_in_a_combo = items[parent].kind() == "combo box";
        let is_in_an_open_one = items[parent].is(EXPANDED);
        let item = &mut items[index];
        item.extents.take_if(|_| item.states & SHOWING == 0);
        let is_folded_away = !has_parts[index] && needs_parts(item);
        // Its name is made of its text and the value of the field in it.
        let wraps_a_field = item.role == LABEL && has_parts[index];
        if is_folded_away || wraps_a_field {
            (item.role, item.name, item.text) = (FILLER, String::new(), None);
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
            item.name.clear();
            item.states &= if is_in_an_open_one { !0 } else { !SHOWING };
        }
        has_parts[parent] |= !is_folded_away;
        has_controls[parent] |=
            has_controls[index] || !matches!(item.kind(), "group" | "label" | "image");
    }
}

fn needs_parts(item: &Item) -> bool {
    match item.kind() {
        _ if !item.is(SHOWING) => true,
        "menu bar" => true,
        "toolbar" | "status bar" | "alert" | "group" | "list item" => item.extents.is_none(),
        _ => false,
    }
}
