//! The sandbox's desktop as the `computer` tool's backend, judged by what an app on it receives.

use super::site::Site;
use agent_rigs::aio::{ACTIONS, Fault, SCREENSHOT, Sandbox};
use agent_rigs::desktop::{MAGENTA, Probe, Screenshot};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};

struct Driven {
    site: Site,
    probe: Probe,
    frame: String,
    /// The middle of the probe's button, in the model's image.
    button: (u32, u32),
}

impl Driven {
    fn start() -> Self {
        let sandbox = Sandbox::start();
        let probe = sandbox.desktop().probe(&["--at", "700,600"]);
        let mut site = Site::stand_in(sandbox, crate::agent(), "[computer]\nbackend = \"aio\"");
        site.tui.computer_on("");
        // As while its browser is closed.
        site.sandbox().fail("/v1/browser/info", [Fault::Refuse(500)]);
        site.sandbox().fail(SCREENSHOT, [Fault::Refuse(503)]);
        let seen = site.call("computer", json!({"action": "observe"}));
        let image = Screenshot::from_png(&seen.image.as_ref().expect(&seen.text).png());
        let button = image.centre_of(MAGENTA).expect("the probe shows");
        Self { frame: seen.frame_id().into(), site, probe, button }
    }

    fn grounded(&self, mut action: Value) -> Value {
        action["frame_id"] = self.frame.clone().into();
        action
    }

    #[track_caller]
    fn act(&mut self, action: Value) {
        let result = self.site.call("computer", self.grounded(action));
        result.ok();
        self.frame = result.frame_id().into();
    }
}

#[test]
fn keys_and_the_pointer_reach_an_app_in_the_sandbox() {
    let mut driven = Driven::start();
    let (x, y) = driven.button;
    driven.act(json!({"action": "type", "text": "old"}));
    driven.act(json!({"action": "type", "text": " <a>"}));
    driven.act(json!({"action": "key", "key": "<"}));
    driven.probe.wait_for_text("old <a><");
    driven.act(json!({"action": "key", "key": "ctrl+a"}));
    driven.act(json!({"action": "type", "text": "Größe 你好!"}));
    driven.probe.wait_for_text("Größe 你好!");
    driven.act(json!({"action": "key", "key": "backspace"}));
    driven.probe.wait_for_text("Größe 你好");

    driven.act(json!({"action": "click", "x": x, "y": y, "modifiers": ["shift"]}));
    driven.probe.wait_for("clicked", 1);
    assert!(driven.probe.events("press")[0]["modifiers"].to_string().contains("shift"));
    driven.act(json!({"action": "scroll", "x": x, "y": y, "dy": 2}));
    assert_eq!(driven.probe.wait_for("scroll", 1)[0]["direction"], "down");
    driven.act(json!({"action": "drag", "from": {"x": x, "y": y}, "to": {"x": x + 60, "y": y}}));
    driven.probe.wait_for("drag", 1);
    let clicks = driven.probe.events("clicked").len();
    driven.act(json!({"action": "click", "x": x, "y": y, "click_count": 3}));
    driven.probe.wait_for("clicked", clicks + 3);
    driven.act(json!({"action": "scroll", "x": x, "y": y, "dy": 1, "modifiers": ["ctrl"]}));
    assert_eq!(driven.probe.wait_for("scroll", 3)[2]["modifiers"], json!(["control"]));
    let (at, via) = (json!({"x": x, "y": y}), json!({"x": x + 90, "y": y}));
    let furthest = |probe: &Probe| probe.events("drag").iter().map(|it| it["x"].as_i64()).max();
    let before = furthest(&driven.probe);
    driven.act(json!({"action": "drag", "from": at, "via": [via], "to": at}));
    wait_until("the point on the way", || furthest(&driven.probe) > before);
    let before = driven.site.sandbox().desktop().pointer();
    driven.act(json!({"action": "hover", "x": x + 30, "y": y}));
    assert!(driven.site.sandbox().desktop().pointer().0 > before.0);
    assert_eq!(driven.site.sandbox().desktop().input_state(), 0);

    let background = json!({"action": "click", "x": x, "y": y, "delivery": "background"});
    let background = driven.grounded(background);
    driven.site.fails("computer", background, "FOREGROUND_REQUIRED", "action_sent=false");
}

#[test]
fn input_behind_a_502_is_not_resent_and_ends_the_grant() {
    let mut driven = Driven::start();
    let click =
        driven.grounded(json!({"action": "click", "x": driven.button.0, "y": driven.button.1}));
    driven.site.sandbox().fail(ACTIONS, [Fault::LoseReply(502)]);
    driven.site.fails(
        "computer",
        click.clone(),
        "HELPER_UNAVAILABLE",
        "action_sent=true retry=never",
    );
    driven.site.fails("computer", click, "NOT_AUTHORIZED", "");

    driven.probe.wait_for("clicked", 1);
    assert_eq!(driven.site.sandbox().seen(ACTIONS).len(), 1);
    let events = driven.site.agent.events();
    assert!(events.iter().any(|it| it["type"] == "revoked" && it["reason"] == "uncertain"));
}

#[test]
fn a_held_key_is_let_go_when_access_ends() {
    let mut driven = Driven::start();
    let hold = driven.grounded(json!({"action": "key", "key": "shift+left", "hold_ms": 10_000}));
    let site = &mut driven.site;
    site.puppet.send(&mut site.tui, "computer", hold);
    wait_until("both keys to go down", || site.sandbox().desktop().keys_down().len() == 2);
    site.tui.computer_off();
    assert_eq!(site.sandbox().desktop().keys_down(), [0_u8; 0]);
}
