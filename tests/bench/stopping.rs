//! From starting `agent computer stop` to the last key that the X server gets.

use crate::measure::{Samples, rounds};
use crate::product::Product;
use agent_rigs::desktop::Desktop;
use serde_json::{Value, json};
use std::thread;
use std::time::Instant;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{ConnectionExt as _, Device, EventMask, XIEventMask};
use x11rb::wrapper::ConnectionExt as _;

pub fn run() {
    let typing = |text: &str, times| json!({"action": "type", "text": text.repeat(times), "strategy": "event"});
    let batch = json!({"action": "batch", "steps": vec![typing("abcde", 4); 50]});
    println!("| During | Last key after the stop began | Goal |\n|---|---|---|");
    for (work, arguments) in [("1,000 characters", typing("abcde", 200)), ("50 steps", batch)] {
        let lags: Samples = (0..rounds().min(10)).map(|_| stop_during(arguments.clone())).collect();
        let verdict = if lags.percentile(95) < 50.0 { "met" } else { "MISSED" };
        println!("| {work} | {lags} | under 50 ms: {verdict} |");
    }
}

fn stop_during(mut arguments: Value) -> std::time::Duration {
    let desktop = Desktop::x11(1920, 1080);
    let probe = desktop.probe(&[]);
    let mut product = Product::on(&desktop);
    let agent = product.agent.clone();
    arguments["frame_id"] = product.call(json!({"action": "observe"})).frame_id().into();

    let display = desktop.env().into_iter().find(|(name, _)| name == "DISPLAY").unwrap().1;
    let (server, screen) = x11rb::connect(Some(&display)).unwrap();
    server.xinput_xi_query_version(2, 2).unwrap().reply().unwrap();
    let mask = vec![XIEventMask::RAW_KEY_PRESS | XIEventMask::RAW_KEY_RELEASE];
    let keys = EventMask { deviceid: Device::ALL_MASTER.into(), mask };
    server.xinput_xi_select_events(server.setup().roots[screen].root, &[keys]).unwrap();
    server.sync().unwrap();

    let typist = thread::spawn(move || (product.call(arguments), product));
    while !matches!(server.wait_for_event().unwrap(), Event::XinputRawKeyPress(_)) {}
    let began = Instant::now();
    let stopper = thread::spawn(move || agent.run(&["computer", "stop"]));
    let mut last = began;
    while !(typist.is_finished() && stopper.is_finished()) {
        match server.poll_for_event().unwrap() {
            Some(_) => last = Instant::now(),
            None => thread::sleep(std::time::Duration::from_micros(200)),
        }
    }
    stopper.join().unwrap().ok();
    let error = typist.join().unwrap().0.result().expect_err("the stop came in mid-call");
    assert!(error.contains("CONTROL_STOPPED") && probe.text().len() < 1000, "{error}");
    assert_eq!(desktop.keys_down(), [0; 0]);
    last - began
}
