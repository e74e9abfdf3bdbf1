//! wlroots, on headless sway.

use crate::computer::elements::sitting::{Sitting, await_line};
use crate::computer::elements::tasks;
use crate::x11::driver::{Driver, GREEN, click, control, offset, text};
use crate::x11::pixels::exercise_the_pointer;
use agent_core::ErrorCode;
use agent_core::backend::{Chord, Input, Key, Subject, TextFormat};
use agent_rigs::desktop::{Desktop, MAGENTA, Screenshot};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::json;

fn sway() -> Desktop {
    Desktop::sway(1280, 800)
}

fn passes(task: tasks::Task) {
    Sitting::on(Desktop::sway(1600, 1000), "").passes(task);
}

#[test]
fn the_pixel_task_passes() {
    crate::computer::pixels::mousepad(&sway());
}

#[test]
fn galculator_multiplies() {
    passes(tasks::galculator);
}

#[test]
fn mousepad_saves_any_text_under_a_new_name() {
    passes(tasks::mousepad);
}

#[test]
fn zenity_gets_its_form_filled_in() {
    passes(tasks::zenity);
}

#[test]
fn the_pointer_clicks_drags_and_scrolls() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    assert_eq!(driver.backend.readiness().mechanism, "wlroots");
    exercise_the_pointer(&mut driver, &desktop.probe(&[]));
}

#[test]
fn a_real_click_finds_an_element_in_a_floating_window_at_scale_two() {
    let mut sitting = Sitting::on(Desktop::sway(2000, 1400), "");
    sitting
        .desktop
        .run("swaymsg", &["output * scale 2; for_window [title=Gallery] floating enable"]);
    let (app, _) = sitting.gallery();
    sitting.act(json!({"action": "click", "match": {"name": "Vanish"}, "strategy": "event"})).ok();
    await_line(&app, "clicked Vanish");
    let banner = json!({"role": "scroll area", "name": "Banner"});
    sitting.act(json!({"action": "scroll", "match": banner, "dx": 2, "strategy": "event"})).ok();
    await_line(&app, "scrolled right");
}

#[test]
fn any_text_is_typed_into_the_window_that_was_asked_for() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    let probe = desktop.probe(&[]);
    driver.window("Probe");
    let other = desktop.probe(&["--name", "other", "--title", "Other"]);
    wait_until("the other window to have the focus", || driver.window("Other").active);

    let window = driver.window("Probe");
    let many: String = ('\u{4e00}'..).take(150).collect();
    let all = format!("Émile ÑÜ Größe ø Привет 你好 <A_b> {many}");
    driver.send(Some(&window), text("to be replaced")).unwrap();
    let window = driver.window("Probe");
    driver.send(Some(&window), control('a')).unwrap();
    driver.send(Some(&window), text(&all)).unwrap();
    probe.wait_for_text(&all);
    assert_eq!(other.text(), "");
}

#[test]
fn a_paste_puts_the_clipboard_back() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    let probe = desktop.probe(&[]);
    let clipboard = || desktop.command("wl-paste").arg("-n").output().unwrap().stdout;
    desktop.spawn("wl-copy", &["--foreground", "the person's"]);
    wait_until("the copy", || clipboard() == b"the person's");

    let window = driver.window("Probe");
    let paste = Input::Paste { text: "pâté 你好".into(), format: TextFormat::Text };
    driver.send(Some(&window), paste).unwrap();
    probe.wait_for_text("pâté 你好");
    drop(driver);
    wait_until("the clipboard to be back", || clipboard() == b"the person's");
}

#[test]
fn a_second_monitor_is_seen_and_clicked_however_it_is_turned() {
    let desktop = Desktop::sway(400, 300);
    let mut driver = Driver::on(&desktop);
    desktop.run("swaymsg", &["create_output"]);
    let place = "output HEADLESS-2 resolution 800x600 position -400 0 scale 2";
    desktop.run("swaymsg", &[&format!("{place}; focus output HEADLESS-2")]);
    let probe = desktop.probe(&["--size", "200x200"]);
    for (earlier, turn) in ["normal", "90", "180", "flipped-270"].into_iter().enumerate() {
        desktop.run("swaymsg", &[&format!("output HEADLESS-2 transform {turn}")]);
        let file = desktop.home().join("grim.png");
        wait_until("the button where grim sees it", || {
            desktop.run("grim", &["-l", "0", file.to_str().unwrap()]);
            let theirs = Screenshot::from_png(&std::fs::read(&file).unwrap()).find(MAGENTA);
            let ours = driver.capture(Subject::Desktop).unwrap().find(MAGENTA);
            ours.is_some() && ours == theirs
        });
        let (window, corner) = (driver.window("Probe"), driver.find(MAGENTA));
        assert!(corner.x < 0);
        driver.send(Some(&window), click(offset(corner, 40, 30))).unwrap();
        let press = &probe.wait_for("press", earlier + 1)[earlier];
        assert_eq!((&press["x"], &press["y"]), (&json!(40), &json!(30)), "{turn}");
    }
}

