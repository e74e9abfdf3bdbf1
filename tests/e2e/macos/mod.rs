//! The macOS backend, from the TUI down to the broker's socket. Only the system is a stand-in.

mod system;

use agent_broker::{Event, Operation, Permission, VERSION};
use agent_core::backend::{Button, Point};
use agent_rigs::agent::{Agent, Tui};
use agent_rigs::provider::{Puppet, ToolResult};
use agent_rigs::wait::{wait_for, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use system::{FakeMac, PASSWORD, TERMINAL};
use tempfile::TempDir;

const CONFIG: &str = "[computer]\nbackend = 'macos'";

/// The binary inside a bundle, and an `open` that leaves its arguments for the test to act on.
struct Bundled {
    agent: Agent,
    puppet: Puppet,
    mac: FakeMac,
    folder: TempDir,
}

impl Bundled {
    fn new() -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let inside = folder.path().join("Agent.app/Contents/MacOS");
        fs::create_dir_all(&inside).unwrap();
        fs::hard_link(crate::BINARY, inside.join("agent")).unwrap();
        let cache = Path::new(crate::BINARY).with_file_name("test-cache");
        fs::create_dir_all(&cache).unwrap();
        std::os::unix::fs::symlink(cache, inside.join("test-cache")).unwrap();
        let open = folder.path().join("open");
        let script =
            "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$0.new\" && mv \"$0.new\" \"$0.arguments\"";
        agent_rigs::cua::write_program(&open, script);

        let puppet = Puppet::start();
        let agent = puppet.attach(Agent::new(inside.join("agent"))).config(CONFIG);
        let path = format!("{}:/usr/bin:/bin", folder.path().display());
        let agent =
            agent.env("PATH", path).env("__CFBundleIdentifier", TERMINAL).env("DISPLAY", "none");
        Self { agent, puppet, mac: FakeMac::default(), folder }
    }

    /// Plays Launch Services: starts the broker once `open` has been run.
    fn launch(&self, version: &'static str) -> JoinHandle<()> {
        let (file, mut mac) = (self.folder.path().join("open.arguments"), self.mac.clone());
        let bundle = self.folder.path().join("Agent.app").canonicalize().unwrap();
        thread::spawn(move || {
            let arguments = wait_for("open to be run", || fs::read_to_string(&file).ok());
            fs::remove_file(&file).unwrap();
            let arguments: Vec<&str> = arguments.lines().collect();
            assert_eq!(
                arguments[..6],
                ["-n", "-g", "-a", bundle.to_str().unwrap(), "--args", "--broker"]
            );
            let socket = PathBuf::from(arguments[6]);
            assert_eq!(socket.parent().unwrap().metadata().unwrap().permissions().mode() & 0o77, 0);
            let _ = agent_broker::serve(&socket, version, &mut mac);
        })
    }

    fn granted(&self, arguments: &str) -> (Tui, JoinHandle<()>) {
        let (mut tui, broker) = (self.agent.tui(&[]), self.launch(VERSION));
        tui.computer_on(arguments);
        (tui, broker)
    }

    fn call(&self, tui: &mut Tui, arguments: Value) -> ToolResult {
        self.puppet.call(tui, "computer", arguments)
    }

    /// Observes the editor, or else the desktop, and acts on that frame.
    fn act(&self, tui: &mut Tui, app: Option<&str>, mut arguments: Value) -> ToolResult {
        let frame = self.call(tui, json!({"action": "observe", "app": app}));
        arguments["frame_id"] = frame.frame_id().into();
        self.call(tui, arguments)
    }
}

#[test]
fn outside_the_bundle_the_backend_is_unavailable() {
    let status = crate::agent().config(CONFIG).run(&["computer", "status", "--json"]).json();
    assert!(status["backend"].is_null() && status.to_string().contains("Agent.app"), "{status}");
}

#[test]
fn elements_are_read_and_operated_without_the_focus() {
    let stage = Bundled::new();
    let (mut tui, _) = stage.granted("");
    let tree = stage.call(&mut tui, json!({"action": "observe", "app": "Editor"}));
    for row in [r#"entry "Name""#, r#"checkbox "Wrap" checked"#, r#"button "Save""#] {
        assert!(tree.ok().contains(row), "{row} is not in {}", tree.text);
    }
    let steps = json!([
        {"action": "set_value", "match": {"name": "Name"}, "value": "😀 fish"},
        {"action": "select_text", "match": {"name": "Name"}, "text": "fish"},
        {"action": "click", "match": {"name": "Save"}},
    ]);
    stage.act(&mut tui, Some("Editor"), json!({"action": "batch", "steps": steps})).ok();
    assert!(!stage.puppet.last_request().contains(PASSWORD));
    let state = stage.mac.state();
    let expected = [
        (3, Operation::SetText("😀 fish".into())),
        (3, Operation::Focus),
        (3, Operation::Select { start: 3, length: 4 }),
        (6, Operation::Perform("AXPress".into())),
    ];
    assert_eq!(state.operations, expected);
    assert!(state.events.is_empty() && state.focus == 0 && state.awake);
}

