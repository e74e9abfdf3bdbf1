//! Pages in Firefox, as a desktop app.

use super::{assert_is_the_manual, read_all, refused};
use crate::browser::set;
use crate::computer::elements::everyday::{batch, named, tree_with};
use crate::computer::elements::page::Page;
use crate::computer::elements::sitting::{Sitting, assert_has};
use serde_json::{Value, json};
use std::fs;

fn showing(html: &'static str, text: &str) -> (Sitting, Page, String) {
    let (mut sitting, page) = (Sitting::begin(), Page::with(html));
    let profile = sitting.desktop.home().join("firefox");
    fs::create_dir(&profile).unwrap();
    fs::write(profile.join("user.js"), include_str!("../../../tasks/apps/mozilla.js")).unwrap();
    let mut command = sitting.desktop.command("firefox-esr");
    command.env("GNOME_ACCESSIBILITY", "1").args(["--no-remote", "--profile"]);
    let url = page.arguments(&sitting.desktop).into_iter().find(|it| it.starts_with("http:"));
    sitting.desktop.start(command.arg(profile).args(url));
    let tree = tree_with(&mut sitting, "firefox", text);
    (sitting, page, tree)
}

fn right_click(name: &str) -> Value {
    json!({"action": "click", "button": "right", "match": {"name": name}})
}

#[test]
fn a_long_page_is_read_hovered_over_and_scrolled_to_a_match() {
    let (mut sitting, page, tree) = showing(include_str!("page.html"), "Line 0 of");
    for text in ["See", "the end", "run it", "One", "Inner", "part, which goes on"] {
        assert_has(&tree, text);
    }
    assert!(!tree.contains("dummy-pw") && !tree.contains("Line 300"), "{tree}");

    let (lines, pages) = read_all(&mut sitting, json!({}));
    assert_is_the_manual(&lines, "[checkbox \"Gift\" checked] Gift");
    assert!(pages > 1);
    assert_eq!(read_all(&mut sitting, json!({"query": "line 377 of the long"})).0.len(), 1);

    let hover = json!({"action": "hover", "match": {"name": "More"}});
    assert_has(sitting.act(hover).ok(), "button \"Archive\"");
    sitting.act(named("Archive")).ok();
    assert_eq!(page.sent(), "hidden-entry");

    refused(&mut sitting, named("Twin"), "ELEMENT_UNAVAILABLE", "all out of view");
    sitting.act(named("Far")).ok();
    assert_eq!(page.sent(), "far");

    // The menu bar is hidden until a key brings it up.
    sitting.act(json!({"action": "menu", "path": "View > Zoom > Zoom In"})).ok();
    tree_with(&mut sitting, "firefox", "110%");
}

#[test]
fn input_reaches_only_what_a_person_could_and_fills_a_form() {
    let (mut sitting, page, _) = showing(include_str!("layers.html"), "We use cookies");
    refused(&mut sitting, right_click("Wipe"), "ELEMENT_UNAVAILABLE", "covers");
    refused(&mut sitting, named("Wipe"), "ELEMENT_UNAVAILABLE", "covers");
    sitting.act(right_click("We use cookies.")).ok();
    assert_eq!(page.sent(), "P");
    sitting.act(named("Fine")).ok();
    // The first is cut off by its box, and the second out of view.
    for fruit in ["Fig", "Plum"] {
        sitting.act(right_click(fruit)).ok();
        assert_eq!(page.sent(), fruit);
    }

    // It is far down its list.
    sitting.act(set("Size", "Large")).ok();
    assert_eq!(page.sent(), "size-Large");
    let steps = [
        set("Town", "a😀b"),
        json!({"action": "select_text", "match": {"name": "Town"}, "text": "b"}),
        json!({"action": "type", "text": "c"}),
        set("Crates", "12"),
        set("Gift wrap", "true"),
        set("Notes", "one\ntwo"),
        set("Code", "dummy-pw-4821"),
    ];
    let filled = batch(&mut sitting, json!(steps));
    let read = read_all(&mut sitting, json!({})).0.join("\n");
    for result in [filled, read, tree_with(&mut sitting, "firefox", "Town")] {
        assert!(result.contains("a😀c") && !result.contains("dummy-pw"), "{result}");
    }
    sitting.act(named("Send")).ok();
    let form =
        "town=a%F0%9F%98%80c&size=Large&count=12&wrap=on&notes=one%0D%0Atwo&code=dummy-pw-4821";
    assert_eq!(page.sent(), form);
}
