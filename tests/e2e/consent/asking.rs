//! Access for one process, with `computer.enabled = true`.

use super::{Stage, click, observe};
use serde_json::json;

const ENABLED: &str = "[computer]\nenabled = true\n";

#[test]
fn capture_and_control_are_asked_for_one_at_a_time_and_end_with_the_process() {
    let stage = Stage::new(ENABLED);
    let mut tui = stage.agent.tui(&[]);
    assert!(stage.puppet.request(&mut tui).offers("computer"));
    stage.puppet.send(&mut tui, "computer", observe());
    assert!(tui.confirm().contains("screen capture"));
    let frame = stage.puppet.result(&mut tui);

    stage.puppet.send(&mut tui, "computer", click(&frame));
    assert!(tui.cancel().contains("control"));
    assert_eq!(stage.puppet.result(&mut tui).code(), Some("NOT_AUTHORIZED"));
    let again = stage.puppet.call(&mut tui, "computer", click(&frame));
    assert_eq!(again.code(), Some("NOT_AUTHORIZED"), "the turn does not ask twice");
    let missing = stage.puppet.call(&mut tui, "computer", json!({"action": "request_access"}));
    assert!(missing.ok().contains("control"));
    stage.puppet.finish(&mut tui);

    stage.puppet.send(&mut tui, "computer", click(&frame));
    tui.confirm();
    stage.puppet.result(&mut tui).ok();
    assert_eq!(stage.probe.wait_for("clicked", 1).len(), 1);
    let session = tui.session();
    tui.quit();

    let mut tui = stage.agent.tui(&["--resume", &session]);
    stage.puppet.send(&mut tui, "computer", observe());
    tui.wait_for_prompt();
    assert_eq!(
        stage.consent_story(&session),
        ["granted prompt", "declined control", "granted prompt", "revoked session_ended"]
    );
    stage.verify();
}

#[test]
fn unattended_answers_in_advance_until_the_kill_switch() {
    let stage = Stage::new(&format!("{ENABLED}unattended = true"));
    let mut tui = stage.agent.tui(&[]);
    let frame = stage.observe(&mut tui);
    stage.puppet.call(&mut tui, "computer", click(&frame)).ok();
    assert_eq!(stage.consent_story(&tui.session()), ["granted unattended_setting"; 2]);
    tui.quit();

    stage.agent.run(&["computer", "stop"]).ok();
    let mut tui = stage.agent.tui(&[]);
    stage.puppet.send(&mut tui, "computer", observe());
    tui.cancel();
    assert_eq!(stage.puppet.result(&mut tui).code(), Some("NOT_AUTHORIZED"));
}

#[test]
fn plan_mode_can_ask_for_capture_and_never_for_control() {
    let stage = Stage::new(ENABLED);
    let mut tui = stage.agent.tui(&["--plan"]);
    stage.puppet.send(&mut tui, "computer", observe());
    tui.confirm();
    let frame = stage.puppet.result(&mut tui);
    let refusal = stage.puppet.call(&mut tui, "computer", click(&frame));
    assert!(refusal.text.contains("NOT_AUTHORIZED") && refusal.text.contains("plan mode"));
}

#[test]
fn no_session_sends_input_while_another_shows_a_prompt() {
    let stage = Stage::new("");
    let mut asking = stage.agent.tui(&[]);
    let mut driving = stage.granted();
    let frame = stage.observe(&mut driving);
    asking.say("/computer on");
    asking.wait_for_prompt();
    let held = stage.puppet.call(&mut driving, "computer", click(&frame));
    assert_eq!((held.code(), held.field("action_sent")), (Some("CONTROLLER_BUSY"), Some("false")));

    asking.cancel();
    let frame = stage.observe(&mut driving);
    stage.puppet.call(&mut driving, "computer", click(&frame)).ok();
    assert_eq!(stage.probe.wait_for("clicked", 1).len(), 1);
    stage.verify();
}

#[test]
fn another_programs_input_is_refused_while_its_session_shows_a_prompt() {
    let stage = Stage::new(&format!("{ENABLED}unattended = true"));
    let mut tui = stage.agent.tui(&["--share"]);
    tui.wait_for_footer("shar");
    tui.say("/computer on");
    tui.wait_for_prompt();
    let key = r#"{"frame_id": "f1", "key": "tab"}"#;
    let ran =
        stage.agent.run(&["computer", "tool", "call", "--name", "key", "--arguments-json", key]);
    assert!(ran.status == 1 && ran.stderr.contains("CONTROLLER_BUSY"), "{ran:?}");
}
