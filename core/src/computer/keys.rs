//! Keys and chords, in short names or those of X keysyms.

use super::fields::{Parsed, invalid};
use super::quoted;
use crate::backend::{Chord, Key, Modifiers};

/// Each keysym, with its other names in folded form.
const NAMED: &[(&str, &[&str])] = &[
    ("Return", &["enter", "ret"]),
    ("Tab", &[]),
    ("Escape", &["esc"]),
    ("BackSpace", &["bksp"]),
    ("Delete", &["del", "forwarddelete"]),
    ("Insert", &["ins"]),
    ("Home", &[]),
    ("End", &[]),
    ("Page_Up", &["pgup", "prior"]),
    ("Page_Down", &["pgdn", "pgdown", "next"]),
    ("Up", &["arrowup", "uparrow"]),
    ("Down", &["arrowdown", "downarrow"]),
    ("Left", &["arrowleft", "leftarrow"]),
    ("Right", &["arrowright", "rightarrow"]),
    ("Menu", &["contextmenu", "apps"]),
    ("Print", &["printscreen", "prtsc"]),
    ("Pause", &[]),
    ("Caps_Lock", &[]),
    ("Num_Lock", &[]),
    ("Scroll_Lock", &[]),
    ("KP_Enter", &["numpadenter"]),
    ("KP_Add", &["numpadadd"]),
    ("KP_Subtract", &["numpadsubtract"]),
    ("KP_Multiply", &["numpadmultiply"]),
    ("KP_Divide", &["numpaddivide"]),
    ("KP_Decimal", &["numpaddecimal"]),
    ("XF86AudioRaiseVolume", &["volumeup"]),
    ("XF86AudioLowerVolume", &["volumedown"]),
    ("XF86AudioMute", &["volumemute", "mute"]),
    ("XF86AudioPlay", &["playpause"]),
    ("XF86AudioNext", &["nexttrack"]),
    ("XF86AudioPrev", &["prevtrack"]),
    ("XF86Back", &["browserback"]),
    ("XF86Forward", &["browserforward"]),
];

/// The keysym names of ASCII's punctuation, in the order of [`PUNCTUATION`].
const PUNCTUATION_NAMES: &str = "space exclam quotedbl numbersign dollar percent ampersand \
    apostrophe parenleft parenright asterisk plus comma minus period slash colon semicolon less \
    equal greater question at bracketleft backslash bracketright asciicircum underscore grave \
    braceleft bar braceright asciitilde spacebar equals dash dot backtick";
const PUNCTUATION: &str = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ =-.`";

pub fn chord(text: &str) -> Parsed<Chord> {
    let trimmed = text.trim();
    let parts: Vec<&str> = match trimmed.strip_suffix('+').map(str::trim_end) {
        _ if text.chars().count() == 1 => vec![text],
        Some("") => vec!["+"],
        Some(rest) if rest.ends_with('+') => {
            rest[..rest.len() - 1].split('+').map(str::trim).chain(["+"]).collect()
        }
        _ => trimmed.split('+').map(str::trim).collect(),
    };
    let mut chord = Chord::default();
    for part in parts {
        if add_modifier(&mut chord.modifiers, part) {
            continue;
        }
        let key = key(part).ok_or_else(|| {
            invalid(format!(
                "{} is not a key; use one character or a name such as enter, tab, esc, arrow_up \
                 or f5, joined to modifiers with +, and `type` for text",
                quoted(part, 40)
            ))
        })?;
        if chord.key.replace(key).is_some() {
            return Err(invalid(
                "a chord has one key besides its modifiers; send the others as further \
                        steps of a batch",
            ));
        }
    }
    // Menus write Ctrl+S for a chord that has no Shift in it.
    if let Some(Key::Character(letter)) = &mut chord.key
        && chord.modifiers != Modifiers::default()
    {
        letter.make_ascii_lowercase();
    }
    Ok(chord)
}

/// False if `name` is no modifier.
pub(super) fn add_modifier(modifiers: &mut Modifiers, name: &str) -> bool {
    let name = fold(name);
    let sideless = ["left", "right", "l", "r"].iter().filter_map(|side| name.strip_suffix(side));
    for name in [name.as_str()].into_iter().chain(sideless) {
        match name {
            "shift" => modifiers.shift = true,
            "ctrl" | "control" => modifiers.control = true,
            "alt" | "option" | "opt" => modifiers.alt = true,
            "cmd" | "command" | "meta" | "super" | "win" | "windows" => modifiers.super_key = true,
            _ => continue,
        }
        return true;
    }
    false
}

fn key(name: &str) -> Option<Key> {
    let mut characters = name.chars();
    if let (Some(only), None) = (characters.next(), characters.next()) {
        return match only {
            '\n' => key("enter"),
            '\t' => key("tab"),
            _ => (!only.is_control()).then_some(Key::Character(only)),
        };
    }
    let name = fold(name);
    let number = |prefix: &str| name.strip_prefix(prefix)?.parse::<u8>().ok();
    if let Some(number @ 1..=24) = number("f") {
        return Some(Key::Named(format!("F{number}")));
    }
    if let Some(digit @ 0..=9) = number("kp").or_else(|| number("numpad")) {
        return Some(Key::Named(format!("KP_{digit}")));
    }
    let named = NAMED.iter().find(|(own, others)| fold(own) == name || others.contains(&&*name));
    named.map(|(keysym, _)| Key::Named(keysym.to_string())).or_else(|| {
        let mut punctuation = PUNCTUATION_NAMES.split(' ').zip(PUNCTUATION.chars());
        punctuation.find(|(own, _)| *own == name).map(|(_, character)| Key::Character(character))
    })
}

/// A name without its letter case and separators.
pub(super) fn fold(name: &str) -> String {
    name.chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &str) {
        let Chord { modifiers, key, .. } = chord(text).unwrap();
        let Modifiers { shift, control, alt, super_key } = modifiers;
        let held = [(control, "C-"), (alt, "A-"), (shift, "S-"), (super_key, "W-")];
        let mut got: String = held.iter().filter(|(on, _)| *on).map(|(_, mark)| *mark).collect();
        match key {
            Some(Key::Character(character)) => got.push(character),
            Some(Key::Named(name)) => got += &name,
            None => {}
        }
        assert_eq!(got, expected, "for {text:?}");
    }

    #[test]
    fn short_names_and_keysyms_give_the_same_chords() {
        check("enter", "Return");
        check("arrow_up", "Up");
        check("ArrowUp", "Up");
        check("page down", "Page_Down");
        check("Control_L+a", "C-a");
        check("Ctrl + Shift + S", "C-S-s");
        check("cmd+meta+Super_R+f12", "W-F12");
        check("alt+KP_7", "A-KP_7");
        check("shift", "S-");
        check("A", "A");
        check("é", "é");
        check("l", "l");
    }

    #[test]
    fn punctuation_goes_by_itself_or_by_name() {
        assert_eq!(PUNCTUATION_NAMES.split(' ').count(), PUNCTUATION.len());
        check("+", "+");
        check("ctrl++", "C-+");
        check("ctrl+plus", "C-+");
        check("ctrl+-", "C--");
        check(" ", " ");
        check("ctrl+space", "C- ");
        check("asciitilde", "~");
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "ctrl+", "hello", "a+b", "f25", "ctrl+a ctrl+c", "\x1b", "++a"] {
            assert!(chord(text).is_err(), "{text:?}");
        }
    }
}
