//! What a spreadsheet's formula bar says of its current cell.
//!
//! Calc goes on giving that cell's old text after it has been emptied, until the cursor moves.

use super::roles::{FOCUSED, Facts, PARAGRAPH, SPREADSHEET};
use super::view::View;
use crate::reading::address;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item};

/// The one field that holds an address. It is switched off while the window lacks the focus, and
/// holds a function while a formula is being written.
pub fn name_box(view: &View) -> Option<usize> {
    let is_it = |index: &usize| {
        let (item, is_an_address) =
            (&view.items[*index], |corner| address::parse(corner).is_some());
        item.kind() == "entry"
            && item.is_enabled()
            && item.text.as_ref().is_some_and(|it| it.split(':').all(is_an_address))
    };
    view.items.iter().find(|item| item.role == SPREADSHEET)?;
    let mut found = (0..view.items.len()).filter(is_it);
    found.next().filter(|_| found.next().is_none())
}

/// The address of the current cell, if the bar says that it is empty.
pub fn empty_cell(view: &View) -> Result<Option<String>> {
    let Some(name_box) = name_box(view) else { return Ok(None) };
    let bar = view.ancestors(name_box).find(|at| view.items[*at].kind() == "toolbar");
    let mut parts = bar.into_iter().flat_map(|bar| view.descendants(bar)).map(|at| &view.items[at]);
    let Some(pane) = parts.find(|part| part.kind() == "scroll area") else { return Ok(None) };
    // The line that shows the cell's content says that it is not showing.
    let inside = atspi::read(std::slice::from_ref(&pane.object), true)?.items;
    let lines = Vec::from_iter(inside.iter().filter(|item| item.role == PARAGRAPH));
    if !matches!(lines[..], [only] if only.text.as_deref() == Some("")) {
        return Ok(None);
    }
    let is_current = |item: &&Item| item.is_a_sheet_cell() && item.is(FOCUSED);
    Ok(match view.items[name_box].text.clone().filter(|named| !named.contains(':')) {
        None => view.items.iter().find(is_current).map(|cell| cell.name.clone()),
        named => named,
    })
}

pub fn correct(view: &mut View) -> Result<()> {
    let empty = empty_cell(view)?;
    let is_it = |item: &&mut Item| item.is_a_sheet_cell() && Some(&item.name) == empty.as_ref();
    view.items.iter_mut().filter(is_it).for_each(|cell| cell.text = Some(String::new()));
    Ok(())
}
