//! The arguments of the `computer` tool, and of the shell and file tools.

use crate::mutations::{pick, spoiled, step};
use crate::{assert_short_inert_line, fuzz};
use agent_core::backend::{Desktop, Node, Rect, States, Tree, Window};
use agent_core::computer::*;
use agent_core::gate::Permit;
use agent_core::workspace::{self, MAX_TIMEOUT, Tool};
use agent_core::{CallError, Class, ErrorCode, Seq};
use fastrand::Rng;
use serde_json::{Map, Value, json};

/// A window with a button and two entries, and a frame of it that is 150 by 100 pixels.
struct Scene {
    now: Desktop,
    sequence: InputSequence,
    elements: std::sync::Arc<Elements>,
}

impl Scene {
    fn new() -> Self {
        let node = |role: &str, name: &str, password| Node {
            role: role.into(),
            name: name.into(),
            value: Some("aéb".into()),
            states: States { password, ..States::default() },
            bounds: Some(Rect { x: 200, y: 200, width: 90, height: 90 }),
            actions: vec!["click".into()],
            ..Node::default()
        };
        let nodes =
            vec![node("button", "Go", false), node("entry", "", false), node("entry", "Key", true)];
        let bounds = Rect { x: -50, y: 20, width: 300, height: 200 };
        let window = Window { id: 1, bounds, ..Window::default() };
        let now = Desktop { windows: vec![window.clone()], ..Desktop::default() };
        let picture = Picture { area: bounds, width: 150, height: 100, digest: 0 };
        let mut memory = Memory::default();
        let elements = memory.read(&window, Tree { nodes, ..Tree::default() });
        let view = View { window: Some(window), pinned: true };
        let sequence =
            InputSequence::from_frame(memory.add(Seq(1), view, Show::Both, Some(picture), &now));
        Self { now, sequence, elements }
    }

    fn check(&self, gesture: &Gesture) {
        match gesture {
            Gesture::Click { count, .. } => assert!((1..=3).contains(count)),
            Gesture::Scroll { dx, dy, .. } => assert!((1..=10).contains(&dx.abs().max(dy.abs()))),
            Gesture::Key(chord) => assert!(chord.hold_ms <= 10_000),
            Gesture::Type(text) => {
                assert!((1..=1000).contains(&text.chars().count()));
                assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
            }
            _ => {}
        }
        let Self { now, sequence, elements } = self;
        let placed = sequence.place(gesture, now, &Permit::inert());
        if let Ok(grounded) = placed.and_then(|it| sequence.ground(gesture, &it, Some(elements))) {
            assert!(grounded.marks.iter().all(|mark| mark.x < 150 && mark.y < 100));
        }
        let parts = pieces(gesture, Some(elements)).into_iter().map(|piece| piece.text);
        assert_eq!(parts.collect::<String>(), gesture.entered().unwrap_or_default());
    }
}

fn check_refusal(error: &CallError) -> bool {
    assert_eq!((error.code, error.sent), (ErrorCode::InvalidArgument, false));
    assert_short_inert_line(&error.message);
    false
}

/// The same arguments in the other order, with a null beside them.
fn respelled(text: &str) -> Option<String> {
    let fields: Map<_, _> = serde_json::from_str(text).ok()?;
    let fields = fields.into_iter().rev().chain([("unused".into(), Value::Null)]);
    Some(format!("{:#}\r\n", Value::from_iter(fields)))
}

fn computer_call(random: &mut Rng, scene: &Scene, others: &Value) -> bool {
    let mut sound = match random.u8(..4) {
        0 => pick(random, others),
        1 => {
            let steps = Vec::from_iter((0..random.u8(1..4)).map(|_| step(random)));
            json!({"action": "batch", "steps": steps})
        }
        _ => step(random),
    };
    sound["frame_id"] = "f1".into();
    let text = spoiled(random, sound);
    let action = match parse(&text) {
        Ok(action) => action,
        Err(error) => return check_refusal(&error),
    };
    if let Some(other) = respelled(&text) {
        assert_eq!(parse(&other).as_ref(), Ok(&action), "{text}");
    }
    let kinds = match &action {
        Action::Input { input, .. } => vec![StepKind::Input(input.clone())],
        Action::Wait { wait, .. } => vec![StepKind::Wait(wait.clone())],
        Action::Open { opening, .. } => vec![StepKind::Open(opening.clone())],
        Action::Batch { steps, .. } => steps.iter().map(checked_step).collect(),
        Action::Call { arguments, .. } => {
            assert!(serde_json::from_str::<Value>(arguments).unwrap().is_object());
            Vec::new()
        }
        _ => Vec::new(),
    };
    let only_waits = kinds.iter().all(|kind| matches!(kind, StepKind::Wait(_)));
    assert_eq!(matches!(action.class(), Class::Inert | Class::Observe), only_waits, "{text}");
    for kind in kinds {
        match kind {
            StepKind::Input(input) => scene.check(&input.gesture),
            StepKind::Wait(wait) => assert!((1..=10_000).contains(&wait.duration_ms)),
            StepKind::Open(
                Opening::App(name) | Opening::File { path: name, .. } | Opening::Url(name),
            ) => {
                assert!(!name.is_empty() && !name.contains('\0'));
            }
        }
    }
    true
}

