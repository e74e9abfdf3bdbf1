use super::driver::{Driver, GREEN, click, offset, text};
use super::pixels::covered;
use agent_core::backend::{Input, Modifiers, Point, Subject};
use agent_core::{Class, ErrorCode};
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;

#[test]
fn a_grant_for_one_app_withholds_another_and_keeps_input_from_it() {
    let desktop = Desktop::x11(800, 600);
    let (_probe, cover) = covered(&desktop);
    let mut driver = Driver::on(&desktop);
    let (window, secret) = (driver.window("Probe"), driver.window("Secret"));
    let on_cover = offset(driver.find(GREEN), 20, 20);
    driver.apps = &["probe"];

    let seen = format!("{:?}", driver.survey());
    assert!(
        seen.contains("Probe") && !seen.contains("Secret") && !seen.contains("cover"),
        "{seen}"
    );
    let image = driver.capture(Subject::Desktop).unwrap();
    assert!(image.find(MAGENTA).is_some());
    let hidden = (secret.bounds.y as u32 - 10..600).flat_map(|y| (260..800).map(move |x| (x, y)));
    assert!(hidden.into_iter().all(|(x, y)| image.at(x, y) == [0; 3]));
    let captured = driver.capture(Subject::Window(secret.clone()));
    assert_eq!(captured.err().unwrap().code, ErrorCode::NotAuthorized);

    assert_eq!(driver.refusal(None, click(on_cover.clone())).code, ErrorCode::NotAuthorized);
    assert_eq!(driver.refusal(Some(&window), click(on_cover)).code, ErrorCode::StaleState);
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::NotAuthorized);
    assert_eq!(driver.refusal(Some(&secret), text("x")).code, ErrorCode::NotAuthorized);
    assert!(cover.events("key").is_empty() && cover.events("press").is_empty());
}

#[test]
fn the_terminal_of_a_session_takes_no_input() {
    let desktop = Desktop::x11(1100, 600);
    let title = "agent 00c0ffee00c0ffee";
    let _other = desktop.probe(&["--at", "550,50", "--colour", "#00ff00"]);
    let terminal = desktop.probe(&["--title", title, "--name", "terminal", "--at", "0,50"]);
    desktop.activate(desktop.wait_for_window(title));
    let mut driver = Driver::on(&desktop);
    let window = driver.window(title);
    assert!(window.protected);
    let (inside, elsewhere) = (driver.find(MAGENTA), driver.find(GREEN));
    let title_bar = offset(Point { x: window.bounds.x, y: window.bounds.y }, 200, -8);
    let (start, end) = (offset(elsewhere, 9, 9), offset(inside, 9, 9));
    let drop =
        Input::Drag { via: Vec::new(), start, end: end.clone(), modifiers: Modifiers::default() };
    for input in [text("x"), click(end), click(title_bar), drop] {
        assert_eq!(driver.refusal(None, input).code, ErrorCode::NotAuthorized);
    }
    assert!(terminal.events("key").is_empty() && terminal.events("press").is_empty());
}

#[test]
fn a_locker_that_covers_the_screen_and_takes_the_keyboard_is_a_lock() {
    let desktop = Desktop::x11(400, 300);
    let mut driver = Driver::on(&desktop);
    assert!(!driver.survey().locked);
    let locker = desktop.spawn("/usr/bin/python3", &["-c", include_str!("locker.py")]);
    wait_until("the lock", || driver.survey().locked);
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::ScreenLocked);
    locker.kill();
    wait_until("the lock to end", || !driver.survey().locked);
}

#[test]
fn an_observation_cannot_send_input() {
    let desktop = Desktop::x11(400, 300);
    let mut driver = Driver::on(&desktop);
    let (ticket, before) = (driver.ticket(Class::Observe), desktop.pointer());
    let request = super::driver::request(None, click(offset(Point::default(), 9, 9)));
    let error = driver.backend.act(&ticket, &request).unwrap_err();
    assert_eq!((error.code, desktop.pointer()), (ErrorCode::NotAuthorized, before));
}

#[test]
fn a_server_that_goes_away_is_named() {
    let desktop = Desktop::x11(400, 300);
    let mut driver = Driver::on(&desktop);
    drop(desktop);
    assert_eq!(driver.refusal(None, text("x")).code, ErrorCode::HelperUnavailable);
}
