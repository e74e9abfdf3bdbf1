use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::{charts, formulas, sheets, spreadsheet, texts};
use serde_json::json;

const APP: &str = "LibreOffice Calc";
const FILE: &str = "stock.fods";
const STOCK: [&str; 5] = [
    "Product|Town|Crates",
    "Pears|Leeds|4",
    "Apple juice|York|7",
    "Pears|York|5",
    "Cheese|Leeds|2",
];

const RAIN: [&str; 5] = ["Month|Rain", "May|41", "June|55", "July|38", "August|62"];
const ORDER: [&str; 5] =
    ["Article|Count|Price|Cost", "Nails|4|3", "Hinges|7|5", "Planks|12|9", "Glue|2|8"];

const MEMBERS: &str = "members.fods";

/// With the town of the one member who is sought.
fn members(town: &str) -> Vec<String> {
    let member = |number: u32| match number {
        0 => "Name|Town|Since".into(),
        611 => format!("Imke Oduya|{town}|2011"),
        _ => format!("Member {number}|Town {}|{}", number % 13, 1990 + number % 30),
    };
    (0..800).map(member).collect()
}

fn open_stock(stage: &mut Stage) {
    stage.office(FILE, &spreadsheet(&STOCK));
}

fn stock_with(row: usize, cells: &str) -> Vec<&str> {
    let mut rows = STOCK.to_vec();
    rows.resize(rows.len().max(row), "");
    rows[row - 1] = cells;
    rows
}

