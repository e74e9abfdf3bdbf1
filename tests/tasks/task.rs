//! What a task is.

use crate::solver::Solver;
use crate::stage::Stage;
use std::fmt::Debug;

/// What is wrong, if anything.
pub type Verdict = Result<(), String>;

pub struct Task {
    pub name: &'static str,
    /// As a person would word it. `{files}` stands for the folder of the task's files.
    pub instruction: &'static str,
    /// Writes the files and starts the apps.
    pub set_up: fn(&mut Stage),
    /// The files that the work may make, change or remove. A change to any other fails the task.
    pub changes: &'static [&'static str],
    /// Judges all that the work could have damaged, without any of the product's code.
    pub check: fn(&Stage) -> Verdict,
    /// Knows only the instruction and what results show.
    pub solve: fn(&mut Solver),
}

pub fn same<A: PartialEq<B> + Debug, B: Debug>(found: A, wanted: B) -> Verdict {
    if found == wanted { Ok(()) } else { Err(format!("found {found:?}, wanted {wanted:?}")) }
}
