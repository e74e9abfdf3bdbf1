//! GNOME Shell takes seconds to start, so each test does several things in one session.

use crate::computer::elements::sitting::Sitting;
use crate::computer::elements::tasks;
use crate::x11::driver::{Driver, GREEN, click, control, offset, text};
use crate::x11::pixels::exercise_the_pointer;
use agent_core::backend::{Chord, Input, Key, Subject, Target, TextFormat};
use agent_core::{Class, ErrorCode};
use agent_rigs::desktop::{Desktop, MAGENTA, Screenshot};
use agent_rigs::wait::{wait_for, wait_until};
use rustix::process::Signal;
use serde_json::json;

const TEXT: &str = "Émile ÑÜ Größe ø Привет 你好 The End!";

/// What a command of the rig's helper prints.
#[track_caller]
fn person(desktop: &Desktop, args: &[&str]) -> String {
    let helper = desktop.gnome_helper(args);
    assert!(helper.wait().success(), "{}", desktop.log());
    helper.stdout().trim_end().into()
}

fn with_mechanism(desktop: &Desktop, name: &str) -> Result<Driver, agent_core::CallError> {
    let variables =
        desktop.env().into_iter().chain([("AGENT_LINUX_MECHANISM".into(), name.into())]);
    Driver::with(variables.map(|(name, value)| (name, Some(value))))
}

#[test]
fn the_pixel_task_passes() {
    crate::computer::pixels::mousepad(&Desktop::gnome(1280, 800));
}

#[test]
fn the_element_tasks_pass_and_a_locked_screen_is_refused() {
    let mut sitting = Sitting::on(Desktop::gnome(1600, 1000), "");
    let desktop = sitting.desktop.clone();
    for task in [tasks::galculator, tasks::mousepad, tasks::zenity] {
        task(&desktop, &mut |arguments| sitting.answer(arguments));
    }
    person(&desktop, &["lock"]);
    assert_eq!(sitting.call(json!({"action": "observe"})).code(), Some("SCREEN_LOCKED"));
}

#[test]
fn mutter_points_types_and_pastes_and_respects_the_lock() {
    let desktop = Desktop::gnome(1280, 800);
    let mut driver = Driver::on(&desktop);
    assert_eq!(driver.backend.readiness().mechanism, "mutter");
    let probe = desktop.probe(&[]);
    exercise_the_pointer(&mut driver, &probe);

    let window = driver.window("Probe");
    let image = driver.capture(Subject::Window(window.clone())).unwrap();
    let (x, y, width, height) = image.find(MAGENTA).unwrap();
    assert_eq!((x, width, y + height), (0, image.width, image.height));

    let copier = desktop.gnome_helper(&["copy", "the person's own"]);
    wait_until("the clipboard", || copier.stdout().contains("copied"));
    assert_eq!(person(&desktop, &["caps-lock", "toggle"]), "True");
    driver.send(Some(&window), text(TEXT)).unwrap();
    probe.wait_for_text(TEXT);
    assert_eq!(person(&desktop, &["caps-lock"]), "True");

    let other = desktop.probe(&["--title", "Other", "--name", "other", "--colour", "#00ff00"]);
    wait_until("the focus to move", || driver.window("Other").active);
    for input in [control('a'), Input::Paste { text: "pasted".into(), format: TextFormat::Text }] {
        let window = driver.window("Probe");
        driver.send(Some(&window), input).unwrap();
    }
    probe.wait_for_text("pasted");
    assert_eq!(other.text(), "");
    wait_until("the clipboard to be back", || person(&desktop, &["paste"]) == "the person's own");

    person(&desktop, &["lock"]);
    wait_until("the lock", || driver.survey().locked);
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::ScreenLocked);
}

#[test]
fn mutter_follows_monitors_scales_and_layouts() {
    let layouts = "[org/gnome/desktop/input-sources]\nsources=[('xkb', 'ru')]\n";
    let desktop = Desktop::gnome_with(&[(1920, 1200), (800, 600)], layouts);
    let mut driver = Driver::on(&desktop);
    let image = driver.capture(Subject::Desktop).unwrap();
    assert_eq!((driver.survey().monitors.len(), image.width, image.height), (2, 2720, 1200));
    let before = driver.survey().monitors;

    person(&desktop, &["scale", "2"]);
    wait_until("the change", || driver.survey().monitors != before);
    let probe = desktop.probe(&["--colour", "#00ff00"]);
    let corner = driver.find(GREEN);
    let window = driver.window("Probe");
    driver.send(Some(&window), click(offset(corner, 80, 60))).unwrap();
    let tree = driver.backend.read_tree(&driver.ticket(Class::Observe), &window).unwrap();
    let button = tree.nodes.into_iter().find(|node| node.name == "Target").unwrap();
    driver.send(Some(&window), click(Target::Element(button))).unwrap();
    let presses = probe.wait_for("press", 2);
    let at = |index: usize| {
        (presses[index]["x"].as_i64().unwrap(), presses[index]["y"].as_i64().unwrap())
    };
    assert_eq!(at(0), (40, 30));
    assert!(at(1).0 == 250 && (130..=135).contains(&at(1).1), "{:?}", at(1));

    driver.send(Some(&window), text(TEXT)).unwrap();
    probe.wait_for_text(TEXT);
}

