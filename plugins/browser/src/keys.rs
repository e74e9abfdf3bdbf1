//! Keys as the browser takes them, on a US layout.

use crate::tab::command;
use agent_plugin_kit::Result;
use agent_plugin_kit::devtools::Command;
use agent_plugin_kit::types::{Chord, ErrorCode, Key, Modifiers};
use serde_json::json;
use std::cell::Cell;

thread_local! {
    static IS_A_MAC: Cell<bool> = const { Cell::new(false) };
}

/// The X keysym, the web's name and the virtual key code.
const NAMED: &[(&str, &str, u32)] = &[
    ("Return", "Enter", 13),
    ("KP_Enter", "Enter", 13),
    ("Tab", "Tab", 9),
    ("Escape", "Escape", 27),
    ("BackSpace", "Backspace", 8),
    ("Delete", "Delete", 46),
    ("Insert", "Insert", 45),
    ("Home", "Home", 36),
    ("End", "End", 35),
    ("Page_Up", "PageUp", 33),
    ("Page_Down", "PageDown", 34),
    ("Left", "ArrowLeft", 37),
    ("Up", "ArrowUp", 38),
    ("Right", "ArrowRight", 39),
    ("Down", "ArrowDown", 40),
    ("Menu", "ContextMenu", 93),
    ("Pause", "Pause", 19),
];
/// The key's character, the one with Shift, its place and its virtual key code.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";
const MODIFIERS: [(Modifiers, &str, u32, u32); 4] = [
    (Modifiers::CONTROL, "Control", 17, 2),
    (Modifiers::ALT, "Alt", 18, 1),
    (Modifiers::SHIFT, "Shift", 16, 8),
    (Modifiers::SUPER, "Meta", 91, 4),
];
/// There the menu bar carries these out, and no page does.
const MAC_COMMANDS: &[(&str, &str)] = &[
    ("KeyA", "selectAll"),
    ("KeyC", "copy"),
    ("KeyV", "paste"),
    ("KeyX", "cut"),
    ("KeyZ", "undo"),
];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stroke {
    key: String,
    code: String,
    virtual_code: u32,
    text: String,
    modifiers: u32,
}

pub fn set_platform(os: &str) {
    IS_A_MAC.set(os == "macos");
}

pub fn bits(held: Modifiers) -> u32 {
    MODIFIERS.iter().filter(|(modifier, ..)| held.contains(*modifier)).map(|it| it.3).sum()
}

impl Stroke {
    pub fn of_character(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let shifted_digit = SHIFTED_DIGITS.find(character).map(|digit| b'0' + digit as u8);
        let mark =
            PUNCTUATION.iter().find(|(plain, shifted, ..)| [*plain, *shifted].contains(&character));
        let (code, virtual_code, is_shifted) = match (character, shifted_digit, mark) {
            ('\n', ..) => return Self::named("Return").unwrap_or_default(),
            ('\t', ..) => return Self::named("Tab").unwrap_or_default(),
            ('a'..='z' | 'A'..='Z', ..) => {
                (format!("Key{upper}"), upper.into(), character == upper)
            }
            ('0'..='9', ..) => (format!("Digit{character}"), character.into(), false),
            (_, Some(digit), _) => (format!("Digit{}", char::from(digit)), digit.into(), true),
            (_, _, Some((plain, _, code, number))) => {
                (code.to_string(), *number, character != *plain)
            }
            _ => (String::new(), 0, false),
        };
        let modifiers = if is_shifted { bits(Modifiers::SHIFT) } else { 0 };
        Self { key: character.into(), code, virtual_code, text: character.into(), modifiers }
    }

