//! What the TUI shows of a real desktop.

use agent_rigs::agent::Tui;
use agent_rigs::desktop::Desktop;
use agent_rigs::provider::Puppet;
use regex::Regex;
use serde_json::json;

/// A TUI with these variables, in which the model has looked at the desktop.
fn after_a_screenshot(desktop: &Desktop, variables: &[(&str, &str)]) -> (Puppet, Tui) {
    let puppet = Puppet::start();
    let agent = puppet.attach(crate::agent()).envs(desktop.env()).envs(variables.iter().copied());
    let mut tui = agent.tui(&[]);
    tui.computer_on("");
    puppet.call(&mut tui, "computer", json!({"action": "observe"}));
    puppet.finish(&mut tui);
    (puppet, tui)
}

#[test]
fn a_card_shows_the_screenshot_in_the_way_that_the_terminal_can() {
    let desktop = Desktop::x11(800, 600);
    let _probe = desktop.probe(&["--colour", "#00ff00"]);
    for (variables, drawn) in [
        (&[][..], "38;2;0;255;0"),
        (&[("COLORTERM", "")], "38;5;46"),
        (&[("TERM", "xterm-kitty")], "\x1b_G"),
        (&[("TERM_PROGRAM", "iTerm.app")], "\x1b]1337;File="),
        (&[("TERM", "foot")], "\x1bP"),
    ] {
        let (_puppet, tui) = after_a_screenshot(&desktop, variables);
        tui.wait_until(&format!("a picture for {variables:?}"), |_| tui.output().contains(drawn));
    }
}

#[test]
fn with_no_color_nothing_is_coloured_and_everything_is_still_said() {
    let desktop = Desktop::x11(800, 600);
    let (_puppet, tui) = after_a_screenshot(&desktop, &[("NO_COLOR", "1")]);
    assert!(tui.wait_for("a picture of 800x600").contains("✓ observe"));
    assert!(tui.footer().contains("computer on"));
    let colour = Regex::new(r"\x1b\[([\d;]*;)?([349][0-8]|10[0-7])(;[\d;]*)?m").unwrap();
    assert_eq!(colour.find(&tui.output()).map(|found| found.as_str().to_owned()), None);
}

#[test]
fn live_access_is_amber_and_the_last_thing_to_leave_the_footer() {
    let desktop = Desktop::x11(800, 600);
    let mut tui = crate::agent().envs(desktop.env()).in_terminal(&[], 80, 24);
    tui.session();
    tui.computer_on("--for 30m");
    tui.wait_for("Allowed capture and control");
    assert!(tui.footer().contains("until "));

    tui.resize(11, 24);
    tui.wait_until("a narrow footer", |_| tui.footer() == "computer on");
    assert_eq!(format!("{:?}", tui.terminal().cell(23, 0).unwrap().fgcolor()), "Idx(172)");

    tui.resize(80, 24);
    tui.computer_off();
    tui.wait_for("Access ended: the person turned it off");
}

#[test]
fn turning_on_shows_that_the_backend_is_being_checked_until_there_is_an_answer() {
    let mut tui = crate::agent().env("DISPLAY", "/nonexistent/display:0").tui(&[]);
    tui.say("/computer on");
    assert!(!tui.cancel().contains("Checking"));
    assert!(tui.output().contains("Checking"));

    let mut tui = crate::agent().config("[computer]\nbackend = 'nonesuch'").tui(&[]);
    tui.say("/computer on");
    assert!(!tui.wait_for("Cannot turn access on").contains("Checking"));
}
