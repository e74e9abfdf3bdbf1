//! SIGKILL in the middle of real sessions.

use super::{Board, dawdle, random, setting};
use crate::consent::Stage;
use agent_rigs::provider::Reply;
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Each session is killed and resumed this often before a new one begins.
const KILLS_PER_SESSION: u64 = 5;
/// A home's log is verified after every kill, so a long run moves to a new home now and then.
const KILLS_PER_HOME: u64 = 50;

/// The processes whose `HOME` is this test's, which every helper inherits.
fn processes_of(stage: &Stage) -> usize {
    let mark = format!("HOME={}\0", stage.agent.user_home().display());
    let environments =
        fs::read_dir("/proc").unwrap().flatten().map(|it| fs::read(it.path().join("environ")));
    environments.flatten().filter(|bytes| String::from_utf8_lossy(bytes).contains(&mark)).count()
}

#[test]
fn a_killed_session_repeats_nothing_verifies_resumes_and_leaves_no_helper() {
    let (mut random, rounds) = (random(), setting("SOAK_ROUNDS", 20));
    let (mut presses, mut uncertain) = (0, 0);
    for first in (0..rounds).step_by(KILLS_PER_HOME as usize) {
        let stage =
            Stage::new("[computer]\nenabled = true\nunattended = true\n[shell]\nmode = 'local'");
        let board = Board::of(&stage);
        let (mut play, needs_job) = (board.player(), Arc::new(AtomicBool::new(false)));
        let wanted = Arc::clone(&needs_job);
        stage.puppet.always(move |request| match wanted.swap(false, Ordering::SeqCst) {
            true => Reply::call("shell", json!({"command": "setsid sleep 600 &"})),
            false => play(request),
        });

        let mut sessions: Vec<String> = Vec::new();
        for round in first..rounds.min(first + KILLS_PER_HOME) {
            let mut tui = match sessions.last().filter(|_| round % KILLS_PER_SESSION != 0) {
                Some(session) => stage.agent.tui(&["--resume", session]),
                None => stage.agent.tui(&[]),
            };
            if sessions.last() != Some(&tui.session()) {
                sessions.push(tui.session());
            }
            uncertain += usize::from(
                stage
                    .consent_story(&tui.session())
                    .last()
                    .is_some_and(|it| it.ends_with("uncertain")),
            );
            tui.computer_on("");
            let before = stage.probe.events("press").len();
            needs_job.store(true, Ordering::SeqCst);
            tui.say("Go.");
            // One kill in four falls anywhere in the start of the turn, the others among the clicks.
            if random.u8(..4) > 0 {
                stage.probe.wait_for("press", before + 1);
            }
            dawdle(&mut random, Duration::from_millis(200));
            tui.kill();
            wait_until("every helper to end", || processes_of(&stage) == 0);
            // A kill between press and release leaves the button down.
            stage.desktop.run("xdotool", &["mouseup", "1"]);
            stage.verify();
        }
        presses += board.check_presses(&stage, &sessions);
    }
    println!("{rounds} kills, {presses} presses, {uncertain} resumed as uncertain");
    assert!(presses > 0);
}
