//! A driver that is old, noisy, hung or crashing.

use super::{Granted, NO_SUCH_DISPLAY, USE_CUA, assert_says, cua_agent, wait_until_gone};
use crate::faults::limits::{CAP, capped};
use agent_rigs::agent::Tui;
use agent_rigs::cua::FakeDriver;
use agent_rigs::provider::Puppet;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

fn click(session: &mut Granted) -> Value {
    let frame = session.computer(json!({"action": "observe"})).frame_id().to_owned();
    json!({"action": "click", "frame_id": frame, "x": 30, "y": 30})
}

/// Sends a call, kills the driver once it is in `tool`, and gives the result.
fn killed_during(session: &mut Granted, fake: &FakeDriver, tool: &str, call: Value) -> String {
    fake.set(json!({"results": {tool: "hang"}}));
    session.puppet.send(&mut session.tui, "computer", call);
    let driver = Pid::from_raw(fake.wait_until_hung().cast_signed()).unwrap();
    fake.set(json!({}));
    kill_process(driver, Signal::KILL).unwrap();
    session.puppet.result(&mut session.tui).text
}

/// The screen's words, without the line breaks that wrapping put in.
fn wait_for_words(tui: &Tui, wanted: &str) {
    tui.wait_until(wanted, |screen| {
        screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(wanted)
    });
}

#[test]
fn the_driver_starts_only_after_a_grant_and_gets_only_its_variables() {
    let puppet = Puppet::start();
    let agent = puppet.attach(cua_agent()).envs([
        ("CUA_TELEMETRY_ENABLED", "true"),
        ("CUA_DRIVER_PERMISSION_MODE", "unrestricted"),
        ("WAYLAND_DISPLAY", "/nonexistent/wayland"),
        ("PRIVATE_TOKEN", "secret"),
    ]);
    let fake = FakeDriver::install(&agent, json!({}));
    let mut tui = agent.tui(&[]);
    tui.say("/computer on");
    tui.cancel();
    assert!(fake.starts().is_empty());

    tui.computer_on("");
    puppet.call(&mut tui, "computer", json!({"action": "windows"})).ok();
    let [start] = &fake.starts()[..] else { panic!("{:?}", fake.starts()) };
    let mut variables = start["variables"].as_object().unwrap().clone();
    variables.retain(|name, _| !["PATH", "HOME", "TMPDIR", "LANG"].contains(&name.as_str()));
    let wanted = json!({
        "CUA_DRIVER_RS_ENABLE_WAYLAND": "1",
        "CUA_DRIVER_RS_TELEMETRY_ENABLED": "false",
        "CUA_DRIVER_RS_UPDATE_CHECK": "false",
        "CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS": "0",
        "CUA_TELEMETRY_ENABLED": "false",
        "DISPLAY": NO_SUCH_DISPLAY,
        "WAYLAND_DISPLAY": "/nonexistent/wayland",
    });
    assert_eq!(Value::Object(variables), wanted);
    tui.computer_off();
    wait_until_gone(&fake.pids());
}

#[test]
fn log_lines_on_stdout_are_skipped_and_pings_answered() {
    let (mut session, fake) = Granted::with_fake(json!({"noisy": true}));
    let click = click(&mut session);
    session.computer(click).ok();
    assert_eq!((fake.starts().len(), fake.calls("click").len()), (1, 1));
    assert!(!fake.calls("pong").is_empty());
}

#[test]
fn a_call_that_is_given_up_is_cancelled_and_one_that_is_invalid_is_said_to_be() {
    let (mut session, fake) = Granted::with_fake(json!({"results": {"click": "invalid"}}));
    let refused = session.own_tool("click", json!({"pid": 4194000}));
    assert_says(&refused.text, "code=INVALID_ARGUMENT");
    assert_says(&refused.text, "x is out of range");

    fake.set(json!({"results": {"get_desktop_state": "until cancelled"}}));
    session.puppet.send(&mut session.tui, "computer", json!({"action": "observe"}));
    fake.wait_until_hung();
    session.puppet.interrupt(&mut session.tui);
    assert_eq!(fake.calls("cancelled"), ["get_desktop_state"]);
    assert!(session.revocations().is_empty());
}

