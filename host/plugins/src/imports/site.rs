//! Who is connected to what, and what the plugin is told of it.

use crate::bindings::types;
use crate::{Environment, Manifest};
use agent_core::Place;
use agent_home::Home;
use agent_home::settings::Settings;
use std::env::consts::OS;
use std::path::Path;
use std::sync::Arc;

/// Fixed for the life of a connection.
pub(crate) struct Site {
    pub manifest: Manifest,
    pub home: Home,
    pub settings: Arc<Settings>,
    pub environment: Environment,
    /// None for a probe, which may use no import.
    pub place: Option<Place>,
    /// It is being diagnosed, so there is no grant.
    pub diagnosing: bool,
}

impl Site {
    /// The variables and facts that the manifest asks for.
    pub fn describe(&self, place: &Place) -> types::Environment {
        let Manifest { variables, facts, .. } = &self.manifest;
        let variables = variables.iter().filter(|name| !self.is_secret(name));
        types::Environment {
            os: OS.into(),
            variables: variables
                .filter_map(|name| Some((name.clone(), self.environment.get(name)?)))
                .collect(),
            facts: facts.iter().filter(|fact| self.holds(fact, place)).cloned().collect(),
        }
    }

    pub fn is_secret(&self, variable: &str) -> bool {
        self.settings.secret_variables().iter().any(|secret| secret.eq_ignore_ascii_case(variable))
    }

    fn holds(&self, fact: &str, place: &Place) -> bool {
        match fact.split_once(':') {
            Some(("place", "mine")) => *place == Place::Mine,
            Some(("place", "private")) => place.is_a_private_desktop(),
            Some(("place", "sandbox")) => matches!(place, Place::Sandbox(_)),
            Some(("place", "browser")) => place.is_a_browser(),
            Some(("program", agent_cua::DRIVER)) => agent_cua::find_driver().is_some(),
            Some(("program", name)) => self.environment.program(name).is_some(),
            Some(("file", path)) => Path::new(path).exists(),
            _ => {
                let mut declared =
                    self.manifest.imports.iter().filter_map(|name| super::named(name));
                declared.any(|listed| (listed.holds)(fact, self))
            }
        }
    }
}
