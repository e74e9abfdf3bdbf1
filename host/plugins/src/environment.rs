//! The variables that a backend's connections and child processes see.

use agent_desktop::apps::Keeper;
use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;

/// This process's variables, with some overridden. The default overrides none.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    overrides: BTreeMap<String, Option<String>>,
    /// What takes the apps that are opened on a private desktop.
    pub keeper: Option<Keeper>,
    pub browser: Option<agent_browser::Access>,
}

impl Environment {
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.overrides.insert(name.into(), Some(value.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.overrides.insert(name.into(), None);
        self
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.overrides.get(name).cloned().unwrap_or_else(|| env::var(name).ok())
    }

    /// Each override. None removes the variable.
    pub fn overrides(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.overrides.iter().map(|(name, value)| (name.as_str(), value.as_deref()))
    }

    pub fn apply(&self, command: &mut Command) {
        for (name, value) in self.overrides() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }

    /// A program in one of PATH's absolute directories.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        agent_process::find_program(name, env::split_paths(&self.get("PATH")?))
    }
}

impl<V: Into<Option<String>>> FromIterator<(String, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (String, V)>>(overrides: I) -> Self {
        let overrides = overrides.into_iter().map(|(name, value)| (name, value.into())).collect();
        Self { overrides, keeper: None, browser: None }
    }
}
