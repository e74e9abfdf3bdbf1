//! Many processes on one log, with their grants and calls racing the kill switch.

use super::{check_calls, dawdle, seed, setting};
use crate::consent::Stage;
use agent_rigs::agent::{Signal, Tui, key};
use agent_rigs::provider::Reply;
use agent_rigs::wait::wait_until;
use fastrand::Rng;
use serde_json::json;
use std::collections::HashSet;
use std::thread;
use std::time::Duration;

const PROCESSES: usize = 16;
/// These confirm a grant while the kill switch runs. The others are in the middle of a turn.
const LATE: usize = 3;

/// Says whether the frozen process held the log's lock, so that the stop could not be saved.
fn race(stage: &Stage, tuis: &mut [Tui], random: &mut Rng) -> bool {
    thread::scope(|scope| tuis.iter_mut().for_each(|tui| _ = scope.spawn(|| tui.computer_on(""))));
    let requests = stage.puppet.requests().len();
    let (late, early) = tuis.split_at_mut(LATE);
    late.iter_mut().for_each(|tui| tui.say("/computer on"));
    // Every turn starts before any calls, or one could lose the log to the rest for too long.
    let call = Reply::call("computer", json!({"action": "windows"}));
    stage.puppet.script(vec![call.stall(); early.len()]);
    early.iter_mut().for_each(|tui| tui.say("Go."));
    early.iter().for_each(|tui| _ = tui.wait_for("Esc to cancel"));
    late.iter().for_each(|tui| _ = tui.wait_for_prompt());
    stage.puppet.wait_for_request(requests + early.len());
    stage.puppet.release();
    wait_until("calls to flow", || stage.puppet.requests().len() > requests + 2 * PROCESSES);

    let frozen = &mut early[random.usize(..early.len())];
    dawdle(random, Duration::from_millis(100));
    frozen.signal(Signal::STOP);
    let stopped = thread::scope(|scope| {
        let stopping = scope.spawn(|| stage.agent.run(&["computer", "stop"]));
        for tui in late.iter_mut() {
            // The grant lands on either side of the kill switch, or its prompt is withdrawn.
            dawdle(random, Duration::from_millis(100));
            tui.keys(&[key::TAB, key::ENTER].concat());
        }
        stopping.join().unwrap()
    });
    assert!(stopped.status == 1 && stopped.stderr.contains(&frozen.session()), "{stopped:?}");
    frozen.signal(Signal::CONT);
    for tui in early {
        tui.wait_idle();
        tui.wait_until("access to end", |_| !tui.footer().contains("computer o"));
    }
    late.iter().for_each(|tui| _ = tui.wait_gone("Enter c"));
    stopped.stderr.contains("could not be saved")
}

#[test]
fn no_call_starts_after_its_revocation_nothing_is_lost_and_nobody_hangs() {
    let (mut random, rounds) = (Rng::with_seed(seed()), setting("SOAK_ROUNDS", 1) as usize);
    let stage = Stage::new("");
    stage.puppet.always(|request| match request.offers("computer") {
        true => Reply::call("computer", json!({"action": "windows"})),
        false => Reply::text("I have no access."),
    });
    let (mut calls, mut unsaved, mut recorded) = (0, 0, HashSet::new());
    // New sessions now and then, since each request repeats its session's history.
    for rounds in Vec::from_iter(0..rounds).chunks(4).map(<[_]>::len) {
        let mut tuis: Vec<Tui> = (0..PROCESSES).map(|_| stage.agent.tui(&[])).collect();
        unsaved += (0..rounds).filter(|_| race(&stage, &mut tuis, &mut random)).count();
        let sessions: Vec<String> = tuis.iter().map(Tui::session).collect();
        tuis.iter_mut().for_each(Tui::quit);
        for (number, id) in sessions.iter().enumerate() {
            let events = stage.agent.events_of(id);
            let count = |name: &str, is: &str| events.iter().filter(|it| it[name] == is).count();
            assert!(count("type", "switched_on") >= rounds, "{id} lost a grant");
            if number >= LATE {
                assert_eq!(count("type", "user_message"), rounds, "{id} lost a message");
                assert!(count("reason", "kill_switch") >= rounds, "{id} lost a revocation");
            }
            calls += check_calls(&events);
            recorded
                .extend(events.iter().filter_map(|it| it["tool_call"].as_str()).map(String::from));
        }
    }
    for request in stage.puppet.requests() {
        let told = request.results.last().filter(|result| !result.is_error);
        assert!(told.is_none_or(|result| recorded.contains(&result.id)), "{told:?} is lost");
    }
    stage.verify();
    println!("seed {}: {rounds} rounds, {calls} calls, {unsaved} frozen in a write", seed());
    assert!(calls >= PROCESSES);
}
