//! The tasks. The first of each app is in the sample that `cargo test` runs.

mod across;
mod calc;
mod chromium;
mod evince;
mod firefox;
mod gimp;
mod impress;
mod inkscape;
mod kate;
mod terminal;
mod thunar;
mod thunderbird;
mod vlc;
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
    firefox::TASKS,
    thunderbird::TASKS,
    terminal::TASKS,
    inkscape::TASKS,
    vlc::TASKS,
    across::TASKS,
];
