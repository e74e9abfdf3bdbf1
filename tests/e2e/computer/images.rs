//! Screenshots are of a size and a number that the provider takes. The fake one rejects any other.

use super::driver::{Driver, assert_refused};
use agent_rigs::desktop::Desktop;
use agent_rigs::provider::Reply;
use agent_rigs::wait::wait_for;
use serde_json::json;

#[test]
fn a_screen_of_4k_noise_is_shrunk_and_a_refusal_of_it_does_not_end_the_session() {
    let desktop = Desktop::x11(3840, 2160);
    let _noise = desktop.spawn("/usr/bin/python3", &["-c", include_str!("noise.py")]);
    desktop.wait_for_window("Noise");
    let mut driver = Driver::on(&desktop);
    let image = wait_for("the noise", || {
        driver.call(json!({"action": "observe"})).image.filter(|image| image.png().len() > 1 << 20)
    });
    assert_eq!((image.width, image.height), (1456, 819));
    assert!(image.png().len() * 4 / 3 < 5_000_000);

    let too_large = "messages.2.content.0.image.source.base64: image exceeds 1 MB maximum";
    driver.puppet.reply(&mut driver.tui, Reply::error(400, too_large));
    assert!(driver.puppet.wait_for_held(&driver.tui).images().is_empty());
    driver.call(json!({"action": "windows"})).ok();
}

#[test]
fn thirty_screenshots_are_each_accepted() {
    let desktop = Desktop::x11(1366, 768);
    let mut driver = Driver::on(&desktop);
    for _ in 0..30 {
        assert!(driver.call(json!({"action": "observe"})).image.is_some());
    }
    assert_eq!(driver.puppet.requests().len(), 31);
}

#[test]
fn a_black_x11_capture_in_a_wayland_session_is_an_error_that_says_why() {
    let desktop = Desktop::x11(640, 480);
    desktop.run("xsetroot", &["-solid", "black"]);
    let agent = crate::agent().envs(desktop.env()).env("XDG_SESSION_TYPE", "wayland");
    let black = Driver::granted(agent, "").call(json!({"action": "observe"}));
    assert_refused(&black, "PERMISSION_DENIED", "Wayland session");
}
