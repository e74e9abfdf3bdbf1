//! The exports of `wit/backend.wit`, in the core's types.

use crate::bindings::exports::agent::backend::backend::Guest;
use crate::bindings::{self, types};
use crate::plugin::{Answer, Plugin};
use crate::state::State;
use crate::{convert, imports};
use agent_core::backend::{
    ActRequest, Acted, App, Desktop, OwnTool, Readiness, Rect, Settle, Subject, Tree, Window,
};
use agent_core::{CallError, Class, ErrorCode, Place};
use agent_desktop::display::{TERMINAL_APP, is_protected_by_name};
use agent_image::Pixels;
use agent_ticket::Ticket;
use serde::Serialize;
use std::fmt;
use wasmtime::Store;

/// A connected backend. Dropping it closes its connections and ends its helpers.
pub struct Backend {
    plugin: Plugin,
    environment: types::Environment,
    readiness: Readiness,
    exports: Option<bindings::Plugin>,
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

impl Backend {
    pub fn name(&self) -> &str {
        &self.plugin.site().manifest.name
    }

    /// What it said when it connected.
    pub fn readiness(&self) -> &Readiness {
        &self.readiness
    }

    pub fn survey(&mut self, ticket: &Ticket) -> Result<Desktop, CallError> {
        let mut desktop: Desktop =
            self.observe(ticket, |guest, store| guest.call_survey(store))?.into();
        let terminal_app = self.plugin.site().environment.get(TERMINAL_APP);
        for Window { app, title, protected, .. } in &mut desktop.windows {
            *protected |= is_protected_by_name(app, title, terminal_app.as_deref());
        }
        Ok(desktop)
    }

    /// The pixels, and the part of the screen that they show.
    pub fn capture(
        &mut self,
        ticket: &Ticket,
        subject: &Subject,
    ) -> Result<(Pixels, Rect), CallError> {
        self.observe(ticket, |guest, store| {
            Ok(match guest.call_capture(&mut *store, &subject.clone().into())? {
                Ok(picture) => {
                    Ok((store.data_mut().take_image(picture.image)?, picture.area.into()))
                }
                Err(error) => Err(error),
            })
        })
    }

    pub fn read_tree(&mut self, ticket: &Ticket, window: &Window) -> Result<Tree, CallError> {
        let window = window.clone().into();
        convert::tree(self.observe(ticket, |guest, store| guest.call_read_tree(store, &window))?)
    }

    pub fn await_quiet(
        &mut self,
        ticket: &Ticket,
        subject: &Subject,
        settle: Settle,
        pixels: bool,
    ) -> Result<(), CallError> {
        self.observe(ticket, |guest, store| {
            guest.call_await_quiet(store, &subject.clone().into(), settle.into(), pixels)
        })
    }

    pub fn launch(&mut self, ticket: &Ticket, name: &str) -> Result<App, CallError> {
        self.call(ticket, |guest, store| guest.call_launch(store, name)).map(Into::into)
    }

    pub fn act(&mut self, ticket: &Ticket, request: &ActRequest) -> Result<Acted, CallError> {
        let request = request.clone().into();
        self.call(ticket, |guest, store| guest.call_act(store, &request)).map(Into::into)
    }

    pub fn own_tools(&mut self, ticket: &Ticket) -> Result<Vec<OwnTool>, CallError> {
        let tools = self.observe(ticket, |guest, store| guest.call_own_tools(store))?;
        Ok(tools.into_iter().map(Into::into).collect())
    }

    pub fn classify(
        &mut self,
        ticket: &Ticket,
        name: &str,
        arguments: &str,
    ) -> Result<Class, CallError> {
        let class =
            self.observe(ticket, |guest, store| guest.call_classify(store, name, arguments));
        match class?.into() {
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
        self.call(ticket, |guest, store| {
            let result = match guest.call_call_own_tool(&mut *store, name, arguments)? {
                Ok(result) => result,
                Err(error) => return Ok(Err(error)),
            };
            let image = result.image.map(|image| store.data_mut().take_image(image)).transpose()?;
            Ok(Ok(OwnResult { text: result.text, image, failed: result.failed }))
        })
    }

    pub(crate) fn new(plugin: Plugin, place: &Place) -> Self {
        let environment = plugin.site().describe(place);
        Self { plugin, environment, readiness: Readiness::default(), exports: None }
    }

    pub(crate) fn probe(&mut self, ticket: &Ticket) -> Result<Readiness, String> {
        let environment = self.environment.clone();
        let probed =
            self.enter(ticket, |guest, store| guest.call_probe(store, &environment).map(Ok));
        Ok(self.believable(probed.map_err(|error| error.message)??))
    }

    pub(crate) fn diagnose(&mut self, ticket: &Ticket) -> Result<Diagnosis, CallError> {
        let environment = self.environment.clone();
        self.enter(ticket, |guest, store| guest.call_diagnose(store, &environment).map(Ok))
            .map(Into::into)
    }

    pub(crate) fn connect(&mut self, ticket: &Ticket) -> Result<(), CallError> {
        let environment = self.environment.clone();
        let connected = self.enter(ticket, |guest, store| guest.call_connect(store, &environment));
        let readiness = connected.inspect_err(|_| self.plugin.discard_instance())?;
        self.readiness = self.believable(readiness);
        Ok(())
    }

    /// A plugin cannot keep to some apps unless one of its imports does.
    fn believable(&self, claimed: types::Readiness) -> Readiness {
        let mut readiness = Readiness::from(claimed);
        let declared = &self.plugin.site().manifest.imports;
        readiness.features.app_grants &=
            declared.iter().filter_map(|name| imports::named(name)).any(|it| it.enforces_apps);
        readiness
    }

    /// As [`Backend::call`], but nothing can be sent, even as part of an input's call.
    fn observe<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&Guest, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        self.call(&ticket.observing(), export)
    }

    fn call<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&Guest, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        if !self.plugin.is_live() {
            self.connect(&ticket.observing())?;
        }
        self.enter(ticket, export)
    }

    fn enter<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&Guest, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        if !self.plugin.is_live() {
            self.exports = None;
        }
        let exports = &mut self.exports;
        self.plugin.call(ticket, |store, instance| {
            let exports = match exports {
                Some(exports) => exports,
                None => exports.insert(bindings::Plugin::new(&mut *store, instance)?),
            };
            export(exports.agent_backend_backend(), store)
        })
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
