//! `off`, the kill switch and uncertain outcomes.

use super::{Stage, click, hold_a_key, observe};
use agent_rigs::agent::Tui;
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::json;

fn start_holding_a_key(stage: &Stage, tui: &mut Tui) {
    let frame = stage.observe(tui);
    stage.puppet.send(tui, "computer", hold_a_key(&frame));
    wait_until("the key to go down", || !stage.desktop.keys_down().is_empty());
}

#[test]
fn off_stops_the_running_call_and_refuses_the_next() {
    let stage = Stage::new("[computer]\nenabled = true");
    let mut tui = stage.granted();
    start_holding_a_key(&stage, &mut tui);
    tui.computer_off();
    assert_eq!(stage.desktop.keys_down(), [0; 0]);

    let request = stage.puppet.wait_for_held(&tui);
    assert_eq!(request.last_result().code(), Some("CONTROL_STOPPED"));
    assert!(!request.offers("computer") && request.notice().contains("off because the person"));
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    assert_eq!(stage.consent_story(&tui.session()), ["granted command", "revoked person"]);
    stage.verify();
}

#[test]
fn the_kill_switch_ends_every_session_and_names_one_that_does_not_answer() {
    let stage = Stage::new("");
    let mut awake = stage.granted();
    let mut frozen = stage.agent.tui(&[]);
    frozen.wait_for_footer("computer on");
    let frame = stage.observe(&mut frozen);
    frozen.signal(Signal::STOP);

    let stopped = stage.agent.run(&["computer", "stop"]);
    assert_eq!(stopped.status, 1);
    assert!(stopped.stdout.contains(&awake.session()), "{stopped:?}");
    assert!(stopped.stderr.contains(&frozen.session()), "{stopped:?}");
    assert_eq!(stage.consent_story(&frozen.session()), ["granted default", "revoked kill_switch"]);

    frozen.signal(Signal::CONT);
    let refused = stage.puppet.call(&mut frozen, "computer", click(&frame));
    assert_eq!(refused.code(), Some("NOT_AUTHORIZED"));
    assert_eq!(stage.try_to_observe(&mut awake), "NOT_AUTHORIZED");
    assert_eq!(stage.try_to_observe(&mut stage.agent.tui(&[])), "NOT_AUTHORIZED");
    assert!(stage.probe.events("press").is_empty());
    stage.verify();
}

#[test]
fn the_kill_switch_names_a_session_that_holds_a_grant_and_has_lost_its_socket() {
    let stage = Stage::new("");
    let (idle, mut holder) = (stage.agent.tui(&[]), stage.granted());
    for session in [idle.session(), holder.session()] {
        let socket = stage.agent.home().join(format!("run/session-{session}.sock"));
        std::fs::remove_file(socket).unwrap();
    }
    let stopped = stage.agent.run(&["computer", "stop"]);
    assert_eq!(stopped.status, 1);
    assert!(stopped.stderr.contains(&holder.session()), "{stopped:?}");
    assert!(!stopped.stderr.contains(&idle.session()), "{stopped:?}");
    assert_eq!(stage.consent_story(&holder.session()), ["granted command", "revoked kill_switch"]);
    assert_eq!(stage.try_to_observe(&mut holder), "NOT_AUTHORIZED");
    stage.verify();
}

#[test]
fn a_closed_stdout_neither_stops_the_kill_switch_nor_hides_its_failure() {
    let stage = Stage::new("");
    let awake = stage.granted();
    let mut frozen = stage.agent.tui(&[]);
    frozen.wait_for_footer("computer on");
    frozen.signal(Signal::STOP);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let stopped = stage.agent.command(&["computer", "stop"]).stdout(writer).output().unwrap();
    assert_eq!(stopped.status.code(), Some(1), "{stopped:?}");
    assert_eq!(stage.consent_story(&awake.session()), ["granted command", "revoked kill_switch"]);
}

#[test]
fn the_kill_switch_reaches_a_home_too_deep_for_a_socket_address() {
    let stage = Stage::new("");
    let deep = stage.agent.root().join("deep".repeat(40));
    let agent = stage.agent.clone().env("AGENT_HOME", deep);
    let tui = agent.tui(&[]);
    assert!(agent.run(&["computer", "stop"]).ok().contains(&tui.session()));
}

#[test]
fn cancelling_input_ends_the_grant_and_cancelling_a_wait_does_not() {
    let stage = Stage::new("");
    let mut tui = stage.granted();
    stage.puppet.send(&mut tui, "computer", json!({"action": "wait", "duration_ms": 10000}));
    wait_until("the wait to start", || {
        !stage.story(&tui.session(), &["call_started"], &[]).is_empty()
    });
    stage.puppet.interrupt(&mut tui);

    start_holding_a_key(&stage, &mut tui);
    stage.puppet.interrupt(&mut tui);
    tui.wait_for("uncertain");
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    assert_eq!(stage.consent_story(&tui.session()), ["granted command", "revoked uncertain"]);
    stage.agent.tui(&[]).wait_for_footer("computer on");
}

#[test]
fn input_that_a_crash_left_without_a_result_ends_the_grant_on_resume() {
    let stage = Stage::new("");
    let mut tui = stage.granted();
    start_holding_a_key(&stage, &mut tui);
    let session = tui.session();
    tui.kill();

    let mut tui = stage.agent.tui(&["--resume", &session]);
    tui.wait_for("uncertain");
    let request = stage.puppet.ask(&mut tui, "What happened?");
    assert!(request.contains("action_sent=true") && !request.offers("computer"));
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    stage.verify();
}

#[test]
fn the_model_can_give_access_up_and_cannot_take_it_back() {
    let stage = Stage::new("[computer]\nenabled = true\nunattended = true");
    let mut tui = stage.agent.tui(&[]);
    stage.observe(&mut tui).ok();
    stage.puppet.call(&mut tui, "computer", json!({"action": "stop", "reason": "all done"})).ok();
    let refused = stage.puppet.call(&mut tui, "computer", observe());
    assert_eq!((refused.code(), refused.field("retry")), (Some("NOT_AUTHORIZED"), Some("never")));
    assert_eq!(
        stage.consent_story(&tui.session()),
        ["granted unattended_setting", "revoked model_stop"]
    );
}

#[test]
fn a_stop_in_the_middle_of_a_switch_lets_no_saved_grant_come_back() {
    let stage = Stage::new("[shell]\nmode = 'local'");
    let mut tui = stage.granted();
    let first = tui.session();
    tui.say("/new");
    tui.wait_until("a new session", |_| tui.session() != first);
    // A job that must be killed keeps the clean-up going while the stop arrives.
    let stubborn = format!(
        "(trap 'trap \"\" TERM HUP; \"{}\" computer stop' TERM HUP; touch ready; \
         while :; do sleep 0.05; done) &",
        crate::BINARY
    );
    stage.puppet.send(&mut tui, "shell", json!({"command": stubborn}));
    tui.confirm();
    stage.puppet.result(&mut tui).ok();
    stage.puppet.finish(&mut tui);
    wait_until("the job to start", || stage.agent.workspace().join("ready").exists());

    tui.say(&format!("/resume {first}"));
    tui.wait_for("this session stays open");
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    assert_eq!(stage.consent_story(&first), ["granted command", "revoked session_ended"]);
}
