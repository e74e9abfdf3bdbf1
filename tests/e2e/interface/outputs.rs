//! The fields of each `--json` output.

use super::shape::{shape, shape_of_events};
use agent_rigs::cua::FakeDriver;
use agent_rigs::desktop::Desktop;
use agent_rigs::provider::{Api, Provider, Reply};
use insta::assert_snapshot;
use serde_json::json;

#[test]
fn what_is_installed() {
    let (bare, equipped) = (crate::agent(), crate::agent().env("DISPLAY", "/nonexistent/x:0"));
    FakeDriver::install(&equipped, json!({"doctor": "no report"}));
    let on_both = |args: &[&str]| shape(&[&bare, &equipped].map(|agent| agent.run(args).json()));
    assert_snapshot!("status", on_both(&["computer", "status", "--json"]));
    assert_snapshot!("doctor", on_both(&["computer", "doctor", "--json"]));
    assert_snapshot!("plugin_list", on_both(&["plugin", "list", "--json"]));
}

#[test]
fn a_headless_turn() {
    let provider = Provider::start(Api::Anthropic);
    let calls = Reply::call("read_file", json!({"path": "notes.txt"}));
    provider.script([calls.and_call("shell", json!({"command": "true"})), Reply::text("Done.")]);
    let agent = provider.attach(crate::agent());
    agent.write("notes.txt", "a note");
    assert_snapshot!("run", shape_of_events(&agent.run(&["run", "--json", "Read"]).json_lines()));
    assert_snapshot!("sessions", shape([&agent.run(&["sessions", "--json"]).json()]));
}

#[test]
fn a_shared_desktop_and_its_record() {
    let desktop = Desktop::x11(320, 240);
    let agent = crate::agent().envs(desktop.env());
    let mut tui = agent.tui(&[]);
    tui.computer_on("--for 1h");
    tui.say("/computer share");
    tui.confirm();
    tui.wait_for_footer("shared");

    let tool = |args: &[&str]| agent.run(&[&["computer", "tool", "--json"], args].concat()).json();
    assert_snapshot!("tool_list", shape([&tool(&["list"])]));
    let mut described = tool(&["describe", "--name", "click"]);
    described["schema"].as_object_mut().unwrap().clear();
    assert_snapshot!("tool_describe", shape([&described]));
    let stale = r#"{"frame_id": "f99", "x": 1, "y": 1}"#;
    let seen = tool(&["call", "--name", "observe"]);
    let failed = tool(&["call", "--name", "click", "--arguments-json", stale]);
    assert_snapshot!("tool_call", shape([&seen, &failed]));
    tui.computer_off();
    tui.quit();

    let replay = |args: &[&str]| agent.run(&[&["replay", "--json"], args].concat());
    let events = replay(&[]).json_lines();
    assert_snapshot!("replay", shape_of_events(&events));
    assert_snapshot!("replay_grants", shape_of_events(&replay(&["--grants"]).json_lines()));
    let shared = events.iter().find(|event| event["type"] == "shared").unwrap();
    assert_snapshot!("replay_at", shape([&replay(&["--at", &shared["seq"].to_string()]).json()]));
    let verdicts = [replay(&["--verify"]).json(), replay(&["--head", &"f".repeat(64)]).json()];
    assert_snapshot!("replay_verify", shape(&verdicts));
}
