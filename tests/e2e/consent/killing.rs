//! After the kill switch, only the person can give access again.

use super::Stage;
use agent_rigs::provider::Reply;
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

#[test]
fn a_queued_command_does_not_start_while_the_kill_switch_waits_for_a_suspended_session() {
    let stage =
        Stage::new("[computer]\nenabled = true\nunattended = true\n[shell]\nmode = 'local'");
    let (mut tui, mut suspended) = (stage.agent.tui(&[]), stage.agent.tui(&[]));
    let exists = |name| stage.agent.workspace().join(name).exists();
    let reply = Reply::call("shell", json!({"command": "touch first; sleep 600"}));
    stage.puppet.reply(&mut tui, reply.and_call("shell", json!({"command": "touch second"})));
    wait_until("the first command to start", || exists("first"));
    suspended.signal(Signal::STOP);

    stage.agent.run(&["computer", "stop"]);
    assert!(tui.cancel().contains("The model asks to run commands"));
    assert_eq!(stage.puppet.result(&mut tui).code(), Some("NOT_AUTHORIZED"));
    assert!(!exists("second"));
    assert_eq!(
        stage.consent_story(&tui.session()),
        ["granted unattended_setting", "revoked kill_switch", "declined shell"]
    );
    stage.verify();
}

#[test]
fn a_session_that_is_resumed_before_the_log_has_the_stop_is_off() {
    let stage = Stage::new("");
    let mut tui = stage.granted();
    let earlier = tui.session();
    tui.say("/new");
    tui.wait_until("a new session", |_| tui.session() != earlier);
    tui.wait_for_footer("computer on");

    // All that the session gets of a kill switch that is ended while it waits for another one.
    let socket = stage.agent.home().join(format!("run/session-{}.sock", tui.session()));
    let mut socket = UnixStream::connect(socket).unwrap();
    writeln!(socket, "\"stop\"").unwrap();
    let answers: Vec<_> = BufReader::new(socket).lines().take(2).map(Result::unwrap).collect();
    assert_eq!(answers, ["\"stopped\"", "\"saved\""]);

    tui.say(&format!("/resume {earlier}"));
    tui.wait_until("the earlier session", |_| tui.session() == earlier);
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
}

#[test]
fn a_session_that_was_closed_during_the_stop_is_off_when_it_is_resumed() {
    let stage = Stage::new("");
    let mut tui = stage.granted();
    let session = tui.session();
    tui.quit();
    stage.agent.run(&["computer", "stop"]).ok();

    let mut tui = stage.agent.tui(&["--resume", &session]);
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    tui.computer_on("");
    assert_eq!(stage.try_to_observe(&mut tui), "ok");
    assert_eq!(
        stage.consent_story(&session),
        ["granted command", "revoked session_ended", "revoked kill_switch", "granted command"]
    );
    stage.verify();
}
