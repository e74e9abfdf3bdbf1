//! Names and texts that look the same to a reader, and are not.

use unicode_normalization::UnicodeNormalization;

/// How a path starts when it was written for a shell or a browser.
const FOREIGN_STARTS: [(&str, &str); 5] = [
    ("file:", "it is an address; give the path alone"),
    ("$", "variables are not expanded; give the path itself"),
    ("%", "variables are not expanded; give the path itself"),
    ("\"", "its quotes would be part of the name; leave them out"),
    ("'", "its quotes would be part of the name; leave them out"),
];

/// Equal for texts that differ only in blanks, in how accents are stored, or in the shape of quotes
/// and dashes.
pub fn likeness(text: &str) -> String {
    let plain = text.nfkd().filter_map(|it| match it {
        '\u{200b}' | '\u{feff}' | '\u{ad}' => None,
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '‐' | '–' | '—' | '−' => Some('-'),
        it => Some(it),
    });
    Vec::from_iter(String::from_iter(plain).split_whitespace()).join(" ")
}

/// A JSON string in which nothing is hidden.
pub fn spelt_out(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", String::from_iter(text.encode_utf16().map(unit)))
}

/// Why nothing has this path, if that lies in how it is written. `./` before it takes it as it is.
pub fn misspelling(path: &str) -> Option<&'static str> {
    let first = path.split('/').next().unwrap_or_default();
    let is_whole = path.starts_with("file:") || path.contains('/') || path.ends_with(['"', '\'']);
    match FOREIGN_STARTS.iter().find(|(start, _)| path.starts_with(start) && is_whole) {
        _ if path.starts_with("./") => None,
        Some((_, why)) => Some(why),
        None if first.starts_with('~') && first != "~" && first != path => {
            Some("only ~/ stands for a home; give the whole path")
        }
        None if path.trim() != path || path.contains(char::is_control) => {
            Some("it has a blank at an end, or a line break; leave that out")
        }
        None if path.contains('\\') && !cfg!(windows) => {
            Some("a backslash would be part of the name; use / between folders, and no escapes")
        }
        None => None,
    }
}

/// The number of the first line from which `file` is like `wanted`, and that line.
pub(super) fn line_like<'a>(file: &'a str, wanted: &str) -> Option<(usize, &'a str)> {
    let fold = |text: &str| Vec::from_iter(text.lines().map(likeness)).join("\n");
    let (folded, wanted) = (fold(file), fold(wanted));
    let at = folded.find(wanted.trim()).filter(|_| !wanted.trim().is_empty())?;
    let before = folded[..at].matches('\n').count();
    Some((before + 1, file.lines().nth(before)?))
}
