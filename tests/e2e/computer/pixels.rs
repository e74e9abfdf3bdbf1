//! Working by screenshots, points and keys alone.

use super::driver::{Driver, assert_refused, picture};
use agent_rigs::desktop::{Desktop, MAGENTA};
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;

/// The whole path on any desktop: a grant, a task done by eye, a revocation and the audit.
pub fn mousepad(desktop: &Desktop) {
    const TEXT: &str = "Émile ÑÜ Größe ø\nПривет\t你好";
    const YELLOW: [u8; 3] = [255, 255, 0];
    // A scripted model cannot read, so the theme gives the page and the Save button a colour each.
    let theme = desktop.home().join("config/gtk-3.0");
    fs::create_dir_all(&theme).unwrap();
    let css = "textview text { background: #ffff00 } button.default { background: #ff00ff }";
    fs::write(theme.join("gtk.css"), css).unwrap();
    let _app = desktop.spawn("mousepad", &["--disable-server"]);
    let mut driver = Driver::on(desktop);
    let file = driver.agent.workspace().join("grüße.txt");

    let page = driver.find(None, YELLOW);
    driver.click(page).ok();
    driver.find(Some("mousepad"), YELLOW);
    driver.act(json!({"action": "type", "text": TEXT, "strategy": "event"})).ok();
    driver.act(json!({"action": "key", "key": "ctrl+s"})).ok();
    driver.find(Some("mousepad"), MAGENTA);
    driver.act(json!({"action": "key", "key": "Control_L+a"})).ok();
    driver.act(json!({"action": "type", "text": file, "strategy": "event"})).ok();
    let save = driver.find(Some("mousepad"), MAGENTA);
    driver.click(save).ok();
    wait_until("the text in the file", || fs::read_to_string(&file).is_ok_and(|it| it == TEXT));

    driver.tui.computer_off();
    assert_refused(&driver.call(json!({"action": "observe"})), "NOT_AUTHORIZED", "");
    driver.puppet.finish(&mut driver.tui);
    let grant = &driver.events("granted")[0]["seq"];
    let calls = driver.events("call_started");
    assert!(calls.len() >= 10 && calls.iter().all(|call| call["grant"] == *grant), "{calls:?}");
    assert_eq!(driver.events("call_refused").len(), 1);
    driver.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn a_model_writes_and_saves_a_file_under_a_grant_that_the_record_shows() {
    mousepad(&Desktop::x11(1920, 1080));
}

#[test]
fn each_pointer_action_arrives_as_it_was_asked_for() {
    let desktop = Desktop::x11(1000, 700);
    let probe = desktop.probe(&["--at", "130,90"]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let seen = driver.call(json!({"action": "observe", "app": "probe", "show": "image"}));
    let (left, top, ..) = picture(&seen).find(MAGENTA).unwrap();
    let (x, y) = (left + 20, top + 30);

    let right =
        json!({"action": "click", "x": x, "y": y, "button": "right", "modifiers": ["shift"]});
    driver.act(right).ok();
    let press = json!({"event": "press", "x": 20, "y": 30, "button": 3, "modifiers": ["shift"]});
    assert_eq!(probe.wait_for("press", 1)[0], press);

    driver.act(json!({"action": "click", "x": x + 50, "y": y, "click_count": 2})).ok();
    probe.wait_for("double", 1);

    driver.act(json!({"action": "scroll", "x": x, "y": y, "dx": -1, "dy": 2})).ok();
    let scrolls = probe.wait_for("scroll", 3);
    let count = |direction| scrolls.iter().filter(|it| it["direction"] == direction).count();
    assert_eq!((count("left"), count("down"), scrolls.len()), (1, 2, 3));

    let to = json!({"x": x + 200, "y": y + 100});
    driver.act(json!({"action": "drag", "from": {"x": x, "y": y}, "to": to})).ok();
    let release = probe.wait_for("release", 4).pop().unwrap();
    assert_eq!((&release["x"], &release["y"]), (&json!(220), &json!(130)));
    assert!(!probe.events("drag").is_empty());
    assert_eq!(desktop.input_state(), 0);
}

#[test]
fn a_button_fires_from_a_reduced_image_a_zoom_and_its_element_at_scale_two() {
    let desktop = Desktop::x11(3840, 2160);
    let probe = desktop.probe(&["--scale", "2", "--at", "1500,800", "--size", "160x90"]);
    let mut driver = Driver::on(&desktop);
    let button = driver.find(None, MAGENTA);
    let clicked = driver.click(button);
    assert_eq!(clicked.field("image"), Some("1456x819"));
    probe.wait_for("clicked", 1);

    let (x, y) = (button.0 - 100, button.1 - 50);
    let zoomed = driver.act(json!({"action": "zoom", "x": x, "y": y, "width": 200, "height": 100}));
    let zoomed = picture(&zoomed);
    let (left, top, width, _) = zoomed.find(MAGENTA).unwrap();
    assert_eq!(width, desktop.screenshot().find(MAGENTA).unwrap().2, "it is at full resolution");
    driver.click((left + 40, top + 20)).ok();
    let press = probe.wait_for("press", 2).pop().unwrap();
    assert_eq!((&press["x"], &press["y"]), (&json!(20), &json!(10)));

    driver.call(json!({"action": "observe", "app": "probe"})).ok();
    driver.act(json!({"action": "click", "match": {"name": "Target"}, "strategy": "event"})).ok();
    probe.wait_for("clicked", 3);
}

#[test]
fn a_click_that_does_nothing_says_so_and_one_that_does_too() {
    let desktop = Desktop::x11(1000, 700);
    let _probe = desktop.probe(&["--at", "300,300"]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let dead = driver.act(json!({"action": "key", "key": "f9"}));
    assert_eq!(dead.field("effect"), Some("unchanged"));
    assert!(dead.text.contains("note: nothing changed; "));
    assert_eq!(driver.act(json!({"action": "key", "key": "x"})).field("effect"), Some("changed"));
    driver.find(None, MAGENTA);
    driver.click((20, 20)).ok();
    assert_eq!(driver.click((20, 20)).field("effect"), Some("unchanged"));
}

#[test]
fn a_title_bar_over_another_window_is_dragged_and_the_window_behind_gets_nothing() {
    let desktop = Desktop::x11(1000, 700);
    let behind = desktop.probe(&[
        "--name", "behind", "--title", "Behind", "--colour", "#00ffff", "--at", "0,0", "--size",
        "900x600",
    ]);
    let _front = desktop.probe(&["--at", "200,200", "--size", "300x200"]);
    let mut driver = Driver::on(&desktop);
    let (x, y) = driver.find(None, MAGENTA);
    let drag = json!({"action": "drag", "from": {"x": 300, "y": 208}, "to": {"x": 400, "y": 258}, "delivery": "foreground"});
    driver.act(drag).ok();
    wait_until("the window to move", || {
        desktop.screenshot().centre_of(MAGENTA) == Some((x + 100, y + 50))
    });
    assert!(behind.events("press").is_empty());
}
