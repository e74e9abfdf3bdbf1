use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::documents::{blocks, bold_passages, letter, paragraphs, presentation, spreadsheet};

const APP: &str = "LibreOffice Writer";
const FILE: &str = "notice.fodt";
const NOTICE: [&str; 3] = [
    "The library closes on Monday.",
    "Books can be returned at the town hall.",
    "It opens again on the Monday after.",
];

fn open_notice(stage: &mut Stage) {
    stage.office(FILE, &letter(&NOTICE));
}

pub const TASKS: &[Task] = &[
    Task {
        name: "writer-add-sentence",
        instruction: "In the notice, add the sentence \"Fines are waived.\" to the end of the \
                      paragraph about returning books, and save it.",
        set_up: open_notice,
        changes: &[FILE],
        check: |stage| {
            let longer = format!("{} Fines are waived.", NOTICE[1]);
            same(paragraphs(&stage.text(FILE)?)?, [NOTICE[0], &longer, NOTICE[2]])
        },
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            let paragraph = solver.index("Books can be returned");
            solver.batch([
                click(paragraph),
                key("end"),
                write(" Fines are waived."),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "writer-replace-among-three",
        instruction: "Change every Monday to Friday in the notice that is open in Writer, and save \
                      it. Leave the sheet and the slides as they are.",
        set_up: |stage| {
            stage.office("rota.fods", &spreadsheet(&["Monday|Library"]));
            open_notice(stage);
            stage.office("plan.fodp", &presentation(&["Monday"]));
        },
        changes: &[FILE],
        check: |stage| {
            same(paragraphs(&stage.text(FILE)?)?, NOTICE.map(|it| it.replace("Monday", "Friday")))
        },
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            solver.batch([key("ctrl+h"), until("Replace All")]);
            let [find, replace] = ["Find:", "Replace:"].map(|label| solver.index_after(label));
            solver.batch([set(find, "Monday"), set(replace, "Friday"), click("Replace All")]);
            // On GNOME the dialog's title bar has a Close button too.
            solver.batch([key("escape"), until(NOTICE[1]), key("ctrl+s")]);
        },
    },
    Task {
        name: "writer-save-as",
        instruction: "Save the notice under the new name {files}/archive/notice-may.fodt.",
        set_up: |stage| {
            // The file chooser completes what is typed to these names.
            stage.write("archive/notice-march.fodt", letter(&["The library is open."]));
            stage.write("archive/notice-may.fodt.old", letter(&["The library is being painted."]));
            open_notice(stage);
        },
        changes: &["archive/notice-may.fodt"],
        check: |stage| same(paragraphs(&stage.text("archive/notice-may.fodt")?)?, NOTICE),
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            let path = solver.path("archive/notice-may.fodt\n");
            solver.batch([
                key("ctrl+shift+s"),
                until(("entry", "Name")),
                key("ctrl+a"),
                write(&path),
            ]);
        },
    },
    Task {
        name: "writer-second-monday",
        instruction: "In the notice, the library opens again on the Thursday after, not the \
                      Monday. Correct that, take out the paragraph about the town hall, and save.",
        set_up: open_notice,
        changes: &[FILE],
        check: |stage| {
            same(
                paragraphs(&stage.text(FILE)?)?,
                [NOTICE[0], "It opens again on the Thursday after."],
            )
        },
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            let [hall, again] = ["Books can", "It opens"].map(|start| solver.index(start));
            solver.batch([
                select(again, "Monday"),
                write("Thursday"),
                select(hall, NOTICE[1]),
                key("backspace"),
                key("backspace"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "writer-capitals",
        instruction: "Put the whole notice into capital letters, and save it.",
        set_up: open_notice,
        changes: &[FILE],
        check: |stage| same(paragraphs(&stage.text(FILE)?)?, NOTICE.map(str::to_uppercase)),
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            solver.batch([key("ctrl+a"), menu("Format > Text > UPPERCASE"), key("ctrl+s")]);
        },
    },
    Task {
        name: "writer-heading-and-bold",
        instruction: "Give the first line of the notice the style Heading 2, put the words \"town \
                      hall\" in bold, and save it.",
        set_up: open_notice,
        changes: &[FILE],
        check: |stage| {
            let saved = stage.text(FILE)?;
            same(blocks(&saved)?, [&format!("## {}", NOTICE[0]), NOTICE[1], NOTICE[2]])
                .and(same(bold_passages(&saved)?, ["town hall"]))
        },
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            let [first, hall] = ["The library", "Books can"].map(|start| solver.index(start));
            solver.batch([
                select(first, NOTICE[0]),
                menu("Styles > Heading 2"),
                select(hall, "town hall"),
                key("ctrl+b"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "writer-insert-table",
        instruction: "At the end of the notice, add a table of three columns and two rows: Day, \
                      Opens, Closes, and below that Saturday, 10, 16. Save it.",
        set_up: open_notice,
        changes: &[FILE],
        check: |stage| {
            // Writer keeps an empty paragraph after a table.
            let mut blocks = blocks(&stage.text(FILE)?)?;
            blocks.retain(|block| !block.is_empty());
            same(blocks, [&NOTICE[..], &["Day|Opens|Closes", "Saturday|10|16"]].concat())
        },
        solve: |solver| {
            solver.look(APP, NOTICE[1]);
            solver.batch([
                key("ctrl+end"),
                menu("Table > Insert Table"),
                set(("spin button", "Columns"), "3"),
                set(("spin button", "Rows"), "2"),
                click(("button", "Insert")),
                write("Day\tOpens\tCloses\tSaturday\t10\t16"),
                key("ctrl+s"),
            ]);
        },
    },
];
