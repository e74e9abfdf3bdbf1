//! What the runner prints.

use crate::run::Attempt;
use crate::solver::Cost;
use crate::task::Task;
use std::fs;
use std::path::Path;

pub fn announce(attempt: &Attempt, verbose: bool) {
    let Attempt { task: Task { name, .. }, round, verdict, transcript, screen, .. } = attempt;
    let mut text = if verbose || verdict.is_err() { transcript.clone() } else { String::new() };
    text += &match verdict {
        Ok(()) => format!("{name}, round {round}: ok"),
        Err(why) => format!("{name}, round {round}: FAILED: {why}"),
    };
    if let Some(png) = screen {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{round}.png"));
        fs::write(&path, png).unwrap();
        text += &format!("\nThe screen is in {}", path.display());
    }
    println!("{text}");
}

/// Prints a table with the medians of the attempts that passed. Says whether all did.
pub fn summarise(tasks: &[&Task], attempts: &[Attempt]) -> bool {
    if !tasks.is_empty() {
        println!("\n| Task | Passed | Calls | Bytes | Seconds |\n|---|--:|--:|--:|--:|");
    }
    for Task { name, .. } in tasks {
        let own = Vec::from_iter(attempts.iter().filter(|it| it.task.name == *name));
        let costs = Vec::from_iter(own.iter().filter(|it| it.verdict.is_ok()).map(|it| it.cost));
        let median = |figure: fn(&Cost) -> f64, decimals: usize| {
            let mut figures = Vec::from_iter(costs.iter().map(figure));
            figures.sort_by(f64::total_cmp);
            figures.get(figures.len() / 2).map_or("".into(), |it| format!("{it:.decimals$}"))
        };
        let (calls, bytes) = (median(|it| it.calls as f64, 0), median(|it| it.bytes as f64, 0));
        let seconds = median(|it| it.time.as_secs_f64(), 1);
        println!("| `{name}` | {}/{} | {calls} | {bytes} | {seconds} |", costs.len(), own.len());
    }
    let passed = attempts.iter().filter(|it| it.verdict.is_ok()).count();
    println!("\n{passed} of {} attempts passed", attempts.len());
    passed == attempts.len()
}
