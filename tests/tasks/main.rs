//! Real work in real apps, judged by what the apps saved. `docs/tasks.md` says how to run it.

mod apps;
mod asking;
mod files;
mod flows;
mod options;
mod platform;
mod play;
mod report;
mod run;
mod site;
mod solver;
mod stage;
mod steps;
mod suite;
mod task;

use clap::Parser;
use options::Options;
use std::process::ExitCode;

fn main() -> ExitCode {
    let options = Options::parse();
    let mut tasks = options.tasks();
    tasks.retain(|task| {
        let obstacle = options.desktop.obstacle(task);
        obstacle.inspect(|why| eprintln!("{} is left out: {why}", task.name)).is_none()
    });
    let passed = if options.list {
        tasks.iter().for_each(|task| println!("{}: test", task.name));
        true
    } else if options.desktop == platform::Platform::Confined && options.play {
        eprintln!("the confined desktop does not take --play");
        false
    } else if options.play {
        match tasks[..] {
            [task] => play::offer(task, options.desktop),
            _ => refuse("--play takes the name of one task"),
        }
    } else if (options.all || options.flows.is_some()) && tasks.is_empty() {
        refuse("no task for this desktop has that in its name")
    } else {
        let attempts = run::all(&tasks, &options);
        report::summarise(&tasks, &attempts) & (!options.ask || asking::judge(&attempts))
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn refuse(why: &str) -> bool {
    eprintln!("{why}; --list shows their names");
    false
}
