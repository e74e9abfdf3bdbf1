//! Scrolling an element to where a person could reach it, before an input goes to it.

use super::element::Element;
use super::layers::{self, bottom, free_pieces, overlap, visible_part};
use super::movement::await_rest;
use super::pane::Pane;
use super::reach::{Reach, page_of, reach};
use super::roles::{Facts, HORIZONTAL};
use super::scroll::{move_bars, wheel_spot};
use super::view::{Space, View};
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::display::{self, Event};
use agent_plugin_kit::types::{Effect, Node, Point, Rect, Settle, Window};
use agent_plugin_kit::{Result, atspi_hits};
use std::time::Duration;

const MOVING: Settle = Settle { first_ms: 20, quiet_ms: 10, cap_ms: 200 };
const MOST_PLACES: usize = 3;

/// How much of an element an input needs in view.
#[derive(Clone, Copy, PartialEq)]
pub enum Showing {
    AnyPart,
    /// A list answers a press on a row that is cut off by scrolling, so a second would miss.
    Whole,
}

/// Whether it scrolled the element within reach. Then the input must be aimed anew, since a list
/// can reuse a row for other content.
pub fn reveal(
    window: &Window,
    node: &Node,
    showing: Showing,
    space: Space,
    may_use_the_wheel: bool,
) -> Result<bool> {
    let Some(first) = View::latest(window) else { return Ok(false) };
    let Some(own) = first.position(node) else { return Ok(false) };
    let Some(pane) = Pane::around(&first, own).next() else { return Ok(false) };
    let mut last = None;
    for place in places(&first, own, &pane, showing)?.into_iter().take(MOST_PLACES) {
        let view = View::read(window, space)?;
        let Some(own) = view.position(node) else { return Ok(true) };
        if !bring(window, &view, own, place, space, may_use_the_wheel)? {
            continue;
        }
        await_rest(window, &view, space, Duration::ZERO)?;
        let view = View::read(window, space)?;
        let Some(own) = view.position(node) else { return Ok(true) };
        match reach(&view, own, &[], &[])?.point(&view) {
            Ok(_) => return Ok(true),
            Err(refusal) => last = Some(refusal),
        }
    }
    last.map_or(Ok(false), |refusal| {
        let why = format!("only a scroll was sent, and not the input: {}", refusal.message);
        Err(refusal.code.because(why))
    })
}

/// The parts of the pane in which the element would be free. None if it is within reach already.
fn places(view: &View, own: usize, pane: &Pane, showing: Showing) -> Result<Vec<Rect>> {
    let Some(whole) = view.items[own].extents else { return Ok(Vec::new()) };
    let is_clear = |area| !free_pieces(view, area, &layers::neighbours(view, own, area)).is_empty();
    let shown = visible_part(view, own);
    // A step of the wheel could take it out at the other end.
    let moves_exactly = page_of(view, own).is_some() || pane.pixel_bars().next().is_some();
    let is_enough = showing == Showing::AnyPart || !moves_exactly || !pane.cuts_off(whole);
    if is_enough && shown.is_some_and(is_clear) {
        return Ok(Vec::new());
    }
    let track = Rect { x: whole.x, width: whole.width, ..pane.area };
    let track = overlap(track, pane.area).unwrap_or(pane.area);
    let above = layers::above(view, pane.index, track).into_iter().filter(|it| !it.is_empty);
    let mut obstacles = Vec::from_iter(above.map(|it| it.area));
    match reach(view, own, &[], &[])? {
        Reach::At(_) if is_enough => return Ok(Vec::new()),
        Reach::Under(cover) if view.descendants(pane.index).contains(&cover) => {
            // Of what is in the pane, only a header or a banner at its edge stays where it is.
            let whole = view.items[pane.index].extents.unwrap_or(pane.area);
            let is_near = |one: i32, other: i32| one.abs_diff(other) <= layers::sliver(view);
            let lineage = [cover].into_iter().chain(view.ancestors(cover));
            let apart = lineage.take_while(|index| !view.descendants(*index).contains(&own));
            let stays = |it: &Rect| is_near(it.y, whole.y) || is_near(bottom(*it), bottom(whole));
            match apart.filter_map(|index| view.items[index].extents).filter(stays).last() {
                Some(cover) => obstacles.push(cover),
                None => return Ok(Vec::new()),
            }
        }
        _ => {}
    }
    Ok(free_pieces(view, track, &obstacles))
}

/// Whether anything was sent to move the element's middle towards that of `place`.
fn bring(
    window: &Window,
    view: &View,
    own: usize,
    place: Rect,
    space: Space,
    may_use_the_wheel: bool,
) -> Result<bool> {
    let (Some(pane), Some(whole)) = (Pane::around(view, own).next(), view.items[own].extents)
    else {
        return Ok(false);
    };
    let element = Element::of(window, view, pane.index)?;
    let is_in_line = overlap(Rect { y: place.y, ..whole }, place).is_some();
    let right = if is_in_line { 0 } else { whole.centre().x - place.centre().x };
    let down = whole.centre().y - pane.middle_near(place.centre().y, whole.height);
    if let Some(page) = page_of(view, own) {
        let origin = if view.quirks.scrolls_from_the_pane { pane.index } else { page };
        let [of_page, of_pane] = [page, origin].map(|at| view.items[at].extents.unwrap_or(place));
        let corner = Point {
            x: whole.x - right - of_pane.x + of_page.x,
            y: whole.y - down - of_pane.y + of_page.y,
        };
        return atspi_hits::scroll_to(&view.items[own].object, view.as_in(page, corner));
    }
    let distance =
        |bar: &Item| f64::from(if bar.is(HORIZONTAL) { right } else { down }) / view.scale;
    if let Some(effect) = move_bars(&element, &pane, distance, MOVING)? {
        return Ok(effect == Effect::Changed);
    }
    let spot = may_use_the_wheel.then(|| wheel_spot(view, pane.index, None, space)).transpose()?;
    let Some(Reach::At(point)) = spot.filter(|_| down != 0) else { return Ok(false) };
    if !window.active {
        display::activate(window.id)?;
    }
    let steps = (f64::from(down.abs()) / view.scale / pane.wheel_step(false)).round().max(1.0);
    let turns = (0..steps as u32).map(|_| Event::Wheel(Point { x: 0, y: down.signum() }));
    let events = Vec::from_iter([Event::Move(point)].into_iter().chain(turns));
    display::send(Some(window.id), &events).map(|()| true)
}
