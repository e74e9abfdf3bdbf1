//! The rules that hold on every display server, whatever a plugin asks for.

pub(crate) mod guard;
pub mod keysyms;
mod pasting;
mod play;
pub mod quiet;
mod server;

pub use guard::{TERMINAL_APP, is_protected_by_name, shows_agent};
pub use server::{
    Arrangement, Binding, Content, Event, Layout, Position, Result, Selection, Server, Sight,
    Stroke,
};

use crate::apps::Apps;
use crate::lock::ScreenLock;
use agent_core::backend::{Desktop, Key, Rect, Settle, Window, WindowKind};
use agent_core::{CallError, Class, ErrorCode};
use agent_image::Pixels;
use agent_ticket::Ticket;
use guard::Guard;
use pasting::Pasting;
use play::play;
use std::time::{Duration, Instant};

const TIME_TO_FOCUS: Duration = Duration::from_secs(3);
const FOCUS_POLL: Duration = Duration::from_millis(2);

/// Connects to a server, at first and again after a connection is lost.
pub type Opener = Box<dyn Fn(&Apps, &Ticket) -> Result<Box<dyn Server>> + Send>;

pub struct Display {
    open: Opener,
    apps: Apps,
    server: Option<Box<dyn Server>>,
    lock: ScreenLock,
    held: Held,
    used_in_this_call: bool,
    /// Input may have gone out since [`Display::is_unchanged`] was last asked.
    touched: bool,
    reconnects: bool,
}

/// What a call lets go of when it ends.
#[derive(Default)]
struct Held {
    /// The release of each key and button that is down, in the order that they were pressed.
    releases: Vec<Event>,
    pasting: Pasting,
}

impl Display {
    pub fn open(open: Opener, apps: &Apps, ticket: &Ticket) -> Result<Self> {
        let server = Some(open(apps, ticket)?);
        Ok(Self {
            open,
            apps: apps.clone(),
            server,
            lock: ScreenLock::new(apps),
            held: Held::default(),
            used_in_this_call: false,
            touched: false,
            reconnects: true,
        })
    }

    /// For a private desktop, whose grant covers this one server and no later one.
    pub fn never_reconnect(&mut self) {
        self.reconnects = false;
    }

    pub fn survey(&mut self, ticket: &Ticket) -> Result<Desktop> {
        let mut desktop = self.survey_all(ticket)?;
        guard::withhold(&mut desktop.windows, ticket.permit());
        Ok(desktop)
    }

    pub fn capture(&mut self, ticket: &Ticket, window: Option<u64>) -> Result<(Pixels, Rect)> {
        ticket.require(Class::Observe)?;
        let permit = ticket.permit();
        if let Some(id) = window {
            let desktop = self.survey_all(ticket)?;
            guard::require_covered(&guard::find(&desktop, id)?.app, permit)?;
            return self.with(ticket, |server, _| server.capture_window(id));
        }
        let covered = |window: &Window| permit.covers(&window.app);
        let shown: Option<&dyn Fn(&Window) -> bool> =
            if permit.leaves_apps_out() { Some(&covered) } else { None };
        self.with(ticket, |server, _| server.capture(shown))
    }

    pub fn find_keys(&mut self, ticket: &Ticket, keys: &[Key], shortcut: bool) -> Result<Layout> {
        ticket.require(Class::Input)?;
        self.with(ticket, |server, _| server.find_keys(keys, shortcut))
    }

    pub fn has_clipboard(&self) -> bool {
        self.server.as_ref().is_some_and(|server| server.has_clipboard())
    }

