//! Inputs on elements, judged by the app.

use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::{click, set};
use super::witness;
use agent_rigs::wait::wait_until;
use serde_json::json;

#[test]
fn values_are_set_and_the_effect_is_honest() {
    let mut sitting = Sitting::begin();
    let (app, _) = sitting.gallery();
    for (input, line) in [
        (set("spin button", "Copies", "7"), "copies 7"),
        (set("combo box", "Colour", "blue"), "colour Blue"),
        (set("entry", "Code", "é你"), "Code é你"),
    ] {
        assert_eq!(sitting.act(input).field("effect"), Some("changed"));
        await_line(&app, line);
    }

    let cut_short = sitting.act(set("entry", "Code", "123456"));
    assert_eq!(cut_short.code(), Some("NOT_SETTABLE"));
    assert_has(&cut_short.text, "the field reads \"1234\"");

    let banner = json!({"role": "scroll area", "name": "Banner"});
    let mut scroll = |dx| sitting.act(json!({"action": "scroll", "match": banner, "dx": dx}));
    assert_eq!(scroll(-1).field("effect"), Some("unchanged"));
    assert_eq!(scroll(2).field("effect"), Some("changed"));
    await_line(&app, "scrolled right");

    let idle = sitting.act(click("button", "Idle"));
    await_line(&app, "clicked Idle");
    assert_eq!(idle.field("effect"), Some("unchanged"));
    assert_has(&idle.text, "may have worked unseen");
}

#[test]
fn a_context_menu_joins_the_tree_and_a_row_opens() {
    let mut sitting = Sitting::begin();
    let (app, _) = sitting.gallery();
    let right_click = json!({"action": "click", "match": {"name": "Idle"}, "button": "right"});
    let steps = [right_click, click("menu item", "Polish")];
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    await_line(&app, "polished");

    sitting.act(json!({"action": "perform", "match": {"name": "Row 2"}, "name": "activate"})).ok();
    await_line(&app, "opened 2");
}

#[test]
fn text_is_typed_into_a_window_that_does_not_have_the_focus() {
    let mut sitting = Sitting::begin();
    let probe = sitting.desktop.probe(&["--title", "Behind"]);
    sitting.await_window(&probe.app, "Behind");
    let _person = sitting.desktop.probe(&["--name", "other", "--title", "In front"]);
    let front = sitting.desktop.wait_for_window("In front");
    sitting.desktop.activate(front);

    sitting.observe(&probe.app).ok();
    for text in ["héllo wörld ", "你好"] {
        let typed = sitting.act(json!({"action": "type", "text": text}));
        assert_eq!(typed.field("effect"), Some("changed"));
    }
    probe.wait_for_text("héllo wörld 你好");
    let enter = json!({"action": "type", "text": "\n", "delivery": "background"});
    assert_eq!(sitting.act(enter).code(), Some("FOREGROUND_REQUIRED"));
    assert_eq!(sitting.desktop.active_window(), Some(front));
}

#[test]
fn a_key_that_springs_back_counts_each_press() {
    let mut sitting = Sitting::begin();
    let app = sitting.start("galculator", &[], "galculator");
    sitting.observe(&app).ok();
    let steps = ["1", "1", "2", "1"].map(|key| click("button", key));
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    let shows = || witness::facts(&sitting.desktop, &app).iter().any(|it| it.text == "1121");
    wait_until("1121 on the display", shows);
}

#[test]
fn a_real_click_finds_an_element_at_scale_two() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("gallery.py", &["--scale"]);
    sitting.observe(&app).ok();
    sitting.act(json!({"action": "click", "match": {"name": "Vanish"}, "strategy": "event"})).ok();
    await_line(&app, "clicked Vanish");
}

#[test]
fn a_paste_lands_where_the_cursor_was_put_and_a_button_has_no_text_to_select() {
    let mut sitting = Sitting::begin();
    let (app, _) = sitting.gallery();
    let code = json!({"role": "entry", "name": "Code"});
    sitting.act(json!({"action": "click", "match": code})).ok();
    sitting.act(json!({"action": "set_value", "match": code, "value": "xy"})).ok();
    let before =
        json!({"action": "select_text", "match": code, "text": "y", "selection": "cursor_before"});
    sitting.act(before).ok();
    sitting.act(json!({"action": "paste", "text": "ab", "format": "html"})).ok();
    await_line(&app, "Code xaby");

    let button = json!({"action": "select_text", "match": {"name": "Idle"}, "text": "Idle"});
    assert_eq!(sitting.act(button).code(), Some("NOT_SELECTABLE"));
}
