//! Cua Driver, its set-up, and backends that can be swapped.

mod components;
mod doctor;
mod driver_faults;
mod installing;
mod policy;
mod real_driver;
mod released_wits;
mod rogue;
mod routing;
mod setup;
mod status;

use agent_rigs::agent::{Agent, Tui};
use agent_rigs::cua::{FakeDriver, is_alive};
use agent_rigs::desktop::{MAGENTA, Probe, Screenshot};
use agent_rigs::provider::{Puppet, ToolResult};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

const USE_CUA: &str = "[computer]\nbackend = \"cua\"";

/// No server has this display. With none set, `/computer on` would offer a private desktop.
const NO_SUCH_DISPLAY: &str = "/nonexistent/display:0";

/// For the fake driver, which needs no desktop.
fn cua_agent() -> Agent {
    crate::agent().config(USE_CUA).env("DISPLAY", NO_SUCH_DISPLAY)
}

/// A TUI with desktop access, in which the test is the model.
struct Granted {
    tui: Tui,
    puppet: Puppet,
    agent: Agent,
}

impl Granted {
    fn start(agent: Agent, terms: &str) -> Self {
        let puppet = Puppet::start();
        let agent = puppet.attach(agent);
        let mut tui = agent.tui(&[]);
        tui.computer_on(terms);
        Self { tui, puppet, agent }
    }

    fn with_fake(faults: Value) -> (Self, FakeDriver) {
        let agent = cua_agent();
        let fake = FakeDriver::install(&agent, faults);
        (Self::start(agent, ""), fake)
    }

    fn computer(&mut self, arguments: Value) -> ToolResult {
        self.puppet.call(&mut self.tui, "computer", arguments)
    }

    /// All that the example backend and those like it can do.
    fn clicks_and_cannot_type(&mut self, probe: &Probe) {
        let seen = self.computer(json!({"action": "observe"}));
        let (x, y) = magenta_button(&seen);
        let clicked =
            self.computer(json!({"action": "click", "frame_id": seen.frame_id(), "x": x, "y": y}));
        probe.wait_for("clicked", 1);
        let typing = json!({"action": "type", "frame_id": clicked.frame_id(), "text": "a"});
        assert_says(&self.computer(typing).text, "ACTION_UNAVAILABLE action_sent=false");
    }

    fn own_tool(&mut self, tool: &str, arguments: Value) -> ToolResult {
        self.computer(json!({"action": "call", "tool": tool, "arguments": arguments}))
    }

    fn revocations(&self) -> Vec<Value> {
        let events = self.agent.events().into_iter().filter(|event| event["type"] == "revoked");
        events.map(|event| event["reason"].clone()).collect()
    }
}

#[track_caller]
fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

#[track_caller]
fn wait_until_gone(pids: &[u32]) {
    assert!(!pids.is_empty());
    wait_until("the processes to end", || !pids.iter().any(|&pid| is_alive(pid)));
}

/// Where the probe's button is in a result's image.
fn magenta_button(seen: &ToolResult) -> (u32, u32) {
    let image = seen.image.as_ref().unwrap_or_else(|| panic!("no image: {}", seen.text));
    Screenshot::from_png(&image.png()).centre_of(MAGENTA).expect("the button shows")
}