#[test]
fn pixels_become_points_and_keys_follow_the_layout() {
    let stage = Bundled::new();
    let (mut tui, _) = stage.granted("");
    stage.act(&mut tui, None, json!({"action": "click", "x": 600, "y": 200})).ok();
    stage.act(&mut tui, Some("Editor"), json!({"action": "key", "key": "cmd+a"})).ok();
    let button = |down| Event::Button { button: Button::Left, down };
    let key = |code, down| Event::Key { code, down };
    let click = [Event::Move(Point { x: 300, y: 100 }), button(true), button(false)];
    let chord = [key(0x37, true), key(12, true), key(12, false), key(0x37, false)];
    assert_eq!(stage.mac.state().events, [&click[..], &chord].concat());

    stage.act(&mut tui, Some("Editor"), json!({"action": "type", "text": "Größe 你好"})).ok();
    assert_eq!(stage.mac.state().field, "Größe 你好");
}

#[test]
fn our_terminal_a_locked_screen_and_other_apps_are_off_limits() {
    let stage = Bundled::new();
    let (mut tui, _) = stage.granted("");
    let at_terminal = stage.act(&mut tui, None, json!({"action": "click", "x": 20, "y": 20}));
    assert_eq!(at_terminal.code(), Some("NOT_AUTHORIZED"));
    let frame = stage.call(&mut tui, json!({"action": "observe"}));
    stage.mac.state().locked = true;
    let click = json!({"action": "click", "frame_id": frame.frame_id(), "x": 600, "y": 200});
    assert_eq!(stage.call(&mut tui, click).code(), Some("SCREEN_LOCKED"));
    assert!(stage.mac.state().events.is_empty());
    stage.mac.state().locked = false;
    stage.puppet.finish(&mut tui);
    tui.computer_off();
    tui.quit();

    let (mut tui, _) = stage.granted("--app Editor");
    stage.call(&mut tui, json!({"action": "observe"})).ok();
    stage.call(&mut tui, json!({"action": "windows"})).ok();
    assert_eq!(stage.mac.state().shown, Some(vec![20]));
    assert!(!stage.puppet.last_request().contains("Private letters"));
}

#[test]
fn each_missing_permission_has_its_own_error() {
    let stage = Bundled::new();
    stage.mac.state().denied = vec![Permission::ScreenRecording, Permission::Accessibility];
    stage.launch(VERSION);
    let doctor = stage.agent.run(&["computer", "doctor"]).stdout;
    assert!(doctor.contains("lacks Screen Recording and Accessibility"), "{doctor}");
    assert!(stage.mac.state().asked_for.is_empty());

    let (mut tui, _) = stage.granted("");
    for (app, permission) in [(None, "Screen Recording"), (Some("Editor"), "Accessibility")] {
        let denied = stage.call(&mut tui, json!({"action": "observe", "app": app}));
        assert_eq!(denied.code(), Some("PERMISSION_DENIED"));
        assert!(denied.text.contains(&format!("lacks the {permission}")), "{denied:?}");
    }
    assert_eq!(stage.mac.state().asked_for.len(), 2);
}

#[test]
fn a_broker_of_another_version_is_refused() {
    let stage = Bundled::new();
    let (mut tui, broker) = (stage.agent.tui(&[]), stage.launch("0.0.1"));
    tui.say("/computer on");
    tui.confirm();
    tui.wait_for("VERSION_MISMATCH");
    broker.join().unwrap();
}

#[test]
fn the_broker_lets_keys_go_and_ends_when_agent_is_killed() {
    let stage = Bundled::new();
    let (mut tui, broker) = stage.granted("");
    let frame = stage.call(&mut tui, json!({"action": "observe", "app": "Editor"}));
    let hold =
        json!({"action": "key", "frame_id": frame.frame_id(), "key": "shift", "hold_ms": 10000});
    stage.puppet.send(&mut tui, "computer", hold);
    wait_until("the key to go down", || !stage.mac.state().events.is_empty());
    tui.kill();
    broker.join().unwrap();
    let state = stage.mac.state();
    assert_eq!(state.events, [true, false].map(|down| Event::Key { code: 0x38, down }));
    assert!(!state.awake);
}
