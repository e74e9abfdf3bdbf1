//! The macOS backend: elements through the accessibility API where it can, else real events.

mod elements;
mod events;
mod keys;
mod tree;

use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, App, Desktop, Diagnosis, Effect, Environment, Error, Features, Health,
    Readiness, Settle, Subject, Tree, Window,
};
use agent_plugin_kit::{Backend, Result, ax, cg, display};

struct MacOs;

agent_plugin_kit::backend!(MacOs, include_str!("../manifest.json"));

impl Backend for MacOs {
    fn probe(environment: &Environment) -> Result<Readiness> {
        if !environment.holds("macos:bundle") {
            return Err(Error::not_ready(
                "it works only on a Mac, from inside Agent.app; build that with `make app`",
            ));
        }
        if !environment.holds("place:mine") {
            return Err(Error::not_ready("a private desktop needs Linux; use /computer on"));
        }
        let features = Features::all().difference(Features::OWN_TOOLS);
        Ok(Readiness::new("broker", features, events::ACTIONS.iter().copied()))
    }

    fn diagnose(environment: &Environment) -> Diagnosis {
        let granted = Self::probe(environment).and_then(|_| cg::permissions());
        let missing = match granted.map(|it| (it.screen_recording, it.accessibility)) {
            Err(error) => return Health::Unknown.because(error.message),
            Ok((true, true)) => {
                return Health::Healthy.because("the broker answers and has both permissions");
            }
            Ok((false, true)) => "Screen Recording",
            Ok((true, false)) => "Accessibility",
            Ok((false, false)) => "Screen Recording and Accessibility",
        };
        Health::Degraded.because(format!("Agent lacks {missing}")).with_fix(
            "turn it on in System Settings > Privacy & Security; Agent is listed there once a call has needed it",
        )
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        let readiness = Self::probe(environment)?;
        cg::open().map(|()| readiness)
    }

    fn survey() -> Result<Desktop> {
        display::survey().map(Into::into)
    }

    fn capture(subject: Subject) -> Result<Picture> {
        display::capture(window_id(&subject))
    }

    fn read_tree(window: Window) -> Result<Tree> {
        Ok(tree::normalise(&ax::read(window.id)?))
    }

    fn await_quiet(subject: Subject, settle: Settle, _pixels: bool) -> Result<()> {
        display::watch(window_id(&subject))?;
        display::await_quiet(settle).map(drop)
    }

    fn launch(name: String) -> Result<App> {
        cg::launch(&name)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        display::watch(request.window.as_ref().map(|window| window.id))?;
        let background = elements::act(&request)? || events::act(&request)?;
        // An app that draws itself sends no notification, so silence proves nothing.
        let notified = display::await_quiet(request.settle)?;
        let unread = if notified { Effect::Changed } else { Effect::Unknown };
        Ok(Acted::new(elements::read_back(&request).unwrap_or(unread), background))
    }
}

fn window_id(subject: &Subject) -> Option<u64> {
    match subject {
        Subject::Desktop => None,
        Subject::Window(window) => Some(window.id),
    }
}
