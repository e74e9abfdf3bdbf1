//! The views of sessions that were recorded from real apps.

use super::keeping::holding;
use super::pages::exported;
use super::story::PASSWORD;
use crate::computer::elements::tasks::{click, set};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::Desktop;
use agent_rigs::provider::{Puppet, Reply, ToolResult};
use agent_rigs::wait::wait_until;
use serde_json::{Value, json};
use std::fs;

struct Sitting {
    tui: Tui,
    puppet: Puppet,
    agent: Agent,
    frame: String,
}

impl Sitting {
    fn begin(desktop: &Desktop, request: &str) -> Self {
        let puppet = Puppet::start();
        let agent = puppet.attach(crate::agent()).envs(desktop.env());
        let agent = agent.config("[shell]\nmode = 'local'");
        let mut tui = agent.tui(&[]);
        tui.computer_on("");
        puppet.ask(&mut tui, request);
        Self { tui, puppet, agent, frame: String::new() }
    }

    /// An input goes to the latest frame.
    #[track_caller]
    fn act(&mut self, mut arguments: Value) -> ToolResult {
        if arguments["action"] != "observe" {
            arguments["frame_id"] = self.frame.clone().into();
        }
        let result = self.puppet.call(&mut self.tui, "computer", arguments);
        result.ok();
        self.frame = result.field("frame_id").unwrap_or_default().into();
        result
    }
}

#[test]
fn a_session_with_an_editor_reads_back_step_by_step() {
    const LIST: &str = "Crème fraîche\nJalapeños\nGreen tea\n";
    let desktop = Desktop::x11(1280, 800);
    let _editor = desktop.spawn("mousepad", &["--disable-server"]);
    desktop.activate(desktop.wait_for_window("Mousepad"));
    let mut sitting =
        Sitting::begin(&desktop, "Write my shopping list in the editor, and save it.");
    let file = sitting.agent.workspace().join("shopping.txt");

    sitting.act(json!({"action": "observe", "app": "mousepad", "show": "both"}));
    sitting.act(set("text area", "", LIST));
    sitting.act(click("menu", "File"));
    sitting.act(click("menu item", "Save As"));
    let steps = [set("entry", "Name", file.to_str().unwrap()), click("button", "Save")];
    sitting.act(json!({"action": "batch", "steps": steps}));
    wait_until("the list on disk", || fs::read_to_string(&file).is_ok_and(|text| text == LIST));
    let Sitting { mut tui, puppet, agent, .. } = sitting;
    puppet.send(&mut tui, "shell", json!({"command": "wc -l shopping.txt"}));
    tui.confirm();
    puppet.result(&mut tui).ok();
    puppet.reply(&mut tui, Reply::text("Saved as `shopping.txt`, with **three** items."));
    tui.wait_for("three items");
    tui.wait_idle();
    tui.computer_off();
    puppet.ask(&mut tui, "Is the editor still open?");
    let refused = puppet.call(&mut tui, "computer", json!({"action": "observe"}));
    assert_eq!(refused.code(), Some("NOT_AUTHORIZED"));
    puppet.reply(&mut tui, Reply::text("I cannot look: computer access is off."));
    tui.wait_for("I cannot look");
    tui.quit();

    let timeline = agent.run(&["replay"]);
    for told in
        ["the person turned it off", "7 calls: 7 done", "menu \"File\" in ", "3 shopping.txt"]
    {
        assert!(timeline.ok().contains(told), "{told}:\n{}", timeline.stdout);
    }
    assert!(agent.run(&["replay", "--verify"]).ok().contains("8 calls"));
    agent.run(&["replay", "--flow", "flow.json"]).ok();
    let flow = fs::read_to_string(agent.workspace().join("flow.json")).unwrap();
    assert!(agent_core::flow::Flow::parse(&flow).is_ok() && flow.contains("Save As"), "{flow}");

    let mut page = exported(&agent);
    page.resize(1200, 1400);
    assert!(page.texts(".preview .added").iter().any(|row| row.contains("Save As")));
    assert_eq!(page.texts(".step .label"), ["set_value", "click"]);
    page.wait_for("document.querySelector('.shot:has(.mark) img').naturalWidth > 0");
    assert_eq!(page.errors, [json!(null); 0]);
}

#[test]
fn each_step_names_its_own_window_and_is_marked_only_on_a_picture_that_still_held() {
    let desktop = Desktop::x11(1280, 800);
    let _editor = desktop.spawn("mousepad", &["--disable-server"]);
    desktop.activate(desktop.wait_for_window("Mousepad"));
    let mut sitting = Sitting::begin(&desktop, "Look at the dialog for saving.");
    sitting.act(json!({"action": "observe", "app": "mousepad", "show": "both"}));
    let steps = [click("menu", "File"), click("menu item", "Save As"), click("button", "Cancel")];
    sitting.act(json!({"action": "batch", "steps": steps}));

    let timeline = sitting.agent.run(&["replay"]);
    let row = |target| timeline.ok().lines().find(|row| row.contains(target)).unwrap_or_default();
    let (file, cancel) = (row("menu \"File\" in "), row("button \"Cancel\" in "));
    assert!(file.contains("\"Untitled 1 - Mousepad\"") && file.contains("· changed"), "{file}");
    assert!(cancel.contains("\"Save As\""), "{}", timeline.stdout);
    let events = sitting.agent.events();
    let steps = events.iter().filter(|event| event["facts"]["step"].is_number());
    let marks = steps.map(|step| step["marks"].as_array().map_or(0, Vec::len));
    assert_eq!(Vec::from_iter(marks), [1, 0, 0]);
}

#[test]
fn a_password_typed_into_a_real_field_is_in_no_view_and_is_stored_until_forgotten() {
    let desktop = Desktop::x11(800, 600);
    let dialog = desktop.spawn("zenity", &["--password", "--title=Unlock"]);
    desktop.activate(desktop.wait_for_window("Unlock"));
    let mut sitting = Sitting::begin(&desktop, &format!("Unlock it with {PASSWORD}"));
    sitting.act(json!({"action": "observe", "app": "zenity"}));
    sitting.act(json!({"action": "type", "text": PASSWORD}));
    sitting.act(click("button", "OK"));
    assert!(dialog.wait().success());
    assert_eq!(dialog.stdout().trim(), PASSWORD);
    let Sitting { mut tui, puppet, agent, .. } = sitting;
    puppet.finish(&mut tui);
    let session = tui.session();
    tui.quit();

    for view in [&["replay"][..], &["replay", "--json"], &["sessions"], &["sessions", "--json"]] {
        assert!(!agent.run(view).ok().contains(PASSWORD), "{view:?}");
    }
    agent.run(&["replay", "--html", "page.html", "--flow", "flow.json"]).ok();
    assert_eq!(
        holding(agent.root(), PASSWORD),
        [agent.home().join(format!("content/{session}.bin"))]
    );
    agent.run(&["sessions", "forget", &session, "--yes"]).ok();
    assert!(holding(agent.root(), PASSWORD).is_empty());
}
