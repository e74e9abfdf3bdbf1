use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::desktop::Screenshot;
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
    Task {
        name: "evince-print-a-page",
        instruction: "Print only page 4 of the colour chart, to the file {files}/sample.pdf.",
        set_up: |stage| stage.evince("chart.pdf", &pdf(&PAGES)),
        changes: &["sample.pdf"],
        check: |stage| {
            let printed = String::from_utf8_lossy(&stage.bytes("sample.pdf")?).into_owned();
            same(printed.trim_end().ends_with("%%EOF"), true)?;
            same(printed.matches("/MediaBox").count(), 1)?;
            let picture = stage.desktop.home().join("sample.png");
            let arguments = ["files/sample.pdf", picture.to_str().unwrap()];
            stage.desktop.run("evince-thumbnailer", &arguments);
            let page = Screenshot::from_png(&std::fs::read(picture).unwrap());
            same(page.at(page.width / 2, page.height / 2), PAGES[3])
        },
        solve: |solver| {
            solver.look("evince", "File options");
            solver.batch([key("ctrl+p"), click("Print to File")]);
            let path = solver.path("sample.pdf");
            solver.batch([
                click(("radio button", "Pages:")),
                set(("entry", "Pages"), "4"),
                click(solver.index("/chart.pdf")),
                set(("entry", "Name"), &path),
                click(("button", "Select")),
                click(("button", "Print")),
            ]);
        },
    },
];
