//! How long to wait for a UI. Every wait ends on its events, and these are only the bounds.

use crate::backend::Settle;
use std::time::Duration;

/// Before a look that follows no input of ours. A quiet UI costs nothing.
pub const BEFORE_LOOKING: Settle = Settle { first_ms: 0, quiet_ms: 10, cap_ms: 150 };

/// After an app's first window, or a page's new view, has appeared.
pub const AFTER_LAUNCH: Settle = Settle { first_ms: 50, quiet_ms: 50, cap_ms: 1000 };

/// For a launched app's first window.
pub const LAUNCH: Duration = Duration::from_secs(20);

/// For a launched app's tree, which can come later than its window.
pub const FIRST_TREE: Duration = Duration::from_secs(1);

/// For a step's `match`, which an earlier step of the batch may still be bringing about.
pub const MATCH: Duration = Duration::from_secs(3);

/// For more to come of a press that has so far only moved the focus.
pub const AFTER_FOCUS: Duration = Duration::from_secs(1);

/// For a page to show the view that goes with its new address.
pub const LATE_VIEW: Duration = Duration::from_secs(2);

/// For an app to write the file that it was asked to save.
pub const SAVE: Duration = Duration::from_secs(1);

/// For work that an input began and that its app reports, such as loading a page.
pub const WORK: Duration = Duration::from_secs(10);

/// Between two looks for something that has not come in `so_far`.
pub fn poll(so_far: Duration) -> Duration {
    (so_far / 10).clamp(Duration::from_millis(10), Duration::from_millis(100))
}

/// How much longer to watch an app that showed no reaction to an input that `took` this long. One
/// that was slow to take the input may be as slow to act on it.
pub fn late_reaction(took: Duration) -> Duration {
    took.saturating_sub(Duration::from_millis(400)).min(Duration::from_secs(2))
}

/// Painting trails an app's other events by a frame or two.
pub fn after_input(then_capture: bool) -> Settle {
    // An app may animate a press in silence first. A backend that knows of a delay waits it out.
    Settle { first_ms: 320, quiet_ms: if then_capture { 40 } else { 15 }, cap_ms: 600 }
}
