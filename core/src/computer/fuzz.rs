//! Seeded fuzzing of everything that a caller writes.

use super::fixtures::{desktop, elements, rect, window};
use super::*;
use crate::flow::{Flow, Next};
use crate::gate::Permit;
use crate::{ErrorCode, Finished};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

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

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1500)
    })]

    #[test]
    fn arguments_are_refused_in_one_line_or_ground_inside_their_window(mut arguments in step()) {
        arguments["frame_id"] = "f1".into();
        let input = match parse(&arguments.to_string()) {
            Ok(Action::Input { input, .. }) => input,
            Ok(_) => return Ok(()),
            Err(error) => {
                prop_assert_eq!(error.code, ErrorCode::InvalidArgument);
                prop_assert!(!error.message.contains(char::is_control), "{}", error);
                return Ok(());
            }
        };
        let window = window(1, "a", rect(-50, 20, 300, 200));
        let now = desktop(rect(-100, 0, 900, 900), &[&window]);
        let picture = Picture { area: window.bounds, width: 150, height: 100, digest: 0 };
        let (mut memory, view) = (Memory::default(), View { window: Some(window), pinned: false });
        let course = Course::from_frame(memory.add(1, view, Show::Both, Some(picture), &now));
        let elements = elements("window\n button:Go\n entry=aéb editable\n entry:Key password");
        let placed = course.place(&input.gesture, &now, &Permit::inert());
        if let Ok(grounded) = placed.and_then(|it| course.ground(&input.gesture, &it, Some(&elements))) {
            prop_assert!(grounded.marks.iter().all(|mark| mark.x < 150 && mark.y < 100));
        }
        let parts: String = pieces(&input.gesture, Some(&elements)).into_iter().map(|it| it.text).collect();
        prop_assert_eq!(parts, input.gesture.entered().unwrap_or_default());
    }

    #[test]
    fn a_chord_is_refused_or_presses_something(text in "(ctrl|Shift_L|f|1|kp|[ +_é\t-]|\\PC){0,5}") {
        if let Ok(chord) = keys::chord(&text) {
            prop_assert!(chord != Default::default(), "{:?}", text);
        }
    }

    #[test]
    fn a_flow_that_is_accepted_reads_back_and_makes_only_sound_calls(step in step()) {
        let text = json!({"steps": [{"app": "a", "action": "open"}, step]}).to_string();
        let Ok(flow) = Flow::parse(&text) else { return Ok(()) };
        prop_assert_eq!(&Flow::parse(&flow.to_json()).unwrap(), &flow);
        prop_assert!(!flow.describe().concat().contains(char::is_control));
        let mut seen = Finished::text("frame_id=f1");
        seen.result.frame_id = Some("f1".into());
        let (mut run, mut previous) = (flow.start(vec!["secret".into()]), None);
        while let Next::Call(arguments) = run.next(previous) {
            prop_assert!(parse(&arguments).is_ok(), "{}", arguments);
            previous = Some(&seen);
        }
    }
}
