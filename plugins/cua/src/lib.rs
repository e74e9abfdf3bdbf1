//! The Cua Driver backend: the common actions in Cua's terms, and its own tools under a policy.

mod act;
mod desktop;
mod diagnosis;
mod driver;
mod outline;
mod own;
mod policy;
mod reads;
mod roles;
mod settle;
mod tree;

use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, App, Class, Desktop, Diagnosis, Environment, Error, Features, Health,
    OwnTool, Readiness, Settle, Subject, Tree, Window,
};
use agent_plugin_kit::{Backend, OwnResult, Result};
use driver::Driver;
use std::sync::OnceLock;

const MANIFEST_JSON: &str = include_str!("../manifest.json");

static OS: OnceLock<String> = OnceLock::new();

/// The platform that `connect` was told of.
fn runs_on(os: &str) -> bool {
    OS.get().is_some_and(|own| own == os)
}

pub struct Cua;

agent_plugin_kit::backend!(Cua, MANIFEST_JSON);

impl Backend for Cua {
    fn probe(environment: &Environment) -> Result<Readiness> {
        if !environment.holds("program:cua-driver") {
            return Err(Error::not_ready("Cua Driver is not installed"));
        }
        let features = Features::WINDOWS | Features::ELEMENTS | Features::OWN_TOOLS;
        Ok(Readiness::new("cua-driver", features, act::ACTIONS.iter().copied()))
    }

    fn diagnose(environment: &Environment) -> Diagnosis {
        match Self::probe(environment) {
            Ok(_) => diagnosis::diagnose(&environment.os),
            Err(missing) => Health::Unknown
                .because(missing.message)
                .with_fix("run `/computer setup` in the TUI, which offers to install it"),
        }
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        OS.get_or_init(|| environment.os.clone());
        Driver::live()?.check_version()?;
        let readiness = Self::probe(environment)?;
        if runs_on("macos") {
            diagnosis::require_permissions()?;
        }
        Ok(readiness)
    }

    fn survey() -> Result<Desktop> {
        desktop::survey(&Driver::live()?)
    }

    fn capture(subject: Subject) -> Result<Picture> {
        desktop::capture(&Driver::live()?, &subject)
    }

    fn read_tree(window: Window) -> Result<Tree> {
        reads::take_settled(&window).map_or_else(|| reads::read(&Driver::live()?, &window), Ok)
    }

    fn await_quiet(subject: Subject, settle: Settle, pixels: bool) -> Result<()> {
        let window = match &subject {
            Subject::Window(window) if !pixels => Some(window),
            _ => None,
        };
        settle::wait(&Driver::live()?, window, settle, None)
    }

    fn launch(name: String) -> Result<App> {
        desktop::launch(&Driver::live()?, &name)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        act::act(&Driver::live()?, &request)
    }

    fn own_tools() -> Result<Vec<OwnTool>> {
        Ok(own::list(&Driver::live()?))
    }

    fn classify(name: String, arguments: String) -> Result<Class> {
        own::classify(&Driver::live()?, &name, &own::parse(&arguments)?)
    }

    fn call_own_tool(name: String, arguments: String) -> Result<OwnResult> {
        own::call(&Driver::live()?, &name, &own::parse(&arguments)?)
    }
}
