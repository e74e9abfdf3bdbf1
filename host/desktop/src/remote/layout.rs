//! The compositor's key map. Only the focused app is told which of its layouts is active, so a
//! key counts as found only if it would be right in every one.

use crate::apps::Apps;
use crate::display::keysyms::{self, Keymap};
use crate::display::{Position, Result, lost};
use crate::wayland;
use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_keyboard::{self, WlKeyboard};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::{self, Capability, WlSeat};
use wayland_client::{Connection, Dispatch, QueueHandle, WEnum};
use xkeysym::Keysym;

/// Marks a code as a key of the hardware where codes are otherwise keysyms.
pub const HARDWARE: u32 = 1 << 31;
/// XKB numbers keys this much higher than Linux does.
const XKB_OFFSET: u32 = 8;
/// The levels that Mutter can reach: plain, Shift and AltGr.
const KEYSYM_LEVELS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codes {
    /// The compositor finds the key, and drops a keysym that the active layout lacks.
    Keysyms,
    Hardware,
}

impl Codes {
    pub fn of_hardware(self, code: u32) -> u32 {
        if self == Self::Keysyms { code | HARDWARE } else { code }
    }
}

#[derive(Default)]
pub struct SeatFacts {
    pub has_keyboard: bool,
    pub has_pointer: bool,
    /// Each key's code, and its keysyms by layout and level.
    keys: Vec<(u32, Vec<Vec<Keysym>>)>,
}

pub fn read(apps: &Apps) -> Result<SeatFacts> {
    let connection = wayland::connect(apps)?;
    let ask = move || {
        let (globals, mut queue) = registry_queue_init::<SeatFacts>(&connection).ok()?;
        let _seat: WlSeat = globals.bind(&queue.handle(), 1..=1, ()).ok()?;
        let mut facts = SeatFacts::default();
        queue.roundtrip(&mut facts).and_then(|_| queue.roundtrip(&mut facts)).ok()?;
        Some(facts)
    };
    wayland::within_time(ask).flatten().ok_or_else(|| lost("the compositor gave no key map"))
}

impl SeatFacts {
    /// Apps match a `shortcut` against every layout, so for one any layout's key will do.
    pub fn keymap(&self, codes: Codes, shortcut: bool) -> Keymap {
        let count = self.keys.iter().map(|(_, layouts)| layouts.len()).max().unwrap_or(0);
        let layouts = Vec::from_iter((0..count).map(|index| self.layout(index, codes)));
        let mut keymap = Keymap::default();
        for (keysym, position) in layouts.first().into_iter().flatten() {
            if layouts.iter().all(|layout| layout.get(keysym) == Some(position)) {
                keymap.add(*keysym, *position);
            }
        }
        let anywhere =
            (0..count).filter(|_| shortcut).flat_map(|it| self.layout(it, Codes::Hardware));
        for (keysym, position) in anywhere {
            keymap.add(keysym, Position { code: codes.of_hardware(position.code), ..position });
        }
        keymap
    }

    fn layout(&self, index: usize, codes: Codes) -> HashMap<Keysym, Position> {
        let mut found = HashMap::new();
        for level in 0..if codes == Codes::Keysyms { KEYSYM_LEVELS } else { 2 } {
            for (code, layouts) in &self.keys {
                let Some(keysym) = layouts[index % layouts.len()].get(level) else { continue };
                found.entry(*keysym).or_insert(match codes {
                    Codes::Keysyms => Position { code: keysym.raw(), shift: false },
                    Codes::Hardware => Position { code: *code, shift: level == 1 },
                });
            }
        }
        found
    }
}

