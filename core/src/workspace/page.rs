//! A file's bytes as text, a page at a time.

use super::Unfit;
use std::borrow::Cow;

pub(super) const BOM: char = '\u{feff}';

/// The text from the start of a file, without its byte order mark.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, Unfit> {
    if bytes.contains(&0) {
        return Err(Unfit::NotText);
    }
    let mark = BOM.to_string();
    Ok(String::from_utf8_lossy(bytes.strip_prefix(mark.as_bytes()).unwrap_or(bytes)))
}

/// `bytes` are the file's from `offset` on. One more than `limit` of them shows that more follow.
pub fn page(bytes: &[u8], offset: u64, limit: usize) -> Result<String, Unfit> {
    if bytes.is_empty() {
        return match offset {
            0 => Ok("[The file is empty.]".into()),
            _ => Err(Unfit::EndsBefore { offset }),
        };
    }
    let shown = &bytes[..cut(bytes, limit)];
    let mut text = text_of(shown)?.into_owned();
    let mut note = |note: &str| {
        text += if text.ends_with('\n') { "" } else { "\n" };
        text += note;
    };
    if str::from_utf8(shown).is_err() {
        note("[Some bytes are not UTF-8, and show as \u{fffd}.]");
    }
    if shown.len() < bytes.len() {
        let next = offset + shown.len() as u64;
        note(&format!("[The file goes on. Read the next page with offset={next}.]"));
    }
    Ok(text)
}

/// After the last whole line that fits, or failing that the last whole character.
fn cut(bytes: &[u8], limit: usize) -> usize {
    if bytes.len() <= limit {
        return bytes.len();
    }
    let line = bytes[..limit].iter().rposition(|&byte| byte == b'\n').map(|at| at + 1);
    let character = || (1..=limit).rev().take(4).find(|&at| bytes[at] & 0xc0 != 0x80);
    line.or_else(character).unwrap_or(limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_ends_at_a_line_or_else_at_a_character() {
        let next = |offset| format!("[The file goes on. Read the next page with offset={offset}.]");
        assert_eq!(page(b"ab\ncd\ne", 10, 5).unwrap(), format!("ab\n{}", next(13)));
        assert_eq!(page("你好".as_bytes(), 0, 5).unwrap(), format!("你\n{}", next(3)));
        assert_eq!(page("\u{feff}ab".as_bytes(), 0, 5).unwrap(), "ab");
    }

    #[test]
    fn what_is_not_utf8_text_is_said_to_be_so() {
        assert_eq!(page(b"\xff\xfea\0", 0, 9), Err(Unfit::NotText));
        assert!(page(b"caf\xe9", 0, 9).unwrap().contains("not UTF-8"));
        assert_eq!(page(b"", 7, 9), Err(Unfit::EndsBefore { offset: 7 }));
    }
}
