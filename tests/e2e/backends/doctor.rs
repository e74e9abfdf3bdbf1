//! `agent computer doctor`.

use super::assert_says;
use crate::agent;
use agent_rigs::agent::Agent;
use agent_rigs::aio::Sandbox;
use agent_rigs::cua::{FakeDriver, install_real_driver, installed_path, is_alive};
use agent_rigs::desktop::Desktop;
use serde_json::{Value, json};

fn diagnosis(agent: &Agent, backend: &str) -> Value {
    let all = agent.run(&["computer", "doctor", "--json"]).json();
    all.as_array().unwrap().iter().find(|one| one["backend"] == backend).unwrap().clone()
}

#[test]
fn a_missing_driver_is_unknown_and_every_backend_is_listed() {
    let ran = agent().run(&["computer", "doctor"]);
    for wanted in ["linux: unknown", "macos: unknown", "cua: unknown", "aio: ", "/computer setup"] {
        assert_says(ran.ok(), wanted);
    }
}

#[test]
fn the_sandbox_is_asked_only_if_the_settings_use_it() {
    let sandbox = Sandbox::start();
    let with = |settings: &str| {
        agent().config(format!("[shell]\nendpoint = '{}'\n{settings}", sandbox.endpoint()))
    };
    for unused in ["", "mode = 'local'"] {
        assert_says(diagnosis(&with(unused), "aio")["cause"].as_str().unwrap(), "use no sandbox");
    }
    assert!(sandbox.seen("/v1/sandbox").is_empty());
    for used in ["mode = 'sandbox'", "[computer]\nbackend = 'aio'"] {
        assert_eq!(diagnosis(&with(used), "aio")["health"], "healthy");
    }
    assert!(!sandbox.seen("/v1/sandbox").is_empty());
}

#[test]
fn the_real_driver_is_healthy_on_a_desktop_and_not_without_one() {
    let desktop = Desktop::x11(640, 480);
    let agent = agent();
    install_real_driver(&agent);
    assert_eq!(diagnosis(&agent, "cua")["health"], "degraded");
    assert_eq!(diagnosis(&agent.envs(desktop.env()), "cua")["health"], "healthy");
}

#[test]
fn a_fallback_before_the_json_is_degraded_and_no_json_is_unknown() {
    let agent = agent();
    let warning = "\x1b[33mWARN\x1b[0m UIA probe exceeded 4000ms; falling back to Win32-only tools";
    let report = json!({"ok": true, "probes": [{"label": "binary", "status": "ok"}]});
    let fake = FakeDriver::install(&agent, json!({"doctor": format!("{warning}\n{report}")}));
    let found = diagnosis(&agent, "cua");
    assert_eq!(found["health"], "degraded");
    assert_says(found["cause"].as_str().unwrap(), "usable");

    fake.set(json!({"doctor": warning}));
    assert_eq!(diagnosis(&agent, "cua")["health"], "unknown");
    for start in fake.starts() {
        assert_eq!(start["args"], json!(["doctor", "--json"]));
        assert_eq!(start["variables"]["CUA_DRIVER_RS_TELEMETRY_ENABLED"], "false");
    }
}

#[test]
fn a_hung_doctor_is_unknown_and_leaves_no_child() {
    let agent = agent();
    let fake = FakeDriver::install(&agent, json!({"doctor": "hang"}));
    let found = diagnosis(&agent, "cua");
    assert_eq!(found["health"], "unknown");
    assert_says(found["cause"].as_str().unwrap(), "timed out");
    assert_eq!(fake.pids().into_iter().map(is_alive).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn with_no_display_it_checks_the_private_desktop_that_the_settings_name() {
    let agent = agent().config("[computer]\ndesktop = 'private'");
    assert_eq!(diagnosis(&agent, "linux")["health"], "healthy");
}

#[test]
fn json_holds_nothing_that_a_terminal_would_act_on() {
    let agent = agent();
    let probe = json!({"label": "display", "status": "error", "message": "a\u{9b}2J\u{202e}b"});
    let report = json!({"ok": false, "probes": [probe]});
    FakeDriver::install(&agent, json!({"doctor": report.to_string()}));
    let odd = agent.root().join("a\u{9b}b");
    std::os::unix::fs::symlink(installed_path(&agent).parent().unwrap(), &odd).unwrap();
    let agent = agent.env("PATH", format!("{}:/usr/bin:/bin", odd.display()));
    for command in ["doctor", "status"] {
        let ran = agent.run(&["computer", command, "--json"]);
        assert_says(ran.ok(), "a\\u009b");
        assert!(ran.stdout.is_ascii(), "{ran:?}");
    }
}
