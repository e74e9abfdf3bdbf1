//! The tasks. The first of each app is in the sample that `cargo test` runs.

mod across;
mod calc;
mod chromium;
mod evince;
mod gimp;
mod impress;
mod kate;
mod thunar;
mod writer;

use crate::task::Task;

pub const BY_APP: &[&[Task]] = &[
    calc::TASKS,
    writer::TASKS,
    impress::TASKS,
    kate::TASKS,
    thunar::TASKS,
    gimp::TASKS,
    evince::TASKS,
    chromium::TASKS,
    across::TASKS,
];
