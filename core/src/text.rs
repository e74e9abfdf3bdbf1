//! Keeps text from users, models and screens from acting as anything but text.

use std::borrow::Cow;

/// Replaces whatever could move a terminal's cursor, change its modes or reorder a line.
/// Newlines and tabs stay, and CRLF becomes a newline.
pub fn inert(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_active) {
        return Cow::Borrowed(text);
    }
    text.replace("\r\n", "\n").chars().map(|c| if is_active(c) { picture(c) } else { c }).collect()
}

/// As [`inert`], on one line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let start: String = text.trim().chars().take(limit.saturating_add(1)).collect();
    let mut line = inert(&start).replace(['\n', '\t'], " ");
    if start.chars().count() > limit {
        line = line.chars().take(limit.saturating_sub(1)).chain(['…']).collect();
    }
    line
}

/// JSON on one line. It escapes only the ASCII controls by itself, and terminals act on more.
pub fn json_line(value: &serde_json::Value) -> String {
    let json = value.to_string();
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match is_active(c) || matches!(c, '\u{2028}' | '\u{2029}') {
            true => escaped += &format!("\\u{:04x}", u32::from(c)),
            false => escaped.push(c),
        }
    }
    escaped
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn is_active(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Unicode has a printable picture of each ASCII control.
fn picture(c: char) -> char {
    match c {
        '\0'..' ' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible_and_other_text_stays() {
        assert_eq!(inert("a\x1b[2J\rb\u{9b}\u{202e}"), "a␛[2J␍b��");
        assert_eq!(inert("é\t你\r\n"), "é\t你\n");
    }

    #[test]
    fn json_keeps_its_value_and_holds_no_control() {
        let value = serde_json::json!("\x1b\u{9b}\u{202e}é");
        assert_eq!(json_line(&value), r#""\u001b\u009b\u202eé""#);
        assert_eq!(json_line(&value).parse::<serde_json::Value>().unwrap(), value);
    }

    #[test]
    fn one_line_cuts_at_a_character() {
        assert_eq!(one_line(" 你好\n世界 ", 5), "你好 世界");
        assert_eq!(one_line("你好世界", 3), "你好…");
    }
}
