//! What is out of view: finding it by name, and scrolling to it.

use crate::act::{act_in_part, focused, window_of};
use crate::elements::movement::await_rest;
use crate::elements::roles::{FOCUSED, Facts, HORIZONTAL, SPREADSHEET, WEB_DOCUMENT};
use crate::elements::view::View;
use crate::elements::{self, Space, formula_bar, tree};
use crate::keys;
use crate::menu::plain;
use crate::reading::{self, address};
use agent_plugin_kit::atspi::{self, Operation};
use agent_plugin_kit::types::{
    ActRequest, Acted, Chord, Error, ErrorCode, Input, Modifiers, NamedInput, Node, SetValue,
    States, Target, Tree, Window,
};
use agent_plugin_kit::{Properties, Result, atspi_hits, atspi_text};
use std::time::{Duration, Instant};

/// The most cells of a list that are searched.
const MAX_CELLS: u32 = 50_000;
const CELLS_AT_ONCE: usize = 2000;
/// Past this row, Calc numbers its cells beyond what AT-SPI can carry.
const MAX_SHEET_ROW: u32 = 131_000;
/// The Name Box is switched off until its window has had the focus for a moment.
const WAKING: Duration = Duration::from_secs(2);

/// A node's handle begins with one of these, unless it is a page's.
const IN_A_SHEET: &str = "sheet";
const IN_A_LIST: &str = "list";

pub fn find(window: &Window, name: &str, space: Space) -> Result<Tree> {
    let view = View::read(window, space)?;
    let mut nodes = Vec::new();
    for (index, item) in view.items.iter().enumerate() {
        let is_in_a_document = view.ancestors(index).any(|at| view.items[at].kind() == "document");
        match (item.role, item.kind()) {
            _ if is_in_a_document => {}
            (SPREADSHEET, _) => {
                let is_a_cell = address::parse(name).is_some_and(|(_, row)| row < MAX_SHEET_ROW);
                nodes.extend(is_a_cell.then(|| cell(name.to_uppercase(), IN_A_SHEET.into())));
            }
            (WEB_DOCUMENT, _) => add_page(&mut nodes, &view.with_hidden(index)?),
            (_, "table" | "tree" | "list") if view.quirks.is_made_of_markup => {
                let is_a_list =
                    |at: usize| matches!(view.items[at].kind(), "table" | "tree" | "list");
                if !view.ancestors(index).any(is_a_list) {
                    add_page(&mut nodes, &view.with_hidden(index)?);
                }
            }
            (_, "table" | "tree" | "list") => add_rows(&mut nodes, &view, index, name)?,
            _ => {}
        }
    }
    Ok(Tree::new(nodes, None))
}

fn cell(name: String, handle: String) -> Node {
    let (identity, parent, value, bounds, actions, attributes) = Default::default();
    let (role, states) = ("cell".into(), States::empty());
    Node { identity, handle, parent, role, name, value, states, bounds, actions, attributes }
}

/// All of it, so that `within` works. What no scroll would show is left without a name.
fn add_page(nodes: &mut Vec<Node>, page: &View) {
    let first = nodes.len() as u32;
    let mut is_shut = Vec::new();
    for mut node in if page.items.is_empty() { Vec::new() } else { tree::build(page).nodes } {
        let inherited = node.parent.is_some_and(|parent| is_shut[parent as usize]);
        is_shut.push(inherited || node.role == "combo box");
        if inherited || node.bounds.is_none() {
            node.name.clear();
        }
        nodes.push(Node { parent: node.parent.map(|parent| first + parent), ..node });
    }
}

/// Only of a list that can be scrolled to a row.
fn add_rows(nodes: &mut Vec<Node>, view: &View, list: usize, name: &str) -> Result<()> {
    if upright_bar(view, list)?.is_none() {
        return Ok(());
    }
    let object = &view.items[list].object;
    let part = reading::part(object)?;
    let Some((columns, rows)) = part.and_then(|part| part.size) else { return Ok(()) };
    if columns.saturating_mul(rows) > MAX_CELLS {
        return Err(ErrorCode::ElementUnavailable.because(format!(
            "nothing in view has that name, and a list of {rows} rows is too long to search; use \
             the app's own search, or scroll"
        )));
    }
    let places = Vec::from_iter((0..rows).flat_map(|row| (0..columns).map(move |at| (at, row))));
    let wanted = plain(name);
    for places in places.chunks(CELLS_AT_ONCE) {
        let texts = atspi_text::cell_texts(object, places)?.into_iter().zip(places);
        for (text, (_, row)) in texts.filter(|(text, _)| plain(text).contains(&wanted)) {
            nodes.push(cell(text, format!("{IN_A_LIST} {object} {row} {rows}")));
        }
    }
    Ok(())
}

