//! Work in large apps, judged by the files that it leaves.

use super::sitting::{Sitting, assert_has};
use super::tasks::index_of;
use agent_rigs::desktop::App;
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

pub fn file(sitting: &Sitting, name: &str, content: &str) -> PathBuf {
    let folder = sitting.desktop.home().join("files");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), content).unwrap();
    folder.join(name)
}

pub fn key(key: &str) -> Value {
    json!({"action": "key", "key": key})
}

pub fn named(name: &str) -> Value {
    json!({"action": "click", "match": {"name": name}})
}

pub fn batch(sitting: &mut Sitting, steps: Value) -> String {
    sitting.act(json!({"action": "batch", "steps": steps})).ok().to_owned()
}

/// The app's tree, once it has this text.
pub fn tree_with(sitting: &mut Sitting, app: &str, text: &str) -> String {
    let observe = json!({"action": "observe", "app": app, "full": true});
    wait_for(text, || sitting.answer(observe.clone()).ok().filter(|tree| tree.contains(text)))
}

pub fn kate(sitting: &mut Sitting, path: &Path) -> App {
    let mut command = sitting.desktop.command("kate");
    command.env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1").args(["--block".as_ref(), path]);
    sitting.desktop.start(&mut command)
}

#[test]
fn kate_replaces_a_selected_word_in_place() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "flags.txt", "first line\ndebug = True\nlast line\n");
    let _app = kate(&mut sitting, &path);
    let editor = index_of(&tree_with(&mut sitting, "kate", "debug = True"), |row| {
        row.contains("debug = True")
    });
    let select = json!({"action": "select_text", "element": editor, "text": "True"});
    batch(&mut sitting, json!([select, {"action": "type", "text": "False"}, key("ctrl+s")]));
    wait_until("it to be saved", || !fs::read_to_string(&path).unwrap().contains("True"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "first line\ndebug = False\nlast line\n");
}

#[test]
fn kates_menu_closes_so_that_the_next_click_acts() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "notes.txt", "some words\n");
    let _app = kate(&mut sitting, &path);
    tree_with(&mut sitting, "kate", "some words");
    batch(&mut sitting, json!([named("Settings"), named("Configure Kate...")]));
    tree_with(&mut sitting, "kate", "Editing");
    sitting.act(named("Editing")).ok();
    tree_with(&mut sitting, "kate", "Editing Options");
}

#[test]
fn thunar_renames_a_folder_from_its_context_menu() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "draft.txt", "words");
    let folder = path.parent().unwrap();
    let _app = sitting.desktop.spawn("thunar", &[folder.to_str().unwrap()]);
    tree_with(&mut sitting, "thunar", "1 file");
    batch(&mut sitting, json!([key("ctrl+2")]));
    tree_with(&mut sitting, "thunar", "draft.txt");
    let menu = json!({"action": "click", "match": {"name": "draft.txt"}, "button": "right"});
    batch(
        &mut sitting,
        json!([menu, named("Rename..."), {"action": "wait", "until": {"name": "Cancel"}}, {"action": "type", "text": "final\n"}]),
    );
    wait_until("the new name", || folder.join("final.txt").exists());
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

pub fn office(sitting: &Sitting, arguments: &[&str]) -> App {
    let profile = sitting.desktop.home().join(".config/libreoffice/4/user");
    if fs::create_dir_all(&profile).is_ok() && !profile.join("registrymodifications.xcu").exists() {
        fs::write(profile.join("registrymodifications.xcu"), include_str!("no-tips.xcu")).unwrap();
    }
    let mut command = sitting.desktop.command("soffice");
    command.env("SAL_USE_VCLPLUGIN", "gtk3").args(["--nologo", "--norestore"]).args(arguments);
    sitting.desktop.start(&mut command)
}

#[test]
fn in_calc_tabs_skip_cells_before_the_next_key_arrives() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "sheet.fods", include_str!("sheet.fods"));
    let _calc = office(&sitting, &[path.to_str().unwrap()]);
    tree_with(&mut sitting, "LibreOffice Calc", "= \"A1\"");
    let text = "All\t\t\t=4+4\n1\t2\t3\t4\n\t\t5\t6\n";
    let cell = json!({"action": "click", "match": {"role": "cell", "name": "A5"}});
    let write = |text: &str| json!({"action": "type", "text": text});
    let tabs = json!({"action": "key", "key": "tab", "repeat": 2});
    batch(
        &mut sitting,
        json!([cell, write(text), write("7"), tabs, write("8"), key("right"), write("9\n")]),
    );
    let read = sitting.act(json!({"action": "read", "range": "A5:D8"}));
    let rows = read.ok().replace(' ', "");
    for row in ["|5|All|||8|", "|6|1|2|3|4|", "|7|||5|6|", "|8|7||8|9|"] {
        assert_has(&rows, row);
    }
}

#[test]
fn in_calc_keys_follow_the_name_box_and_each_app_of_the_suite_is_found_by_its_name() {
    let mut sitting = Sitting::begin();
    let path = file(&sitting, "sheet.fods", include_str!("sheet.fods"));
    let _calc = office(&sitting, &[path.to_str().unwrap()]);
    let tree = tree_with(&mut sitting, "LibreOffice Calc", "= \"A1\"");
    let name_box = index_of(&tree, |row| row.contains("= \"A1\""));
    let go = json!({"action": "set_value", "element": name_box, "value": "C1"});
    batch(
        &mut sitting,
        json!([key("ctrl+home"), go, key("enter"), {"action": "type", "text": "third\n"}, key("ctrl+s")]),
    );
    let saved = wait_for("it to be saved", || {
        fs::read_to_string(&path)
            .ok()
            .filter(|it| it.contains("third") && it.contains("</office:document>"))
    });
    let at = |text: &str| saved.find(&format!(">{text}<"));
    assert!(at("first").is_some() && at("first") < at("third") && at("third") < at("below"));

    let _writer = office(&sitting, &["--writer"]);
    assert_has(
        &tree_with(&mut sitting, "LibreOffice Writer", "Untitled"),
        "app=\"LibreOffice Writer\"",
    );
    let behind = sitting.call(json!({"action": "observe", "app": "LibreOffice Calc"}));
    assert_has(behind.ok(), "title=\"sheet.fods");
    let flow = sitting.agent.run(&["replay", "--flow", "/dev/stdout"]).json();
    let open = json!({"app": "libreoffice-calc", "action": "open"});
    assert_eq!((&flow["steps"][0], flow["steps"].as_array().unwrap().len()), (&open, 6));
    assert_eq!(flow["steps"][2]["match"]["name"], "Name Box");
}

#[test]
fn an_enter_right_after_a_files_name_saves_it() {
    let mut sitting = Sitting::begin();
    let app = sitting.start("mousepad", &["--disable-server"], "Mousepad");
    sitting.observe(&app).ok();
    let write = |text: &str| json!({"action": "type", "text": text});
    let dialog = json!({"action": "wait", "until": {"match": {"name": "Save As"}}});
    batch(&mut sitting, json!([write("kept"), key("ctrl+s"), dialog, write("17\n")]));
    let saved = sitting.desktop.home().join("17");
    wait_until("the file", || fs::read_to_string(&saved).is_ok_and(|text| text == "kept"));
}
