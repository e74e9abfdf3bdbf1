//! Text and chords as the Mac's virtual key codes.

use agent_plugin_kit::Result;
use agent_plugin_kit::display::{self, Binding, Event};
use agent_plugin_kit::types::{Chord, ErrorCode, Key, Modifiers};

const MODIFIERS: [(Modifiers, u32); 4] = [
    (Modifiers::CONTROL, 0x3b),
    (Modifiers::ALT, 0x3a),
    (Modifiers::SUPER, 0x37),
    (Modifiers::SHIFT, 0x38),
];

const RETURN: u32 = 0x24;
const TAB: u32 = 0x30;

const NAMED: [(&str, u32); 20] = [
    ("BackSpace", 0x33),
    ("Caps_Lock", 0x39),
    ("Delete", 0x75),
    ("Down", 0x7d),
    ("End", 0x77),
    ("Escape", 0x35),
    ("Home", 0x73),
    ("KP_Add", 0x45),
    ("KP_Decimal", 0x41),
    ("KP_Divide", 0x4b),
    ("KP_Enter", 0x4c),
    ("KP_Multiply", 0x43),
    ("KP_Subtract", 0x4e),
    ("Left", 0x7b),
    ("Page_Down", 0x79),
    ("Page_Up", 0x74),
    ("Return", RETURN),
    ("Right", 0x7c),
    ("Tab", TAB),
    ("Up", 0x7e),
];

const FUNCTION: [u32; 20] = [
    0x7a, 0x78, 0x63, 0x76, 0x60, 0x61, 0x62, 0x64, 0x65, 0x6d, 0x67, 0x6f, 0x69, 0x6b, 0x71, 0x6a,
    0x40, 0x4f, 0x50, 0x5a,
];
const KEYPAD: [u32; 10] = [0x52, 0x53, 0x54, 0x55, 0x56, 0x57, 0x58, 0x59, 0x5b, 0x5c];

/// The US layout by key code, which is what shortcuts follow on a layout with no Latin letters.
const US_PLAIN: &str = "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `";
const US_SHIFTED: &str = "ASDFHGZXCV\0BQWERYT!@#$^%+(&_*)}OU{IP\0LJ\"K:|<?NM>\0\0~";

/// Every character goes as itself, so the layout does not matter.
pub fn typing(text: &str) -> Result<Vec<Event>> {
    let spare = display::find_keys(&[], false)?.spare;
    let code = *spare.first().ok_or_else(|| ErrorCode::Internal.because("no key is spare"))?;
    let strokes = |character| match character {
        '\n' | '\r' => stroke(RETURN, 0),
        '\t' => stroke(TAB, 0),
        _ => [vec![bind(code, character)], stroke(code, 0)].concat(),
    };
    Ok(text.replace("\r\n", "\n").chars().flat_map(strokes).collect())
}

pub fn chord(Chord { modifiers, key, hold_ms }: &Chord) -> Result<Vec<Event>> {
    let (shift, events) = match key {
        None => (false, vec![Event::Pause(*hold_ms)]),
        Some(Key::Named(name)) => (false, stroke(named(name)?, *hold_ms)),
        Some(Key::Character(character)) => {
            let lower = character.to_ascii_lowercase();
            let layout = display::find_keys(&[Key::Character(lower)], true)?;
            let in_us =
                |keys: &str| keys.chars().position(|own| own == lower).map(|code| code as u32);
            let plain = layout.positions[0]
                .map(|position| position.code)
                .or(in_us(US_PLAIN).filter(|_| !modifiers.is_empty()));
            match (plain, in_us(US_SHIFTED).filter(|_| !modifiers.is_empty())) {
                (Some(code), _) => (lower != *character, stroke(code, *hold_ms)),
                (None, Some(code)) => (true, stroke(code, *hold_ms)),
                (None, None) => (false, typing(&character.to_string())?),
            }
        }
    };
    Ok(holding(if shift { *modifiers | Modifiers::SHIFT } else { *modifiers }, events))
}

pub fn holding(modifiers: Modifiers, events: Vec<Event>) -> Vec<Event> {
    let held = MODIFIERS.iter().filter(|(modifier, _)| modifiers.contains(*modifier));
    let (down, up) = (
        held.clone().map(|(_, code)| Event::KeyDown(*code)),
        held.rev().map(|(_, code)| Event::KeyUp(*code)),
    );
    down.chain(events).chain(up).collect()
}

fn named(name: &str) -> Result<u32> {
    let number = |prefix: &str| name.strip_prefix(prefix)?.parse::<usize>().ok();
    let listed = NAMED.iter().find(|(own, _)| *own == name).map(|(_, code)| code);
    let code = listed
        .or_else(|| FUNCTION.get(number("F")?.checked_sub(1)?))
        .or_else(|| KEYPAD.get(number("KP_")?));
    code.copied().ok_or_else(|| {
        ErrorCode::InvalidArgument.because(format!("a Mac has no key called {name}; use another"))
    })
}

fn stroke(code: u32, hold_ms: u32) -> Vec<Event> {
    let pause = (hold_ms > 0).then_some(Event::Pause(hold_ms));
    [Event::KeyDown(code)].into_iter().chain(pause).chain([Event::KeyUp(code)]).collect()
}

fn bind(code: u32, character: char) -> Event {
    Event::Bind(vec![Binding {
        code,
        plain: Key::Character(character),
        shifted: Key::Character(character),
    }])
}
