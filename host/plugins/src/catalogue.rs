//! The built-in and installed backends, and the choice between them.

use crate::compile::{self, Cache};
use crate::connection::Connection;
use crate::error::NotReady;
use crate::imports::{self, Site};
use crate::plugin::Plugin;
use crate::{Diagnosis, Environment, Health, LoadError, Manifest, NoBackend, Package, Router};
use agent_core::backend::Readiness;
use agent_core::gate::Permit;
use agent_core::{CallError, ErrorCode, Hash, Place};
use agent_desktop::accessibility;
use agent_desktop::apps::Apps;
use agent_home::Home;
use agent_home::settings::{DesktopSetting, Settings, ShellMode};
use agent_ticket::Ticket;
use std::collections::BTreeMap;
use std::env::consts::OS;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fs, io};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio_util::sync::CancellationToken;

pub const BROWSER_BACKEND: &str = "browser";
const AUTO: &str = "auto";
const PROBE_TIME: Duration = Duration::from_secs(3);
/// Room for two of Cua Driver's checks, which get ten seconds each.
const DIAGNOSIS_TIME: Duration = Duration::from_secs(25);

/// Loads nothing until it is asked about a backend, and then only that one.
#[derive(Clone)]
pub struct Catalogue {
    home: Home,
    settings: Arc<Settings>,
    installed: BTreeMap<String, Hash>,
    cache: Cache,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChosenBackend {
    pub name: String,
    pub readiness: Readiness,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Status {
    pub backend: Option<String>,
    pub mechanism: Option<String>,
    pub driver: Option<PathBuf>,
    pub browser: Option<PathBuf>,
    pub desktop_warning: Option<String>,
    /// What each backend that was passed over lacks, and what would make the chosen one better.
    pub missing: Vec<String>,
}

enum Purpose<'a> {
    Probe,
    Diagnose(&'a Place),
    Connect(&'a Place),
}

impl Catalogue {
    /// `installed` is the log's list of plugins, with the hash that each file must have.
    pub fn new(home: &Home, settings: Arc<Settings>, installed: BTreeMap<String, Hash>) -> Self {
        Self { home: home.clone(), settings, installed, cache: Cache::ReadWrite }
    }

    /// The same catalogue, writing nothing to the home.
    pub fn read_only(self) -> Self {
        Self { cache: Cache::ReadOnly, ..self }
    }

    /// The built-in backends, then the installed ones.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let built_in = agent_embedded::COMPONENTS.iter().map(|(name, _)| *name);
        built_in.chain(self.installed.keys().map(String::as_str))
    }

    pub fn is_installed(&self, name: &str) -> bool {
        self.installed.contains_key(name)
    }

    pub fn package(&self, name: &str) -> Result<Package, LoadError> {
        Package::built_in(name).unwrap_or_else(|| match self.installed.get(name) {
            Some(hash) => Package::installed(&self.home, name, *hash),
            None => Err(LoadError::Unknown {
                name: name.into(),
                known: self.names().map(Into::into).collect(),
            }),
        })
    }

    /// Whether `computer.backend` names one that drives the sandbox's desktop.
    pub fn drives_sandbox(&self) -> bool {
        let package = self.package(&self.settings.computer.backend);
        package.is_ok_and(|package| reaches_sandbox(&package.manifest))
    }

    /// The backend that the settings select for this place, or what is missing. It only probes.
    pub fn choose(&self, place: &Place) -> Result<ChosenBackend, NoBackend> {
        let (choice, passed_over) = self.weigh(place);
        choice.ok_or(passed_over)
    }

    pub fn status(&self) -> Status {
        let place = self.place();
        let (choice, passed_over) = self.weigh(&place);
        let mut missing = passed_over.lacks();
        let (backend, readiness) = choice.map(|choice| (choice.name, choice.readiness)).unzip();
        let (mechanism, advice) = readiness.map(|ready| (ready.mechanism, ready.advice)).unzip();
        missing.extend(advice.flatten());
        let desktop_warning = desktop_warning().filter(|_| place == Place::Mine);
        let browser = agent_browser::find_program(&self.settings.browser);
        let lack = browser.as_ref().err().filter(|_| !place.is_a_browser());
        missing.extend(lack.map(|lack| format!("{BROWSER_BACKEND}: {lack}")));
        let (driver, browser) = (agent_cua::find_driver(), browser.ok());
        Status { backend, mechanism, driver, browser, desktop_warning, missing }
    }

    /// [`Router::add`] connects more backends beside this one.
    pub fn connect(
        &self,
        name: &str,
        place: &Place,
        environment: Environment,
        ticket: &Ticket,
    ) -> Result<Router, CallError> {
        let first = self.connection(name, place, environment, ticket)?;
        let together = self.with_a_browser(first.readiness().clone(), place);
        Ok(Router::new(first, together, place))
    }

    /// A browser can join a backend that tells this machine's windows apart.
    fn with_a_browser(&self, mut readiness: Readiness, place: &Place) -> Readiness {
        if matches!(place, Place::Mine | Place::Private)
            && readiness.features.windows
            && readiness.features.elements
            && agent_browser::find_program(&self.settings.browser).is_ok()
        {
            readiness.features = readiness.features.with_a_browser();
        }
        readiness.features.only_pages = place.is_a_browser();
        readiness
    }

    /// A bounded check that neither captures nor sends input.
    pub fn diagnose(&self, name: &str) -> Diagnosis {
        if name == BROWSER_BACKEND {
            return self.diagnose_browser();
        }
        let diagnose = || {
            let package = self.package(name)?;
            let place = match reaches_sandbox(&package.manifest) {
                _ if reaches_browser(&package.manifest) => self.browser_place(),
                true if self.uses_sandbox() => self.place_for(true),
                // Whatever listens at the default endpoint is then some other program.
                true => return Err(NotReady::SandboxUnused),
                false => Some(self.place_for(false))
                    .filter(|it| !it.is_a_browser())
                    .unwrap_or(Place::Mine),
            };
            let plugin = self.load(package, Purpose::Diagnose(&place), Environment::default())?;
            let ticket = self.inert_ticket(DIAGNOSIS_TIME);
            Connection::new(plugin, &place).diagnose(&ticket).map_err(NotReady::Said)
        };
        diagnose().unwrap_or_else(|cause| Diagnosis {
            health: Health::Unknown,
            cause: cause.to_string(),
            fix: None,
        })
    }

    fn diagnose_browser(&self) -> Diagnosis {
        match agent_browser::version(&self.settings, &self.inert_ticket(DIAGNOSIS_TIME)) {
            Ok(cause) => Diagnosis { health: Health::Healthy, cause, fix: None },
            Err(lack) => {
                let (cause, fix) = lack.rsplit_once("; ").unwrap_or((&lack, ""));
                Diagnosis { health: Health::Unknown, cause: cause.into(), fix: Some(fix.into()) }
            }
        }
    }

    /// Whether a package could be installed and loaded. None of its code runs.
    pub fn vet(&self, package: &Package) -> Result<(), LoadError> {
        let Manifest { name, version, .. } = &package.manifest;
        if name == AUTO || Package::built_in(name).is_some() {
            return Err(LoadError::Reserved(name.clone()));
        }
        compile::prepare(package, &self.home, Cache::ReadOnly)
            .and_then(|prepared| version.check(prepared))
            .map_err(|error| misfit(name, error))
    }

    /// Deletes what the home holds of an installed plugin.
    pub fn delete_files(&self, name: &str) -> io::Result<()> {
        compile::forget(&self.home, name);
        match fs::remove_file(Package::path(&self.home, name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }

    pub(crate) fn connection(
        &self,
        name: &str,
        place: &Place,
        environment: Environment,
        ticket: &Ticket,
    ) -> Result<Connection, CallError> {
        let mut connection = Connection::new(self.plugin(name, place, environment)?, place);
        connection.connect(ticket)?;
        Ok(connection)
    }

    /// A plugin on which nothing has been called yet.
    pub(crate) fn plugin(
        &self,
        name: &str,
        place: &Place,
        environment: Environment,
    ) -> Result<Plugin, CallError> {
        self.package(name)
            .and_then(|package| self.load(package, Purpose::Connect(place), environment))
            .map_err(|cause| ErrorCode::HelperUnavailable.because(cause.to_string()))
    }

    fn load(
        &self,
        package: Package,
        purpose: Purpose,
        environment: Environment,
    ) -> Result<Plugin, LoadError> {
        let prepared = compile::prepare(&package, &self.home, self.cache)
            .map_err(|error| misfit(&package.manifest.name, error))?;
        let (home, settings) = (self.home.clone(), self.settings.clone());
        let (place, diagnosing) = match purpose {
            Purpose::Probe => (None, false),
            Purpose::Diagnose(place) => (Some(place.clone()), true),
            Purpose::Connect(place) => (Some(place.clone()), false),
        };
        let manifest = package.manifest;
        let site = Site { manifest, home, settings, environment, place, diagnosing };
        Ok(Plugin::new(prepared, site))
    }

    /// The first candidate that is ready, and what each one before it lacks.
    fn weigh(&self, place: &Place) -> (Option<ChosenBackend>, NoBackend) {
        let candidates = match (self.settings.computer.backend.as_str(), place) {
            (AUTO, Place::Sandbox(_)) => vec!["aio"],
            // The setting is for desktops, unless it names a plugin for the browser.
            (named, Place::Browser { .. }) if !self.drives_browser(named) => vec![BROWSER_BACKEND],
            (AUTO, Place::ConfinedDesktop(_)) => vec!["linux"],
            (AUTO, _) if matches!(OS, "linux" | "macos") => vec![OS, "cua"],
            (AUTO, _) => vec!["cua"],
            (named, _) => vec![named],
        };
        let mut passed_over = NoBackend::default();
        for name in candidates {
            match self.probe(name, place) {
                Ok(readiness) => {
                    let readiness = self.with_a_browser(readiness, place);
                    return (Some(ChosenBackend { name: name.into(), readiness }), passed_over);
                }
                Err(lack) => passed_over.0.push((name.into(), lack)),
            }
        }
        (None, passed_over)
    }

    fn probe(&self, name: &str, place: &Place) -> Result<Readiness, NotReady> {
        if name == "cua" && agent_cua::find_driver().is_none() {
            return Err(NotReady::NoDriver);
        }
        let package = self.package(name)?;
        if reaches_sandbox(&package.manifest) != matches!(place, Place::Sandbox(_))
            || reaches_browser(&package.manifest) != place.is_a_browser()
        {
            return Err(NotReady::WrongPlace(place.clone()));
        }
        if place.is_a_browser() {
            agent_browser::find_program(&self.settings.browser).map_err(NotReady::NoBrowser)?;
        }
        if let Place::ConfinedDesktop(confinement) = place {
            // Its driver would start apps outside the confinement.
            if package.manifest.imports.iter().any(|name| name == "mcp") {
                return Err(NotReady::WrongPlace(place.clone()));
            }
            agent_confine::check(&self.home, &self.settings.shell, *confinement)
                .map_err(|why| NotReady::Unconfined(why.to_string()))?;
        }
        let environment = match place {
            // That desktop is not running yet. It will be an X server.
            Place::Private | Place::ConfinedDesktop(_) => Environment::default()
                .with("DISPLAY", "private")
                .with("XDG_SESSION_TYPE", "x11")
                .without("WAYLAND_DISPLAY"),
            _ => Environment::default(),
        };
        let plugin = self.load(package, Purpose::Probe, environment)?;
        Connection::new(plugin, place).probe(&self.inert_ticket(PROBE_TIME)).map_err(NotReady::Said)
    }

    fn uses_sandbox(&self) -> bool {
        self.settings.shell.mode == ShellMode::Sandbox || self.drives_sandbox()
    }

    fn drives_browser(&self, name: &str) -> bool {
        self.package(name).is_ok_and(|package| reaches_browser(&package.manifest))
    }

    fn browser_place(&self) -> Place {
        Place::browser(self.settings.browser.profile.clone())
    }

    /// The place that the settings name.
    pub fn place(&self) -> Place {
        self.place_for(self.drives_sandbox())
    }

    fn place_for(&self, sandbox: bool) -> Place {
        match self.settings.computer.desktop {
            _ if sandbox => Place::Sandbox(self.settings.shell.endpoint.clone()),
            _ if self.drives_browser(&self.settings.computer.backend) => self.browser_place(),
            DesktopSetting::Browser => self.browser_place(),
            _ if self.settings.computer.confined => {
                Place::ConfinedDesktop(self.settings.shell.confinement())
            }
            DesktopSetting::Mine => Place::Mine,
            DesktopSetting::Private => Place::Private,
        }
    }

    fn inert_ticket(&self, time: Duration) -> Ticket {
        static OWN: LazyLock<Runtime> = LazyLock::new(|| {
            let built = Builder::new_multi_thread().worker_threads(1).enable_all().build();
            built.expect("a thread can be started")
        });
        let runtime = Handle::try_current().unwrap_or_else(|_| OWN.handle().clone());
        Ticket::new(
            Permit::inert(),
            CancellationToken::new(),
            time,
            self.home.prompt_lock(),
            runtime,
        )
    }
}

fn reaches_sandbox(manifest: &Manifest) -> bool {
    manifest.imports.iter().filter_map(|name| imports::named(name)).any(|it| it.in_sandbox)
}

fn reaches_browser(manifest: &Manifest) -> bool {
    manifest.imports.iter().filter_map(|name| imports::named(name)).any(|it| it.in_browser)
}

/// The accessibility switch of the person's own desktop.
pub fn set_accessibility(on: bool) -> Result<(), String> {
    accessibility::set(&Apps::of_this_session(), on)
}

fn misfit(name: &str, cause: wasmtime::Error) -> LoadError {
    LoadError::Misfit { name: name.into(), cause: cause.into() }
}

fn desktop_warning() -> Option<String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_a_display = is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    if OS == "linux" && has_a_display && accessibility::is_off(&Apps::of_this_session()) {
        let warning = "Accessibility is off, so running Qt and KDE apps show no elements. \
                       `agent computer accessibility on` turns it on.";
        return Some(warning.into());
    }
    let rest = if is_set("WAYLAND_DISPLAY") {
        "X11 apps cannot be reached; Wayland may still work"
    } else {
        "there may be no desktop to use; start agent in a graphical session, or use \
         `/computer on private` or `/computer on browser`"
    };
    (OS == "linux" && !is_set("DISPLAY")).then(|| format!("DISPLAY is empty or unset, so {rest}"))
}
