//! A Mac's desktop, through the broker. The broker gives raw facts; the grant is enforced here.

mod pasteboard;
mod screen;

pub use agent_broker::{Element, Operation};

use crate::apps::Apps;
use crate::display::guard::{require_covered, require_unlocked};
use crate::display::{Result, Server, TERMINAL_APP, gone, is_protected_by_name};
use agent_broker::{Broker, RawWindow, Reply, Request, WindowRef};
use agent_core::backend::{App, Desktop, Window, WindowKind};
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The window server's levels.
const FLOATING: i64 = 3;
const MODAL_PANEL: i64 = 8;
const POPUP_MENU: i64 = 101;

/// The size of the badge on a window that is being captured, which is listed as its app's own.
const SHARING_INDICATOR: (u32, u32) = (66, 20);

/// Clones share one broker, which ends with the last of them.
#[derive(Clone)]
pub struct Mac {
    broker: Arc<Mutex<Option<Broker>>>,
    folder: PathBuf,
    /// The bundle id of the app that `agent` was started from.
    terminal: Option<String>,
}

impl Mac {
    /// Starts nothing yet. `folder` is for the broker's socket.
    pub fn new(folder: PathBuf, apps: &Apps) -> Self {
        let terminal = apps.variable(TERMINAL_APP).map(String::from);
        Self { broker: Arc::default(), folder, terminal }
    }

    pub fn open(&self, ticket: &Ticket) -> Result<Box<dyn Server>> {
        self.start(ticket)?;
        Ok(Box::new(screen::Screen::new(self.clone(), ticket)))
    }

    /// Screen Recording, then Accessibility. Asking shows no dialog.
    pub fn permissions(&self, ticket: &Ticket) -> Result<(bool, bool)> {
        self.start(ticket)?;
        match self.ask(&Request::Permissions, ticket)? {
            Reply::Permissions { screen_recording, accessibility } => {
                Ok((screen_recording, accessibility))
            }
            _ => Err(out_of_turn()),
        }
    }

    pub fn read(&self, id: u64, ticket: &Ticket) -> Result<Vec<Element>> {
        ticket.require(Class::Observe)?;
        let window = self.covered_window(id, ticket)?;
        let Reply::Elements(mut elements) = self.ask(&Request::Read(reference(&window)), ticket)?
        else {
            return Err(out_of_turn());
        };
        for element in elements.iter_mut().filter(|element| element.is_secure()) {
            (element.text, element.number) = (None, None);
        }
        Ok(elements)
    }

    pub fn operate(
        &self,
        id: u64,
        element: u64,
        operation: Operation,
        ticket: &Ticket,
    ) -> Result<()> {
        ticket.require(Class::Input)?;
        if self.covered_window(id, ticket)?.protected {
            return Err(ErrorCode::NotAuthorized.because(
                "that is the terminal that shows agent, or an authorisation dialog; leave it to the person",
            ));
        }
        ticket.about_to_send(Class::Input)?;
        let done = self.ask(&Request::Operate { window: id, element, operation }, ticket);
        // The app may yet do what it has not answered.
        done.map(drop).map_err(|error| {
            if error.code == ErrorCode::Timeout { error.unanswered() } else { error }
        })
    }

    pub fn launch(&self, name: &str, ticket: &Ticket) -> Result<App> {
        ticket.require(Class::Launch)?;
        self.unlocked(ticket)?;
        let Reply::App(app, path) = self.ask(&Request::FindApp(name.into()), ticket)? else {
            return Err(out_of_turn());
        };
        require_covered(&app, ticket.permit())?;
        ticket.about_to_send(Class::Launch)?;
        self.ask(&Request::Launch(path), ticket).map(|_| app)
    }

    /// Every window, whatever the grant covers.
    fn desktop(&self, ticket: &Ticket) -> Result<Desktop> {
        let Reply::Scene(scene) = self.ask(&Request::Scene, ticket)? else {
            return Err(out_of_turn());
        };
        // The Dock and the cursor keep clear sheets over whole monitors, which cover nothing.
        let is_clear = |raw: &RawWindow| {
            let whole = scene.monitors.iter().any(|monitor| monitor.bounds == raw.bounds);
            raw.app.name == "Window Server" && raw.layer > POPUP_MENU
                || whole && raw.app.id == "com.apple.dock"
                || (raw.bounds.width, raw.bounds.height) == SHARING_INDICATOR
        };
        let solid = scene.windows.into_iter().filter(|raw| !is_clear(raw));
        let mut windows: Vec<Window> = solid.map(|raw| self.window(raw)).collect();
        let focus = self.owner(&Request::FocusOwner, ticket)?;
        let owned = windows.iter_mut().filter(|window| Some(window.app.pid) == focus);
        let front =
            owned.min_by_key(|window| matches!(window.kind, WindowKind::Popup | WindowKind::Shell));
        front.into_iter().for_each(|window| window.active = true);
        Ok(Desktop { monitors: scene.monitors, windows, locked: scene.locked })
    }

    fn window(&self, RawWindow { id, app, title, bounds, layer }: RawWindow) -> Window {
        let kind = match layer {
            0 | FLOATING => WindowKind::Normal,
            MODAL_PANEL => WindowKind::Dialog,
            POPUP_MENU => WindowKind::Popup,
            _ => WindowKind::Shell,
        };
        let protected = is_protected_by_name(&app, &title, self.terminal.as_deref());
        Window { id, app, title, bounds, kind, protected, ..Window::default() }
    }

    fn unlocked(&self, ticket: &Ticket) -> Result<Desktop> {
        let desktop = self.desktop(ticket)?;
        require_unlocked(desktop.locked).map(|()| desktop)
    }

    fn covered_window(&self, id: u64, ticket: &Ticket) -> Result<Window> {
        let window = self.unlocked(ticket)?.windows.into_iter().find(|window| window.id == id);
        let window = window.ok_or_else(gone)?;
        require_covered(&window.app, ticket.permit()).map(|()| window)
    }

    fn owner(&self, request: &Request, ticket: &Ticket) -> Result<Option<u32>> {
        let Reply::Owner(pid) = self.ask(request, ticket)? else { return Err(out_of_turn()) };
        Ok(pid)
    }

    fn start(&self, ticket: &Ticket) -> Result<()> {
        let mut broker = self.broker();
        if broker.is_none() {
            *broker = Some(Broker::start(&self.folder, ticket)?);
        }
        Ok(())
    }

    fn ask(&self, request: &Request, ticket: &Ticket) -> Result<Reply> {
        self.with_broker(|broker| broker.ask(request, ticket))
    }

    /// A lost broker is started again only by [`Mac::open`], which only a look leads to.
    fn with_broker<T>(&self, body: impl FnOnce(&mut Broker) -> Result<T>) -> Result<T> {
        let mut broker = self.broker();
        let result =
            body(broker.as_mut().ok_or_else(|| crate::display::lost("the helper has ended"))?);
        broker.take_if(|_| {
            result.as_ref().is_err_and(|error| error.code == ErrorCode::HelperUnavailable)
        });
        result
    }

    fn broker(&self) -> MutexGuard<'_, Option<Broker>> {
        self.broker.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn reference(window: &Window) -> WindowRef {
    WindowRef {
        id: window.id,
        pid: window.app.pid,
        title: window.title.clone(),
        bounds: window.bounds,
    }
}

fn out_of_turn() -> CallError {
    ErrorCode::VersionMismatch
        .because("the helper in Agent.app answered out of turn; build the bundle again")
}