#[test]
fn a_compositor_that_restarts_gets_no_input_until_it_is_looked_at() {
    let desktop = Desktop::gnome(800, 600);
    let mut driver = Driver::on(&desktop);
    driver.capture(Subject::Desktop).unwrap();
    desktop.kill("gnome-shell");
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::HelperUnavailable);
    desktop.start_gnome_shell(&[(1024, 768)]);
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::HelperUnavailable);
    driver.survey();
    assert_eq!(driver.capture(Subject::Desktop).unwrap().width, 1024);

    let _probe = desktop.probe(&[]);
    let apps =
        agent_desktop::apps::Apps::new(desktop.env().into_iter().chain([path()]).collect(), None);
    wait_for("gnome-screenshot to show the probe", || {
        let pixels =
            agent_desktop::remote::uinput::screenshot(&apps, &driver.ticket(Class::Observe));
        Screenshot::from_png(&pixels.unwrap().to_png().bytes).find(MAGENTA)
    });
}

fn path() -> (String, String) {
    ("PATH".into(), std::env::var("PATH").unwrap())
}

#[test]
fn the_portal_works_only_once_the_person_allows_it() {
    let desktop = Desktop::gnome(1280, 800);
    desktop.start_portal();
    let declining = desktop.gnome_helper(&["portal", "Cancel"]);
    let refused = with_mechanism(&desktop, "portal").err().unwrap();
    assert_eq!(refused.code, ErrorCode::PermissionDenied, "{refused}");

    declining.kill();
    let allowing = desktop.gnome_helper(&["portal", "Share"]);
    let mut driver = with_mechanism(&desktop, "portal").unwrap();
    allowing.kill();
    let probe = desktop.probe(&[]);
    exercise_the_pointer(&mut driver, &probe);
    let window = driver.window("Probe");
    assert_eq!(driver.refusal(Some(&window), text("a 你")).code, ErrorCode::ActionUnavailable);
    driver.send(Some(&window), text("Hello, portal!")).unwrap();
    probe.wait_for_text("Hello, portal!");

    // That ends the sharing, as the indicator's button would, and nothing starts it again.
    desktop.kill("/usr/libexec/xdg-desktop-portal-gnome");
    let error = wait_for("the end", || driver.capture(Subject::Desktop).err());
    assert_eq!(error.code, ErrorCode::PermissionDenied);
}

#[test]
fn sharing_that_has_stopped_does_not_start_again_when_the_monitors_change() {
    let desktop = Desktop::gnome(1920, 1200);
    let mut driver = Driver::on(&desktop);
    driver.capture(Subject::Desktop).unwrap();
    // No call meets the stop before the change.
    person(&desktop, &["stop-sharing"]);
    person(&desktop, &["scale", "2"]);
    let error = driver.backend.survey(&driver.ticket(Class::Observe)).unwrap_err();
    assert_eq!(error.code, ErrorCode::PermissionDenied, "{error}");
}

#[test]
fn where_windows_cannot_be_identified_no_key_or_click_is_sent() {
    let desktop = Desktop::gnome(800, 600);
    let probe = desktop.probe(&[]);
    let no_bus =
        ("AT_SPI_BUS_ADDRESS".into(), format!("unix:path={}/none", desktop.home().display()));
    let variables = desktop.env().into_iter().chain([no_bus]);
    let mut driver = Driver::with(variables.map(|(name, value)| (name, Some(value)))).unwrap();
    let corner = driver.find(MAGENTA);
    for input in [text("y\n"), control('a'), click(offset(corner, 40, 30))] {
        assert_eq!(driver.refusal(None, input).code, ErrorCode::NotAuthorized);
    }
    assert!(probe.events("key").is_empty() && probe.events("press").is_empty());
}

#[test]
fn no_key_goes_to_a_window_that_does_not_say_that_it_has_the_focus() {
    let rebound = "[org/gnome/desktop/wm/keybindings]\ncycle-windows=['<Super>F6']\n";
    let desktop = Desktop::gnome_with(&[(1280, 800)], rebound);
    let mut driver = Driver::on(&desktop);
    let _behind = desktop.probe(&[]);
    wait_until("the focus", || driver.window("Probe").active);
    let front = desktop.probe(&["--title", "Other", "--name", "other"]);
    wait_until("the focus to move", || driver.window("Other").active);
    let behind = driver.window("Probe");
    assert_eq!(driver.refusal(Some(&behind), text("a")).code, ErrorCode::ForegroundRequired);

    front.app.signal(Signal::STOP);
    assert_eq!(driver.refusal(None, text("b")).code, ErrorCode::NotAuthorized);
    front.app.signal(Signal::CONT);
    wait_until("it to answer", || driver.window("Other").active);
    driver.send(None, text("c")).unwrap();
    front.wait_for_text("c");
    assert_eq!(front.events("key").len(), 1);

    // The overview hides every window, so there keys can reach only the shell.
    let named =
        |name: &str| Input::Key(Chord { key: Some(Key::Named(name.into())), ..Chord::default() });
    driver.send(None, named("Super_L")).unwrap();
    wait_until("the overview", || driver.survey().windows.iter().all(|it| it.hidden));
    driver.send(None, named("Escape")).unwrap();
    wait_until("the overview to go", || !driver.window("Other").hidden);
}

#[test]
fn a_point_lands_on_a_monitor_that_is_scaled_in_its_framebuffer() {
    let desktop = Desktop::gnome_scaled((800, 600), 2.0);
    let mut driver = Driver::on(&desktop);
    let probe = desktop.probe(&[]);
    exercise_the_pointer(&mut driver, &probe);
}
