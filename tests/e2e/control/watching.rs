//! The page of `/computer watch`, in a real browser, and `handover`.

use super::*;
use agent_rigs::cua::is_frozen;
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use agent_rigs::watcher::Watcher;
use std::io::{Read, Write};
use std::net::TcpStream;

const GREEN: [u8; 3] = [0, 200, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const PAGE: &str = "<body style='height: 3000px' onscroll='if (scrollY > 200) did(`scrolled`)'>
<input aria-label=Code style='background: #f0f; border: 0; width: 200px; height: 50px'
  onkeydown='if (event.key == `Enter`) did(value)'>
<p draggable=true style='background: #00c800; width: 90px; height: 60px'></p>
<p style='background: #00f; width: 90px; height: 60px' ondragover='event.preventDefault()' ondrop='did(`dropped`)'
  onclick='did(`answered ` + confirm(`Sure?`))'></p>";

#[test]
fn the_person_drives_the_browser_while_calls_wait_and_only_the_interval_is_recorded() {
    let mut visit = Visit::to(PAGE);
    let mut watcher = Watcher::start(&mut visit.driver.tui);
    let [field, from, to] = [MAGENTA, GREEN, BLUE].map(|colour| watcher.find(colour));
    watcher.click(to);
    visit.act(set("Code", "old")).ok();
    watcher.page.wait_for_text("#mark", "set_value");
    watcher.page.wait_for_text("#tabs", &visit.site.url("/"));

    watcher.take_over();
    visit.driver.tui.wait_for_footer("you have taken over");
    visit.driver.begin(click("Code"));
    watcher.click(field);
    watcher.key("a", 65, 2);
    watcher.page.press("Zq81kx!");
    watcher.key("Backspace", 8, 0);
    watcher.insert(" 电 😀");
    watcher.key("Enter", 13, 0);
    visit.site.wait_for_deed("Zq81kx 电 😀");
    watcher.key("a", 65, 2);
    watcher.key("Delete", 46, 0);
    watcher.mouse("mousePressed", from, json!({"button": "left", "clickCount": 1}));
    for step in 1..=20 {
        watcher.mouse(
            "mouseMoved",
            (from.0, from.1 + (to.1 - from.1) * f64::from(step) / 20.0),
            json!({"button": "left"}),
        );
    }
    watcher.mouse("mouseReleased", to, json!({"button": "left", "clickCount": 1}));
    visit.site.wait_for_deed("dropped");
    watcher.click(to);
    watcher.page.wait_for_text("#dialog", "Sure?");
    watcher.page.click("#dialog [type=submit]");
    visit.site.wait_for_deed("answered true");
    watcher.mouse("mouseWheel", to, json!({"deltaX": 0, "deltaY": 400}));
    visit.site.wait_for_deed("scrolled");
    assert!(visit.driver.puppet.held(&visit.driver.tui).is_none(), "the call did not wait");

    watcher.give_back();
    assert_refused(&visit.driver.result(), "STALE_STATE", "the person has taken over");
    let events = visit.driver.agent.events_of(&visit.driver.tui.session());
    let during = events
        .iter()
        .skip_while(|it| it["type"] != "taken_over")
        .take_while(|it| it["type"] != "given_back");
    assert!(during.into_iter().all(|it| it["type"] != "call_started"));
    assert_kept_from_the_model(&visit.driver);
    let token = watcher.address.split('/').nth(3).unwrap();
    assert!(!visit.driver.puppet.requests().iter().any(|it| it.contains(token)));
    assert!(
        !files(visit.driver.agent.home())
            .iter()
            .any(|it| String::from_utf8_lossy(&fs::read(it).unwrap()).contains(token))
    );
    assert_eq!(watcher.page.errors, [json!(null); 0]);
}

#[test]
fn a_revocation_voids_the_page_and_a_new_one_thaws_the_desktop_for_the_person_alone() {
    let mut driver = Driver::granted(crate::agent(), "private");
    let editor = driver
        .call(json!({"action": "open", "app": "mousepad"}))
        .field("pid")
        .unwrap()
        .parse()
        .unwrap();
    driver.puppet.finish(&mut driver.tui);
    let mut first = Watcher::start(&mut driver.tui);
    first.take_over();
    driver.agent.run(&["computer", "stop"]).ok();
    first.page.wait_for_text("#status", "This page has ended");
    wait_until("the freeze", || is_frozen(editor));
    assert_eq!(driver.events("given_back").len(), 1);
    wait_until("the address to end", || status(&first.address, "", "") != Some(200));

    let mut watcher = Watcher::start(&mut driver.tui);
    watcher.page.wait_for_text("#switch", "Give back");
    let text = watcher.find([255, 255, 255]);
    watcher.click(text);
    watcher.page.press("Hi, you!!");
    watcher.key("Backspace", 8, 0);
    watcher.insert(&format!(" é电😀{}", "\nline".repeat(80)));
    watcher.drag(&[text, (text.0 + 20.0, text.1 + 30.0), (text.0 + 40.0, text.1 + 60.0)]);
    // The theme's colour for what is selected. Once that shows, the app has followed the text down.
    watcher.find([53, 132, 228]);
    watcher.mouse("mouseWheel", text, json!({"deltaX": 0, "deltaY": -3000}));
    assert_eq!(driver.call(json!({"action": "observe"})).code(), Some("NOT_AUTHORIZED"));
    driver.puppet.finish(&mut driver.tui);
    watcher.give_back();
    wait_until("the freeze", || is_frozen(editor));

    driver.tui.computer_on("private");
    let look = json!({"action": "observe", "app": "mousepad", "full": true});
    wait_until("the wheel to turn", || !driver.call(look.clone()).ok().contains("more-above"));
    assert_has(driver.call(look).ok(), "Hi, you! é电😀");
    verify(&driver.agent);
}

/// None if nothing listens there.
fn status(address: &str, page: &str, headers: &str) -> Option<u16> {
    let (host, path) = address.trim_start_matches("http://").split_once('/').unwrap();
    let host_line =
        if headers.starts_with("Host") { String::new() } else { format!("Host: {host}\r\n") };
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    let (mut stream, mut answer) = (TcpStream::connect(host).ok()?, [0; 12]);
    write!(stream, "GET /{path}{page} HTTP/1.1\r\n{host_line}{headers}{upgrade}\r\n\r\n").ok()?;
    stream.read_exact(&mut answer).ok()?;
    str::from_utf8(&answer[9..]).ok()?.parse().ok()
}

#[test]
fn only_its_own_page_reaches_it_and_never_the_watched_browser() {
    let mut visit = Visit::to(PAGE);
    let mut watcher = Watcher::start(&mut visit.driver.tui);
    let wrong = format!("{}0/", watcher.address.trim_end_matches('/'));
    for page in ["", "live"] {
        assert_eq!(status(&wrong, page, ""), Some(403));
        for headers in
            ["Origin: http://127.0.0.1:1\r\n", "Origin: null\r\n", "Host: other.test\r\n"]
        {
            assert_eq!(status(&watcher.address, page, headers), Some(403), "{headers}");
        }
    }
    visit.refuses(navigate(&watcher.address), "NOT_AUTHORIZED", "this agent's own");

    // Input counts only during a take-over, whatever the page sends.
    watcher.page.eval("driver = 'person'");
    let place = watcher.find(BLUE);
    watcher.click(place);
    watcher.page.eval("driver = 'callers'");
    assert_eq!(status(&watcher.address, "live", ""), Some(101));
    watcher.page.wait_for_text("#status", "opened somewhere else");
    assert!(!visit.observe().ok().contains("Sure?"));
}

#[test]
fn a_handover_on_the_persons_desktop_returns_when_they_say_so() {
    let desktop = Desktop::x11(800, 600);
    let _probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.tui.say("/computer watch");
    driver.tui.wait_for("Only a private desktop or the browser");
    driver.call(json!({"action": "observe", "app": "probe"})).ok();
    let handover = json!({"action": "handover", "reason": "Sign in\u{1b}[2J, please"});
    let earlier = driver.frame.clone();
    assert_asks(&mut driver, handover.clone(), "Will you do a step yourself?");
    assert_has(approved(&mut driver, handover).ok(), "the step is done");
    let stale = driver.call(json!({"action": "key", "key": "a", "frame_id": earlier}));
    assert_eq!(stale.code(), Some("STALE_STATE"));
    let ends = Vec::from_iter(driver.events("handover_ended").iter().map(|it| it["done"].clone()));
    assert_eq!(ends, [false, true]);
}
