//! Making a page's tree catch up with the page, before an input relies on it.
//!
//! Chromium holds a page's changes back for 150 ms, but publishes them with its answer to a
//! question of what is at a point. That answer cannot be awaited. It only shows in later replies,
//! which name the last thing found wherever that has the point within its box.

use super::layers::{self, free_pieces, visible_part};
use super::reach::page_of;
use super::view::{Space, View};
use agent_plugin_kit::types::{Node, Point, Window};
use agent_plugin_kit::{Result, atspi, atspi_hits};
use std::time::{Duration, Instant};

/// The page has published its changes unasked by then.
const HELD_BACK: Duration = Duration::from_millis(300);
const ASKING_AGAIN: Duration = Duration::from_millis(2);
const READING_AGAIN: Duration = Duration::from_millis(30);

/// Whether the element turns out to have another name or place than the latest read gave it.
pub fn was_out_of_date(window: &Window, node: &Node, space: Space) -> Result<bool> {
    let Some(view) = View::latest(window).filter(|_| View::may_trail()) else { return Ok(false) };
    let Some(own) = view.position(node) else { return Ok(false) };
    let Some((page, area)) = page_of(&view, own).zip(visible_part(&view, own)) else {
        return Ok(false);
    };
    let (item, point) = (&view.items[own], area.centre());
    let found = await_answer(&view, page, own, point)?;
    if atspi::inspect(&item.object).is_ok_and(|now| now.name != item.name) {
        return Ok(true);
    }
    let place_of_found = found.and_then(|found| view.items[found].extents);
    if place_of_found.is_none_or(|place| place.contains(point)) {
        return Ok(false);
    }
    // The page has found something where the tree does not have it. Places come later than names.
    let began = Instant::now();
    while began.elapsed() < view.quirks.places_trail_by {
        std::thread::sleep(READING_AGAIN);
        if View::read(window, space)?.corners() != view.corners() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What the page itself has at `point`. It is first made to find something around the element,
/// so that its answer differs from the replies before.
fn await_answer(view: &View, page: usize, own: usize, point: Point) -> Result<Option<usize>> {
    let Some(bare) = bare_point(view, page, own) else { return Ok(None) };
    let ask = |point: Point| -> Result<Option<usize>> {
        let object = atspi_hits::object_at(&view.items[page].object, view.as_in(page, point))?;
        Ok(view.items.iter().position(|item| Some(&item.object) == object.as_ref()))
    };
    let is_around = |found: Option<usize>| view.ancestors(own).any(|index| Some(index) == found);
    let began = Instant::now();
    let goes_on = || {
        std::thread::sleep(ASKING_AGAIN);
        began.elapsed() < HELD_BACK
    };
    while !is_around(ask(point)?) && ask(bare).is_ok() && goes_on() {}
    loop {
        let found = ask(point)?;
        if !is_around(found) || !goes_on() {
            return Ok(found);
        }
    }
}

/// A point of the page that has nothing but what is around the element.
fn bare_point(view: &View, page: usize, own: usize) -> Option<Point> {
    let area = visible_part(view, page)?;
    let mut taken = layers::neighbours(view, own, area);
    taken.extend(view.items[own].extents);
    free_pieces(view, area, &taken).first().map(|piece| piece.centre())
}
