//! The three tools, each used in the quickest way that still shows an input's result.

use crate::client::Client;
use crate::product::{Product, UNATTENDED};
use agent_rigs::agent::Agent;
use agent_rigs::rows;
use agent_rigs::site::{BROWSER, browser_settings};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;

/// Each method gives all the text that the tool answered with.
pub trait Tool {
    /// Without looking at the page.
    fn load(&mut self, url: &str) -> String;
    fn look(&mut self) -> String;
    /// The element's id, from a look's text.
    fn target(&self, look: &str, role: &str, name: &str) -> Value;
    /// With the look that shows its result.
    fn click(&mut self, target: &Value) -> String;
}

pub struct Ours {
    product: Product,
    frame: Option<String>,
}

pub struct Playwright {
    client: Client,
    _home: Agent,
}

pub struct AgentBrowser {
    client: Client,
    _home: Agent,
}

impl Ours {
    pub fn start() -> Self {
        let config = format!("{UNATTENDED}\ndesktop = \"browser\"\n{}", browser_settings());
        let mut ours = Self { product: Product::start(crate::agent().config(config)), frame: None };
        ours.look();
        ours
    }

    pub fn call(&mut self, mut arguments: Value) -> String {
        if arguments["action"] != "observe" {
            arguments["frame_id"] = self.frame.clone().into();
        }
        let looks = arguments["observe"] != "none";
        let outcome = self.product.call(arguments);
        self.frame = looks.then(|| outcome.frame_id());
        outcome.ok()
    }
}

impl Tool for Ours {
    fn load(&mut self, url: &str) -> String {
        self.call(json!({"action": "navigate", "url": url, "observe": "none"}))
    }

    fn look(&mut self) -> String {
        self.call(json!({"action": "observe", "full": true}))
    }

    fn target(&self, look: &str, role: &str, name: &str) -> Value {
        let wanted = format!("{role} {name:?}");
        let found = rows::of(look).into_iter().find(|(_, row)| row.starts_with(&wanted));
        found.expect("the element is listed").0.into()
    }

    fn click(&mut self, target: &Value) -> String {
        self.call(json!({"action": "click", "element": target}))
    }
}

/// A command for one of the programs that `make bench` installs, with a home of its own.
fn peer(program: &str, home: &Agent) -> Command {
    let modules = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/peers/node_modules");
    let mut command = Command::new(modules.join(program));
    command.current_dir(home.workspace()).env("HOME", home.user_home());
    command.env("XDG_RUNTIME_DIR", home.root()).env("TMPDIR", home.root());
    command
}

fn reference(look: &str, role: &str, name: &str) -> Value {
    let line = look.lines().find(|line| line.contains(&format!("- {role} {name:?}")));
    let rest = line.and_then(|line| line.split_once("ref="));
    let rest = rest.unwrap_or_else(|| panic!("no {role} {name} in {look:.2000}")).1;
    rest.split(|it: char| !it.is_alphanumeric()).next().into()
}

impl Playwright {
    pub fn start() -> Self {
        let home = crate::agent();
        let mut command = peer("@playwright/mcp/cli.js", &home);
        command.args(["--headless", "--isolated", "--no-sandbox", "--executable-path", BROWSER]);
        command.args(["--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none"]);
        Self { client: Client::start(command), _home: home }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.client.call(&format!("browser_{tool}"), arguments).ok()
    }
}

impl Tool for Playwright {
    fn load(&mut self, url: &str) -> String {
        self.call("navigate", json!({"url": url}))
    }

    fn look(&mut self) -> String {
        self.call("snapshot", json!({}))
    }

    fn target(&self, look: &str, role: &str, name: &str) -> Value {
        reference(look, role, name)
    }

    fn click(&mut self, target: &Value) -> String {
        self.call("click", json!({"target": target})) + &self.look()
    }
}

impl Drop for Playwright {
    fn drop(&mut self) {
        self.client.call("browser_close", json!({}));
    }
}

impl AgentBrowser {
    pub fn start() -> Self {
        let home = crate::agent();
        let mut command = peer("agent-browser/bin/agent-browser.js", &home);
        command.arg("mcp").env("AGENT_BROWSER_NO_VERSION_CHECK", "1");
        command.env("AGENT_BROWSER_EXECUTABLE_PATH", BROWSER);
        Self { client: Client::start(command), _home: home }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.client.call(&format!("agent_browser_{tool}"), arguments).ok()
    }
}

impl Tool for AgentBrowser {
    fn load(&mut self, url: &str) -> String {
        self.call("open", json!({"url": url}))
    }

    fn look(&mut self) -> String {
        self.call("snapshot", json!({"interactive": false}))
    }

    fn target(&self, look: &str, role: &str, name: &str) -> Value {
        // With `delta` it answers in JSON.
        let look = look.replace("\\n", "\n").replace("\\\"", "\"");
        format!("@{}", reference(&look, role, name).as_str().unwrap()).into()
    }

    fn click(&mut self, target: &Value) -> String {
        let clicked = self.call("click", json!({"selector": target}));
        clicked + &self.call("snapshot", json!({"interactive": false, "delta": true}))
    }
}

impl Drop for AgentBrowser {
    /// Its daemon would outlive its server.
    fn drop(&mut self) {
        self.client.call("agent_browser_close", json!({}));
    }
}
