//! Grounding: from targets as they were named to a window, points and elements as they are now.
//!
//! It has two stages, since only the first can say whose tree the second needs.

use super::frame::{closed, no_window};
use super::{Aim, Elements, Frame, Gesture, Selector, Sign, View, recognised, tree, windows};
use crate::backend::{Desktop, Input, Node, Point, Rect, Target, Window, WindowKind};
use crate::gate::Permit;
use crate::{CallError, ErrorCode, Mark};

/// Where one input, or the steps of a batch, start from and have got to.
#[derive(Clone, Debug, Default)]
pub struct InputSequence {
    /// Points and indices refer to it.
    frame: Option<Frame>,
    view: View,
    /// In a view of the desktop, the window that was active or that a step last went to.
    addressed: Option<Window>,
    /// A step has run, so a new front window is its doing and is followed.
    under_way: bool,
    /// The window that was in front while the last input went to another.
    bypassed_front: Option<u64>,
    /// No step has gone to the app yet, so none has opened a dialog in it.
    has_just_turned: bool,
}

/// An input whose window and points are known to be good.
#[derive(Clone, Debug)]
pub struct Placed {
    /// None on a bare desktop, and on a backend that has no windows.
    pub window: Option<Window>,
    points: Vec<Point>,
}

#[derive(Clone, Debug)]
pub struct Grounded {
    pub input: Input,
    pub marks: Vec<Mark>,
}

