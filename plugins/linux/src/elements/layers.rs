//! What the boxes in a view say of where an element shows, and of what lies over it.

use super::roles::{FOCUSABLE, Facts};
use super::view::View;
use agent_plugin_kit::types::Rect;
use std::cmp::Reverse;

/// The narrowest strip that is aimed at, in the toolkit's units.
const SLIVER: f64 = 4.0;
const MOST_PIECES: usize = 12;

/// Something that is drawn after an element, and so over it where the two meet.
#[derive(Clone, Copy)]
pub struct Layer {
    pub index: usize,
    pub area: Rect,
    /// Nothing says whether an empty layer takes clicks, and most let them through.
    pub is_empty: bool,
}

/// The part of an element that the boxes around it leave in view.
pub fn visible_part(view: &View, own: usize) -> Option<Rect> {
    let mut clips = containers(view, own)
        .filter(|index| clips(view, *index))
        .filter_map(|index| view.items[index].extents);
    let whole = view.items[own].extents?;
    let part = clips.try_fold(whole, overlap)?;
    let least = sliver(view);
    (part.width >= whole.width.min(least) && part.height >= whole.height.min(least)).then_some(part)
}

/// An element's ancestors, as far as a menu or an open list, which can reach past its window.
pub fn containers(view: &View, own: usize) -> impl Iterator<Item = usize> {
    view.ancestors(own).take_while(|at| !matches!(view.items[*at].kind(), "menu" | "combo box"))
}

fn clips(view: &View, index: usize) -> bool {
    let item = &view.items[index];
    view.quirks.clips_all_children
        || matches!(item.kind(), "scroll area" | "document" | "window" | "dialog")
        || item.action(&["scrollDown", "scrollUp"]).is_some()
        || seems_to_scroll(view, index)
}

/// For a toolkit that does not say. Nothing shows that is wholly outside a box that scrolls.
pub fn seems_to_scroll(view: &View, index: usize) -> bool {
    let item = &view.items[index];
    let holds_all = |area: Rect| {
        let mut parts = view.items[view.descendants(index)].iter().filter_map(|it| it.extents);
        parts.all(|part| overlap(part, area).is_some())
    };
    view.quirks.panes_only_take_focus
        && match item.kind() {
            "document" => true,
            "group" | "list" | "table" | "tree" => {
                item.is(FOCUSABLE) && item.extents.is_some_and(holds_all)
            }
            _ => false,
        }
}

/// The layers over `area` of an element. Toolkits list children from the bottom to the top.
pub fn above(view: &View, own: usize, area: Rect) -> Vec<Layer> {
    let around = Vec::from_iter(holders(view, own, area));
    // A browser lays the box of its toolbars and pages over its window's buttons.
    let is_in_a_page = view.ancestors(own).any(|index| view.items[index].kind() == "document");
    let is_browser_layout =
        view.quirks.has_pages && !is_in_a_page && view.items[own].kind() != "document";
    let is_a_header = |index: usize| view.items[index].kind() == "column header";
    let layer = |index: usize| {
        let item = &view.items[index];
        let is_later = index > own || is_a_header(index) && !is_a_header(own);
        let is_a_peer = matches!(item.kind(), "cell" | "row" | "tab" | "menu" | "menu item");
        if !is_later || is_a_peer || !around.contains(&(item.parent? as usize)) {
            return None;
        }
        let area = item.extents.filter(|it| overlap(*it, area).is_some())?;
        Some(Layer { index, area, is_empty: is_browser_layout || is_empty(view, index) })
    };
    (0..view.items.len()).filter_map(layer).collect()
}

/// Whether `other` is in a layer that is not empty, and comes after the element.
pub fn is_over(view: &View, other: usize, own: usize) -> bool {
    let Some(area) = visible_part(view, own) else { return false };
    let lineage = [other].into_iter().chain(view.ancestors(other));
    let layer = lineage.take_while(|index| *index > own).last();
    let is_beside = |layer: &usize| {
        let parent = view.ancestors(*layer).next();
        holders(view, own, area).any(|holder| Some(holder) == parent)
    };
    layer.filter(is_beside).is_some_and(|layer| !is_empty(view, layer))
}

/// The containers that `area` of an element lies in. One outside its parent is in a popover, which
/// is over everything.
fn holders(view: &View, own: usize, area: Rect) -> impl Iterator<Item = usize> {
    containers(view, own).take_while(move |index| {
        let item = &view.items[*index];
        item.kind() == "tab" || item.extents.is_none_or(|it| overlap(it, area).is_some())
    })
}

pub fn is_empty(view: &View, index: usize) -> bool {
    view.items[index..view.descendants(index).end].iter().all(|item| match item.kind() {
        "separator" | "scroll area" => true,
        "group" => item.text.as_deref().is_none_or(|text| text.trim().is_empty()),
        "label" => item.name.trim().is_empty(),
        _ => false,
    })
}

/// The boxes that meet `area` and are neither around the element nor in it. A page can stack them
/// in any order.
pub fn neighbours(view: &View, own: usize, area: Rect) -> Vec<Rect> {
    let (around, inside) = (Vec::from_iter(view.ancestors(own)), view.descendants(own));
    let others = (0..view.items.len())
        .filter(|index| *index != own && !around.contains(index) && !inside.contains(index));
    let boxes = others.filter_map(|index| view.items[index].extents);
    boxes.filter(|it| overlap(*it, area).is_some()).collect()
}

/// The largest pieces of `area` that no obstacle meets, roomiest first. They may overlap.
pub fn free_pieces(view: &View, area: Rect, obstacles: &[Rect]) -> Vec<Rect> {
    let least = sliver(view);
    obstacles.iter().fold(vec![area], |pieces, obstacle| {
        let mut left = Vec::from_iter(pieces.into_iter().flat_map(|it| without(it, *obstacle)));
        left.retain(|it| it.width >= area.width.min(least) && it.height >= area.height.min(least));
        left.sort_by_key(|it| Reverse((it.width.min(it.height), it.width.max(it.height))));
        left.truncate(MOST_PIECES);
        left
    })
}

fn without(area: Rect, obstacle: Rect) -> Vec<Rect> {
    let Some(hole) = overlap(area, obstacle) else { return vec![area] };
    let (left, top) = (hole.x.abs_diff(area.x), hole.y.abs_diff(area.y));
    vec![
        Rect { width: left, ..area },
        Rect { height: top, ..area },
        Rect { x: right(hole), width: area.width - left - hole.width, ..area },
        Rect { y: bottom(hole), height: area.height - top - hole.height, ..area },
    ]
}

pub fn sliver(view: &View) -> u32 {
    (SLIVER * view.scale) as u32
}

pub fn overlap(one: Rect, other: Rect) -> Option<Rect> {
    let (x, y) = (one.x.max(other.x), one.y.max(other.y));
    let (right, bottom) = (right(one).min(right(other)), bottom(one).min(bottom(other)));
    (right > x && bottom > y).then(|| Rect {
        x,
        y,
        width: right.abs_diff(x),
        height: bottom.abs_diff(y),
    })
}

fn right(area: Rect) -> i32 {
    area.x.saturating_add_unsigned(area.width)
}

pub fn bottom(area: Rect) -> i32 {
    area.y.saturating_add_unsigned(area.height)
}
