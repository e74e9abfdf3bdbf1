//! Other programs using a session's grant: `agent computer tool` and `agent mcp`.
#![cfg(target_os = "linux")]

mod bad_input;
mod consent;
mod mcp;
pub mod mcp_client;
mod tool;

use agent_rigs::agent::{Agent, Ran, Tui};
use agent_rigs::desktop::{Desktop, MAGENTA, Probe, Screenshot};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

/// A session that shares a desktop with a probe on it.
struct Sharing {
    tui: Tui,
    agent: Agent,
    probe: Probe,
    desktop: Desktop,
}

impl Sharing {
    fn start() -> Self {
        let desktop = Desktop::x11(800, 600);
        let probe = desktop.probe(&[]);
        let agent = crate::agent().envs(desktop.env());
        let mut tui = agent.tui(&[]);
        share(&agent, &mut tui);
        Self { tui, agent, probe, desktop }
    }

    /// The arguments of a click on the probe's button, from a new screenshot.
    fn aim(&self) -> Value {
        let file = self.agent.root().join("screen.png");
        let seen =
            tool(&self.agent, &["call", "--name", "observe", "--image", file.to_str().unwrap()]);
        let frame = frame_id(seen.ok());
        let (x, y) =
            Screenshot::from_png(&std::fs::read(file).unwrap()).centre_of(MAGENTA).unwrap();
        json!({"frame_id": frame, "x": x, "y": y})
    }

    /// A frame of the probe's window, for keys.
    fn window(&self) -> String {
        frame_id(call(&self.agent, "observe", &json!({"app": "probe", "show": "image"})).ok())
    }

    fn events(&self, kind: &str) -> Vec<Value> {
        let events = self.agent.events_of(&self.tui.session()).into_iter();
        events.filter(|event| event["type"] == kind).collect()
    }

    /// The TUI still takes keys and draws them.
    #[track_caller]
    fn assert_responsive(&mut self) {
        self.tui.keys("still typing");
        self.tui.wait_for("still typing");
    }
}

fn share(agent: &Agent, tui: &mut Tui) {
    tui.computer_on("");
    tui.say("/computer share");
    tui.confirm();
    wait_for_sharing(agent, tui);
}

pub fn wait_for_sharing(agent: &Agent, tui: &Tui) {
    wait_until("sharing", || tool(agent, &["list", "--session", &tui.session()]).status == 0);
}

fn tool(agent: &Agent, args: &[&str]) -> Ran {
    agent.run(&[&["computer", "tool"], args].concat())
}

fn call(agent: &Agent, name: &str, arguments: &Value) -> Ran {
    tool(agent, &["call", "--name", name, "--arguments-json", &arguments.to_string()])
}

#[track_caller]
fn frame_id(text: &str) -> String {
    let frame = text.split_whitespace().find_map(|word| word.strip_prefix("frame_id="));
    frame.unwrap_or_else(|| panic!("no frame in {text}")).into()
}

fn with_action(action: &str, arguments: &Value) -> Value {
    let mut whole = arguments.clone();
    whole["action"] = action.into();
    whole
}
