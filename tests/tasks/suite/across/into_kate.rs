//! Something from another app goes into a text file.

use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::{report, spreadsheet};
use serde_json::json;

const SETTINGS: &str = "host = depot\nport = 80\n";

fn handbook() -> String {
    let page = |number: u32| match number {
        83 => "Connecting\nThe depot listens on port 7421 for orders.".into(),
        _ => format!("Section {number}\nKeep the aisles clear and the shelves labelled."),
    };
    report(&Vec::from_iter((1..=120).map(page)))
}

pub const FROM_PDF: Task = Task {
    name: "across-pdf-to-kate",
    instruction: "The handbook, {files}/handbook.pdf, says which port the depot listens on. Put \
                  that into depot.conf, which is open in Kate, and save it.",
    set_up: |stage| {
        stage.write("handbook.pdf", handbook());
        stage.kate("depot.conf", SETTINGS);
    },
    changes: &["depot.conf"],
    check: |stage| same(stage.text("depot.conf")?, SETTINGS.replace("80", "7421")),
    solve: |solver| {
        solver.call(open(&solver.path("handbook.pdf")));
        solver.act(search("listens on"));
        let port = solver.word_after("listens on port");
        solver.look("Kate", SETTINGS.trim());
        solver.batch([select(solver.index("port = 80"), "80"), write(&port), key("ctrl+s")]);
    },
};

pub const FROM_CALC: Task = Task {
    name: "across-calc-to-kate",
    instruction: "Copy the email addresses from the sheet of the choir to the end of \
                  recipients.txt, which is open in Kate, one on each line. Save it.",
    set_up: |stage| {
        let choir = ["Voice|Email", "Alto|alto@a.test", "Tenor|tenor@b.test", "Bass|bass@c.test"];
        stage.kate("recipients.txt", "organ@d.test\n");
        stage.office("choir.fods", &spreadsheet(&choir));
    },
    changes: &["recipients.txt"],
    check: |stage| {
        let all = "organ@d.test\nalto@a.test\ntenor@b.test\nbass@c.test";
        same(stage.text("recipients.txt")?.trim_end(), all)
    },
    solve: |solver| {
        solver.look("LibreOffice Calc", "A1");
        let last = with(click(("cell", "B4")), json!({"modifiers": ["shift"]}));
        solver.batch([click(("cell", "B2")), last, key("ctrl+c")]);
        solver.look("Kate", ("text area", "recipients.txt"));
        solver.batch([key("ctrl+end"), key("ctrl+v"), key("ctrl+s")]);
    },
};
