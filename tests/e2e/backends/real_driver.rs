//! The real Cua Driver on a real desktop.

use super::{Granted, USE_CUA, assert_says, magenta_button, wait_until_gone};
use crate::computer::elements::page::Page;
use crate::computer::elements::tasks::{self, Task};
use agent_rigs::cua::{install_real_driver, is_alive, is_frozen, processes};
use agent_rigs::desktop::{App, Desktop};
use agent_rigs::wait::{wait_for, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

fn on(desktop: &Desktop) -> Granted {
    let agent = crate::agent().envs(desktop.env());
    let agent = agent.config(format!("{USE_CUA}\ntimeout_seconds = 120"));
    install_real_driver(&agent);
    Granted::start(agent, "")
}

fn run(task: Task) {
    let desktop = Desktop::x11(1280, 800);
    let mut session = on(&desktop);
    task(&desktop, &mut |arguments| {
        let result = session.computer(arguments);
        if result.is_error { Err(result.text) } else { Ok(result.text) }
    });
    assert!(!json!(session.agent.events()).to_string().contains(tasks::PASSWORD));
}

#[test]
fn the_galculator_task() {
    run(tasks::galculator);
}

#[test]
fn the_mousepad_task() {
    run(tasks::mousepad);
}

#[test]
fn the_zenity_task() {
    run(tasks::zenity);
}

#[test]
fn a_click_on_a_pixel_and_non_ascii_typing_arrive() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--name", "probe", "--at", "90,70"]);
    let mut session = on(&desktop);
    let text = "Émile Größe ø Привет 你好, and more than one piece";
    let seen = session.computer(json!({"action": "observe", "app": "probe", "show": "image"}));
    let seen =
        session.computer(json!({"action": "type", "frame_id": seen.frame_id(), "text": text}));
    probe.wait_for_text(text);
    let (x, y) = magenta_button(&seen);
    session.computer(json!({"action": "click", "frame_id": seen.frame_id(), "x": x, "y": y})).ok();
    probe.wait_for("clicked", 1);
}

#[test]
fn scripts_recording_config_and_sessions_are_denied() {
    let desktop = Desktop::x11(640, 480);
    let mut session = on(&desktop);
    let listed = session.computer(json!({"action": "list"})).ok().to_owned();
    // Every tool of the manifest passes the policy with this driver's capabilities.
    assert_says(&listed, "tools=30");
    for tool in [
        "run_script",
        "run_steps",
        "start_recording",
        "replay_trajectory",
        "get_config",
        "set_config",
        "start_session",
        "escalate_session",
        "check_permissions",
        "health_report",
        "kill_app",
        "nonesuch",
    ] {
        assert!(!listed.contains(tool), "{tool}");
        assert_says(&session.own_tool(tool, json!({})).text, "NOT_AUTHORIZED action_sent=false");
    }
    assert_says(
        &session.own_tool("get_screen_size", json!({"session": "a"})).text,
        "NOT_AUTHORIZED",
    );
    assert_says(session.own_tool("get_screen_size", json!({})).ok(), "640x480");
}

#[test]
fn after_sigkill_the_driver_is_gone_and_the_app_that_it_opened_is_not() {
    let desktop = Desktop::x11(800, 600);
    let mut session = on(&desktop);
    let missing = session.computer(json!({"action": "open", "app": "no-such-app"}));
    assert_says(&missing.text, "APP_NOT_FOUND");
    let opened = session.computer(json!({"action": "open", "app": "galculator"}));
    let app: u32 = opened.field("pid").unwrap().parse().unwrap();
    let drivers = processes(&session.agent, "cua-driver");
    let supervisors = processes(&session.agent, "agent");
    session.tui.kill();
    wait_until_gone(&[drivers.clone(), supervisors].concat());
    assert!(!drivers.is_empty() && is_alive(app));
    desktop.wait_for_window("galculator");
    kill_process(Pid::from_raw(app.cast_signed()).unwrap(), Signal::KILL).unwrap();
}

