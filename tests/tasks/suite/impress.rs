use crate::documents::{presentation, slides};
use crate::steps::*;
use crate::task::{Task, same};

const FILE: &str = "tour.fodp";

pub const TASKS: &[Task] = &[Task {
    name: "impress-move-slide",
    instruction: "Move the second slide of the tour to the end, and save the presentation.",
    set_up: |stage| stage.office(FILE, &presentation(&["Harbour", "Castle", "Market", "Station"])),
    changes: &[FILE],
    check: |stage| same(slides(&stage.text(FILE)?)?, ["Harbour", "Market", "Station", "Castle"]),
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
}];
