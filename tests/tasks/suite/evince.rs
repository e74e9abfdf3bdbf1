use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::pdf;

const PAGES: [[u8; 3]; 5] = [[255, 0, 0], [0, 255, 0], [255, 0, 255], [0, 255, 255], [255, 255, 0]];

pub const TASKS: &[Task] = &[
    Task {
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
    },
    Task {
        name: "evince-save-a-copy",
        instruction: "Save a copy of the colour chart that is open as {files}/paint/colours.pdf.",
        set_up: |stage| {
            stage.write("paint/colours-2019.pdf", pdf(&PAGES[..2]));
            stage.evince("chart.pdf", &pdf(&PAGES));
        },
        changes: &["paint/colours.pdf"],
        check: |stage| same(stage.text("paint/colours.pdf")?, pdf(&PAGES)),
        solve: |solver| {
            solver.look("evince", "File options");
            let path = solver.path("paint/colours.pdf");
            solver.batch([
                click("File options"),
                click("Save As…"),
                set(("entry", "Name"), &path),
                click(("button", "Save")),
            ]);
        },
    },
];
