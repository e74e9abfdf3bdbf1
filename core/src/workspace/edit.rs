//! Exact replacement that keeps a file's line ends and byte order mark.

use super::likeness::{line_like, spelt_out};
use super::page::BOM;
use super::{MAX_FILE_BYTES, Unfit};

const SHOWN_BYTES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edited {
    pub text: String,
    pub count: usize,
}

/// Replaces every occurrence of `old`, in which LF and CRLF match either. The new lines end as
/// the line at the match does.
pub fn edit(file: &str, old: &str, new: &str) -> Result<Edited, Unfit> {
    let plain = |text: &str| text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n");
    let (searched, old, new) = (plain(file), plain(old), plain(new));
    if old.is_empty() {
        return Err(Unfit::NothingToReplace);
    }
    let (bom, body) = file.split_at(if file.starts_with(BOM) { BOM.len_utf8() } else { 0 });
    let new_with_crlf = new.replace('\n', "\r\n");
    let mut text = String::from(bom);
    let mut cursor = Cursor { body, at: 0, searched_at: 0, line_end: 0, crlf: false };
    let mut count = 0;
    for (start, _) in searched.match_indices(&old) {
        text += cursor.advance_to(start);
        text += if cursor.line_ends_with_crlf() { &new_with_crlf } else { &new };
        cursor.advance_to(start + old.len());
        count += 1;
        if text.len() + (body.len() - cursor.at) > MAX_FILE_BYTES {
            return Err(Unfit::WouldBeTooLong);
        }
    }
    if count == 0 {
        let like = line_like(&searched, &old);
        let shown = |line: &str| spelt_out(&line[..line.floor_char_boundary(SHOWN_BYTES)]);
        return Err(like
            .map_or(Unfit::NoMatch, |(line, text)| Unfit::OnlyAlike { line, text: shown(text) }));
    }
    if old == new {
        return Err(Unfit::NoChange);
    }
    Ok(Edited { text: text + &body[cursor.at..], count })
}

/// A position both in the file and in its copy that has only LF.
struct Cursor<'a> {
    body: &'a str,
    at: usize,
    searched_at: usize,
    /// Just past the line that `crlf` is about.
    line_end: usize,
    crlf: bool,
}

impl<'a> Cursor<'a> {
    /// Gives the text that was passed.
    fn advance_to(&mut self, searched_at: usize) -> &'a str {
        let from = self.at;
        for _ in self.searched_at..searched_at {
            self.at += if self.body.as_bytes()[self.at..].starts_with(b"\r\n") { 2 } else { 1 };
        }
        self.searched_at = searched_at;
        &self.body[from..self.at]
    }

    /// A last line with no end counts as ending like the one before.
    fn line_ends_with_crlf(&mut self) -> bool {
        if self.at >= self.line_end {
            let next = self.body[self.at..].find('\n').map(|ahead| self.at + ahead);
            self.line_end = next.map_or(usize::MAX, |newline| newline + 1);
            let newline = next.or_else(|| self.body.rfind('\n'));
            self.crlf = newline.is_some_and(|newline| self.body[..newline].ends_with('\r'));
        }
        self.crlf
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_the_mark_are_kept() {
        for (file, old, new, expected, count) in [
            ("a b a", "a", "é", "é b é", 2),
            ("\u{feff}a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "\u{feff}x\r\ny\r\nz\r\nc\r\n", 1),
            ("\u{feff}a\n", "\u{feff}a", "\u{feff}b", "\u{feff}b\n", 1),
            ("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n", 1),
            ("k\r\nk\nk\r\nk", "k", "1\n2", "1\r\n2\r\n1\n2\n1\r\n2\r\n1\r\n2", 4),
            ("你\r\nb\r\n", "\nb", "", "你\r\n", 1),
            ("a\r\r\nb", "b", "c", "a\r\r\nc", 1),
        ] {
            assert_eq!(edit(file, old, new), Ok(Edited { text: expected.into(), count }));
        }
    }

    #[test]
    fn no_match_and_runaway_growth_are_errors() {
        assert_eq!(edit("abc", "x", "y"), Err(Unfit::NoMatch));
        assert_eq!(edit("abc", "", "y"), Err(Unfit::NothingToReplace));
        let big = "a".repeat(1 << 16);
        assert_eq!(edit(&big, "a", &big), Err(Unfit::WouldBeTooLong));
    }
}
