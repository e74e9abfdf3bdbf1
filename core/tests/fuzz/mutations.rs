//! Sound steps, and ways to spoil them.

use fastrand::Rng;
use serde_json::{Value, json};
use std::sync::LazyLock;

static STEPS: LazyLock<Value> = LazyLock::new(|| {
    let go = json!({"role": "button", "name": "Go"});
    json!([
        {"action": "click", "match": go, "button": "right", "click_count": 2},
        {"action": "click", "x": 9, "y": 9, "modifiers": ["ctrl"], "delivery": "foreground"},
        {"action": "click", "element": 1, "strategy": "a11y"},
        {"action": "drag", "from": {"match": go}, "to": {"match": "Key"}, "modifiers": "alt"},
        {"action": "drag", "from": {"x": 0, "y": 0}, "to": 2},
        {"action": "scroll", "match": go, "dx": -1, "dy": 10},
        {"action": "scroll", "match": go, "direction": "left", "pages": 2},
        {"action": "type", "text": "a\tb\r\n"},
        {"action": "key", "key": "ctrl+a", "hold_ms": 5},
        {"action": "paste", "text": "*a*", "format": "md"},
        {"action": "set_value", "match": go, "value": "a"},
        {"action": "select_text", "match": {"role": "entry"}, "text": "é", "prefix": "a",
            "suffix": "b", "selection": "cursor_after"},
        {"action": "perform", "match": go, "name": "click"},
        {"action": "wait", "until": go, "duration_ms": 10},
        {"action": "open", "app": "a"},
    ])
});

static ODD: LazyLock<Value> = LazyLock::new(|| {
    json!([
        null, true, false, 0, 1, 2, -1, 10, 11, -11, 149, 150, 10_000, 10_001, 65_535, 65_536,
        u32::MAX, u64::MAX, i64::MIN, 1.0, 1.5, -0.0, 1e300, 1e-300, "", " ", "0", "7", " 1.0 ",
        "NaN", "inf", "true", "+", "up", "none", "Both", "TYPE", "wait", "open", "f1", "Go", "你",
        "a\0b", "\u{1b}[2J\r", "\u{9b}\u{202e}\u{2028}", "{", "[1]", "{\"element\":2}", "\"{}\"",
        "é".repeat(1000), "x".repeat(1001), [], [null], ["shift", "cmd"], {}, {"x": 0, "y": 0},
        {"name": "\u{1b}\n"}, {"role": "a\"\u{202e}"}, {"match": {"name": "Go"}},
    ])
});

const NAMES: &str = "action app dialog secret frame_id element match role name x y width height \
    from to until text key value prefix suffix selection format button click_count modifiers dx \
    dy pages direction duration_ms hold_ms pid window_id show observe full strategy delivery \
    steps tool arguments query reason command timeout path offset content pattern version notes \
    Action \n\u{1b}\u{202e}";

pub fn pick(random: &mut Rng, list: &Value) -> Value {
    random.choice(list.as_array().unwrap()).unwrap().clone()
}

pub fn step(random: &mut Rng) -> Value {
    pick(random, &STEPS)
}

/// The text of `value` after up to three changes at any depth, and now and then one to the text.
pub fn spoiled(random: &mut Rng, mut value: Value) -> String {
    (0..random.u8(..4)).for_each(|_| change(random, &mut value));
    let mut text = value.to_string();
    if random.u8(..10) == 0 {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..4));
        let pieces = ["", "{", "}", "[", "]", ",", "\"", "\\", "\\ud800", "\u{feff}", "\0", "9e9"];
        text.replace_range(start..end, random.choice(pieces).unwrap());
    }
    text
}

fn change(random: &mut Rng, value: &mut Value) {
    match (random.u8(..12), value) {
        (0, value) => *value = value.to_string().into(),
        (1 | 2, Value::Object(fields)) => {
            let name = random.choice(NAMES.split(' ').collect::<Vec<_>>()).unwrap();
            fields.insert(name.into(), pick(random, &ODD));
        }
        (3, Value::Object(fields)) => fields.retain(|_, _| random.u8(..4) > 0),
        (4, Value::Object(fields)) => fields.extend(step(random).as_object().unwrap().clone()),
        (5.., Value::Object(fields)) if !fields.is_empty() => {
            let at = random.usize(..fields.len());
            change(random, fields.values_mut().nth(at).unwrap());
        }
        (2.., Value::Array(items)) if !items.is_empty() => {
            let at = random.usize(..items.len());
            change(random, &mut items[at]);
        }
        (_, value) => *value = pick(random, &ODD),
    }
}
