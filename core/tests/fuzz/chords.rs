//! Keys and chords: known ones in any spelling, and noise.

use crate::{assert_short_inert_line, fuzz};
use agent_core::backend::{Chord, Key, Modifiers, Window};
use agent_core::computer::{Action, Gesture, Input, parse};
use agent_core::flow::steps;
use fastrand::Rng;
use serde_json::{Value, json};

const MODIFIERS: [&[&str]; 4] = [
    &["shift", "Shift_L", "shift_right"],
    &["ctrl", "control", "Control_R"],
    &["alt", "option", "Alt_L"],
    &["cmd", "meta", "super", "Super_L", "win"],
];
const KEYS: &[(&str, &str)] = &[
    ("enter", "Return"),
    ("arrow_up", "Up"),
    ("left", "Left"),
    ("page down", "Page_Down"),
    ("esc", "Escape"),
    ("f1", "F1"),
    ("f24", "F24"),
    ("KP_7", "KP_7"),
    ("numpad0", "KP_0"),
    ("plus", "+"),
    ("+", "+"),
    ("-", "-"),
    ("underscore", "_"),
    ("space", " "),
    ("7", "7"),
    ("你", "你"),
];

fn read(key: &str) -> Option<Input> {
    match parse(&json!({"action": "key", "frame_id": "f1", "key": key}).to_string()) {
        Ok(Action::Input { input, .. }) => Some(input),
        Ok(other) => panic!("{other:?}"),
        Err(error) => {
            assert_short_inert_line(&error.message);
            None
        }
    }
}

/// A chord, and one of the ways to write it.
fn known(random: &mut Rng) -> (Chord, String) {
    let held @ [shift, control, alt, super_key] = [(); 4].map(|()| random.bool());
    let held = MODIFIERS.iter().zip(held).filter(|(_, held)| *held);
    let mut parts: Vec<&str> = held.map(|(names, _)| *random.choice(*names).unwrap()).collect();
    random.shuffle(&mut parts);
    let (written, meant) = random.choice(KEYS).unwrap();
    parts.push(written);
    let text = parts.join(random.choice(["+", " + "]).unwrap());
    let text = text.chars().map(|c| if random.bool() { c.to_ascii_uppercase() } else { c });
    let key = Some(meant.parse().map_or_else(|_| Key::Named(meant.to_string()), Key::Character));
    let modifiers = Modifiers { shift, control, alt, super_key };
    (Chord { modifiers, key, hold_ms: 0 }, text.collect())
}

#[test]
fn fuzz_key_chords() {
    fuzz(|random| {
        let (meant, mut text) = known(random);
        assert_eq!(read(&text).map(|input| input.gesture), Some(Gesture::Key(meant)), "{text:?}");

        for _ in 0..random.u8(1..3) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..2) * random.usize(..20));
            let pieces =
                ["", "+", "++", " ", "_", "\t", "\n", "\x1b", "\u{a0}", "İ", "f", "L", "0"];
            let any = random.char(..).to_string();
            let piece = if random.u8(..4) == 0 { &any } else { random.choice(pieces).unwrap() };
            text.replace_range(start..end, piece);
        }
        let Some(input) = read(&text) else { return false };
        let Gesture::Key(chord) = &input.gesture else { panic!("{input:?}") };
        assert_ne!(*chord, Chord::default(), "{text:?} presses nothing");
        assert!(!matches!(chord.key, Some(Key::Character(c)) if c.is_control()), "{text:?}");

        // A saved flow has to press the same keys.
        let saved = steps::input("a", &Window::default(), &input, None).unwrap();
        let saved: Value = serde_json::from_str(&saved).unwrap();
        assert_eq!(read(saved["key"].as_str().unwrap()), Some(input), "{text:?} as {saved}");
        true
    });
}
