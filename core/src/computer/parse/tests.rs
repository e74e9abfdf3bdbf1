use super::*;
use crate::Class;
use crate::ErrorCode;

fn parsed(arguments: Value) -> Action {
    parse(&arguments.to_string()).unwrap()
}

#[track_caller]
fn refused(arguments: Value, cause: &str) {
    let error = parse(&arguments.to_string()).unwrap_err();
    assert_eq!(error.code, ErrorCode::InvalidArgument);
    assert!(error.message.contains(cause), "{error}");
}

#[test]
fn what_models_really_send_means_the_same_as_the_clean_form() {
    let clean = parsed(json!({"action": "click", "frame_id": "f1", "element": 3}));
    for messy in [
        json!({"action": "Click", "frame_id": "f1", "element": "3", "text": null, "steps": null}),
        json!({"action": "click", "frame_id": "f1", "element": 3.0, "x": 0, "y": 0, "key": "",
            "match": {"role": "", "name": null}, "modifiers": [], "click_count": 0, "full": false,
            "format": "text", "app": "editor", "delivery": "auto"}),
        json!(r#"{"action": "click", "frame_id": "f1", "element": 3}"#),
    ] {
        assert_eq!(parsed(messy), clean);
    }
    let wait = |until| parsed(json!({"action": "wait", "until": until}));
    for until in [json!("OK"), json!({"name": "OK"}), json!(r#"{"match": "OK"}"#)] {
        assert_eq!(wait(until), wait(json!({"match": {"name": "OK"}})));
    }
}

#[test]
fn zero_and_empty_count_where_they_mean_something() {
    let gesture = |mut arguments: Value| {
        arguments["frame_id"] = "f1".into();
        let Action::Input { input, .. } = parsed(arguments) else { panic!() };
        input.gesture
    };
    let corner = Aim::Pixel(Pixel { x: 0, y: 0 });
    assert_eq!(gesture(json!({"action": "click", "x": 0, "y": 0})).aims(), [&corner]);
    let drag = gesture(json!({"action": "drag", "from": {"x": 0, "y": 0}, "to": 4}));
    assert_eq!(drag.aims(), [&corner, &Aim::Element(4)]);
    assert_eq!(gesture(json!({"action": "set_value", "element": 1, "value": ""})).text(), Some(""));
    assert_eq!(gesture(json!({"action": "set_value", "element": 1, "value": 0})).text(), Some("0"));
    assert_eq!(gesture(json!({"action": "type", "text": "a\r\nb"})).text(), Some("a\nb"));
}

#[test]
fn each_fault_is_named() {
    let input = |mut arguments: Value, cause| {
        arguments["frame_id"] = "f1".into();
        refused(arguments, cause);
    };
    refused(json!({}), "`action` is missing");
    refused(json!([1]), "must be a JSON object, not a list");
    refused(json!({"action": "photograph"}), "one of apps, windows, observe");
    refused(json!({"action": "type", "text": "a"}), "`frame_id` is missing");
    refused(json!({"action": "wait", "duration_ms": 0}), "from 1 to 10000, not 0");
    refused(json!({"action": "wait", "duration_ms": 10001}), "from 1 to 10000");
    refused(json!({"action": "call", "tool": "t", "arguments": [1]}), "a JSON object");
    input(json!({"action": "click"}), "the target is missing");
    input(json!({"action": "click", "x": 1}), "both `x` and `y`");
    input(json!({"action": "click", "x": 1.5, "y": 2}), "whole number");
    input(json!({"action": "click", "x": -1, "y": 2}), "from 0 to");
    input(json!({"action": "click", "x": 1, "y": 2, "element": 3}), "several targets");
    input(json!({"action": "click", "element": 1, "click_count": 4}), "from 1 to 3");
    input(json!({"action": "click", "element": 1, "button": "back", "click_count": 2}), "take no");
    input(json!({"action": "key", "key": "a", "repeat": 101}), "from 1 to 100");
    input(
        json!({"action": "key", "key": "a", "repeat": 2, "hold_ms": 9}),
        "either held or repeated",
    );
    input(json!({"action": "type", "text": "a", "submit": true}), "does not take \"submit\"");
    input(
        json!({"action": "drag", "from": 1, "via": [{"element": 2}], "to": 3}),
        "a point of `via`",
    );
    input(json!({"action": "menu", "path": "File >  > Save"}), "up to 8 names");
    input(json!({"action": "read", "range": "Sheet2.A1"}), "such as A1:D200");
    input(json!({"action": "read", "x": 3, "y": 4}), "not a point");
    input(
        json!({"action": "wait", "until": {"text": "a", "element": 1}}),
        "either a target or `text`",
    );
    input(json!({"action": "wait", "until": {"gone": true}, "duration_ms": 9}), "`gone` needs");
    let nested = (0..4).fold(json!("a"), |within, _| json!({"name": "a", "within": within}));
    input(json!({"action": "click", "match": nested}), "nests at most 4");
    input(json!({"action": "click", "element": 1, "modifiers": ["hyper"]}), "not \"hyper\"");
    input(json!({"action": "scroll", "element": 1, "dy": 11}), "from -10 to 10");
    input(json!({"action": "scroll", "element": 1}), "either `dx`");
    input(json!({"action": "scroll", "element": 1, "dy": 1, "direction": "up"}), "either `dx`");
    input(json!({"action": "type", "text": "你".repeat(1001)}), "1001 characters");
    input(json!({"action": "type", "text": "a\x08"}), "U+0008");
    input(json!({"action": "type", "text": "a", "element": 2}), "does not take \"element\"");
    input(json!({"action": "key", "key": "a", "hold_ms": 10001}), "from 0 to 10000");
    input(json!({"action": "set_value", "x": 1, "y": 1, "value": "a"}), "not a point");
    assert!(parse("{\"action\":").unwrap_err().message.contains("not valid JSON"));
    assert!(parse(&"[".repeat(100_000)).unwrap_err().message.contains("recursion limit"));
    assert!(parse(&" ".repeat(MAX_ARGUMENT_BYTES + 1)).unwrap_err().message.contains("bytes"));
}

#[test]
fn a_batch_is_checked_whole_before_any_of_it_runs() {
    let batch = |steps| json!({"action": "batch", "frame_id": "f1", "steps": steps});
    let key = json!({"action": "key", "key": "a"});
    refused(batch(json!([key, {"action": "key"}])), "step 2: `key` is missing");
    refused(batch(json!([batch(json!([key]))])), "upload, not \"batch\"");
    refused(batch(json!([{"action": "key", "key": "a", "frame_id": "f2"}])), "another frame");
    refused(batch(json!(vec![&key; 51])), "at most 50");
    refused(batch(json!([])), "`steps` is missing");
    refused(json!({"action": "batch", "steps": [key]}), "`frame_id` is missing");

    let wait = json!({"action": "wait", "duration_ms": 5});
    assert_eq!(parsed(batch(json!([wait]))).class(), Class::Observe);
    assert_eq!(parsed(batch(json!([wait, key]))).class(), Class::Input);
    let opening = json!({"action": "batch", "steps": [{"action": "open", "app": "a"}, key]});
    assert_eq!(parsed(opening).class(), Class::Launch);
}
