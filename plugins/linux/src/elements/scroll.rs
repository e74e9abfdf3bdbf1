//! Scrolling the pane around an element: without the pointer, or else where the wheel turns it.

use super::element::{Element, gone};
use super::movement::{GLIDING, await_rest};
use super::pane::Pane;
use super::reach::{Reach, popups_over, reach};
use super::roles::{Facts, HORIZONTAL};
use super::view::{Space, View};
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item, Operation};
use agent_plugin_kit::types::{Effect, Node, Point, Scroll, ScrollUnit, Settle, Target, Window};
use std::time::Duration;

/// None if it takes the wheel.
pub fn scroll(
    window: &Window,
    node: &Node,
    scroll: &Scroll,
    space: Space,
    settle: Settle,
) -> Result<Option<Effect>> {
    let view = View::read(window, space)?;
    let own = view.position(node).ok_or_else(gone)?;
    // A text can scroll by itself, with no bar to show for it.
    let is_text = view.items[own].kind() == "text area" && !view.quirks.bars_count_pixels;
    let Some(pane) = Pane::of(&view, own).filter(|pane| pane.index == own || !is_text) else {
        return Ok(None);
    };
    let element = Element::of(window, &view, pane.index)?;
    reach(&view, pane.index, &[], &[])?.point(&view)?;
    if view.quirks.has_pages && scroll.unit == ScrollUnit::Pages {
        return turn_pages(window, &element, scroll, space);
    }
    let distance = |bar: &Item| {
        let amount = if bar.is(HORIZONTAL) { scroll.dx } else { scroll.dy };
        f64::from(amount) * pane.length_of(scroll.unit, bar)
    };
    move_bars(&element, &pane, distance, settle)
}

/// None if the pane has no bar for that.
pub fn move_bars(
    element: &Element,
    pane: &Pane,
    distance: impl Fn(&Item) -> f64,
    settle: Settle,
) -> Result<Option<Effect>> {
    let mut effect = None;
    for bar in pane.pixel_bars().filter(|bar| distance(bar) != 0.0) {
        let Some(position) = bar.number else { continue };
        let (least, greatest) = atspi::number_range(&bar.object)?;
        let wanted = (position + distance(bar)).round().min(greatest).max(least);
        effect.get_or_insert(Effect::Unchanged);
        if wanted != position {
            element.send_to(bar, &Operation::SetNumber(wanted))?;
            let read = || Ok(atspi::inspect(&bar.object)?.number);
            if element.read_back(settle, read, |_| true)? != Some(Some(position)) {
                effect = Some(Effect::Changed);
            }
        }
    }
    Ok(effect)
}

fn turn_pages(
    window: &Window,
    pane: &Element,
    scroll: &Scroll,
    space: Space,
) -> Result<Option<Effect>> {
    let name = match (scroll.dx.signum(), scroll.dy.signum()) {
        (-1, _) => "scrollLeft",
        (1, _) => "scrollRight",
        (_, -1) => "scrollUp",
        _ => "scrollDown",
    };
    let Some(action) = pane.item.action(&[name]) else { return Ok(None) };
    let mut effect = Effect::Unchanged;
    for _ in 0..(scroll.dx + scroll.dy).abs() {
        let before = View::read(window, space)?;
        pane.send(&Operation::DoAction(action))?;
        if !await_rest(window, &before, space, Duration::ZERO)? {
            break;
        }
        effect = Effect::Changed;
    }
    Ok(Some(effect))
}

/// Where to turn the wheel, and by how much. A page is the pane's own, where that is known.
pub fn aim_wheel(window: &Window, scroll: &Scroll, space: Space) -> Result<(Point, Scroll)> {
    let in_steps = |pane: Option<Pane>| match pane.filter(|_| scroll.unit == ScrollUnit::Pages) {
        Some(pane) => Scroll {
            dx: scroll.dx.saturating_mul(pane.wheel_steps_in_a_page(true)),
            dy: scroll.dy.saturating_mul(pane.wheel_steps_in_a_page(false)),
            unit: ScrollUnit::WheelSteps,
            ..scroll.clone()
        },
        None => scroll.clone(),
    };
    match &scroll.target {
        Target::Point(point) => {
            let view = (scroll.unit == ScrollUnit::Pages).then(|| View::read(window, space).ok());
            let view = view.flatten();
            Ok((*point, in_steps(view.as_ref().and_then(|view| Pane::under(view, *point)))))
        }
        Target::Element(node) => {
            let view = View::read(window, space)?;
            let own = view.position(node).ok_or_else(gone)?;
            let pane = Pane::of(&view, own);
            let point = wheel_spot(&view, own, pane.as_ref(), space)?.point(&view)?;
            Ok((point, in_steps(pane)))
        }
    }
}

/// Turns the wheel. Says whether that moved anything in a tree that trails, once it has caught up.
pub fn follow_wheel(window: &Window, space: Space, turn: impl Fn() -> Result<()>) -> Result<bool> {
    let trails = View::latest(window).is_some_and(|view| !view.quirks.places_trail_by.is_zero());
    let before = trails.then(|| View::read(window, space).ok()).flatten();
    turn()?;
    Ok(before.is_some_and(|before| await_rest(window, &before, space, GLIDING).unwrap_or(false)))
}

/// At the element, unless it is out of reach or the wheel would change its value.
pub fn wheel_spot(view: &View, own: usize, pane: Option<&Pane>, space: Space) -> Result<Reach> {
    let takes_the_wheel = |index: usize| {
        matches!(view.items[index].kind(), "spin button" | "slider" | "combo box" | "tab")
    };
    let spot_in = |index: usize| {
        let takers =
            view.descendants(index).filter(|it| takes_the_wheel(*it) || Pane::is(view, *it));
        let takers = Vec::from_iter(takers.filter_map(|it| view.items[it].extents));
        reach(view, index, &popups_over(view, index, space), &takers)
    };
    let Some(pane) = pane.filter(|pane| pane.index != own) else { return spot_in(own) };
    match (!takes_the_wheel(own)).then(|| spot_in(own)).transpose()? {
        Some(at @ Reach::At(_)) => Ok(at),
        _ => spot_in(pane.index),
    }
}
