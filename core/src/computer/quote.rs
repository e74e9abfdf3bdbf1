//! Screen text in a result is quoted data: it cannot end its quotes or start a line.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

/// `text` as a JSON string, [`shortened`] to `limit`.
pub fn quoted(text: &str, limit: usize) -> String {
    Quoted(&shortened(text, limit)).to_string()
}

/// A whole text as a JSON string.
pub(crate) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut written = 0;
        for (at, c) in self.0.char_indices().filter(|(_, c)| needs_escape(*c)) {
            f.write_str(&self.0[written..at])?;
            written = at + c.len_utf8();
            match c {
                '"' | '\\' => write!(f, "\\{c}"),
                '\n' => f.write_str("\\n"),
                '\t' => f.write_str("\\t"),
                _ => write!(f, "\\u{:04x}", c as u32),
            }?;
        }
        f.write_str(&self.0[written..])?;
        f.write_char('"')
    }
}

/// Past `limit` characters the middle gives way to an ellipsis.
pub(super) fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= limit {
        return text.into();
    }
    let tail = limit / 3;
    text.chars().take(limit - tail).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// Text that stands outside quotes, such as a backend's message, on one line.
pub fn line(text: &str, limit: usize) -> String {
    crate::text::one_line(text, limit).replace(['\u{2028}', '\u{2029}'], " ")
}

/// One line of a document, with nothing in it that a terminal would act on.
pub(super) fn inert(line: &str) -> String {
    line.replace(|c: char| needs_escape(c) && !matches!(c, '"' | '\\' | '\t'), " ")
        .trim_end()
        .into()
}

/// A role or an action's name, which stands outside quotes and so keeps only plain characters.
pub(super) fn word(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric() || " -_.".contains(*c)).take(60).collect()
}

fn needs_escape(c: char) -> bool {
    // Also line and paragraph separators, and whatever reorders a line.
    c.is_control() || matches!(c, '"' | '\\' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_is_one_line_of_json() {
        let text = "a\"\n[9] button \\\r\u{2028}\u{85}\x1b你";
        let line = quoted(text, 99);
        assert_eq!(line, r#""a\"\n[9] button \\\u000d\u2028\u0085\u001b你""#);
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), text);
    }

    #[test]
    fn long_text_keeps_both_ends() {
        assert_eq!(quoted("abcdefghij", 6), "\"abcd…ij\"");
    }
}
