use super::*;
use serde_json::{Value, json};

fn facts(json: Value) -> Facts {
    serde_json::from_value(json).unwrap()
}

#[test]
fn the_text_is_an_error_then_pairs_then_notes_then_rows() {
    let window = json!({"app": "Pad", "pid": 4, "window_id": 7, "title": "a \"b\""});
    let cases = [
        (
            json!({"frame_id": "f3", "window": window, "dialog": true,
                "image": {"width": 8, "height": 6}, "effect": "changed",
                "steps": {"done": 1, "total": 2}, "tree": "diff", "notes": ["look"],
                "error": {"code": "TIMEOUT", "action_sent": true, "retry": "never", "message": "m"},
                "elements": [
                    {"change": "changed", "index": 2, "role": "entry", "name": "N", "value": "a…z",
                        "characters": 26, "states": ["focused", "read-only"]},
                    {"change": "removed", "index": 3, "role": "group"}]}),
            r#"error code=TIMEOUT action_sent=true retry=never: m
frame_id=f3 app="Pad" pid=4 window_id=7 title="a \"b\"" dialog=true image=8x6 effect=changed steps=1/2 tree=diff
note: look
~ [2] entry "N" = "a…z" (26 characters) focused read-only
- [3] group"#,
        ),
        (
            json!({"frame_id": "f3", "count": {"elements": 3}, "trimmed": 2,
                "elements": [{"depth": 2, "index": 1, "role": "button", "actions": ["a", "b"]}]}),
            "frame_id=f3 elements=3 trimmed=2\n  [1] button actions=a,b",
        ),
        (
            json!({"count": {"apps": 1}, "apps": [{"app": "A", "id": "a", "pid": 4, "active": true}]}),
            "apps=1\napp=\"A\" id=\"a\" pid=4 active",
        ),
        (
            json!({"frame_id": "f1", "active": "A", "until": "missing", "windows": [
                {"app": "A", "pid": 4, "window_id": 7, "title": "", "states": ["active"]}]}),
            "frame_id=f1 active=\"A\" until=missing\napp=\"A\" pid=4 window_id=7 title=\"\" active",
        ),
        (json!({"tool": "t", "output": ["a\nb"]}), "tool=\"t\"\na\nb"),
        (json!({"step": 2, "effect": "unknown"}), "step=2 effect=unknown"),
        (json!({"launched": false}), "launched=false"),
    ];
    for (given, text) in cases {
        let mut facts = facts(given.clone());
        assert_eq!(facts.render(usize::MAX), text);
        assert_eq!(json!(facts), given);
    }
}

#[test]
fn a_text_that_is_cut_has_every_row_that_the_facts_keep() {
    let rows = Vec::from_iter((0..20).map(|index| json!({"index": index, "role": "按钮"})));
    let whole = facts(json!({"frame_id": "f1", "elements": rows}));
    let length = whole.clone().render(usize::MAX).len();
    for limit in 0..=length {
        let mut facts = whole.clone();
        let text = facts.render(limit);
        assert!(text.len() <= limit && facts.cut == (limit < length));
        assert_eq!(text.matches("按钮").count(), facts.elements.len(), "{text}");
    }
}

#[test]
fn a_fact_of_a_later_version_is_passed_over() {
    let later = json!({"launched": true, "muted": true, "downloads": [{"path": "a"}]});
    assert_eq!(facts(later), Facts { launched: Some(true), ..Facts::default() });
}
