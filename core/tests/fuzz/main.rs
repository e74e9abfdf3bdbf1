//! Seeded fuzzing of what a caller writes. `tests/soak/run` has the long run.

mod arguments;
mod chords;
mod flows;
mod mutations;
mod rules;
mod tables;

use fastrand::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const USUAL_CASES: u64 = 2000;

/// Runs cases from `FUZZ_SEED` on, for at least `FUZZ_SECONDS`. `case` says whether its input was
/// accepted, since a fuzzer whose inputs are all refused at the door checks little.
fn fuzz(case: impl Fn(&mut Rng) -> bool) {
    let setting = |name| std::env::var(name).map_or(0, |value| value.parse::<u64>().unwrap());
    let (first, seconds, start) = (setting("FUZZ_SEED"), setting("FUZZ_SECONDS"), Instant::now());
    let (mut cases, mut accepted) = (0, 0);
    while cases < USUAL_CASES || start.elapsed().as_secs() < seconds {
        let seed = first + cases;
        let outcome = catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed))));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("FUZZ_SEED={seed} fails")));
        cases += 1;
    }
    println!("fuzzed: seed {first}, {cases} cases, {accepted} accepted");
    assert!((cases / 10..cases * 9 / 10).contains(&accepted));
}

#[track_caller]
fn assert_short_inert_line(text: &str) {
    assert!(!text.is_empty() && text.len() < 2000, "{text:?}");
    assert!(!text.contains('\n') && agent_core::text::inert(text) == text, "{text:?}");
}