impl InputSequence {
    pub fn from_frame(frame: &Frame) -> Self {
        Self {
            view: frame.view.clone(),
            addressed: frame.active.clone(),
            frame: Some(frame.clone()),
            under_way: false,
            bypassed_front: None,
            has_just_turned: false,
        }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    /// Whether its window is, or was, one that the selector names.
    pub fn is_of(&self, selector: &Selector) -> bool {
        self.view.window.as_ref().is_some_and(|window| selector.names(window))
    }

    pub fn is_under_way(&self) -> bool {
        self.under_way
    }

    /// The last input's window, if another of its app was and is in front of it.
    pub fn left_behind(&self, now: &Desktop) -> Option<&Window> {
        let window = self.addressed.as_ref().filter(|_| !self.view.pinned)?;
        (windows::front_of(now, window)?.id == self.bypassed_front?).then_some(window)
    }

    /// A step has run, and went to this window if to any.
    pub fn advance(&mut self, window: Option<&Window>) {
        self.under_way = true;
        if let Some(window) = window {
            (self.addressed, self.has_just_turned) = (Some(window.clone()), false);
            self.bypassed_front.take_if(|id| *id == window.id);
        }
    }

    /// As [`InputSequence::advance`] for an input, which was aimed when the desktop was as `before`.
    pub fn sent_to(&mut self, window: Option<&Window>, before: &Desktop) {
        let front = self.view.window.as_ref().and_then(|own| windows::front_of(before, own));
        self.bypassed_front = front.map(|front| front.id);
        self.advance(window);
    }

    /// A wait that comes first is no reason to follow a window that was in front before it.
    pub fn begin_with_wait(&mut self, before: &Desktop) {
        let Some(own) = &self.view.window else { return };
        let front = windows::front_of(before, own);
        let stranger = front.filter(|front| front.id != own.id && front.kind != WindowKind::Dialog);
        self.bypassed_front = stranger.map(|front| front.id);
    }

    /// Later steps are for another app.
    pub fn turn_to(&mut self, view: View) {
        self.under_way = true;
        (self.bypassed_front, self.has_just_turned) = (None, true);
        self.view = view;
    }

    /// For the later parts of one input, which must not follow a window that the first opened.
    pub fn held_to(&self, window: Option<&Window>) -> Self {
        let view = View { window: self.view.window.as_ref().and(window).cloned(), pinned: true };
        Self { frame: self.frame.clone(), view, addressed: window.cloned(), ..Self::default() }
    }

    pub fn place(
        &self,
        gesture: &Gesture,
        now: &Desktop,
        permit: &Permit,
    ) -> Result<Placed, CallError> {
        let aims = gesture.aims();
        let has_only_matches = aims.iter().all(|aim| matches!(aim, Aim::Match(_)));
        let mut window = match gesture {
            Gesture::Window(_) => Some(self.arranged(now)?),
            _ if aims.is_empty() => self.keyboard(now)?,
            _ => None,
        };
        let (mut points, mut of_elements) = (Vec::new(), None);
        for aim in aims.into_iter().rev() {
            window = match aim {
                Aim::Pixel(pixel) => {
                    let (point, window) = self.own_frame()?.point(*pixel, now)?;
                    points.insert(0, point);
                    window
                }
                _ => {
                    let window = self.window_of(aim, now)?;
                    if matches!(aim, Aim::Match(_)) {
                        self.refuse_bypassed_front(window)?;
                    }
                    if of_elements.replace(window).is_some_and(|other| other.id != window.id) {
                        return Err(ErrorCode::ElementUnavailable
                            .because("the two elements are in different windows; use points"));
                    }
                    Some(window)
                }
            };
            windows::admit(window, permit)?;
        }
        windows::admit(window, permit)?;
        if has_only_matches
            && !self.under_way
            && let Some(frame) = &self.frame
        {
            frame.require_same_document(window)?;
        }
        Ok(Placed { window: of_elements.or(window).cloned(), points })
    }

    /// `elements` is a fresh read of the placed window, if any target is an element.
    pub fn ground(
        &self,
        gesture: &Gesture,
        placed: &Placed,
        elements: Option<&Elements>,
    ) -> Result<Grounded, CallError> {
        let find = |aim: &Aim| elements.ok_or_else(no_window)?.find(aim);
        let node = |aim: &Aim| -> Result<Node, CallError> {
            let node = find(aim)?;
            if node.hints.from_pixels {
                return Err(ErrorCode::ActionUnavailable
                    .because("that row was only read from pixels; click it, and use keys"));
            }
            if node.states.disabled
                && !matches!(gesture, Gesture::Scroll { .. } | Gesture::Hover(_))
            {
                return Err(ErrorCode::ActionUnavailable.because(format!(
                    "{} is disabled; something else has to be done first",
                    tree::title(node)
                )));
            }
            Ok(node.clone())
        };
        let mut points = placed.points.iter().copied();
        let target = |aim: &Aim| match aim {
            Aim::Pixel(_) => points.next().map(Target::Point).ok_or_else(no_window),
            _ => match find(aim)? {
                text if text.hints.from_pixels => {
                    text.bounds.map(recognised::middle).map(Target::Point).ok_or_else(no_window)
                }
                _ => node(aim).map(Target::Element),
            },
        };
        let input = gesture.ground(target, node)?;
        let marks = gesture.aims().into_iter().filter_map(|aim| self.mark(aim, placed, elements));
        Ok(Grounded { input, marks: marks.collect() })
    }

    /// The window in which a wait looks for its target. On the desktop that is any active one.
    pub fn watched<'a>(&self, sign: &Sign, now: &'a Desktop) -> Result<&'a Window, CallError> {
        match (&self.view.window, sign) {
            (_, Sign::Target(Aim::Element(_))) => self.own_frame()?.window(now),
            (None, _) => windows::active(now).ok_or_else(no_window),
            (Some(window), _) => self.followed(window, now),
        }
    }

    /// The window that was observed or opened. After a step that brought another forward, either
    /// could be meant.
    fn arranged<'a>(&self, now: &'a Desktop) -> Result<&'a Window, CallError> {
        let own = self.view.window.as_ref().ok_or_else(|| {
            ErrorCode::InvalidArgument
                .because("this frame is of the desktop; observe the window, and use that frame")
        })?;
        let own = windows::current(now, own).ok_or_else(closed)?;
        match windows::front_of(now, own).filter(|it| it.id != own.id && self.follows(it)) {
            Some(front) => Err(ErrorCode::StaleState.because(format!(
                "the app now has {} in front; observe the window that you mean",
                windows::label(front)
            ))),
            None => Ok(own),
        }
    }

    /// The window in which an index or a match is looked up.
    fn window_of<'a>(&self, aim: &Aim, now: &'a Desktop) -> Result<&'a Window, CallError> {
        if let Aim::Element(_) = aim {
            return self.own_frame()?.window(now);
        }
        let Some(window) = &self.view.window else {
            return self.keyboard(now)?.ok_or_else(no_window);
        };
        self.followed(window, now)
    }

    fn followed<'a>(&self, window: &Window, now: &'a Desktop) -> Result<&'a Window, CallError> {
        if self.is_held_to_its_page() {
            return windows::current(now, window).ok_or_else(closed);
        }
        let front = windows::front_of(now, window).ok_or_else(closed)?;
        let pinned = windows::current(now, window).filter(|_| self.view.pinned);
        Ok(pinned.filter(|_| !self.follows(front)).unwrap_or(front))
    }

    /// The window that keys are bound to.
    fn keyboard<'a>(&self, now: &'a Desktop) -> Result<Option<&'a Window>, CallError> {
        let stale = |why: &str| ErrorCode::StaleState.because(format!("{why}; observe again"));
        let Some(window) = &self.view.window else {
            return match (windows::active(now), &self.addressed) {
                (None, None) => Ok(None),
                (Some(now), Some(then)) if now.id == then.id => Ok(Some(now)),
                (Some(now), Some(then)) if self.under_way && self.led_to(then, now) => {
                    Ok(Some(now))
                }
                _ => Err(stale("the keyboard's focus has moved to another window")),
            };
        };
        if self.is_held_to_its_page() {
            return windows::current(now, window).ok_or_else(closed).map(Some);
        }
        match windows::front_of(now, window) {
            Some(front) if self.has_just_turned && covers_a_main_window(front, now) => Err(stale(
                &format!("keys would go to {}, which no step opened", windows::label(front)),
            )),
            Some(front) if front.id == window.id || self.follows(front) => {
                self.refuse_bypassed_front(front).map(|()| Some(front))
            }
            Some(front) => Err(stale(&format!(
                "keys would go to another window, which the app has in front ({}); to use this one, \
                 click in it with delivery=foreground",
                windows::label(front)
            ))),
            None => Err(stale("the window has closed")),
        }
    }

    /// Tabs have nothing to do with each other, so only a step can lead from one to another.
    fn is_held_to_its_page(&self) -> bool {
        !self.under_way && self.view.window.as_ref().is_some_and(Window::is_a_page)
    }

    fn refuse_bypassed_front(&self, window: &Window) -> Result<(), CallError> {
        if self.bypassed_front != Some(window.id) {
            return Ok(());
        }
        Err(ErrorCode::StaleState.because(format!(
            "it would go to {}, which no step brought forward; observe again",
            windows::label(window)
        )))
    }

    /// Whether the app's front window takes over from the one that the sequence began in.
    fn follows(&self, front: &Window) -> bool {
        self.under_way && (!self.view.pinned || front.kind == WindowKind::Dialog)
    }

    /// Panels and launchers are there to bring other apps forward.
    fn led_to(&self, then: &Window, now: &Window) -> bool {
        then.kind == WindowKind::Shell
            || windows::same_app(windows::owner(then), windows::owner(now))
    }

    fn own_frame(&self) -> Result<&Frame, CallError> {
        self.frame.as_ref().ok_or_else(|| {
            ErrorCode::InvalidArgument.because("points and indices need a `frame_id`; add one")
        })
    }

    fn mark(&self, aim: &Aim, placed: &Placed, elements: Option<&Elements>) -> Option<Mark> {
        let frame = self.frame.as_ref()?;
        let (x, y) = match aim {
            Aim::Pixel(pixel) => (pixel.x, pixel.y),
            _ => {
                let (then, now) = (frame.view.window.as_ref(), placed.window.as_ref()?);
                // Where a page lies within its browser's window is not known.
                if then.map_or(now.is_a_page(), |it| it.id != now.id || it.bounds != now.bounds) {
                    return None;
                }
                let bounds = elements?.find(aim).ok()?.bounds?;
                let Rect { x, y, width, height } = frame.picture?.to_image(bounds)?;
                (x as u32 + width / 2, y as u32 + height / 2)
            }
        };
        Some(Mark { frame_id: frame.id.clone(), x, y })
    }
}

/// As a tip of the day does.
fn covers_a_main_window(front: &Window, now: &Desktop) -> bool {
    let is_main = |it: &Window| {
        it.kind == WindowKind::Normal && !it.hidden && windows::same_app(&it.app, &front.app)
    };
    front.kind == WindowKind::Dialog && now.windows.iter().any(is_main)
}

#[cfg(test)]
mod tests;
