//! The benchmark. Every figure is compared within one run, and every timed action is checked.
//!
//! Arguments pick sections by name. `BENCH_ROUNDS` sets how often each thing is timed.

mod client;
mod gnome;
mod large_log;
mod long_session;
mod measure;
mod office;
mod overhead;
mod peer;
mod product;
mod shell;
mod starting;
mod stopping;
mod sway;
mod tasks;
mod watching;
mod web;

/// The end-to-end tests' tasks, with their judges.
#[path = "../e2e/computer/elements"]
#[allow(dead_code, reason = "the tests use more of these than the benchmark does")]
mod elements {
    mod page;
    pub mod tasks;
    pub mod witness;
}

use agent_rigs::agent::Agent;

const BINARY: &str = env!("CARGO_BIN_EXE_agent");

const SECTIONS: &[(&str, fn())] = &[
    ("peer", peer::run),
    ("tasks", tasks::run),
    ("office", office::steps::run),
    ("office-tasks", office::tasks::run),
    ("web", web::run),
    ("watch", watching::run),
    ("starting", starting::run),
    ("overhead", overhead::run),
    ("long-session", long_session::run),
    ("large-log", large_log::run),
    ("shell", shell::run),
    ("stopping", stopping::run),
    ("gnome", gnome::run),
    ("sway", sway::run),
];

fn agent() -> Agent {
    Agent::chosen_or(BINARY)
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|(name, _)| *name).collect();
    assert!(wanted.iter().all(|it| names.contains(&it.as_str())), "the sections are {names:?}");
    for (name, run) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}
