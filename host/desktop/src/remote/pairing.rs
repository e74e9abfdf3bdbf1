//! Which of the shell's rectangles is which app's frame.
//!
//! An app knows its title and size but not its place, and the shell gives places without names.
//! They are paired by size, and windows of one size by which of them has had the focus.

use super::window_id;
use crate::quirks::trim_on_top;
use agent_core::backend::{App, Rect, Window, WindowKind};
use std::collections::{HashMap, HashSet};

/// Where a window is put when nothing says where it is, far from any monitor.
const UNPLACED: i32 = 1 << 24;
/// The most that a shadow or a title bar adds to a width or a height.
const MAX_TRIM: i64 = 160;

#[derive(Clone)]
pub struct Frame {
    /// Its bounds are as the app gives them.
    pub window: Window,
    pub path: String,
    /// What its children take up, which leaves the shadow out.
    pub content: Rect,
    /// It is known to be, where `protected` also holds for what only may be.
    pub is_our_terminal: bool,
}

pub struct Actor {
    pub path: String,
    pub area: Rect,
    pub showing: bool,
}

#[derive(Default)]
pub struct Pairing {
    /// Pairs that were certain once, from the actor's path to the window's id.
    certain: HashMap<String, u64>,
    /// The paths of the first actors seen. Our terminal was there before us, so it is among them.
    first_seen: HashSet<String>,
}

pub fn is_unplaced(x: i32) -> bool {
    x > UNPLACED / 2
}

impl Pairing {
    /// `actors` and the result are front to back. There are none outside GNOME Shell.
    pub fn windows(&mut self, mut frames: Vec<Frame>, actors: Option<Vec<Actor>>) -> Vec<Window> {
        frames.sort_by_key(|frame| !frame.window.active);
        let Some(actors) = actors else {
            return frames.into_iter().zip(0..).map(|(it, row)| unplaced(it.window, row)).collect();
        };
        self.certain.retain(|path, _| actors.iter().any(|actor| actor.path == *path));
        if self.first_seen.is_empty() {
            self.first_seen.extend(actors.iter().map(|actor| actor.path.clone()));
        }
        let terminal_is_known = frames.iter().any(|frame| frame.is_our_terminal);
        let may_be_the_terminal = Vec::from_iter(
            actors.iter().map(|it| !terminal_is_known && self.first_seen.contains(&it.path)),
        );
        let mut windows = self.pair(&frames, &actors, &may_be_the_terminal);
        let active = windows.iter().position(|it| it.as_ref().is_some_and(|it| it.active));
        let owner = active.and_then(|depth| windows[depth].clone());
        for (depth, actor) in actors.iter().enumerate() {
            // The person may keep the terminal above all other windows.
            let is_its_menu = |owner: &&Window| {
                Some(depth) < active
                    && owner.bounds.intersection(&actor.area).is_some()
                    && !may_be_the_terminal[depth]
            };
            windows[depth].get_or_insert_with(|| match owner.as_ref().filter(is_its_menu) {
                Some(owner) => menu_of(owner, actor),
                // An app with no accessibility could be the terminal that shows `agent`.
                None => Window {
                    active: depth == 0 && active.is_none() && actor.showing,
                    protected: !terminal_is_known,
                    ..nameless(actor)
                },
            });
        }
        windows.into_iter().flatten().collect()
    }

