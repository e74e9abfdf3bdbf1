//! The Windows build under Wine, which `make test-wine` runs. Its desktop is a sandbox's.

use agent_rigs::agent::Agent;
use agent_rigs::aio::Sandbox;
use agent_rigs::desktop::{MAGENTA, Screenshot};
use agent_rigs::provider::{Api, Provider, Puppet, Reply};
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::path::Path;

fn under_wine() -> Agent {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let program = target.join("x86_64-pc-windows-gnu/debug/agent.exe");
    // Debian's `wine` prints advice first, which would shift the screen.
    let start = "AGENT_HOME=Z:$AGENT_HOME exec /usr/lib/wine/wine64";
    let agent = crate::agent().behind(&format!("{start} '{}' \"$@\"", program.display()));
    // Wine would offer to download the two that are turned off here.
    let agent = agent.env("WINEDLLOVERRIDES", "mscoree,mshtml=").env("WINEDEBUG", "-all");
    agent.env("WINEPREFIX", target.join("wine"))
}

#[test]
#[ignore = "it needs Wine and the Windows build"]
fn run_uses_a_file_and_the_record_verifies() {
    let write = Reply::call("create_file", json!({"path": "notes/größe.txt", "content": "kept"}));
    let provider = Provider::start(Api::Anthropic);
    let outside = Reply::call("create_file", json!({"path": "../none.txt", "content": ""}));
    let replies = [write, outside, Reply::text("It is written.")];
    let agent = provider.script(replies).attach(under_wine());
    assert!(agent.run(&["run", "Write a note."]).ok().contains("It is written."));
    let (written, record) = (agent.workspace().join("notes/größe.txt"), agent.run(&["replay"]));
    assert_eq!(std::fs::read_to_string(written).unwrap_or_default(), "kept", "{}", record.ok());
    assert!(record.ok().contains("größe.txt"));
    assert!(record.ok().contains(r"outside the workspace, Z:\"), "{}", record.ok());
    agent.run(&["replay", "--verify"]).ok();
}

#[test]
#[ignore = "it needs Wine and the Windows build"]
fn the_tui_grants_a_click_and_another_process_stops_it() {
    let (sandbox, puppet) = (Sandbox::start(), Puppet::start());
    let probe = sandbox.desktop().probe(&[]);
    let settings = format!("[shell]\n{}\n[computer]\nbackend = 'aio'", sandbox.settings());
    let agent = puppet.attach(under_wine()).config(settings);
    let mut tui = agent.tui(&[]);
    // Wine's console garbles the screen, so the record is asked instead.
    let has = |kind: &str| agent.events().iter().any(|event| event["type"] == kind);
    tui.say("/computer on");
    tui.confirm();
    wait_until("the grant", || has("granted"));
    let seen = puppet.call(&mut tui, "computer", json!({"action": "observe"}));
    let image = Screenshot::from_png(&seen.image.as_ref().expect(&seen.text).png());
    let (x, y) = image.centre_of(MAGENTA).unwrap();
    let click = json!({"action": "click", "frame_id": seen.frame_id(), "x": x, "y": y});
    puppet.call(&mut tui, "computer", click.clone()).ok();
    probe.wait_for("clicked", 1);

    agent.run(&["computer", "stop"]).ok();
    wait_until("the stop", || has("revoked"));
    assert!(puppet.call(&mut tui, "computer", click).is_error);
    assert_eq!(probe.events("clicked").len(), 1);
    assert!(agent.events().iter().any(|event| event["reason"] == "kill_switch"));
    agent.run(&["replay", "--verify"]).ok();
}
