//! The adapter for `wit/2.0.0`.

use super::Exports;
use crate::convert::Each;
use crate::plugin::Answer;
use crate::state::State;
use agent_core::backend as own;
use bindings::agent::backend2_0_0::types as wit;
use bindings::exports::agent::backend2_0_0::backend::Guest;
use wasmtime::Store;

/// Only the export, since the imports serve every version.
pub(super) mod bindings {
    wasmtime::component::bindgen!({
        path: ["../../wit/1.0.0", "../../wit/2.0.0"],
        inline: "package agent:host; world exporter { export agent:backend/backend@2.0.0; }",
        world: "agent:host/exporter",
        with: {
            "agent:backend/types@1.0.0": crate::bindings::types,
            "agent:backend/images@1.0.0": crate::bindings::images,
        },
    });
}

records! {
    Desktop { locked; each monitors, windows; blank attributes }
    CellRange { left, top, right, bottom }
    TextRequest { window, offset, bytes; each element, range }
    Passage { offset, place, text }
    Excerpt { head, next, note; each passages }
}

shared_inputs!();

impl Exports for Guest {
    shared_exports!();

    fn probe(
        &self,
        store: &mut Store<State>,
        environment: &wit::Environment,
    ) -> Answer<own::Readiness> {
        Ok(self.call_probe(store, environment)?.map(Into::into))
    }

    fn read_tree(
        &self,
        store: &mut Store<State>,
        window: own::Window,
        find: Option<&str>,
    ) -> Answer<own::Tree> {
        Ok(self.call_read_tree(store, &window.into(), &option("find", find))?.map(Into::into))
    }

    fn read_text(
        &self,
        store: &mut Store<State>,
        request: own::TextRequest,
    ) -> Answer<own::Excerpt> {
        Ok(self.call_read_text(store, &request.into())?.map(Into::into))
    }

    fn await_quiet(
        &self,
        store: &mut Store<State>,
        subject: own::Subject,
        settle: own::Settle,
        pixels: bool,
    ) -> Answer<()> {
        Ok(self.call_await_quiet(store, &subject.into(), settle.into(), pixels)?.map(drop))
    }

    fn launch(
        &self,
        store: &mut Store<State>,
        name: &str,
        with: Option<(&str, &str)>,
    ) -> Answer<own::App> {
        let (kind, value) = with.unzip();
        Ok(self
            .call_launch(store, name, &option(kind.unwrap_or_default(), value))?
            .map(|launched| launched.app.into()))
    }

    fn act(&self, store: &mut Store<State>, request: own::ActRequest) -> Answer<own::Acted> {
        let options = request.input.options().into_iter().map(property).collect();
        let request = match input(request.input) {
            Ok(input) => wit::ActRequest {
                window: request.window.map(Into::into),
                input,
                options,
                strategy: request.strategy.into(),
                delivery: request.delivery.into(),
                settle: request.settle.into(),
                then_capture: request.then_capture,
            },
            Err(error) => return Ok(Err(error)),
        };
        Ok(self.call_act(store, &request)?.map(Into::into))
    }
}

fn named(
    action: &str,
    targets: Vec<own::Target>,
    arguments: Vec<(&str, own::Argument)>,
) -> Result<wit::Input, wit::Error> {
    let (targets, arguments) = (targets.each(), arguments.into_iter().map(property).collect());
    Ok(wit::Input::Named(wit::NamedInput { action: action.into(), targets, arguments }))
}

fn option(name: &str, text: Option<&str>) -> Vec<wit::Property> {
    Vec::from_iter(text.map(|text| property((name, own::Argument::Text(text.into())))))
}

fn property((name, argument): (&str, own::Argument)) -> wit::Property {
    let value = match argument {
        own::Argument::Flag(flag) => wit::Value::Flag(flag),
        own::Argument::Integer(integer) => wit::Value::Integer(integer),
        own::Argument::Text(text) => wit::Value::Text(text),
        own::Argument::Texts(texts) => wit::Value::Texts(texts),
        own::Argument::Points(points) => wit::Value::Points(points.each()),
    };
    wit::Property { name: name.into(), value }
}

fn has_flag(attributes: &[wit::Property], name: &str) -> bool {
    attributes.iter().any(|it| it.name == name && matches!(it.value, wit::Value::Flag(true)))
}

