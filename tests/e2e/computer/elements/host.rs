//! What the host refuses by itself, below the `computer` tool and whatever it is told of a window.

use crate::x11::driver::{Driver, request};
use agent_core::backend::{ActRequest, Input, Node, Strategy, Window};
use agent_core::{CallError, Class, ErrorCode};
use agent_rigs::desktop::Desktop;

fn entry(driver: &mut Driver, window: &Window) -> Result<Node, CallError> {
    let tree = driver.backend.read_tree(&driver.ticket(Class::Observe), window)?;
    Ok(tree.nodes.into_iter().find(|node| node.role == "entry").unwrap())
}

#[track_caller]
fn assert_refused(driver: &mut Driver, window: &Window, element: Node) {
    let input = Input::SetValue { element, value: "x".into() };
    let request = ActRequest {
        strategy: Strategy::Auto,
        then_capture: false,
        ..request(Some(window), input)
    };
    let ticket = driver.ticket(Class::Input);
    assert_eq!(driver.backend.act(&ticket, &request).unwrap_err().code, ErrorCode::NotAuthorized);
    assert!(!ticket.was_sent());
}

#[test]
fn a_grant_for_one_app_neither_reads_nor_changes_the_elements_of_another() {
    let desktop = Desktop::x11(800, 600);
    let mut driver = Driver::on(&desktop);
    let probes = [desktop.probe(&[]), desktop.probe(&["--name", "bank", "--title", "Bank"])];
    let (granted, bank) = (driver.window("Probe"), driver.window("Bank"));
    let field = entry(&mut driver, &bank).unwrap();

    driver.apps = &["probe"];
    entry(&mut driver, &granted).unwrap();
    assert_eq!(entry(&mut driver, &bank).unwrap_err().code, ErrorCode::NotAuthorized);
    assert_refused(&mut driver, &bank, field);
    assert_eq!(probes[1].text(), "");
}

#[test]
fn the_elements_of_a_protected_window_take_no_input() {
    let desktop = Desktop::x11(800, 600);
    let mut driver = Driver::on(&desktop);
    let terminal = "agent 00c0ffee00c0ffee";
    let _probe = desktop.probe(&["--title", terminal]);
    let prompt = desktop.home().join("ssh-askpass");
    desktop.run("cp", &["/usr/bin/zenity", prompt.to_str().unwrap()]);
    desktop.spawn(prompt.to_str().unwrap(), &["--password", "--title=Passphrase"]);

    for title in [terminal, "Passphrase"] {
        let window = Window { protected: false, ..driver.window(title) };
        let field = entry(&mut driver, &window).unwrap();
        assert_refused(&mut driver, &window, field);
    }
}
