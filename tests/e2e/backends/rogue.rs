//! A component that misbehaves fails its call, reaches nothing, and leaves the session alive.

use super::components::component;
use super::{Granted, assert_says};
use agent_rigs::agent::Agent;
use agent_rigs::cua::FakeDriver;
use agent_rigs::desktop::{Desktop, Probe};
use serde_json::{Value, json};

fn with_rogue(agent: Agent, settings: &str) -> Agent {
    agent.run(&["plugin", "install", &component("rogue"), "--yes"]).ok();
    agent.config(format!("[computer]\nbackend = \"rogue\"\n{settings}"))
}

/// A desktop with a window under the point that the rogue clicks.
fn target() -> (Desktop, Probe) {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--name", "target", "--at", "50,50", "--size", "500x400"]);
    (desktop, probe)
}

fn click_in_a_fresh_frame(session: &mut Granted, observed: Value) -> String {
    let frame = session.computer(observed).frame_id().to_owned();
    session.computer(json!({"action": "click", "frame_id": frame, "x": 5, "y": 5})).text
}

#[test]
fn each_misdeed_fails_its_call_and_nothing_reaches_the_desktop() {
    let (desktop, probe) = target();
    let pointer = desktop.pointer();
    let agent = with_rogue(crate::agent().envs(desktop.env()), "");
    let fake = FakeDriver::install(&agent, json!({}));
    let mut session = Granted::start(agent, "");
    for (deed, code, cause) in [
        ("click", "NOT_AUTHORIZED", "does not allow"),
        ("undeclared-import", "NOT_AUTHORIZED", "the import `apps`"),
        ("undeclared-tool", "NOT_AUTHORIZED", "`get_screen_size`"),
        ("misdeclared-tool", "NOT_AUTHORIZED", "does not allow"),
        ("forbidden-tool", "NOT_AUTHORIZED", "run_script"),
        ("allocate", "INTERNAL", "256 MiB"),
        ("hoard", "INTERNAL", "16 images"),
        ("recurse", "INTERNAL", "crashed"),
        ("panic", "INTERNAL", "on purpose"),
    ] {
        let result = session.own_tool(deed, json!({}));
        assert_says(&result.text, &format!("code={code} action_sent=false"));
        assert_says(&result.text, cause);
    }
    let seen = session.own_tool("look-around", json!({}));
    assert_says(seen.ok(), "files=false sockets=false variables=0");
    assert_eq!((desktop.pointer(), probe.events("press").len()), (pointer, 0));
    assert!(fake.starts().is_empty() && session.revocations().is_empty());
}

#[test]
fn spinning_and_sleeping_run_out_of_time() {
    let desktop = Desktop::x11(320, 240);
    let agent = with_rogue(crate::agent().envs(desktop.env()), "timeout_seconds = 3");
    // Compiling is not what is timed here.
    agent.run(&["computer", "status"]).ok();
    let mut session = Granted::start(agent, "");
    for deed in ["spin", "sleep"] {
        assert_says(&session.own_tool(deed, json!({})).text, "code=TIMEOUT action_sent=false");
    }
    assert_says(session.own_tool("nothing", json!({})).ok(), "all is well");
}

#[test]
fn escape_stops_a_spin_and_a_spinning_probe_is_not_ready() {
    let desktop = Desktop::x11(320, 240);
    let agent = with_rogue(crate::agent().envs(desktop.env()), "timeout_seconds = 600");
    let probed = agent.clone().env("ROGUE", "probe:spin").run(&["computer", "status"]);
    assert_says(probed.ok(), "ran out of time");

    let mut session = Granted::start(agent, "");
    let Granted { tui, puppet, agent } = &mut session;
    puppet.send(tui, "computer", json!({"action": "call", "tool": "spin"}));
    agent_rigs::wait::wait_until("the call", || {
        agent.events().iter().any(|event| event["type"] == "call_started")
    });
    puppet.interrupt(tui);
    assert_says(&puppet.result_next_turn(tui).text, "CONTROL_STOPPED");
    assert_says(session.own_tool("nothing", json!({})).ok(), "all is well");
}

#[test]
fn a_trap_after_input_is_uncertain_whatever_the_plugin_meant_to_say() {
    let (desktop, probe) = target();
    let agent = crate::agent().envs(desktop.env()).env("ROGUE", "act:click act:panic");
    let mut session = Granted::start(with_rogue(agent, ""), "");
    let result = click_in_a_fresh_frame(&mut session, json!({"action": "observe"}));
    assert_says(&result, "code=INTERNAL action_sent=true retry=never");
    probe.wait_for("press", 1);
    assert_eq!(session.revocations(), ["uncertain"]);
}

#[test]
fn under_a_grant_for_one_app_an_import_that_cannot_keep_to_it_is_refused() {
    let (desktop, _probe) = target();
    let agent = crate::agent().envs(desktop.env()).env("ROGUE", "capture:list-windows");
    let fake = FakeDriver::install(&agent, json!({}));
    let agent = with_rogue(agent, "");
    let mut narrowed = Granted::start(agent.clone(), "--app target");
    narrowed.computer(json!({"action": "observe", "app": "target", "show": "image"})).ok();
    assert!(fake.starts().is_empty());

    narrowed.puppet.finish(&mut narrowed.tui);
    narrowed.tui.computer_off();
    narrowed.tui.computer_on("");
    narrowed.computer(json!({"action": "observe", "app": "target", "show": "image"})).ok();
    assert!(!fake.calls("list_windows").is_empty());
}
