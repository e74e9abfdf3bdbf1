//! Panes that hold more than they show.

use super::page::Page;
use super::sitting::{Sitting, await_line};
use super::tasks::click;
use agent_rigs::desktop::App;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

fn page() -> (Sitting, Page, App) {
    let mut sitting = Sitting::begin();
    let page = Page::with(include_str!("scrolling.html"));
    let app = page.open(&sitting.desktop, &["--force-renderer-accessibility"]);
    sitting.await_window(&app, "Scrolling");
    let last = json!({"action": "wait", "pid": app.pid(), "until": {"name": "The end"}});
    wait_until("the page", || sitting.call(last.clone()).field("until") == Some("found"));
    (sitting, page, app)
}

fn real_click(name: &str) -> Value {
    json!({"action": "click", "match": {"role": "button", "name": name}, "strategy": "event"})
}

/// The numbers of the first and the last entry that a whole tree lists.
fn entries(sitting: &mut Sitting, app: &App) -> (u32, u32) {
    let number = |row: &str| row.split_once("\"Entry ")?.1.split('"').next()?.parse().ok();
    let numbers: Vec<u32> = sitting.observe(app).ok().lines().filter_map(number).collect();
    (numbers[0], *numbers.last().unwrap())
}

#[test]
fn a_real_click_scrolls_its_element_into_view() {
    for toolkit in ["gtk4", "qt"] {
        let mut sitting = Sitting::begin();
        let app = sitting.start_script("scroller.py", &[toolkit]);
        wait_until("its tree", || sitting.observe(&app).text.contains("Entry 30"));
        for name in ["Entry 5", "Entry 30", "Entry 1"] {
            sitting.act(real_click(name)).ok();
            await_line(&app, name);
        }
        assert_eq!(app.stdout(), "Entry 5\nEntry 30\nEntry 1\n", "in {toolkit}");
    }
}

#[test]
fn a_row_is_scrolled_out_from_under_a_banner() {
    let (mut sitting, page, _app) = page();
    sitting.act(real_click("Low 3")).ok();
    assert_eq!(page.sent(), "Low+3");
}

#[test]
fn after_each_turn_of_the_wheel_a_page_lists_its_new_rows() {
    let (mut sitting, _page, app) = page();
    let mut top = entries(&mut sitting, &app).0;
    for _ in 0..8 {
        let scroll = json!({"action": "scroll", "match": {"name": "Entries"}, "dy": 1});
        let result = sitting.act(scroll);
        assert_eq!(result.field("effect"), Some("changed"));
        assert_ne!(result.field("tree"), Some("same"));
        let now = entries(&mut sitting, &app).0;
        assert!(now > top, "entry {now} is still the first");
        top = now;
    }
}

#[test]
fn a_page_of_a_small_pane_skips_no_row_by_either_route() {
    let (mut sitting, _page, app) = page();
    let mut seen = entries(&mut sitting, &app);
    for strategy in ["auto", "event", "auto", "event"] {
        let mut scroll = json!({"action": "scroll", "direction": "down", "pages": 1});
        (scroll["match"], scroll["strategy"]) = (json!({"name": "Entries"}), strategy.into());
        sitting.act(scroll).ok();
        let now = entries(&mut sitting, &app);
        assert!((seen.0 + 2..=seen.1).contains(&now.0), "from {seen:?} to {now:?}");
        seen = now;
    }
}

#[test]
fn a_tab_that_would_ignore_its_action_gets_a_real_click() {
    let (mut sitting, page, app) = page();
    assert_eq!(sitting.act(click("tab", "Sent")).field("effect"), Some("changed"));
    assert_eq!(page.sent(), "Sent");
    assert!(
        sitting
            .observe(&app)
            .ok()
            .lines()
            .any(|it| it.contains("\"Sent\"") && it.contains("selected"))
    );
}
