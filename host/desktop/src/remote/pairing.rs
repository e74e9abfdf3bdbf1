//! Which of the shell's rectangles is which app's frame.
//!
//! An app knows its title and size but not its place, and the shell gives places without names.
//! They are paired by size, and windows of one size by which of them has had the focus.

use crate::quirks::trim_on_top;
use agent_core::backend::{App, Rect, Window, WindowKind};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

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
}

pub struct Actor {
    pub path: String,
    pub area: Rect,
    pub showing: bool,
}

/// Pairs that were certain once, from the actor's path to the window's id.
#[derive(Default)]
pub struct Pairing(HashMap<String, u64>);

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
        self.0.retain(|path, _| actors.iter().any(|actor| actor.path == *path));
        let terminal_is_known = frames.iter().any(|frame| frame.window.protected);
        let mut windows = self.pair(&frames, &actors);
        let active = windows.iter().position(|it| it.as_ref().is_some_and(|it| it.active));
        let owner = active.and_then(|depth| windows[depth].clone());
        for (depth, actor) in actors.iter().enumerate() {
            let is_above = |owner: &&Window| {
                Some(depth) < active && owner.bounds.intersection(&actor.area).is_some()
            };
            windows[depth].get_or_insert_with(|| match owner.as_ref().filter(is_above) {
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

    fn pair(&mut self, frames: &[Frame], actors: &[Actor]) -> Vec<Option<Window>> {
        let mut options = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            for (depth, actor) in actors.iter().enumerate() {
                let Some((trim, bounds)) = fit(frame, actor.area) else { continue };
                let is_new = self.0.get(&actor.path) != Some(&frame.window.id);
                options.push(((is_new, trim, !frame.window.active, depth), index, bounds));
            }
        }
        options.sort_by_key(|(rank, index, _)| (*rank, *index));
        let mut windows: Vec<Option<Window>> = vec![None; actors.len()];
        let mut taken = vec![false; frames.len()];
        for &((is_new, trim, _, depth), index, bounds) in &options {
            if taken[index] || windows[depth].is_some() {
                continue;
            }
            taken[index] = true;
            let (window, actor) = (&frames[index].window, &actors[depth]);
            let is_settled = |id: u64| self.0.values().any(|paired| *paired == id);
            let rivals =
                options.iter().filter(|((_, own, _, at), ..)| (*own, *at) == (trim, depth));
            let rivals = rivals.map(|(_, rival, _)| &frames[*rival].window);
            let rivals =
                Vec::from_iter(rivals.filter(|it| it.id != window.id && !is_settled(it.id)));
            let is_sure = !is_new || rivals.is_empty() || window.active && depth == 0;
            let protected = window.protected || !is_sure && rivals.iter().any(|it| it.protected);
            if is_sure && actor.showing {
                self.0.insert(actor.path.clone(), window.id);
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
    let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(&actor.path) >> 32;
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
            Frame { window, path: String::new(), content: rect(26, 23, 500, 330) }
        };
        (1..=3).map(frame).collect()
    }

    fn actors(order: [i32; 3]) -> Option<Vec<Actor>> {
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
    }
}
