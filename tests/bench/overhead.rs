//! What the gate, the plugin boundary and the record cost, and what an idle TUI does.

use crate::measure::{Goal, Samples, heading, processor_time, rounds, row};
use crate::product::Product;
use agent_core::Class;
use agent_desktop::apps::Apps;
use agent_desktop::display::Display;
use agent_desktop::x11;
use agent_home::Home;
use agent_rigs::desktop::Desktop;
use agent_rigs::permits;
use serde_json::json;
use std::fs::File;
use std::io::Write;
use std::time::Duration;

const IDLE_TIME: Duration = Duration::from_secs(5);

pub fn run() {
    let desktop = Desktop::x11(1920, 1080);
    let mut product = Product::on(&desktop);
    let mut file = File::create(product.agent.root().join("synced")).unwrap();
    let home = Home::at(product.agent.home());
    let (ticket, _) = permits::ticket(&home, Class::Observe, &[]);
    let apps = Apps::new(desktop.env().into_iter().collect(), None);
    let mut display = Display::open(Box::new(x11::open), &apps, &ticket).unwrap();
    let [mut calls, mut bare, mut syncs] = <[Samples; 3]>::default();
    for _ in 0..10 * rounds() {
        calls.time(|| product.call(json!({"action": "windows"}))).ok();
        // The same call with no gate, plugin or record: an MCP round trip, and the desktop's part.
        bare.time(|| {
            product.client.request("ping", json!({}));
            display.survey(&ticket).unwrap();
            display.end_call();
        });
        syncs.time(|| file.write_all(&[0; 200]).and_then(|()| file.sync_data())).unwrap();
    }
    heading("Added to a call", "Append and `fdatasync`");
    let added = calls.median() - bare.median();
    let (shown, ratio) = (format!("{added:.2} ms"), added / syncs.median());
    row("Gate, plugin and record", shown, &syncs, ratio, Goal::AtMost(10.0));
    println!("\nThe whole call took {calls}, and the bare one {bare}.");

    std::thread::sleep(Duration::from_secs(1));
    let before = processor_time(product.tui.pid());
    std::thread::sleep(IDLE_TIME);
    let used = processor_time(product.tui.pid()).saturating_sub(before);
    println!("\nAn idle TUI with a live, shared grant ran for {used:?} of {IDLE_TIME:?}.");
}