    pub fn activate(&mut self, ticket: &Ticket, id: u64) -> Result<()> {
        let guard = self.guard(ticket, Some(id))?;
        self.with(ticket, |server, _| {
            let end = Instant::now() + TIME_TO_FOCUS;
            let is_on_top = |server: &mut dyn Server| -> Result<bool> {
                let windows = server.survey()?.windows;
                let is_a_rival =
                    |it: &&Window| it.id == id || it.kind == WindowKind::Normal && !it.hidden;
                Ok(windows.iter().find(is_a_rival).is_none_or(|top| top.id == id))
            };
            let had_focus = guard.has_focus(server)?;
            if had_focus && is_on_top(server)? {
                return Ok(());
            }
            server.require_a_way_to_activate()?;
            ticket.about_to_send(Class::Input)?;
            server.activate(id)?;
            // One that the person keeps above all others will not give way.
            let raised_by = Instant::now() + TIME_TO_FOCUS / 8;
            while had_focus && !is_on_top(server)? && Instant::now() < raised_by {
                ticket.sleep(FOCUS_POLL)?;
            }
            while !guard.has_focus(server)? {
                if Instant::now() > end {
                    return Err(ErrorCode::StaleState.because(
                        "the window did not take the focus; observe again, since a dialog may \
                         be in its way",
                    ));
                }
                ticket.sleep(FOCUS_POLL)?;
            }
            Ok(())
        })
    }

    /// False if this desktop cannot be asked.
    pub fn arrange(&mut self, ticket: &Ticket, id: u64, how: Arrangement) -> Result<bool> {
        self.apps_window(ticket, id)?;
        self.with(ticket, |server, _| {
            if !server.can_arrange(how) {
                return Ok(false);
            }
            ticket.about_to_send(Class::Input)?;
            server.arrange(id, how).map(|()| true)
        })
    }

    pub fn kill(&mut self, ticket: &Ticket, id: u64) -> Result<()> {
        let pid = self.apps_window(ticket, id)?.app.pid;
        self.apps.kill(pid, ticket)
    }

    /// A window that may be sent input, and is no part of the desktop itself.
    fn apps_window(&mut self, ticket: &Ticket, id: u64) -> Result<Window> {
        let guard = self.guard(ticket, Some(id))?;
        let window =
            guard.target().filter(|it| matches!(it.kind, WindowKind::Normal | WindowKind::Dialog));
        window.cloned().ok_or_else(|| {
            ErrorCode::ActionUnavailable.because(
                "that is a panel or a menu; observe an app's own window, and use that frame",
            )
        })
    }

    pub fn send(&mut self, ticket: &Ticket, window: Option<u64>, events: &[Event]) -> Result<()> {
        let guard = self.guard(ticket, window)?;
        self.with(ticket, |server, Held { releases, pasting }| {
            pasting.admit(server, events, ticket)?;
            guard.rehearse(server, events)?;
            play(server, guard, events, releases, ticket)
        })?;
        if events.iter().any(|event| matches!(event, Event::Button(_, Stroke::Up))) {
            self.with(ticket, |server, _| server.await_clicks())?;
        }
        Ok(())
    }

    pub fn paste(
        &mut self,
        ticket: &Ticket,
        window: Option<u64>,
        contents: &[Content],
        events: &[Event],
    ) -> Result<bool> {
        let guard = self.guard(ticket, window)?;
        self.with(ticket, |server, Held { releases, pasting }| {
            guard.rehearse(server, events)?;
            let taken = pasting.borrow(server)?.offer(contents, server.focus()?, ticket)?;
            play(server, guard, events, releases, ticket)?;
            server.await_taken(&taken)
        })
    }

    pub fn watch(&mut self, ticket: &Ticket, window: Option<u64>) -> Result<()> {
        require_grant(ticket)?;
        self.with(ticket, |server, _| server.watch(window))
    }

    pub fn await_quiet(&mut self, ticket: &Ticket, settle: Settle) -> Result<bool> {
        require_grant(ticket)?;
        self.with(ticket, |server, _| server.await_quiet(settle))
    }

    pub fn is_unchanged(&mut self, ticket: &Ticket, window: u64) -> Result<bool> {
        require_grant(ticket)?;
        let touched = std::mem::take(&mut self.touched);
        Ok(self.with(ticket, |server, _| server.is_unchanged(window))? && !touched)
    }

