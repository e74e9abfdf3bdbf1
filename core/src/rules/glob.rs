//! A pattern for names, in any letter case. `*` is any text, and `?` any one character.

use crate::backend::App;
use std::fmt;
use wildmatch::WildMatch;

#[derive(Clone, Debug, PartialEq)]
pub struct Glob {
    text: String,
    pattern: WildMatch,
}

impl Eq for Glob {}

impl Glob {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), pattern: WildMatch::new(&folded(text)) }
    }

    /// Marks around the words, as in `▶ Send…`, do not hide a name from a pattern.
    pub fn fits(&self, name: &str) -> bool {
        let name = folded(name);
        let words = name.trim_matches(|it: char| !it.is_alphanumeric());
        self.pattern.matches(&name) || self.pattern.matches(words)
    }

    pub fn fits_app(&self, App { id, name, aliases, .. }: &App) -> bool {
        [id, name].into_iter().chain(aliases).any(|name| !name.is_empty() && self.fits(name))
    }

    /// The whole of it, or any one of the commands that it is made of.
    pub fn fits_command(&self, command: &str) -> bool {
        let parts = command.split([';', '&', '|', '\n', '(', ')', '`', '{', '}']);
        [command].into_iter().chain(parts).any(|part| self.pattern.matches(&folded(part)))
    }
}

fn folded(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase()
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
