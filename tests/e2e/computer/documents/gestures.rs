//! More clicks, drags, scrolls and keys, judged by what a window received.

use crate::computer::elements::everyday::tree_with;
use crate::computer::elements::sitting::{Sitting, assert_has};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

fn column(events: Vec<Value>, field: &str) -> Vec<Value> {
    events.into_iter().map(|event| event[field].clone()).collect()
}

fn arrive_on(desktop: Desktop) {
    let mut sitting = Sitting::on(desktop, "");
    let probe = sitting.desktop.probe(&[]);
    wait_until("its tree", || sitting.observe(&probe.app).text.contains("Target"));
    let on_target = |mut arguments: Value| {
        arguments["match"] = json!({"name": "Target"});
        arguments
    };
    for button in ["back", "forward"] {
        sitting.act(on_target(json!({"action": "click", "button": button}))).ok();
    }
    assert_eq!(column(probe.wait_for("press", 2), "button"), [8, 9]);
    sitting.act(on_target(json!({"action": "click", "click_count": 3}))).ok();
    assert_eq!(probe.wait_for("clicked", 3).len(), 3);
    sitting.act(on_target(json!({"action": "scroll", "dy": 1, "modifiers": ["ctrl"]}))).ok();
    assert_eq!(column(probe.wait_for("scroll", 1), "modifiers")[0], json!(["control"]));

    sitting.act(json!({"action": "key", "key": "x", "repeat": 30, "observe": "image"})).ok();
    probe.wait_for_text(&"x".repeat(30));
    let [from, via, to] =
        [(100, 120), (400, 250), (100, 200)].map(|(x, y)| json!({"x": x, "y": y}));
    sitting.act(json!({"action": "drag", "from": from, "via": [via], "to": to})).ok();
    let xs = Vec::from_iter(probe.events("drag").iter().map(|it| it["x"].as_i64().unwrap()));
    assert!(xs.iter().max().unwrap() - xs.last().unwrap() > 200, "{xs:?}");
}

#[test]
fn each_arrives_on_x11() {
    arrive_on(Desktop::x11(1280, 800));
}

#[test]
fn each_arrives_on_sway() {
    arrive_on(Desktop::sway(1280, 800));
}

#[test]
fn each_arrives_on_gnome() {
    arrive_on(Desktop::gnome(1280, 800));
}

#[test]
fn a_repeated_key_does_not_answer_the_dialog_that_it_opened() {
    let mut sitting = Sitting::begin();
    let _mousepad = sitting.desktop.spawn("mousepad", &[]);
    tree_with(&mut sitting, "mousepad", "Edit");
    let steps = json!([{"action": "type", "text": "unsaved"}, {"action": "key", "key": "ctrl+w", "repeat": 50}]);
    let result = sitting.act(json!({"action": "batch", "steps": steps}));
    assert_has(&result.text, " of 50 presses: ");
    assert_has(&result.text, "dialog=true");
}

#[test]
fn keys_for_a_blocked_window_do_not_answer_the_dialog_behind_it() {
    let mut sitting = Sitting::begin();
    let app = sitting.start("/usr/bin/python3", &["-c", include_str!("blocked.py")], "Gallery");
    let window = sitting.desktop.wait_for_window("Gallery");
    sitting.desktop.activate(window);
    sitting.call(json!({"action": "observe", "window_id": window})).ok();
    let result = sitting.act(json!({"action": "key", "key": "enter"}));
    assert_has(&result.text, "STALE_STATE action_sent=false");
    assert_has(&result.text, "Question");
    assert_eq!(app.stdout(), "");
}
