//! The private desktop belongs to the session: when access ends it is frozen, and no work is lost.

use super::driver::{Driver, assert_refused};
use agent_rigs::agent::key;
use agent_rigs::cua::{is_alive, is_frozen, processes};
use agent_rigs::wait::wait_until;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::fs;
use std::process::Command;

const TEXT: &str = "unsaved words";

fn open(driver: &mut Driver, app: &str) -> u32 {
    driver.call(json!({"action": "open", "app": app})).field("pid").unwrap().parse().unwrap()
}

/// Mousepad on a private desktop, holding text that is not saved, and its process.
fn with_unsaved_text() -> (Driver, u32) {
    let mut driver = Driver::granted(crate::agent(), "private");
    let editor = open(&mut driver, "mousepad");
    driver.act(json!({"action": "type", "text": TEXT})).ok();
    driver.puppet.finish(&mut driver.tui);
    (driver, editor)
}

#[track_caller]
fn assert_text_is_there(driver: &mut Driver) {
    let seen = driver.call(json!({"action": "observe", "app": "mousepad", "full": true}));
    assert!(seen.ok().contains(TEXT));
    driver.puppet.finish(&mut driver.tui);
}

fn x_server(driver: &Driver) -> u32 {
    processes(&driver.agent, "Xvfb")[0]
}

#[test]
fn every_way_that_access_ends_freezes_it_and_the_next_grant_finds_the_text() {
    let (mut driver, editor) = with_unsaved_text();
    let ways: [fn(&mut Driver); 3] = [
        |driver| driver.tui.computer_off(),
        |driver| _ = driver.agent.run(&["computer", "stop"]).ok(),
        |driver| {
            driver.tui.say("/plan on");
            driver.tui.wait_for_footer("plan mode");
            driver.tui.say("/plan off");
            driver.tui.wait_for_footer("act mode");
        },
    ];
    for end_access in ways {
        end_access(&mut driver);
        wait_until("all of it to freeze", || is_frozen(editor) && is_frozen(x_server(&driver)));
        driver.tui.say("/computer");
        driver.tui.wait_for("Frozen on the private desktop: Mousepad.");
        driver.tui.escape();

        driver.tui.computer_on("private");
        assert!(!is_frozen(editor));
        assert_text_is_there(&mut driver);
    }
    driver.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn esc_in_an_input_ends_the_grant_and_keeps_what_was_typed() {
    let mut driver = Driver::granted(crate::agent(), "private");
    let editor = open(&mut driver, "mousepad");
    driver.begin(json!({"action": "key", "key": "x", "hold_ms": 10_000, "strategy": "event"}));
    let variables = fs::read_to_string(format!("/proc/{editor}/environ")).unwrap();
    let mut search = Command::new("xdotool");
    search.envs(variables.split('\0').filter_map(|pair| pair.split_once('=')));
    search.args(["search", "--name", r"^\*Untitled"]);
    wait_until("the key to arrive", || search.output().unwrap().status.success());
    driver.puppet.interrupt(&mut driver.tui);

    wait_until("it to freeze", || is_frozen(editor));
    assert_eq!(driver.events("revoked")[0]["reason"], "uncertain");
    driver.tui.computer_on("private");
    let seen = driver.call(json!({"action": "observe", "app": "mousepad"}));
    assert!(seen.ok().contains("text area = \"x"));
}

#[test]
fn a_grant_for_one_app_thaws_only_that() {
    let (mut driver, editor) = with_unsaved_text();
    let calculator = open(&mut driver, "galculator");
    driver.puppet.finish(&mut driver.tui);
    driver.tui.computer_off();

    driver.tui.computer_on("private --app galculator");
    assert!(is_frozen(editor) && !is_frozen(calculator));
    driver.call(json!({"action": "observe", "app": "galculator"})).ok();
    assert!(
        driver
            .act(json!({"action": "click", "match": {"name": "7"}}))
            .ok()
            .contains("effect=changed")
    );
    driver.puppet.finish(&mut driver.tui);
    driver.tui.say("/computer");
    driver.tui.wait_for("Frozen on the private desktop: Mousepad.");
    driver.tui.escape();

    driver.tui.say("/computer on private");
    driver.tui.confirm();
    wait_until("the editor to thaw", || !is_frozen(editor));
    assert_text_is_there(&mut driver);
}

#[test]
fn each_command_that_would_lose_text_asks_first() {
    let (mut driver, editor) = with_unsaved_text();
    for command in ["/computer close\r", "/new\r", "/resume 0\r", "/quit\r", "\x04", "\x03\x03"] {
        driver.tui.keys(command);
        assert!(
            driver
                .tui
                .cancel()
                .contains("Text was entered in these windows, which would close: Mousepad")
        );
    }
    assert_text_is_there(&mut driver);

    driver.tui.computer_off();
    let server = x_server(&driver);
    driver.tui.say("/computer close");
    driver.tui.confirm();
    wait_until("it to end", || !is_alive(editor) && !is_alive(server));
    assert_eq!(driver.events("place_closed").len(), 1);
    driver.tui.computer_on("private");
    assert_eq!(driver.call(json!({"action": "windows"})).ok(), "windows=0");
}

#[test]
fn nothing_is_asked_once_the_window_with_the_text_has_closed() {
    let (mut driver, editor) = with_unsaved_text();
    let calculator = open(&mut driver, "galculator");
    driver.puppet.finish(&mut driver.tui);
    kill(editor);
    wait_until("its window to close", || {
        driver.call(json!({"action": "windows"})).ok().starts_with("windows=1")
    });
    driver.puppet.finish(&mut driver.tui);

    let earlier = driver.tui.session();
    driver.tui.say("/new");
    driver.tui.wait_until("a new session", |_| driver.tui.session() != earlier);
    assert!(!is_alive(calculator));
}

#[test]
fn a_frozen_desktop_ends_with_agent_however_that_ends() {
    let quit = |driver: &mut Driver| {
        driver.tui.keys(&format!("/quit{}", key::ENTER));
        driver.tui.confirm();
        assert!(driver.tui.wait_exit().success());
    };
    let ways: [fn(&mut Driver); 2] = [quit, |driver| driver.tui.kill()];
    for end in ways {
        let (mut driver, editor) = with_unsaved_text();
        driver.tui.computer_off();
        let server = x_server(&driver);
        end(&mut driver);
        wait_until("it to end", || !is_alive(editor) && !is_alive(server));
    }
}

#[test]
fn the_grant_ends_with_the_cause_when_the_x_server_dies() {
    let (mut driver, editor) = with_unsaved_text();
    kill(x_server(&driver));
    driver.tui.wait_for("its X server has ended");
    driver.tui.wait_until("access to end", |_| !driver.tui.footer().contains("computer o"));
    assert_refused(&driver.call(json!({"action": "observe"})), "NOT_AUTHORIZED", "/computer on");
    driver.puppet.finish(&mut driver.tui);
    assert_eq!(driver.events("revoked")[0]["reason"], "connection_failed");
    assert!(!is_alive(editor));

    driver.tui.computer_on("private");
    open(&mut driver, "galculator");
}

fn kill(pid: u32) {
    kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), Signal::KILL).unwrap();
}
