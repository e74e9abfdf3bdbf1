//! The backends of one grant, behind one set of calls. Each owns the windows that it lists.
//!
//! The first backend has the desktop itself: its monitors, its image, and input that is for no
//! window. Each keeps its own manifest, instance and connections, and is checked by itself.

mod claims;
mod ids;

use crate::connection::Connection;
use crate::{Catalogue, Environment, OwnResult};
use agent_core::backend::{
    ActRequest, Acted, App, Desktop, Excerpt, Features, OwnTool, Readiness, Rect, Settle, Subject,
    TextRequest, Tree, Window,
};
use agent_core::{CallError, Class, ErrorCode, Place};
use agent_image::Pixels;
use agent_ticket::Ticket;
use ids::WindowIds;

/// Dropping it closes its backends' connections and ends their helpers.
pub struct Router {
    /// Never empty.
    backends: Vec<Connection>,
    place: Place,
    /// As of the latest addition.
    together: Readiness,
    ids: WindowIds,
}

impl Router {
    /// `together` has what the first can do, and what a browser would add on its first use.
    pub(crate) fn new(first: Connection, together: Readiness, place: &Place) -> Self {
        Self { backends: vec![first], place: place.clone(), together, ids: WindowIds::default() }
    }

    /// Connects one more backend to the same place. If that fails, the others go on as they were.
    pub fn add(
        &mut self,
        catalogue: &Catalogue,
        name: &str,
        environment: Environment,
        ticket: &Ticket,
    ) -> Result<(), CallError> {
        if self.backends.iter().any(|backend| backend.name() == name) {
            return Ok(());
        }
        let added = catalogue.connection(name, &self.place, environment, &ticket.observing())?;
        if ticket.permit().leaves_apps_out() && !added.readiness().features.app_grants {
            return Err(ErrorCode::NotAuthorized.because(format!(
                "the backend {name} cannot keep to some apps; the person can give `/computer on` \
                 without --app"
            )));
        }
        let features = self.readiness().features.with(added.readiness().features);
        self.together = Readiness { features, ..self.readiness().clone() };
        self.backends.push(added);
        Ok(())
    }

    /// What the first backend said when it connected, with the features of them all.
    pub fn readiness(&self) -> &Readiness {
        &self.together
    }

    /// Fails if any backend does, since its windows would otherwise pass for another's.
    pub fn survey(&mut self, ticket: &Ticket) -> Result<Desktop, CallError> {
        let mut desktop = self.backends[0].survey(ticket)?;
        if self.backends.len() == 1 || desktop.locked {
            return Ok(desktop);
        }
        self.ids.publish(0, &mut desktop.windows);
        for (owner, backend) in self.backends.iter_mut().enumerate().skip(1) {
            let Desktop { mut windows, locked, .. } = backend.survey(ticket)?;
            if locked {
                return Ok(Desktop { locked, ..Desktop::default() });
            }
            self.ids.publish(owner, &mut windows);
            desktop.windows = claims::merge(desktop.windows, windows);
        }
        Ok(desktop)
    }

    /// What its own backend calls a window. None if it has closed.
    pub fn own_id(&self, window: &Window) -> Option<u64> {
        self.ids.resolve(window.id).map(|(_, id)| id)
    }

    /// The pixels, and the part of the screen that they show.
    pub fn capture(
        &mut self,
        ticket: &Ticket,
        subject: &Subject,
    ) -> Result<(Pixels, Rect), CallError> {
        let mut subject = subject.clone();
        self.owner(window_of(&mut subject))?.capture(ticket, subject)
    }

    pub fn read_tree(&mut self, ticket: &Ticket, window: &Window) -> Result<Tree, CallError> {
        let mut window = window.clone();
        self.owner(Some(&mut window))?.read_tree(ticket, window, None)
    }

    /// The elements that are out of view and may have this name, with what holds them.
    pub fn find(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        name: &str,
    ) -> Result<Tree, CallError> {
        let mut window = window.clone();
        self.owner(Some(&mut window))?.read_tree(ticket, window, Some(name))
    }

    pub fn read_text(
        &mut self,
        ticket: &Ticket,
        request: &TextRequest,
    ) -> Result<Excerpt, CallError> {
        let mut request = request.clone();
        self.owner(Some(&mut request.window))?.read_text(ticket, request)
    }

    pub fn await_quiet(
        &mut self,
        ticket: &Ticket,
        subject: &Subject,
        settle: Settle,
        pixels: bool,
    ) -> Result<(), CallError> {
        let mut subject = subject.clone();
        self.owner(window_of(&mut subject))?.await_quiet(ticket, subject, settle, pixels)
    }

    /// An input that the window's owner lacks is refused, and never handed to another backend.
    pub fn act(&mut self, ticket: &Ticket, request: &ActRequest) -> Result<Acted, CallError> {
        let mut request = request.clone();
        self.owner(request.window.as_mut())?.act(ticket, request)
    }

    pub fn launch(&mut self, ticket: &Ticket, name: &str) -> Result<App, CallError> {
        self.first_with(|features| features.actions.contains("open")).launch(ticket, name, None)
    }

    pub fn open_file(
        &mut self,
        ticket: &Ticket,
        path: &str,
        app: Option<&str>,
    ) -> Result<App, CallError> {
        let backend = self.first_with(|features| features.actions.contains("open.path"));
        backend.launch(ticket, app.unwrap_or_default(), Some(("path", path)))
    }

    pub fn open_url(&mut self, ticket: &Ticket, url: &str) -> Result<App, CallError> {
        let backend = self.first_with(|features| features.actions.contains("open.url"));
        backend.launch(ticket, "", Some(("url", url)))
    }

    pub fn own_tools(&mut self, ticket: &Ticket) -> Result<Vec<OwnTool>, CallError> {
        self.first_with(|features| features.own_tools).own_tools(ticket)
    }

    pub fn classify(
        &mut self,
        ticket: &Ticket,
        name: &str,
        arguments: &str,
    ) -> Result<Class, CallError> {
        self.first_with(|features| features.own_tools).classify(ticket, name, arguments)
    }

    pub fn call_own_tool(
        &mut self,
        ticket: &Ticket,
        name: &str,
        arguments: &str,
    ) -> Result<OwnResult, CallError> {
        self.first_with(|features| features.own_tools).call_own_tool(ticket, name, arguments)
    }

    /// Also gives the window the id by which its owner knows it.
    fn owner(&mut self, window: Option<&mut Window>) -> Result<&mut Connection, CallError> {
        let mut owner = 0;
        if let Some(window) = window.filter(|_| self.backends.len() > 1) {
            (owner, window.id) =
                self.ids.resolve(window.id).ok_or_else(agent_desktop::display::gone)?;
        }
        Ok(&mut self.backends[owner])
    }

    /// If none has it, the first backend gives the refusal.
    fn first_with(&mut self, has: impl Fn(Features) -> bool) -> &mut Connection {
        let found = self.backends.iter().position(|backend| has(backend.readiness().features));
        &mut self.backends[found.unwrap_or(0)]
    }
}

fn window_of(subject: &mut Subject) -> Option<&mut Window> {
    match subject {
        Subject::Desktop => None,
        Subject::Window(window) => Some(window),
    }
}
