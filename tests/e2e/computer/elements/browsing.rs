//! Everyday work in Chromium that its accessibility makes easy to get wrong.

use super::page::Page;
use super::sitting::{Sitting, assert_has};
use super::tasks::{click, set};
use agent_rigs::wait::wait_until;
use serde_json::json;

fn notes() -> (Sitting, Page) {
    let mut sitting = Sitting::begin();
    let page = Page::notes();
    let app = page.open(&sitting.desktop, &["--force-renderer-accessibility"]);
    sitting.await_window(&app, "Notes");
    let last = json!({"action": "wait", "pid": app.pid(), "until": {"name": "Line 1"}});
    wait_until("the page", || sitting.call(last.clone()).field("until") == Some("found"));
    (sitting, page)
}

#[track_caller]
fn await_name(sitting: &mut Sitting, name: &str) {
    let wait = json!({"action": "wait", "until": {"name": name}});
    wait_until(name, || sitting.call(wait.clone()).field("until") == Some("found"));
}

#[test]
fn tabs_and_line_breaks_in_a_value_stay_in_their_field() {
    let (mut sitting, page) = notes();
    let refused = sitting.act(set("entry", "Topic", "a\nb"));
    assert_has(&refused.text, "code=NOT_SETTABLE action_sent=false");
    for field in [set("entry", "Topic", "a\tb"), set("text area", "Notes", "if a:\n\tb\tc")] {
        assert_eq!(sitting.act(field).field("effect"), Some("changed"));
    }
    sitting.act(click("button", "Send")).ok();
    assert_eq!(page.sent(), "topic=a%09b&notes=if+a%3A%0D%0A%09b%09c&code=");
}

#[test]
fn an_empty_cell_keeps_its_place_and_rich_text_reads_as_text() {
    let (mut sitting, _page) = notes();
    let tree = sitting.call(json!({"action": "observe", "app": "chromium", "full": true})).text;
    let line = tree.lines().find(|line| line.ends_with("] \"5\"")).expect(&tree);
    let cells = agent_rigs::rows::of(line).into_iter().map(|(_, row)| row);
    assert_eq!(Vec::from_iter(cells), ["row", "", "\"5\""]);
    assert!(tree.contains("\"Dear all\"") && !tree.contains('\u{fffc}'), "{tree}");
    let written = sitting.act(set("text area", "Letter", "one\ntwo"));
    assert!(!written.ok().contains("note:"), "{}", written.text);
    await_name(&mut sitting, "two");
}

#[test]
fn the_browser_s_own_menu_is_listed_and_takes_a_click() {
    let (mut sitting, _page) = notes();
    sitting.act(json!({"action": "click", "match": {"name": "Line 1"}, "button": "right"})).ok();
    await_name(&mut sitting, "View page source Ctrl+U");
    sitting.act(click("menu item", "View page source Ctrl+U")).ok();
    sitting.desktop.wait_for_window("view-source:");
}

#[test]
fn a_dialog_is_answered_straight_after_it_appears() {
    let (mut sitting, _page) = notes();
    for (opener, button, strategy, answer) in [
        ("Delete", "Cancel", "auto", "Answer false"),
        ("Answer false", "OK", "event", "Answer true"),
    ] {
        let mut steps = [click("button", opener), click("button", button)];
        steps[1]["strategy"] = strategy.into();
        sitting.act(json!({"action": "batch", "steps": steps})).ok();
        await_name(&mut sitting, answer);
    }
}

#[test]
fn a_scroll_by_pages_goes_that_many() {
    let (mut sitting, _page) = notes();
    let page = json!({"role": "document", "name": "Notes"});
    for (direction, pages, at) in [("down", 3, "At 3"), ("up", 2, "At 1")] {
        sitting
            .act(json!({"action": "scroll", "match": page, "direction": direction, "pages": pages}))
            .ok();
        await_name(&mut sitting, at);
    }
}
