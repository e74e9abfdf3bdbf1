//! Clicks, hovers, drags and scrolls as events.

use crate::display::Event;
use crate::types::{Button, Click, Point, Scroll, ScrollUnit, Window};

/// With no gap at all, the second click can be lost on its way through a busy window manager.
const CLICK_GAP_MS: u32 = 30;
/// Toolkits start a drag only after several motions, and ask the drop target between them.
const DRAG_STEPS: i64 = 8;
const DRAG_PAUSE_MS: u32 = 10;
/// About how far one wheel step scrolls.
const PIXELS_PER_STEP: u32 = 70;
const USUAL_PAGE_PIXELS: u32 = 700;

pub fn click(at: Point, click: &Click) -> Vec<Event> {
    let mut events = vec![Event::Move(at)];
    for number in 0..click.count {
        events.extend((number > 0).then_some(Event::Pause(CLICK_GAP_MS)));
        events.extend([Event::ButtonDown(click.button), Event::ButtonUp(click.button)]);
    }
    events
}

/// Apps take a jump for an arrival, and only a move after it for a hover.
pub fn hover(at: Point) -> Vec<Event> {
    let beside = Point { x: at.x.saturating_sub(1), ..at };
    vec![Event::Move(beside), Event::Pause(CLICK_GAP_MS), Event::Move(at)]
}

pub fn drag(start: Point, via: &[Point], end: Point) -> Vec<Event> {
    let mut events = vec![Event::Move(start), Event::ButtonDown(Button::Left)];
    for leg in [&[start], via, &[end]].concat().windows(2) {
        for step in 1..=DRAG_STEPS {
            let between = |from: i32, to: i32| {
                (i64::from(from) + (i64::from(to) - i64::from(from)) * step / DRAG_STEPS) as i32
            };
            let point = Point { x: between(leg[0].x, leg[1].x), y: between(leg[0].y, leg[1].y) };
            events.extend([Event::Pause(DRAG_PAUSE_MS), Event::Move(point)]);
        }
    }
    events.extend([Event::Pause(3 * DRAG_PAUSE_MS), Event::ButtonUp(Button::Left)]);
    events
}

pub fn scroll(at: Point, scroll: &Scroll, window: Option<&Window>) -> Vec<Event> {
    let steps = |amount: i32, page: Option<u32>| match scroll.unit {
        ScrollUnit::WheelSteps => amount.unsigned_abs(),
        ScrollUnit::Pages => {
            amount.unsigned_abs() * (page.unwrap_or(USUAL_PAGE_PIXELS) / PIXELS_PER_STEP).max(1)
        }
    };
    let across = steps(scroll.dx, window.map(|window| window.bounds.width));
    let down = steps(scroll.dy, window.map(|window| window.bounds.height));
    let mut events = vec![Event::Move(at)];
    events.extend((0..across).map(|_| Event::Wheel(Point { x: scroll.dx.signum(), y: 0 })));
    events.extend((0..down).map(|_| Event::Wheel(Point { x: 0, y: scroll.dy.signum() })));
    events
}