/// What the record keeps of a step must mean what is run.
fn checked_step(step: &Step) -> StepKind {
    let mut recorded: Value = serde_json::from_str(&step.arguments).unwrap();
    recorded["frame_id"] = "f1".into();
    let alone = json!({"action": "batch", "frame_id": "f1", "steps": [recorded]});
    let Ok(Action::Batch { steps, .. }) = parse(&alone.to_string()) else { panic!("{alone}") };
    assert_eq!(steps[0].kind, step.kind);
    step.kind.clone()
}

fn workspace_call(random: &mut Rng, calls: &Value) -> bool {
    let call = pick(random, calls);
    let (name, text) = (call[0].as_str().unwrap(), spoiled(random, call[1].clone()));
    let tool = match workspace::parse(name, &text).unwrap() {
        Ok(tool) => tool,
        Err(error) => return check_refusal(&error),
    };
    assert_eq!(tool.name(), name);
    if let Some(other) = respelled(&text) {
        assert_eq!(workspace::parse(name, &other), Some(Ok(tool.clone())), "{text}");
    }
    let given: Value = serde_json::from_str(&text).unwrap_or_default();
    let same = |name: &str, got: &str| assert_eq!(given[name], got, "{text}");
    let word = |name: &str, got: &str| {
        assert!(!got.is_empty() && !got.contains('\0'), "{text}");
        assert!(given[name] == got || (name, got) == ("path", "."), "{text}");
    };
    match &tool {
        Tool::Shell { command, timeout } => {
            word("command", command);
            assert!(*timeout <= MAX_TIMEOUT, "{text}");
        }
        Tool::ReadFile { path, .. } | Tool::ListDirectory { path } => word("path", path),
        Tool::WriteFile { path, content } | Tool::CreateFile { path, content } => {
            word("path", path);
            same("content", content);
        }
        Tool::EditFile { path, old_text, new_text } => {
            word("path", path);
            same("old_text", old_text);
            same("new_text", new_text);
        }
        Tool::FindFiles { pattern, path } | Tool::SearchInFile { path, pattern } => {
            word("path", path);
            word("pattern", pattern);
        }
    }
    true
}

#[test]
fn fuzz_tool_arguments() {
    let scene = Scene::new();
    let other_actions = json!([
        {"action": "apps", "app": "a"}, {"action": "windows"}, {"action": "request_access"},
        {"action": "observe", "pid": 7, "window_id": 1, "show": "both", "full": true},
        {"action": "elements", "query": "Go"}, {"action": "list", "tool": "t"},
        {"action": "zoom", "x": 1, "y": 2, "width": 3, "height": 4},
        {"action": "call", "tool": "t", "arguments": {"a": [1]}}, {"action": "stop", "reason": "r"},
    ]);
    let workspace_calls = json!([
        ["shell", {"command": "ls", "timeout": 5}], ["read_file", {"path": "a", "offset": 3}],
        ["write_file", {"path": "a", "content": "b"}], ["create_file", {"path": "a", "content": ""}],
        ["edit_file", {"path": "a", "old_text": "b", "new_text": "c"}],
        ["list_directory", {"path": "a"}], ["find_files", {"pattern": "**", "path": "a"}],
        ["search_in_file", {"path": "a", "pattern": "b+"}],
    ]);
    fuzz(|random| match random.u8(..4) {
        0 => workspace_call(random, &workspace_calls),
        _ => computer_call(random, &scene, &other_actions),
    });
}
