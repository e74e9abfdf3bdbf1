//! Apps that complete or reformat what is typed.

use super::everyday::key;
use super::sitting::{Sitting, assert_has, await_line};
use super::tasks::{click, set};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;

fn typing(text: &str) -> Value {
    json!({"action": "type", "text": text})
}

#[test]
fn completed_text_is_put_right_and_reformatted_text_is_quoted() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("completing.py", &[]);
    sitting.observe(&app).ok();
    let steps = [click("entry", "Town"), typing("New"), key("enter")];
    assert!(!sitting.act(json!({"action": "batch", "steps": steps})).ok().contains("reads"));
    await_line(&app, "New|");

    sitting.act(json!({"action": "batch", "steps": [key("ctrl+a"), typing("York\t")]})).ok();
    assert_has(sitting.act(typing("ab1\n")).ok(), "the field reads \"AB1\"");
    await_line(&app, "York|AB1");
}

#[test]
fn a_path_and_enter_save_under_that_name_though_a_longer_one_exists() {
    let mut sitting = Sitting::begin();
    let folder = tempfile::tempdir().unwrap();
    let (wanted, longer) = (folder.path().join("list.txt"), folder.path().join("list.txt.old"));
    fs::write(&longer, "old").unwrap();
    let app = sitting.start("mousepad", &["--disable-server"], "Mousepad");
    sitting.observe(&app).ok();
    let steps = [
        set("text area", "", "new"),
        key("ctrl+shift+s"),
        json!({"action": "wait", "until": {"role": "entry", "name": "Name"}}),
        key("ctrl+a"),
        typing(&format!("{}\n", wanted.display())),
    ];
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    wait_until("the new file", || fs::read_to_string(&wanted).is_ok_and(|it| it == "new"));
    assert_eq!(fs::read_to_string(longer).unwrap(), "old");
}

#[test]
fn keys_follow_the_field_that_was_set_also_after_a_scroll_and_a_refusal() {
    let mut sitting = Sitting::begin();
    let (app, _) = sitting.gallery();
    let scroll = json!({"action": "scroll", "match": {"name": "Banner"}, "dx": 1});
    let steps = [click("entry", "Secret"), set("entry", "Code", ""), scroll];
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    assert_eq!(sitting.act(set("button", "Idle", "x")).code(), Some("NOT_SETTABLE"));
    sitting.act(typing("ab")).ok();
    await_line(&app, "Code ab");
}

#[test]
fn text_that_follows_a_password_field_without_the_focus_is_masked() {
    let mut sitting = Sitting::begin();
    let (app, _) = sitting.gallery();
    let steps = [click("entry", "Code"), set("entry", "Secret", "")];
    sitting.act(json!({"action": "batch", "steps": steps})).ok();
    sitting.act(json!({"action": "type", "text": "dummy-pw-9907", "delivery": "background"})).ok();
    await_line(&app, "Secret dummy-pw-9907");
    assert!(!sitting.agent.run(&["replay"]).ok().contains("9907"));
}
