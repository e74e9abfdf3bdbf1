//! `agent mcp`.

use super::Sharing;
use super::mcp_client::Mcp;
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::path::Path;

/// Runs `galculator.py` in this mode, and checks the revision that it ends up speaking.
fn multiply_with_the_python_sdk(mode: &str, revision: &str) {
    let sharing = Sharing::start();
    let _app = sharing.desktop.spawn("galculator", &[]);
    let window = sharing.desktop.wait_for_window("galculator");

    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut python = std::process::Command::new(workspace.join("target/venv/bin/python"));
    python.arg(workspace.join("tests/e2e/sharing/galculator.py")).arg(crate::BINARY);
    let output =
        python.arg(sharing.agent.home()).arg(mode).output().expect("`make test` makes target/venv");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), revision);

    sharing.desktop.activate(window);
    sharing.desktop.run("xdotool", &["key", "ctrl+c"]);
    wait_until("galculator to give 408", || {
        let copied = sharing
            .desktop
            .command("xclip")
            .args(["-o", "-selection", "clipboard"])
            .stdout(std::process::Stdio::piped())
            .output();
        copied.unwrap().stdout == b"408"
    });

    sharing.tui.wait_for("sdk-calculator");
    let started = sharing.events("call_started");
    let clicks: Vec<&Value> = started.iter().filter(|call| call["action"] == "click").collect();
    assert!(
        clicks.len() == 6 && clicks.iter().all(|call| call["caller"] == "sdk-calculator"),
        "{clicks:?}"
    );
    assert!(sharing.agent.run(&["replay"]).ok().contains("sdk-calculator"));
    sharing.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn the_python_sdk_does_the_galculator_task_on_the_current_revision() {
    multiply_with_the_python_sdk("auto", "2026-07-28");
}

#[test]
fn the_python_sdk_does_the_galculator_task_after_a_handshake() {
    multiply_with_the_python_sdk("legacy", "2025-11-25");
}

#[test]
fn every_handshake_revision_is_spoken_and_closing_stdin_ends_the_server() {
    let agent = crate::agent();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut mcp = Mcp::spawn(&agent);
        assert_eq!(mcp.handshake("old", revision), revision);
        assert!(mcp.call(json!({"action": "observe"})).to_string().contains("/computer share"));
        mcp.child.stdin = None;
        assert!(wait_for("the server's end", || mcp.child.try_wait().unwrap()).success());
    }
}

#[test]
fn cancelling_stops_the_call_and_the_next_one_works() {
    let sharing = Sharing::start();
    let mut mcp = Mcp::start(&sharing.agent, "client");
    let id = mcp.send_call(json!({"action": "wait", "duration_ms": 10_000}));
    let wait = wait_for("the wait", || {
        sharing.events("call_started").pop().filter(|call| call["action"] == "wait")
    });
    mcp.write(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}),
    );

    assert_eq!(mcp.call(json!({"action": "observe"}))["isError"], false);
    let ended =
        sharing.events("call_finished").into_iter().find(|ended| ended["call"] == wait["seq"]);
    assert_eq!(ended.unwrap()["code"], "CONTROL_STOPPED");
}