fn text_of(attributes: &[wit::Property], name: &str) -> Option<String> {
    attributes.iter().find_map(|it| match &it.value {
        wit::Value::Text(text) if it.name == name => Some(text.clone()),
        _ => None,
    })
}

fn texts_of(attributes: &[wit::Property], name: &str) -> Vec<String> {
    let found = attributes.iter().find_map(|it| match &it.value {
        wit::Value::Texts(texts) if it.name == name => Some(texts.clone()),
        _ => None,
    });
    found.unwrap_or_default()
}

impl From<wit::Window> for own::Window {
    fn from(window: wit::Window) -> Self {
        let wit::Window { id, title, active, hidden, protected, .. } = window;
        let (app, bounds, kind) = (window.app.into(), window.bounds.into(), window.kind.into());
        let url = text_of(&window.attributes, "url");
        Self { id, app, title, bounds, kind, active, hidden, protected, shown_for: None, url }
    }
}

impl From<own::Window> for wit::Window {
    fn from(window: own::Window) -> Self {
        let own::Window { id, title, active, hidden, protected, .. } = window;
        let (app, bounds, kind) = (window.app.into(), window.bounds.into(), window.kind.into());
        Self { id, app, title, bounds, kind, active, hidden, protected, attributes: Vec::new() }
    }
}

impl From<wit::Node> for own::Node {
    fn from(node: wit::Node) -> Self {
        let wit::Node { identity, handle, parent, role, name, value, actions, .. } = node;
        let flag = |name| has_flag(&node.attributes, name);
        let hints = own::Hints {
            same_line: flag("same_line"),
            joined: flag("joined"),
            spaced: flag("spaced"),
            more_above: flag("more_above"),
            more_below: flag("more_below"),
            mute: flag("mute"),
            finds_text: flag("finds_text"),
            covered_by: text_of(&node.attributes, "covered_by"),
            aliases: texts_of(&node.attributes, "aliases"),
            below: texts_of(&node.attributes, "below"),
            checked_below: texts_of(&node.attributes, "checked_below"),
            submits: text_of(&node.attributes, "submits"),
            origin: text_of(&node.attributes, "origin"),
            from_pixels: false,
        };
        let (states, bounds) = (node.states.into(), node.bounds.each());
        Self { identity, handle, parent, role, name, value, states, bounds, actions, hints }
    }
}

impl From<own::Node> for wit::Node {
    fn from(node: own::Node) -> Self {
        let own::Node { identity, handle, parent, role, name, value, actions, .. } = node;
        let (states, bounds, attributes) = (node.states.into(), node.bounds.each(), Vec::new());
        Self { identity, handle, parent, role, name, value, states, bounds, actions, attributes }
    }
}

impl From<wit::Tree> for own::Tree {
    fn from(wit::Tree { nodes, note, attributes }: wit::Tree) -> Self {
        Self { nodes: nodes.each(), note, busy: has_flag(&attributes, "busy") }
    }
}

impl From<wit::Acted> for own::Acted {
    fn from(wit::Acted { effect, background, attributes }: wit::Acted) -> Self {
        Self {
            effect: effect.into(),
            background,
            only_prepared: has_flag(&attributes, "only_prepared"),
            busy: has_flag(&attributes, "busy"),
        }
    }
}

impl From<wit::Readiness> for own::Readiness {
    fn from(wit::Readiness { mechanism, features, actions, advice, .. }: wit::Readiness) -> Self {
        let with_options = |wit::Action { name, options }: wit::Action| {
            let options = Vec::from_iter(options.iter().map(|option| format!("{name}.{option}")));
            options.into_iter().chain([name])
        };
        let declared = Vec::from_iter(actions.into_iter().flat_map(with_options));
        let features = own::Features {
            only_pages: false,
            windows: features.contains(wit::Features::WINDOWS),
            elements: features.contains(wit::Features::ELEMENTS),
            own_tools: features.contains(wit::Features::OWN_TOOLS),
            app_grants: features.contains(wit::Features::APP_GRANTS),
            actions: declared.iter().map(String::as_str).collect(),
        };
        Self { mechanism, features, advice }
    }
}
