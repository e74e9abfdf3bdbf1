//! Plasma takes a minute to start under emulation, so each test does several things.

use super::*;
use crate::computer::elements::sitting::{assert_has, await_line};
use agent_rigs::desktop::{MAGENTA, Screenshot};
use agent_rigs::provider::Puppet;
use agent_rigs::wait::wait_until;

const TEXT: &str = "Größe, Привет 你好!";

#[test]
#[ignore = "it needs Debian 13 and a DRM device"]
fn windows_have_places_and_take_clicks_any_text_and_the_wheel() {
    let mut sitting = Sitting::of(agent(), Desktop::plasma_with(2, (800, 600)), "");
    let desktop = sitting.desktop.clone();
    let probe = desktop.probe(&["--smooth"]);
    desktop.ask_plasma(&["move", "Probe", "900", "100"]);
    look_at(&mut sitting, &probe.app, "Target");
    let seen = sitting.call(json!({"action": "observe", "pid": probe.app.pid(), "show": "image"}));
    let image = Screenshot::from_png(&seen.image.unwrap().png());
    let (x, y, width, height) = image.find(MAGENTA).unwrap();
    assert_eq!((x, width, y + height), (0, image.width, image.height));
    sitting.act(json!({"action": "click", "x": 40, "y": y + 30})).ok();
    let press = &probe.wait_for("press", 1)[0];
    assert_eq!((&press["x"], &press["y"]), (&json!(40), &json!(30)));

    sitting.act(json!({"action": "scroll", "x": 40, "y": y + 30, "dy": 5})).ok();
    wait_until("five notches", || {
        probe.events("scroll").iter().filter_map(|it| it["notches"].as_f64()).sum::<f64>() == 5.0
    });
    desktop.spawn("wl-copy", &["--foreground", "the person's own"]);
    let has_their_text =
        || desktop.command("wl-paste").output().unwrap().stdout == b"the person's own\n";
    wait_until("the clipboard", has_their_text);
    sitting.act(write(TEXT)).ok();
    sitting.act(json!({"action": "paste", "text": " pasted"})).ok();
    probe.wait_for_text(&format!("{TEXT} pasted"));
    wait_until("the clipboard to be back", has_their_text);

    let rows = rows_in_qt_6(&mut sitting);
    look_at(&mut sitting, &rows, "Row 4");
    sitting.act(real_click("Row 4")).ok();
    await_line(&rows, "Row 4");
    sitting.act(json!({"action": "window", "name": "close"})).ok();
    rows.wait();
    keys_reach_the_window_at_the_back(&mut sitting, 3);
}

#[test]
#[ignore = "it needs Debian 13 and a DRM device"]
fn keys_for_a_window_reach_neither_the_overview_nor_the_lock_screen() {
    let mut sitting = Sitting::of(agent(), Desktop::plasma(800, 600), "");
    let desktop = sitting.desktop.clone();
    let probe = desktop.probe(&[]);
    look_at(&mut sitting, &probe.app, "Target");
    desktop.ask_plasma(&["overview"]);
    wait_until("the overview", || {
        sitting.answer(json!({"action": "windows"})).is_ok_and(|it| it.contains("hidden"))
    });
    let refused = sitting.act(json!({"action": "key", "key": "a"}));
    assert_eq!(refused.code(), Some("STALE_STATE"));
    desktop.ask_plasma(&["overview"]);
    wait_until("the overview to go", || {
        sitting.answer(json!({"action": "windows"})).is_ok_and(|it| !it.contains("hidden"))
    });
    look_at(&mut sitting, &probe.app, "Target");

    let desktop: &Desktop = &desktop;
    let typed = std::thread::scope(|scope| {
        scope.spawn(|| {
            probe.wait_for("key", 1);
            desktop.ask_plasma(&["lock"]);
        });
        sitting.act(json!({"action": "type", "text": "b".repeat(1000), "delivery": "foreground"}))
    });
    assert_eq!(typed.code(), Some("SCREEN_LOCKED"));
    assert_eq!(sitting.call(json!({"action": "windows"})).code(), Some("SCREEN_LOCKED"));
}

#[test]
#[ignore = "it needs Debian 13 and a DRM device"]
fn with_accessibility_off_our_own_konsole_gets_no_input() {
    let (desktop, puppet) = (Desktop::plasma(800, 600), Puppet::start());
    let settings = "[computer]\nenabled = true\nunattended = true";
    let agent = puppet.attach(agent()).config(settings).envs(desktop.env());
    agent.run(&["computer", "accessibility", "off"]).ok();
    assert_has(agent.run(&["computer", "status"]).ok(), "Accessibility is off");
    let ours = agent.command(&["--share"]);
    let mut konsole = desktop.command("konsole");
    konsole.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
    desktop.start(konsole.args(["--nofork", "-e"]).arg(ours.get_program()).arg("--share"));

    let call = |arguments: Value| {
        let (name, all) = (arguments["action"].as_str().unwrap(), arguments.to_string());
        let ran =
            agent.run(&["computer", "tool", "call", "--name", name, "--arguments-json", &all]);
        ran.stdout + &ran.stderr
    };
    wait_until("our terminal", || call(json!({"action": "windows"})).contains("Konsole"));
    for mut input in [write("/quit\n"), json!({"action": "click", "x": 400, "y": 300})] {
        let seen = call(json!({"action": "observe"}));
        let frame = seen.split_once("frame_id=").unwrap().1.split_whitespace().next();
        input["frame_id"] = frame.into();
        assert_has(&call(input), "NOT_AUTHORIZED action_sent=false");
    }
}
