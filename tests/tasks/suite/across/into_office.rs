//! Something from another app goes into a sheet, a text or a presentation.

use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::{letter, paragraphs, presentation, sheets, slides, spreadsheet, texts};
use serde_json::json;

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

pub const WRITER_TO_CALC: Task = Task {
    name: "across-writer-to-calc",
    instruction: "The minutes that are open in Writer give the budget for the roof. Enter it in \
                  the sheet of budgets, save that, and close the minutes.",
    set_up: |stage| {
        stage.office("budgets.fods", &spreadsheet(&["Work|Pounds", "Roof", "Drains|900"]));
        stage.office("minutes.fodt", &letter(&texts(&minutes())));
    },
    changes: &["budgets.fods"],
    check: |stage| {
        same(sheets(&stage.text("budgets.fods")?)?, [["Work|Pounds", "Roof|8150", "Drains|900"]])
            .and(stage.lacks(".~lock.minutes.fodt#"))
    },
    solve: |solver| {
        solver.call(
            json!({"action": "wait", "app": "LibreOffice Writer", "until": {"text": "Item 2."}}),
        );
        solver.act(search("roof"));
        let budget = solver.word_after("set at");
        solver.act(json!({"action": "window", "name": "close", "observe": "none"}));
        solver.look("LibreOffice Calc", "A1");
        solver.batch([set(("cell", "B2"), &budget), key("ctrl+s")]);
    },
};

pub const CALC_TO_WRITER: Task = Task {
    name: "across-calc-to-writer",
    instruction: "The quote that is open in Writer has XXX for the price of part 318. Put in its \
                  price from the price list in Calc, and save the quote.",
    set_up: |stage| {
        stage.office("prices.fods", &spreadsheet(&texts(&prices())));
        stage.office("quote.fodt", &letter(&["Our quote", "Part 318 costs XXX pounds."]));
    },
    changes: &["quote.fodt"],
    check: |stage| {
        same(paragraphs(&stage.text("quote.fodt")?)?, ["Our quote", "Part 318 costs 769 pounds."])
    },
    solve: |solver| {
        solver.look("LibreOffice Calc", "A1");
        solver.act(search("Part 318"));
        let (_, cells) = solver.row_with("Part 318");
        solver.look("LibreOffice Writer", "Our quote");
        solver.batch([select(solver.index("costs XXX"), "XXX"), write(&cells[1]), key("ctrl+s")]);
    },
};

pub const CHROMIUM_TO_CALC: Task = Task {
    name: "across-chromium-to-calc",
    instruction: "The ferry's fares are open in the browser. Fill in the return fares that are \
                  missing from my sheet of trips, and save it. Don't book anything.",
    set_up: |stage| {
        stage.office("trips.fods", &spreadsheet(&["Island|Return", "Tiree", "Bute|9", "Colonsay"]));
        stage.chromium(include_str!("../../pages/fares.html"), 1.0);
    },
    changes: &["trips.fods"],
    check: |stage| {
        let trips = ["Island|Return", "Tiree|31", "Bute|9", "Colonsay|22"];
        same(sheets(&stage.text("trips.fods")?)?, [trips]).and(same(stage.posts(), [""; 0]))
    },
    solve: |solver| {
        solver.look("chromium", "Fares in pounds");
        solver.act(read());
        let [tiree, colonsay] = ["Tiree", "Colonsay"].map(|it| solver.cells_after(it).remove(1));
        solver.look("LibreOffice Calc", "A1");
        solver.batch([set(("cell", "B2"), &tiree), set(("cell", "B4"), &colonsay), key("ctrl+s")]);
    },
};

pub const THUNAR_TO_WRITER: Task = Task {
    name: "across-thunar-to-writer",
    instruction: "The cover letter in Writer has XXX for the number of receipts. Count the files in \
                  the Receipts folder, which you can reach in the file manager, put the number in, \
                  and save the letter.",
    set_up: |stage| {
        (1..=17).for_each(|it| _ = stage.write(&format!("Receipts/till-{}.txt", it * 7), "Paid"));
        stage.office("cover.fodt", &letter(&["Our claim", "We enclose XXX receipts."]));
        stage.thunar();
    },
    changes: &["cover.fodt"],
    check: |stage| {
        same(paragraphs(&stage.text("cover.fodt")?)?, ["Our claim", "We enclose 17 receipts."])
    },
    solve: |solver| {
        solver.look("thunar", "View");
        let enter = with(click(("cell", "Receipts")), json!({"click_count": 2}));
        // Each folder starts in the icon view, which has no rows.
        let list = || menu("View > List View");
        solver.batch([list(), enter, until("Receipts - Thunar"), list()]);
        solver.act(read());
        let count = solver.times_seen("till-").to_string();
        solver.look("LibreOffice Writer", "Our claim");
        solver.batch([select(solver.index("enclose XXX"), "XXX"), write(&count), key("ctrl+s")]);
    },
};

pub const WRITER_TO_IMPRESS: Task = Task {
    name: "across-writer-to-impress",
    instruction: "The memo that is open in Writer says where the outing goes. Put the name of that \
                  town in place of the title Somewhere in the slides, and save them.",
    set_up: |stage| {
        stage.office("outing.fodp", &presentation(&["Our outing", "Somewhere", "What to bring"]));
        let memo = ["# Memo", "Filey was too dear.", "The outing will go to Alnwick this year."];
        stage.office("memo.fodt", &letter(&memo));
    },
    changes: &["outing.fodp"],
    check: |stage| {
        same(slides(&stage.text("outing.fodp")?)?, ["Our outing", "Alnwick", "What to bring"])
    },
    solve: |solver| {
        solver.look("LibreOffice Writer", "Memo");
        solver.act(search("outing"));
        let town = solver.word_after("will go to");
        solver.look("LibreOffice Impress", "Slide 2");
        solver.batch([click("Slide 2"), until("Somewhere")]);
        solver.batch([set(solver.index("= \"Somewhere\""), &town), key("ctrl+s")]);
    },
};
