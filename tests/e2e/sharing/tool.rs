//! `agent computer tool`.

use super::{Sharing, call, tool};
use agent_rigs::desktop::{MAGENTA, Screenshot};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use std::os::unix::fs::PermissionsExt;

#[test]
fn a_script_sees_and_clicks_under_its_own_name_and_the_persons_grant() {
    let sharing = Sharing::start();
    let click = sharing.aim().to_string();
    let args =
        ["call", "--name", "click", "--arguments-json", &click, "--caller", "nightly", "--json"];
    let result = tool(&sharing.agent, &args).json();
    sharing.probe.wait_for("clicked", 1);
    assert!(result["ok"] == true && result.get("error").is_none(), "{}", result["text"]);
    let png = BASE64_STANDARD.decode(result["image"].as_str().unwrap()).unwrap();
    assert!(Screenshot::from_png(&png).find(MAGENTA).is_some());

    assert_eq!(result["facts"], sharing.events("call_finished").pop().unwrap()["facts"]);
    assert!(result["facts"]["frame_id"].is_string() && result["facts"]["effect"].is_string());

    sharing.tui.wait_for("nightly");
    let started = sharing.events("call_started").pop().unwrap();
    assert_eq!((&started["caller"], &started["action"]), (&json!("nightly"), &json!("click")));
    assert_eq!(started["grant"], sharing.events("granted")[0]["seq"]);
    sharing.agent.run(&["replay", "--verify"]).ok();

    let stale = tool(&sharing.agent, &args);
    assert_eq!((stale.status, &stale.json()["error"]), (1, &json!("STALE_STATE")));
    assert_eq!(stale.json()["facts"]["error"]["retry"], "reobserve");
}

#[test]
fn list_and_describe_say_what_is_allowed_and_why_not() {
    let sharing = Sharing::start();
    let agent = &sharing.agent;
    let tools = tool(agent, &["list", "--json"]).json();
    let named =
        |name: &str| tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap();
    assert_eq!(named("click")["allowed"], true);
    assert!(named("call")["allowed"] == false && named("call")["reason"].is_string());
    assert!(
        tool(agent, &["list"])
            .ok()
            .lines()
            .any(|line| line.starts_with("click") && line.contains("allowed"))
    );

    let click = tool(agent, &["describe", "--name", "click", "--json"]).json();
    assert!(click["schema"]["properties"]["frame_id"].is_object());
    let unknown = tool(agent, &["describe", "--name", "clack"]);
    assert!(unknown.status == 1 && unknown.stderr.contains("tool list"), "{unknown:?}");
    let unknown = call(agent, "clack", &json!({}));
    assert!(unknown.status == 1 && unknown.stderr.contains("tool list"), "{unknown:?}");
}

#[test]
fn a_saved_screenshot_is_for_its_owner_alone() {
    let sharing = Sharing::start();
    let file = sharing.agent.workspace().join("screen.png");
    tool(&sharing.agent, &["call", "--name", "observe", "--image", file.to_str().unwrap()]).ok();
    assert!(Screenshot::from_png(&std::fs::read(&file).unwrap()).find(MAGENTA).is_some());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn json_on_stdin_keeps_nesting_backslashes_spaces_and_any_script() {
    let sharing = Sharing::start();
    let text = r#"C:\a  b\\ "é" 你好"#;
    let batch = json!({"frame_id": sharing.window(), "steps": [{"action": "type", "text": text, "delivery": "foreground"}]});
    let saved_on_windows = format!("\u{feff}{batch:#}\n").replace('\n', "\r\n");
    let args = ["computer", "tool", "call", "--name", "batch", "--arguments-json", "-"];
    sharing.agent.run_with_stdin(&args, saved_on_windows).ok();
    sharing.probe.wait_for_text(text);
}
