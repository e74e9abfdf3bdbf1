use crate::documents::pdf;
use crate::steps::*;
use crate::task::{Task, same};

const PAGES: [[u8; 3]; 5] = [[255, 0, 0], [0, 255, 0], [255, 0, 255], [0, 255, 255], [255, 255, 0]];

pub const TASKS: &[Task] = &[Task {
    name: "evince-go-to-page",
    instruction: "Show me page 3 of the colour chart.",
    set_up: |stage| stage.evince("chart.pdf", &pdf(&PAGES)),
    changes: &[],
    // The page field can say 3 while another page shows, so the screen decides.
    check: |stage| {
        let screen = stage.desktop.screenshot().rgb;
        let area = |page: &usize| screen.iter().filter(|it| **it == PAGES[page - 1]).count();
        same((1..=PAGES.len()).rev().max_by_key(area), Some(3))
    },
    solve: |solver| {
        solver.look("evince", ("entry", "1"));
        solver.batch([set(solver.index("= \"1\""), "3"), key("enter")]);
    },
}];
