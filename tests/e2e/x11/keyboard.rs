use super::driver::{Driver, control, request, text};
use agent_core::backend::{Chord, Input, Key, Modifiers, TextFormat};
use agent_core::{Class, ErrorCode};
use agent_rigs::desktop::Desktop;
use agent_rigs::permits;
use agent_rigs::wait::{wait_for, wait_until};

#[test]
fn more_characters_than_spare_keys_reach_a_slow_app_exactly() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--lag", "0.004"]);
    desktop.run("setxkbmap", &["-layout", "de,ru"]);
    desktop.run("xdotool", &["key", "Caps_Lock"]);
    let keyboard = || (desktop.input_state(), desktop.run("xkbcomp", &[&display(&desktop), "-"]));
    let before = keyboard();
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    let typed: String = "zZy@^É Ñß😀ı".chars().chain('\u{4e00}'..'\u{4e80}').collect();
    driver.send(Some(&window), text(&typed)).unwrap();
    probe.wait_for_text(&typed);
    let after = keyboard();
    assert_eq!(after.0, before.0);
    assert!(after.1 == before.1, "the key map changed");
    assert!(desktop.keys_down().is_empty());
}

#[test]
fn typing_ends_only_once_a_slow_app_has_read_the_keys() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--lag", "0.02"]);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    let typed = "slow ".repeat(10);
    driver.send(Some(&window), text(&typed)).unwrap();
    assert_eq!(probe.text(), typed);
}

fn display(desktop: &Desktop) -> String {
    desktop.env().into_iter().find(|(name, _)| name == "DISPLAY").unwrap().1
}

#[test]
fn text_is_exact_in_an_app_that_answers_no_ping() {
    let desktop = Desktop::x11(800, 600);
    desktop.spawn("xterm", &["-T", "Shell", "-u8", "-e", "sh", "-c", "cat > typed"]);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Shell");
    let typed: String = ('\u{410}'..'\u{450}').chain("é 你好\n".chars()).collect();
    driver.send(Some(&window), text(&typed)).unwrap();
    let read = || std::fs::read_to_string(desktop.home().join("typed")).ok();
    assert_eq!(wait_for("a line", || read().filter(|text| text.ends_with('\n'))), typed);
}

#[test]
fn a_shortcut_works_in_a_layout_that_lacks_its_letter() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    desktop.run("setxkbmap", &["-layout", "ru"]);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    for input in [text("старое"), control('a'), text("new")] {
        driver.send(Some(&window), input).unwrap();
    }
    probe.wait_for_text("new");
}

#[test]
fn a_stop_lets_held_keys_go() {
    let desktop = Desktop::x11(800, 600);
    let _probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    let (ticket, stop) = permits::ticket(&driver.home, Class::Input, &[]);
    let modifiers = Modifiers { shift: true, ..Modifiers::default() };
    let held = Chord { modifiers, key: Some(Key::Named("Left".into())), hold_ms: 100_000 };
    let error = std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("both keys", || desktop.keys_down().len() == 2);
            stop.cancel();
        });
        driver.backend.act(&ticket, &request(Some(&window), Input::Key(held))).unwrap_err()
    });
    assert_eq!((error.code, error.unanswered), (ErrorCode::ControlStopped, true));
    assert!(desktop.keys_down().is_empty());
}

#[test]
fn keys_go_to_their_window_and_not_the_focused_one() {
    let desktop = Desktop::x11(1100, 600);
    let wanted = desktop.probe(&["--at", "0,50"]);
    let other = desktop.probe(&["--title", "Other", "--name", "other", "--at", "550,50"]);
    desktop.activate(desktop.wait_for_window("Other"));
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    assert!(!driver.send(Some(&window), text("here")).unwrap().background);
    wanted.wait_for_text("here");
    assert!(other.events("key").is_empty());
}

#[test]
fn paste_puts_a_large_clipboard_back() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&[]);
    let kept = "the person's own ".repeat(200_000);
    std::fs::write(desktop.home().join("kept"), &kept).unwrap();
    desktop.spawn("xclip", &["-quiet", "-selection", "clipboard", "kept"]);
    let read = ["-o", "-selection", "clipboard"];
    let clipboard = || desktop.command("xclip").args(read).output().unwrap().stdout;
    wait_until("the clipboard", || clipboard() == kept.as_bytes());
    let mut driver = Driver::on(&desktop);
    let window = driver.window("Probe");
    let paste = Input::Paste { text: "héllo 你好".into(), format: TextFormat::Markdown };
    driver.send(Some(&window), paste).unwrap();
    probe.wait_for_text("héllo 你好");
    drop(driver);
    wait_until("the clipboard to be back", || clipboard() == kept.as_bytes());
}
