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
mod selection;
mod titles;
pub mod uinput;

use crate::apps::Apps;
use crate::clipboard::{Loan, Taken};
use crate::display::{
    Arrangement, Event, Layout, Result, Server, Sight, Stroke, gone, lost, quiet,
};
use crate::screens::{self, crop_window};
use actors::Scanner;
use agent_core::backend::{Button, Desktop, Key, Monitor, Point, Rect, Settle, Window, WindowKind};
use agent_core::{CallError, ErrorCode};
use agent_image::Pixels;
use agent_ticket::Ticket;
use kwin::KWin;
use layout::Codes;
use std::time::{Duration, Instant};

const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const FRAME_POLL: Duration = Duration::from_millis(1);
/// The longest that a busy compositor is taken to be working on one frame.
const TIME_TO_RENDER: Duration = Duration::from_millis(250);
/// The shell says nothing when it has passed a key on.
const TIME_TO_DELIVER: Duration = Duration::from_millis(5);
const TIME_TO_RAISE: Duration = Duration::from_secs(5);
const RAISE_POLL: Duration = Duration::from_millis(10);

/// Linux's codes for Alt and Escape.
const KEY_ALT: u32 = 56;
const KEY_ESCAPE: u32 = 1;

/// One way to a compositor's pixels and input.
trait Seat: Send {
    fn codes(&self) -> Codes;

    fn monitors(&mut self, ticket: &Ticket) -> Result<Vec<Monitor>>;

    fn capture(&mut self, ticket: &Ticket) -> Result<(Pixels, Rect)>;

    /// A number that grows with each new frame. None if frames come only when they are asked for.
    fn frames(&self) -> Option<u64>;

    fn emit(&mut self, event: &Event, ticket: &Ticket) -> Result<()>;

    /// Moves the pointer from wherever it is.
    fn nudge(&mut self, _by: [f64; 2], _ticket: &Ticket) -> Result<()> {
        Ok(())
    }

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

    /// KDE's portal may take a point of any screen for one of the first. So among several the
    /// pointer goes from where KWin has it, and again if the edge of a screen has held it up.
    fn move_in_plasma(&mut self, point: Point) -> Result<()> {
        let Some(kwin) = &mut self.kwin else { return Ok(()) };
        let (start, goes_by_steps) = (Instant::now(), kwin.screens(&self.ticket)?.len() > 1);
        if !goes_by_steps {
            self.seat.emit(&Event::Move(point), &self.ticket)?;
        }
        let mut tried = None;
        while let Some(way) = kwin.way_to(point, &self.ticket)? {
            if start.elapsed() > TIME_TO_RAISE {
                return Err(ErrorCode::StaleState.because(
                    "the pointer did not arrive at that point, so no button was pressed; use elements",
                ));
            }
            // Until it has moved, the last step may still be on its way.
            if goes_by_steps && tried.replace(way) != Some(way) {
                self.seat.nudge(way, &self.ticket)?;
            }
            self.ticket.sleep(RAISE_POLL)?;
        }
        self.scan().map(drop)
    }

    /// No client may move the focus here, so this uses GNOME's key for the next window down.
    fn cycle_to(&mut self, id: u64) -> Result<()> {
        let mut windows = self.windows.iter().filter(|window| window.kind != WindowKind::Popup);
        let depth = windows.position(|window| window.id == id).ok_or_else(gone)?;
        if !self.scanner.knows_the_shell() || self.grabber()?.is_some() {
            return Err(ErrorCode::ForegroundRequired
                .because("the window cannot be raised from here; click it in a desktop image"));
        }
        let codes = self.seat.codes();
        let key = |code, stroke| Event::Key(codes.of_hardware(code), stroke);
        let [hold, release] = [Stroke::Down, Stroke::Up].map(|stroke| key(KEY_ALT, stroke));
        let step = [Stroke::Down, Stroke::Up].map(|stroke| key(KEY_ESCAPE, stroke));
        self.seat.emit(&hold, &self.ticket)?;
        let stepped = (0..depth.max(1)).try_for_each(|_| {
            step.iter().try_for_each(|event| self.seat.emit(event, &self.ticket))?;
            // If the shell finds Alt released when it gets to the first step, each step starts anew.
            self.ticket.sleep(TIME_TO_DELIVER)?;
            self.ticket.block_on(self.scanner.count_actors())?;
            self.ticket.block_on(self.scanner.count_actors()).map(drop)
        });
        self.seat.emit(&release, &self.ticket).and(stepped)
    }

    /// The window that takes the focus from this one, if any does.
    fn await_focus_after(&mut self, before: Option<u64>) -> Result<Option<u64>> {
        let start = Instant::now();
        while start.elapsed() < TIME_TO_RAISE {
            self.scan()?;
            let front = self.windows.iter().find(|it| it.kind != WindowKind::Popup);
            if let Some(window) = front.filter(|it| it.active && Some(it.id) != before) {
                return Ok(Some(window.id));
            }
            self.ticket.sleep(RAISE_POLL)?;
        }
        Ok(None)
    }

    /// A list of suggestions holds the keyboard. If the last key closes it, the next is lost
    /// unless the app and then the shell have dealt with that.
    fn let_a_popup_close(&self) -> Result<()> {
        let windows = self.windows.iter().filter(|it| it.kind != WindowKind::Popup).count();
        let actors = self.ticket.block_on(self.scanner.count_actors())?;
        // One is the wallpaper.
        if actors.is_some_and(|actors| actors > windows + 1) {
            self.ticket.sleep(TIME_TO_DELIVER)?;
            self.ticket.block_on(async {
                for _ in 0..2 {
                    self.scanner.await_active_app().await;
                    self.scanner.count_actors().await;
                }
            })?;
        }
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

    /// Windows of one size cannot be told apart until they have had the focus, so another may
    /// come forward. That one is known from then on, and the next try passes it over.
    fn activate(&mut self, id: u64) -> Result<()> {
        if let Some(kwin) = &mut self.kwin {
            return kwin.activate(id, &self.ticket);
        }
        for _ in 0..self.windows.len().max(1) {
            let before = self.focus()?.map(|window| window.id);
            self.cycle_to(id)?;
            if self.await_focus_after(before)?.is_none_or(|now| now == id) {
                break;
            }
        }
        Ok(())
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
        match event {
            Event::Move(point) if self.kwin.is_some() => self.move_in_plasma(*point),
            event => self.seat.emit(event, &self.ticket),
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
