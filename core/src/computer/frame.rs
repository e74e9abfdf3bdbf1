//! One observation, and the way from its pixels to the screen.

use super::{Pixel, Show, quoted, windows};
use crate::backend::{Desktop, Point, Rect, Subject, Window, WindowKind};
use crate::{CallError, ErrorCode};

/// What an observation is of, in a form that can be found again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// None is the whole desktop.
    pub window: Option<Window>,
    /// It is this very window, not whichever one its app has in front.
    pub pinned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub id: String,
    pub view: View,
    pub show: Show,
    pub picture: Option<Picture>,
    /// The window that had the keyboard.
    pub(super) active: Option<Window>,
    /// The desktop as it was. It goes once a newer frame has replaced this one.
    pub(super) layout: Option<Desktop>,
}

/// An image's size, and the part of the screen that it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture {
    pub area: Rect,
    pub width: u32,
    pub height: u32,
    /// Equal for equal images.
    pub digest: u64,
}

impl View {
    /// The same view of the desktop as it is now. None if its app has no window any more.
    pub fn follow(&self, now: &Desktop) -> Option<Self> {
        let Some(window) = &self.window else { return Some(Self::default()) };
        let pinned = windows::current(now, window).filter(|_| self.pinned);
        let window = pinned.or_else(|| windows::front_of(now, window))?;
        Some(Self { window: Some(window.clone()), pinned: pinned.is_some() })
    }

    pub fn subject(&self) -> Subject {
        self.window.clone().map_or(Subject::Desktop, Subject::Window)
    }

    pub(super) fn key(&self) -> Option<(u64, u32)> {
        self.window.as_ref().map(|window| (window.id, window.app.pid))
    }
}

impl Picture {
    /// The screen point at the middle of a pixel.
    pub fn to_screen(&self, pixel: Pixel) -> Point {
        let along = |at: u32, origin: i32, screen: u32, image: u32| {
            let offset = (2 * i64::from(at) + 1) * i64::from(screen) / (2 * i64::from(image));
            origin.saturating_add(offset as i32)
        };
        Point {
            x: along(pixel.x, self.area.x, self.area.width, self.width),
            y: along(pixel.y, self.area.y, self.area.height, self.height),
        }
    }

    /// The pixels that show a part of the screen, if any do.
    pub fn to_image(&self, part: Rect) -> Option<Rect> {
        let whole = Rect { x: 0, y: 0, width: self.width, height: self.height };
        Some(project(part.intersection(&self.area)?, self.area, whole))
    }
}

/// The least part of `to` that holds what `part` is of `from`.
fn project(part: Rect, from: Rect, to: Rect) -> Rect {
    let along = |start: i64, length: u32, from: u32, to: u32| {
        let (start, from, to) = (start.max(0) as u64, u64::from(from.max(1)), u64::from(to));
        let (first, last) = (start * to / from, ((start + u64::from(length)) * to).div_ceil(from));
        (first as i32, (last - first) as u32)
    };
    let (x, width) = along(i64::from(part.x) - i64::from(from.x), part.width, from.width, to.width);
    let (y, height) =
        along(i64::from(part.y) - i64::from(from.y), part.height, from.height, to.height);
    Rect { x: to.x.saturating_add(x), y: to.y.saturating_add(y), width, height }
}

