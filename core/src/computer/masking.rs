//! Keeping known passwords and secrets out of trees and results.

use super::quoted;
use crate::backend::{Node, Tree, Window};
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::computer::fixtures::{elements, tree};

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
