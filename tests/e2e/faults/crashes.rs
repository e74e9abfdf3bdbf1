//! SIGKILL in the middle of real sessions.

use super::effects::Board;
use super::{check_calls, dawdle, seed, setting};
use crate::consent::Stage;
use agent_core::{Event, SavedChoice, Seq, Time};
use agent_rigs::agent::{Tui, key};
use agent_rigs::wait::wait_until;
use agent_store::Store;
use fastrand::Rng;
use serde_json::Value;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{fs, thread};

const KILLS_PER_SESSION: u64 = 5;
/// The whole log is verified after every kill, so a long run moves to a new home now and then.
const KILLS_PER_HOME: u64 = 25;
/// Much of a round is waiting, so several homes are in use at once.
const HOMES_AT_ONCE: usize = 4;

#[derive(Debug, Default)]
struct Tally {
    kills: u64,
    calls: usize,
    presses: usize,
    commands: usize,
    resumed_as_uncertain: usize,
}

/// The processes whose `HOME` is this test's, which every helper inherits.
fn processes_of(stage: &Stage) -> usize {
    let mark = format!("HOME={}\0", stage.agent.user_home().display());
    let environments =
        fs::read_dir("/proc").unwrap().flatten().map(|it| fs::read(it.path().join("environ")));
    environments.flatten().filter(|bytes| String::from_utf8_lossy(bytes).contains(&mark)).count()
}

/// Waits until the TUI has committed its opening, and gives the session's saved choice.
fn choice_once_open(stage: &Stage, tui: &Tui, since: Time) -> SavedChoice {
    let id = tui.session().parse().unwrap();
    let store = Store::inspect(stage.agent.home()).unwrap().unwrap();
    wait_until("the session to open", || {
        let opened = store
            .read_where(id, Seq::ZERO, |_, event| matches!(event, Event::SessionOpened { .. }));
        opened.unwrap().last().is_some_and(|record| record.time >= since)
    });
    store.summary(id).unwrap().unwrap().choice
}

/// Takes a session to a random point of its life. `starting` is how long the last start took.
fn run_to_a_point(
    stage: &Stage,
    random: &mut Rng,
    session: &mut Option<String>,
    starting: &mut Duration,
) -> Tui {
    let (point, since, start) = (random.u8(..12), agent_home::now(), Instant::now());
    let mut tui = match session {
        Some(id) if point == 0 => {
            let tui = stage.agent.in_terminal(&["--resume", id], 100, 40);
            dawdle(random, *starting);
            return tui;
        }
        Some(id) => stage.agent.tui(&["--resume", id]),
        None => stage.agent.tui(&[]),
    };
    assert_eq!(*session.get_or_insert(tui.session()), tui.session(), "it was not resumed");
    let choice = choice_once_open(stage, &tui, since);
    *starting = start.elapsed();
    if point == 1 {
        tui.say("/computer on");
        tui.wait_for_prompt();
        tui.keys(&[key::TAB, key::ENTER].concat());
        dawdle(random, *starting / 2);
        return tui;
    }
    if !matches!(choice, SavedChoice::On(_)) {
        tui.computer_on("");
    }

    let requests = stage.puppet.requests().len();
    tui.say("Go.");
    // Each request follows a result, so this skips a few calls and lands anywhere in the next.
    let skipped = if point == 2 { 0 } else { random.usize(2..=6) };
    wait_until("the calls", || stage.puppet.requests().len() >= requests + skipped);
    match point {
        3 => tui.say("/computer off"),
        4 => tui.say("/quit"),
        _ => dawdle(random, Duration::from_millis(60)),
    }
    dawdle(random, Duration::from_millis(30));
    tui
}

/// Checks that input left without a result turned the session off. Gives how often that was.
fn check_uncertain(events: &[Value]) -> usize {
    let (mut count, mut is_off) = (0, false);
    for event in events {
        let is_input = |call: &Value| call["seq"] == event["call"] && call["class"] == "input";
        if event["outcome"] == "uncertain" && events.iter().any(is_input) {
            count += usize::from(!is_off && event["code"] == "INTERNAL");
            is_off = true;
        } else if event["type"] == "granted" && event["scopes"][0] != "shell" {
            assert!(!is_off || event["source"] == "command", "{event} came without the person");
            is_off = false;
        }
    }
    count
}

fn kill_in_one_home(mut random: Rng, kills: u64, tally: &Mutex<Tally>) {
    let stage =
        Stage::new("[computer]\nenabled = true\nunattended = true\n[shell]\nmode = 'local'");
    let (board, mut starting) = (Board::of(&stage), Duration::ZERO);
    stage.puppet.always(board.player(random.fork()));
    let mut sessions: Vec<Option<String>> = Vec::new();
    for kill in 0..kills {
        if kill % KILLS_PER_SESSION == 0 {
            sessions.push(None);
        }
        run_to_a_point(&stage, &mut random, sessions.last_mut().unwrap(), &mut starting).kill();
        wait_until("every helper to end", || processes_of(&stage) == 0);
        // A kill between press and release leaves the button down.
        stage.desktop.run("xdotool", &["mouseup", "1"]);
        // The next to open the log mends it. Half the time that is left to the next TUI, and the
        // check reads a copy.
        let copy = random.bool().then(crate::agent).inspect(|copy| {
            let [from, to] = [&stage.agent, copy].map(|agent| agent.home());
            fs::copy(from.join("log.redb"), to.join("log.redb")).unwrap();
            std::os::unix::fs::symlink(from.join("content"), to.join("content")).unwrap();
        });
        copy.as_ref().unwrap_or(&stage.agent).run(&["replay", "--verify"]).ok();
    }

    let (mut all, mut calls, mut uncertain) = (Vec::new(), 0, 0);
    for id in sessions.iter().flatten() {
        let mut tui = stage.agent.tui(&["--resume", id]);
        assert_eq!(tui.session(), *id, "it was not resumed");
        tui.quit();
        let events = stage.agent.events_of(id);
        calls += check_calls(&events);
        uncertain += check_uncertain(&events);
        all.extend(events);
    }
    stage.verify();
    let [presses, commands] = board.check(&stage, &all);
    let mut tally = tally.lock().unwrap();
    tally.calls += calls;
    tally.resumed_as_uncertain += uncertain;
    tally.presses += presses;
    tally.commands += commands;
    tally.kills += kills;
}

#[test]
fn a_killed_session_repeats_nothing_verifies_resumes_and_leaves_no_helper() {
    let (kills, next, total) = (setting("SOAK_ROUNDS", 20), AtomicU64::new(0), Mutex::default());
    let work = || {
        let homes = std::iter::repeat_with(|| next.fetch_add(KILLS_PER_HOME, SeqCst));
        for first in homes.take_while(|first| *first < kills) {
            let random = Rng::with_seed(seed() + first);
            kill_in_one_home(random, KILLS_PER_HOME.min(kills - first), &total);
        }
    };
    thread::scope(|scope| (0..HOMES_AT_ONCE).for_each(|_| _ = scope.spawn(work)));
    let total: Tally = total.into_inner().unwrap();
    println!("seed {}: {total:?}", seed());
    assert!(total.presses > 0);
}
