//! Flow files, from their text to the calls that they make.

use crate::mutations::{pick, spoiled, step};
use crate::{assert_short_inert_line, fuzz};
use agent_core::computer::{Action, Aim, parse};
use agent_core::flow::{Flow, FlowRequest, Next, Plan};
use agent_core::text::inert;
use agent_core::{ErrorCode, Finished};
use fastrand::Rng;
use serde_json::{Value, json};

const PASSWORD: &str = "dummy-pw-4821";

fn file(random: &mut Rng) -> Value {
    let mut steps = vec![json!({"app": "a", "action": "open"})];
    steps.extend((0..random.u8(1..4)).map(|_| match random.u8(..8) {
        0 => json!({"action": "type", "secret": "Password", "dialog": "Log in"}),
        1 => json!({"app": "b", "action": "set_value", "match": "Key", "secret": "Key"}),
        _ => step(random),
    }));
    if random.bool() {
        return json!({"version": 1, "notes": ["n"], "steps": steps});
    }
    let second = json!([
        {"action": "set_value", "match": {"name": "{{who}}"}, "value": "{{{{ {{ who }}"},
        {"action": "click", "match": "Go", "check": {"text": "{{who}} was added"}},
        {"action": "menu", "path": "File > {{who}}", "check": "changed"},
        {"action": "handover", "reason": "Sign {{who}} in"},
    ]);
    steps.insert(random.usize(1..=steps.len()), pick(random, &second));
    json!({"version": 2, "parameters": {"who": "Who"}, "steps": steps})
}

/// None if the flow wants other values than `who`.
fn plan(flow: &Flow) -> Option<Plan> {
    let with =
        |values| Plan::new(flow.clone(), &FlowRequest { values, ..Default::default() }, None);
    with(vec![("who".into(), "a > \"b\" {{who}}".into())]).or_else(|_| with(Vec::new())).ok()
}

/// Runs it with every call succeeding but number `failing`. Gives the calls and the end.
fn run(flow: &Flow, failing: usize) -> (Vec<Action>, Next) {
    let answers = flow.secrets(&[]).into_iter().map(|label| (label, PASSWORD.into()));
    let mut run = plan(flow).unwrap().start(1, answers.collect());
    let (mut calls, mut previous) = (Vec::new(), None);
    loop {
        let arguments = match run.next(previous.as_ref()) {
            Next::Call(request) => request.arguments,
            end => return (calls, end),
        };
        let mut finished = match calls.len() == failing {
            true => ErrorCode::StaleState.because("it moved").into(),
            false => Finished::text("frame_id=f1"),
        };
        finished.result.frame_id = Some("f1".into());
        previous = Some(finished);
        calls.push(parse(&arguments).unwrap_or_else(|error| panic!("{arguments}: {error}")));
    }
}

#[test]
fn fuzz_flows() {
    fuzz(|random| {
        let sound = file(random);
        let text = spoiled(random, sound);
        let flow = match Flow::parse(&text) {
            Ok(flow) if plan(&flow).is_none() => return false,
            Ok(flow) => flow,
            Err(error) => {
                assert_short_inert_line(&error.to_string());
                return false;
            }
        };
        let saved = format!("\u{feff}{}", flow.to_json().replace('\n', "\r\n"));
        let again = Flow::parse(&saved).unwrap_or_else(|error| panic!("{saved}: {error}"));
        let (shown, (calls, end)) = (flow.describe(), run(&flow, usize::MAX));
        assert_eq!((&shown, &calls), (&again.describe(), &run(&again, usize::MAX).0), "{text}");
        for line in shown.iter().chain(&flow.notes()).chain(&flow.secrets(&[])) {
            assert!(!line.contains('\n') && inert(line) == **line, "{line:?}");
        }

        // What runs is what the person was shown, each step once and in order.
        assert_eq!(end, Next::Done, "{text}");
        let acts = calls.iter().filter(|call| !matches!(call, Action::Wait { .. }));
        let mut lines = shown.iter();
        for act in acts {
            assert!(lines.any(|line| line.contains(&format!(": {}", act.name()))), "{text}");
            if let Action::Input { input, .. } = act {
                assert!(input.gesture.aims().iter().all(|aim| matches!(aim, Aim::Match(_))));
            }
        }
        assert!(lines.all(|line| line.contains(": wait")), "{text}");

        let failing = random.usize(..calls.len());
        let (made, Next::Failed(why)) = run(&flow, failing) else { panic!("{text} went on") };
        assert_eq!(made, calls[..=failing], "{text}");
        assert!(why.starts_with("step ") && !why.contains(PASSWORD), "{why}");
        true
    });
}
