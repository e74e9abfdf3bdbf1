use super::*;

#[test]
fn the_probe_shows_and_reports_on_x11() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--at", "50,60"]);
    desktop.activate(desktop.wait_for_window("Probe"));
    let (x, y, ..) = crate::wait::wait_for("the button", || desktop.screenshot().find(MAGENTA));
    let (x, y) = ((x + 40).to_string(), (y + 30).to_string());
    desktop.run("xdotool", &["mousemove", &x, &y, "click", "1", "type", "hi"]);
    let press = &probe.wait_for("press", 1)[0];
    assert_eq!((&press["x"], &press["y"]), (&40.into(), &30.into()));
    probe.wait_for_text("hi");
    drop(desktop);
    assert!(!probe.app.is_running());
}
