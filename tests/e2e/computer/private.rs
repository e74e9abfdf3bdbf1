//! The private desktop, which the session starts and ends.

use super::driver::Driver;
use agent_rigs::desktop::{Desktop, chromium_as_root};
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

const SLOW: &str = "[profiles.slow.computer]\ntimeout_seconds = 90";

#[test]
fn apps_open_there_without_the_key_leave_the_person_alone_and_end_with_the_desktop() {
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

    driver.tui.say("/computer close");
    driver.tui.confirm();
    let has_ended = || fs::read(format!("{process}/cmdline")).unwrap_or_default().is_empty();
    wait_until("the app to end", has_ended);
    assert_eq!(driver.events("revoked")[0]["reason"], "person");
}

#[test]
fn gtk_4_has_a_tree_there_and_a_browser_s_file_chooser_takes_keys() {
    let agent = crate::agent();
    let page = agent.write("page.html", "<title>Upload</title><input type=file aria-label=File>");
    let file = agent.write("chosen.txt", "");
    let entries = agent.user_home().join(".local/share/applications");
    let flags = "--test-type --no-first-run --disable-gpu --disable-background-networking \
                 --disable-component-update --password-store=basic --no-proxy-server \
                 \"--host-resolver-rules=MAP * ~NOTFOUND\"";
    let command =
        format!("chromium {} {flags} {}", chromium_as_root().unwrap_or_default(), page.display());
    fs::create_dir_all(&entries).unwrap();
    let entry = format!("[Desktop Entry]\nType=Application\nName=Chromium\nExec={command}");
    fs::write(entries.join("chromium.desktop"), entry).unwrap();
    let mut driver = Driver::granted(agent, "private");
    let await_name = |driver: &mut Driver, app: &str, name: &str| {
        let wait = json!({"action": "wait", "app": app, "until": {"name": name}});
        wait_until(name, || driver.call(wait.clone()).field("until") == Some("found"));
    };

    driver.call(json!({"action": "open", "app": "chromium"}));
    await_name(&mut driver, "chromium", "File: No file chosen");
    driver.act(json!({"action": "click", "match": {"name": "File: No file chosen"}})).ok();
    await_name(&mut driver, "chromium", "Open File");
    let chooser = driver.call(json!({"action": "observe", "app": "chromium", "show": "both"}));
    assert!(chooser.ok().contains("no tree"), "the browser's is not the chooser's");
    driver.act(json!({"action": "type", "text": file})).ok();
    driver.act(json!({"action": "key", "key": "alt+o"})).ok();
    await_name(&mut driver, "chromium", "File: chosen.txt");

    driver.call(json!({"action": "open", "app": "gtk4-widget-factory"}));
    await_name(&mut driver, "gtk4-widget-factory", "Sunset");
}

#[test]
fn with_no_display_the_dashboard_still_knows_the_backend_of_a_saved_private_desktop() {
    let mut tui = crate::agent().tui(&[]);
    tui.computer_on("private");
    tui.say("/plan");
    tui.wait_for_footer("plan mode");
    tui.say("/computer");
    assert!(!tui.wait_for("Backend linux (x11").contains("Missing"));
}
