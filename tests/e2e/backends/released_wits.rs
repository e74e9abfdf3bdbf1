//! Plugins that were built against a released WIT keep working.

use super::Granted;
use super::components::component;
use agent_rigs::desktop::Desktop;
use regex::bytes::Regex;
use std::collections::BTreeSet;
use std::fs;

/// The interfaces that a component names, its export included.
fn interfaces(file: &str) -> BTreeSet<String> {
    let (bytes, name) =
        (fs::read(file).unwrap(), Regex::new("agent:backend/([a-z0-9]+)@").unwrap());
    name.captures_iter(&bytes).map(|found| String::from_utf8_lossy(&found[1]).into()).collect()
}

fn installs_and_clicks(file: &str, name: &str) {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let agent =
        crate::agent().envs(desktop.env()).config(format!("[computer]\nbackend = '{name}'"));
    agent.run(&["plugin", "install", file, "--yes"]).ok();
    let mut session = Granted::start(agent, "");
    session.clicks_and_cannot_type(&probe);
}

#[test]
fn one_that_links_to_every_import_of_the_first_world_runs() {
    let file = component("first-wit-whole");
    assert_eq!(interfaces(&file).len(), 15, "{:?}", interfaces(&file));
    installs_and_clicks(&file, "first");
}

#[test]
fn one_whose_world_has_fewer_imports_than_the_host_runs() {
    let file = component("first-wit-narrow");
    assert_eq!(Vec::from_iter(interfaces(&file)), ["backend", "display", "images", "types", "x11"]);
    installs_and_clicks(&file, "first");
}

#[test]
fn one_that_links_to_every_import_that_the_second_world_added_runs() {
    installs_and_clicks(&component("second-wit"), "second");
}
