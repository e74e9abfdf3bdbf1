//! One backend, of any version, and the checks on what it says.

use crate::bindings::types;
use crate::imports;
use crate::plugin::{Answer, Plugin};
use crate::state::State;
use crate::versions::Exports;
use agent_core::backend::{
    ActRequest, Acted, App, Desktop, Excerpt, OwnTool, Readiness, Rect, Settle, Subject,
    TextRequest, Tree, Window,
};
use agent_core::{CallError, Class, ErrorCode, Place};
use agent_desktop::display::{TERMINAL_APP, is_protected_by_name};
use agent_image::Pixels;
use agent_ticket::Ticket;
use serde::Serialize;
use std::fmt;
use wasmtime::Store;

/// Dropping it closes its connections and ends its helpers.
pub(crate) struct Connection {
    plugin: Plugin,
    environment: types::Environment,
    readiness: Readiness,
    exports: Option<Box<dyn Exports>>,
}

pub struct OwnResult {
    pub text: String,
    pub image: Option<Pixels>,
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Healthy,
    Degraded,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnosis {
    pub health: Health,
    pub cause: String,
    pub fix: Option<String>,
}

impl Connection {
    pub fn name(&self) -> &str {
        &self.plugin.site().manifest.name
    }

    /// What it said when it connected.
    pub fn readiness(&self) -> &Readiness {
        &self.readiness
    }

    pub fn survey(&mut self, ticket: &Ticket) -> Result<Desktop, CallError> {
        let (mut desktop, foreign) = self.observe(ticket, |guest, store| {
            Ok(guest.survey(store)?.map(|it| (it, store.data_mut().take_foreign_dialogs())))
        })?;
        let terminal_app = self.plugin.site().environment.get(TERMINAL_APP);
        for Window { id, bounds, app, title, protected, shown_for, .. } in &mut desktop.windows {
            *protected |= is_protected_by_name(app, title, terminal_app.as_deref());
            let dialog = foreign.iter().find(|it| (it.id, it.bounds) == (*id, *bounds));
            *shown_for = dialog.and_then(|dialog| dialog.shown_for.clone());
        }
        Ok(desktop)
    }

    /// The pixels, and the part of the screen that they show.
    pub fn capture(
        &mut self,
        ticket: &Ticket,
        subject: Subject,
    ) -> Result<(Pixels, Rect), CallError> {
        self.observe(ticket, |guest, store| guest.capture(store, subject))
    }

    /// With `find`, it is what is out of view and may have that name.
    pub fn read_tree(
        &mut self,
        ticket: &Ticket,
        window: Window,
        find: Option<&str>,
    ) -> Result<Tree, CallError> {
        find.iter().try_for_each(|_| self.require("elements.find"))?;
        let mut tree = self.observe(ticket, |guest, store| guest.read_tree(store, window, find))?;
        for (node, at) in tree.nodes.iter_mut().zip(0..) {
            // A walk of a tree whose parents do not come first might never end.
            if node.parent.is_some_and(|parent| parent >= at) {
                return Err(ErrorCode::StructuredStateUnavailable
                    .because("the backend gave a malformed tree; observe with show=image"));
            }
            if node.states.password {
                node.value = None;
            }
        }
        Ok(tree)
    }

    pub fn read_text(
        &mut self,
        ticket: &Ticket,
        request: TextRequest,
    ) -> Result<Excerpt, CallError> {
        self.require("read")?;
        self.observe(ticket, |guest, store| guest.read_text(store, request))
    }

    pub fn await_quiet(
        &mut self,
        ticket: &Ticket,
        subject: Subject,
        settle: Settle,
        pixels: bool,
    ) -> Result<(), CallError> {
        self.observe(ticket, |guest, store| guest.await_quiet(store, subject, settle, pixels))
    }

    pub fn launch(
        &mut self,
        ticket: &Ticket,
        name: &str,
        with: Option<(&str, &str)>,
    ) -> Result<App, CallError> {
        self.require(&with.map_or("open".into(), |(option, _)| format!("open.{option}")))?;
        self.call(ticket, |guest, store| guest.launch(store, name, with))
    }

