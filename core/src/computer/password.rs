//! Which parts of an input's text are, or may be, a password.

use super::{Elements, Gesture};
use crate::backend::{Chord, Key, Node};

/// A part of an input's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    /// The name of the password field that it goes to, or may go to.
    pub field: Option<String>,
}

impl Gesture {
    /// Whether it enters text, or is the shortcut that pastes some.
    pub fn may_add_text(&self) -> bool {
        let pastes = |Chord { modifiers, key, .. }: &Chord| match key {
            Some(Key::Character(character)) => {
                modifiers.control && character.eq_ignore_ascii_case(&'v')
            }
            Some(Key::Named(name)) => modifiers.shift && name == "Insert",
            None => false,
        };
        self.entered().is_some() || matches!(self, Self::Key(chord) if pastes(chord))
    }

    /// The text that it would put into a password field, a printable key's included.
    pub fn entered(&self) -> Option<String> {
        match self {
            Self::Key(Chord { modifiers, key: Some(Key::Character(character)), .. })
                if !(modifiers.control || modifiers.alt || modifiers.super_key) =>
            {
                Some(character.to_string())
            }
            Self::Key(Chord { modifiers, key: Some(Key::Named(name)), .. })
                if !(modifiers.control || modifiers.alt || modifiers.super_key) =>
            {
                let character = match name.strip_prefix("KP_")? {
                    "Add" => "+",
                    "Subtract" => "-",
                    "Multiply" => "*",
                    "Divide" => "/",
                    "Decimal" => ".",
                    digit => Some(digit).filter(|it| it.len() == 1)?,
                };
                Some(character.into())
            }
            _ => self.text().map(str::to_owned),
        }
    }
}

/// An input's text, split where it stops or starts going to a password field. In doubt, it does.
pub fn pieces(gesture: &Gesture, elements: Option<&Elements>) -> Vec<Piece> {
    let Some(text) = gesture.entered() else { return Vec::new() };
    let is_password = |node: &&Node| node.states.password;
    let any = elements.and_then(|elements| elements.nodes().iter().find(is_password));
    let (Some(elements), Some(any)) = (elements, any) else {
        return vec![Piece { text, field: None }];
    };
    let target = match gesture.aims().first() {
        Some(aim) => elements.find(aim).ok(),
        // The parts of a page's date field take keys, and are not editable.
        None => elements.focused_field().or_else(|| {
            elements.nodes().iter().find(|node| node.states.focused && node.role == "spin button")
        }),
    };
    let name =
        |node: &Node| if node.name.is_empty() { "Password".into() } else { node.name.clone() };
    let mut field = match target {
        Some(node) => Some(node).filter(is_password).map(name),
        None => Some(format!("text that may be for {}", name(any))),
    };
    if !matches!(gesture, Gesture::Type(_)) {
        return vec![Piece { text, field }];
    }
    // Tab leaves any field, and Enter one that has a single line.
    let leaves =
        |c: char| c == '\t' || (c == '\n' && !target.is_some_and(|it| it.states.multi_line));
    let mut pieces: Vec<Piece> = Vec::new();
    let mut push = |text: &str, field: Option<String>| match pieces.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.field.is_none() && field.is_none() => last.text += text,
        _ => pieces.push(Piece { text: text.into(), field }),
    };
    for (number, part) in (1..).zip(text.split_inclusive(leaves)) {
        let body = part.trim_end_matches(leaves);
        push(body, field);
        push(&part[body.len()..], None);
        field = Some(if number == 1 && target.is_some_and(|it| !it.states.password) {
            name(any)
        } else {
            format!("field {} after {}", number + 1, name(any))
        });
    }
    pieces
}

/// As [`pieces`], for an app whose tree could not be read just then.
pub fn unread_pieces(gesture: &Gesture) -> Vec<Piece> {
    let field = Some("text for a window that could not be read".into());
    Vec::from_iter(gesture.entered().map(|text| Piece { text, field }))
}

/// As [`pieces`], for text that the person gave as a secret: all of it is one, whatever its field.
/// Also says whether that field is known to hide it.
pub fn secret_piece(gesture: &Gesture, elements: Option<&Elements>) -> (Piece, bool) {
    let text = gesture.entered().unwrap_or_default();
    let field = elements.and_then(|elements| match gesture.aims().first() {
        Some(aim) => elements.find(aim).ok(),
        None => elements.focused_field(),
    });
    let is_hidden = field.is_some_and(|it| it.states.password) && !text.contains(['\t', '\n']);
    let name = field.map(|field| field.name.as_str()).filter(|name| !name.is_empty());
    (Piece { text, field: Some(name.unwrap_or("Password").into()) }, is_hidden)
}

pub fn secrets(pieces: &[Piece]) -> Vec<String> {
    let secret = pieces.iter().filter(|piece| piece.field.is_some() && !piece.text.is_empty());
    secret.map(|piece| piece.text.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::computer::fixtures::{elements, gesture};
    use serde_json::json;

    fn typed(tree: &str, text: &str) -> Vec<String> {
        let gesture = gesture(json!({"action": "type", "text": text}));
        let pieces = pieces(&gesture, Some(&elements(tree)));
        assert_eq!(pieces.iter().map(|piece| &*piece.text).collect::<String>(), text);
        secrets(&pieces)
    }

    #[test]
    fn text_is_secret_wherever_it_may_reach_a_password_field() {
        let in_name = "window\n entry:Name editable focused\n entry:Key password";
        assert_eq!(typed(in_name, "ann"), [""; 0]);
        assert_eq!(typed(in_name, "ann\thunter2\n"), ["hunter2"]);
        assert_eq!(typed("window\n entry:Key password focused", "hunter2\n"), ["hunter2"]);
        assert_eq!(typed("window\n entry:Key password", "hunter2"), ["hunter2"]);
        assert_eq!(typed("window\n spin_button:Day focused\n entry:Key password", "14"), [""; 0]);
        assert_eq!(typed("window\n entry:Name editable focused", "a\tb"), [""; 0]);
    }
}
