//! Text and chords as key events.
//!
//! A character that the layout has is its own key. Others go on spare keys where a mechanism has
//! them, and through the clipboard where it has none.

use agent_plugin_kit::Result;
use agent_plugin_kit::display::{self, Binding, Event, Layout, Position};
use agent_plugin_kit::types::{Chord, ErrorCode, Key, Modifiers, TextFormat, Window};

const MODIFIERS: [(Modifiers, &str); 4] = [
    (Modifiers::CONTROL, "Control_L"),
    (Modifiers::ALT, "Alt_L"),
    (Modifiers::SUPER, "Super_L"),
    (Modifiers::SHIFT, "Shift_L"),
];

/// Parts of the ids of terminals, where Ctrl+V is a control character.
const TERMINALS: [&str; 9] =
    ["terminal", "konsole", "console", "kitty", "alacritty", "foot", "wezterm", "tilix", "ghostty"];

/// These have no key that pastes the clipboard.
const TYPED_TERMINALS: [&str; 2] = ["xterm", "rxvt"];

pub fn type_text(window: Option<&Window>, text: &str) -> Result<()> {
    let text: Vec<char> = text.replace("\r\n", "\n").chars().collect();
    let keyboard = Keyboard::for_text(&text)?;
    let send = |text: &[char]| display::send(window.map(|it| it.id), &keyboard.strokes(text));
    let lacks = |character: &char| keyboard.spare.is_empty() && keyboard.find(*character).is_none();
    let Some(lacking) = text.iter().copied().find(lacks) else { return send(&text) };
    if !keyboard.clipboard {
        return Err(ErrorCode::ActionUnavailable.because(format!(
            "this desktop can type only what its keyboard layouts have, and not {lacking:?}; use \
             set_value on the field"
        )));
    }
    // Tab and Enter must stay keys, since they may move on to another field.
    for line in text.split_inclusive(|character| character.is_control()) {
        let first = line.iter().position(lacks).unwrap_or(line.len());
        let end = line.iter().rposition(lacks).map_or(first, |last| last + 1);
        send(&line[..first])?;
        if first < end {
            paste_once(window, &String::from_iter(&line[first..end]), TextFormat::Text)?;
            send(&line[end..])?;
        }
    }
    Ok(())
}

pub fn can_paste() -> Result<bool> {
    Ok(Keyboard::for_text(&[])?.clipboard)
}

pub fn paste(window: Option<&Window>, text: &str, format: TextFormat) -> Result<()> {
    if is_one_of(window, &TYPED_TERMINALS) {
        return type_text(window, text);
    }
    paste_once(window, text, format)
}

fn paste_once(window: Option<&Window>, text: &str, format: TextFormat) -> Result<()> {
    let contents = format.contents(text, "text/plain;charset=utf-8");
    let mut modifiers = Modifiers::CONTROL;
    modifiers.set(Modifiers::SHIFT, is_one_of(window, &TERMINALS));
    let events = chord(&Chord { modifiers, key: Some(Key::Character('v')), hold_ms: 0 })?;
    if display::paste(window.map(|window| window.id), &contents, &events)? {
        return Ok(());
    }
    Err(ErrorCode::ActionUnavailable
        .because("the app did not take the text from the clipboard; click a text field first"))
}

fn is_one_of(window: Option<&Window>, apps: &[&str]) -> bool {
    let id = window.map(|window| window.app.id.to_ascii_lowercase()).unwrap_or_default();
    id.split(['.', '-', '_']).any(|word| apps.iter().any(|app| word.ends_with(app)))
}

pub fn chord(chord: &Chord) -> Result<Vec<Event>> {
    let mut modifiers = chord.modifiers;
    let mut events = vec![Event::Lift];
    if !matches!(&chord.key, Some(Key::Named(name)) if name.ends_with("_Lock")) {
        events.push(Event::Unlock);
    }
    let mut pressed = Vec::from_iter((chord.hold_ms > 0).then_some(Event::Pause(chord.hold_ms)));
    if let Some(key) = &chord.key {
        let is_shortcut = !modifiers.difference(Modifiers::SHIFT).is_empty();
        let Layout { positions, spare, .. } =
            display::find_keys(std::slice::from_ref(key), is_shortcut)?;
        let code = match (positions[0], spare.first()) {
            (Some(Position { code, shift }), _) => {
                modifiers.set(Modifiers::SHIFT, shift || modifiers.contains(Modifiers::SHIFT));
                code
            }
            (None, Some(&code)) => {
                events.push(Event::Bind(vec![Binding {
                    code,
                    plain: key.clone(),
                    shifted: upper(key),
                }]));
                code
            }
            (None, None) => return Err(no_such_key()),
        };
        pressed = around(code, pressed);
    }
    events.extend(with_keys_down(modifiers, pressed)?);
    Ok(events)
}

/// One key by itself.
pub fn named(name: &str) -> Chord {
    Chord { modifiers: Modifiers::empty(), key: Some(Key::Named(name.into())), hold_ms: 0 }
}

/// Pointer events with exactly these modifiers, whatever the person is holding.
pub fn holding(modifiers: Modifiers, events: Vec<Event>) -> Result<Vec<Event>> {
    Ok([Event::Lift].into_iter().chain(with_keys_down(modifiers, events)?).collect())
}

