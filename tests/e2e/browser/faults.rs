//! Pages and browsers that fail give a clear error, send nothing twice, and can be left.

use super::lifetime::{all_processes, assert_nothing_is_left};
use super::{Visit, agent, click, navigate};
use agent_rigs::provider::ToolResult;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::fs;

const PAGE: &str = "<button onclick='did(`pressed`)'>Press</button>
    <button onclick='did(`spinning`); for (;;);'>Spin</button>
    <button onclick='for (;;) alert(`Again`)'>Nag</button><a href=/never>Never</a>";

fn impatient() -> Visit {
    Visit::of(agent().config("[computer]\ntimeout_seconds = 12"), &[("/", PAGE)])
}

fn kill(pid: u32) {
    _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
}

#[track_caller]
fn assert_failed(result: &ToolResult, cause: &str) {
    assert!(result.is_error && result.text.contains(cause), "not {cause:?}: {}", result.text);
}

/// Also after an input of unknown outcome, which ends the grant.
#[track_caller]
fn assert_it_goes_on(mut visit: Visit) {
    visit.open("/").ok();
    visit.does(click("Press"), &["pressed"]);
    assert_nothing_is_left(visit.driver);
}

#[test]
fn a_crashed_tab_says_so_and_reloads() {
    let mut visit = Visit::to(PAGE);
    let is_a_tab = |pid: &u32| {
        fs::read_to_string(format!("/proc/{pid}/cmdline"))
            .is_ok_and(|it| it.contains("--type=renderer"))
    };
    all_processes(&visit.driver).into_iter().filter(is_a_tab).for_each(kill);
    assert_failed(&visit.click("Press"), "the tab has crashed");
    visit.act(navigate("reload")).ok();
    assert_it_goes_on(visit);
}

#[test]
fn a_crashed_browser_says_so_and_starts_anew() {
    let mut visit = Visit::to(PAGE);
    kill(visit.observe().field("pid").unwrap().parse().unwrap());
    assert_failed(&visit.click("Press"), "the browser has ended");
    assert_it_goes_on(visit);
}

#[test]
fn a_page_that_never_comes_is_given_up() {
    let mut visit = impatient();
    assert_failed(&visit.open("/never"), "did not come within");
    visit.observe().ok();
    assert_eq!(visit.click("Never").field("busy"), Some("true"));
    visit.act(navigate(&visit.site.url("/"))).ok();
    assert_it_goes_on(visit);
}

#[test]
fn a_page_that_spins_is_pressed_once_and_can_be_ended() {
    let mut visit = impatient();
    assert_failed(&visit.click("Spin"), "the page does not answer");
    assert_eq!(visit.site.deeds(), ["spinning"]);
    visit.act(json!({"action": "window", "name": "kill"}));
    assert_it_goes_on(visit);
}

#[test]
fn endless_alerts_are_called_that_and_can_be_ended() {
    let mut visit = Visit::to(PAGE);
    visit.click("Nag").ok();
    let answers = json!({"action": "batch", "steps": vec![click("OK"); 20]});
    assert_failed(&visit.act(answers), "keeps opening dialogs");
    visit.observe().ok();
    visit.act(json!({"action": "window", "name": "kill"}));
    assert_it_goes_on(visit);
}

#[test]
fn a_page_of_100_megabytes_gives_a_short_answer_and_can_be_left() {
    let mut visit = impatient();
    let result = visit.open("/large");
    assert!(result.text.len() < 40_000);
    // A fast machine may lay it out in time.
    assert!(
        ["too large", "word word"].iter().any(|it| result.text.contains(it)),
        "{}",
        result.text
    );
    visit.act(json!({"action": "window", "name": "kill"}));
    assert_it_goes_on(visit);
}
