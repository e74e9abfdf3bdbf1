//! What an app says of itself, asked without any of the product's code.

use agent_rigs::desktop::{App, Desktop};
use serde_json::Value;

#[derive(Debug)]
pub struct Fact {
    pub role: String,
    pub name: String,
    pub text: String,
    pub number: Option<f64>,
    pub checked: bool,
}

/// One for each element that is showing.
pub fn facts(desktop: &Desktop, app: &App) -> Vec<Fact> {
    facts_of_process(desktop, app.pid())
}

pub fn facts_of_process(desktop: &Desktop, pid: u32) -> Vec<Fact> {
    let script = include_str!("witness.py");
    let lines = desktop.run("/usr/bin/python3", &["-c", script, &pid.to_string()]);
    let fact = |line: &str| {
        let fact: Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| fact[key].as_str().unwrap_or_default().to_owned();
        Fact {
            role: text("role"),
            name: text("name"),
            text: text("text"),
            number: fact["number"].as_f64(),
            checked: fact["checked"] == true,
        }
    };
    lines.lines().map(fact).collect()
}
