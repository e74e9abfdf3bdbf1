//! Timing, and the rows of the report.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Samples(Vec<Duration>);

/// What a ratio has to reach.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

pub fn rounds() -> usize {
    std::env::var("BENCH_ROUNDS").map_or(30, |rounds| rounds.parse().expect("a whole number"))
}

impl Samples {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let value = work();
        self.push(began.elapsed());
        value
    }

    pub fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    /// In milliseconds.
    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort();
        sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
    }
}

impl FromIterator<Duration> for Samples {
    fn from_iter<T: IntoIterator<Item = Duration>>(times: T) -> Self {
        Self(times.into_iter().collect())
    }
}

impl fmt::Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = if self.median() < 5.0 { 2 } else { 1 };
        write!(f, "{:.places$} ms (p95 {:.places$})", self.median(), self.percentile(95))
    }
}

/// Starts a Markdown table of two things and their ratio.
pub fn heading(first: &str, second: &str) {
    println!("| Work | {first} | {second} | Ratio | Goal |\n|---|---|---|---|---|");
}

pub fn row(
    work: &str,
    first: impl fmt::Display,
    second: impl fmt::Display,
    ratio: f64,
    goal: Goal,
) {
    println!("| {work} | {first} | {second} | {ratio:.2} | {} |", verdict(ratio, goal));
}

pub fn verdict(ratio: f64, goal: Goal) -> String {
    let (bound, limit, met) = match goal {
        Goal::AtLeast(limit) => ("at least", limit, ratio >= limit),
        Goal::AtMost(limit) => ("at most", limit, ratio <= limit),
    };
    format!("{bound} {limit}: {}", if met { "met" } else { "MISSED" })
}

/// A row whose ratio is the first median over the second.
pub fn compare(work: &str, first: &Samples, second: &Samples, goal: Goal) {
    row(work, first, second, first.median() / second.median(), goal);
}

/// A line of `/proc/PID/status` or `smaps_rollup`, such as `VmRSS` or `Pss`, in megabytes.
pub fn megabytes(pid: u32, field: &str) -> f64 {
    let read = |file| std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    let text = read("status") + &read("smaps_rollup");
    let value = text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
    value.unwrap().trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1000.0
}

/// Of all its threads.
pub fn processor_time(pid: u32) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let lines =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
    lines.map(|line| Duration::from_nanos(line.split(' ').next().unwrap().parse().unwrap())).sum()
}