/// GTK hides a bar until the pointer comes near, so the view may not have it.
fn upright_bar(view: &View, list: usize) -> Result<Option<String>> {
    let pane = view.ancestors(list).next().map(|parent| &view.items[parent]);
    let Some(pane) = pane.filter(|_| view.quirks.bars_count_pixels) else {
        return Ok(None);
    };
    let pane = reading::part(&pane.object)?;
    let parts = atspi_text::parts(&pane.map(|pane| pane.children).unwrap_or_default())?;
    let mut parts = parts.into_iter().flatten().map(|part| part.item);
    Ok(parts.find(|it| it.kind() == "scroll bar" && !it.is(HORIZONTAL)).map(|bar| bar.object))
}

pub fn reveal(request: &ActRequest, named: &NamedInput, space: Space) -> Result<Acted> {
    let [Target::Element(node)] = &named.targets[..] else { return Err(Error::undeclared_input()) };
    let window = window_of(request)?;
    let view = View::read(window, space)?;
    let has_moved = match Vec::from_iter(node.handle.split(' '))[..] {
        [IN_A_SHEET] if named.arguments.flag("may_select") => {
            go_to_cell(request, &node.name, space)?
        }
        [IN_A_SHEET] => {
            return Err(ErrorCode::ElementUnavailable
                .because("that cell is empty or out of view, and going to it would change the selection; click it first, or select a range in the Name Box"));
        }
        [IN_A_LIST, list, row, rows] => scroll_to_row(&view, list, row, rows)?,
        [object, ..] => atspi_hits::scroll_into_view(object)?,
        [] => false,
    };
    if !has_moved {
        return Err(ErrorCode::ElementUnavailable
            .because("the element is out of view, and the app would not go to it; scroll to it"));
    }
    if node.handle != IN_A_SHEET {
        await_rest(window, &view, space, Duration::ZERO)?;
    }
    Ok(Acted::only_prepared())
}

/// A row is in view when the bar is as far along its way as the row is along the list.
fn scroll_to_row(view: &View, list: &str, row: &str, rows: &str) -> Result<bool> {
    let bar = view.position_of(list).map(|list| upright_bar(view, list)).transpose()?.flatten();
    let (Some(bar), Ok(row), Ok(rows)) = (bar, row.parse::<f64>(), rows.parse::<f64>()) else {
        return Ok(false);
    };
    let (least, greatest) = atspi::number_range(&bar)?;
    let position = least + (greatest - least) * row / (rows - 1.0).max(1.0);
    atspi::operate(&bar, &Operation::SetNumber(position.round()))
}

/// A sheet scrolls for no request, so the address goes into its Name Box.
fn go_to_cell(request: &ActRequest, cell: &str, space: Space) -> Result<bool> {
    let request = &focused(request)?;
    let (window, began) = (window_of(request)?, Instant::now());
    let name_box = &loop {
        let view = View::read(window, space)?;
        let name_box = formula_bar::name_box(&view).map(|at| view.identities[at]);
        match tree::build(&view).nodes.into_iter().find(|node| Some(node.identity) == name_box) {
            Some(name_box) => break name_box,
            None if view.items.iter().all(|item| item.kind() != "entry") => {
                return go_by_the_shortcut(request, cell, space);
            }
            None if began.elapsed() > WAKING => return Ok(false),
            None => std::thread::sleep(WAKING / 40),
        }
    };
    act_in_part(
        request,
        Input::SetValue(SetValue { element: name_box.clone(), value: cell.into() }),
        space,
    )?;
    if elements::holds(window, name_box, cell) != Some(true) {
        return Ok(false);
    }
    act_in_part(request, Input::Key(keys::named("Return")), space).map(|_| true)
}

/// LibreOffice 25.2 does not publish the box, so only the sheet's losing the focus shows it is there.
fn go_by_the_shortcut(request: &ActRequest, cell: &str, space: Space) -> Result<bool> {
    let is_in_the_sheet = || -> Result<bool> {
        let view = View::read(window_of(request)?, space)?;
        Ok(view.items.iter().any(|item| elements::is_a_sheet(&view, item) && item.is(FOCUSED)))
    };
    if !is_in_the_sheet()? {
        return Ok(false);
    }
    let shortcut = Chord { modifiers: Modifiers::CONTROL | Modifiers::SHIFT, ..keys::named("F5") };
    act_in_part(request, Input::Key(shortcut), space)?;
    if is_in_the_sheet()? {
        return Ok(false);
    }
    act_in_part(request, Input::TypeText(format!("{cell}\n")), space).map(|_| true)
}
