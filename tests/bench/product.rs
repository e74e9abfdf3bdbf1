//! `agent` as another program meets it: a sharing TUI behind `agent mcp`, gate and record on.

use crate::client::{Client, Outcome};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::Desktop;
use serde_json::Value;

pub const UNATTENDED: &str = "[computer]\nenabled = true\nunattended = true";

pub struct Product {
    pub client: Client,
    pub tui: Tui,
    pub agent: Agent,
}

impl Product {
    pub fn on(desktop: &Desktop) -> Self {
        Self::start(crate::agent().config(UNATTENDED).envs(desktop.env()))
    }

    /// `agent` must be unattended, and have a desktop.
    pub fn start(agent: Agent) -> Self {
        let tui = agent.tui(&["--share"]);
        tui.wait_for_footer("computer on");
        tui.wait_for_footer("shar");
        Self { client: Client::start(agent.command(&["mcp"])), tui, agent }
    }

    pub fn call(&mut self, arguments: Value) -> Outcome {
        self.client.call("computer", arguments)
    }
}
