//! From settings and flags to a gate and a model.

use agent_core::gate::{Bar, Gate, Ledger, Policy};
use agent_core::{Place, Surface};
use agent_home::Home;
use agent_home::settings::{DesktopSetting, Settings, SettingsError, ShellMode};
use agent_models::Model;
use agent_plugins::Catalogue;
use std::sync::Arc;

pub struct Config {
    pub surface: Surface,
    pub no_tools: bool,
    pub settings: Arc<Settings>,
    /// Or why there is none.
    pub model: Result<Model, String>,
    /// What the person should hear about these settings.
    pub warning: Option<String>,
    unreadable: bool,
}

impl Config {
    pub fn load(
        home: &Home,
        surface: Surface,
        no_tools: bool,
        profile: Option<&str>,
    ) -> Result<Self, SettingsError> {
        let mut settings = Settings::load(home, profile)?;
        let shell = &mut settings.shell;
        let no_endpoint = shell.mode == ShellMode::Sandbox && shell.endpoint.trim().is_empty();
        let disabled = settings.computer.enabled == Some(false) && shell.mode == ShellMode::Local;
        if no_endpoint || disabled || surface == Surface::Run {
            // A sandbox's workspace is not a path on this machine.
            shell.workspace.take_if(|_| shell.mode == ShellMode::Sandbox);
            shell.mode = ShellMode::None;
        }
        let warning = no_endpoint.then(|| NO_ENDPOINT.to_owned());
        let model = Model::from_settings(&settings.model).map_err(|error| error.to_string());
        let settings = Arc::new(settings);
        Ok(Self { surface, no_tools, settings, model, warning, unreadable: false })
    }

    /// Guesses nothing: not even a model, since the file may name a private one.
    pub fn unreadable(error: &SettingsError, no_tools: bool) -> Self {
        Self {
            surface: Surface::Tui,
            no_tools,
            settings: Arc::default(),
            model: Err(error.to_string()),
            warning: Some(format!(
                "{error}\nAccess stays off until it is mended; /profile reads it again."
            )),
            unreadable: true,
        }
    }

    pub fn is_unreadable(&self) -> bool {
        self.unreadable
    }

    pub fn use_model(&mut self, name: &str) {
        if !self.unreadable {
            let mut settings = self.settings.model.clone();
            settings.name = Some(name.into());
            self.model = Model::from_settings(&settings).map_err(|error| error.to_string());
        }
    }

    /// A model that the person chose by name stays, unless the settings now describe another.
    pub fn keep_model_of(&mut self, earlier: &Self) {
        if earlier.model.is_ok() && earlier.settings.model == self.settings.model {
            self.model = earlier.model.clone();
        }
    }

    pub fn catalogue(&self, home: &Home, ledger: &Ledger) -> Catalogue {
        Catalogue::new(home, Arc::clone(&self.settings), ledger.machine.plugins.clone())
    }

    pub fn gate(&self, catalogue: &Catalogue, backend_ready: bool) -> Gate {
        if self.surface != Surface::Tui {
            return Gate::headless(self.no_tools);
        }
        let Settings { computer, shell, .. } = &*self.settings;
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
            place: match computer.desktop {
                _ if catalogue.drives_sandbox() => sandbox(),
                DesktopSetting::Mine => Place::Mine,
                DesktopSetting::Private => Place::Private,
            },
            backend_ready,
            shell: match shell.mode {
                ShellMode::None => None,
                ShellMode::Local => Some(Place::Mine),
                ShellMode::Sandbox => Some(sandbox()),
            },
        })
    }
}

const NO_ENDPOINT: &str = "shell.mode is sandbox but shell.endpoint is empty, so there are no \
                           commands and the file tools stay in this folder. Set shell.endpoint.";
