//! A small backend that can look and click, and cannot type. `docs/plugins.md` walks through it.

use agent_plugin_kit::display::{self, Event};
use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, Click, Delivery, Desktop, Effect, Environment, Error, ErrorCode, Features,
    Input, Readiness, Settle, Subject, Target,
};
use agent_plugin_kit::{Backend, Result, x11};

pub struct Clicker;

agent_plugin_kit::backend!(Clicker, include_str!("../manifest.json"));

impl Backend for Clicker {
    fn probe(environment: &Environment) -> Result<Readiness> {
        if environment.variable("DISPLAY").is_none() {
            return Err(Error::not_ready("DISPLAY is not set; start agent under X11"));
        }
        Ok(Readiness::new("x11", Features::WINDOWS, ["click"]))
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        x11::open()?;
        Self::probe(environment)
    }

    fn survey() -> Result<Desktop> {
        display::survey().map(Into::into)
    }

    fn capture(subject: Subject) -> Result<Picture> {
        display::capture(window_id(&subject))
    }

    fn await_quiet(subject: Subject, settle: Settle, _pixels: bool) -> Result<()> {
        display::watch(window_id(&subject))?;
        display::await_quiet(settle).map(drop)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        let unavailable = || ErrorCode::ActionUnavailable.because("clicker only clicks on points");
        let Input::Click(Click { target: Target::Point(point), button, count, modifiers }) =
            request.input
        else {
            return Err(unavailable());
        };
        if !modifiers.is_empty() {
            return Err(unavailable());
        }
        if request.delivery == Delivery::Background {
            return Err(ErrorCode::ForegroundRequired.because("clicker moves the real pointer"));
        }
        let mut events = vec![Event::Move(point)];
        for _ in 0..count {
            events.extend([Event::ButtonDown(button), Event::ButtonUp(button)]);
        }
        // Watching starts first, so that a quick repaint is not missed.
        let window = request.window.map(|window| window.id);
        let watching = display::watch(window).is_ok();
        display::send(window, &events)?;
        let repainted = watching && display::await_quiet(request.settle)?;
        let effect = if repainted { Effect::Changed } else { Effect::Unknown };
        Ok(Acted::new(effect, false))
    }
}

fn window_id(subject: &Subject) -> Option<u64> {
    match subject {
        Subject::Desktop => None,
        Subject::Window(window) => Some(window.id),
    }
}
