//! A long page in Chromium, as a desktop app.

use super::{assert_is_the_manual, read_all, refused};
use crate::computer::elements::everyday::{batch, named, tree_with};
use crate::computer::elements::page::Page;
use crate::computer::elements::sitting::{Sitting, assert_has};
use crate::computer::elements::tasks::index_of;
use agent_rigs::desktop::App;
use serde_json::json;

fn manual() -> (Sitting, Page, App) {
    let (mut sitting, page) = (Sitting::begin(), Page::with(include_str!("page.html")));
    let browser = page.open(&sitting.desktop, &["--force-renderer-accessibility"]);
    tree_with(&mut sitting, "chromium", "Line 0 of");
    (sitting, page, browser)
}

#[test]
fn a_page_is_read_as_markdown_with_no_password() {
    let (mut sitting, _page, _browser) = manual();
    let (lines, pages) = read_all(&mut sitting, json!({}));
    let top = assert_is_the_manual(&lines, "[checkbox \"Gift\" checked]");
    assert!(pages > 1 && lines[top.len() + 400] == "## The end");
    assert_eq!(read_all(&mut sitting, json!({"query": "see the end"})).0.len(), 1);
    assert_eq!(read_all(&mut sitting, json!({"query": "dummy-pw"})).0.len(), 0);
    let table = read_all(&mut sitting, json!({"match": {"role": "table", "name": ""}})).0;
    assert_eq!(table, top[6..10]);
    refused(
        &mut sitting,
        json!({"action": "read", "match": {"role": "entry", "name": "Code"}}),
        "NOT_AUTHORIZED",
        "never read",
    );
}

#[test]
fn a_match_is_narrowed_or_scrolled_to_and_a_hover_opens_a_menu() {
    let (mut sitting, page, _browser) = manual();
    let click = |target| json!({"action": "click", "match": target});
    refused(
        &mut sitting,
        click(json!({"role": "button", "name": "Delete"})),
        "ELEMENT_UNAVAILABLE",
        "`within` or `nth`",
    );
    refused(
        &mut sitting,
        click(json!({"role": "button", "name": "Delete", "nth": 3})),
        "ELEMENT_UNAVAILABLE",
        "only 2",
    );
    sitting.act(click(json!({"role": "button", "name": "Delete", "within": {"name": "Bob"}}))).ok();
    assert_eq!(page.sent(), "delete-Bob");
    sitting.act(click(json!({"role": "button", "name": "Delete", "nth": 1}))).ok();
    assert_eq!(page.sent(), "delete-Ann");
    let row = json!({"role": "row", "name": "Bob"});
    sitting.act(click(json!({"role": "button", "name": "Delete", "within": row}))).ok();
    assert_eq!(page.sent(), "delete-Bob");

    let submit = |name| json!({"action": "set_value", "match": {"name": name}, "value": "false", "submit": true});
    refused(&mut sitting, submit("Gift"), "INVALID_ARGUMENT", "only for a text field");
    sitting.act(submit("Word")).ok();
    assert_eq!(page.sent(), "find-false");

    assert_has(
        sitting.act(json!({"action": "hover", "match": {"name": "More"}})).ok(),
        "button \"Archive\"",
    );
    sitting.act(click(json!({"name": "Archive"}))).ok();
    assert_eq!(page.sent(), "hidden-entry");

    let wait = |until, time| json!({"action": "wait", "until": until, "duration_ms": time});
    sitting.act(click(json!({"name": "Save"}))).ok();
    assert_has(sitting.call(wait(json!({"text": "please WAIT"}), 9000)).ok(), "until=found");
    let gone = sitting.call(wait(json!({"text": "please wait", "gone": true}), 9000));
    assert_has(gone.ok(), "until=found");
    assert!(!tree_with(&mut sitting, "chromium", "Line 0 of").contains("please wait"));
    assert_has(sitting.call(wait(json!({"name": "Save", "gone": true}), 50)).ok(), "until=missing");
    assert_has(sitting.call(wait(json!({"name": "Far"}), 50)).ok(), "until=missing");

    refused(&mut sitting, click(json!({"name": "Twin"})), "ELEMENT_UNAVAILABLE", "all out of view");
    sitting.act(click(json!({"name": "Far"}))).ok();
    assert_eq!(page.sent(), "far");
}

#[test]
fn an_icon_with_no_name_has_a_row_and_the_find_bar_does_not_hide_the_page() {
    let (mut sitting, page, _browser) = manual();
    let tree = tree_with(&mut sitting, "chromium", " clickable");
    sitting.act(json!({"action": "click", "element": index_of(&tree, |row| row.ends_with(" clickable"))})).ok();
    assert_eq!(page.sent(), "icon");
    sitting.act(json!({"action": "key", "key": "ctrl+f"})).ok();
    let tree = tree_with(&mut sitting, "chromium", "entry \"Find\"");
    assert_has(&tree, "Line 0 of");
    assert!(!tree.contains("note:"), "{tree}");
    sitting
        .act(json!({"action": "click", "match": {"role": "button", "name": "Delete", "nth": 2}}))
        .ok();
    assert_eq!(page.sent(), "delete-Bob");
}

#[test]
fn a_flow_repeats_a_hover_and_a_click_on_what_is_out_of_view() {
    let (mut sitting, page, _browser) = manual();
    let hover = json!({"action": "hover", "match": {"name": "More"}});
    batch(&mut sitting, json!([hover, named("Archive"), named("Far")]));
    assert_eq!([page.sent(), page.sent()], ["hidden-entry", "far"]);
    sitting.puppet.finish(&mut sitting.tui);
    let flow = sitting.desktop.home().join("flow.json");
    sitting.tui.say(&format!("/flow save {}", flow.display()));
    sitting.tui.wait_for("Saved ");

    let (mut sitting, page, _browser) = manual();
    sitting.puppet.finish(&mut sitting.tui);
    sitting.tui.say(&format!("/flow run {}", flow.display()));
    assert_eq!([page.sent(), page.sent()], ["hidden-entry", "far"]);
    sitting.tui.wait_for("The flow is done");
}