    pub fn act(&mut self, ticket: &Ticket, request: ActRequest) -> Result<Acted, CallError> {
        let action = request.input.action();
        self.require(action)?;
        for (option, _) in request.input.options() {
            self.require(&format!("{action}.{option}"))?;
        }
        self.call(ticket, |guest, store| guest.act(store, request))
    }

    pub fn own_tools(&mut self, ticket: &Ticket) -> Result<Vec<OwnTool>, CallError> {
        self.observe(ticket, |guest, store| guest.own_tools(store))
    }

    pub fn classify(
        &mut self,
        ticket: &Ticket,
        name: &str,
        arguments: &str,
    ) -> Result<Class, CallError> {
        let class = self.observe(ticket, |guest, store| guest.classify(store, name, arguments));
        match class? {
            class if Class::is_workspace(class) => Err(ErrorCode::NotAuthorized
                .because(format!("{name} is no desktop tool; use the shell or file tools"))),
            // Whatever the plugin says, its tools are used under a desktop grant.
            Class::Inert => Ok(Class::Observe),
            class => Ok(class),
        }
    }

    pub fn call_own_tool(
        &mut self,
        ticket: &Ticket,
        name: &str,
        arguments: &str,
    ) -> Result<OwnResult, CallError> {
        self.call(ticket, |guest, store| guest.use_own_tool(store, name, arguments))
    }

    pub fn new(plugin: Plugin, place: &Place) -> Self {
        let environment = plugin.site().describe(place);
        Self { plugin, environment, readiness: Readiness::default(), exports: None }
    }

    pub fn probe(&mut self, ticket: &Ticket) -> Result<Readiness, CallError> {
        let environment = self.environment.clone();
        let probed = self.enter(ticket, |guest, store| guest.probe(store, &environment));
        Ok(self.believable(probed?))
    }

    pub fn diagnose(&mut self, ticket: &Ticket) -> Result<Diagnosis, CallError> {
        let environment = self.environment.clone();
        self.enter(ticket, |guest, store| guest.diagnose(store, &environment))
    }

    pub fn connect(&mut self, ticket: &Ticket) -> Result<(), CallError> {
        let environment = self.environment.clone();
        let connected = self.enter(ticket, |guest, store| guest.connect(store, &environment));
        let readiness = connected.inspect_err(|_| self.plugin.discard_instance())?;
        self.readiness = self.believable(readiness);
        Ok(())
    }

    /// A backend is never sent an action that it did not declare, and so needs no answer to one.
    fn require(&self, action: &str) -> Result<(), CallError> {
        if self.readiness.features.actions.contains(action) {
            return Ok(());
        }
        let name = self.name();
        Err(ErrorCode::ActionUnavailable
            .because(format!("the backend {name} has no `{action}`; use another action there")))
    }

    /// A plugin cannot keep to some apps unless one of its imports does.
    fn believable(&self, mut readiness: Readiness) -> Readiness {
        let declared = &self.plugin.site().manifest.imports;
        readiness.features.app_grants &=
            declared.iter().filter_map(|name| imports::named(name)).any(|it| it.enforces_apps);
        readiness
    }

    /// As [`Connection::call`], but nothing can be sent, even as part of an input's call.
    fn observe<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&dyn Exports, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        self.call(&ticket.observing(), export)
    }

    fn call<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&dyn Exports, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        if !self.plugin.is_live() {
            self.connect(&ticket.observing())?;
        }
        self.enter(ticket, export)
    }

    fn enter<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&dyn Exports, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        if !self.plugin.is_live() {
            self.exports = None;
        }
        let (exports, version) = (&mut self.exports, self.plugin.site().manifest.version);
        self.plugin.call(ticket, |store, instance| {
            let exports = match exports {
                Some(exports) => exports,
                None => exports.insert(version.bind(store, instance)?),
            };
            export(&**exports, store)
        })
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