    fn pair(
        &mut self,
        frames: &[Frame],
        actors: &[Actor],
        may_be_the_terminal: &[bool],
    ) -> Vec<Option<Window>> {
        let mut options = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            for (depth, actor) in actors.iter().enumerate() {
                let Some((trim, bounds)) = fit(frame, actor.area) else { continue };
                let is_new = self.certain.get(&actor.path) != Some(&frame.window.id);
                options.push(((is_new, trim, !frame.window.active, depth), index, bounds));
            }
        }
        options.sort_by_key(|(rank, index, _)| (*rank, *index));
        let (mut is_spare, mut taken) = (vec![true; actors.len()], vec![false; frames.len()]);
        let chosen = Vec::from_iter(options.iter().filter(|((.., depth), index, _)| {
            let is_free = is_spare[*depth] && !taken[*index];
            if is_free {
                (is_spare[*depth], taken[*index]) = (false, true);
            }
            is_free
        }));
        let mut windows: Vec<Option<Window>> = vec![None; actors.len()];
        for &((is_new, trim, _, depth), index, bounds) in chosen {
            let (window, actor) = (&frames[index].window, &actors[depth]);
            let is_settled = |id: u64| self.certain.values().any(|paired| *paired == id);
            let rivals =
                options.iter().filter(|((_, own, _, at), ..)| (*own, *at) == (trim, depth));
            let rivals = rivals.map(|(_, rival, _)| &frames[*rival].window);
            let rivals =
                Vec::from_iter(rivals.filter(|it| it.id != window.id && !is_settled(it.id)));
            // A terminal with no accessibility has no frame to be a rival, but leaves an actor over.
            let has_a_twin = may_be_the_terminal[depth]
                && options
                    .iter()
                    .any(|((_, own, _, at), of, _)| (*own, *of) == (trim, index) && is_spare[*at]);
            let is_sure =
                !is_new || rivals.is_empty() && !has_a_twin || window.active && depth == 0;
            let protected = window.protected
                || !is_sure && (has_a_twin || rivals.iter().any(|it| it.protected));
            if is_sure && actor.showing {
                self.certain.insert(actor.path.clone(), window.id);
            }
            windows[depth] =
                Some(Window { bounds, protected, hidden: !actor.showing, ..window.clone() });
        }
        windows
    }
}

/// If a frame could be drawn in this area: how much of the area is left over, and its bounds.
fn fit(frame: &Frame, area: Rect) -> Option<(i64, Rect)> {
    let own = frame.window.bounds;
    // An X app knows where it is.
    if (own.x, own.y) != (0, 0) && area.intersection(&own) == Some(own) {
        let trim = i64::from(area.width - own.width).max((area.height - own.height).into());
        return (trim <= MAX_TRIM).then_some((trim, own));
    }
    (1..=3).find_map(|scale| {
        let extra = |whole: u32, part: u32| i64::from(whole) / scale - i64::from(part);
        let extra = (extra(area.width, own.width), extra(area.height, own.height));
        if ![extra.0, extra.1].iter().all(|it| (0..=MAX_TRIM).contains(it)) {
            return None;
        }
        let (side, top) = if extra == (0, 0) {
            let inset =
                |part: i32, whole: i32| (i64::from(part) - i64::from(whole)).clamp(0, MAX_TRIM / 2);
            let (side, top) = (inset(frame.content.x, own.x), inset(frame.content.y, own.y));
            // A shadow is on every side. An inset on only one is part of the window.
            if top <= side { (side, top) } else { (0, 0) }
        } else {
            (extra.0 / 2, trim_on_top(extra))
        };
        let high = if extra == (0, 0) { 2 * side } else { extra.1 };
        let bounds = Rect {
            x: area.x + (side * scale) as i32,
            y: area.y + (top * scale) as i32,
            width: area.width.saturating_sub((2 * side * scale) as u32),
            height: area.height.saturating_sub((high * scale) as u32),
        };
        Some((extra.0.max(extra.1), bounds))
    })
}

fn unplaced(window: Window, row: i32) -> Window {
    Window { bounds: Rect { x: UNPLACED, y: row << 14, ..window.bounds }, ..window }
}

fn nameless(actor: &Actor) -> Window {
    let id = window_id(&actor.path);
    let app = App { id: "unknown".into(), name: "unknown".into(), ..App::default() };
    Window { id, app, bounds: actor.area, hidden: !actor.showing, ..Window::default() }
}

