//! The footer, the gate and the log agree on a grant's end, whatever happens to the clock.

use super::Stage;
use std::fs;

/// An agent whose wall clock differs from the real one by what the file `clock` says.
fn with_a_clock_to_set() -> Stage {
    let agent = crate::agent();
    let offset = agent.write("clock", "+0");
    let agent = agent.envs([
        ("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"),
        ("FAKETIME_TIMESTAMP_FILE", offset.to_str().unwrap()),
        ("FAKETIME_NO_CACHE", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ]);
    Stage::with(agent, "")
}

fn ends_when_the_clock_moves(duration: &str, offset: &str) -> [String; 2] {
    let stage = with_a_clock_to_set();
    let mut tui = stage.agent.tui(&[]);
    tui.computer_on(&format!("--for {duration}"));
    let next = stage.agent.write("next", offset);
    fs::rename(&next, next.with_file_name("clock")).unwrap();

    tui.wait_until("access to end", |_| !tui.footer().contains("computer o"));
    assert_eq!(stage.try_to_observe(&mut tui), "NOT_AUTHORIZED");
    assert_eq!(stage.consent_story(&tui.session()), ["granted command", "revoked expired"]);
    stage.verify();
    let events = stage.agent.events();
    ["granted", "turn_ended"].map(|kind| {
        let event = events.iter().find(|event| event["type"] == kind).unwrap();
        event["time"].as_str().unwrap().to_owned()
    })
}

#[test]
fn a_grant_ends_on_time_although_the_clock_goes_back() {
    let [granted, later] = ends_when_the_clock_moves("5s", "-1h");
    assert!(later < granted, "the clock did not go back");
}

#[test]
fn a_grant_ends_when_the_clock_passes_its_time_as_it_does_in_sleep() {
    ends_when_the_clock_moves("30m", "+1h");
}