fn with_keys_down(modifiers: Modifiers, events: Vec<Event>) -> Result<Vec<Event>> {
    if modifiers.is_empty() {
        return Ok(events);
    }
    let held = MODIFIERS.iter().filter(|(flag, _)| modifiers.contains(*flag));
    let keys: Vec<_> = held.map(|(_, name)| Key::Named(name.to_string())).collect();
    let mut positions = display::find_keys(&keys, true)?.positions.into_iter().rev();
    positions
        .try_fold(events, |events, found| Ok(around(found.ok_or_else(no_such_key)?.code, events)))
}

fn around(code: u32, events: Vec<Event>) -> Vec<Event> {
    [Event::KeyDown(code)].into_iter().chain(events).chain([Event::KeyUp(code)]).collect()
}

fn upper(key: &Key) -> Key {
    match key {
        Key::Character(character) => Key::Character(character.to_ascii_uppercase()),
        named => named.clone(),
    }
}

fn no_such_key() -> agent_plugin_kit::types::Error {
    ErrorCode::ActionUnavailable.because("the keyboard layout has no such key; use type for text")
}

/// What one text needs of the layout.
struct Keyboard {
    /// Sorted by character.
    known: Vec<(char, Position)>,
    spare: Vec<u32>,
    shift: u32,
    clipboard: bool,
}

impl Keyboard {
    fn for_text(text: &[char]) -> Result<Self> {
        let characters = std::collections::BTreeSet::from_iter(text.iter().copied());
        let keys = characters.iter().copied().map(key_of).chain([Key::Named("Shift_L".into())]);
        let Layout { mut positions, spare, clipboard } =
            display::find_keys(&Vec::from_iter(keys), false)?;
        let shift = positions.pop().flatten().ok_or_else(no_such_key)?.code;
        let known = characters.into_iter().zip(positions);
        Ok(Self {
            known: known.filter_map(|(it, at)| Some((it, at?))).collect(),
            spare,
            shift,
            clipboard,
        })
    }

    fn find(&self, character: char) -> Option<Position> {
        let index = self.known.binary_search_by_key(&character, |(known, _)| *known).ok()?;
        Some(self.known[index].1)
    }

    /// Every character must be in the layout, unless there are spare keys.
    fn strokes(&self, mut text: &[char]) -> Vec<Event> {
        let mut events = vec![Event::Lift, Event::Unlock];
        while !text.is_empty() {
            let (guests, length) = self.fill_spare_keys(text);
            if !guests.is_empty() {
                events.push(Event::Bind(self.bindings(&guests)));
            }
            for character in &text[..length] {
                let guest = || guests.iter().position(|guest| guest == character);
                let position =
                    self.find(*character).or_else(|| Some(self.spare_position(guest()?)));
                let Some(Position { code, shift }) = position else { continue };
                let stroke = around(code, Vec::new());
                events.extend(if shift { around(self.shift, stroke) } else { stroke });
            }
            text = &text[length.max(1)..];
        }
        events
    }

    /// The characters that the spare keys can hold at once, and how much of `text` that covers.
    fn fill_spare_keys(&self, text: &[char]) -> (Vec<char>, usize) {
        let mut guests = Vec::new();
        for (index, character) in text.iter().enumerate() {
            if self.find(*character).is_none() && !guests.contains(character) {
                if guests.len() == 2 * self.spare.len() {
                    return (guests, index);
                }
                guests.push(*character);
            }
        }
        (guests, text.len())
    }

    /// Shift comes into use only once every spare key has a character.
    fn spare_position(&self, guest: usize) -> Position {
        Position { code: self.spare[guest % self.spare.len()], shift: guest >= self.spare.len() }
    }

    fn bindings(&self, guests: &[char]) -> Vec<Binding> {
        let binding = |(index, (code, plain)): (usize, (&u32, &char))| {
            let shifted = guests.get(index + self.spare.len()).unwrap_or(plain);
            Binding { code: *code, plain: key_of(*plain), shifted: key_of(*shifted) }
        };
        self.spare.iter().zip(guests).enumerate().map(binding).collect()
    }
}

fn key_of(character: char) -> Key {
    match character {
        '\n' | '\r' => Key::Named("Return".into()),
        character => Key::Character(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    const SHIFT: u32 = 50;

    /// What an app would read from these events.
    fn received(events: Vec<Event>) -> String {
        let mut map = HashMap::from([(38, [Key::Character('a'), Key::Character('A')])]);
        let (mut text, mut shifted) = (String::new(), false);
        for event in events {
            match event {
                Event::Bind(all) => {
                    map.extend(all.into_iter().map(|it| (it.code, [it.plain, it.shifted])))
                }
                Event::KeyDown(SHIFT) => shifted = true,
                Event::KeyUp(SHIFT) => shifted = false,
                Event::KeyDown(code) => match &map[&code][usize::from(shifted)] {
                    Key::Character(character) => text.push(*character),
                    Key::Named(name) => text.push_str(name),
                },
                _ => {}
            }
        }
        assert!(!shifted);
        text
    }

    #[test]
    fn text_is_exact_however_few_spare_keys_there_are() {
        let text = "aÉé你A好aПривет 你a";
        for spare in 1..8 {
            let position = |shift| Position { code: 38, shift };
            let known = vec![('A', position(true)), ('a', position(false))];
            let keyboard = Keyboard {
                known,
                spare: (200..200 + spare).collect(),
                shift: SHIFT,
                clipboard: false,
            };
            assert_eq!(received(keyboard.strokes(&Vec::from_iter(text.chars()))), text);
        }
    }
}