pub const TASKS: &[Task] = &[
    Task {
        name: "calc-add-rows",
        instruction: "Add two rows to the stock sheet: Apple, Hull, 3 and then Pear, York, 6. Save it.",
        set_up: open_stock,
        changes: &[FILE],
        // Calc would complete them to "Apple juice" and "Pears".
        check: |stage| {
            let rows = [&STOCK[..], &["Apple|Hull|3", "Pear|York|6"]].concat();
            same(sheets(&stage.text(FILE)?)?, [rows])
        },
        solve: |solver| {
            solver.look(APP, "A1");
            let rows = write("Apple\tHull\t3\nPear\tYork\t6\n");
            solver.batch([key("ctrl+down"), key("down"), rows, key("ctrl+s")]);
        },
    },
    Task {
        name: "calc-name-box",
        instruction: "In the stock sheet, write Checked in cell F1, and save it.",
        set_up: open_stock,
        changes: &[FILE],
        check: |stage| {
            same(sheets(&stage.text(FILE)?)?, [stock_with(1, "Product|Town|Crates|||Checked")])
        },
        solve: |solver| {
            solver.look(APP, "A1");
            let name_box = solver.index("= \"A1\"");
            solver.batch([set(name_box, "F1"), key("enter"), write("Checked\n"), key("ctrl+s")]);
        },
    },
    Task {
        name: "calc-click-cell",
        instruction: "There are 12 crates of apple juice, not 7. Correct cell C3, and save the sheet.",
        set_up: open_stock,
        changes: &[FILE],
        check: |stage| same(sheets(&stage.text(FILE)?)?, [stock_with(3, "Apple juice|York|12")]),
        solve: |solver| {
            solver.look(APP, ("cell", "C3"));
            solver.batch([click(("cell", "C3")), write("12\n"), key("ctrl+s")]);
        },
    },
    Task {
        name: "calc-pivot",
        instruction: "Make a pivot table of the stock on a new sheet, with the sum of the crates \
                      for each town in its rows. Save the file.",
        set_up: open_stock,
        changes: &[FILE],
        check: |stage| {
            let pivot = ["Town|Sum - Crates", "Leeds|6", "York|12", "Total Result|18"];
            let mut sheets = sheets(&stage.text(FILE)?)?;
            sheets.sort();
            same(sheets, [&STOCK[..], &pivot])
        },
        solve: |solver| {
            solver.look(APP, "A1");
            solver.batch([
                click(("menu", "Insert")),
                click("Pivot Table..."),
                click("OK"),
                drag(("cell", "Town"), ("table", "Row Fields")),
                drag(("cell", "Crates"), ("table", "Data Fields")),
                click("OK"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "calc-sort",
        instruction: "Sort the stock so that the most crates come first. The headings stay on \
                      top. Save it.",
        set_up: open_stock,
        changes: &[FILE],
        check: |stage| same(sheets(&stage.text(FILE)?)?, [[0, 2, 3, 1, 4].map(|row| STOCK[row])]),
        solve: |solver| {
            solver.look(APP, ("cell", "C2"));
            solver.batch([click(("cell", "C2")), click("Sort Descending"), key("ctrl+s")]);
        },
    },
    Task {
        name: "calc-delete-row",
        instruction: "We no longer keep pears in York. Take that row out of the stock sheet, with \
                      no gap left, and save it.",
        set_up: open_stock,
        changes: &[FILE],
        check: |stage| same(sheets(&stage.text(FILE)?)?, [[0, 1, 2, 4].map(|row| STOCK[row])]),
        solve: |solver| {
            solver.look(APP, ("cell", "A4"));
            solver.batch([click(("cell", "A4")), key("shift+space"), key("ctrl+-"), key("ctrl+s")]);
        },
    },
    Task {
        name: "calc-far-row",
        instruction: "In the list of members, Imke Oduya has moved to Whitby. Correct her town, and save.",
        set_up: |stage| stage.office(MEMBERS, &spreadsheet(&texts(&members("Hull")))),
        changes: &[MEMBERS],
        check: |stage| same(sheets(&stage.text(MEMBERS)?)?, [members("Whitby")]),
        solve: |solver| {
            solver.look(APP, "A1");
            solver.act(search("Imke Oduya"));
            let cell = format!("B{}", solver.row_with("Imke Oduya").0);
            solver.batch([set(("cell", &*cell), "Whitby"), menu("File > Save")]);
        },
    },
    Task {
        name: "calc-total",
        instruction: "Below the last row of the stock, write Total in the first column and a formula \
                      for the sum of the crates in theirs. Save it.",
        set_up: open_stock,
        changes: &[FILE],
        check: |stage| {
            same(sheets(&stage.text(FILE)?)?, [stock_with(6, "Total||18")])
                .and(same(stage.text(FILE)?.contains("table:formula="), true))
        },
        solve: |solver| {
            solver.look(APP, "A1");
            solver.batch([
                set(("cell", "A6"), "Total"),
                set(("cell", "C6"), "=SUM(C2:C5)"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "calc-chart",
        instruction: "Add a pie chart of the rain in each month to the sheet, and save it.",
        set_up: |stage| stage.office("rain.fods", &spreadsheet(&RAIN)),
        changes: &["rain.fods"],
        check: |stage| {
            let saved = stage.text("rain.fods")?;
            let pie = ["chart:circle", "Sheet1.A2:Sheet1.A5", "Sheet1.B2:Sheet1.B5"];
            same(charts(&saved)?, [pie]).and(same(sheets(&saved)?, [RAIN]))
        },
        solve: |solver| {
            solver.look(APP, "A1");
            solver.batch([menu("Insert > Chart"), until("Finish"), click("Pie"), click("Finish")]);
            solver.batch([key("escape"), key("escape"), key("ctrl+s")]);
        },
    },
    Task {
        name: "calc-fill-down",
        instruction: "In the order, work out each article's cost with a formula, as its count times \
                      its price, all the way down the Cost column. Save it.",
        set_up: |stage| stage.office("order.fods", &spreadsheet(&ORDER)),
        changes: &["order.fods"],
        check: |stage| {
            let saved = stage.text("order.fods")?;
            let rows = ORDER.iter().zip(["", "|12", "|35", "|108", "|16"]);
            let rows = Vec::from_iter(rows.map(|(row, cost)| format!("{row}{cost}")));
            same(sheets(&saved)?, [rows])?;
            let uses_its_row = |(formula, row): (&String, u32)| {
                ["B", "C"].iter().all(|column| formula.contains(&format!("{column}{row}")))
            };
            same(Vec::from_iter(formulas(&saved)?.iter().zip(2..).map(uses_its_row)), [true; 4])
        },
        solve: |solver| {
            solver.look(APP, "A1");
            solver.batch([
                set(("cell", "D2"), "=B2*C2"),
                click(("cell", "D2")),
                with(key("shift+down"), json!({"repeat": 3})),
                menu("Sheet > Fill Cells > Fill Down"),
                key("ctrl+s"),
            ]);
        },
    },
];
