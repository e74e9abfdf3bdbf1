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
const HELD_BACK: Duration = Duration::from_millis(400);
/// A loaded machine can keep a page from answering for this long.
const ANSWERING: Duration = Duration::from_millis(1500);
const ASKING_AGAIN: Duration = Duration::from_millis(2);

/// Whether the element turns out to have been renamed or covered since the latest read.
pub fn was_out_of_date(window: &Window, node: &Node, space: Space) -> Result<bool> {
    let Some(view) =
        View::latest(window).filter(|view| view.quirks.pages_guess && View::may_trail())
    else {
        return Ok(false);
    };
    let Some(own) = view.position(node) else { return Ok(false) };
    let Some((page, area)) = page_of(&view, own).zip(visible_part(&view, own)) else {
        return Ok(false);
    };
    let on_top = await_answer(&view, page, own, area.centre())?;
    let item = &view.items[own];
    if atspi::inspect(&item.object).is_ok_and(|now| now.name != item.name) {
        return Ok(true);
    }
    match on_top.filter(|object| view.position_of(object).is_none()) {
        Some(newcomer) => Ok(View::read(window, space)?.position_of(&newcomer).is_some()),
        None => Ok(false),
    }
}

/// What the page itself has at `point`. It is first made to find something around the element,
/// so that its answer differs from the replies before.
fn await_answer(view: &View, page: usize, own: usize, point: Point) -> Result<Option<String>> {
    let ask = |point| atspi_hits::object_at(&view.items[page].object, view.as_in(page, point));
    let is_around = |object: &Option<String>| is_around(view, own, object);
    let began = Instant::now();
    let goes_on = || {
        std::thread::sleep(ASKING_AGAIN);
        began.elapsed() < HELD_BACK
    };
    let (first, bare) = (ask(point)?, bare_point(view, page, own));
    let mut latest = first.clone();
    while latest == first && !is_around(&latest) && goes_on() {
        latest = ask(point)?;
        bare.map(ask).transpose()?;
    }
    while is_around(&latest) && goes_on() {
        latest = ask(point)?;
    }
    Ok(latest)
}

/// What is on top at `point`, however long the page takes to say. A reply of something around the
/// element is the last one before the page's own answer, so whatever follows it is no guess.
pub fn await_true_answer(
    view: &View,
    page: usize,
    own: usize,
    point: Point,
) -> Result<Option<String>> {
    let ask = |point| atspi_hits::object_at(&view.items[page].object, view.as_in(page, point));
    let bare = bare_point(view, page, own).or_else(|| point_under_empty_layers(view, page, own));
    let patience = if bare.is_some() { ANSWERING } else { HELD_BACK };
    let goes_on = |since: Instant| {
        std::thread::sleep(ASKING_AGAIN + since.elapsed() / 4);
        since.elapsed() < patience
    };
    let began = Instant::now();
    while !is_around(view, own, &ask(point)?) {
        bare.map(ask).transpose()?;
        if !goes_on(began) {
            return ask(point);
        }
    }
    let (began, mut latest) = (Instant::now(), ask(point)?);
    while is_around(view, own, &latest) && goes_on(began) {
        latest = ask(point)?;
    }
    Ok(latest)
}

fn is_around(view: &View, own: usize, object: &Option<String>) -> bool {
    view.ancestors(own).any(|index| Some(&view.items[index].object) == object.as_ref())
}

/// A point of the page that has nothing but what is around the element.
fn bare_point(view: &View, page: usize, own: usize) -> Option<Point> {
    let area = visible_part(view, page)?;
    let mut taken = layers::neighbours(view, own, area);
    taken.extend(view.items[own].extents);
    free_pieces(view, area, &taken).first().map(|piece| piece.centre())
}

/// An empty layer over the whole page may let the question through.
fn point_under_empty_layers(view: &View, page: usize, own: usize) -> Option<Point> {
    let area = visible_part(view, page)?;
    let others = (0..view.items.len()).filter(|it| !view.ancestors(own).any(|at| at == *it));
    let solid = Vec::from_iter(
        others.filter(|it| !layers::is_empty(view, *it)).filter_map(|it| view.items[it].extents),
    );
    free_pieces(view, area, &solid).first().map(|piece| piece.centre())
}
