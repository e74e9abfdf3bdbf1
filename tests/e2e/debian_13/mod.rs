//! The desktops of Debian 13. `make test-desktops` runs these in a tree of it.

mod gnome;
mod plasma;

use crate::computer::elements::sitting::Sitting;
use agent_rigs::agent::Agent;
use agent_rigs::desktop::{App, Desktop};
use agent_rigs::wait::wait_for;
use serde_json::{Value, json};

/// Under emulation only an optimised build is quick enough, which `AGENT_BIN` names.
fn agent() -> Agent {
    Agent::chosen_or(crate::BINARY)
}

/// A Qt 6 window of rows that are 16 high, so that a small error in its place is a wrong row.
fn rows_in_qt_6(sitting: &mut Sitting) -> App {
    let app = sitting.desktop.spawn("/usr/bin/python3", &["-c", include_str!("rows.py")]);
    sitting.desktop.wait_for_window("Rows");
    app
}

fn real_click(name: &str) -> Value {
    json!({"action": "click", "match": {"name": name}, "strategy": "event"})
}

fn write(text: &str) -> Value {
    json!({"action": "type", "text": text})
}

#[track_caller]
fn look_at(sitting: &mut Sitting, app: &App, text: &str) -> String {
    let look = json!({"action": "observe", "pid": app.pid(), "full": true});
    wait_for(text, || sitting.answer(look.clone()).ok().filter(|tree| tree.contains(text)))
}

/// Each of three windows of one size gets its own text, when it is at the back.
fn keys_reach_the_window_at_the_back(sitting: &mut Sitting, rounds: usize) {
    let desktop: &Desktop = &sitting.desktop.clone();
    let probes = ["one", "two", "three"].map(|it| desktop.probe(&["--name", it, "--title", it]));
    for round in 0..rounds {
        let probe = &probes[round % 3];
        look_at(sitting, &probe.app, "Target");
        sitting.act(json!({"action": "key", "key": "x"})).ok();
        probe.wait_for_text(&"x".repeat(1 + round / 3));
    }
}
