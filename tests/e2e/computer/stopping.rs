//! A stop ends input at its next step, and leaves no key down.

use super::driver::{Driver, assert_refused};
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::json;

#[test]
fn off_stops_a_long_text_midway() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--lag", "0.03"]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    // Each character needs a key of its own, so the text cannot be sent ahead of the app.
    let text: String = ('一'..).take(1000).collect();
    driver.begin(json!({"action": "type", "text": text, "strategy": "event"}));
    probe.wait_for("text", 3);
    driver.tui.computer_off();

    let stopped = driver.result();
    assert!(stopped.text.starts_with("error code=CONTROL_STOPPED action_sent=true retry=never"));
    assert_eq!((desktop.keys_down(), desktop.input_state()), (vec![], 0));
    desktop.run("xdotool", &["key", "period"]);
    wait_until("the app to catch up", || probe.text().ends_with('.'));
    assert!(probe.text().chars().count() < 1000);
}

#[test]
fn the_kill_switch_stops_a_batch_and_lets_a_held_chord_go() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let held = json!({"action": "key", "key": "shift+f9", "hold_ms": 10_000});
    let typing = |text| json!({"action": "type", "text": text});
    driver.begin(
        json!({"action": "batch", "steps": [typing("one"), held, held, held, typing("two")]}),
    );
    wait_until("the chord to be down", || desktop.keys_down().len() == 2);
    driver.agent.run(&["computer", "stop"]).ok();

    let stopped = driver.result();
    assert_eq!(
        (stopped.code(), stopped.field("action_sent")),
        (Some("CONTROL_STOPPED"), Some("true"))
    );
    assert!(stopped.image.is_none());
    assert_eq!((desktop.keys_down(), probe.text().as_str()), (vec![], "one"));
    driver.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn esc_keeps_the_grant_in_a_wait_and_ends_it_in_an_input() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    let button = driver.find(Some("probe"), MAGENTA);
    driver.begin(json!({"action": "wait", "duration_ms": 10_000}));
    let is_waiting = || driver.events("call_started").last().unwrap()["action"] == "wait";
    wait_until("the wait to begin", is_waiting);
    driver.puppet.interrupt(&mut driver.tui);
    assert!(driver.puppet.result_next_turn(&mut driver.tui).image.is_none());
    assert_refused(&driver.click(button), "STALE_STATE", "a wait was cancelled");

    let button = driver.find(Some("probe"), MAGENTA);
    driver.click(button).ok();
    probe.wait_for("clicked", 1);
    driver.begin(json!({"action": "key", "key": "f9", "hold_ms": 10_000}));
    wait_until("the key to be down", || !desktop.keys_down().is_empty());
    driver.puppet.interrupt(&mut driver.tui);
    assert_refused(&driver.call(json!({"action": "observe"})), "NOT_AUTHORIZED", "");
    assert_eq!(driver.events("revoked")[0]["reason"], "uncertain");
    assert!(desktop.keys_down().is_empty());
}

#[test]
fn an_input_to_a_silent_app_fails_and_keeps_the_grant() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    let (x, y) = driver.find(Some("probe"), MAGENTA);
    probe.app.signal(Signal::STOP);
    let clicked = driver.act(json!({"action": "click", "x": x, "y": y, "observe": "tree"}));
    assert_eq!((clicked.code(), clicked.field("action_sent")), (Some("TIMEOUT"), Some("true")));
    assert!(clicked.text.contains("note: no "));
    probe.app.signal(Signal::CONT);
    probe.wait_for("clicked", 1);
    driver.find(Some("probe"), MAGENTA);
    assert!(driver.events("revoked").is_empty());
}
