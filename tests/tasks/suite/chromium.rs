use crate::steps::*;
use crate::task::{Task, same};
use serde_json::json;

const APP: &str = "chromium";

pub const TASKS: &[Task] = &[
    Task {
        name: "chromium-slow-order",
        instruction: "Order 3 large crates for delivery to Łódź, and make sure that it went through.",
        set_up: |stage| stage.chromium(include_str!("../pages/order.html"), 1.0),
        changes: &[],
        check: |stage| same(stage.posts(), ["order town=%C5%81%C3%B3d%C5%BA&size=Large&count=3"]),
        solve: |solver| {
            solver.look(APP, "Place order");
            solver.batch([set("Town", "Łódź"), set("Size", "Large"), set("Crates", "3")]);
            solver.act(click("Place order"));
            // A model that is shown no sign of the order would place it again.
            let is_under_way = solver.sees("busy=true") || solver.sees("Thank you");
            assert!(is_under_way, "the result neither awaits the order nor says that it is busy");
            solver.act(until("We have your request"));
        },
    },
    Task {
        name: "chromium-pick-rows",
        instruction: "Archive the reports for January, March and June. Ctrl-click selects several.",
        set_up: |stage| stage.chromium(include_str!("../pages/reports.html"), 2.0),
        changes: &[],
        check: |stage| same(stage.posts(), ["archive January,March,June"]),
        solve: |solver| {
            let add = |month| with(click(month), json!({"modifiers": ["ctrl"]}));
            solver.look(APP, "January");
            // March is half out of its box, and its middle is over "Delete all".
            solver.batch([add("January"), add("March")]);
            for _ in 0..2 {
                solver.act(page_down("Reports"));
            }
            solver.batch([add("June"), click("Archive")]);
        },
    },
    Task {
        name: "chromium-basket",
        instruction: "Sort my basket by price, and then take the apples out of it.",
        set_up: |stage| stage.chromium(include_str!("../pages/basket.html"), 1.25),
        changes: &[],
        check: |stage| same(stage.posts(), ["sort price", "remove Apples"]),
        solve: |solver| {
            solver.look(APP, "Remove Apples");
            // The buttons keep their places and swap their names.
            solver.act(click("Sort by price"));
            let apples = solver.index("Remove Apples");
            solver.act(with(click(apples), json!({"strategy": "event"})));
        },
    },
    Task {
        name: "chromium-book-a-day",
        instruction: "Book the boat, not the bus, for 14 May.",
        set_up: |stage| stage.chromium(include_str!("../pages/booking.html"), 1.0),
        changes: &[],
        check: |stage| same(stage.posts(), ["book by=Boat&day=14+May"]),
        solve: |solver| {
            solver.look(APP, "Boat");
            solver.batch([
                click(("tab", "Boat")),
                click("Day of sailing"),
                click("14"),
                click("Book"),
            ]);
        },
    },
    Task {
        name: "chromium-count-in-pane",
        instruction: "Go through the delivery log, and report how many parcels were damaged.",
        set_up: |stage| stage.chromium(include_str!("../pages/log.html"), 1.0),
        changes: &[],
        check: |stage| same(stage.posts(), ["report damaged=9"]),
        solve: |solver| {
            solver.look(APP, "Log");
            let mut damaged = std::collections::BTreeSet::new();
            for _ in 0..20 {
                damaged.extend((1..=30).filter(|it| solver.sees(&format!("Parcel {it}: damaged"))));
                if solver.sees("End of the log") {
                    break;
                }
                solver.act(page_down("Log"));
            }
            solver.batch([set("Damaged parcels", &damaged.len().to_string()), click("Report")]);
        },
    },
    Task {
        name: "chromium-inbox",
        instruction: "In my inbox, star the invoice from the dentist, and then delete the \
                      newsletter from the garage.",
        set_up: |stage| stage.chromium(include_str!("../pages/inbox.html"), 1.25),
        changes: &[],
        check: |stage| {
            same(stage.posts(), ["star Dentist: Your invoice", "delete Garage: Newsletter"])
        },
        solve: |solver| {
            solver.look(APP, "Subject");
            let table = solver.index("table");
            let mut press = |cells: [&str; 2], button| {
                let found = (0..10).find_map(|_| {
                    let found = solver.index_in_row(&cells, button);
                    if found.is_none() {
                        solver.act(with(page_down(table), json!({"observe": "none"})));
                        solver.call(json!({"action": "observe", "app": APP, "full": true}));
                    }
                    found
                });
                solver.act(click(found.expect("no page has the message")));
            };
            press(["Dentist", "Your invoice"], "button \"Star\"");
            press(["Garage", "Newsletter"], "button \"Delete\"");
            solver.batch([until("Keep"), click(("button", "Delete"))]);
        },
    },
    Task {
        name: "chromium-alerts",
        instruction: "Change my alerts: no more offers by text message, but orders by text \
                      message too, and all of it weekly. Leave the emails as they are.",
        set_up: |stage| stage.chromium(include_str!("../pages/alerts.html"), 1.0),
        changes: &[],
        check: |stage| {
            same(stage.posts(), ["settings email=orders&email=offers&text=orders&often=weekly"])
        },
        solve: |solver| {
            solver.look(APP, "By text message");
            let orders = solver.index_after("By text message");
            solver.batch([
                click("Not now"),
                set(orders, "true"),
                set(orders + 1, "false"),
                click("Weekly"),
            ]);
            solver.batch([page_down(("document", "Account settings")), click("Save")]);
        },
    },
];