/// Only its own menus are drawn over the window that has the focus.
fn menu_of(owner: &Window, actor: &Actor) -> Window {
    let (app, protected) = (owner.app.clone(), owner.protected);
    Window { app, kind: WindowKind::Popup, protected, ..nameless(actor) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rect(x: i32, y: i32, width: u32, height: u32) -> Rect {
        Rect { x, y, width, height }
    }

    /// Window 1 is the terminal.
    fn frames(active: u64) -> Vec<Frame> {
        let frame = |id| {
            let bounds = rect(0, 0, 552, 389);
            let window = Window {
                id,
                bounds,
                active: id == active,
                protected: id == 1,
                ..Window::default()
            };
            let content = rect(26, 23, 500, 330);
            Frame { window, path: String::new(), content, is_our_terminal: id == 1 }
        };
        (1..=3).map(frame).collect()
    }

    fn actors<const N: usize>(order: [i32; N]) -> Option<Vec<Actor>> {
        let actor =
            |x: i32| Actor { path: x.to_string(), area: rect(x, 0, 552, 389), showing: true };
        Some(order.map(actor).into())
    }

    #[test]
    fn windows_of_one_size_are_protected_until_they_can_be_told_from_the_terminal() {
        let mut pairing = Pairing::default();
        let mut seen = |active, order| {
            let windows = pairing.windows(frames(active), actors(order));
            Vec::from_iter(windows.iter().map(|it| (it.id, it.bounds.x, it.protected)))
        };
        let first = seen(2, [200, 300, 100]);
        assert_eq!((first[0], first[1].2, first[2].2), ((2, 226, false), true, true));
        assert_eq!(seen(1, [100, 200, 300]), [(1, 126, true), (2, 226, false), (3, 326, false)]);
    }

    #[test]
    fn a_shadow_is_cut_off_at_any_scale() {
        let frame = &frames(0)[0];
        assert_eq!(fit(frame, rect(100, 0, 552, 389)), Some((0, rect(126, 23, 500, 337))));
        assert_eq!(fit(frame, rect(100, 0, 1104, 778)), Some((0, rect(152, 46, 1000, 674))));
        assert_eq!(fit(frame, rect(100, 0, 300, 389)), None);
    }

    #[test]
    fn a_window_with_no_frame_is_protected_unless_the_terminal_is_another() {
        let stranger =
            || Some(vec![Actor { path: "x".into(), area: rect(0, 0, 90, 90), showing: true }]);
        assert!(Pairing::default().windows(Vec::new(), stranger())[0].protected);
        assert!(!Pairing::default().windows(frames(0), stranger())[0].protected);
        let prompt = Frame { is_our_terminal: false, ..frames(0).remove(0) };
        assert!(Pairing::default().windows(vec![prompt], stranger())[0].protected);
    }

    #[test]
    fn a_terminal_with_no_frame_does_not_pass_for_a_window_of_its_size() {
        let mut pairing = Pairing::default();
        let mut seen = |active, order: [i32; 2]| {
            let windows = pairing.windows(vec![frames(active).remove(1)], actors(order));
            Vec::from_iter(windows.iter().map(|it| (it.id == 2, it.protected)))
        };
        assert!(seen(0, [100, 200]).iter().all(|(_, protected)| *protected));
        assert_eq!(seen(2, [200, 100]), [(true, false), (false, true)]);
        assert_eq!(seen(0, [100, 200]), [(false, true), (true, false)]);
    }

    #[test]
    fn a_terminal_that_is_kept_on_top_does_not_pass_for_a_menu() {
        let mut pairing = Pairing::default();
        let mut seen = |above: &[&str]| {
            let small = |path: &&str| Actor {
                path: path.to_string(),
                area: rect(50, 50, 90, 90),
                showing: true,
            };
            let all = above.iter().map(small).chain(actors([0]).unwrap()).collect();
            let windows = pairing.windows(vec![frames(2).remove(1)], Some(all));
            Vec::from_iter(windows.iter().map(|it| it.protected))
        };
        assert_eq!(seen(&["terminal"]), [true, false]);
        assert_eq!(seen(&["menu", "terminal"]), [false, true, false]);
    }
}
