//! `agent computer status` and `agent computer setup`, which only look.

use super::{NO_SUCH_DISPLAY, assert_says};
use agent_rigs::agent::Agent;
use agent_rigs::cua::{FakeDriver, installed_path};
use serde_json::{Value, json};
use std::fs;

fn status(agent: &Agent) -> Value {
    agent.run(&["computer", "status", "--json"]).json()
}

#[test]
fn with_no_display_and_no_driver_nothing_is_ready() {
    for agent in [crate::agent(), crate::agent().env("DISPLAY", "")] {
        let found = status(&agent);
        assert_eq!((&found["backend"], &found["driver"]), (&Value::Null, &Value::Null));
        assert_says(found["desktop_warning"].as_str().unwrap(), "DISPLAY");
        assert_says(agent.run(&["computer", "status"]).ok(), "/computer setup");
    }
}

#[test]
fn auto_prefers_the_native_backend_and_starts_no_driver() {
    let agent = crate::agent();
    let fake = FakeDriver::install(&agent, json!({}));
    assert_eq!(status(&agent)["backend"], "cua");
    let found = status(&agent.clone().env("DISPLAY", NO_SUCH_DISPLAY));
    assert_eq!((&found["backend"], &found["desktop_warning"]), (&json!("linux"), &Value::Null));
    assert_eq!(found["driver"], json!(installed_path(&agent)));
    assert_eq!(fake.starts(), [] as [Value; 0]);
}

#[test]
fn auto_compiles_only_the_backend_that_it_takes() {
    let agent = crate::agent().env("DISPLAY", NO_SUCH_DISPLAY);
    FakeDriver::install(&agent, json!({}));
    let cache = agent.home().join("cache");
    fs::remove_file(&cache).unwrap();
    assert_eq!(status(&agent)["backend"], "linux");
    let compiled: Vec<_> = fs::read_dir(&cache).unwrap().map(|file| file.unwrap()).collect();
    assert_eq!(compiled.len(), 1);
    assert!(compiled[0].file_name().to_string_lossy().starts_with("linux."));
}

#[test]
fn the_driver_is_found_in_absolute_path_entries_first_and_never_in_relative_ones() {
    let agent = crate::agent();
    FakeDriver::stage(&agent, json!({}));
    let staged = agent.user_home().join("fake");
    fs::copy(staged.join("cua-driver"), agent.workspace().join("cua-driver")).unwrap();
    fs::write(agent.root().join("cua-driver"), "not executable").unwrap();
    let skipped = format!(":.:../user/fake:{}", agent.root().display());
    assert_eq!(status(&agent.clone().env("PATH", &skipped))["driver"], Value::Null);

    FakeDriver::install(&agent, json!({}));
    let on_path = agent.env("PATH", format!("{skipped}:{}", staged.display()));
    assert_eq!(status(&on_path)["driver"], json!(staged.join("cua-driver")));
}

#[test]
fn an_unknown_backend_is_named_with_the_choices() {
    let agent = crate::agent().config("[computer]\nbackend = \"nonesuch\"");
    assert_says(agent.run(&["computer", "status"]).ok(), "no backend called nonesuch");
}

#[test]
fn setup_gives_guidance_and_changes_nothing() {
    let agent = crate::agent().config(super::USE_CUA);
    let before = fs::read_dir(agent.home()).unwrap().count();
    assert_says(agent.run(&["computer", "setup"]).ok(), "https://cua.ai/driver/install.sh");
    assert_eq!(fs::read_dir(agent.home()).unwrap().count(), before);
    assert_eq!(fs::read_dir(agent.user_home()).unwrap().count(), 0);
}

#[test]
fn accessibility_that_is_off_is_named_and_only_the_person_turns_it_on() {
    let desktop = agent_rigs::desktop::Desktop::x11(320, 200);
    let agent = crate::agent().envs(desktop.env());
    let is_named = || agent.run(&["computer", "status"]).ok().contains("Accessibility is off");
    assert!(!is_named());
    agent.run(&["computer", "accessibility", "off"]).ok();
    assert_eq!(agent.run(&["computer", "accessibility", "on"]).status, 2);
    assert!(is_named());
    let mut tui = agent.tui(&[]);
    tui.say("/computer on");
    tui.wait_for("Accessibility is off");
    agent.run(&["computer", "accessibility", "on", "--yes"]).ok();
    assert!(!is_named());
}
