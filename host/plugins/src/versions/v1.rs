//! The adapter for `wit/1.0.0`.

use super::Exports;
use crate::bindings::exports::agent::backend::backend::Guest;
use crate::bindings::types as wit;
use crate::plugin::Answer;
use crate::state::State;
use agent_core::ErrorCode;
use agent_core::backend as own;
use wasmtime::Store;

records! {
    Window { id, app, title, bounds, kind, active, hidden, protected; unsaid shown_for, url }
    Desktop { locked; each monitors, windows }
    Node { identity, handle, parent, role, name, value, states, actions; each bounds; unsaid hints }
    Tree { note; each nodes; unsaid busy }
}

shared_inputs!();

impl Exports for Guest {
    shared_exports!();

    fn probe(
        &self,
        store: &mut Store<State>,
        environment: &wit::Environment,
    ) -> Answer<own::Readiness> {
        let probed = self.call_probe(store, environment)?.map(Into::into);
        Ok(probed.map_err(|missing| ErrorCode::HelperUnavailable.because(missing).into()))
    }

    fn read_tree(
        &self,
        store: &mut Store<State>,
        window: own::Window,
        _: Option<&str>,
    ) -> Answer<own::Tree> {
        Ok(self.call_read_tree(store, &window.into())?.map(Into::into))
    }

    fn read_text(&self, _: &mut Store<State>, _: own::TextRequest) -> Answer<own::Excerpt> {
        Ok(Err(too_new("read")))
    }

    fn await_quiet(
        &self,
        store: &mut Store<State>,
        subject: own::Subject,
        settle: own::Settle,
        pixels: bool,
    ) -> Answer<()> {
        self.call_await_quiet(store, &subject.into(), settle.into(), pixels)
    }

    fn launch(
        &self,
        store: &mut Store<State>,
        name: &str,
        _: Option<(&str, &str)>,
    ) -> Answer<own::App> {
        Ok(self.call_launch(store, name)?.map(Into::into))
    }

    fn act(&self, store: &mut Store<State>, request: own::ActRequest) -> Answer<own::Acted> {
        let request = match input(request.input) {
            Ok(input) => wit::ActRequest {
                window: request.window.map(Into::into),
                input,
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
    _: Vec<own::Target>,
    _: Vec<(&str, own::Argument)>,
) -> Result<wit::Input, wit::Error> {
    Err(too_new(action))
}

fn too_new(action: &str) -> wit::Error {
    let why = format!("a plugin for WIT 1.0.0 cannot be sent `{action}`; use another action");
    ErrorCode::ActionUnavailable.because(why).into()
}

/// This version declares no actions. They follow from its flags.
impl From<wit::Readiness> for own::Readiness {
    fn from(wit::Readiness { mechanism, features, advice }: wit::Readiness) -> Self {
        let by_flag: [(_, &[&str]); 4] = [
            (wit::Features::empty(), &["click", "drag", "scroll", "type", "key"]),
            (wit::Features::ELEMENTS, &["set_value", "select_text", "perform"]),
            (wit::Features::LAUNCH, &["open"]),
            (wit::Features::PASTE, &["paste"]),
        ];
        let actions = by_flag.into_iter().filter(|(flag, _)| features.contains(*flag));
        let features = own::Features {
            only_pages: false,
            windows: features.contains(wit::Features::WINDOWS),
            elements: features.contains(wit::Features::ELEMENTS),
            own_tools: features.contains(wit::Features::OWN_TOOLS),
            app_grants: features.contains(wit::Features::APP_GRANTS),
            actions: actions.flat_map(|(_, actions)| actions).copied().collect(),
        };
        Self { mechanism, features, advice }
    }
}

impl From<wit::Acted> for own::Acted {
    fn from(wit::Acted { effect, background }: wit::Acted) -> Self {
        Self { effect: effect.into(), background, only_prepared: false, busy: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use agent_core::computer::{ACTIONS, offers};

    fn offered(features: wit::Features) -> String {
        let claimed = wit::Readiness { mechanism: String::new(), features, advice: None };
        let features = own::Readiness::from(claimed).features;
        let offered = ACTIONS.iter().copied().filter(|action| offers(features, action));
        Vec::from_iter(offered).join(" ")
    }

    #[test]
    fn its_flags_offer_the_actions_that_they_always_did() {
        assert_eq!(
            offered(wit::Features::empty()),
            "observe zoom wait click drag scroll type key batch handover request_access stop"
        );
        assert_eq!(
            offered(wit::Features::WINDOWS | wit::Features::PASTE),
            "apps windows observe zoom wait click drag scroll type key paste batch handover \
             request_access stop"
        );
        assert_eq!(
            offered(wit::Features::all()),
            "apps windows observe elements zoom wait open click drag scroll type key paste \
             set_value select_text perform batch list call handover request_access stop"
        );
    }
}
