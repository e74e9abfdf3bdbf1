//! The pixels of a covered window, through Composite.

use super::capture::Camera;
use super::link::{Link, Outcome, unless_gone};
use super::scene::{Entry, rect};
use crate::display::quiet::{BUSY_POLL, is_running};
use crate::region::{subtract, within};
use agent_core::ErrorCode;
use agent_core::backend::Rect;
use agent_image::Pixels;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xproto::ConnectionExt;

/// How long a covered window may take to repaint, and how long it may sit idle without doing so.
const TIME_TO_REPAINT: Duration = Duration::from_secs(3);
const IDLE_WITHOUT_REPAINT: Duration = Duration::from_millis(250);
/// An app may clear an area first and draw on it a moment later.
const IDLE_AFTER_REPAINT: Duration = Duration::from_millis(20);

/// A window that is drawn off screen for as long as it takes to capture it.
pub struct Backing {
    top: u32,
    frame: Rect,
    pid: u32,
    /// None if a compositor had already given the window its own pixels.
    damage: Option<u32>,
    /// The new pixels start as a copy of the screen, so here they still show what covers it.
    stale: Vec<Rect>,
}

impl Backing {
    pub fn begin(link: &Link, entry: &Entry, unseen: Vec<Rect>) -> Outcome<Self> {
        let (top, frame, pid) = (entry.top, entry.frame, entry.window.app.pid);
        if let Some(pixmap) = name_pixmap(link, top)? {
            link.free_pixmap(pixmap)?;
            return Ok(Self { top, frame, pid, damage: None, stale: Vec::new() });
        }
        let damage = link.generate_id()?;
        link.damage_create(damage, top, ReportLevel::RAW_RECTANGLES)?;
        // A new damage object reports the whole window, though nothing was drawn.
        link.discard_events()?;
        link.composite_redirect_window(top, Redirect::AUTOMATIC)?;
        let stale = unseen.into_iter().map(|part| within(part, frame)).collect();
        Ok(Self { top, frame, pid, damage: Some(damage), stale })
    }

    pub fn await_repaint(&mut self, link: &Link) -> Outcome<()> {
        let (start, mut active) = (Instant::now(), Instant::now());
        while self.damage.is_some() && start.elapsed() < TIME_TO_REPAINT {
            link.check()?;
            match link.event_within(BUSY_POLL)? {
                Some(Event::DamageNotify(drawn)) if Some(drawn.damage) == self.damage => {
                    let drawn =
                        rect(drawn.area.x, drawn.area.y, drawn.area.width, drawn.area.height);
                    self.stale = subtract(std::mem::take(&mut self.stale), drawn);
                    // An app that never stops animating must not hold the capture up.
                    if self.stale.is_empty() && start.elapsed() > IDLE_WITHOUT_REPAINT {
                        break;
                    }
                    active = Instant::now();
                }
                Some(_) => {}
                None if is_running(self.pid) => active = Instant::now(),
                None if self.stale.is_empty() && active.elapsed() > IDLE_AFTER_REPAINT => break,
                None if active.elapsed() > IDLE_WITHOUT_REPAINT => break,
                None => {}
            }
        }
        Ok(())
    }

    pub fn draw(
        &self,
        camera: &mut Camera,
        link: &Link,
        entry: &Entry,
        canvas: &mut Pixels,
    ) -> Outcome<()> {
        // A window that was resized has new pixels, again copied from the screen.
        let unchanged = (entry.top, entry.frame) == (self.top, self.frame);
        let pixmap = name_pixmap(link, self.top)?.filter(|_| unchanged).ok_or_else(|| {
            ErrorCode::StaleState.because("the window changed as it was captured; observe again")
        })?;
        let area = entry.window.bounds;
        let part = area.intersection(&entry.frame).unwrap_or(area);
        let pixels = camera.read(link, pixmap, within(part, entry.outline()));
        link.free_pixmap(pixmap)?;
        canvas.draw(&pixels?, part.x - area.x, part.y - area.y);
        let origin = within(area, entry.frame);
        self.stale.iter().for_each(|part| canvas.blank(within(*part, origin)));
        Ok(())
    }

    pub fn release(self, link: &Link) -> Outcome<()> {
        if let Some(damage) = self.damage {
            link.damage_destroy(damage)?;
            link.composite_unredirect_window(self.top, Redirect::AUTOMATIC)?;
        }
        link.sync()
    }
}

/// None unless the window is drawn off screen.
fn name_pixmap(link: &Link, window: u32) -> Outcome<Option<u32>> {
    let pixmap = link.generate_id()?;
    let asked = link.composite_name_window_pixmap(window, pixmap).map_err(|_| {
        ErrorCode::ActionUnavailable.because(
            "the window is covered and the X server lacks Composite; observe its tree or the desktop",
        )
    })?;
    Ok(unless_gone(asked.check())?.map(|()| pixmap))
}
