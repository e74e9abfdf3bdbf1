use super::driver::{Driver, GREEN, click, offset};
use agent_core::ErrorCode;
use agent_core::backend::{Input, InputEffect, Modifiers, ScrollUnit, Subject};
use agent_rigs::desktop::{Desktop, MAGENTA, Probe};
use agent_rigs::wait::wait_until;
use rustix::process::Signal;
use serde_json::json;

/// The probe, with a green window of another app over part of its button.
pub fn covered(desktop: &Desktop) -> (Probe, Probe) {
    let probe = desktop.probe(&["--at", "20,40"]);
    let options =
        ["--name", "cover", "--title", "Secret", "--colour", "#00ff00", "--at", "250,150"];
    let cover = desktop.probe(&options);
    wait_until("the cover", || desktop.screenshot().find(GREEN).is_some());
    (probe, cover)
}

#[test]
fn a_covered_window_is_captured_whole() {
    let desktop = Desktop::x11(800, 600);
    let _apps = covered(&desktop);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    let image = driver.capture(Subject::Window(window)).unwrap();
    assert_eq!((image.width, image.height), (500, 300));
    assert_eq!((image.find(GREEN), image.at(490, 290)), (None, MAGENTA));
}

#[test]
fn a_covered_window_that_cannot_repaint_shows_nothing_of_its_cover() {
    let desktop = Desktop::x11(800, 600);
    let (probe, _cover) = covered(&desktop);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    probe.app.signal(Signal::STOP);
    let image = driver.capture(Subject::Window(window)).unwrap();
    probe.app.signal(Signal::CONT);
    assert_eq!((image.find(GREEN), image.at(10, 290)), (None, MAGENTA));
}

#[test]
fn a_window_that_is_partly_off_the_screen_is_captured_whole() {
    let desktop = Desktop::x11(800, 600);
    let _probe = desktop.probe(&[]);
    let id = desktop.wait_for_window("Probe").to_string();
    desktop.run("xdotool", &["windowmove", "--sync", &id, "600", "450"]);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    assert_eq!(driver.capture(Subject::Window(window)).unwrap().at(490, 290), MAGENTA);
}

#[test]
fn the_pointer_clicks_drags_and_scrolls_where_the_picture_says() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    exercise_the_pointer(&mut Driver::on(&desktop), &probe);
}

pub fn exercise_the_pointer(driver: &mut Driver, probe: &Probe) {
    let window = driver.window("Probe");
    let corner = driver.find(MAGENTA);
    let at = |x, y| offset(corner, x, y);
    let modifiers = Modifiers { control: true, ..Modifiers::default() };
    for input in [
        click(at(40, 30)),
        Input::Drag { via: Vec::new(), start: at(100, 50), end: at(200, 90), modifiers },
        Input::Scroll {
            modifiers: Default::default(),
            target: at(60, 60),
            dx: -1,
            dy: 2,
            unit: ScrollUnit::WheelSteps,
        },
    ] {
        driver.send(Some(&window), input).unwrap();
    }
    let button = |event, x, y, modifiers: &[&str]| -> serde_json::Value {
        json!({"event": event, "x": x, "y": y, "button": 1, "modifiers": modifiers})
    };
    let pressed = [button("press", 40, 30, &[]), button("press", 100, 50, &["control"])];
    assert_eq!(probe.wait_for("press", 2), pressed);
    assert_eq!(probe.wait_for("release", 2)[1], button("release", 200, 90, &["control"]));
    let turns =
        Vec::from_iter(probe.wait_for("scroll", 3).iter().map(|it| it["direction"].clone()));
    // On Wayland, GTK 3 scrolls the right way but names a sideways step the wrong way round.
    let left = if driver.backend.readiness().mechanism == "x11" { "left" } else { "right" };
    assert_eq!(turns, [left, "down", "down"]);
}

#[test]
fn a_click_that_repaints_nothing_is_unchanged() {
    let desktop = Desktop::x11(800, 600);
    let acted = Driver::on(&desktop).send(None, click(offset(Default::default(), 9, 9)));
    assert_eq!(acted.unwrap().effect, InputEffect::Unchanged);
}

#[test]
fn a_black_capture_in_a_wayland_session_names_its_cause() {
    let desktop = Desktop::x11(320, 200);
    let variables = desktop.env().into_iter().chain([("WAYLAND_DISPLAY".into(), "none".into())]);
    let mut driver = Driver::with(variables.map(|(name, value)| (name, Some(value)))).unwrap();
    let error = driver.capture(Subject::Desktop).err().unwrap();
    assert_eq!(error.code, ErrorCode::PermissionDenied);
    assert!(error.message.contains("Wayland"), "{error}");
}
