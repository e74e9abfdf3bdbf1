//! A mechanism that cannot be reached gives way to the next. One that refuses does not.

use crate::x11::driver::{Driver, text};
use agent_core::{CallError, ErrorCode};
use agent_rigs::desktop::Desktop;
use agent_rigs::wait::wait_until;

/// A portal whose dialog the person declines, or that fails.
const DECLINING_PORTAL: &str = include_str!("declining_portal.py");

/// `wlroots` looks ready and is not, and X is there as it would be through Xwayland.
fn connect(wayland: &Desktop, x11: &Desktop) -> Result<Driver, CallError> {
    let display = x11.env().into_iter().filter(|(name, _)| name == "DISPLAY");
    let stale = ("SWAYSOCK".into(), wayland.home().join("gone").display().to_string());
    let variables = wayland.env().into_iter().chain(display).chain([stale]);
    Driver::with(variables.map(|(name, value)| (name, Some(value))))
}

#[test]
fn what_cannot_be_reached_gives_way_and_a_refusal_is_final() {
    let (wayland, x11) = (Desktop::sway(640, 480), Desktop::x11(640, 480));
    let probe = x11.probe(&[]);
    let mut driver = connect(&wayland, &x11).unwrap();
    let readiness = driver.backend.readiness();
    assert_eq!(readiness.mechanism, "x11");
    assert!(readiness.advice.as_ref().unwrap().contains("only the X apps"));
    let window = driver.window("Probe");
    driver.send(Some(&window), text("through X")).unwrap();
    probe.wait_for_text("through X");

    wayland.start_pipewire();
    for (code, cause) in [("1", "was declined"), ("2", "its CreateSession failed")] {
        let portal = wayland.spawn("/usr/bin/python3", &["-c", DECLINING_PORTAL, code]);
        wait_until("the portal", || portal.stdout().contains("ready"));
        let refused = connect(&wayland, &x11).err().unwrap();
        assert_eq!(refused.code, ErrorCode::PermissionDenied, "{refused}");
        assert!(refused.message.contains(cause), "{refused}");
        portal.kill();
    }
}
