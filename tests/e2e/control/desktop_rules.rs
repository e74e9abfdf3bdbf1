//! Rules in real apps on an X server.

use super::*;
use agent_rigs::desktop::{Desktop, MAGENTA};

#[test]
fn a_denied_app_is_neither_listed_nor_pictured_nor_opened() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let rules =
        "[[rules]]\nthen = 'deny'\napp = 'PROB*'\n[[rules]]\nthen = 'deny'\napp = 'galculator'";
    let mut driver = Driver::granted(crate::agent().config(rules).envs(desktop.env()), "");
    let (x, y) = desktop.screenshot().centre_of(MAGENTA).unwrap();
    assert_eq!(driver.call(json!({"action": "windows"})).ok(), "windows=0");
    assert_eq!(picture(&driver.call(json!({"action": "observe"}))).find(MAGENTA), None);
    assert_refused(&driver.click((x, y)), "NOT_AUTHORIZED", "a rule");
    assert!(driver.act(json!({"action": "type", "text": "a"})).is_error);
    assert_refused(
        &driver.call(json!({"action": "open", "app": "galculator"})),
        "NOT_AUTHORIZED",
        "rule",
    );
    assert!(probe.events("key").is_empty() && probe.events("press").is_empty());
    assert_has(driver.call(json!({"action": "open", "app": "mousepad"})).ok(), "menu");
}

#[test]
fn a_menus_path_is_judged_and_the_focus_goes_back_after_the_answer() {
    let desktop = Desktop::x11(1000, 700);
    let probe = desktop.probe(&[]);
    let terminal = desktop.active_window().unwrap();
    let rules =
        "[[rules]]\nthen = 'ask'\nname = 'Select All'\n[[rules]]\nthen = 'ask'\naction = 'type'";
    let mut driver = Driver::granted(crate::agent().config(rules).envs(desktop.env()), "");
    driver.call(json!({"action": "open", "app": "mousepad"})).ok();
    assert_asks(
        &mut driver,
        json!({"action": "menu", "path": "Edit > Select All"}),
        "Edit > Select All",
    );

    driver.call(json!({"action": "observe"})).ok();
    driver.begin(json!({"action": "type", "text": "for the editor"}));
    driver.tui.wait_for_prompt();
    desktop.activate(terminal);
    driver.tui.confirm();
    driver.result().ok();
    assert_has(
        driver.call(json!({"action": "observe", "app": "mousepad", "full": true})).ok(),
        "for the editor",
    );
    assert_eq!(probe.text(), "");
    verify(&driver.agent);
}
