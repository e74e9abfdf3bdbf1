//! Many processes on one log, racing the kill switch.

use super::{dawdle, random, setting};
use crate::consent::{Stage, observe};
use agent_rigs::agent::{Signal, Tui};
use agent_rigs::provider::Reply;
use agent_rigs::wait::wait_until;
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;

const PROCESSES: usize = 16;

/// Checks the rule that `--verify` checks, by another route. Gives the number of calls.
fn check_session(events: &[Value]) -> usize {
    let (mut grant, mut open) = (None, BTreeMap::new());
    for event in events {
        match event["type"].as_str().unwrap() {
            "granted" => grant = Some(&event["seq"]),
            "revoked" => grant = None,
            "call_started" => {
                assert_eq!(Some(&event["grant"]), grant, "{event} started outside its grant");
                open.insert(event["seq"].as_u64(), true);
            }
            "call_finished" => assert_eq!(open.insert(event["call"].as_u64(), false), Some(true)),
            _ => {}
        }
    }
    assert!(!open.values().any(|open| *open), "a call has no result");
    open.len()
}

#[test]
fn no_call_starts_after_its_revocation_and_nobody_hangs() {
    let (mut random, rounds) = (random(), setting("SOAK_ROUNDS", 20).div_ceil(50));
    let stage = Stage::new("");
    stage.puppet.always(|request| match request.offers("computer") {
        true => Reply::call("computer", observe()),
        false => Reply::text("I have no access."),
    });
    let mut tuis: Vec<Tui> = (0..PROCESSES).map(|_| stage.agent.tui(&[])).collect();
    let mut stopped_mid_write = 0;
    for _ in 0..rounds {
        tuis.iter_mut().for_each(|tui| tui.computer_on(""));
        let requests = stage.puppet.requests().len();
        let (late, early) = tuis.split_first_mut().unwrap();
        late.say("/computer on");
        early.iter_mut().for_each(|tui| tui.say("Go."));
        wait_until("calls to flow", || stage.puppet.requests().len() > requests + 2 * PROCESSES);

        let frozen = &mut early[random.usize(..early.len())];
        dawdle(&mut random, Duration::from_millis(100));
        frozen.signal(Signal::STOP);
        let stopped = std::thread::scope(|scope| {
            let stopping = scope.spawn(|| stage.agent.run(&["computer", "stop"]));
            // This grant lands on either side of the kill switch, or its prompt is withdrawn.
            late.keys("\t\r");
            stopping.join().unwrap()
        });
        assert!(stopped.stderr.contains(&frozen.session()), "{stopped:?}");
        stopped_mid_write += usize::from(stopped.stderr.contains("could not be saved"));
        frozen.signal(Signal::CONT);
        for tui in early {
            tui.wait_idle();
            tui.wait_until("access to end", |_| !tui.footer().contains("computer o"));
        }
    }
    let sessions: Vec<String> = tuis.iter().map(Tui::session).collect();
    tuis.iter_mut().for_each(Tui::quit);
    let calls: usize = sessions.iter().map(|id| check_session(&stage.agent.events_of(id))).sum();
    stage.verify();
    println!("{rounds} rounds, {calls} calls, {stopped_mid_write} stops in the middle of a write");
    assert!(calls >= PROCESSES);
}
