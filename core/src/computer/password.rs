//! Passwords: those that a backend reads, and those that a caller types.

use super::{Elements, Gesture, quoted};
use crate::backend::{Chord, Key, Node, Tree, Window};
use crate::facts::{Facts, Texts};
use crate::redact::MASK;
use serde_json::Value;
use std::collections::VecDeque;

const REMEMBERED: usize = 64;
/// Anything shorter is part of too many innocent texts to be searched for.
const SHORTEST: usize = 4;
const SHORTEST_REGROUPED: usize = 6;

/// Values of password fields that have been seen, kept only so as to mask them.
#[derive(Clone, Default)]
pub struct Withheld {
    seen: VecDeque<String>,
    /// The person's own secrets, also as an address spells them. None of them is ever let go.
    named: Vec<String>,
}

/// Secrets that went where an app may show them, each with the id of its window. There they are
/// masked however short they are, and also if the field took only their start.
#[derive(Default)]
pub struct Exposed(Vec<(Option<u64>, String)>);

/// A part of an input's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub text: String,
    /// The name of the password field that it goes to, or may go to.
    pub field: Option<String>,
}

impl Withheld {
    pub fn learn(&mut self, value: &str) {
        let is_bullets = value.chars().all(|c| "•●*".contains(c));
        if value.chars().count() >= SHORTEST
            && !is_bullets
            && !self.seen.iter().any(|it| it == value)
        {
            self.seen.truncate(REMEMBERED - 1);
            self.seen.push_front(value.into());
        }
    }

    pub fn keep(&mut self, secret: &str) {
        let in_a_form = String::from_iter(url::form_urlencoded::byte_serialize(secret.as_bytes()));
        let in_a_part = in_a_form.replace('+', "%20");
        // As `encodeURIComponent` has it.
        let spared = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
        let by_script =
            spared.iter().fold(in_a_part.clone(), |it, (code, own)| it.replace(code, own));
        let in_a_query = url::Url::parse(&format!("http://a/?{secret}")).ok();
        let in_a_query = in_a_query.map(|url| url.as_str()["http://a/?".len()..].to_owned());
        let forms =
            [by_script.replace('\'', "%27"), by_script, in_a_form, in_a_part, secret.into()];
        for form in forms.into_iter().chain(in_a_query).filter(|it| it.chars().count() >= SHORTEST)
        {
            self.named.extend(Some(form).filter(|form| !self.named.contains(form)));
        }
    }

    /// Also where a long text was cut off within one.
    pub fn mask_named(&self, text: &mut String) {
        for value in &self.named {
            replace(text, value);
            replace_regrouped(text, value);
            if text.contains('…') {
                for (end, _) in value.char_indices().skip(SHORTEST) {
                    *text = text.replace(&format!("{}…", &value[..end]), MASK);
                }
            }
        }
    }

    pub fn has_named(&self) -> bool {
        !self.named.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.seen.is_empty() && self.named.is_empty()
    }

    pub fn mask(&self, text: &mut String) {
        self.mask_named(text);
        self.seen.iter().for_each(|value| replace(text, value));
    }

    pub fn mask_facts(&self, facts: &mut Facts) {
        if !self.is_empty() {
            let Texts { quoted, free } = facts.texts();
            quoted.into_iter().for_each(|text| self.mask(text));
            free.into_iter().for_each(|text| self.mask_quoted(text));
        }
    }

    /// Masks only between quotes, which is where a result has the screen's text. A password such
    /// as 1234 must not take a pid or a frame's id with it.
    pub fn mask_quoted(&self, text: &mut String) {
        if self.is_empty() {
            return;
        }
        let (mut escaped, mut inside) = (false, false);
        let ends_quote = |c: char| {
            let is_quote = c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            is_quote
        };
        let mask = |part: &str| {
            let mut part = part.to_owned();
            if inside {
                self.mask(&mut part);
            }
            inside = !inside;
            part
        };
        *text = text.split_inclusive(ends_quote).map(mask).collect();
    }

    /// Learns the value of every object in a tool's result that says that it is a password field.
    pub fn learn_from_json(&mut self, text: &str) {
        let whole_or_lines = [text].into_iter().chain(text.lines());
        let mut left: Vec<Value> = whole_or_lines.flat_map(serde_json::from_str).collect();
        while let Some(value) = left.pop() {
            let role = value["role"].as_str().unwrap_or_default().to_lowercase();
            if role.contains("password") || role.contains("secure") {
                value["value"].as_str().into_iter().for_each(|value| self.learn(value));
            }
            match value {
                Value::Array(items) => left.extend(items),
                Value::Object(fields) => left.extend(fields.into_values()),
                _ => {}
            }
        }
    }

    /// Toolkits repeat a field's text in nodes below it, and drivers in its name.
    pub(super) fn take_from(&mut self, tree: &mut Tree) {
        let mut inside = Vec::with_capacity(tree.nodes.len());
        for node in &mut tree.nodes {
            let below =
                node.parent.is_some_and(|parent| inside.get(parent as usize) == Some(&true));
            inside.push(below || node.states.password);
            if let Some(value) = node.value.take_if(|_| below || node.states.password) {
                self.learn(&value);
                if node.name == value {
                    node.name.clear();
                }
            }
            if below && node.role == "label" {
                node.name.clear();
            }
        }
        let texts = tree.nodes.iter_mut().flat_map(|Node { name, value, hints, .. }| {
            value
                .iter_mut()
                .chain([name])
                .chain(&mut hints.aliases)
                .chain(&mut hints.below)
                .chain(&mut hints.covered_by)
                .chain(&mut hints.submits)
        });
        texts.chain(&mut tree.note).for_each(|text| self.mask(text));
    }
}

