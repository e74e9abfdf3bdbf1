//! From settings and flags to what a session needs to know of them.

use agent_core::backend::Features;
use agent_core::gate::{Bar, Gate, Policy};
use agent_core::session::{Config, ModelInfo, Problem};
use agent_core::{Hash, Place, Surface};
use agent_home::Home;
use agent_home::settings::{Settings, SettingsError, ShellMode};
use agent_models::Model;
use agent_plugins::Catalogue;
use agent_shell::Workspace;
use std::collections::BTreeMap;
use std::env;
use std::sync::Arc;

/// The installed plugins, with the hash that each file must have.
pub type Installed = BTreeMap<String, Hash>;

/// The settings in force.
#[derive(Clone)]
pub struct Loaded {
    pub surface: Surface,
    pub no_tools: bool,
    pub settings: Arc<Settings>,
    pub model: Result<Model, Problem>,
    backend: Option<Result<Features, Problem>>,
    warning: Option<String>,
    unreadable: bool,
}

impl Loaded {
    pub fn read(
        home: &Home,
        surface: Surface,
        no_tools: bool,
        profile: Option<&str>,
    ) -> Result<Self, SettingsError> {
        let mut settings = Settings::load(home, profile)?;
        let shell = &mut settings.shell;
        let no_endpoint = shell.mode == ShellMode::Sandbox && shell.endpoint.trim().is_empty();
        let is_here = matches!(shell.mode, ShellMode::Local | ShellMode::Confined);
        let disabled = settings.computer.enabled == Some(false) && is_here;
        if no_endpoint || disabled || surface == Surface::Run {
            // A sandbox's workspace is not a path on this machine.
            shell.workspace.take_if(|_| shell.mode == ShellMode::Sandbox);
            shell.mode = ShellMode::None;
        }
        let mut warning = no_endpoint.then(|| NO_ENDPOINT.to_owned());
        if (shell.mode, surface) == (ShellMode::Confined, Surface::Tui)
            && let Err(why) = agent_confine::check(home, shell, shell.confinement())
        {
            shell.mode = ShellMode::None;
            warning = Some(format!("There are no commands, as they cannot be confined: {why}."));
        }
        let model = Model::from_settings(&settings.model).map_err(Problem::new);
        let settings = Arc::new(settings);
        Ok(Self { surface, no_tools, settings, model, backend: None, warning, unreadable: false })
    }

    /// Guesses nothing: not even a model, since the file may name a private one.
    pub fn unreadable(error: &SettingsError, no_tools: bool) -> Self {
        Self {
            surface: Surface::Tui,
            no_tools,
            settings: Arc::default(),
            model: Err(Problem::new(error)),
            backend: None,
            warning: Some(format!(
                "{error}\nAccess stays off until it is mended; /profile reads it again."
            )),
            unreadable: true,
        }
    }

    pub fn use_model(&mut self, name: &str) {
        if !self.unreadable && !name.is_empty() {
            let mut settings = self.settings.model.clone();
            settings.name = Some(name.into());
            self.model = Model::from_settings(&settings).map_err(Problem::new);
        }
    }

    /// A model that the person chose by name stays, unless the settings now describe another.
    pub fn keep_model_of(&mut self, earlier: &Self) {
        if earlier.model.is_ok() && earlier.settings.model == self.settings.model {
            self.model = earlier.model.clone();
        }
    }

    pub fn catalogue(&self, home: &Home, plugins: Installed) -> Catalogue {
        Catalogue::new(home, Arc::clone(&self.settings), plugins)
    }

    pub fn probe(&mut self, catalogue: &Catalogue) {
        let config = self.config(catalogue);
        self.backend = config.needs_probe().then(|| {
            let chosen = catalogue.choose(&config.gate.policy().place);
            chosen.map(|backend| backend.readiness.features).map_err(Problem::new)
        });
    }

    pub fn config(&self, catalogue: &Catalogue) -> Config {
        let settings = &self.settings;
        let info = |model: Model| ModelInfo {
            provider: model.provider().into(),
            name: model.name().into(),
            limits: model.limits(),
            coordinates: settings.model.coordinates,
        };
        Config {
            surface: self.surface,
            gate: self.gate(catalogue),
            model: self.model.clone().map(info),
            max_turn_calls: settings.model.max_turn_calls,
            backend: self.backend.clone(),
            has_display: has_display(),
            profile: settings.profile.clone(),
            profiles: settings.profiles.clone(),
            shell_mode: settings.shell.mode.name(),
            workspace: Workspace::describe(settings),
            warning: self.warning.clone(),
        }
    }

    fn gate(&self, catalogue: &Catalogue) -> Gate {
        if self.surface != Surface::Tui {
            return Gate::headless(self.no_tools);
        }
        let Settings { computer, shell, browser, .. } = &*self.settings;
        let sandbox = || Place::Sandbox(shell.endpoint.clone());
        let bars = [
            (self.unreadable, Bar::UnreadableSettings),
            (self.no_tools, Bar::NoTools),
            (computer.enabled == Some(false), Bar::Disabled),
        ];
        Gate::interactive(Policy {
            bar: bars.into_iter().find_map(|(applies, bar)| applies.then_some(bar)),
            may_ask: computer.enabled == Some(true),
            unattended: computer.unattended,
            place: catalogue.place(),
            confinement: shell.confinement(),
            browser_profile: browser.profile.clone(),
            rules: self.settings.rules.clone(),
            backend_ready: matches!(self.backend, Some(Ok(_))),
            shell: match shell.mode {
                ShellMode::None => None,
                ShellMode::Local => Some(Place::Mine),
                ShellMode::Confined => Some(Place::ConfinedShell(shell.confinement())),
                ShellMode::Sandbox => Some(sandbox()),
            },
        })
    }
}

pub fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

const NO_ENDPOINT: &str = "shell.mode is sandbox but shell.endpoint is empty, so there are no \
                           commands and the file tools stay in this folder. Set shell.endpoint.";
