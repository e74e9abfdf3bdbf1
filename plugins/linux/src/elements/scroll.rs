//! Scrolling without the pointer.

use super::element::{Element, gone};
use super::roles::{Facts, HORIZONTAL};
use super::view::{Space, View};
use crate::quirks::Scrolling;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item, Operation};
use agent_plugin_kit::types::{Effect, Node, Scroll, ScrollUnit, Settle, Window};
use std::rc::Rc;

/// Scrolls the area around an element. None if that takes the wheel.
pub fn scroll(
    window: &Window,
    node: &Node,
    scroll: &Scroll,
    space: Space,
    settle: Settle,
) -> Result<Option<Effect>> {
    let element = Element::find(window, &node.handle)?;
    let view = View::read(window, space)?;
    let own = view.position(node).ok_or_else(gone)?;
    let mut around = [own].into_iter().chain(view.ancestors(own));
    if view.quirks.scrolling == Scrolling::ByPage && scroll.unit == ScrollUnit::Pages {
        let areas = around.map(|index| &view.items[index]);
        return turn_pages(&element, areas, scroll, settle, || View::read(window, space));
    }
    let Some(area) = around.find(|index| {
        view.items[*index].kind() == "scroll area" && bars(&view, *index).next().is_some()
    }) else {
        return Ok(None);
    };

    let mut moves = Vec::new();
    for bar in bars(&view, area) {
        let (Some(extents), Some(position)) = (bar.extents, bar.number) else { continue };
        let (amount, length) = match bar.is(HORIZONTAL) {
            true => (scroll.dx, extents.width),
            false => (scroll.dy, extents.height),
        };
        // A step is the one that the toolkit takes for the wheel.
        let page = f64::from(length) / view.scale;
        let unit = if scroll.unit == ScrollUnit::Pages { page * 0.9 } else { page.powf(2.0 / 3.0) };
        if amount != 0 && view.quirks.scrolling == Scrolling::ByBar {
            let (least, greatest) = atspi::number_range(&bar.object)?;
            let wanted = (position + f64::from(amount) * unit).round().min(greatest).max(least);
            moves.push((bar, position, wanted));
        }
    }
    if moves.is_empty() {
        return Ok(None);
    }
    moves.retain(|(_, position, wanted)| position != wanted);
    for (bar, _, wanted) in &moves {
        element.send_to(bar, &Operation::SetNumber(*wanted))?;
    }
    let mut effect = Effect::Unchanged;
    for (bar, position, _) in moves {
        let read = || Ok(atspi::inspect(&bar.object)?.number);
        if element.read_back(settle, read, |_| true)? != Some(Some(position)) {
            effect = Effect::Changed;
        }
    }
    Ok(Some(effect))
}

fn turn_pages<'a>(
    element: &Element,
    mut areas: impl Iterator<Item = &'a Item>,
    scroll: &Scroll,
    settle: Settle,
    read: impl Fn() -> Result<Rc<View>>,
) -> Result<Option<Effect>> {
    let name = match (scroll.dx.signum(), scroll.dy.signum()) {
        (-1, _) => "scrollLeft",
        (1, _) => "scrollRight",
        (_, -1) => "scrollUp",
        _ => "scrollDown",
    };
    let Some((area, action)) = areas.find_map(|area| Some((area, area.action(&[name])?))) else {
        return Ok(None);
    };
    let corner = |item: &Item| item.extents.map(|place| (place.x, place.y));
    let corners = || Ok(Vec::from_iter(read()?.items.iter().map(corner)));
    let mut effect = Effect::Unchanged;
    for _ in 0..(scroll.dx + scroll.dy).abs() {
        let before = corners()?;
        element.send_to(area, &Operation::DoAction(action))?;
        if element.read_back(settle, corners, |after| *after != before)? != Some(before) {
            effect = Effect::Changed;
        }
    }
    Ok(Some(effect))
}

fn bars(view: &View, area: usize) -> impl Iterator<Item = &Item> {
    let children = view.items.iter().filter(move |item| item.parent == Some(area as u32));
    children.filter(|item| item.kind() == "scroll bar")
}
