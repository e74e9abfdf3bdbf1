//! Crashes, races and a failing disk at seeded random points, and input past every limit.
//!
//! `SOAK_ROUNDS` makes the runs longer, and `SOAK_SEED` picks other points.

mod crashes;
mod disk;
mod effects;
pub mod limits;
mod races;

use agent_rigs::agent::Agent;
use fastrand::Rng;
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Duration;
use tempfile::TempDir;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

fn seed() -> u64 {
    setting("SOAK_SEED", 1)
}

/// Picks the moment of a fault. No outcome depends on how long this is.
fn dawdle(random: &mut Rng, most: Duration) {
    std::thread::sleep(most.mul_f64(random.f64()));
}

/// The binary behind a command such as `prlimit`, with the tests' shared cache of plugins.
fn wrapped(folder: &TempDir, wrapper: &str) -> Agent {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/e2e/faults/wrapper.sh");
    let cache = Path::new(crate::BINARY).with_file_name("test-cache");
    fs::create_dir_all(&cache).unwrap();
    symlink(cache, folder.path().join("test-cache")).unwrap();
    symlink(script, folder.path().join("agent")).unwrap();
    Agent::new(folder.path().join("agent")).envs([("WRAPPER", wrapper), ("WRAPPED", crate::BINARY)])
}

/// Checks by another route than `--verify` that each call of a closed session had a live grant,
/// and that it has exactly one result. Gives the number of calls.
fn check_calls(events: &[Value]) -> usize {
    let (mut grants, mut open) = (Vec::<&Value>::new(), BTreeMap::new());
    for event in events {
        match event["type"].as_str().unwrap() {
            "granted" => grants.push(event),
            "revoked" if event["ends"] == "desktop" => {
                grants.retain(|grant| grant["scopes"][0] == "shell");
            }
            "revoked" | "kill_switch" | "session_opened" => grants.clear(),
            "call_started" => {
                let is_live = grants.iter().any(|grant| grant["seq"] == event["grant"]);
                assert!(is_live, "{event} started outside its grant");
                open.insert(event["seq"].as_u64(), true);
            }
            "call_finished" => assert_eq!(open.insert(event["call"].as_u64(), false), Some(true)),
            _ => {}
        }
    }
    assert!(!open.values().any(|open| *open), "a call has no result");
    open.len()
}
