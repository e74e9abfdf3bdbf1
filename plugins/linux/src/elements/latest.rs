//! The latest view, which serves again as far as its app has neither said nor drawn anything.

use super::layers::overlap;
use super::undrawn::{self, Drawing};
use super::view::{Space, View};
use agent_plugin_kit::types::{Rect, Window};
use agent_plugin_kit::{Result, atspi, atspi_reuse, display, display_windows};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// From the read that finds an element to the one that places it.
const ONE_AIM: Duration = Duration::from_millis(15);

/// Waiting for drawing, so as to read less, may take one part in this many of a whole read.
const WAITING_SHARE: u32 = 3;
/// A read with none before it to go by is taken for a first one, which takes about this many times
/// as long as later whole ones.
const FIRST_READ: u32 = 3;

struct Latest {
    window: Window,
    view: Rc<View>,
    read_at: Instant,
    /// When the app was last found to have said or drawn something.
    stirred_at: Instant,
    /// What it takes to read all of the window.
    whole_read: Duration,
    /// Where a sheet's window was drawn during the read, so that its pixels prove nothing there.
    drawn_meanwhile: Vec<Rect>,
}

thread_local! {
    static LATEST: RefCell<Option<Latest>> = const { RefCell::new(None) };
}

impl Latest {
    fn read(
        window: &Window,
        space: Space,
        earlier: Option<Self>,
        stirred_at: Instant,
    ) -> Result<Self> {
        let share = if earlier.is_none() { FIRST_READ } else { 1 };
        let earlier = match earlier {
            Some(it) if it.is_drawn_up_to_date(window, space)? => Some(it),
            _ => None,
        };
        // Asking also begins the next interval, so it is done even with nothing to reuse.
        let drawn = (space == Space::Screen).then(|| drawn_in(window)).flatten();
        let earlier = earlier.zip(drawn);
        let compared = earlier.as_ref().and_then(|(it, _)| undrawn::sheet_of(&it.view));
        let undrawn = earlier.as_ref().map_or_else(undrawn::nothing, |(it, since)| {
            let changed = compared.and_then(|area| changed_in(window, area));
            undrawn::of(&it.view, &Drawing { meanwhile: &it.drawn_meanwhile, since, changed })
        });
        let began = Instant::now();
        let view = Rc::new(View::read_afresh(window, space, undrawn)?);
        view.prompt_its_page();
        let whole_read = earlier.map_or(began.elapsed() / share, |(it, _)| it.whole_read);
        let sheet = undrawn::sheet_of(&view).filter(|_| space == Space::Screen);
        let drawn_meanwhile = sheet.map_or(Vec::new(), |it| watch_sheet(window, it, compared));
        let (window, read_at) = (window.clone(), Instant::now());
        Ok(Self { window, view, read_at, stirred_at, whole_read, drawn_meanwhile })
    }

    /// Whether all that changed since this read is drawn, after a short wait for that.
    fn is_drawn_up_to_date(&self, window: &Window, space: Space) -> Result<bool> {
        let most = (self.whole_read / WAITING_SHARE).as_millis() as u32;
        Ok(self.view.quirks.draws_each_change
            && space == Space::Screen
            && self.window.active == window.active
            && atspi_reuse::await_painting(window.app.pid, most)?)
    }

    /// On a busy machine, drawing can come after the wait for it.
    fn may_lack_a_cell(&self) -> bool {
        let is_drawn = |sheet| self.drawn_meanwhile.iter().any(|it| overlap(*it, sheet).is_some());
        undrawn::sheet_of(&self.view).is_some_and(is_drawn)
    }

    /// A tree that trails its pixels can catch up in silence, so a read that came soon after a
    /// change serves only the input that it was made for.
    fn may_serve_again(&self) -> bool {
        !self.may_trail() || self.read_at.elapsed() < ONE_AIM
    }

    fn may_trail(&self) -> bool {
        self.read_at < self.stirred_at + self.view.quirks.places_trail_by
    }
}

impl View {
    pub fn read(window: &Window, space: Space) -> Result<Rc<Self>> {
        let is_same =
            |then: &Window| (then.id, place(then.bounds)) == (window.id, place(window.bounds));
        let earlier = LATEST.take().filter(|it| is_same(&it.window));
        let is_silent = atspi::is_unchanged(window.app.pid)?;
        let is_still = display::is_unchanged(window.id)?
            && earlier.as_ref().is_some_and(|it| it.drawn_meanwhile.is_empty());
        let latest = match earlier {
            Some(it) if is_silent && is_still && it.may_serve_again() => it,
            Some(it) if is_silent && is_still => Latest::read(window, space, None, it.stirred_at)?,
            None => Latest::read(window, space, None, Instant::now())?,
            earlier => match Latest::read(window, space, earlier, Instant::now())? {
                it if it.may_lack_a_cell() => {
                    Latest::read(window, space, Some(it), Instant::now())?
                }
                it => it,
            },
        };
        let view = Rc::clone(&latest.view);
        LATEST.set(Some(latest));
        Ok(view)
    }

    /// As it was last read, which is where an input's element came from.
    pub fn latest(window: &Window) -> Option<Rc<Self>> {
        LATEST.with_borrow(|latest| {
            Some(Rc::clone(&latest.as_ref().filter(|it| it.window.id == window.id)?.view))
        })
    }

    /// Whether the latest read came so soon after a change that it may lack some of it.
    pub fn may_trail() -> bool {
        LATEST.with_borrow(|latest| latest.as_ref().is_some_and(Latest::may_trail))
    }
}

/// Has the sheet's pixels kept for the next read, unless they were just `compared`. Gives where
/// the window was drawn during this one.
fn watch_sheet(window: &Window, sheet: Rect, compared: Option<Rect>) -> Vec<Rect> {
    if compared.map(place) != Some(place(sheet)) {
        changed_in(window, sheet);
    }
    drawn_in(window).unwrap_or(vec![window.bounds])
}

fn drawn_in(window: &Window) -> Option<Vec<Rect>> {
    display_windows::drawn(window.id).ok()?
}

fn changed_in(window: &Window, area: Rect) -> Option<Vec<Rect>> {
    display_windows::changed(window.id, area).ok()?
}

fn place(Rect { x, y, width, height }: Rect) -> (i32, i32, u32, u32) {
    (x, y, width, height)
}
