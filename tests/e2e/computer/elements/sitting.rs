//! A TUI with access to a desktop of its own, and the test as its model.

use super::tasks::{Task, await_window};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::{App, Desktop};
use agent_rigs::provider::{Puppet, ToolResult};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::rc::Rc;

pub struct Sitting {
    pub tui: Tui,
    pub puppet: Puppet,
    pub agent: Agent,
    pub desktop: Rc<Desktop>,
    frame: String,
}

impl Sitting {
    pub fn begin() -> Self {
        Self::on(Desktop::x11(1600, 1000), "")
    }

    /// `terms` follow `/computer on`.
    pub fn on(desktop: Desktop, terms: &str) -> Self {
        Self::of(crate::agent(), desktop, terms)
    }

    pub fn of(agent: Agent, desktop: Desktop, terms: &str) -> Self {
        let desktop = Rc::new(desktop);
        let puppet = Puppet::start();
        let agent = puppet.attach(agent).envs(desktop.env());
        let mut tui = agent.tui(&[]);
        tui.computer_on(terms);
        Self { tui, puppet, agent, desktop, frame: String::new() }
    }

    pub fn passes(mut self, task: Task) {
        task(&self.desktop.clone(), &mut |arguments| self.answer(arguments));
    }

    pub fn call(&mut self, arguments: Value) -> ToolResult {
        let result = self.puppet.call(&mut self.tui, "computer", arguments.clone());
        println!("> {arguments}\n{}", result.text);
        self.frame = result.field("frame_id").unwrap_or(&self.frame).to_owned();
        result
    }

    pub fn answer(&mut self, arguments: Value) -> Result<String, String> {
        let ToolResult { text, is_error, .. } = self.call(arguments);
        if is_error { Err(text) } else { Ok(text) }
    }

    /// An input, decided on the latest frame.
    pub fn act(&mut self, mut arguments: Value) -> ToolResult {
        arguments["frame_id"] = self.frame.clone().into();
        self.call(arguments)
    }

    pub fn observe(&mut self, app: &App) -> ToolResult {
        self.call(json!({"action": "observe", "pid": app.pid(), "full": true}))
    }

    pub fn start(&mut self, program: &str, arguments: &[&str], title: &str) -> App {
        let app = self.desktop.spawn(program, arguments);
        self.await_window(&app, title);
        app
    }

    pub fn await_window(&mut self, app: &App, title: &str) {
        await_window(app, title, &mut |arguments| self.answer(arguments));
    }

    /// Starts one of the scripts beside this file, whose window is called Gallery.
    pub fn start_script(&mut self, name: &str, arguments: &[&str]) -> App {
        let path = format!("{}/../tests/e2e/computer/elements/{name}", env!("CARGO_MANIFEST_DIR"));
        self.start("/usr/bin/python3", &[&[path.as_str()], arguments].concat(), "Gallery")
    }

    /// Starts the GTK 3 gallery, and gives it with its tree.
    pub fn gallery(&mut self) -> (App, String) {
        let app = self.start_script("gallery.py", &[]);
        let tree = self.observe(&app).ok().to_owned();
        (app, tree)
    }
}

#[track_caller]
pub fn await_line(app: &App, line: &str) {
    wait_until(&format!("the app to print {line:?}"), || app.stdout().lines().any(|it| it == line));
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