/// Reads a key map as libxkbcommon writes one.
fn parse(text: &str) -> Vec<(u32, Vec<Vec<Keysym>>)> {
    let (names, symbols) = text.split_once("xkb_symbols").unwrap_or_default();
    let code = |line: &'_ str| {
        let (name, code) = line.trim().strip_prefix('<')?.split_once('>')?;
        let code: u32 = code.trim_matches([' ', '\t', '=', ';']).parse().ok()?;
        Some((name.to_owned(), code.checked_sub(XKB_OFFSET)?))
    };
    let codes: HashMap<_, _> = names.lines().filter_map(code).collect();
    let key = |text: &str| {
        let (name, body) = text.split_once("};")?.0.split_once('>')?;
        let layouts = symbol_lists(body);
        (!layouts.is_empty()).then_some((*codes.get(name)?, layouts))
    };
    symbols.split("key <").skip(1).filter_map(key).collect()
}

fn symbol_lists(body: &str) -> Vec<Vec<Keysym>> {
    let lists = body.match_indices('[').filter_map(|(at, _)| {
        let before = body[..at].trim_end();
        let label = before.rsplit([',', '{']).next()?.trim_start();
        let is_symbols = label.is_empty() || label.starts_with("symbols") && label.ends_with('=');
        is_symbols.then_some(body[at + 1..].split_once(']')?.0)
    });
    lists.map(|list| list.split(',').map(|name| keysym(name.trim())).collect()).collect()
}

fn keysym(name: &str) -> Keysym {
    let number = |prefix| u32::from_str_radix(name.strip_prefix(prefix)?, 16).ok();
    let numbered = || number("0x").or_else(|| Some(0x0100_0000 | number("U")?)).map(Keysym::new);
    keysyms::named(name).or_else(numbered).unwrap_or(Keysym::NoSymbol)
}

impl Dispatch<WlSeat, ()> for SeatFacts {
    fn event(
        facts: &mut Self,
        seat: &WlSeat,
        event: wl_seat::Event,
        _: &(),
        _: &Connection,
        queue: &QueueHandle<Self>,
    ) {
        if let wl_seat::Event::Capabilities { capabilities: WEnum::Value(devices) } = event {
            facts.has_keyboard = devices.contains(Capability::Keyboard);
            facts.has_pointer = devices.contains(Capability::Pointer);
            if facts.has_keyboard {
                seat.get_keyboard(queue, ());
            }
        }
    }
}

impl Dispatch<WlKeyboard, ()> for SeatFacts {
    fn event(
        facts: &mut Self,
        _: &WlKeyboard,
        event: wl_keyboard::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wl_keyboard::Event::Keymap { fd, size, .. } = event {
            let mut text = vec![0; size as usize];
            if File::from(fd).read_exact_at(&mut text, 0).is_ok() {
                facts.keys = parse(&String::from_utf8_lossy(&text));
            }
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for SeatFacts {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use agent_core::backend::Key;

    const RUSSIAN_AND_ENGLISH: &str = "xkb_keycodes { \n <AE01> = 10;\n <AB04> = 55;\n };
        xkb_symbols { key <AE01> { [ 1, exclam, 0x010020bd ] };
        key <AB04> { type[Group1]= \"ALPHABETIC\", symbols[Group1]= [ Cyrillic_em, U041C ],
            symbols[Group2]= [ v, V ], actions[Group2]= [ NoAction() ] }; };";

    #[test]
    fn text_needs_a_key_in_every_layout_and_a_shortcut_in_any() {
        let facts = SeatFacts { keys: parse(RUSSIAN_AND_ENGLISH), ..SeatFacts::default() };
        let find = |codes, shortcut, character| {
            let found = facts.keymap(codes, shortcut).find(&Key::Character(character)).unwrap();
            found.map(|position| (position.code, position.shift))
        };
        assert_eq!(find(Codes::Keysyms, false, '₽'), Some((0x0100_20bd, false)));
        assert_eq!(find(Codes::Hardware, false, '!'), Some((2, true)));
        assert_eq!(find(Codes::Keysyms, false, 'v'), None);
        assert_eq!(find(Codes::Keysyms, true, 'v'), Some((47 | HARDWARE, false)));
        assert_eq!(find(Codes::Hardware, true, 'М'), Some((47, true)));
    }
}