#[test]
fn a_covering_window_is_neither_shown_nor_clicked() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    desktop.run("swaymsg", &["for_window [title=Cover] floating enable"]);
    let _probe = desktop.probe(&[]);
    let _cover = desktop.probe(&["--name", "cover", "--title", "Cover", "--colour", "#00ff00"]);
    let (window, covered) = (driver.window("Probe"), driver.find(GREEN));
    let picture = driver.capture(Subject::Window(window.clone())).unwrap();
    assert!(picture.find(MAGENTA).is_some() && picture.find(GREEN).is_none());
    let error = driver.refusal(Some(&window), click(offset(covered, 9, 9)));
    assert_eq!(error.code, ErrorCode::StaleState);
}

#[test]
fn a_locked_screen_takes_no_input() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    let locker = desktop.spawn("swaylock", &[]);
    wait_until("the lock", || driver.survey().locked);
    assert_eq!(driver.refusal(None, text("guess\n")).code, ErrorCode::ScreenLocked);
    locker.kill();
    wait_until("the lock to end", || !driver.survey().locked);
}

#[test]
fn without_sways_socket_keys_still_keep_to_their_window() {
    let desktop = sway();
    let variables = desktop.env().into_iter();
    let variables = variables.map(|(name, value)| ((name != "SWAYSOCK").then_some(value), name));
    let mut driver = Driver::with(variables.map(|(value, name)| (name, value))).unwrap();
    let probe = desktop.probe(&[]);
    driver.window("Probe");
    // Any window could be the terminal, until its title shows.
    assert_eq!(driver.refusal(None, text("y\n")).code, ErrorCode::NotAuthorized);
    let _terminal = desktop.probe(&["--name", "term", "--title", "agent 00c0ffee00c0ffee"]);
    wait_for("the terminal", || {
        driver.survey().windows.into_iter().find(|it| it.protected && it.active)
    });
    assert_eq!(driver.refusal(None, text("y\n")).code, ErrorCode::NotAuthorized);

    let window = driver.window("Probe");
    driver.send(Some(&window), text("héllo")).unwrap();
    probe.wait_for_text("héllo");
    let anywhere = click(offset(Default::default(), 90, 90));
    assert!(driver.refusal(Some(&window), anywhere).message.contains("where windows are"));
}

#[test]
fn no_key_is_sent_while_no_window_has_the_focus() {
    let desktop = sway();
    assert_eq!(Driver::on(&desktop).refusal(None, text("y\n")).code, ErrorCode::NotAuthorized);
}

#[test]
fn a_compositor_that_has_ended_is_named_and_gets_nothing() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    _ = desktop.command("swaymsg").arg("exit").output();
    let error = wait_for("the end", || driver.capture(Subject::Desktop).err());
    assert_eq!(error.code, ErrorCode::HelperUnavailable, "{error}");
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::HelperUnavailable);
}

#[test]
fn a_held_key_is_let_go_when_the_screen_locks() {
    let desktop = sway();
    let mut driver = Driver::on(&desktop);
    let probe = desktop.probe(&[]);
    wait_until("the focus", || driver.window("Probe").active);
    let hold = Chord { key: Some(Key::Character('a')), hold_ms: 100_000, ..Chord::default() };
    let error = std::thread::scope(|scope| {
        scope.spawn(|| {
            probe.wait_for("key", 1);
            desktop.spawn("swaylock", &[]);
        });
        driver.send(None, Input::Key(hold)).unwrap_err()
    });
    assert_eq!(error.code, ErrorCode::ScreenLocked, "{error}");
}

#[test]
fn a_stale_socket_of_sway_is_named() {
    let desktop = sway();
    let stale = desktop.home().join("gone").display().to_string();
    let variables = desktop.env().into_iter().map(|(name, value)| match name.as_str() {
        "SWAYSOCK" => (name, Some(stale.clone())),
        _ => (name, Some(value)),
    });
    let error = Driver::with(variables).err().unwrap();
    assert!(error.message.contains("SWAYSOCK"), "{error}");
}

#[test]
fn a_point_from_before_a_change_of_monitors_is_refused() {
    let mut sitting = Sitting::on(sway(), "");
    let probe = sitting.desktop.probe(&[]);
    let frame = sitting.call(json!({"action": "observe"})).frame_id().to_owned();
    sitting.desktop.run("swaymsg", &["output * scale 2"]);
    let clicked = sitting.call(json!({"action": "click", "frame_id": frame, "x": 50, "y": 50}));
    assert_eq!(clicked.code(), Some("STALE_STATE"), "{}", clicked.text);
    assert!(probe.events("press").is_empty());
}
