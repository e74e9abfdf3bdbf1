//! Text arrives exactly, whatever state the person's keyboard is in.

use super::driver::{Driver, assert_refused};
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::{Value, json};

const TEXT: &str = "Émile ÑÜ Größe ø Привет 你好";

fn by_keys(text: &str) -> Value {
    json!({"action": "type", "text": text, "strategy": "event"})
}

#[test]
fn any_layout_and_caps_lock_give_the_same_text_and_are_as_they_were() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let keyboard = || (desktop.input_state(), desktop.run("xmodmap", &["-pke"]));
    let mut expected = String::new();
    for (layout, key) in [("us", "Shift_L"), ("de", "Caps_Lock"), ("us,ru", "ISO_Next_Group")] {
        desktop.run("setxkbmap", &["-layout", layout]);
        desktop.run("xdotool", &["key", key]);
        let before = keyboard();
        assert_eq!(driver.act(by_keys(TEXT)).field("effect"), Some("changed"));
        expected += TEXT;
        probe.wait_for_text(&expected);
        wait_until("the keyboard to be as it was", || keyboard() == before);
    }
}

#[test]
fn a_ctrl_that_the_person_holds_and_lets_go_midway_changes_nothing() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--lag", "0.005"]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let text = TEXT.repeat(6);
    desktop.run("xdotool", &["keydown", "Control_L"]);
    driver.begin(by_keys(&text));
    probe.wait_for("text", 5);
    desktop.run("xdotool", &["keyup", "Control_L"]);
    driver.result().ok();
    probe.wait_for_text(&text);
    assert_eq!((desktop.keys_down(), desktop.input_state()), (vec![], 0));
}

#[test]
fn background_text_arrives_or_is_refused_and_never_goes_to_the_persons_window() {
    let desktop = Desktop::x11(1200, 600);
    let ours = desktop.probe(&["--at", "0,0"]);
    let theirs = desktop.probe(&["--name", "theirs", "--title", "Theirs", "--at", "600,0"]);
    let focus = desktop.wait_for_window("Theirs");
    desktop.activate(focus);
    let mut driver = Driver::on(&desktop);
    driver.call(json!({"action": "observe", "app": "probe"})).ok();

    let keys =
        json!({"action": "type", "text": "a", "strategy": "event", "delivery": "background"});
    assert_refused(&driver.act(keys), "FOREGROUND_REQUIRED", "");
    let typed = driver.act(json!({"action": "type", "text": TEXT, "delivery": "background"}));
    assert_eq!(typed.field("effect"), Some("changed"));
    ours.wait_for_text(TEXT);
    assert_eq!((desktop.active_window(), theirs.text().as_str()), (Some(focus), ""));
}

#[test]
fn a_chord_has_its_modifiers_under_any_of_its_names() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let steps = ["Ctrl+Shift+F7", "Control_L+j", "cmd+f8", "arrow_up", "+"];
    let steps = steps.map(|key| json!({"action": "key", "key": key}));
    driver.act(json!({"action": "batch", "steps": steps})).ok();
    probe.wait_for_text("+");
    let keys = probe.events("key");
    let held = |key: &str| -> Vec<&Value> {
        keys.iter().filter(|it| it["key"] == key).map(|it| &it["modifiers"]).collect()
    };
    assert_eq!(held("F7"), [&json!(["shift", "control"])]);
    assert_eq!(held("j"), [&json!(["control"])]);
    assert_eq!(held("F8"), [&json!(["super"])]);
    assert_eq!(held("Up"), [&json!([])]);
}

#[test]
fn paste_puts_the_persons_clipboard_back() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let copied = desktop.home().join("copied.txt");
    std::fs::write(&copied, "the person's own").unwrap();
    let _owner = desktop.spawn("xclip", &["-quiet", "-selection", "c", copied.to_str().unwrap()]);
    let clipboard = || desktop.command("xclip").args(["-o", "-selection", "c"]).output().unwrap();
    let is_theirs = || clipboard().stdout == b"the person's own";
    wait_until("the person's copy", is_theirs);

    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let long = TEXT.repeat(100);
    driver.act(json!({"action": "paste", "text": long})).ok();
    probe.wait_for_text(&long);
    wait_until("the clipboard to be put back", is_theirs);
    assert!(!driver.puppet.last_request().contains("the person's own"));
}

#[test]
fn a_password_typed_by_eye_is_masked_in_every_view() {
    const PASSWORD: &str = "dummy-pw-4821";
    let desktop = Desktop::x11(800, 600);
    let app = desktop.spawn("zenity", &["--password", "--title=Unlock"]);
    desktop.activate(desktop.wait_for_window("Unlock"));
    let mut driver = Driver::on(&desktop);
    driver.call(json!({"action": "observe"})).ok();
    let steps = json!([by_keys(PASSWORD), {"action": "key", "key": "enter"}]);
    driver.act(json!({"action": "batch", "steps": steps})).ok();
    assert!(app.wait().success());
    assert_eq!(app.stdout(), format!("{PASSWORD}\n"));
    driver.puppet.finish(&mut driver.tui);

    let flow = driver.agent.workspace().join("flow.json");
    driver.agent.run(&["replay", "--flow", flow.to_str().unwrap()]).ok();
    let flow = std::fs::read_to_string(flow).unwrap();
    assert!(flow.contains("\"secret\""), "{flow}");
    let json = driver.agent.run(&["replay", "--json"]);
    for view in [&driver.tui.output(), json.ok(), &flow] {
        assert!(!view.contains(PASSWORD), "{view}");
    }
}

#[test]
fn text_for_an_app_whose_tree_cannot_be_read_just_then_is_masked() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.call(json!({"action": "observe", "app": "probe"})).ok();
    driver.act(json!({"action": "type", "text": "plain-1234"})).ok();
    probe.app.signal(Signal::STOP);
    driver.act(json!({"action": "type", "text": "dummy-pw-4821"}));
    probe.app.signal(Signal::CONT);
    probe.wait_for_text("plain-1234dummy-pw-4821");
    driver.call(json!({"action": "observe", "app": "probe"})).ok();
    let record = Value::from(driver.agent.events_of(&driver.tui.session())).to_string();
    assert!(record.contains("plain-1234") && !record.contains("dummy-pw"), "{record}");
}
