//! The private desktop, which the session starts and ends.

use super::driver::Driver;
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

const SLOW: &str = "[profiles.slow.computer]\ntimeout_seconds = 90";

#[test]
fn apps_open_there_without_the_key_leave_the_person_alone_and_end_with_the_grant() {
    let desktop = Desktop::x11(800, 600);
    let theirs = desktop.probe(&[]);
    let pointer = desktop.pointer();
    let mut driver = Driver::granted(crate::agent().envs(desktop.env()).config(SLOW), "private");
    assert_eq!(driver.call(json!({"action": "windows"})).ok(), "windows=0");

    let opened = driver.call(json!({"action": "open", "app": "galculator"}));
    let process = format!("/proc/{}", opened.field("pid").unwrap());
    assert_eq!(opened.field("launched"), Some("true"));
    let variables = fs::read_to_string(format!("{process}/environ")).unwrap();
    assert!(driver.puppet.env().iter().all(|(_, key)| !variables.contains(key)));
    let keys = json!({"action": "type", "text": "6*7=", "strategy": "event", "observe": "both"});
    driver.act(keys).ok();
    let shown = driver.act(json!({"action": "wait", "until": {"name": "42"}}));
    assert_eq!(shown.field("until"), Some("found"));
    driver.puppet.finish(&mut driver.tui);
    driver.tui.say("/profile slow");
    driver.tui.wait_for("Profile slow.");
    let again = driver.call(json!({"action": "open", "app": "galculator"}));
    assert_eq!((again.field("launched"), again.field("pid")), (Some("false"), opened.field("pid")));
    assert!(theirs.events("key").is_empty() && desktop.pointer() == pointer);

    driver.tui.computer_off();
    let has_ended = || fs::read(format!("{process}/cmdline")).unwrap_or_default().is_empty();
    wait_until("the app to end", has_ended);
}