#[test]
fn a_driver_that_cannot_serve_is_named_and_ended_and_the_tui_goes_on() {
    for (faults, said) in [
        (json!({"old": true}), "cua-driver is too old"),
        (json!({"revision": "2099-01-01"}), "failed its handshake"),
        (json!({"crash": "libX11 is missing"}), "libX11 is missing"),
        (json!({"flood": true}), "cua-driver did not answer its handshake in time"),
    ] {
        let puppet = Puppet::start();
        let seconds = if faults["flood"] == true { 3 } else { 60 };
        let agent = puppet.attach(cua_agent().config(format!("timeout_seconds = {seconds}")));
        let fake = FakeDriver::install(&agent, faults);
        agent.run(&["computer", "status"]).ok();
        let mut tui = agent.tui(&[]);
        tui.say("/computer on");
        tui.confirm();
        wait_for_words(&tui, said);
        wait_until_gone(&fake.pids());
        assert!(!tui.output().contains("\x1b[2Jflooding"));
        assert!(!puppet.ask(&mut tui, "still there?").offers("computer"));
    }
}

#[test]
fn an_endless_line_ends_the_connection_under_a_memory_cap() {
    let (agent, _folder) = capped(2 * CAP);
    let agent = agent.config(USE_CUA).env("DISPLAY", NO_SUCH_DISPLAY);
    let fake = FakeDriver::install(&agent, json!({"results": {"list_windows": "endless"}}));
    let mut session = Granted::start(agent, "");
    assert_eq!(session.computer(json!({"action": "windows"})).code(), Some("HELPER_UNAVAILABLE"));
    fake.set(json!({}));
    assert_says(session.computer(json!({"action": "windows"})).ok(), "Form");
}

#[test]
fn a_wrapped_server_that_ignores_eof_and_sigterm_ends_with_agent() {
    let (mut session, fake) = Granted::with_fake(json!({"stubborn": true}));
    session.computer(json!({"action": "windows"})).ok();
    session.puppet.finish(&mut session.tui);
    assert_eq!(fake.pids().len(), 2);
    session.tui.quit();
    wait_until_gone(&fake.pids());
}

#[test]
fn an_answered_error_keeps_the_grant_and_is_not_sent_again() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    for (text, said) in [
        ("the connection timed out and the outcome is uncertain", "timed out"),
        ("The operation completed successfully. (0x00000000)", "inconsistent"),
        ("refuses operations that target its own authorization process", "authorisation window"),
    ] {
        let click = click(&mut session);
        let failure = json!({"isError": true, "content": [{"type": "text", "text": text}]});
        fake.set(json!({"results": {"click": failure}}));
        let result = session.computer(click);
        assert_says(&result.text, "action_sent=true");
        assert_says(&result.text, said);
    }
    assert_eq!(fake.calls("click").len(), 3);
    assert!(session.revocations().is_empty());
}

#[test]
fn a_driver_killed_during_a_click_revokes_the_grant() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    let click = click(&mut session);
    let result = killed_during(&mut session, &fake, "click", click);
    assert_says(&result, "code=HELPER_UNAVAILABLE action_sent=true retry=never");
    assert_eq!(session.revocations(), ["uncertain"]);
    assert_says(&session.computer(json!({"action": "observe"})).text, "NOT_AUTHORIZED");
    assert_eq!((fake.starts().len(), fake.calls("click").len()), (1, 1));
}

#[test]
fn a_driver_killed_during_an_observation_is_started_again_under_the_same_grant() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    let observe = json!({"action": "observe"});
    let result = killed_during(&mut session, &fake, "get_desktop_state", observe.clone());
    assert_says(&result, "code=HELPER_UNAVAILABLE action_sent=false");
    assert!(session.computer(observe).image.is_some());
    assert!(session.revocations().is_empty());
    assert_eq!(fake.starts().len(), 2);
}
