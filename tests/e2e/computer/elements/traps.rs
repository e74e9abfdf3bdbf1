//! A page that is laid out to make a click land on the wrong thing, or pass for a success. It tells
//! its server of every click.

use super::page::Page;
use super::sitting::{Sitting, assert_has};
use super::tasks::{click, index_of, set};
use crate::computer::driver::assert_refused;
use agent_rigs::desktop::App;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

fn traps(scale: &str) -> (Sitting, Page, App) {
    show(include_str!("traps.html"), "Traps", scale)
}

fn show(html: &'static str, title: &str, scale: &str) -> (Sitting, Page, App) {
    let mut sitting = Sitting::begin();
    let page = Page::with(html);
    let scale = format!("--force-device-scale-factor={scale}");
    let app = page.open(&sitting.desktop, &["--force-renderer-accessibility", &scale]);
    sitting.await_window(&app, title);
    let last = json!({"action": "wait", "pid": app.pid(), "until": {"name": "The end"}});
    wait_until("the page", || sitting.call(last.clone()).field("until") == Some("found"));
    (sitting, page, app)
}

fn real(mut input: Value) -> Value {
    input["strategy"] = "event".into();
    input
}

#[test]
fn a_real_click_reaches_its_element_at_any_scale_and_wherever_that_shows() {
    for scale in ["1", "1.25", "2"] {
        let (mut sitting, page, _app) = traps(scale);
        for (role, name) in [
            ("button", "Row 1"),
            ("button", "Row 3"),
            ("button", "Half covered"),
            ("list item", "Invoice"),
        ] {
            sitting.act(real(click(role, name))).ok();
            assert_eq!(page.sent(), name.replace(' ', "+"), "at scale {scale}");
        }
    }
}

#[test]
fn a_covered_element_is_refused_by_either_route() {
    let (mut sitting, page, _app) = traps("1");
    for buried in [click("button", "Buried"), real(click("button", "Buried"))] {
        assert_refused(
            &sitting.act(buried),
            "ELEMENT_UNAVAILABLE",
            "\"Cookies\" covers the element",
        );
    }
    sitting.act(click("button", "Half covered")).ok();
    assert_eq!(page.sent(), "Half+covered");
}

#[test]
fn an_index_whose_name_has_changed_unseen_is_stale() {
    let (mut sitting, page, app) = traps("1");
    let apples = index_of(sitting.observe(&app).ok(), |row| row.contains("Remove Apples"));
    let renamed = json!({"action": "wait", "duration_ms": 500});
    let steps = json!([click("button", "Sort"), renamed, {"action": "click", "element": apples}]);
    let refused = sitting.act(json!({"action": "batch", "steps": steps}));
    assert_eq!((refused.code(), page.sent()), (Some("STALE_STATE"), "Sort".into()));
    assert_has(&refused.text, &format!("now reads [{apples}] button \"Remove Cheese\""));

    sitting.act(json!({"action": "click", "element": apples})).ok();
    assert_eq!(page.sent(), "Remove+Cheese");
}

#[test]
fn what_a_page_has_only_just_renamed_or_covered_is_not_pressed() {
    let (mut sitting, page, _app) = show(include_str!("restless.html"), "Restless", "1");
    let apples = click("button", "Remove Apples");
    for input in [apples.clone(), real(apples.clone())].iter().cycle().take(6) {
        sitting.desktop.run("xdotool", &["key", "x"]);
        assert_eq!(page.sent(), "swapped");
        sitting.act(input.clone()).ok();
        assert_eq!(page.sent(), "Remove+Apples");
    }
    sitting.desktop.run("xdotool", &["key", "Escape"]);
    assert_eq!(page.sent(), "swapped");
    assert_refused(&sitting.act(apples), "ELEMENT_UNAVAILABLE", "\"Cookies\" covers");
}

#[test]
fn taking_the_focus_is_no_success_and_no_second_press_is_advised() {
    let (mut sitting, page, _app) = traps("1");
    for order in [real(click("button", "Place order")), click("button", "Delete all")] {
        let pressed = sitting.act(order);
        assert_eq!(pressed.field("effect"), Some("unchanged"));
        assert_has(pressed.ok(), "it may have worked unseen");
        page.sent();
    }
    let steps = json!([set("entry", "Locked", "other"), click("button", "Place order")]);
    let failed = sitting.act(json!({"action": "batch", "steps": steps}));
    assert_eq!(failed.code(), Some("NOT_SETTABLE"));
    assert_has(&failed.text, "steps=0/2");
    assert_has(&failed.text, "still reads \"fixed\"");
}

#[test]
fn a_read_only_field_takes_a_click() {
    let (mut sitting, page, app) = traps("1");
    assert_has(sitting.observe(&app).ok(), "entry \"Picker\" = \"today\" read-only");
    sitting.act(click("entry", "Picker")).ok();
    assert_eq!(page.sent(), "Picker");
}

#[test]
fn an_index_is_given_time_to_be_enabled() {
    let (mut sitting, page, app) = traps("1");
    let pay = index_of(sitting.observe(&app).ok(), |row| row.contains("\"Pay\" disabled"));
    let steps = json!([click("button", "Check"), {"action": "click", "element": pay}]);
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    assert_eq!([page.sent(), page.sent()], ["Checking", "Pay"]);
}
