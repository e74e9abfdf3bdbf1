//! Wayland desktops whose compositor has no protocols for capture and input, as GNOME's and
//! KDE's have not. Windows come from KWin or from accessibility, and pixels and input from a [`Seat`].

mod actors;
mod cast;
mod closing;
mod kwin;
mod layout;
mod monitors;
pub mod mutter;
mod pairing;
pub mod portal;
mod raising;
mod selection;
mod titles;
pub mod uinput;

use crate::apps::Apps;
use crate::clipboard::{Loan, Taken};
use crate::display::guard::require_unlocked;
use crate::display::{Arrangement, Event, Layout, Result, Server, Sight, Stroke, lost, quiet};
use crate::screens::{self, crop_window};
use actors::Scanner;
use agent_core::backend::{Button, Desktop, Key, Monitor, Point, Rect, Settle, Window};
use agent_core::{CallError, ErrorCode};
use agent_image::Pixels;
use agent_ticket::Ticket;
use kwin::KWin;
use layout::Codes;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::{Duration, Instant};

const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const FRAME_POLL: Duration = Duration::from_millis(1);
/// The longest that a busy compositor is taken to be working on one frame.
const TIME_TO_RENDER: Duration = Duration::from_millis(250);
/// Linux's code for it.
const KEY_CAPS_LOCK: u32 = 58;

/// One way to a compositor's pixels and input.
trait Seat: Send {
    fn codes(&self) -> Codes;

    fn monitors(&mut self, ticket: &Ticket) -> Result<Vec<Monitor>>;

    fn capture(&mut self, ticket: &Ticket) -> Result<(Pixels, Rect)>;

    /// A number that grows with each new frame. None if frames come only when they are asked for.
    fn frames(&self) -> Option<u64>;

    fn emit(&mut self, event: &Event, ticket: &Ticket) -> Result<()>;

    /// Moves the pointer from wherever it is.
    fn nudge(&mut self, by: [f64; 2], ticket: &Ticket) -> Result<()>;

    fn loan(&self) -> Option<Loan> {
        None
    }

    /// Puts Caps Lock back.
    fn end(&mut self, ticket: &Ticket) -> Result<()>;
}

struct Remote {
    seat: Box<dyn Seat>,
    scanner: Scanner,
    kwin: Option<KWin>,
    apps: Apps,
    ticket: Ticket,
    /// As of the latest scan, front to back.
    windows: Vec<Window>,
    watch: Option<Watch>,
}

struct Watch {
    frames: Option<u64>,
    picture: Option<Pixels>,
    pid: u32,
}

impl Remote {
    fn over(seat: impl Seat + 'static, apps: &Apps, ticket: &Ticket) -> Result<Box<dyn Server>> {
        let (seat, scanner) = (Box::new(seat), Scanner::new(apps));
        let kwin = KWin::find(&cast::session_bus(apps, ticket)?, apps, ticket)?;
        let (apps, ticket) = (apps.clone(), ticket.clone());
        Ok(Box::new(Self { seat, scanner, kwin, apps, ticket, windows: Vec::new(), watch: None }))
    }

    fn scan(&mut self) -> Result<()> {
        self.windows = match &mut self.kwin {
            Some(kwin) => kwin.windows(&self.ticket)?,
            None => self.ticket.block_on(self.scanner.scan())?,
        };
        Ok(())
    }

    /// The screen without the terminal, whose spinner never rests.
    fn watched_picture(&mut self) -> Result<Pixels> {
        let (mut pixels, area) = self.seat.capture(&self.ticket)?;
        let scale = screens::scale_of(&pixels, area);
        let mut in_front = Vec::new();
        for window in self.windows.iter().filter(|window| !window.hidden) {
            if window.protected {
                let parts =
                    in_front.iter().copied().fold(vec![window.bounds], crate::region::subtract);
                for part in parts {
                    pixels.blank(screens::scaled(crate::region::within(part, area), scale));
                }
            }
            in_front.push(window.bounds);
        }
        Ok(pixels)
    }

    fn repainted(&mut self, watch: &mut Watch, time: Duration) -> Result<bool> {
        let start = Instant::now();
        while self.seat.frames() == watch.frames {
            let is_rendering = || start.elapsed() < TIME_TO_RENDER && self.scanner.shell_is_busy();
            if start.elapsed() >= time && !is_rendering() {
                return Ok(false);
            }
            self.ticket.sleep(FRAME_POLL)?;
        }
        watch.frames = self.seat.frames();
        let picture = Some(self.watched_picture()?);
        Ok(std::mem::replace(&mut watch.picture, picture) != watch.picture)
    }
}

impl Server for Remote {
    fn begin(&mut self, ticket: &Ticket) {
        self.ticket = ticket.clone();
    }

    fn end(&mut self) {
        self.watch = None;
        if let Err(error) = self.seat.end(&self.ticket) {
            tracing::warn!(%error, "could not put Caps Lock back");
        }
    }

    fn tells_apps_apart(&self) -> bool {
        false
    }

    fn sight(&self) -> Sight {
        match self.kwin.is_some() || self.scanner.knows_the_shell() {
            true => Sight::Whole,
            false => Sight::FocusOnly,
        }
    }

    /// In GNOME only its app says that a window has the focus, and a busy app says nothing.
    fn may_miss_the_focus(&self) -> bool {
        self.kwin.is_none() && self.windows.iter().any(|window| !window.hidden)
    }

    fn has_clipboard(&self) -> bool {
        self.seat.loan().is_some()
    }

