//! How long to wait for a UI. Every wait ends on its events, and these are only the bounds.

use super::{Aim, Show, StepKind};
use crate::backend::Settle;
use std::time::Duration;

/// Before a look that follows no input of ours. A quiet UI costs nothing.
pub const BEFORE_LOOKING: Settle = Settle { first_ms: 0, quiet_ms: 10, cap_ms: 150 };

/// After an app's first window has appeared.
pub const AFTER_LAUNCH: Settle = Settle { first_ms: 50, quiet_ms: 50, cap_ms: 1000 };

/// For a launched app's first window.
pub const LAUNCH: Duration = Duration::from_secs(20);

/// For a launched app's tree, which can come later than its window.
pub const FIRST_TREE: Duration = Duration::from_secs(1);

/// For a step's `match`, which an earlier step of the batch may still be bringing about.
pub const MATCH: Duration = Duration::from_secs(3);

/// Between two looks for something that has not come in `so_far`.
pub fn poll(so_far: Duration) -> Duration {
    (so_far / 10).clamp(Duration::from_millis(10), Duration::from_millis(100))
}

/// How much longer to watch an app that showed no reaction to an input that `took` this long. One
/// that was slow to take the input may be as slow to act on it.
pub fn linger(took: Duration) -> Duration {
    took.saturating_sub(Duration::from_millis(400)).min(Duration::from_secs(2))
}

/// What follows an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// A step that finds its target by `match`, and so waits for it by itself.
    Match,
    /// A tree, or a step that takes things as they are.
    Other,
    Image,
}

impl Next {
    pub fn look(show: Option<Show>) -> Self {
        if show.is_some_and(Show::image) { Self::Image } else { Self::Other }
    }

    pub fn step(step: &StepKind) -> Self {
        let aims = match step {
            StepKind::Input(input) => input.gesture.aims(),
            StepKind::Wait(wait) => wait.until.iter().collect(),
            StepKind::Open(_) => Vec::new(),
        };
        if matches!(aims[..], [Aim::Match(_)]) { Self::Match } else { Self::Other }
    }
}

/// Layout trails an app's other events by a frame, and painting by one or two more.
pub fn after_input(next: Next) -> Settle {
    let quiet_ms = match next {
        Next::Match => 2,
        Next::Other => 15,
        Next::Image => 40,
    };
    // GTK shows a default button as pressed for 250 ms, in silence, before it acts on it.
    Settle { first_ms: 320, quiet_ms, cap_ms: 600 }
}