#[test]
fn keys_other_buttons_scrolling_and_dragging_arrive() {
    let desktop = Desktop::x11(800, 600);
    let probe = desktop.probe(&["--name", "probe", "--at", "90,70"]);
    let mut session = on(&desktop);
    let look = json!({"action": "observe", "app": "probe", "show": "image"});
    let (x, y) = magenta_button(&session.computer(look.clone()));
    let mut send = |mut input: Value| {
        input["frame_id"] = session.computer(look.clone()).frame_id().into();
        session.computer(input)
    };
    let background = json!({"action": "type", "text": "é", "delivery": "background"});
    assert_says(&send(background).text, "FOREGROUND_REQUIRED action_sent=false");

    send(json!({"action": "key", "key": "ctrl+page_up"})).ok();
    wait_until("the chord", || probe.events("key").iter().any(|key| key["key"] == "Page_Up"));
    assert_eq!(probe.events("key").last().unwrap()["modifiers"].as_array().unwrap().len(), 1);
    send(json!({"action": "click", "x": x, "y": y, "button": "right"})).ok();
    assert_eq!(probe.wait_for("press", 1)[0]["button"], 3);
    send(json!({"action": "scroll", "x": x, "y": y, "dy": 2})).ok();
    probe.wait_for("scroll", 2);
    send(json!({"action": "drag", "from": {"x": x, "y": y}, "to": {"x": x + 40, "y": y}})).ok();
    let pressed = probe.wait_for("press", 2)[1]["x"].as_i64().unwrap();
    assert_eq!(probe.wait_for("release", 2)[1]["x"], pressed + 40);

    let clicks = probe.events("clicked").len();
    send(json!({"action": "click", "x": x, "y": y, "click_count": 3})).ok();
    probe.wait_for("clicked", clicks + 3);
    let [here, there] = [0, 30].map(|further| {
        send(json!({"action": "hover", "x": x + further, "y": y})).ok();
        desktop.pointer()
    });
    assert_eq!((here.0 + 30, here.1), there);
}

#[test]
fn a_menus_path_is_picked() {
    let desktop = Desktop::x11(1280, 800);
    let _app = desktop.spawn("mousepad", &[]);
    desktop.wait_for_window("Untitled 1");
    let mut session = on(&desktop);
    let seen =
        session.computer(json!({"action": "wait", "app": "mousepad", "until": {"name": "File"}}));
    let menu = |path| json!({"action": "menu", "frame_id": seen.frame_id(), "path": path});
    assert!(session.computer(menu("File > Nonesuch")).is_error);
    session.computer(menu("File > New Window")).ok();
    desktop.wait_for_window("Untitled 2");
}

#[test]
fn on_a_private_desktop_the_driver_ends_with_the_grant_and_its_apps_with_the_desktop() {
    let agent = crate::agent().config(format!("{USE_CUA}\ntimeout_seconds = 120"));
    install_real_driver(&agent);
    let mut session = Granted::start(agent, "private");
    let opened = session.computer(json!({"action": "open", "app": "galculator"}));
    assert_says(opened.ok(), "sqrt");
    let app = opened.field("pid").unwrap().parse().unwrap();
    session.tui.computer_off();
    wait_until("the app to freeze", || is_frozen(app));
    assert_eq!(processes(&session.agent, "cua-driver"), [0; 0]);

    session.tui.computer_on("private");
    let again = session.computer(json!({"action": "observe", "app": "galculator"}));
    assert_eq!(again.field("pid"), opened.field("pid"));
    session.tui.say("/computer close");
    wait_until_gone(&[app]);
}

#[test]
fn a_line_break_in_a_value_reaches_an_editor_and_is_never_pressed_in_a_page() {
    let desktop = Desktop::x11(1280, 800);
    let mut session = on(&desktop);
    let mut set_two_lines = |app: &App, field: Value| {
        let wait = json!({"action": "wait", "pid": app.pid(), "until": field});
        let seen = wait_for("the field", || {
            Some(session.computer(wait.clone())).filter(|it| it.field("until") == Some("found"))
        });
        session.computer(json!({"action": "set_value", "frame_id": seen.frame_id(), "match": field,
            "value": "one\ntwo", "delivery": "foreground"}))
    };
    let editor = desktop.spawn("mousepad", &["--disable-server"]);
    let set = set_two_lines(&editor, json!({"role": "text area", "name": ""}));
    assert_says(set.ok(), "one\\ntwo");

    let page = Page::notes();
    let browser = page.open(&desktop, &["--force-renderer-accessibility"]);
    let refused = set_two_lines(&browser, json!({"role": "entry", "name": "Notes"}));
    assert_says(&refused.text, "code=NOT_SETTABLE action_sent=false");
}

#[test]
fn a_click_on_a_field_focuses_it_and_does_not_send_its_dialog() {
    let desktop = Desktop::x11(1280, 800);
    let mut session = on(&desktop);
    let app = desktop.spawn("zenity", &["--entry", "--title=Ask"]);
    let wait = json!({"action": "wait", "pid": app.pid(), "until": {"name": "OK"}});
    let seen = wait_for("the dialog", || {
        Some(session.computer(wait.clone())).filter(|it| it.field("until") == Some("found"))
    });
    let entry = tasks::index_of(
        session.computer(json!({"action": "observe", "pid": app.pid(), "full": true})).ok(),
        |row| row.starts_with("entry"),
    );
    let steps = json!([{"action": "click", "element": entry}, {"action": "type", "text": "hi"}, tasks::click("button", "OK")]);
    session.computer(json!({"action": "batch", "frame_id": seen.frame_id(), "steps": steps})).ok();
    assert!(app.wait().success());
    assert_eq!(app.stdout(), "hi\n");
}
