//! `/computer on`, and what becomes of it across sessions.

use super::{Stage, click, observe};
use agent_rigs::provider::{Api, Provider, Reply};
use serde_json::json;

#[test]
fn nothing_is_offered_or_run_until_the_person_confirms() {
    let stage = Stage::new("");
    let mut tui = stage.agent.tui(&[]);
    assert!(!stage.puppet.request(&mut tui).offers("computer"));
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");

    tui.say("/computer on");
    tui.wait_for_prompt();
    for warning in ["signed-in", "model's provider", "not asked before each", "launch commands"] {
        assert!(tui.shows(warning), "the prompt does not say {warning:?}");
    }
    tui.cancel();
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");

    let requests = stage.puppet.requests().len();
    tui.computer_on("");
    assert_eq!(stage.puppet.requests().len(), requests, "a grant starts no turn");
    let request = stage.puppet.request(&mut tui);
    assert!(request.offers("computer") && request.notice().contains("are on"));
    let frame = stage.observe(&mut tui);
    stage.puppet.call(&mut tui, "computer", click(&frame)).ok();
    stage.probe.wait_for("clicked", 1);

    let events = stage.agent.events();
    let granted = events.iter().find(|event| event["type"] == "granted").unwrap();
    let started: Vec<_> = events.iter().filter(|event| event["type"] == "call_started").collect();
    assert_eq!(started.len(), 2);
    assert!(started.iter().all(|call| call["grant"] == granted["seq"]));
    assert_eq!(stage.story(&tui.session(), &["call_refused"], &[]).len(), 2);
    stage.verify();
}

#[test]
fn each_session_keeps_its_choice_and_new_ones_take_the_default() {
    let stage = Stage::new("");
    let mut tui = stage.granted();
    let first = tui.session();

    tui.say("/new");
    tui.wait_until("a new session", |_| tui.session() != first);
    tui.wait_for_footer("computer on");
    let second = tui.session();
    tui.computer_off();

    tui.say(&format!("/resume {first}"));
    tui.wait_for_footer("computer on");
    assert_eq!(stage.try_to_observe(&mut tui), "ok");

    let elsewhere = stage.agent.run(&["run", "--resume", &first, "hello"]);
    assert_eq!(elsewhere.status, 1);
    assert!(elsewhere.stderr.contains("open in another agent"), "{elsewhere:?}");
    assert_eq!(stage.try_to_observe(&mut stage.agent.tui(&[])), "NOT_AUTHORIZED");
    tui.quit();

    assert_eq!(
        stage.consent_story(&first),
        ["granted command", "revoked session_ended", "granted resumed", "revoked session_ended"]
    );
    assert_eq!(stage.consent_story(&second), ["granted default", "revoked person"]);
    stage.verify();
}

#[test]
fn a_headless_run_holds_nothing_whatever_is_saved_or_set() {
    let stage =
        Stage::new("[computer]\nenabled = true\nunattended = true\n[shell]\nmode = 'local'");
    let mut tui = stage.granted();
    let session = tui.session();
    tui.quit();

    let provider = Provider::start(Api::Anthropic);
    let agent = stage.agent.clone().config(provider.profile("scripted"));
    for resume in [&[][..], &["--resume", &session]] {
        let calls =
            Reply::call("computer", observe()).and_call("shell", json!({"command": "true"}));
        provider.script([calls, Reply::text("Done.")]);
        agent.run(&[&["run", "--profile", "scripted"], resume, &["go"]].concat()).ok();
        let request = provider.last_request();
        assert!(!request.offers("computer") && !request.offers("shell"));
        let codes: Vec<_> = request.results.iter().map(|result| result.code()).collect();
        assert_eq!(codes, [Some("NOT_AUTHORIZED"); 2]);
    }
    assert_eq!(stage.story(&session, &["call_started", "call_refused"], &[]), ["call_refused"; 2]);
}

#[test]
fn a_bar_refuses_even_a_saved_default() {
    let stage = Stage::new("");
    stage.granted().quit();
    let disabled = stage.agent.clone().config("[profiles.off.computer]\nenabled = false");
    for (args, cause) in
        [(&["--no-tools"][..], "--no-tools"), (&["--profile", "off"], "enabled is false")]
    {
        let mut tui = disabled.tui(args);
        tui.say("/computer on");
        tui.wait_for("Refused");
        let refusal = stage.observe(&mut tui);
        assert_eq!(refusal.code(), Some("NOT_AUTHORIZED"));
        assert!(refusal.text.contains(cause), "{refusal:?}");
        assert_eq!(stage.consent_story(&tui.session()), [""; 0]);
    }
}

#[test]
fn a_broken_config_or_log_leaves_access_off_and_the_tui_usable() {
    for (file, says) in [("config.toml", "line 1"), ("log.redb", "damaged")] {
        let stage = Stage::new("");
        stage.granted().quit();
        let path = stage.agent.home().join(file);
        let broken = "[not what belongs here".repeat(500);
        std::fs::write(&path, &broken).unwrap();
        let mut tui = stage.agent.tui(&[]);
        tui.wait_for(says);
        assert!(!tui.footer().contains("computer on"));
        tui.quit();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), broken, "the file is kept");
    }
}

#[test]
fn a_failed_connection_is_a_warning_and_keeps_the_saved_choice() {
    let stage = Stage::new("");
    stage.granted().quit();
    let mut tui = stage.agent.clone().env("DISPLAY", "").tui(&[]);
    tui.wait_for("the connection failed");
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    let session = tui.session();
    tui.quit();
    stage.agent.tui(&["--resume", &session]).wait_for_footer("computer on");
}

#[test]
fn a_timed_grant_ends_on_time_and_stays_ended() {
    let stage = Stage::new("[computer]\nenabled = true");
    let mut tui = stage.agent.tui(&[]);
    tui.say("/computer on --for 1s");
    tui.confirm();
    tui.wait_for("its time ran out");
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    let session = tui.session();
    tui.quit();
    let mut tui = stage.agent.tui(&["--resume", &session]);
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    assert_eq!(stage.consent_story(&session), ["granted command", "revoked expired"]);
}

#[test]
fn plan_mode_ends_the_grant_and_leaving_it_does_not_reconnect() {
    let stage = Stage::new("");
    let mut tui = stage.granted();
    tui.say("/plan");
    tui.wait_until("access to end", |_| !tui.footer().contains("computer o"));
    tui.say("/computer on");
    tui.wait_for("Refused: plan mode");
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    tui.say("/plan");
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    let session = tui.session();
    tui.quit();
    stage.agent.tui(&["--resume", &session]).wait_for_footer("computer on");
}
