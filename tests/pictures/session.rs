//! The session in the pictures.

use agent_rigs::agent::Agent;
use agent_rigs::desktop::Desktop;
use agent_rigs::provider::{Puppet, Reply};
use agent_rigs::wait::wait_until;
use serde_json::json;

use std::mem::replace;
use std::thread::sleep;
use std::time::Duration;

const INVOICE: &str = "<big><b>Invoice 2041</b></big>\n\n12 chairs at 34 each\n\nTotal: ______";

/// Gives all that the TUI had drawn when the model was done.
pub fn record(agent: &Agent, columns: u16, rows: u16) -> String {
    let desktop = Desktop::x11(860, 370);
    desktop.run("xsetroot", &["-solid", "#3b5673"]);
    let place = |title, x, y| {
        let window = desktop.wait_for_window(title).to_string();
        desktop.run("xdotool", &["windowmove", "--sync", &window, x, y]);
    };
    let _invoice =
        desktop.spawn("zenity", &["--info", "--title=Invoice", "--width=300", "--text", INVOICE]);
    place("Invoice", "50", "70");
    let _calculator = desktop.spawn("galculator", &[]);
    place("galculator", "480", "5");

    let model = Puppet::start();
    let agent = model.attach(agent.clone()).envs(desktop.env()).env("AGENT_PICTURES", "sixel");
    let mut tui = agent.in_terminal(&["--model", "scripted"], columns, rows);
    tui.session();
    tui.computer_on("--for 30m");
    model.ask(&mut tui, "Work out the total of the invoice on my screen, with the calculator.");

    let mut act = |arguments| model.call(&mut tui, "computer", arguments);
    let screen = act(json!({"action": "observe"}));
    let steps = ["1", "2", "*", "3", "4", "="].map(|key| {
        let (x, y) = key_centre(key);
        json!({"action": "click", "x": x, "y": y})
    });
    let frame = screen.frame_id();
    act(json!({"action": "batch", "frame_id": frame, "steps": steps, "observe": "none"})).ok();
    let calculator = act(json!({"action": "observe", "app": "galculator"}));
    assert!(calculator.ok().contains("\"408\""), "{}", calculator.text);

    model.reply(
        &mut tui,
        Reply::text("The invoice is for 12 chairs at 34 each. The total is **408**."),
    );
    tui.wait_for("The total is");
    tui.wait_idle();
    let mut drawn = String::new();
    wait_until("the pictures to be drawn", || {
        sleep(Duration::from_secs(3));
        replace(&mut drawn, tui.output()) == drawn
    });

    // The timeline also shows access ending, and a call that came too late.
    tui.computer_off();
    model.ask(&mut tui, "Is it still open?");
    model.call(&mut tui, "computer", json!({"action": "observe"}));
    model.reply(&mut tui, Reply::text("I cannot look: computer access is off."));
    tui.wait_for("I cannot look");
    tui.quit();
    drawn
}

/// Where a key of the calculator is on the screen.
fn key_centre(key: &str) -> (usize, usize) {
    let rows = ["789/", "456*", "123-", "0.~+="];
    let find = |(row, keys): (usize, &str)| Some((keys.find(key)?, row));
    let (column, row) =
        rows.into_iter().enumerate().find_map(find).expect("a key of the calculator");
    (515 + 65 * column, 225 + 40 * row)
}
