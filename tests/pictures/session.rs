//! The session in the pictures.

use agent_rigs::agent::Agent;
use agent_rigs::desktop::Desktop;
use agent_rigs::provider::{Puppet, Reply};
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;
use std::mem::replace;
use std::thread::sleep;
use std::time::Duration;

const INVOICE: &str = "Invoice 2041\n\n12 chairs at 34 each\n";
const TOTAL: &str = "Total: 408\n";

/// Gives all that the TUI had drawn when the model was done.
pub fn record(agent: &Agent, columns: u16, rows: u16) -> String {
    let desktop = Desktop::x11(960, 400);
    let invoice = agent.write("invoice.txt", INVOICE);
    desktop.run("xsetroot", &["-solid", "#3b5673"]);
    let _editor = desktop.spawn("mousepad", &[invoice.to_str().expect("a plain path")]);
    let editor = desktop.wait_for_window("Mousepad").to_string();
    desktop
        .run("xdotool", &["windowsize", &editor, "500", "300", "windowmove", &editor, "30", "35"]);
    let _calculator = desktop.spawn("galculator", &[]);
    let calculator = desktop.wait_for_window("galculator").to_string();
    desktop.run("xdotool", &["windowmove", &calculator, "570", "20"]);

    let model = Puppet::start();
    let agent = model.attach(agent.clone()).envs(desktop.env()).env("AGENT_PICTURES", "sixel");
    let mut tui = agent.in_terminal(&["--model", "scripted"], columns, rows);
    tui.session();
    tui.computer_on("--for 30m");
    model.ask(&mut tui, "Work out the invoice's total in the calculator, add it and save.");

    let mut act = |arguments| {
        let result = model.call(&mut tui, "computer", arguments);
        result.ok();
        result.field("frame_id").unwrap_or_default().to_owned()
    };
    let frame = act(json!({"action": "observe", "app": "galculator", "show": "both"}));
    let press = |key| json!({"action": "click", "match": {"role": "button", "name": key}});
    let steps = ["1", "2", "*", "3", "4", "="].map(press);
    act(json!({"action": "batch", "frame_id": frame, "steps": steps}));
    let frame = act(json!({"action": "observe", "app": "mousepad", "show": "both"}));
    let steps = json!([
        {"action": "click", "x": 250, "y": 200, "delivery": "foreground"},
        {"action": "type", "text": TOTAL},
        {"action": "key", "key": "ctrl+s"},
    ]);
    act(json!({"action": "batch", "frame_id": frame, "steps": steps, "observe": "tree"}));
    let saved = || fs::read_to_string(&invoice).is_ok_and(|text| text == [INVOICE, TOTAL].concat());
    wait_until("the invoice to be saved", saved);
    act(json!({"action": "observe"}));

    model
        .reply(&mut tui, Reply::text("12 × 34 is **408**. I added it to `invoice.txt` and saved."));
    tui.wait_for("and saved.");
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
