//! Other programs, and apps that stop, get between an input and its window.

use super::driver::{Driver, assert_refused};
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::json;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

#[test]
fn no_key_reaches_an_app_that_takes_the_focus_during_typing() {
    let desktop = Desktop::x11(1200, 600);
    let _ours = desktop.probe(&["--at", "0,0"]);
    let theirs = desktop.probe(&["--name", "theirs", "--title", "Theirs", "--at", "600,0"]);
    let thief = desktop.wait_for_window("Theirs");
    let mut driver = Driver::granted(crate::agent().envs(desktop.env()), "--app probe");
    driver.find(Some("probe"), MAGENTA);
    let typing = json!({"action": "type", "text": "aB".repeat(500), "strategy": "event"});
    let (go_on, stopped) = channel::<()>();
    std::thread::scope(|scope| {
        let desktop = &desktop;
        scope.spawn(move || {
            while stopped.recv_timeout(Duration::from_millis(60)) == Err(RecvTimeoutError::Timeout)
            {
                desktop.seize_focus(thief);
            }
        });
        let (_go_on, mut cut_short) = (go_on, 0);
        wait_until("typing to be cut short ten times", || {
            cut_short += u32::from(driver.act(typing.clone()).text.contains("no longer has the"));
            cut_short == 10
        });
    });
    // This key comes behind any that went astray.
    desktop.activate(thief);
    desktop.run("xdotool", &["key", "z"]);
    wait_until("the last key", || theirs.events("key_up").iter().any(|it| it["key"] == "z"));
    assert_eq!((theirs.text().as_str(), theirs.events("key_up").len()), ("z", 1));
}

#[test]
fn an_app_that_stops_answering_fails_the_step_and_the_batch_ends_there() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.call(json!({"action": "observe", "app": "probe"})).ok();
    probe.app.signal(Signal::STOP);
    let steps = ["a", "b"].map(|key| json!({"action": "key", "key": key}));
    let failed = driver.act(json!({"action": "batch", "steps": steps}));
    assert_eq!((failed.code(), failed.field("retry")), (Some("TIMEOUT"), Some("reobserve")));
    assert!(failed.text.contains("steps=0/2") && failed.text.contains("action_sent=true"));

    probe.app.signal(Signal::CONT);
    driver.act(json!({"action": "key", "key": "c"})).ok();
    probe.wait_for_text("ac");
}

#[test]
fn a_dialog_that_another_process_shows_is_the_front_window_unless_the_grant_leaves_it_out() {
    let desktop = Desktop::x11(800, 600);
    let _app = desktop.probe(&[]);
    let parent = desktop.wait_for_window("Probe").to_string();
    let _dialog = desktop.probe(&["--name", "plug-in", "--title", "Options", "--for", &parent]);
    let observe = json!({"action": "observe", "app": "probe"});

    let mut narrow = Driver::granted(crate::agent().envs(desktop.env()), "--app probe");
    let behind = narrow.call(observe.clone());
    assert!(behind.ok().contains("another program shows a dialog for this app"));
    assert!(!behind.text.contains("Options") && !behind.text.contains("plug-in"));
    assert_refused(
        &narrow.call(json!({"action": "observe", "app": "plug-in"})),
        "NOT_AUTHORIZED",
        "",
    );

    let mut driver = Driver::on(&desktop);
    assert_eq!(driver.call(observe).field("title"), Some("Options"));
    let closed = driver.act(json!({"action": "batch", "steps": [
        {"action": "key", "key": "alt+f4"},
        {"action": "wait", "until": {"name": "Probe"}},
    ]}));
    assert_eq!((closed.code(), closed.field("title")), (None, Some("Probe")));
}
