//! What the person has copied reaches no app through us.

use super::driver::{Driver, assert_refused};
use super::elements::everyday::key;
use agent_rigs::desktop::{App, Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

const OWN: &str = "the person's own";

fn holds(desktop: &Desktop, selection: &str, text: &str) -> bool {
    let held = desktop.command("xclip").args(["-o", "-selection", selection]).output().unwrap();
    held.stdout == text.as_bytes()
}

fn copy(desktop: &Desktop, selection: &str) -> App {
    std::fs::write(desktop.home().join("copied"), OWN).unwrap();
    let owner = desktop.spawn("xclip", &["-quiet", "-selection", selection, "copied"]);
    wait_until("the copy", || holds(desktop, selection, OWN));
    owner
}

fn paste(text: &str) -> Value {
    json!({"action": "paste", "text": text})
}

#[test]
fn an_app_that_reads_the_paste_only_after_a_stop_gets_our_text() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--lag", "2"]);
    let _owner = copy(&desktop, "clipboard");
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    driver.begin(paste("ours"));
    probe.wait_for("key", 1);
    driver.agent.run(&["computer", "stop"]).ok();
    probe.wait_for_text("ours");
    wait_until("the clipboard to be back", || holds(&desktop, "clipboard", OWN));
}

#[test]
fn an_app_that_asks_again_gets_our_text_and_the_persons_outlasts_several_pastes() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--rereads", "0.8"]);
    let _owner = copy(&desktop, "clipboard");
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    for (count, text) in [(1, "one"), (2, "two")] {
        driver.act(paste(text)).ok();
        assert_eq!(probe.wait_for("reread", count)[count - 1]["text"], text);
    }
    wait_until("the clipboard to be back", || holds(&desktop, "clipboard", OWN));
}

#[test]
fn a_grant_for_one_app_pastes_what_that_app_copied_and_nothing_of_anothers() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let _owners = [copy(&desktop, "clipboard"), copy(&desktop, "primary")];
    let mut driver = Driver::granted(crate::agent().envs(desktop.env()), "--app probe");
    driver.find(Some("probe"), MAGENTA);
    driver.act(json!({"action": "type", "text": "v"})).ok();
    driver.act(paste("a")).ok();
    let middle = json!({"action": "click", "match": {"role": "entry"}, "button": "middle"});
    for input in [key("ctrl+v"), key("ctrl+shift+v"), key("shift+insert"), middle] {
        assert_refused(&driver.act(input), "NOT_AUTHORIZED", "outside the grant has copied");
    }
    driver.act(json!({"action": "click", "match": {"role": "entry"}, "button": "right"})).ok();
    let by_menu = driver.act(json!({"action": "click", "match": {"name": "Paste"}}));
    assert_refused(&by_menu, "NOT_AUTHORIZED", "outside the grant has copied");

    let steps = [key("escape"), key("ctrl+a"), key("ctrl+c"), paste("b"), key("ctrl+v")];
    driver.act(json!({"action": "batch", "steps": steps})).ok();
    probe.wait_for_text("bva");
}
