//! Who may start a call, and when.

mod asking;
mod clock;
mod killing;
mod revoking;
mod saved;

use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::{Desktop, Probe, Screenshot};
use agent_rigs::provider::{Puppet, ToolResult};
use serde_json::{Value, json};

/// A desktop with one app on it, a model to drive, and a home.
pub struct Stage {
    pub agent: Agent,
    pub puppet: Puppet,
    pub probe: Probe,
    pub desktop: Desktop,
}

impl Stage {
    pub fn new(config: &str) -> Self {
        Self::with(crate::agent(), config)
    }

    pub fn with(agent: Agent, config: &str) -> Self {
        let desktop = Desktop::x11(800, 600);
        let probe = desktop.probe(&[]);
        let puppet = Puppet::start();
        let agent = puppet.attach(agent).envs(desktop.env()).config(config);
        Self { agent, puppet, probe, desktop }
    }

    /// A TUI in which the person has confirmed `/computer on`.
    pub fn granted(&self) -> Tui {
        let mut tui = self.agent.tui(&[]);
        tui.computer_on("");
        tui
    }

    pub fn observe(&self, tui: &mut Tui) -> ToolResult {
        self.puppet.call(tui, "computer", observe())
    }

    /// The result's code in a turn of its own, or `ok`.
    pub fn try_to_observe(&self, tui: &mut Tui) -> String {
        let result = self.observe(tui);
        self.puppet.finish(tui);
        result.code().unwrap_or("ok").into()
    }

    /// Each event as its type and whichever of these fields it has.
    pub fn story(&self, session: &str, types: &[&str], fields: &[&str]) -> Vec<String> {
        let events = self.agent.events_of(session);
        let wanted = events.iter().filter(|event| types.contains(&event["type"].as_str().unwrap()));
        let words = |event: &Value| {
            let values = ["type"].iter().chain(fields).map(|field| &event[*field]);
            let values = values.filter(|value| !value.is_null()).map(Value::to_string);
            values.collect::<Vec<_>>().join(" ").replace('"', "")
        };
        wanted.map(words).collect()
    }

    pub fn consent_story(&self, session: &str) -> Vec<String> {
        self.story(session, &["granted", "revoked", "declined"], &["source", "reason", "scope"])
    }

    pub fn verify(&self) {
        self.agent.run(&["replay", "--verify"]).ok();
    }
}

pub fn observe() -> Value {
    json!({"action": "observe"})
}

/// A click on the probe's button, wherever the frame shows it.
pub fn click(frame: &ToolResult) -> Value {
    let image = Screenshot::from_png(&frame.image.as_ref().unwrap().png());
    let (x, y) = image.centre_of([255, 0, 255]).expect("the probe is in the picture");
    json!({"action": "click", "frame_id": frame.frame_id(), "x": x, "y": y})
}

/// Holds a key down for long enough that a test can act in the middle of the call.
pub fn hold_a_key(frame: &ToolResult) -> Value {
    json!({"action": "key", "frame_id": frame.frame_id(), "key": "shift", "hold_ms": 10000})
}
