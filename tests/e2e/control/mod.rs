//! The person stays in control: rules, sites, secrets, and watching or taking over.
#![cfg(target_os = "linux")]

mod asking;
mod desktop_rules;
mod secret_sources;
mod secrets;
mod sites;
mod story;
mod watching;

use crate::browser::{Visit, agent, click, navigate, set};
use crate::computer::driver::{Driver, assert_refused, picture};
use crate::computer::elements::everyday::key;
use crate::computer::elements::sitting::assert_has;
use agent_rigs::agent::Agent;
use agent_rigs::provider::ToolResult;
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

/// It has characters that an address spells otherwise. Every spelling has [`CORE`] in it.
const SECRET: &str = "a b&Zq81kx!é";
const CORE: &str = "Zq81kx";

fn enter(field: &str, secret: &str) -> Value {
    json!({"action": "set_value", "match": {"name": field}, "secret": secret})
}

/// The input raises a prompt that has this text, and the person cancels it.
#[track_caller]
fn assert_asks(driver: &mut Driver, input: Value, text: &str) {
    driver.begin(input);
    driver.tui.wait_for(text);
    driver.tui.cancel();
    let result = driver.result();
    assert!(result.code() == Some("NOT_AUTHORIZED") && result.text.contains("declined"));
}

fn approved(driver: &mut Driver, input: Value) -> ToolResult {
    driver.begin(input);
    driver.tui.confirm();
    driver.result()
}

#[track_caller]
fn verify(agent: &Agent) {
    agent.run(&["replay", "--verify"]).ok();
}

/// No file of the home, no view of the record and no child's environment has the secret.
#[track_caller]
fn assert_kept(agent: &Agent, tui: &agent_rigs::agent::Tui) {
    let has_it = |path: &PathBuf| {
        fs::read(path).is_ok_and(|it| it.windows(CORE.len()).any(|it| it == CORE.as_bytes()))
    };
    let children = descendants(tui.pid());
    assert!(!children.is_empty());
    let of_children = children
        .iter()
        .flat_map(|pid| ["environ", "cmdline"].map(|it| format!("/proc/{pid}/{it}").into()));
    assert_eq!(files(agent.home()).into_iter().chain(of_children).find(has_it), None);
    for view in [
        &["replay"][..],
        &["replay", "--json"],
        &["replay", "--html", "/dev/stdout"],
        &["replay", "--flow", "/dev/stdout"],
    ] {
        assert!(!agent.run(view).stdout.contains(CORE), "{view:?}");
    }
    assert!(!tui.output().contains(CORE));
    verify(agent);
}

#[track_caller]
fn assert_kept_from_the_model(driver: &Driver) {
    assert!(!driver.puppet.requests().iter().any(|request| request.contains(CORE)));
    assert_kept(&driver.agent, &driver.tui);
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .filter(|it| it.is_file())
        .collect()
}

fn descendants(pid: u32) -> Vec<u32> {
    let listed =
        std::process::Command::new("pgrep").args(["-P", &pid.to_string()]).output().unwrap().stdout;
    let children =
        Vec::from_iter(String::from_utf8(listed).unwrap().lines().map(|it| it.parse().unwrap()));
    children.iter().flat_map(|child| descendants(*child)).chain(children.clone()).collect()
}
