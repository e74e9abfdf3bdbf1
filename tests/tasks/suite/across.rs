//! Tasks that take something from one app to another.

use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::{letter, paragraphs, report, sheets, spreadsheet, texts};
use serde_json::json;

const SETTINGS: &str = "host = depot\nport = 80\n";

fn handbook() -> String {
    let page = |number: u32| match number {
        83 => "Connecting\nThe depot listens on port 7421 for orders.".into(),
        _ => format!("Section {number}\nKeep the aisles clear and the shelves labelled."),
    };
    report(&Vec::from_iter((1..=120).map(page)))
}

fn minutes() -> Vec<String> {
    let item = |number: u32| match number {
        41 => "The budget for the roof was set at 8150 pounds.".into(),
        _ => format!(
            "Item {number}. {}",
            "The committee talked this over and came to no view. ".repeat(6)
        ),
    };
    (1..=50).map(item).collect()
}

fn prices() -> Vec<String> {
    let part = |number: u32| format!("Part {number}|{}", number * 37 % 1000 + 3);
    ["Article|Price".into()].into_iter().chain((1..400).map(part)).collect()
}

pub const TASKS: &[Task] = &[
    Task {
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
    },
    Task {
        name: "across-writer-to-calc",
        instruction: "The minutes that are open in Writer give the budget for the roof. Enter it in \
                      the sheet of budgets, save that, and close the minutes.",
        set_up: |stage| {
            stage.office("budgets.fods", &spreadsheet(&["Work|Pounds", "Roof", "Drains|900"]));
            stage.office("minutes.fodt", &letter(&texts(&minutes())));
        },
        changes: &["budgets.fods"],
        check: |stage| {
            same(
                sheets(&stage.text("budgets.fods")?)?,
                [["Work|Pounds", "Roof|8150", "Drains|900"]],
            )
            .and(stage.lacks(".~lock.minutes.fodt#"))
        },
        solve: |solver| {
            solver.call(json!({"action": "wait", "app": "LibreOffice Writer", "until": {"text": "Item 2."}}));
            solver.act(search("roof"));
            let budget = solver.word_after("set at");
            solver.act(json!({"action": "window", "name": "close", "observe": "none"}));
            solver.look("LibreOffice Calc", "A1");
            solver.batch([set(("cell", "B2"), &budget), key("ctrl+s")]);
        },
    },
    Task {
        name: "across-calc-to-writer",
        instruction: "The quote that is open in Writer has XXX for the price of part 318. Put in its \
                      price from the price list in Calc, and save the quote.",
        set_up: |stage| {
            stage.office("prices.fods", &spreadsheet(&texts(&prices())));
            stage.office("quote.fodt", &letter(&["Our quote", "Part 318 costs XXX pounds."]));
        },
        changes: &["quote.fodt"],
        check: |stage| {
            same(
                paragraphs(&stage.text("quote.fodt")?)?,
                ["Our quote", "Part 318 costs 769 pounds."],
            )
        },
        solve: |solver| {
            solver.look("LibreOffice Calc", "A1");
            solver.act(search("Part 318"));
            let (_, cells) = solver.row_with("Part 318");
            solver.look("LibreOffice Writer", "Our quote");
            solver.batch([
                select(solver.index("costs XXX"), "XXX"),
                write(&cells[1]),
                key("ctrl+s"),
            ]);
        },
    },
];
