//! A tree is never older than what the app shows, however quickly it comes.

use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::click;
use agent_rigs::desktop::App;
use serde_json::json;

/// Reads until a tree could be reused, has the app change, and reads once more.
fn after_change(sitting: &mut Sitting, app: &App, signal: &str, number: u32) -> String {
    for _ in 0..3 {
        sitting.observe(app).ok();
    }
    sitting.desktop.run("kill", &[signal, &app.pid().to_string()]);
    await_line(app, &format!("changed {number}"));
    sitting.observe(app).ok().to_owned()
}

#[test]
fn a_change_shows_with_no_event_with_no_repaint_and_under_a_cover() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("stealthy.py", &[]);
    assert_has(&after_change(&mut sitting, &app, "-USR1", 1), "Drawn 1");
    assert_has(&after_change(&mut sitting, &app, "-USR2", 2), "Named 2");

    let _cover = sitting.desktop.probe(&["--at", "0,0", "--size", "900x600"]);
    assert_has(&after_change(&mut sitting, &app, "-USR1", 3), "Drawn 3");
}

#[test]
fn the_result_of_pressing_a_default_button_shows_what_it_did() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("stealthy.py", &[]);
    sitting.observe(&app).ok();
    let inputs = [
        click("button", "Submit"),
        json!({"action": "type", "text": "hi\n"}),
        json!({"action": "key", "key": "enter", "observe": "both"}),
    ];
    for (number, input) in (1..).zip(inputs) {
        let result = sitting.act(input);
        assert_has(result.ok(), &format!("\"Submitted {number}\""));
        assert_ne!(result.field("effect"), Some("unchanged"));
        assert_eq!(result.field("tree"), Some("diff"));
    }
    let again = sitting.call(json!({"action": "observe", "pid": app.pid()}));
    assert_eq!(again.field("tree"), Some("same"));
}

#[test]
fn a_match_waits_for_the_input_before_it_to_enable_its_button() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("stealthy.py", &[]);
    sitting.observe(&app).ok();
    assert_eq!(sitting.act(click("button", "Fire")).code(), Some("ACTION_UNAVAILABLE"));
    sitting.act(click("button", "Arm")).ok();
    sitting.act(click("button", "Fire")).ok();
    await_line(&app, "fired");
}
