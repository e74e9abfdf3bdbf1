//! Between keys as a plugin names them and X keysyms, which Wayland uses too.

use super::{Position, Result};
use agent_core::ErrorCode;
use agent_core::backend::Key;
use std::collections::HashMap;
use std::sync::LazyLock;
use xkeysym::Keysym;

/// The table gives each keysym one name. These are the others that people use.
const ALIASES: [(&str, Keysym); 3] =
    [("Page_Up", Keysym::Prior), ("Page_Down", Keysym::Next), ("Henkan", Keysym::Henkan_Mode)];

static BY_NAME: LazyLock<HashMap<String, Keysym>> = LazyLock::new(|| {
    let all = (0..=0xffff).chain(0x1008_fe00..=0x1008_ffff).map(Keysym::new);
    let named = all.filter_map(|keysym| Some((keysym.name()?.replacen("XK_", "", 1), keysym)));
    named.chain(ALIASES.map(|(name, keysym)| (name.into(), keysym))).collect()
});

pub fn named(name: &str) -> Option<Keysym> {
    BY_NAME.get(name).copied()
}

pub fn of(key: &Key) -> Result<Keysym> {
    let (keysym, shown) = match key {
        Key::Character(character) => (Some(of_character(*character)), format!("{character:?}")),
        Key::Named(name) => (named(name), name.clone()),
    };
    keysym.filter(|keysym| *keysym != Keysym::NoSymbol).ok_or_else(|| {
        ErrorCode::InvalidArgument
            .because(format!("there is no key {shown}; use a name such as enter, f5 or Page_Up"))
    })
}

/// Toolkits disagree on what some older keysyms mean, and never on the Unicode ones.
fn of_character(character: char) -> Keysym {
    match u32::from(character) {
        code @ 0x100.. => Keysym::new(0x0100_0000 | code),
        _ => Keysym::from_char(character),
    }
}

/// The keys of a layout, by what they give alone or with Shift.
#[derive(Clone, Default)]
pub struct Keymap(HashMap<Keysym, Position>);

impl Keymap {
    /// A key that needs no Shift wins, and then the first that was added.
    pub fn add(&mut self, keysym: Keysym, position: Position) {
        let known = self.0.entry(canonical(keysym)).or_insert(position);
        if known.shift && !position.shift {
            *known = position;
        }
    }

    pub fn find(&self, key: &Key) -> Result<Option<Position>> {
        Ok(self.0.get(&canonical(of(key)?)).copied())
    }

    pub fn find_all(&self, keys: &[Key]) -> Result<Vec<Option<Position>>> {
        keys.iter().map(|key| self.find(key)).collect()
    }
}

/// Many letters have both an older keysym and a Unicode one.
fn canonical(keysym: Keysym) -> Keysym {
    let character = keysym.key_char().filter(|c| !c.is_control() && !keysym.is_keypad_key());
    character.map_or(keysym, of_character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_by_its_character_or_any_of_its_names() {
        let mut keymap = Keymap::default();
        let keysyms = [Keysym::KP_1, Keysym::_1, Keysym::Cyrillic_ya, Keysym::Next];
        for (code, keysym) in (0..).zip(keysyms) {
            keymap.add(keysym, Position { code, shift: false });
        }
        let code = |key| keymap.find(&key).map(|found| found.map(|position| position.code));
        assert_eq!(code(Key::Character('1')), Ok(Some(1)));
        assert_eq!(code(Key::Character('я')), Ok(Some(2)));
        assert_eq!(code(Key::Named("Page_Down".into())), Ok(Some(3)));
        assert_eq!(code(Key::Named("XF86AudioMute".into())), Ok(None));
        assert_eq!(code(Key::Named("Warp".into())).unwrap_err().code, ErrorCode::InvalidArgument);
    }
}