impl Frame {
    /// The screen point that a pixel stands for and the window there, if the frame still holds.
    pub fn point<'a>(
        &self,
        pixel: Pixel,
        now: &'a Desktop,
    ) -> Result<(Point, Option<&'a Window>), CallError> {
        let Some(then) = &self.layout else {
            return Err(self.stale("a newer frame has replaced it; take points from the latest"));
        };
        let point = self.picture_holding(pixel, 1, 1)?.to_screen(pixel);
        let own = self.unmoved(now)?;
        if own.is_some_and(Window::is_a_page) {
            return Ok((point, own));
        }
        if !now.monitors.is_empty() && !now.monitors.iter().any(|it| it.bounds.contains(point)) {
            return Err(self.stale("that point is on no display; choose one that is"));
        }
        let top = windows::at(now, point);
        let seen = own.or_else(|| windows::at(then, point));
        let Some(seen) = seen else {
            return match top {
                None => Ok((point, None)),
                Some(_) => Err(self.stale("a window now covers that point; observe again")),
            };
        };
        let is_seen = |now: &Window| now.id == seen.id && now.bounds == seen.bounds && !now.hidden;
        let Some(seen) = now.windows.iter().find(|window| is_seen(window)) else {
            return Err(self.stale("the window at that point has moved or closed; observe again"));
        };
        let is_its_menu = |top: &Window| {
            top.kind == WindowKind::Popup
                && seen.kind != WindowKind::Popup
                && windows::same_app(&top.app, &seen.app)
        };
        if top.is_some_and(|top| !is_seen(top) && !is_its_menu(top)) {
            return Err(self.stale(
                "another window covers that point; use an element, or bring this window forward \
                 (click a part that shows, or send the key shift with delivery=foreground), and \
                 observe again",
            ));
        }
        Ok((point, Some(seen)))
    }

    /// The window that the frame's indices belong to, as it is now.
    pub fn window<'a>(&self, now: &'a Desktop) -> Result<&'a Window, CallError> {
        windows::current(now, self.view.window.as_ref().ok_or_else(no_window)?).ok_or_else(closed)
    }

    /// A window can have turned to another file or page since a frame that a newer one replaced.
    /// Marks in its title, as for unsaved work, do not count.
    pub(super) fn require_same_document(&self, now: Option<&Window>) -> Result<(), CallError> {
        let words = |window: &Window| {
            String::from_iter(window.title.chars().filter(|it| it.is_alphanumeric()))
        };
        match self.view.window.as_ref().zip(now).filter(|_| self.layout.is_none()) {
            Some((then, now)) if then.id == now.id && words(then) != words(now) => {
                Err(self.stale(&format!(
                    "its window has another title now, {}; use the latest frame, if you mean that",
                    quoted(&now.title, 150)
                )))
            }
            _ => Ok(()),
        }
    }

    /// The part of the screen that a region of the image shows, and the view as it is now.
    pub fn region(
        &self,
        corner: Pixel,
        (width, height): (u32, u32),
        now: &Desktop,
    ) -> Result<(Rect, View), CallError> {
        let picture = self.picture_holding(corner, width, height)?;
        let view = View { window: self.unmoved(now)?.cloned(), pinned: self.view.pinned };
        let part = Rect { x: corner.x as i32, y: corner.y as i32, width, height };
        let whole = Rect { x: 0, y: 0, width: picture.width, height: picture.height };
        Ok((project(part, whole, picture.area), view))
    }

    fn picture_holding(&self, at: Pixel, width: u32, height: u32) -> Result<Picture, CallError> {
        let picture = self.picture.ok_or_else(|| {
            self.stale("it has no image; observe with show=image, or use an element")
        })?;
        if at.x.saturating_add(width) > picture.width
            || at.y.saturating_add(height) > picture.height
        {
            return Err(ErrorCode::InvalidArgument.because(format!(
                "that is outside the image of frame {}, which is {}x{}; use its pixels",
                self.id, picture.width, picture.height
            )));
        }
        Ok(picture)
    }

    /// The frame's window, if neither it nor the displays have changed.
    fn unmoved<'a>(&self, now: &'a Desktop) -> Result<Option<&'a Window>, CallError> {
        if self.layout.as_ref().is_some_and(|then| then.monitors != now.monitors) {
            return Err(self.stale("the displays have changed since; observe again"));
        }
        let Some(then) = &self.view.window else { return Ok(None) };
        match windows::current(now, then) {
            Some(window) if window.url != then.url => {
                Err(self.stale("its tab shows another address now; observe again"))
            }
            Some(window) if window.bounds == then.bounds && !window.hidden => Ok(Some(window)),
            _ => Err(self.stale("its window has moved, changed size or closed; observe again")),
        }
    }

    pub(super) fn stale(&self, why: &str) -> CallError {
        ErrorCode::StaleState.because(format!("frame {}: {why}", self.id))
    }
}

pub(super) fn no_window() -> CallError {
    ErrorCode::ElementUnavailable
        .because("elements belong to a window; observe an app, and use that frame")
}

pub(super) fn closed() -> CallError {
    ErrorCode::ElementUnavailable.because("the window has closed; observe again")
}
