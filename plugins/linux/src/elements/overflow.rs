//! Whether a pane would scroll to more, above or below what it shows.

use super::layers::bottom;
use super::roles::{Facts, HORIZONTAL, SPREADSHEET};
use super::view::View;
use crate::reading;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item};
use agent_plugin_kit::types::{Rect, Tree};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// Less than this past a pane's edge is a margin.
const MARGIN: i32 = 8;

#[derive(Clone, Copy, Default)]
struct More {
    above: bool,
    below: bool,
}

/// Each pane by its position in the view.
type Panes = Vec<(usize, More)>;

thread_local! {
    /// So that an idle window is asked nothing.
    static LAST: RefCell<(Weak<View>, Panes)> = const { RefCell::new((Weak::new(), Vec::new())) };
}

/// Marks the row of each such pane, or that of its content if the pane has none.
pub fn mark(view: &Rc<View>, tree: &mut Tree) {
    let (of, mut panes) = LAST.take();
    if of.as_ptr() != Rc::as_ptr(view) {
        // What has just gone has no more to show.
        panes = (0..view.items.len()).filter_map(|at| more_at(view, at).ok()?).collect();
    }
    for (pane, more) in panes.iter().filter(|(_, more)| more.above || more.below) {
        let own = &view.identities[*pane..view.descendants(*pane).end];
        if let Some(node) = tree.nodes.iter_mut().find(|node| own.contains(&node.identity)) {
            node.flag_if(more.above, "more_above");
            node.flag_if(more.below, "more_below");
        }
    }
    LAST.set((Rc::downgrade(view), panes));
}

/// The pane that this item is, or whose bar it is.
fn more_at(view: &View, index: usize) -> Result<Option<(usize, More)>> {
    let item = &view.items[index];
    if view.quirks.has_pages {
        let scrolls = item.kind() == "document" || item.action(&["scrollDown"]).is_some();
        let area = item.extents.filter(|_| scrolls);
        return area.map(|area| Ok((index, of_a_page(view, index, area)?))).transpose();
    }
    let is_upright = item.extents.is_some_and(|it| it.height > it.width) && !item.is(HORIZONTAL);
    let Some(position) = item.number.filter(|_| item.kind() == "scroll bar" && is_upright) else {
        return Ok(None);
    };
    // Qt wraps each bar.
    let Some(pane) = view.ancestors(index).find(|at| view.descendants(*at).len() > 1) else {
        return Ok(None);
    };
    let (least, greatest) = atspi::number_range(&item.object)?;
    let below = match view.descendants(pane).find(|at| view.items[*at].role == SPREADSHEET) {
        Some(sheet) => is_filled_to_its_edge(view, sheet),
        None => position + 0.5 < greatest,
    };
    Ok(Some((pane, More { above: position > least, below })))
}

/// A sheet can always be scrolled on, to empty rows.
fn is_filled_to_its_edge(view: &View, sheet: usize) -> bool {
    let is_filled = |item: &&Item| item.is_a_sheet_cell() && item.text.as_deref() != Some("");
    let mut cells = view.items[view.descendants(sheet)].iter().filter(is_filled);
    let edge = view.items[sheet].extents.map_or(i32::MAX, bottom);
    cells.any(|cell| cell.extents.is_some_and(|it| bottom(it) + 2 * it.height as i32 >= edge))
}

/// A page has no bars. It says where its parts are, also those that do not show.
fn of_a_page(view: &View, pane: usize, area: Rect) -> Result<More> {
    let own = view.descendants(pane).filter(|at| view.items[*at].parent == Some(pane as u32));
    let shown = Vec::from_iter(own.map(|at| &view.items[at]));
    let mut places = Vec::from_iter(shown.iter().filter_map(|child| child.extents));
    let all = reading::part(&view.items[pane].object)?.map(|it| it.children).unwrap_or_default();
    let is_hidden = |child: &&String| !shown.iter().any(|it| it.object == **child);
    let mut hidden = all.iter().filter(is_hidden);
    let ends = Vec::from_iter(hidden.next().into_iter().chain(hidden.next_back()));
    if !ends.is_empty() {
        // These places are the app's own, which on Wayland count from the window.
        let shift = area.y - atspi::inspect(&view.items[pane].object)?.extents.unwrap_or(area).y;
        for end in ends {
            places.extend(atspi::inspect(end)?.extents.map(|it| Rect { y: it.y + shift, ..it }));
        }
    }
    // Text for screen readers is kept in a dot, or far to one side.
    places.retain(|it| it.height > 1 && it.x.saturating_add_unsigned(it.width) > area.x.min(0));
    Ok(More {
        above: places.iter().any(|it| it.y + MARGIN < area.y),
        below: places.iter().any(|it| bottom(*it) - MARGIN > bottom(area)),
    })
}
