//! The sandbox's desktop as a backend of the `computer` tool: pixels and keys, with no windows.

use crate::client::{self, Envelope};
use crate::{Aio, input};
use agent_plugin_kit::http::{self, Shot};
use agent_plugin_kit::images::Picture;
use agent_plugin_kit::types::{
    ActRequest, Acted, Delivery, Desktop, Diagnosis, Effect, Environment, ErrorCode, Features,
    Health, Monitor, Readiness, Rect, Settle, Strategy, Subject,
};
use agent_plugin_kit::{Backend, Result};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Between two looks at a screen that is settling.
const PAUSE: Duration = Duration::from_millis(20);

impl Backend for Aio {
    fn probe(_: &Environment) -> Result<Readiness> {
        Ok(Readiness::new("aio", Features::empty(), input::ACTIONS))
    }

    fn diagnose(_: &Environment) -> Diagnosis {
        match client::version() {
            Ok(version) => Health::Healthy.because(format!("AIO Sandbox {version} answers")),
            Err(error) => Health::Unknown.because(error.message).with_fix(
                "start the sandbox as docs/shell.md shows, or ignore this if you use none",
            ),
        }
    }

    fn connect(environment: &Environment) -> Result<Readiness> {
        client::require_sandbox()?;
        Self::probe(environment)
    }

    fn survey() -> Result<Desktop> {
        let monitors = vec![Monitor { bounds: display()?, scale: 1.0 }];
        Ok(Desktop { monitors, windows: Vec::new(), locked: false, attributes: Vec::new() })
    }

    fn capture(_: Subject) -> Result<Picture> {
        let shot = screenshot()?;
        Ok(Picture { area: area_of(&shot), image: shot.image })
    }

    fn await_quiet(_: Subject, settle: Settle, _: bool) -> Result<()> {
        settled(screenshot()?.digest, settle).map(drop)
    }

    fn act(request: ActRequest) -> Result<Acted> {
        if request.delivery == Delivery::Background {
            return Err(ErrorCode::ForegroundRequired
                .because("the sandbox has only foreground input; leave `delivery` out"));
        }
        if request.strategy == Strategy::Accessibility {
            return Err(input::no_elements());
        }
        let steps = input::plan(request.input, &request.options)?;
        // A grant may give control without capture.
        let before = match screenshot() {
            Err(error) if error.code == ErrorCode::NotAuthorized => None,
            shot => Some(shot?.digest),
        };
        input::send(&steps)?;
        // The input was answered, so failing to see its effect does not make it uncertain.
        let effect = before.and_then(|before| settled(before, request.settle).ok());
        Ok(Acted::new(effect.unwrap_or(Effect::Unknown), false))
    }
}

fn area_of(Shot { image, .. }: &Shot) -> Rect {
    Rect { x: 0, y: 0, width: image.width(), height: image.height() }
}

fn display() -> Result<Rect> {
    match screenshot() {
        // A grant may give control without capture.
        Err(error) if error.code == ErrorCode::NotAuthorized => display_by_its_browser(),
        shot => Ok(area_of(&shot?)),
    }
}

/// This fails while the sandbox's browser is closed.
fn display_by_its_browser() -> Result<Rect> {
    let response = client::send(&client::request("GET", "/v1/browser/info"))?;
    let info = Envelope::open(&response)?.data()?;
    let side = |name| info["viewport"][name].as_u64()?.try_into().ok().filter(|&side| side > 0);
    let (width, height) = side("width").zip(side("height")).ok_or_else(client::unreadable)?;
    Ok(Rect { x: 0, y: 0, width, height })
}

fn screenshot() -> Result<Shot> {
    let request = client::request("GET", "/v1/browser/screenshot");
    let reply = client::retrying(
        || http::fetch_image(&request),
        |reply| reply.as_ref().map_or_else(|response| response.status, |_| 200),
    );
    reply?.map_err(|response| client::refusal(&response))
}

/// The sandbox sends no events, so the screen is watched until it stays the same.
fn settled(before: u64, settle: Settle) -> Result<Effect> {
    let millis = |ms: u32| Duration::from_millis(ms.into());
    let start = Instant::now();
    let (mut latest, mut quiet_until) = (before, start + millis(settle.first_ms));
    loop {
        let asked = Instant::now();
        let digest = screenshot()?.digest;
        if digest != latest {
            (latest, quiet_until) = (digest, Instant::now() + millis(settle.quiet_ms));
        }
        if asked >= quiet_until || start.elapsed() >= millis(settle.cap_ms) {
            return Ok(if latest == before { Effect::Unchanged } else { Effect::Changed });
        }
        sleep(PAUSE);
    }
}
