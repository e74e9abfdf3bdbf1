//! `menu`, in each toolkit and on each kind of desktop.

use super::refused;
use crate::computer::elements::everyday::{batch, file, kate, key, named, tree_with};
use crate::computer::elements::sitting::{Sitting, assert_has};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;

fn menu(path: Value) -> Value {
    json!({"action": "menu", "path": path})
}

fn mousepad_on(desktop: Desktop) {
    let mut sitting = Sitting::on(desktop, "");
    let path = file(&sitting, "shout.txt", "quiet words");
    let _mousepad = sitting.desktop.spawn("mousepad", &[path.to_str().unwrap()]);
    tree_with(&mut sitting, "mousepad", "quiet words");
    refused(&mut sitting, menu(json!("Fil > Save")), "INVALID_ARGUMENT", "[\"File\", \"Edit\"");
    refused(
        &mut sitting,
        menu(json!("Edit > Convert > Loudly")),
        "INVALID_ARGUMENT",
        "\"To Uppercase\"",
    );
    assert_has(
        &sitting.act(menu(json!("Edit > Undo"))).text,
        "the menu was closed again: \"Undo\" is disabled",
    );
    assert_has(&sitting.act(menu(json!("File > Quit > Now"))).text, "has no entries of its own");
    sitting.act(json!({"action": "key", "key": "ctrl+a"})).ok();
    for path in [json!(["edit", "convert", "to uppercase"]), json!("File>Save")] {
        sitting.act(menu(path)).ok();
    }
    wait_until("the file to be saved", || fs::read_to_string(&path).unwrap() == "QUIET WORDS");

    batch(
        &mut sitting,
        json!([menu(json!("File > Save As")), {"action": "wait", "until": {"name": "Cancel"}}]),
    );
    batch(&mut sitting, json!([key("ctrl+a"), {"action": "type", "text": "copy.txt\n"}]));
    wait_until("the copy", || path.with_file_name("copy.txt").exists());
}

#[test]
fn gtk_takes_a_path_and_a_wrong_one_picks_nothing() {
    mousepad_on(Desktop::x11(1600, 1000));
}

#[test]
fn a_path_is_followed_on_sway() {
    mousepad_on(Desktop::sway(1600, 1000));
}

#[test]
fn a_path_is_followed_on_gnome() {
    mousepad_on(Desktop::gnome(1600, 1000));
}

#[test]
fn qt_takes_a_path() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "shout.txt", "quiet words\n");
    let _kate = kate(&mut sitting, &path);
    tree_with(&mut sitting, "Kate", "quiet words");
    refused(&mut sitting, menu(json!("File > Keep")), "INVALID_ARGUMENT", "\"Save As...\"");
    sitting.act(menu(json!("Selection > Select All"))).ok();
    sitting.act(menu(json!("Selection > Capitalization > Uppercase"))).ok();
    sitting.act(menu(json!("File > Save"))).ok();
    wait_until("the file to be saved", || fs::read_to_string(&path).unwrap() == "QUIET WORDS\n");
}

#[test]
fn a_grant_for_some_apps_allows_no_paste_by_path() {
    let mut sitting = Sitting::on(Desktop::x11(1600, 1000), "--app mousepad");
    let _mousepad = sitting.desktop.spawn("mousepad", &[]);
    tree_with(&mut sitting, "mousepad", "Edit");
    for path in ["Edit > Paste", "Edit > Paste Special > Paste as Column"] {
        refused(&mut sitting, menu(json!(path)), "NOT_AUTHORIZED", "could paste");
    }
}

#[test]
fn keys_do_not_hang_a_dialog_that_runs_inside_the_action_that_opened_it() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "draft.txt", "");
    let _thunar = sitting.desktop.spawn("thunar", &[path.parent().unwrap().to_str().unwrap()]);
    assert_has(&tree_with(&mut sitting, "thunar", "1 file"), "Icon view");
    batch(&mut sitting, json!([key("ctrl+2"), named("draft.txt")]));
    assert!(!tree_with(&mut sitting, "thunar", "draft.txt").contains("note:"));
    batch(
        &mut sitting,
        json!([named("Edit"), named("Rename..."), {"action": "wait", "until": {"name": "Cancel"}}]),
    );
    sitting.act(json!({"action": "set_value", "match": {"role": "entry"}, "value": "first.txt", "submit": true})).ok();
    wait_until("the new name", || path.with_file_name("first.txt").exists());

    tree_with(&mut sitting, "thunar", "first.txt");
    batch(
        &mut sitting,
        json!([named("first.txt"), named("Edit"), named("Rename..."), {"action": "wait", "until": {"name": "Cancel"}}]),
    );
    sitting.tui.computer_off();
    sitting.desktop.run("xdotool", &["key", "b", "Return"]);
    wait_until("the person's name for it", || path.with_file_name("b.txt").exists());
}
