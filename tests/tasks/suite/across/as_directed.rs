//! A document says what is to be done in another app.

use crate::steps::*;
use crate::suite::gimp::{flag, open_flag, shows};
use crate::task::{Task, same};
use agent_rigs::documents::report;
use image::imageops;

fn invoice(number: u32) -> String {
    report(&["Thank you for your custom.".into(), format!("Invoice number {number}\nDue in May")])
}

pub const KATE_TO_CHROMIUM: Task = Task {
    name: "across-kate-to-chromium",
    instruction: "My note in Kate says what we need. Order it in the shop that is open in the browser.",
    set_up: |stage| {
        stage.chromium(include_str!("../../pages/order.html"), 1.0);
        stage
            .kate("note.txt", "Crates for the fair\nhow many: 14\nsize: Medium\nsend to: Tromsø\n");
    },
    changes: &[],
    check: |stage| same(stage.posts(), ["order town=Troms%C3%B8&size=Medium&count=14"]),
    solve: |solver| {
        solver.look("Kate", ("text area", "note.txt"));
        solver.act(read());
        let [count, size, town] = ["many:", "size:", "send to:"].map(|it| solver.word_after(it));
        solver.look("chromium", "Place order");
        solver.batch([
            set("Town", &town),
            set("Size", &size),
            set("Crates", &count),
            click("Place order"),
            until("We have your request"),
        ]);
    },
};

pub const KATE_TO_GIMP: Task = Task {
    name: "across-kate-to-gimp",
    instruction: "The printer's note, which is open in Kate, says how high the flag may be. In GIMP, \
                  cut the bottom off its canvas to fit, and overwrite flag.png.",
    set_up: |stage| {
        open_flag(stage);
        stage.kate("printer.txt", "Any width will do.\nThe height must be 52 pixels.\n");
    },
    changes: &["flag.png"],
    check: |stage| shows(stage, "flag.png", &imageops::crop_imm(&flag(), 0, 0, 120, 52).to_image()),
    solve: |solver| {
        solver.look("Kate", ("text area", "printer.txt"));
        solver.act(search("height"));
        let height = solver.word_after("must be");
        solver.look("gimp", "Image");
        solver.batch([
            menu("Image > Canvas Size"),
            set(("spin button", "Height"), &height),
            click("Resize"),
            menu("File > Overwrite flag.png"),
        ]);
    },
};

pub const PDF_TO_THUNAR: Task = Task {
    name: "across-pdf-to-thunar",
    instruction: "Look up the number of the invoice in {files}/scan-b.pdf. Then, in the folder that \
                  is open, rename that file after it, like invoice-1234.pdf.",
    set_up: |stage| {
        stage.write("scan-a.pdf", invoice(5120));
        stage.write("scan-b.pdf", invoice(6093));
        stage.thunar();
    },
    changes: &["scan-b.pdf", "invoice-6093.pdf"],
    check: |stage| {
        same(stage.text("invoice-6093.pdf")?, invoice(6093)).and(stage.lacks("scan-b.pdf"))
    },
    solve: |solver| {
        solver.call(open(&solver.path("scan-b.pdf")));
        solver.act(search("Invoice number"));
        let name = format!("invoice-{}\n", solver.word_after("Invoice number"));
        solver.look("thunar", "View");
        let rename = with(menu("Rename"), "scan-b.pdf".aim());
        solver.batch([menu("View > List View"), rename, until("Cancel"), write(&name)]);
    },
};
