//! Waiting on a condition, which is what tests do in place of sleeping.

use std::thread::sleep;
use std::time::{Duration, Instant};

/// Long enough for a busy machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `found` gives a value, or gives up.
pub fn poll<T>(found: impl FnMut() -> Option<T>) -> Option<T> {
    poll_for(PATIENCE, found)
}

pub fn poll_for<T>(patience: Duration, mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let end = Instant::now() + patience;
    loop {
        let value = found();
        if value.is_some() || Instant::now() > end {
            return value;
        }
        sleep(Duration::from_millis(15));
    }
}

#[track_caller]
pub fn wait_for<T>(what: &str, found: impl FnMut() -> Option<T>) -> T {
    let Some(value) = poll(found) else { panic!("gave up waiting for {what}") };
    value
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
