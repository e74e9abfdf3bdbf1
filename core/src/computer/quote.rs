//! Screen text in a result is quoted data: it cannot end its quotes or start a line.

use std::borrow::Cow;
use std::fmt::Write;

/// `text` as a JSON string, [`shortened`] to `limit`.
pub fn quoted(text: &str, limit: usize) -> String {
    let text = shortened(text, limit);
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    text.chars().for_each(|c| escape(c, &mut out));
    out.push('"');
    out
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

/// A role or an action's name, which stands outside quotes and so keeps only plain characters.
pub(super) fn word(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric() || " -_.".contains(*c)).take(60).collect()
}

fn escape(c: char, out: &mut String) {
    match c {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\t' => out.push_str("\\t"),
        // Line and paragraph separators, and whatever reorders a line.
        c if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') => {
            let _ = write!(out, "\\u{:04x}", c as u32);
        }
        c => out.push(c),
    }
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