    fn survey(&mut self) -> Result<Desktop> {
        let monitors = self.seat.monitors(&self.ticket)?;
        self.scan()?;
        Ok(Desktop { monitors, windows: self.windows.clone(), locked: false })
    }

    fn capture(&mut self, _: Option<&dyn Fn(&Window) -> bool>) -> Result<(Pixels, Rect)> {
        self.seat.capture(&self.ticket)
    }

    fn capture_window(&mut self, id: u64) -> Result<(Pixels, Rect)> {
        if self
            .windows
            .iter()
            .any(|window| window.id == id && pairing::is_unplaced(window.bounds.x))
        {
            return Err(unplaced());
        }
        crop_window(&self.seat.capture(&self.ticket)?, &self.windows, id)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<Window>> {
        if pairing::is_unplaced(point.x) {
            return Err(unplaced());
        }
        let is_there = |window: &&Window| !window.hidden && window.bounds.contains(point);
        Ok(self.windows.iter().find(is_there).cloned())
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        if let Some(kwin) = &self.kwin {
            require_unlocked(self.ticket.block_on(kwin.is_locked())?)?;
        }
        if self.kwin.is_some() || !self.ticket.block_on(self.scanner.focus_is_unchanged())? {
            self.scan()?;
        }
        Ok(self.windows.iter().find(|window| window.active).cloned())
    }

    fn grabber(&mut self) -> Result<Option<Window>> {
        let asks = self.ticket.block_on(self.scanner.shell_shows_a_dialog())?;
        Ok(asks.then(|| Window { protected: true, ..Window::default() }))
    }

    fn find_keys(&mut self, keys: &[Key], shortcut: bool) -> Result<Layout> {
        let keymap = layout::read(&self.apps)?.keymap(self.seat.codes(), shortcut);
        Ok(Layout { positions: keymap.find_all(keys)?, spare: Vec::new() })
    }

    fn require_a_way_to_activate(&mut self) -> Result<()> {
        if self.kwin.is_some() { Ok(()) } else { self.require_the_default_shortcut() }
    }

    fn activate(&mut self, id: u64) -> Result<()> {
        match &mut self.kwin {
            Some(kwin) => kwin.activate(id, &self.ticket),
            None => self.raise_by_keys(id),
        }
    }

    fn can_arrange(&self, _: Arrangement) -> bool {
        self.kwin.is_some()
    }

    fn arrange(&mut self, id: u64, how: Arrangement) -> Result<()> {
        self.kwin.iter_mut().try_for_each(|kwin| kwin.arrange(id, how, &self.ticket))
    }

    fn emit(&mut self, event: &Event) -> Result<()> {
        if matches!(event, Event::Key(_, Stroke::Down)) {
            self.let_a_popup_close()?;
        }
        match (event, &mut self.kwin) {
            (Event::Move(point), Some(kwin)) => {
                self.windows = kwin.move_pointer(*point, &mut *self.seat, &self.ticket)?;
                Ok(())
            }
            _ => self.seat.emit(event, &self.ticket),
        }
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn loan(&mut self) -> Result<Loan> {
        self.seat.loan().ok_or_else(no_clipboard)
    }

    fn await_taken(&mut self, taken: &Taken) -> Result<bool> {
        let taken = taken.wait(&self.ticket)?;
        // An app inserts what it has read a moment later, and the next key must not overtake that.
        if self.kwin.is_some() {
            self.ticket.block_on(self.scanner.scan())?;
        }
        self.ticket.block_on(self.scanner.await_active_app())?;
        Ok(taken)
    }

    fn watch(&mut self, window: Option<u64>) -> Result<()> {
        // This is what tells a compositor that has gone from one that has stopped sharing.
        self.seat.monitors(&self.ticket)?;
        let is_it = |it: &&Window| window.map_or(it.active, |id| it.id == id);
        let pid = self.windows.iter().find(is_it).map_or(0, |window| window.app.pid);
        let frames = self.seat.frames();
        let picture = frames.map(|_| self.watched_picture()).transpose()?;
        self.watch = Some(Watch { frames, picture, pid });
        Ok(())
    }

    fn await_quiet(&mut self, settle: Settle) -> Result<bool> {
        let Some(mut watch) = self.watch.take() else { return Ok(false) };
        let (pid, ticket) = (watch.pid, self.ticket.clone());
        let changed =
            quiet::await_quiet(settle, pid, &ticket, |it| self.repainted(&mut watch, it))?;
        // With no frames to go by, nothing says that the screen stayed the same.
        let changed = changed || watch.frames.is_none();
        self.watch = Some(watch);
        Ok(changed)
    }
}

/// Short enough for any JSON reader to keep exact.
fn window_id(name: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(name) >> 32
}

fn no_clipboard() -> CallError {
    ErrorCode::ActionUnavailable.because("this desktop lends us no clipboard; use type")
}

fn unplaced() -> CallError {
    ErrorCode::ActionUnavailable
        .because("this desktop does not say where windows are; use its elements and keys")
}

/// Waits for a call that must not be given up halfway, and that clean-up needs after a stop.
fn finish<T>(ticket: &Ticket, call: impl Future<Output = zbus::Result<T>>) -> Result<T> {
    let answer =
        ticket.runtime().block_on(async { tokio::time::timeout(TIME_TO_ANSWER, call).await });
    answer.map_err(|_| lost("the compositor does not answer"))?.map_err(lost)
}

/// Linux's code for a button.
pub(crate) fn button_code(button: Button) -> u16 {
    match button {
        Button::Left => 0x110,
        Button::Right => 0x111,
        Button::Middle => 0x112,
        Button::Back => 0x113,
        Button::Forward => 0x114,
    }
}
