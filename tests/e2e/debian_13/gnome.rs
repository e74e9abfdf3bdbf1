use super::*;
use crate::computer::elements::sitting::{assert_has, await_line};
use agent_rigs::wait::wait_until;
use std::fs;

#[test]
#[ignore = "it needs Debian 13"]
fn keys_reach_the_third_window_in_the_stack() {
    keys_reach_the_window_at_the_back(&mut Sitting::of(agent(), Desktop::gnome(1280, 800), ""), 12);
}

#[test]
#[ignore = "it needs Debian 13"]
fn a_value_replaces_all_the_text_of_a_combo_box_in_qt_6() {
    let mut sitting = Sitting::of(agent(), Desktop::gnome(1280, 800), "");
    let app = sitting.desktop.spawn("/usr/bin/python3", &["-c", include_str!("file_name.py")]);
    look_at(&mut sitting, &app, "old.conf");
    let set = json!({"action": "set_value", "match": {"role": "combo box"}, "value": "new.txt"});
    sitting.act(set).ok();
    assert_eq!(app.stdout().lines().last(), Some("new.txt"));
}

#[test]
#[ignore = "it needs Debian 13"]
fn a_real_click_lands_in_qt_6_at_each_scale() {
    for scale in [1.0, 1.5, 2.0] {
        let mut sitting = Sitting::of(agent(), Desktop::gnome_scaled((960, 720), scale), "");
        let app = rows_in_qt_6(&mut sitting);
        look_at(&mut sitting, &app, "Row 4");
        sitting.act(real_click("Row 4")).ok();
        await_line(&app, "Row 4");
    }
}

#[test]
#[ignore = "it needs Debian 13"]
fn gtk_4_names_its_menu_and_selects_text() {
    let mut sitting = Sitting::of(agent(), Desktop::gnome(1280, 800), "");
    let file = sitting.desktop.home().join("note.txt");
    fs::write(&file, "one red fish\n").unwrap();
    let mut editor = sitting.desktop.command("gnome-text-editor");
    let app =
        sitting.desktop.start(editor.env("GSK_RENDERER", "cairo").arg("--standalone").arg(&file));
    look_at(&mut sitting, &app, "one red fish");
    sitting
        .act(json!({"action": "select_text", "match": {"role": "text area"}, "text": "red"}))
        .ok();
    sitting.act(write("blue")).ok();
    let menu = sitting.act(json!({"action": "click", "match": {"name": "Main Menu"}}));
    assert_has(menu.ok(), "Discard Changes");
    sitting.act(json!({"action": "click", "match": {"name": "Save"}})).ok();
    wait_until("the file", || fs::read_to_string(&file).unwrap() == "one blue fish\n");
}
