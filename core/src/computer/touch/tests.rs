use super::*;
use crate::AskBefore;
use crate::computer::Gesture;
use crate::computer::fixtures::{elements, gesture};
use crate::rules::{Rules, Ruling};
use serde_json::json;

/// A `given` that starts with `type ` is text, and any other is a key.
fn is_asked_about(outline: &str, given: &str) -> bool {
    let input = match given.strip_prefix("type ") {
        Some(text) => Input::Type(text.into()),
        None => match gesture(json!({"action": "key", "key": given})) {
            Gesture::Key(chord) => Input::Key(chord),
            _ => unreachable!("it is a key"),
        },
    };
    let window = Window { kind: WindowKind::Dialog, ..Window::default() };
    let touch = Touch::of(&input, Some(&window), Some(&elements(outline)));
    let deed = touch.into_deed("key", &input, Some(&window));
    Rules { ask: AskBefore::Risky, ..Rules::default() }.judge(&deed) != Ruling::Free
}

#[test]
fn keys_are_judged_on_all_that_they_may_press() {
    let agreeing = "dialog\n checkbox:I_agree focused\n button:Place_order";
    let harmless = "dialog\n button:More focused\n link:Delete_account";
    for (outline, given, expected) in [
        (agreeing, "enter", true),
        (agreeing, "space", false),
        (harmless, "type \n", false),
        (harmless, "type \n\n", true),
        (harmless, "type \t\n", true),
        ("dialog\n link:Delete_account focused", "ctrl+enter", true),
        ("window\n menu_item:Open focused\n menu_item:Delete", "d", true),
        ("window\n terminal focused", "ctrl+m", true),
        ("window\n terminal focused", "ctrl+c", false),
        ("dialog\n label:Do_you_want_to_delete_it?\n button:OK focused", "enter", true),
        ("dialog\n label:Do_you_want_to_delete_it?\n button:Cancel focused", "enter", false),
        ("dialog\n label:Keep_this_format?\n button:OK focused", "enter", false),
    ] {
        assert_eq!(is_asked_about(outline, given), expected, "{given:?} in {outline}");
    }
}
