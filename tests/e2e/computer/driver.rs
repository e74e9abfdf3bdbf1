//! A TUI with access to a desktop, and the test as its model.

use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::{Desktop, Screenshot};
use agent_rigs::provider::{Puppet, ToolResult};
use agent_rigs::wait::wait_for;
use serde_json::{Value, json};

pub struct Driver {
    pub tui: Tui,
    pub puppet: Puppet,
    pub agent: Agent,
    /// The latest frame's id.
    pub frame: String,
}

impl Driver {
    pub fn on(desktop: &Desktop) -> Self {
        Self::granted(crate::agent().envs(desktop.env()), "")
    }

    /// `terms` follow `/computer on`.
    pub fn granted(agent: Agent, terms: &str) -> Self {
        let puppet = Puppet::start();
        let agent = puppet.attach(agent);
        let mut tui = agent.tui(&[]);
        tui.computer_on(terms);
        Self { tui, puppet, agent, frame: String::new() }
    }

    pub fn call(&mut self, arguments: Value) -> ToolResult {
        println!("> {arguments}");
        self.puppet.send(&mut self.tui, "computer", arguments);
        self.result()
    }

    /// An input, decided on the latest frame.
    pub fn act(&mut self, arguments: Value) -> ToolResult {
        self.begin(arguments);
        self.result()
    }

    /// The first half of [`Driver::act`].
    pub fn begin(&mut self, mut arguments: Value) {
        arguments["frame_id"] = self.frame.clone().into();
        println!("> {arguments}");
        self.puppet.send(&mut self.tui, "computer", arguments);
    }

    pub fn result(&mut self) -> ToolResult {
        let result = self.puppet.result(&mut self.tui);
        println!("{}", result.text);
        self.frame = result.field("frame_id").unwrap_or(&self.frame).to_owned();
        result
    }

    /// Observes an image of an app, or of the desktop, until it shows `colour`. Gives its middle.
    pub fn find(&mut self, app: Option<&str>, colour: [u8; 3]) -> (u32, u32) {
        wait_for("the colour in a screenshot", || {
            let result = self.call(json!({"action": "observe", "app": app, "show": "image"}));
            result.image.is_some().then(|| picture(&result).centre_of(colour))?
        })
    }

    pub fn click(&mut self, (x, y): (u32, u32)) -> ToolResult {
        self.act(json!({"action": "click", "x": x, "y": y}))
    }

    /// The session's events of one type.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let events = self.agent.events_of(&self.tui.session());
        events.into_iter().filter(|event| event["type"] == kind).collect()
    }
}

#[track_caller]
pub fn picture(result: &ToolResult) -> Screenshot {
    Screenshot::from_png(&result.image.as_ref().expect("an image").png())
}

/// The call failed with this code, for this cause, and sent nothing.
#[track_caller]
pub fn assert_refused(result: &ToolResult, code: &str, cause: &str) {
    let is_refusal = result.code() == Some(code) && result.field("action_sent") == Some("false");
    assert!(is_refusal && result.text.contains(cause), "not {code} for {cause:?}: {}", result.text);
}
