//! Work that outlasts the wait for it.

use super::page::Page;
use super::sitting::{Sitting, assert_has};
use super::tasks::click;
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

#[test]
fn a_form_that_gets_no_answer_is_busy_and_is_not_sent_again() {
    let shop = TcpListener::bind("127.0.0.1:0").unwrap();
    let action = shop.local_addr().unwrap();
    let form = format!("<title>Shop</title><form method=post action=//{action}><button>Order");
    let mut sitting = Sitting::begin();
    let app = Page::with(form.leak()).open(&sitting.desktop, &["--force-renderer-accessibility"]);
    sitting.await_window(&app, "Shop");
    let until = |name| json!({"action": "wait", "pid": app.pid(), "until": {"name": name}});
    wait_until("the page", || {
        let seen = sitting.call(until("Order"));
        (seen.field("until"), seen.field("busy")) == (Some("found"), None)
    });

    let twice = [click("button", "Order"), click("button", "Order")];
    let held = sitting.act(json!({"action": "batch", "steps": twice}));
    assert_has(&held.text, "effect=changed busy=true steps=1/2");
    assert!(!held.text.contains("note:"), "{}", held.text);

    // Chromium opens connections that it never uses, and would drop an order to send another.
    let mut connections = shop.incoming().flatten();
    let is_used = |it: &TcpStream| BufReader::new(it).lines().next().is_some();
    let mut order = connections.find(is_used).unwrap();
    order.write_all(b"HTTP/1.0 200 OK\r\nContent-Length: 18\r\n\r\n<h1>Thank you</h1>").unwrap();
    wait_until("the answer", || {
        let seen = sitting.call(until("Thank you"));
        (seen.field("until"), seen.field("busy")) == (Some("found"), None)
    });
}

#[test]
fn a_batch_stops_at_an_app_that_reacts_and_then_hangs() {
    let mut sitting = Sitting::begin();
    let app = sitting.start_script("gallery.py", &["--freeze"]);
    sitting.observe(&app).ok();
    let steps = json!([click("button", "Freeze"), {"action": "key", "key": "enter"}]);
    let stopped = sitting.act(json!({"action": "batch", "steps": steps}));
    assert_eq!(stopped.code(), Some("TIMEOUT"));
    assert_has(&stopped.text, "step 1 of 2 (click) failed");
}
