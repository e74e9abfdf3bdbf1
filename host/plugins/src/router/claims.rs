//! Where a later backend's windows go among those that the earlier ones see.
//!
//! A window *claims* the ordinary window of the same process that it overlaps most, its *frame*.
//! It takes the frame's place in the order, and can be no more active or visible than the frame.

use agent_core::backend::{Window, WindowKind};
use std::cmp::Reverse;

/// Both lists, and the result, are front to back.
pub fn merge(seen: Vec<Window>, added: Vec<Window>) -> Vec<Window> {
    let mut claims = vec![Vec::new(); seen.len()];
    let mut frameless = Vec::new();
    let is_focus_taken = seen.iter().any(|window| window.active);
    for mut window in added {
        window.protected |= seen.iter().any(|it| it.protected && is_same_process(it, &window));
        match frame_of(&window, &seen) {
            Some(at) => {
                window.active &= seen[at].active;
                window.hidden |= seen[at].hidden;
                // A browser's units may not be the screen's.
                window.bounds = if window.is_a_page() { seen[at].bounds } else { window.bounds };
                claims[at].push(window);
            }
            // It is not on the desktop, so it must take no point or key from a window that is.
            None => frameless.push(Window { active: window.active && !is_focus_taken, ..window }),
        }
    }
    let placed = claims.into_iter().zip(seen).flat_map(|(claims, mut frame)| {
        // The frame still covers what lies under it. As a popup it is neither listed nor chosen.
        if !claims.is_empty() {
            frame.kind = WindowKind::Popup;
            frame.active &= !claims.iter().any(|window| window.active);
        }
        claims.into_iter().chain([frame])
    });
    placed.chain(frameless).collect()
}

fn frame_of(window: &Window, seen: &[Window]) -> Option<usize> {
    let overlap = |frame: &Window| {
        let shared = frame.bounds.intersection(&window.bounds);
        shared.map_or(0, |shared| u64::from(shared.width) * u64::from(shared.height))
    };
    let is_candidate = |it: &Window| it.kind == WindowKind::Normal && is_same_process(it, window);
    let candidates = seen.iter().enumerate().filter(|(_, frame)| is_candidate(frame));
    candidates.min_by_key(|(_, frame)| Reverse(overlap(frame))).map(|(at, _)| at)
}

fn is_same_process(one: &Window, other: &Window) -> bool {
    one.app.pid != 0 && one.app.pid == other.app.pid
}

#[cfg(test)]
mod tests {
    use super::*;
    use agent_core::backend::{App, Rect};

    fn window(id: u64, pid: u32, x: i32) -> Window {
        let bounds = Rect { x, y: 0, width: 100, height: 100 };
        Window { id, app: App { pid, ..App::default() }, bounds, ..Window::default() }
    }

    fn active(window: Window) -> Window {
        Window { active: true, ..window }
    }

    fn merged(seen: Vec<Window>, added: Vec<Window>) -> String {
        let describe = |it: &Window| {
            let marks = [
                (it.active, " active"),
                (it.hidden, " hidden"),
                (it.protected, " protected"),
                (it.kind == WindowKind::Popup, " frame"),
            ];
            let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1);
            format!("{}{}", it.id, String::from_iter(marks))
        };
        Vec::from_iter(merge(seen, added).iter().map(describe)).join(", ")
    }

    #[test]
    fn a_window_takes_the_place_of_the_frame_that_it_lies_in() {
        let dialog = Window { kind: WindowKind::Dialog, ..window(1, 5, 200) };
        let seen = vec![dialog, active(window(2, 5, 0)), window(3, 6, 0), window(4, 5, 200)];
        let added = vec![active(window(10, 5, 210)), active(window(11, 5, 10))];
        assert_eq!(merged(seen, added), "1, 11 active, 2 frame, 3, 10, 4 frame");
    }

    #[test]
    fn a_claim_neither_lifts_a_protection_nor_shows_what_is_hidden() {
        let frame = Window { protected: true, hidden: true, ..window(1, 5, 0) };
        let listed = merged(vec![frame], vec![window(10, 5, 0)]);
        assert_eq!(listed, "10 hidden protected, 1 hidden protected frame");
    }

    #[test]
    fn a_window_with_no_frame_goes_behind_and_an_unknown_process_claims_nothing() {
        let added = || vec![active(window(10, 0, 0))];
        assert_eq!(merged(vec![active(window(1, 0, 0))], added()), "1 active, 10");
        assert_eq!(merged(Vec::new(), added()), "10 active");
    }
}
