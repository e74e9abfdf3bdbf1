//! The layout of the virtual keyboard, which is ours alone: a US keyboard with some spare keys.
//!
//! Codes are the kernel's. Browsers and games look at them as well as at the symbols.

use crate::display::Position;
use crate::display::keysyms::{self, Keymap};
use std::collections::BTreeMap;
use std::fmt::Write;
use xkeysym::Keysym;

/// Runs of keys: the first code, then their characters alone and with Shift.
const ROWS: [(u32, &str, &str); 5] = [
    (2, "1234567890-=", "!@#$%^&*()_+"),
    (16, "qwertyuiop[]", "QWERTYUIOP{}"),
    (30, "asdfghjkl;'`", "ASDFGHJKL:\"~"),
    (43, "\\zxcvbnm,./", "|ZXCVBNM<>?"),
    (57, " ", " "),
];

/// Runs of keys: the first code, then their names.
const NAMED: [(u32, &str); 11] = [
    (1, "Escape"),
    (14, "BackSpace Tab"),
    (28, "Return Control_L"),
    (42, "Shift_L"),
    (54, "Shift_R KP_Multiply Alt_L"),
    (59, "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10"),
    (87, "F11 F12"),
    (96, "KP_Enter Control_R KP_Divide Print Alt_R"),
    (102, "Home Up Prior Left Right End Down Next Insert Delete"),
    (119, "Pause"),
    (125, "Super_L Super_R Menu"),
];

/// Each modifier's name, its bit and its keys.
const MODIFIERS: [(&str, u32, [u32; 2]); 4] = [
    ("Shift", 1, [42, 54]),
    ("Control", 1 << 2, [29, 97]),
    ("Mod1", 1 << 3, [56, 100]),
    ("Mod4", 1 << 6, [125, 126]),
];

/// F13 to F24, and the keypad. Chromium ignores a code that no real keyboard has.
pub fn spare() -> impl Iterator<Item = u32> {
    (183..=194).chain(71..=83)
}

/// The bit that a key sets while it is down, or 0.
pub fn modifier(code: u32) -> u32 {
    MODIFIERS.iter().find(|(_, _, keys)| keys.contains(&code)).map_or(0, |(_, bit, _)| *bit)
}

/// What each code gives alone and with Shift.
pub struct Symbols(pub BTreeMap<u32, [Keysym; 2]>);

impl Symbols {
    pub fn standard() -> Self {
        let mut keys = BTreeMap::new();
        for (first, plain, shifted) in ROWS {
            let pairs = plain.chars().zip(shifted.chars());
            keys.extend(
                (first..).zip(pairs.map(|pair| <[_; 2]>::from(pair).map(Keysym::from_char))),
            );
        }
        for (first, names) in NAMED {
            let named = names.split(' ').filter_map(keysyms::named);
            let shifted = |key| if key == Keysym::Tab { Keysym::ISO_Left_Tab } else { key };
            keys.extend((first..).zip(named.map(|key| [key, shifted(key)])));
        }
        Self(keys)
    }

    pub fn positions(&self) -> Keymap {
        let mut keymap = Keymap::default();
        for (&code, [plain, shifted]) in &self.0 {
            keymap.add(*plain, Position { code, shift: false });
            keymap.add(*shifted, Position { code, shift: true });
        }
        keymap
    }

    /// In XKB's text format, whose codes are 8 above the kernel's.
    pub fn to_xkb(&self) -> String {
        let (mut codes, mut symbols) = (String::new(), String::new());
        for (code, [plain, shifted]) in &self.0 {
            _ = write!(codes, "<K{code}> = {};", code + 8);
            let levels = match plain == shifted {
                true => format!("{:#x}", plain.raw()),
                false => format!("{:#x}, {:#x}", plain.raw(), shifted.raw()),
            };
            _ = write!(symbols, "key <K{code}> {{ [ {levels} ] }};");
        }
        for (name, _, [left, right]) in MODIFIERS {
            _ = write!(symbols, "modifier_map {name} {{ <K{left}>, <K{right}> }};");
        }
        format!(
            "xkb_keymap {{ xkb_keycodes \"agent\" {{ minimum = 8; maximum = 255; {codes} }}; \
             xkb_types \"agent\" {{ include \"basic\" include \"numpad\" }}; \
             xkb_compatibility \"agent\" {{ include \"basic\" include \"misc\" }}; \
             xkb_symbols \"agent\" {{ {symbols} }}; }};\0"
        )
    }
}