fn replace(text: &mut String, value: &str) {
    let escaped = quoted(value, usize::MAX);
    for form in [value, &escaped[1..escaped.len() - 1]] {
        if text.contains(form) {
            *text = text.replace(form, MASK);
        }
    }
}

/// A site may group a card's digits, and a page's text has its blanks joined and its bars escaped.
fn replace_regrouped(text: &mut String, value: &str) {
    let counts = |it: &char| !it.is_whitespace() && !"-+./\\".contains(*it);
    let wanted = String::from_iter(value.chars().filter(counts));
    if wanted.chars().count() < SHORTEST_REGROUPED || text.len() < wanted.len() {
        return;
    }
    let kept = String::from_iter(text.chars().filter(counts));
    if !kept.contains(&wanted) {
        return;
    }
    let places = text.char_indices().filter(|(_, it)| counts(it));
    let places = Vec::from_iter(places.flat_map(|(at, it)| at..at + it.len_utf8()));
    for (at, _) in kept.rmatch_indices(&wanted) {
        text.replace_range(places[at]..=places[at + wanted.len() - 1], MASK);
    }
}

impl std::fmt::Debug for Withheld {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Withheld({})", self.seen.len() + self.named.len())
    }
}

impl Exposed {
    pub fn add(&mut self, window: Option<&Window>, secret: &str) {
        let exposed = (window.map(|window| window.id), secret.to_owned());
        if !secret.is_empty() && !self.0.contains(&exposed) {
            self.0.push(exposed);
        }
    }

    pub fn any_of(&self, secrets: &[String]) -> bool {
        self.0.iter().any(|(_, secret)| secrets.contains(secret))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn take_from(&self, window: &Window, tree: &mut Tree) {
        self.mask(window, tree.nodes.iter_mut().filter_map(|node| node.value.as_mut()).collect());
    }

    pub(super) fn mask(&self, window: &Window, mut values: Vec<&mut String>) {
        for (_, secret) in self.0.iter().filter(|(id, _)| *id == Some(window.id)) {
            let ends = secret.char_indices().map(|(at, _)| at).skip(SHORTEST);
            let starts: Vec<&str> = ends.chain([secret.len()]).map(|end| &secret[..end]).collect();
            for value in &mut values {
                let shown = starts.iter().take_while(|start| value.contains(**start)).count();
                starts[..shown].iter().rev().for_each(|start| **value = value.replace(start, MASK));
            }
        }
    }
}

impl std::fmt::Debug for Exposed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Exposed({})", self.0.len())
    }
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
    use crate::computer::fixtures::{elements, gesture, tree};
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

    #[test]
    fn a_secret_is_masked_however_it_is_grouped() {
        for (secret, shown) in [
            ("4242999911117777", "4242 9999-1111\u{a0}7777"),
            ("4242 9999 1111 7777", "4242999911117777"),
            ("dü|mmy  pé", "dü\\|mmy pé"),
        ] {
            let (mut withheld, mut text) = (Withheld::default(), format!("é {shown}, {shown}."));
            withheld.keep(secret);
            withheld.mask(&mut text);
            assert_eq!(text, format!("é {MASK}, {MASK}."));
        }
    }

    #[test]
    fn a_password_in_a_tools_result_is_masked_wherever_it_is_quoted() {
        let mut withheld = Withheld::default();
        withheld
            .learn_from_json("ok\n{\"all\": [{\"role\": \"password text\", \"value\": \"1234\"}]}");
        let mut text = r#"app="a\"b" pid=1234 title="pin 1234""#.to_owned();
        withheld.mask_quoted(&mut text);
        assert_eq!(text, format!(r#"app="a\"b" pid=1234 title="pin {MASK}""#));
    }

    #[test]
    fn an_exposed_secret_is_masked_in_its_window_when_it_is_short_or_arrived_in_part() {
        let value = |secret, id, outline: &str| {
            let (mut exposed, mut tree) = (Exposed::default(), tree(outline));
            exposed.add(Some(&Window::default()), secret);
            exposed.take_from(&Window { id, ..Window::default() }, &mut tree);
            tree.nodes[0].value.take().unwrap().replace(MASK, "#")
        };
        assert_eq!(value("71", 0, "entry=a71b7"), "a#b7");
        assert_eq!(value("71", 1, "entry=a71b7"), "a71b7");
        assert_eq!(value("dümmy-pw", 0, "entry=düm,dümmy,dümmy-pw"), "düm,#,#");
    }

    #[test]
    fn a_value_that_a_backend_lets_through_is_nowhere_in_the_tree() {
        let tree = "window:dummy-pw-4821\n entry:Key=dummy-pw-4821 password\n  label:dummy-pw\n \
                    label:is-dummy-pw-4821";
        assert!(!format!("{:?}", elements(tree)).contains("dummy"));
    }
}
