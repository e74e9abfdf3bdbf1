//! Seeded fuzzing of what a caller writes. `FUZZ_SECONDS` makes each test go on for that long.

use agent_core::backend::{Desktop, Node, Rect, States, Tree, Window};
use agent_core::computer::*;
use agent_core::flow::{Flow, Next};
use agent_core::gate::Permit;
use agent_core::{ErrorCode, Finished};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

fn fuzz<S: Strategy>(inputs: S, check: impl Fn(S::Value)) {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    for seed in (0..).take_while(|seed| *seed == 0 || Instant::now() < end) {
        let (rng_seed, failure_persistence) = (RngSeed::Fixed(seed), None);
        let config =
            ProptestConfig { cases: 1500, rng_seed, failure_persistence, ..Default::default() };
        let outcome = TestRunner::new(config).run(&inputs, |input| {
            check(input);
            Ok(())
        });
        outcome.unwrap();
    }
}

/// A sound step, with up to three of its fields or any others overwritten.
fn step() -> impl Strategy<Value = Value> {
    let list = |all: Value| select(all.as_array().unwrap().clone());
    let go = json!({"name": "Go"});
    let sound = list(json!([
        {"action": "click", "match": go}, {"action": "click", "x": 9, "y": 9},
        {"action": "drag", "from": {"match": go}, "to": {"match": go}},
        {"action": "scroll", "match": go, "dy": 1}, {"action": "type", "text": "a\tb"},
        {"action": "key", "key": "ctrl+a"}, {"action": "paste", "text": "a"},
        {"action": "set_value", "match": go, "value": "a"}, {"action": "open", "app": "a"},
        {"action": "select_text", "match": {"role": "entry"}, "text": "é"},
        {"action": "perform", "match": go, "name": "click"}, {"action": "wait", "until": go},
    ]));
    let names = "action app dialog secret element match x y from to until text key value prefix \
                 modifiers dx pages direction duration_ms hold_ms pid window_id observe steps \n";
    let odd = list(json!([
        null, "", 0, 1, -1, 1.5, 1e300, 65535, u64::MAX, true, [], [null], {}, {"x": 0, "y": 0},
        {"name": "\u{1b}\n"}, "{", "[1]", "{\"element\":2}", "+", "up", "none", "你",
    ]));
    let changes = prop::collection::vec((select(names.split(' ').collect::<Vec<_>>()), odd), 0..3);
    (sound, changes).prop_map(|(mut step, changes)| {
        changes.into_iter().for_each(|(name, value)| step[name] = value);
        step
    })
}

fn form() -> Tree {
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
    Tree { nodes, note: None }
}

#[test]
fn fuzzed_arguments_are_refused_in_one_line_or_ground_inside_their_frame() {
    let bounds = Rect { x: -50, y: 20, width: 300, height: 200 };
    let window = Window { id: 1, bounds, ..Window::default() };
    let now = Desktop { windows: vec![window.clone()], ..Desktop::default() };
    let picture = Picture { area: bounds, width: 150, height: 100, digest: 0 };
    let mut memory = Memory::default();
    let elements = memory.read(&window, form());
    let view = View { window: Some(window), pinned: true };
    let course = Course::from_frame(memory.add(1, view, Show::Both, Some(picture), &now));

    fuzz(step(), |mut arguments| {
        arguments["frame_id"] = "f1".into();
        let gesture = match parse(&arguments.to_string()) {
            Ok(Action::Input { input, .. }) => input.gesture,
            Ok(_) => return,
            Err(error) => {
                assert_eq!(error.code, ErrorCode::InvalidArgument);
                return assert!(!error.message.contains(char::is_control), "{error}");
            }
        };
        let placed = course.place(&gesture, &now, &Permit::inert());
        if let Ok(grounded) = placed.and_then(|it| course.ground(&gesture, &it, Some(&elements))) {
            assert!(grounded.marks.iter().all(|mark| mark.x < 150 && mark.y < 100));
        }
        let parts = pieces(&gesture, Some(&elements)).into_iter().map(|piece| piece.text);
        assert_eq!(parts.collect::<String>(), gesture.entered().unwrap_or_default());
    });
}

#[test]
fn a_fuzzed_chord_is_refused_or_presses_something() {
    fuzz("(ctrl|Shift_L|f|1|kp|[ +_é\t-]|\\PC){0,5}", |key| {
        let arguments = json!({"action": "key", "frame_id": "f1", "key": key});
        if let Ok(Action::Input { input, .. }) = parse(&arguments.to_string()) {
            assert_ne!(input.gesture, Gesture::Key(Default::default()));
        }
    });
}

#[test]
fn a_fuzzed_flow_that_is_accepted_reads_back_and_makes_only_sound_calls() {
    let mut seen = Finished::text("frame_id=f1");
    seen.result.frame_id = Some("f1".into());
    fuzz(step(), |step| {
        let text = json!({"steps": [{"app": "a", "action": "open"}, step]}).to_string();
        let Ok(flow) = Flow::parse(&text) else { return };
        assert_eq!(Flow::parse(&flow.to_json()).unwrap().describe(), flow.describe());
        assert!(!flow.describe().concat().contains(char::is_control));
        let (mut run, mut previous) = (flow.start(vec!["secret".into()]), None);
        while let Next::Call(arguments) = run.next(previous) {
            assert!(parse(&arguments).is_ok(), "{arguments}");
            previous = Some(&seen);
        }
    });
}
