//! `open` with a path.

use super::refused;
use crate::computer::elements::everyday::{batch, file};
use crate::computer::elements::sitting::{Sitting, assert_has};
use agent_rigs::desktop::Desktop;
use agent_rigs::documents::report;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

fn open(path: impl AsRef<Path>, app: &str) -> Value {
    json!({"action": "open", "path": path.as_ref(), "app": app})
}

#[test]
fn a_file_opens_in_the_app_that_is_named_or_else_in_its_default_one() {
    let mut sitting = Sitting::begin();
    let odd = file(&sitting, "-n $(touch x) 'é'.txt", "first file");
    let opened = sitting.call(open(&odd, "mousepad"));
    assert!(opened.ok().contains("first file") && opened.field("launched") == Some("true"));

    let defaults = sitting.desktop.home().join("config/mimeapps.list");
    fs::create_dir_all(defaults.parent().unwrap()).unwrap();
    fs::write(
        defaults,
        "\u{feff}[Default Applications]\r\ntext/plain=gone.desktop;org.xfce.mousepad.desktop;\r\n",
    )
    .unwrap();
    let second = sitting.call(open(file(&sitting, "second.txt", "second file"), ""));
    assert!(second.ok().contains("second file") && second.field("pid") == opened.field("pid"));
    for input in
        [json!({"action": "type", "text": "x"}), json!({"action": "menu", "path": "File > Save"})]
    {
        let mut input = input;
        input["frame_id"] = opened.frame_id().into();
        assert_has(&sitting.call(input).text, "STALE_STATE action_sent=false");
    }
    let pdf = sitting.call(open(file(&sitting, "paper.pdf", &report(&["Abstract".into()])), ""));
    assert_has(pdf.ok(), "app=\"Document Viewer\"");
}

#[test]
fn programs_launchers_and_the_agents_home_are_refused() {
    let mut sitting = Sitting::on(Desktop::x11(1600, 1000), "--app mousepad --app thunar");
    let script = file(&sitting, "run.sh", "#!/bin/sh\ntouch ran\n");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let launcher =
        file(&sitting, "a.desktop", "[Desktop Entry]\nType=Application\nName=A\nExec=true\n");
    let (note, link) = (file(&sitting, "note.txt", "a note"), script.with_file_name("link"));
    symlink(sitting.agent.home(), &link).unwrap();
    let pdf = file(&sitting, "paper.pdf", &report(&["Abstract".into()]));
    for (arguments, code, part) in [
        (open(&script, "mousepad"), "NOT_AUTHORIZED", "is a program"),
        (open(&launcher, ""), "NOT_AUTHORIZED", "is a program"),
        (open("/usr/bin/true", ""), "NOT_AUTHORIZED", "is a program"),
        (open(link.join("log.redb"), "mousepad"), "NOT_AUTHORIZED", "files of agent"),
        (open(link.join("missing"), "mousepad"), "NOT_AUTHORIZED", "files of agent"),
        (open("/proc/self/environ", "mousepad"), "NOT_AUTHORIZED", "of the system"),
        (open(&pdf, ""), "NOT_AUTHORIZED", "covers only"),
        (open(&note, "kate"), "NOT_AUTHORIZED", "covers only"),
        (open(&pdf, "thunar"), "INVALID_APP", "does not open application/pdf"),
        (open("note.txt", ""), "INVALID_ARGUMENT", "no whole path"),
        (open("/dev/zero", "mousepad"), "INVALID_ARGUMENT", "a device"),
        (open(note.with_file_name("notes.txt"), ""), "INVALID_ARGUMENT", "has [\"note.txt\""),
    ] {
        refused(&mut sitting, arguments, code, part);
    }
    assert_has(sitting.call(json!({"action": "apps"})).ok(), "apps=0");
}

#[test]
fn a_flow_repeats_a_file_a_repeated_key_a_menu_and_a_close() {
    let folder = tempfile::tempdir().unwrap();
    let (path, flow) = (folder.path().join("list.txt"), folder.path().join("flow.json"));
    for is_recorded in [true, false] {
        fs::write(&path, "12345").unwrap();
        let mut sitting = Sitting::begin();
        if is_recorded {
            sitting.call(open(&path, "mousepad")).ok();
            let steps = json!([
                {"action": "key", "key": "delete", "repeat": 3},
                {"action": "wait", "until": {"text": "*"}},
                {"action": "menu", "path": "File > Save"},
                {"action": "wait", "until": {"text": "*", "gone": true}},
                {"action": "window", "name": "close"},
            ]);
            batch(&mut sitting, steps);
            sitting.puppet.finish(&mut sitting.tui);
            sitting.tui.say(&format!("/flow save {}", flow.display()));
            sitting.tui.wait_for("Saved 6 steps");
        } else {
            sitting.tui.say(&format!("/flow run {}", flow.display()));
            sitting.tui.wait_for("The flow is done");
        }
        wait_until("the file to be saved", || fs::read_to_string(&path).unwrap() == "45");
    }
}
