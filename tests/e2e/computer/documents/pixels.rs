//! Text that is read from pixels, where an app publishes none.

use super::{read_all, refused};
use crate::computer::elements::everyday::{batch, file, key, tree_with};
use crate::computer::elements::sitting::{Sitting, assert_has, await_line};
use agent_rigs::wait::wait_until;
use serde_json::json;

#[test]
fn an_app_with_no_tree_gives_its_image_and_rows_that_take_a_click() {
    let sitting = &mut Sitting::begin();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/e2e/computer/documents/plain.py");
    let mut command = sitting.desktop.command("/usr/bin/python3");
    let app = sitting.desktop.start(command.env("NO_AT_BRIDGE", "1").arg(script));
    sitting.await_window(&app, "Kiosk");
    let wait = |text| json!({"action": "wait", "pid": app.pid(), "until": {"text": text}, "duration_ms": 10_000});
    let seen = sitting.call(wait("Choose a fruit"));
    assert_has(seen.ok(), "until=found");
    assert_has(seen.ok(), "text \"Green pears\"");
    assert_has(seen.ok(), "read from pixels");
    assert!(sitting.call(json!({"action": "observe", "pid": app.pid()})).image.is_some());
    assert_eq!(read_all(sitting, json!({})).0, ["Choose a fruit", "Green pears  Plums"]);

    refused(sitting, json!({"action": "read", "offset": 9}), "INVALID_ARGUMENT", "no such range");
    let set = json!({"action": "set_value", "match": {"name": "Plums"}, "value": "1"});
    refused(sitting, set, "ACTION_UNAVAILABLE", "only read from pixels");
    let _cover = sitting.desktop.spawn("xterm", &["-T", "Cover", "-maximized"]);
    sitting.desktop.activate(sitting.desktop.wait_for_window("Cover"));
    sitting.act(json!({"action": "click", "match": {"name": "Plums"}})).ok();
    await_line(&app, "Plums");
    assert_has(sitting.call(wait("You chose Plums")).ok(), "until=found");
    assert_eq!(app.stdout(), "Plums\n");
}

#[test]
fn thunars_icons_have_rows() {
    let sitting = &mut Sitting::begin();
    let names = ["draft.txt", "budget.txt", "draft-of-the-annual-report.txt"];
    let [draft, ..] = names.map(|name| file(sitting, name, name));
    let folder = draft.parent().unwrap();
    let _thunar = sitting.desktop.spawn("thunar", &[folder.to_str().unwrap()]);
    assert_has(&tree_with(sitting, "thunar", "text \"budget.txt\""), names[2]);
    batch(sitting, json!([key("ctrl+a")]));
    assert_has(&tree_with(sitting, "thunar", "Selection"), "text \"budget.txt\"");
    batch(sitting, json!([key("escape")]));
    let rename = json!({"action": "menu", "match": {"name": "draft.txt"}, "path": "Rename"});
    batch(
        sitting,
        json!([rename, {"action": "wait", "until": {"name": "Cancel"}}, {"action": "type", "text": "final\n"}]),
    );
    wait_until("the new name", || folder.join("final.txt").exists());
    assert_eq!(std::fs::read_to_string(folder.join("final.txt")).unwrap(), "draft.txt");

    let flow = folder.join("flow.json");
    sitting.puppet.finish(&mut sitting.tui);
    sitting.tui.say(&format!("/flow save {}", flow.display()));
    sitting.tui.wait_for("Saved");
    assert_has(&std::fs::read_to_string(flow).unwrap(), r#"{"role": "text", "name": "draft.txt"}"#);
}
