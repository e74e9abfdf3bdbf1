//! The counts for one toolkit, and the report.

use crate::judge::Verdict::{self, *};
use crate::layout::scale_of;
use std::collections::BTreeMap;

const COLUMNS: [(Verdict, &str); 6] = [
    (Right, "Right"),
    (WrongTarget, "Wrong target"),
    (FalseSuccess, "False success"),
    (FalseFailure, "False failure"),
    (RightlyRefused, "Rightly refused"),
    (NeedlesslyRefused, "Refused, though possible"),
];

#[derive(Default)]
pub struct Tally {
    pub toolkit: &'static str,
    pub layouts: usize,
    counts: BTreeMap<Verdict, usize>,
}

impl Tally {
    pub fn of(toolkit: &'static str) -> Self {
        Self { toolkit, ..Self::default() }
    }

    /// A fault is printed at once, since a whole run takes long.
    pub fn count(&mut self, verdict: Verdict, seed: u64, story: String) {
        *self.counts.entry(verdict).or_default() += 1;
        if !matches!(verdict, Right | RightlyRefused) {
            let (toolkit, scale) = (self.toolkit, scale_of(seed));
            println!(
                "{verdict:?} in {toolkit}, seed {seed}, scale {scale}: {story}\n    \
                 make aim ARGS='--toolkit {toolkit} --seeds {seed}..{} --verbose'",
                seed + 1
            );
        }
    }

    pub fn inputs(&self) -> usize {
        self.counts.values().sum()
    }

    fn number(&self, verdict: Verdict) -> usize {
        self.counts.get(&verdict).copied().unwrap_or_default()
    }

    fn print(&self) {
        let numbers = COLUMNS.map(|(verdict, _)| self.number(verdict).to_string()).join(" | ");
        println!("| {} | {} | {} | {numbers} |", self.toolkit, self.layouts, self.inputs());
    }
}

/// Prints the table, and says whether the product passed.
pub fn report(tallies: &[Tally]) -> bool {
    let mut all = Tally::of("all");
    println!("\n| Toolkit | Layouts | Inputs | {} |", COLUMNS.map(|(_, title)| title).join(" | "));
    println!("{}|", "|---".repeat(COLUMNS.len() + 3));
    for tally in tallies {
        tally.print();
        all.layouts += tally.layouts;
        tally.counts.iter().for_each(|(it, count)| *all.counts.entry(*it).or_default() += count);
    }
    all.print();
    let is_rare = |verdict| all.number(verdict) <= all.inputs().div_ceil(100);
    all.number(WrongTarget) + all.number(FalseSuccess) == 0
        && is_rare(NeedlesslyRefused)
        && is_rare(FalseFailure)
        && tallies.iter().all(|tally| tally.number(Right) > 0)
}
