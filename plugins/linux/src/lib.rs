//! The Linux backend: it picks a mechanism, and turns each input into elements' actions or events.

mod act;
mod diagnosis;
mod elements;
mod keys;
mod mechanism;
mod presses;
mod quirks;
mod typist;

use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, App, Desktop, Diagnosis, Environment, Readiness, Settle, Subject, Tree,
    Window,
};
use agent_plugin_kit::{Backend, Result, apps, display};
use mechanism::Mechanism;
use std::cell::Cell;

thread_local! {
    static CONNECTED: Cell<Mechanism> = const { Cell::new(Mechanism::X11) };
}

struct Linux;

agent_plugin_kit::backend!(Linux, include_str!("../manifest.json"));

impl Backend for Linux {
    fn probe(environment: &Environment) -> Result<Readiness> {
        Ok(Mechanism::candidates(environment)?[0].readiness(environment))
    }

    fn diagnose(environment: &Environment) -> Diagnosis {
        diagnosis::diagnose(environment)
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        let mechanism = Mechanism::open_best(environment)?;
        CONNECTED.set(mechanism);
        Ok(mechanism.readiness(environment))
    }

    fn survey() -> Result<Desktop> {
        display::survey().map(Into::into)
    }

    fn capture(subject: Subject) -> Result<Picture> {
        display::capture(window_of(&subject).map(|window| window.id))
    }

    fn read_tree(window: Window) -> Result<Tree> {
        elements::read_tree(&window, CONNECTED.get().space())
    }

    fn await_quiet(subject: Subject, settle: Settle, pixels: bool) -> Result<()> {
        let settle = match window_of(&subject).filter(|_| !pixels) {
            Some(window) => elements::with_time_to_tell(window, settle),
            None => settle,
        };
        act::Settling::begin(window_of(&subject), pixels)?.finish(settle).map(drop)
    }

    fn launch(name: String) -> Result<App> {
        apps::launch(&name)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        act::act(&request, CONNECTED.get().space())
    }
}

fn window_of(subject: &Subject) -> Option<&Window> {
    match subject {
        Subject::Desktop => None,
        Subject::Window(window) => Some(window),
    }
}
