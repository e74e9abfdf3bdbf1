use crate::steps::*;
use crate::task::{Task, same};
use serde_json::json;

const APP: &str = "firefox";

pub const TASKS: &[Task] = &[
    Task {
        name: "firefox-claim-refund",
        instruction: "The kettle that I bought here leaks. Find the code for that in the terms, \
                      and claim a refund with it, paid to my card. I want no newsletter.",
        set_up: |stage| stage.firefox(include_str!("../pages/terms.html"), 1),
        changes: &[],
        check: |stage| same(stage.posts(), ["claim code=R4417&to=card"]),
        solve: |solver| {
            solver.look(APP, "Terms of sale");
            assert!(solver.sees("quote the code R65"), "the text beside a link is not in the tree");
            solver.act(search("leak"));
            let code = solver.word_after("quote the code");
            solver.batch([
                set("Code", &code),
                click("To my card"),
                set("Send me the newsletter", "false"),
                click("Claim"),
            ]);
        },
    },
    Task {
        name: "firefox-slow-order",
        instruction: "Order 12 medium crates for delivery to Kraków, and make sure that it went through.",
        set_up: |stage| stage.firefox(include_str!("../pages/order.html"), 1),
        changes: &[],
        check: |stage| same(stage.posts(), ["order town=Krak%C3%B3w&size=Medium&count=12"]),
        solve: |solver| {
            solver.look(APP, "Place order");
            solver.batch([set("Town", "Kraków"), set("Size", "Medium"), set("Crates", "12")]);
            solver.act(click("Place order"));
            // A model that is shown no sign of the order would place it again.
            let is_under_way = solver.sees("busy=true") || solver.sees("Thank you");
            assert!(is_under_way, "the result neither awaits the order nor says that it is busy");
            solver.act(until("We have your request"));
        },
    },
    Task {
        name: "firefox-pick-rows",
        instruction: "Archive the reports for February, March and August. Ctrl-click selects several.",
        set_up: |stage| stage.firefox(include_str!("../pages/reports.html"), 2),
        changes: &[],
        check: |stage| same(stage.posts(), ["archive February,March,August"]),
        solve: |solver| {
            let add = |month| with(click(month), json!({"modifiers": ["ctrl"]}));
            solver.look(APP, "February");
            // March is half out of its box, with its middle over "Delete all". August is out of view.
            solver.batch([add("February"), add("March"), add("August"), click("Archive")]);
        },
    },
];
