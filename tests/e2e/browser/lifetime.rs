//! Finding the browser, its grant, its profile, and its end.

use super::{Visit, agent, assert_has, click, set};
use crate::computer::driver::Driver;
use agent_rigs::cua::{is_frozen, processes};
use agent_rigs::site::{BROWSER, browser_settings};
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

const PAGE: &str = "<input id=note aria-label=Note><button onclick='did(note.value)'>Tell</button>
    <button onclick='document.cookie = `name=Ann; max-age=999`'>Sign in</button>
    <script>document.write(`<p>Cookie (${document.cookie})`)</script>";

/// The browser's helpers overwrite their variables, so they are known by their folder.
pub fn all_processes(driver: &Driver) -> Vec<u32> {
    let home = driver.agent.home().join("browser").display().to_string();
    let listed = fs::read_dir("/proc").unwrap().flatten();
    let own = listed.filter(|it| {
        fs::read_to_string(it.path().join("cmdline")).is_ok_and(|it| it.contains(&home))
    });
    let own = own.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    own.chain(processes(&driver.agent, "chrome_crashpad")).collect()
}

#[track_caller]
pub fn assert_nothing_is_left(mut driver: Driver) {
    assert!(!all_processes(&driver).is_empty());
    driver.puppet.finish(&mut driver.tui);
    driver.tui.say("/computer close");
    wait_until("the browser to end", || all_processes(&driver).is_empty());
    let folder = driver.agent.home().join("browser");
    wait_until("its folder to go", || fs::read_dir(&folder).unwrap().next().is_none());
    driver.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn it_is_frozen_between_grants_and_keeps_what_was_entered() {
    let mut visit = Visit::to(PAGE);
    let pid = visit.act(set("Note", "unsent")).field("pid").unwrap().parse().unwrap();
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.computer_off();
    wait_until("it to freeze", || is_frozen(pid));
    visit.driver.tui.computer_on("browser");
    visit.observe().ok();
    visit.does(click("Tell"), &["unsent"]);
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.say("/computer close");
    assert_has(&visit.driver.tui.confirm(), "Browser");
    wait_until("the browser to end", || all_processes(&visit.driver).is_empty());
}

#[test]
fn it_ends_with_a_session_that_is_killed() {
    let mut visit = Visit::to(PAGE);
    assert!(!all_processes(&visit.driver).is_empty());
    visit.driver.tui.kill();
    wait_until("the browser to end", || all_processes(&visit.driver).is_empty());
}

#[test]
fn a_named_profile_keeps_its_sign_ins_and_serves_one_session_at_a_time() {
    let agent = crate::agent().config(browser_settings() + "\nprofile = \"work\"");
    let mut visit = Visit::of(agent, &[("/", PAGE)]);
    visit.click("Sign in").ok();
    visit.driver.puppet.finish(&mut visit.driver.tui);

    let mut second = visit.driver.agent.tui(&[]);
    second.say("/computer on browser");
    assert_has(&second.confirm(), "work");
    second.wait_for("in use");
    second.quit();

    visit.driver.tui.say("/computer close");
    wait_until("the browser to end", || all_processes(&visit.driver).is_empty());
    visit.driver.tui.computer_on("browser");
    assert_has(visit.open("/").ok(), "Cookie (name=Ann)");
}

#[test]
fn status_and_doctor_find_the_browser_or_say_how_to_get_one() {
    let (with, without) = (agent(), crate::agent().env("PATH", "/nonexistent"));
    assert_eq!(with.run(&["computer", "status", "--json"]).json()["browser"], json!(BROWSER));
    assert_has(&with.run(&["computer", "doctor"]).stdout, "Chromium");
    for command in ["status", "doctor"] {
        let browsing = without.clone().config("");
        assert_has(&browsing.run(&["computer", command]).stdout, "apt install chromium");
    }
}
