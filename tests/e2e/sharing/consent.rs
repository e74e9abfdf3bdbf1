//! When outside calls are refused, and that nothing then reaches the desktop.

use super::mcp_client::Mcp;
use super::{Sharing, call, share, tool, wait_for_sharing, with_action};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::json;

#[test]
fn with_no_session_every_command_is_refused_with_directions() {
    let agent = crate::agent().config("[computer]\nenabled = true\nunattended = true");
    for args in [&["list"][..], &["describe", "--name", "click"], &["call", "--name", "observe"]] {
        let ran = tool(&agent, args);
        assert!(
            ran.status == 3 && ran.stdout.is_empty() && ran.stderr.contains("/computer share"),
            "{ran:?}"
        );
    }
    let result = tool(&agent, &["call", "--name", "observe", "--json"]).json();
    assert_eq!((&result["ok"], &result["error"]), (&json!(false), &json!("NOT_AUTHORIZED")));
}

#[test]
fn desktop_access_and_sharing_are_each_asked_for() {
    let desktop = Desktop::x11(640, 480);
    let agent = crate::agent().envs(desktop.env());
    let mut tui = agent.tui(&["--share"]);
    tui.confirm();
    tui.wait_for_footer("computer on");
    assert_eq!(call(&agent, "observe", &json!({})).status, 3);
    tui.cancel();
    assert_eq!(call(&agent, "observe", &json!({})).status, 3);

    tui.say("/computer share");
    tui.confirm();
    wait_for_sharing(&agent, &tui);
    call(&agent, "observe", &json!({})).ok();

    let session = tui.session();
    tui.quit();
    let resumed = agent.tui(&["--resume", &session]);
    resumed.wait_for_footer("computer on");
    assert_eq!(call(&agent, "observe", &json!({})).status, 3);
}

#[test]
fn a_grant_for_one_app_binds_outside_callers_too() {
    let desktop = Desktop::x11(800, 600);
    let _apps = ["granted", "other"].map(|name| desktop.probe(&["--name", name, "--title", name]));
    let agent = crate::agent().envs(desktop.env());
    let mut tui = agent.tui(&[]);
    tui.computer_on("--app granted");
    tui.say("/computer share");
    tui.confirm();
    wait_until("sharing", || call(&agent, "windows", &json!({})).status == 0);

    let windows = call(&agent, "windows", &json!({}));
    assert!(windows.ok().contains("granted") && !windows.ok().contains("other"), "{windows:?}");
    assert_ne!(call(&agent, "observe", &json!({"app": "other"})).status, 0);
    assert!(tool(&agent, &["list"]).ok().contains("click"));
}

/// Ends sharing with `end`, then tries a click that would have worked, both ways.
fn assert_ends_sharing(end: impl FnOnce(&mut Sharing)) {
    let mut sharing = Sharing::start();
    let mut mcp = Mcp::start(&sharing.agent, "client");
    assert_eq!(mcp.call(json!({"action": "windows"}))["isError"], false);
    let click = sharing.aim();
    end(&mut sharing);
    wait_until("sharing to end", || tool(&sharing.agent, &["list"]).status == 3);

    assert_eq!(call(&sharing.agent, "click", &click).status, 3);
    let result = mcp.call(with_action("click", &click));
    assert!(
        result["isError"] == true && result.to_string().contains("/computer share"),
        "{result}"
    );
    // Events arrive in order, so once this key has, an earlier click would have too.
    sharing.desktop.run("xdotool", &["key", "a"]);
    sharing.probe.wait_for_text("a");
    assert_eq!(sharing.probe.events("press").len(), 0);
}

#[test]
fn off_ends_sharing_and_on_does_not_bring_it_back() {
    assert_ends_sharing(|sharing| {
        sharing.tui.computer_off();
        sharing.tui.computer_on("");
    });
}

#[test]
fn plan_mode_ends_sharing() {
    assert_ends_sharing(|sharing| sharing.tui.say("/plan"));
}

#[test]
fn the_kill_switch_ends_sharing() {
    assert_ends_sharing(|sharing| _ = sharing.agent.run(&["computer", "stop"]).ok());
}

#[test]
fn a_new_session_does_not_share() {
    assert_ends_sharing(|sharing| sharing.tui.say("/new"));
}

#[test]
fn a_dead_sessions_socket_shares_nothing() {
    assert_ends_sharing(|sharing| sharing.tui.kill());
}

#[test]
fn with_two_sessions_sharing_the_caller_must_pick() {
    let sharing = Sharing::start();
    let agent = &sharing.agent;
    let mut second = agent.tui(&[]);
    second.wait_for_footer("computer on");
    second.say("/computer share");
    second.confirm();
    wait_for_sharing(agent, &second);

    let ran = call(agent, "windows", &json!({}));
    assert!(
        ran.status != 0
            && ran.stderr.contains("--session")
            && ran.stderr.contains(&second.session()),
        "{ran:?}"
    );
    tool(agent, &["call", "--name", "windows", "--session", &second.session()[..8]]).ok();
    let windows = |session: &str| {
        agent.events_of(session).iter().filter(|event| event["action"] == "windows").count()
    };
    assert_eq!((windows(&sharing.tui.session()), windows(&second.session())), (0, 1));
}

#[test]
fn an_mcp_server_that_started_first_works_once_a_session_shares() {
    let desktop = Desktop::x11(640, 480);
    let agent = crate::agent().envs(desktop.env());
    let mut mcp = Mcp::start(&agent, "early");
    assert_eq!(mcp.request("tools/list", json!({}))["result"]["tools"][0]["name"], "computer");
    assert_eq!(mcp.call(json!({"action": "observe"}))["isError"], true);
    let mut tui = agent.tui(&[]);
    share(&agent, &mut tui);
    assert_eq!(mcp.call(json!({"action": "observe"}))["content"][1]["mimeType"], "image/png");
}