    pub fn drawn(&mut self, ticket: &Ticket, window: u64) -> Result<Option<Vec<Rect>>> {
        guard::require_covered(&guard::find(&self.survey(ticket)?, window)?.app, ticket.permit())?;
        self.with(ticket, |server, _| server.drawn(window))
    }

    pub fn changed(
        &mut self,
        ticket: &Ticket,
        window: u64,
        area: Rect,
    ) -> Result<Option<Vec<Rect>>> {
        guard::require_covered(&guard::find(&self.survey(ticket)?, window)?.app, ticket.permit())?;
        self.with(ticket, |server, _| server.changed(window, area))
    }

    pub fn is_modal(&mut self, ticket: &Ticket, window: u64) -> Result<Option<bool>> {
        guard::require_covered(&guard::find(&self.survey(ticket)?, window)?.app, ticket.permit())?;
        self.with(ticket, |server, _| server.is_modal(window))
    }

    /// Needs no ticket, since it must also run after a stop.
    pub fn end_call(&mut self) {
        let releases = std::mem::take(&mut self.held.releases);
        let used = std::mem::take(&mut self.used_in_this_call);
        let Some(server) = self.server.as_mut().filter(|_| used) else { return };
        for release in releases.iter().rev() {
            if let Err(error) = server.emit(release) {
                tracing::warn!(%error, "could not let go of a key or button");
            }
        }
        server.end();
        self.held.pasting.end_call();
    }

    fn survey_all(&mut self, ticket: &Ticket) -> Result<Desktop> {
        require_grant(ticket)?;
        // Its display number is free again, and the next server to take it is not ours.
        if self.server.is_none() && !self.reconnects {
            return Err(ErrorCode::HelperUnavailable.because(
                "the private desktop has ended; the person can run `/computer on private`",
            ));
        }
        // Only a look reconnects, so that no input reaches a desktop that nobody has seen.
        if self.server.is_none() && ticket.permit().class() != Class::Input {
            self.server = Some((self.open)(&self.apps, ticket)?);
        }
        if self.lock.is_locked(ticket)? {
            return Ok(Desktop { locked: true, ..Desktop::default() });
        }
        self.with(ticket, |server, _| server.survey())
    }

    fn guard<'a>(&mut self, ticket: &'a Ticket, window: Option<u64>) -> Result<Guard<'a>> {
        ticket.require(Class::Input)?;
        self.touched = true;
        Guard::new(&self.survey_all(ticket)?, window, ticket.permit())
    }

    fn with<T>(
        &mut self,
        ticket: &Ticket,
        body: impl FnOnce(&mut dyn Server, &mut Held) -> Result<T>,
    ) -> Result<T> {
        let server = self.server.as_deref_mut().ok_or_else(|| lost("it has ended"))?;
        if ticket.permit().leaves_apps_out() && !server.tells_apps_apart() {
            return Err(ErrorCode::NotAuthorized
                .because("this desktop cannot keep to some apps; a private desktop can"));
        }
        server.begin(ticket);
        self.used_in_this_call = true;
        match body(server, &mut self.held) {
            Err(error) if error.code == ErrorCode::HelperUnavailable => {
                self.end_call();
                self.server = None;
                Err(error.unanswered())
            }
            result => result,
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.end_call();
    }
}

pub fn lost(cause: impl std::fmt::Display) -> CallError {
    ErrorCode::HelperUnavailable
        .because(format!("the connection to the desktop failed ({cause}); observe to reconnect"))
}

pub fn gone() -> CallError {
    ErrorCode::StaleState.because("the window has closed; observe again")
}

pub fn not_showing() -> CallError {
    ErrorCode::ActionUnavailable.because(
        "the window is minimised or on another workspace, so it has no pixels; observe its tree",
    )
}

/// Input needs to know where windows are, so either scope is enough.
fn require_grant(ticket: &Ticket) -> Result<()> {
    ticket.require(if ticket.permit().allows(Class::Input) { Class::Input } else { Class::Observe })
}
