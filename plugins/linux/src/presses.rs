//! Keeping the clicks of two inputs apart, which an app would otherwise take for a double click.

use agent_plugin_kit::Result;
use agent_plugin_kit::display::{self, Event};
use agent_plugin_kit::types::{Point, Rect};
use std::cell::Cell;
use std::time::{Duration, Instant};

/// Chromium's limit, and the longest among the toolkits' defaults.
const DOUBLE_CLICK: Duration = Duration::from_millis(500);
/// Toolkits allow 5 units, which are 10 pixels at scale 2.
const NEAR: u32 = 11;

thread_local! {
    static LAST: Cell<Option<(Point, Instant)>> = const { Cell::new(None) };
}

/// As `display::send`. It notes where a button went down.
pub fn send(window: Option<u64>, events: &[Event]) -> Result<()> {
    let sent = display::send(window, events);
    let mut pointer = None;
    for event in events {
        match event {
            Event::Move(point) => pointer = Some(*point),
            Event::ButtonDown(_) => LAST.set(pointer.map(|point| (point, Instant::now()))),
            _ => {}
        }
    }
    sent
}

/// Where a press would now join the last one.
pub fn joining_area() -> Option<Rect> {
    let (Point { x, y }, _) = LAST.get().filter(|(_, at)| at.elapsed() < DOUBLE_CLICK)?;
    let [x, y] = [x, y].map(|middle| middle.saturating_sub_unsigned(NEAR));
    Some(Rect { x, y, width: 2 * NEAR + 1, height: 2 * NEAR + 1 })
}

/// The point that `locate` gives, once a press there would count by itself.
pub fn apart(locate: impl Fn() -> Result<Point>) -> Result<Point> {
    let point = locate()?;
    match LAST.get().filter(|_| joining_area().is_some_and(|area| area.contains(point))) {
        Some((_, at)) => {
            std::thread::sleep(DOUBLE_CLICK.saturating_sub(at.elapsed()));
            locate()
        }
        None => Ok(point),
    }
}
