//! `window`, judged by the display server and the app's process.

use super::refused;
use crate::computer::elements::everyday::tree_with;
use crate::computer::elements::sitting::{Sitting, assert_has};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::path::Path;

fn window(name: &str) -> Value {
    json!({"action": "window", "name": name})
}

#[test]
fn a_window_is_arranged_and_only_an_app_that_was_opened_is_killed() {
    let mut sitting = Sitting::begin();
    let desktop = sitting.desktop.clone();
    let (probe, _other) =
        (desktop.probe(&[]), desktop.probe(&["--name", "other", "--title", "Other"]));
    let id = desktop.wait_for_window("Probe");
    desktop.activate(desktop.wait_for_window("Other"));
    sitting.observe(&probe.app).ok();
    let state = || desktop.run("xprop", &["-id", &id.to_string(), "_NET_WM_STATE"]);
    let states = [
        ("focus", ""),
        ("maximize", "MAXIMIZED"),
        ("restore", ""),
        ("minimize", "HIDDEN"),
        ("restore", ""),
    ];
    for (name, word) in states {
        assert_has(sitting.act(window(name)).ok(), "effect=changed");
        assert_eq!(
            ["MAXIMIZED", "HIDDEN"].into_iter().find(|it| state().contains(it)).unwrap_or(""),
            word
        );
    }
    assert_eq!(desktop.active_window(), Some(id));
    assert_has(sitting.act(window("restore")).ok(), "effect=unchanged");
    refused(
        &mut sitting,
        window("kill"),
        "ACTION_UNAVAILABLE",
        "only an app that open has started",
    );
    refused(&mut sitting, window("shut"), "INVALID_ARGUMENT", "focus, close, maximize");
    assert!(probe.app.is_running());
    assert_has(sitting.act(window("close")).ok(), "note: the window has closed");
    assert!(probe.app.wait().success());

    sitting.call(json!({"action": "observe"})).ok();
    refused(&mut sitting, window("close"), "INVALID_ARGUMENT", "observe the window");
    let opened = sitting.call(json!({"action": "open", "app": "mousepad"}));
    let process = Path::new("/proc").join(opened.field("pid").unwrap());
    let asking = json!([{"action": "type", "text": "unsaved"}, window("close"), window("close")]);
    let asked = sitting.act(json!({"action": "batch", "steps": asking}));
    assert_has(&asked.text, "step 3 of 3 (window) failed, after 2 done: the app now has");
    sitting.act(window("kill")).ok();
    wait_until("the process to end", || !process.exists());
}

fn is_maximized_and_closed_on(desktop: Desktop, minimizes: bool) {
    let mut sitting = Sitting::on(desktop, "");
    let (_beside, app) = (sitting.desktop.probe(&[]), sitting.desktop.spawn("mousepad", &[]));
    tree_with(&mut sitting, "mousepad", "Edit");
    let mut size_after = |name| {
        let seen = sitting.act(json!({"action": "window", "name": name, "observe": "image"}));
        assert_has(seen.ok(), "effect=changed");
        seen.field("image").unwrap().to_owned()
    };
    assert_ne!(size_after("maximize"), size_after("restore"));
    if minimizes {
        sitting.act(json!({"action": "window", "name": "minimize", "observe": "none"})).ok();
    } else {
        refused(&mut sitting, window("minimize"), "ACTION_UNAVAILABLE", "cannot do that");
    }
    sitting.act(window("close")).ok();
    assert!(app.wait().success());
}

#[test]
fn sway_maximizes_and_closes() {
    is_maximized_and_closed_on(Desktop::sway(1600, 1000), false);
}

#[test]
fn gnome_maximizes_and_closes() {
    is_maximized_and_closed_on(Desktop::gnome(1600, 1000), true);
}
