//! Waiting until a tree shows where a scroll has left its elements.

use super::view::{Space, View};
use agent_plugin_kit::Result;
use agent_plugin_kit::types::Window;
use std::time::{Duration, Instant};

/// The least time that a pane is given to start moving.
const STARTING: Duration = Duration::from_millis(400);
/// How long a page glides after a turn of the wheel.
pub const GLIDING: Duration = Duration::from_millis(300);
const MOST: Duration = Duration::from_secs(2);

/// Whether anything has moved since `before`, in a scroll that was just sent and lasts for `glide`.
pub fn await_rest(window: &Window, before: &View, space: Space, glide: Duration) -> Result<bool> {
    let (began, trail, start) = (Instant::now(), before.quirks.places_trail_by, before.corners());
    let (mut last, mut moved_at) = (start.clone(), began);
    loop {
        std::thread::sleep((began.elapsed() / 4).max(Duration::from_millis(20)));
        let asked_at = Instant::now();
        let now = View::read(window, space)?.corners();
        // A tree that trails tells of a move once, or else once more when it is over. The read that
        // first sees it can still have the rows from before, so it takes a second.
        let has_arrived = now != start && (trail.is_zero() || moved_at > began + glide);
        let is_at_rest = now == last && (has_arrived || asked_at > moved_at + trail.max(STARTING));
        if is_at_rest || began.elapsed() > MOST {
            return Ok(now != start);
        }
        if now != last {
            (last, moved_at) = (now, asked_at);
        }
    }
}
