//! Esc while no input is in flight is an answer: the grant stays, and so does the work.

use super::driver::Driver;
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::{Value, json};

const TEXT: &str = "unsaved words";

fn await_long_wait(driver: &Driver) {
    let is_it = |call: &Value| call["arguments"]["duration_ms"] == 9000;
    wait_until("the wait to begin", || driver.events("call_started").iter().any(is_it));
}

#[track_caller]
fn assert_nothing_is_lost(driver: &mut Driver) {
    let seen = driver.call(json!({"action": "observe", "app": "mousepad", "full": true}));
    assert!(seen.ok().contains(&format!("= \"{TEXT}\"")));
    assert!(driver.events("revoked").is_empty());
    assert!(driver.events("call_finished").iter().all(|call| call["outcome"] != "uncertain"));
}

#[test]
fn esc_in_a_batchs_wait_keeps_the_grant_and_the_text() {
    let mut driver = Driver::granted(crate::agent(), "private");
    driver.call(json!({"action": "open", "app": "mousepad"})).ok();
    driver.begin(json!({"action": "batch", "steps": [
        {"action": "type", "text": TEXT},
        {"action": "wait", "duration_ms": 9000},
        {"action": "type", "text": " and more"},
    ]}));
    await_long_wait(&driver);
    driver.puppet.interrupt(&mut driver.tui);

    let stopped = driver.puppet.result_next_turn(&mut driver.tui);
    assert!(stopped.text.starts_with("error code=CONTROL_STOPPED action_sent=true retry=never"));
    assert!(stopped.text.ends_with("steps=1/3") && stopped.image.is_none(), "{}", stopped.text);
    let batch = driver.events("call_finished").pop().unwrap();
    assert_eq!(batch["facts"]["steps"], json!({"done": 1, "total": 3}));
    assert_nothing_is_lost(&mut driver);
}

#[test]
fn esc_in_a_flows_wait_keeps_the_grant_and_the_text() {
    let mut driver = Driver::granted(crate::agent(), "private");
    let flow = json!({"steps": [
        {"app": "mousepad", "action": "open"},
        {"action": "type", "text": TEXT},
        {"action": "wait", "duration_ms": 9000},
        {"action": "type", "text": " and more"},
    ]});
    let path = driver.agent.write("flow.json", flow.to_string());
    driver.tui.say(&format!("/flow run {}", path.display()));
    await_long_wait(&driver);
    driver.tui.escape();
    driver.tui.wait_for("step 3 of 4");
    driver.tui.wait_idle();
    assert_nothing_is_lost(&mut driver);
}

#[test]
fn esc_after_a_batchs_last_input_keeps_the_grant() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    let (x, y) = driver.find(Some("probe"), MAGENTA);
    let pause = json!({"action": "wait", "duration_ms": 2000});
    let steps = json!([{"action": "click", "x": x, "y": y}, pause]);
    driver.begin(json!({"action": "batch", "steps": steps, "observe": "tree"}));
    let is_last_step = |call: &Value| call["action"] == "wait";
    wait_until("the last step", || driver.events("call_started").iter().any(is_last_step));
    // The app gives no tree while it is stopped, so the observation lasts.
    probe.app.signal(Signal::STOP);
    let is_done = |call: &Value| call["facts"]["step"] == 2;
    wait_until("that step to end", || driver.events("call_finished").iter().any(is_done));
    driver.tui.escape();
    let is_batch = |call: &Value| call["facts"]["steps"].is_object();
    wait_until("the batch to end", || driver.events("call_finished").iter().any(is_batch));
    probe.app.signal(Signal::CONT);

    probe.wait_for("clicked", 1);
    assert!(driver.events("call_finished").iter().all(|call| call["outcome"] != "uncertain"));
    assert!(driver.events("revoked").is_empty());
}
