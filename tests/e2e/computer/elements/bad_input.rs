//! What cannot be done gives its code, sends nothing, and leaves the rest usable.

use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::{click, index_of, set};
use rustix::process::Signal;
use serde_json::json;

#[test]
fn an_input_that_cannot_work_says_why_and_sends_nothing() {
    let mut sitting = Sitting::begin();
    let (app, tree) = sitting.gallery();
    let vanish =
        json!({"action": "click", "element": index_of(&tree, |row| row.contains("Vanish"))});
    sitting.act(vanish.clone()).ok();
    await_line(&app, "clicked Vanish");

    let fly = json!({"action": "perform", "match": {"name": "Idle"}, "name": "fly"});
    let by_access = json!({"action": "click", "match": {"name": "Code"}, "strategy": "a11y"});
    for (input, code, hint) in [
        (vanish, "ELEMENT_UNAVAILABLE", "observe again"),
        (click("button", ""), "ELEMENT_UNAVAILABLE", "\"Ask\""),
        (click("button", "Off"), "ACTION_UNAVAILABLE", "disabled"),
        (set("button", "Idle", "x"), "NOT_SETTABLE", "no value"),
        (set("spin button", "Copies", "12"), "INVALID_ARGUMENT", "from 1 to 9"),
        (set("spin button", "Copies", "NaN"), "INVALID_ARGUMENT", "from 1 to 9"),
        (set("combo box", "Colour", "Pink"), "INVALID_ARGUMENT", "Green"),
        (fly, "ACTION_UNAVAILABLE", "click"),
        (by_access, "ACTION_UNAVAILABLE", "strategy"),
    ] {
        let result = sitting.act(input);
        assert_eq!((result.code(), result.field("action_sent")), (Some(code), Some("false")));
        assert_has(&result.text, hint);
    }
    assert_eq!(app.stdout(), "clicked Vanish\n");
}

#[test]
fn an_app_that_does_not_answer_times_out_and_others_stay_usable() {
    let mut sitting = Sitting::begin();
    let other = sitting.start("galculator", &[], "galculator");
    let (app, _) = sitting.gallery();
    app.signal(Signal::STOP);
    let input = sitting.act(click("button", "Idle"));
    assert_eq!((input.code(), input.field("action_sent")), (Some("TIMEOUT"), Some("false")));
    assert_has(&input.text, "not answering");

    assert_has(sitting.observe(&other).ok(), "\"sqrt\"");
    app.signal(Signal::CONT);
    assert_has(sitting.observe(&app).ok(), "\"Idle\"");
    assert_eq!(app.stdout(), "");
}

#[test]
fn an_app_without_a_tree_says_so_and_can_be_looked_at() {
    let mut sitting = Sitting::begin();
    let app = sitting.start("xterm", &["-T", "Plain", "-e", "cat"], "Plain");
    let tree = sitting.call(json!({"action": "observe", "pid": app.pid(), "show": "tree"}));
    assert_eq!(tree.code(), Some("STRUCTURED_STATE_UNAVAILABLE"));
    assert_has(&tree.text, "show=image");
    let image = sitting.call(json!({"action": "observe", "app": "xterm", "show": "image"}));
    assert!(image.image.is_some(), "{}", image.text);
}
