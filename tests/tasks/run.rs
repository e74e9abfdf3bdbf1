//! Running tasks with their reference solutions, each time on a fresh desktop.

use crate::options::Options;
use crate::solver::{Cost, Solver};
use crate::stage::Stage;
use crate::task::{Task, Verdict};
use crate::{flows, report};
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

pub struct Attempt {
    pub task: &'static Task,
    pub round: usize,
    pub verdict: Verdict,
    pub cost: Cost,
    pub transcript: String,
    /// What the person was asked about.
    pub prompts: Vec<String>,
    /// The screen after a failure, as a PNG.
    pub screen: Option<Vec<u8>>,
}

pub fn all(tasks: &[&'static Task], options: &Options) -> Vec<Attempt> {
    if options.busy {
        occupy_every_core();
    }
    let rounds = 1..=options.rounds.get();
    let queue = Mutex::new(rounds.flat_map(|round| tasks.iter().map(move |task| (*task, round))));
    let work = || {
        let next = std::iter::from_fn(|| queue.lock().unwrap().next());
        let attempts = next.map(|(task, round)| attempt(task, round, options));
        Vec::from_iter(attempts.inspect(|it| report::announce(it, options.verbose)))
    };
    thread::scope(|scope| {
        let workers = Vec::from_iter((0..options.jobs.get()).map(|_| scope.spawn(work)));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn attempt(task: &'static Task, round: usize, options: &Options) -> Attempt {
    let (cost, transcript, prompts) = Default::default();
    let mut attempt =
        Attempt { task, round, verdict: Ok(()), cost, transcript, prompts, screen: None };
    let verdict = caught(|| {
        if let Some(folder) = &options.flows {
            attempt.transcript = fs::read_to_string(flows::file_of(task, folder)).unwrap();
            return flows::repeat(task, &attempt.transcript, &mut attempt.screen);
        }
        let mut stage = Stage::set(task, options.desktop, options.ask);
        let mut solver = Solver::ask(&mut stage, options.ask);
        let verdict = caught(|| (task.solve)(&mut solver)).and_then(|()| stage.verdict());
        (attempt.cost, attempt.transcript) = (solver.cost, solver.transcript.clone());
        if let Some(folder) = options.save_flows.as_ref().filter(|_| verdict.is_ok()) {
            fs::create_dir_all(folder).unwrap();
            fs::write(flows::file_of(task, folder), flows::portable(solver.flow()?, &stage))
                .unwrap();
        }
        attempt.prompts = solver.prompts.clone();
        attempt.screen = verdict.is_err().then(|| stage.desktop.screenshot().to_png());
        verdict
    });
    Attempt { verdict: verdict.flatten(), ..attempt }
}

fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<&str>().map(|text| text.to_string());
        text.or(panic.downcast_ref::<String>().cloned()).unwrap_or_default()
    })
}

/// Until the process ends.
fn occupy_every_core() {
    for _ in 0..thread::available_parallelism().map_or(2, usize::from) {
        thread::spawn(|| {
            loop {
                std::hint::spin_loop();
            }
        });
    }
}
