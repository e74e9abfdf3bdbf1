//! The runner's command line.

use crate::flows;
use crate::platform::Platform;
use crate::suite;
use crate::task::Task;
use clap::Parser;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Parser)]
#[command(name = "tasks", about = "Runs tasks in real apps with their reference solutions")]
pub struct Options {
    /// Only the tasks that have one of these in their name
    filters: Vec<String>,
    /// Choose from every task, not from the sample of one for each app
    #[arg(long)]
    pub all: bool,
    /// Where to run them
    #[arg(long, default_value = "x11")]
    pub desktop: Platform,
    /// How often to run each task
    #[arg(long, default_value = "1")]
    pub rounds: NonZeroUsize,
    /// How many tasks to run at once
    #[arg(long, default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Keep every core busy meanwhile
    #[arg(long)]
    pub busy: bool,
    /// Print the calls and results of tasks that pass, too
    #[arg(long, aliases = ["nocapture", "no-capture", "show-output"])]
    pub verbose: bool,
    /// Run with `computer.ask = "risky"`, approve each prompt, and judge which tasks asked
    #[arg(long)]
    pub ask: bool,
    /// Write each passing task's flow to this folder
    #[arg(long, value_name = "FOLDER")]
    pub save_flows: Option<PathBuf>,
    /// In place of the solutions, run the flows in this folder, on X11 at another size
    #[arg(long, value_name = "FOLDER")]
    pub flows: Option<PathBuf>,
    /// Set one task up for a model or a person, and check it when told
    #[arg(long)]
    pub play: bool,
    /// Print the tasks' names
    #[arg(long)]
    pub list: bool,
    /// Filters are whole names
    #[arg(long)]
    exact: bool,
    /// Leave out the tasks that have this in their name
    #[arg(long)]
    skip: Vec<String>,

    // `cargo test` hands the same arguments to every test binary.
    #[arg(long, hide = true)]
    ignored: bool,
    #[arg(long = "quiet", short = 'q', alias = "include-ignored", hide = true, action = clap::ArgAction::Count)]
    _flags: u8,
    #[arg(long = "test-threads", aliases = ["color", "format"], hide = true)]
    _settings: Vec<String>,
}

impl Options {
    pub fn tasks(&self) -> Vec<&'static Task> {
        let is_wanted = |task: &&Task| {
            let fits = |part: &String| match self.exact || self.play {
                true => task.name == part,
                false => task.name.contains(part),
            };
            (self.filters.is_empty() || self.filters.iter().any(fits))
                && !self.skip.iter().any(fits)
                && !self.ignored
                && self.flows.as_ref().is_none_or(|folder| flows::file_of(task, folder).exists())
        };
        let count = if self.all || self.play { usize::MAX } else { 1 };
        suite::BY_APP.iter().flat_map(|tasks| tasks.iter().take(count)).filter(is_wanted).collect()
    }
}
