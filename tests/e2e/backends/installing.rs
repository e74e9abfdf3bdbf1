//! `agent plugin`, and the example backend in use.

use super::components::component;
use super::{Granted, NO_SUCH_DISPLAY, assert_says};
use agent_rigs::agent::Agent;
use agent_rigs::desktop::Desktop;
use serde_json::Value;
use std::fs;

fn installed(agent: &Agent) -> Vec<Value> {
    let listed = agent.run(&["plugin", "list", "--json"]).json();
    listed.as_array().unwrap().iter().filter(|it| it["source"] == "installed").cloned().collect()
}

/// The example with some bytes replaced by as many others.
fn patched(from: &str, to: &str) -> Vec<u8> {
    let example = fs::read(component("clicker")).unwrap();
    let pattern = regex::bytes::Regex::new(&regex::escape(from)).unwrap();
    assert!(pattern.is_match(&example) && from.len() == to.len());
    pattern.replace_all(&example, to.as_bytes()).into_owned()
}

#[test]
fn the_example_is_installed_clicks_a_real_button_and_is_on_the_record() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let agent = crate::agent().envs(desktop.env());
    agent.run(&["plugin", "install", &component("clicker"), "--yes"]).ok();
    agent.run(&["config", "set", "computer.backend", "clicker"]).ok();
    let mut session = Granted::start(agent, "");

    session.clicks_and_cannot_type(&probe);

    let hash = installed(&session.agent)[0]["hash"].as_str().unwrap().to_owned();
    let events = session.agent.events();
    let install = events.iter().find(|event| event["type"] == "installed").expect("an install");
    assert_says(&install.to_string(), &hash);
}

#[test]
fn installing_shows_the_requests_and_needs_a_yes() {
    let (agent, file) = (crate::agent(), component("rogue"));
    let unasked = agent.run(&["plugin", "install", &file]);
    assert_eq!(unasked.status, 2);
    for shown in ["import x11", "MCP tool click (Observe)", "variable ROGUE", "␛[2J", "--yes"] {
        assert_says(&unasked.stderr, shown);
    }
    for (answer, count) in [("\r", 0), ("Y\r", 1)] {
        let mut terminal = agent.in_terminal(&["plugin", "install", &file], 100, 30);
        terminal.wait_for("[y/N]");
        terminal.keys(answer);
        terminal.wait_exit();
        assert_eq!(installed(&agent).len(), count);
    }
}

#[test]
fn a_file_that_is_no_fitting_component_is_refused_with_its_cause() {
    let agent = crate::agent();
    let example = fs::read(component("clicker")).unwrap();
    for (bytes, cause) in [
        (b"#!/bin/sh\n".to_vec(), "not a WebAssembly component"),
        (Vec::new(), "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0".to_vec(), "not a WebAssembly component"),
        (b"\0asm\x0d\0\x01\0".to_vec(), "0 manifests"),
        (example[..example.len() / 2].to_vec(), "damaged"),
        (vec![0; (16 << 20) + 1], "limit of 16 MiB"),
        (patched(r#""wit": "2.0.0""#, r#""wit": "3.0.0""#), "WIT version 3.0.0"),
        (patched(r#""wit": "2.0.0""#, r#""wit": "1.0.0""#), "does not fit this agent"),
        (patched("@1.0.0", "@3.0.0"), "does not fit this agent"),
        (patched("@2.0.0", "@3.0.0"), "does not fit this agent"),
        (patched(r#""clicker","#, r#""linux",  "#), "reserved"),
        (patched(r#""clicker","#, r#""../../x","#), "the name must"),
    ] {
        agent.write("plugin.wasm", bytes);
        let ran = agent.run(&["plugin", "install", "plugin.wasm", "--yes"]);
        assert_eq!(ran.status, 1, "{ran:?}");
        assert_says(&ran.stderr, cause);
    }
    for path in ["missing.wasm", "."] {
        assert_says(&agent.run(&["plugin", "install", path, "--yes"]).stderr, "cannot read");
    }
    assert!(installed(&agent).is_empty() && !agent.home().join("plugins").exists());
}

#[test]
fn a_file_that_changed_since_its_install_is_not_loaded_and_can_be_removed() {
    let agent = crate::agent().env("DISPLAY", NO_SUCH_DISPLAY);
    let agent = agent.config("[computer]\nbackend = \"clicker\"");
    agent.run(&["plugin", "install", &component("clicker"), "--yes"]).ok();
    assert_says(agent.run(&["computer", "status"]).ok(), "clicker (x11)");

    let file = agent.home().join("plugins/clicker.wasm");
    fs::write(&file, patched("no keyboard", "NO KEYBOARD")).unwrap();
    assert_says(agent.run(&["computer", "status"]).ok(), "changed since it was installed");
    assert_says(agent.run(&["plugin", "list"]).ok(), "changed since it was installed");

    assert_says(&agent.run(&["plugin", "remove", "clicker"]).stderr, "still names it");
    assert!(installed(&agent).is_empty() && !file.exists());
    assert_says(&agent.run(&["plugin", "remove", "clicker"]).stderr, "not installed");
    assert_says(&agent.run(&["plugin", "remove", "cua"]).stderr, "built in");
}

#[test]
fn a_damaged_cache_is_compiled_again() {
    let agent = crate::agent().env("DISPLAY", NO_SUCH_DISPLAY);
    let agent = agent.config("[computer]\nbackend = \"clicker\"");
    let cache = agent.home().join("cache");
    fs::remove_file(&cache).unwrap();
    agent.run(&["plugin", "install", &component("clicker"), "--yes"]).ok();
    agent.run(&["computer", "status"]).ok();
    let compiled = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&compiled).unwrap();
    fs::write(&compiled, &whole[..whole.len() / 2]).unwrap();
    assert_says(agent.run(&["computer", "status"]).ok(), "clicker (x11)");
    assert_eq!(fs::read(&compiled).unwrap().len(), whole.len());
}
