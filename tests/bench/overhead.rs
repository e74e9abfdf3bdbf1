//! What the gate, the plugin boundary and the record cost, and what an idle TUI does.

use crate::measure::{Goal, Samples, compare, heading, rounds};
use crate::product::Product;
use agent_rigs::desktop::Desktop;
use serde_json::json;
use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

const IDLE_TIME: Duration = Duration::from_secs(5);

pub fn run() {
    let desktop = Desktop::x11(1920, 1080);
    let mut product = Product::on(&desktop);
    let mut file = File::create(product.agent.root().join("synced")).unwrap();
    let (mut calls, mut syncs) = (Samples::default(), Samples::default());
    // On an empty desktop `windows` has next to no work of its own, so all of its time counts.
    for _ in 0..10 * rounds() {
        calls.time(|| product.call(json!({"action": "windows"}))).ok();
        syncs.time(|| file.write_all(&[0; 200]).and_then(|()| file.sync_data())).unwrap();
    }
    heading("A whole call, from the MCP client", "Append and `fdatasync`");
    compare("Gate, plugin and record", &calls, &syncs, Goal::AtMost(10.0));

    std::thread::sleep(Duration::from_secs(1));
    let before = processor_time(product.tui.pid());
    std::thread::sleep(IDLE_TIME);
    let used = processor_time(product.tui.pid()).saturating_sub(before);
    println!("\nAn idle TUI with a live, shared grant ran for {used:?} of {IDLE_TIME:?}.");
}

fn processor_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let lines =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    lines.map(|line| Duration::from_nanos(line.split(' ').next().unwrap().parse().unwrap())).sum()
}
