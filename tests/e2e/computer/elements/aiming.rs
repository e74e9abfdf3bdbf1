//! Input that could land in a window of the right app, and still in the wrong place.

use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::{click, index_of};
use agent_rigs::desktop::App;
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::json;

/// With a frame of its Gallery window, which is active.
fn twins() -> (Sitting, App) {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("twins.py", &[]);
    sitting.desktop.wait_for_window("Twin");
    sitting.desktop.activate(sitting.desktop.wait_for_window("Gallery"));
    assert_has(sitting.observe(&app).ok(), "\"Street\"");
    (sitting, app)
}

#[test]
fn the_keys_of_a_batch_do_not_go_to_a_window_that_the_person_brought_forward() {
    let (mut sitting, app) = twins();
    let gift = index_of(sitting.observe(&app).ok(), |row| row.contains("Gift"));
    sitting.desktop.activate(sitting.desktop.wait_for_window("Twin"));
    let steps = json!([{"action": "click", "element": gift}, {"action": "type", "text": "x"}]);
    let result = sitting.act(json!({"action": "batch", "steps": steps}));
    assert_eq!(result.code(), Some("STALE_STATE"));
    assert_has(&result.text, "steps=1/2");
    assert_has(&result.text, "note: the input went to a window behind this one");
    assert_eq!(app.stdout(), "");
}

#[test]
fn a_field_under_a_list_of_suggestions_is_not_clicked_through_it() {
    let (mut sitting, app) = twins();
    sitting.act(json!({"action": "type", "text": "Bo"})).ok();
    wait_until("the suggestions", || sitting.observe(&app).text.contains("Bordeaux"));
    let refused = sitting.act(click("entry", "Street"));
    assert_has(&refused.text, "code=ELEMENT_UNAVAILABLE action_sent=false");

    sitting.act(json!({"action": "key", "key": "escape"})).ok();
    wait_until("them to go", || !sitting.observe(&app).text.contains("Bordeaux"));
    sitting.act(click("entry", "Street")).ok();
    sitting.act(json!({"action": "type", "text": "1"})).ok();
    await_line(&app, "Street 1");
    assert_eq!(app.stdout(), "Town B\nTown Bo\nStreet 1\n");
}

#[test]
fn of_windows_that_cannot_be_told_apart_only_the_active_one_has_a_tree() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("triplets.py", &[]);
    let ids = wait_for("three windows", || {
        let listed = sitting.call(json!({"action": "windows"}));
        let id = |row: &str| row.split_once("window_id=")?.1.split(' ').next()?.parse().ok();
        let mut ids: Vec<u32> = listed.text.lines().filter_map(id).collect();
        ids.sort_unstable();
        (ids.len() == 3).then_some(ids)
    });
    let second = json!({"action": "observe", "window_id": ids[1]});
    sitting.desktop.activate(ids[2]);
    wait_until("a refusal", || {
        sitting.call(second.clone()).text.contains("cannot be told from another")
    });

    sitting.desktop.activate(ids[1]);
    wait_until("its tree", || sitting.call(second.clone()).text.contains("Button 2"));
    sitting.act(click("button", "Button 2")).ok();
    await_line(&app, "2");
}

#[test]
fn clicks_in_quick_succession_are_no_double_click() {
    let mut sitting = Sitting::begin();
    let (app, _) = sitting.gallery();
    let on = |row| json!({"action": "click", "match": {"name": row}, "strategy": "event"});
    let steps = ["Row 1", "Row 1", "Row 1", "Row 1", "Row 2"].map(on);
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    await_line(&app, "selected 2");
    assert!(!app.stdout().contains("opened"), "{}", app.stdout());
}
