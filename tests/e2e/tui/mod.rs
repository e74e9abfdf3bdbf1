//! The TUI, in a pseudo-terminal.

mod commands;
mod composer;
mod desktop;
mod prompts;
mod terminal;
mod transcript;

use agent_rigs::agent::{Agent, Tui};
use agent_rigs::provider::Puppet;

/// Commands run here, after a prompt. That is the quickest way to a prompt and to a live grant.
const LOCAL_SHELL: &str = "[shell]\nmode = \"local\"";

/// A TUI whose model is the test.
fn with_puppet(config: &str) -> (Puppet, Agent, Tui) {
    let puppet = Puppet::start();
    let agent = puppet.attach(crate::agent()).config(config);
    let tui = agent.tui(&[]);
    (puppet, agent, tui)
}

/// The rows of the composer, which lie between the last two rules.
fn draft(screen: &str) -> String {
    let rows = screen.lines().rev().skip(2).take_while(|row| !row.starts_with('─'));
    let rows: Vec<String> = rows.map(|row| row.chars().skip(2).collect()).collect();
    rows.into_iter().rev().collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn wait_for_draft(tui: &Tui, text: &str) {
    tui.wait_until(&format!("the draft to be {text:?}"), |screen| draft(screen) == text);
}

fn count(agent: &Agent, kind: &str) -> usize {
    agent.events().iter().filter(|event| event["type"] == kind).count()
}
