//! Which of the driver's own tools can be called, and what comes back from them.

use super::{Granted, assert_says, cua_agent};
use agent_rigs::cua::FakeDriver;
use serde_json::json;

const PASSWORD: &str = "dummy-pw-4821";

#[test]
fn a_made_up_capability_denies_its_tool_at_once_and_leaves_its_neighbours() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    let aim = json!({"pid": 4194000, "window_id": 7});
    session.own_tool("click", aim.clone()).ok();

    fake.set(json!({"capabilities": {"click": ["input.teleport"]}}));
    let denied = session.own_tool("click", aim.clone());
    assert_says(&denied.text, "code=NOT_AUTHORIZED action_sent=false");
    assert_says(&denied.text, "input.teleport");
    let frame = session.computer(json!({"action": "observe"})).frame_id().to_owned();
    let common = session.computer(json!({"action": "click", "frame_id": frame, "x": 30, "y": 30}));
    assert_says(&common.text, "input.teleport");

    session.own_tool("press_key", aim).ok();
    assert_eq!((fake.calls("click").len(), fake.calls("press_key").len()), (1, 1));
}

#[test]
fn a_password_that_the_driver_gives_away_is_in_no_request_and_not_in_the_log() {
    let (mut session, _fake) = Granted::with_fake(json!({}));
    assert_says(
        session.computer(json!({"action": "observe", "app": "Form"})).ok(),
        "button \"OK\"",
    );
    let raw = session.own_tool("get_window_state", json!({"pid": 4194000}));
    assert_says(raw.ok(), "password text");
    assert!(!session.puppet.request(&mut session.tui).contains(PASSWORD));
    assert!(!json!(session.agent.events()).to_string().contains(PASSWORD));
    assert!(!session.tui.output().contains(PASSWORD));
}

#[test]
fn a_key_that_an_own_tool_may_press_in_a_password_field_is_masked_in_every_view() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    for key in ["Ж", "pagedown"] {
        session.own_tool("press_key", json!({"pid": 4194000, "window_id": 7, "key": key})).ok();
    }
    session.puppet.finish(&mut session.tui);
    assert_eq!(fake.calls("press_key")[0]["key"], "Ж");
    let events = json!(session.agent.events()).to_string();
    for view in [&events, session.agent.run(&["replay"]).ok(), &session.tui.output()] {
        assert!(!view.contains('Ж'), "{view}");
    }
    assert_says(&events, "pagedown");
}

#[test]
fn images_reach_the_model_and_an_unsupported_format_is_named() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    let image = session.own_tool("get_desktop_state", json!({})).image.expect("an image");
    assert_eq!((image.width, image.height), (320, 200));

    let tiff = json!({"type": "image", "mimeType": "image/tiff", "data": "SUkqAA=="});
    fake.set(json!({"results": {"get_desktop_state": {"content": [tiff]}}}));
    let result = session.own_tool("get_desktop_state", json!({}));
    assert!(result.image.is_none());
    assert_says(&result.text, "image/tiff");
}

#[test]
fn a_screenshot_to_a_file_is_input_and_stays_out_of_the_home() {
    let (mut session, fake) = Granted::with_fake(json!({}));
    let (inside, outside) =
        (session.agent.home().join("config.toml"), session.agent.root().join("a"));
    let refused = session.own_tool("get_desktop_state", json!({"screenshot_out_file": inside}));
    assert_says(&refused.text, "code=NOT_AUTHORIZED action_sent=false");
    assert!(fake.calls("get_desktop_state").is_empty());

    fake.set(json!({"results": {"get_desktop_state": "hang"}}));
    let arguments = json!({"screenshot_out_file": outside});
    let Granted { tui, puppet, .. } = &mut session;
    let call = json!({"action": "call", "tool": "get_desktop_state", "arguments": arguments});
    puppet.send(tui, "computer", call);
    fake.wait_until_hung();
    puppet.interrupt(tui);
    assert_says(&puppet.result_next_turn(tui).text, "action_sent=true");
    assert_eq!(session.revocations(), ["uncertain"]);
}

#[test]
fn a_grant_for_one_app_is_refused_since_the_driver_cannot_keep_to_it() {
    let agent = cua_agent();
    let fake = FakeDriver::install(&agent, json!({}));
    let mut tui = agent.tui(&[]);
    tui.say("/computer on --app Form");
    tui.wait_for("cannot enforce --app");
    assert!(fake.starts().is_empty());
}

#[test]
fn our_terminal_and_other_systems_password_dialogs_take_no_input_through_the_driver() {
    let agent = cua_agent().env("__CFBundleIdentifier", "com.apple.Terminal");
    let fake = FakeDriver::install(&agent, json!({}));
    let mut session = Granted::start(agent, "");
    let title = format!("agent {} - Shell", session.tui.session());
    let bounds = json!({"x": 10, "y": 10, "width": 200, "height": 100});
    let aim = json!({"pid": 4194000, "window_id": 7, "key": "enter"});
    for (app, title) in
        [("Form", &*title), ("Terminal", "zsh"), ("SecurityAgent", ""), ("consent.exe", "")]
    {
        let window = json!({"app_name": app, "title": title, "pid": 4194000, "window_id": 7, "bounds": bounds});
        let listed = json!({"content": [], "structuredContent": {"windows": [window]}});
        fake.set(json!({"results": {"list_windows": listed}}));
        let seen = session.computer(json!({"action": "observe", "pid": 4194000}));
        let key = json!({"action": "key", "frame_id": seen.frame_id(), "key": "enter"});
        for refused in [session.computer(key), session.own_tool("press_key", aim.clone())] {
            assert_says(&refused.text, "code=NOT_AUTHORIZED action_sent=false");
        }
    }
    assert!(fake.calls("press_key").is_empty());
}
