use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::{presentation, slides};

const FILE: &str = "tour.fodp";

fn open_tour(stage: &mut Stage) {
    stage.office(FILE, &presentation(&["Harbour", "Castle", "Market", "Station"]));
}

pub const TASKS: &[Task] = &[
    Task {
        name: "impress-move-slide",
        instruction: "Move the second slide of the tour to the end, and save the presentation.",
        set_up: open_tour,
        changes: &[FILE],
        check: |stage| {
            same(slides(&stage.text(FILE)?)?, ["Harbour", "Market", "Station", "Castle"])
        },
        solve: |solver| {
            solver.look("LibreOffice Impress", "Slide 2");
            solver.batch([
                click("Slide 2"),
                click(("menu", "Slide")),
                click("Move"),
                click("Slide to End"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "impress-retitle",
        instruction: "In the tour, change the title Market to Fish market, delete the slide about \
                      the castle, and save.",
        set_up: open_tour,
        changes: &[FILE],
        check: |stage| same(slides(&stage.text(FILE)?)?, ["Harbour", "Fish market", "Station"]),
        solve: |solver| {
            solver.look("LibreOffice Impress", "Slide 3");
            solver.batch([click("Slide 3"), until("Market")]);
            solver.batch([
                set(solver.index("= \"Market\""), "Fish market"),
                click("Slide 2"),
                until("Castle"),
                click("Delete Slide"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "impress-add-slide",
        instruction: "Add a slide with the title Museum to the tour, right after the castle, and save.",
        set_up: open_tour,
        changes: &[FILE],
        check: |stage| {
            same(slides(&stage.text(FILE)?)?, ["Harbour", "Castle", "Museum", "Market", "Station"])
        },
        solve: |solver| {
            solver.look("LibreOffice Impress", "Slide 2");
            solver.batch([
                click("Slide 2"),
                until("Castle"),
                menu("Slide > New Slide"),
                menu("Slide > Layout > Title Only"),
            ]);
            let title = solver.index("= \"Click to add Title\"");
            solver.batch([click(title), write("Museum"), key("ctrl+s")]);
        },
    },
];