    pub fn named(keysym: &str) -> Option<Self> {
        let keypad = match keysym.strip_prefix("KP_").unwrap_or_default() {
            "Add" => "+",
            "Subtract" => "-",
            "Multiply" => "*",
            "Divide" => "/",
            "Decimal" => ".",
            digit => digit,
        };
        if let Ok(character) = keypad.parse::<char>() {
            return Some(Self::of_character(character));
        }
        let function = keysym.strip_prefix('F').and_then(|number| number.parse::<u32>().ok());
        let listed = NAMED.iter().find(|it| it.0 == keysym).map(|it| (it.1, it.2));
        let (key, virtual_code) = listed.or(function.map(|number| (keysym, 111 + number)))?;
        let text = if key == "Enter" { "\r" } else { "" }.into();
        Some(Self { key: key.into(), code: key.into(), virtual_code, text, modifiers: 0 })
    }

    /// What a phone's keyboard sends around text, for pages that listen only to keys.
    pub fn unidentified() -> Self {
        Self { key: "Unidentified".into(), virtual_code: 229, ..Self::default() }
    }

    pub fn down(&self) -> Command {
        let is_meta = IS_A_MAC.get() && self.modifiers == bits(Modifiers::SUPER);
        let commands = MAC_COMMANDS.iter().filter(|(code, _)| is_meta && *code == self.code);
        let kind = if self.text.is_empty() { "rawKeyDown" } else { "keyDown" };
        let mut event = self.event(kind);
        (event["text"], event["commands"]) = (json!(self.text), commands.map(|it| it.1).collect());
        command("Input.dispatchKeyEvent", event)
    }

    pub fn up(&self) -> Command {
        command("Input.dispatchKeyEvent", self.event("keyUp"))
    }

    fn event(&self, kind: &str) -> serde_json::Value {
        json!({"type": kind, "key": self.key, "code": self.code, "windowsVirtualKeyCode": self.virtual_code, "modifiers": self.modifiers})
    }
}

/// In the order in which they go down.
pub fn strokes(Chord { modifiers, key, .. }: &Chord) -> Result<Vec<Stroke>> {
    let (mut all, mut held) = (Vec::new(), 0);
    for (_, name, virtual_code, bit) in MODIFIERS.into_iter().filter(|it| modifiers.contains(it.0))
    {
        held |= bit;
        all.push(Stroke {
            key: name.into(),
            code: format!("{name}Left"),
            virtual_code,
            text: String::new(),
            modifiers: held,
        });
    }
    let mut last = match key {
        None => return Ok(all),
        Some(Key::Character(character)) if modifiers.contains(Modifiers::SHIFT) => {
            Stroke::of_character(shifted(*character))
        }
        Some(Key::Character(character)) => Stroke::of_character(*character),
        Some(Key::Named(name)) => Stroke::named(name).ok_or_else(|| {
            ErrorCode::ActionUnavailable.because(format!("a page gets no key {name}; use another"))
        })?,
    };
    last.modifiers |= held;
    if !(*modifiers - Modifiers::SHIFT).is_empty() {
        last.text.clear();
    }
    all.push(last);
    Ok(all)
}

fn shifted(character: char) -> char {
    let digit = character.to_digit(10).and_then(|digit| SHIFTED_DIGITS.chars().nth(digit as usize));
    let mark = PUNCTUATION.iter().find(|it| it.0 == character).map(|it| it.1);
    digit.or(mark).unwrap_or(character.to_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chord_types_only_what_a_keyboard_would() {
        for (modifiers, character, expected) in [
            (Modifiers::empty(), '?', ("?", "Slash", "?", 8)),
            (Modifiers::SHIFT, '1', ("!", "Digit1", "!", 8)),
            (Modifiers::CONTROL, 'a', ("a", "KeyA", "", 2)),
            (Modifiers::CONTROL | Modifiers::SHIFT, 'z', ("Z", "KeyZ", "", 10)),
            (Modifiers::empty(), '你', ("你", "", "你", 0)),
        ] {
            let chord = Chord { modifiers, key: Some(Key::Character(character)), hold_ms: 0 };
            let last = strokes(&chord).unwrap().pop().unwrap();
            assert_eq!((&*last.key, &*last.code, &*last.text, last.modifiers), expected);
        }
    }
}
