use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, same};

fn open_folder(stage: &mut Stage) {
    for name in ["draft.txt", "draft-old.txt", "invoice-april.txt", "invoice-may.txt"] {
        stage.write(name, name);
    }
    stage.thunar();
}

pub const TASKS: &[Task] = &[
    Task {
        name: "thunar-rename",
        instruction: "In the folder that is open, rename draft.txt to final.txt.",
        set_up: open_folder,
        changes: &["draft.txt", "final.txt"],
        check: |stage| same(stage.text("final.txt")?, "draft.txt").and(stage.lacks("draft.txt")),
        solve: |solver| {
            solver.look("thunar", "View");
            solver.batch([
                // The icon view has rows only from pixels.
                key("ctrl+2"),
                right_click("draft.txt"),
                click("Rename..."),
                until("Cancel"),
                write("final\n"),
            ]);
        },
    },
    Task {
        name: "thunar-file-away",
        instruction: "In the folder that is open, make a folder called Paid and move the two \
                      invoices into it.",
        set_up: open_folder,
        changes: &[
            "invoice-april.txt",
            "invoice-may.txt",
            "Paid",
            "Paid/invoice-april.txt",
            "Paid/invoice-may.txt",
        ],
        check: |stage| {
            ["invoice-april.txt", "invoice-may.txt"].into_iter().try_for_each(|name| {
                same(stage.text(&format!("Paid/{name}"))?, name).and(stage.lacks(name))
            })
        },
        solve: |solver| {
            solver.look("thunar", "View");
            solver.batch([
                key("ctrl+2"),
                key("ctrl+shift+n"),
                until("Cancel"),
                write("Paid\n"),
                click("invoice-april.txt"),
                with(click("invoice-may.txt"), serde_json::json!({"modifiers": ["ctrl"]})),
                key("ctrl+x"),
                right_click(("cell", "Paid")),
                click("Paste Into Folder"),
            ]);
        },
    },
    Task {
        name: "thunar-copy-and-delete",
        instruction: "In the folder that is open, put a copy of May's invoice into Taxes, and \
                      delete the old draft for good.",
        set_up: |stage| {
            stage.write("Taxes/return.txt", "return");
            open_folder(stage);
        },
        changes: &["draft-old.txt", "Taxes/invoice-may.txt"],
        check: |stage| {
            same(stage.text("Taxes/invoice-may.txt")?, "invoice-may.txt")
                .and(stage.lacks("draft-old.txt"))
        },
        solve: |solver| {
            solver.look("thunar", "View");
            solver.batch([
                key("ctrl+2"),
                click("invoice-may.txt"),
                key("ctrl+c"),
                right_click(("cell", "Taxes")),
                click("Paste Into Folder"),
                click("draft-old.txt"),
                key("shift+delete"),
                click(("button", "Delete")),
            ]);
        },
    },
    Task {
        name: "thunar-far-file",
        instruction: "Among the scans in the folder that is open, rename scan-287.txt to lease.txt.",
        set_up: |stage| {
            (0..300).for_each(|number| {
                _ = stage.write(&format!("scan-{number:03}.txt"), number.to_string())
            });
            stage.thunar();
        },
        changes: &["scan-287.txt", "lease.txt"],
        check: |stage| same(stage.text("lease.txt")?, "287").and(stage.lacks("scan-287.txt")),
        solve: |solver| {
            solver.look("thunar", "View");
            let rename = with(menu("Rename"), "scan-287.txt".aim());
            solver.batch([menu("View > List View"), rename, until("Cancel"), write("lease\n")]);
        },
    },
];
