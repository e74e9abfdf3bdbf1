//! Seeded calls, sound and unsound, on a live desktop.

use super::driver::Driver;
use agent_rigs::desktop::{Desktop, MAGENTA};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

fn step(random: &mut fastrand::Rng) -> Value {
    let mut pick = |of: Value| of[random.usize(..of.as_array().unwrap().len())].clone();
    let mut step = pick(json!([
        {"action": "click", "x": 100, "y": 150},
        {"action": "click", "match": {"name": "Target"}},
        {"action": "drag", "from": {"x": 50, "y": 150}, "to": 3},
        {"action": "scroll", "element": 3, "direction": "down"},
        {"action": "type", "text": "é\"\\"},
        {"action": "key", "key": "shift+Left"},
        {"action": "set_value", "element": 2, "value": "a a"},
        {"action": "select_text", "element": 2, "text": "a"},
        {"action": "perform", "element": 3, "name": "click"},
        {"action": "zoom", "x": 0, "y": 0, "width": 9, "height": 9},
        {"action": "elements"},
        {"action": "wait", "duration_ms": 1},
        {"action": "observe", "app": "probe", "show": "both"},
    ]));
    let names: Value = step.as_object().unwrap().keys().map(String::as_str).collect();
    let own = pick(names);
    let name = pick(json!([own, "observe", "reason"]));
    step[name.as_str().unwrap()] =
        pick(json!([null, null, "", "both", "none", 0, 1, 2, 499, -1, 1e99, "\n", [], {"x": 1}]));
    step
}

#[test]
fn every_call_gets_a_well_formed_answer_and_the_session_goes_on() {
    let desktop = Desktop::x11(800, 600);
    let _probe = desktop.probe(&[]);
    let mut driver = Driver::on(&desktop);
    driver.find(Some("probe"), MAGENTA);
    let pairs = r#"^[a-z_]+=("([^"\\]|\\.)*"|\S+)( [a-z_]+=("([^"\\]|\\.)*"|\S+))*$"#;
    let error = r"^error code=[A-Z_]+ action_sent=(true|false) retry=(reobserve|retry|never): \S";
    let [pairs, error] = [pairs, error].map(|pattern| regex::Regex::new(pattern).unwrap());
    let mut random = fastrand::Rng::with_seed(2);
    let mut worked = 0;
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    for number in (0..).take_while(|number| *number < 60 || Instant::now() < end) {
        let arguments = match number % 6 {
            0 => json!({"action": "batch", "steps": [step(&mut random), step(&mut random)]}),
            _ => step(&mut random),
        };
        let result = driver.act(arguments);
        let form = if result.is_error { &error } else { &pairs };
        assert!(form.is_match(result.text.lines().next().unwrap()));
        assert_ne!(result.code(), Some("INTERNAL"));
        worked += usize::from(!result.is_error);
    }
    assert!(worked >= 15, "only {worked} calls worked");
    assert_eq!((desktop.keys_down(), desktop.input_state()), (vec![], 0));
    assert!(driver.events("revoked").is_empty());
    driver.agent.run(&["replay", "--verify"]).ok();
}
