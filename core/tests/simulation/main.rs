//! Sessions on one log and on virtual time, with stops and faults in every order.
//!
//! Each seed is one schedule. `tests/soak/run sessions` has the long run.

mod log;
mod process;
mod promises;
mod surroundings;
mod world;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use world::World;

const USUAL_SCHEDULES: u64 = 3000;

/// A run in which one of these never happened has checked less than it seems to.
const MUST_HAPPEN: [&str; 29] = [
    "approved Once",
    "approved Session",
    "approved deed done",
    "declined",
    "handover done",
    "taken over",
    "lent",
    "call run",
    "step run",
    "outside call answered",
    "flow call run",
    "call under a setting's grant",
    "stop during a call",
    "stop during a commit",
    "stale commit",
    "failed commit",
    "failed commit that landed",
    "crash with an open call",
    "switch",
    "install",
    "private desktop ended",
    "granted Default",
    "granted Resumed",
    "granted Prompt",
    "revoked Expired",
    "revoked KillSwitch",
    "revoked Uncertain",
    "revoked SaveFailed",
    "revoked ConnectionFailed",
];

#[test]
fn every_schedule_keeps_the_promises() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("SOAK_SEED").unwrap_or(1);
    let count = setting("SOAK_ROUNDS").unwrap_or(USUAL_SCHEDULES);
    let (next, seen) = (AtomicU64::new(first), Mutex::new(BTreeMap::<String, u64>::new()));
    let take_seed = || Some(next.fetch_add(1, Relaxed)).filter(|seed| *seed < first + count);
    let simulate = || {
        while let Some(seed) = take_seed() {
            let mut world = World::new(seed, count == 1);
            if catch_unwind(AssertUnwindSafe(|| world.run())).is_err() {
                next.store(first + count, Relaxed);
                panic!("SOAK_SEED={seed} SOAK_ROUNDS=1 fails, and prints its story");
            }
            let mut seen = seen.lock().unwrap();
            world.seen().for_each(|what| *seen.entry(what).or_default() += 1);
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| (0..cores).for_each(|_| drop(scope.spawn(simulate))));
    let seen = seen.into_inner().unwrap();
    println!("simulated: seed {first}, {count} schedules. How many had each thing: {seen:#?}");
    for what in MUST_HAPPEN.iter().filter(|_| count >= USUAL_SCHEDULES) {
        assert!(seen.contains_key(*what), "no schedule had: {what}");
    }
}
