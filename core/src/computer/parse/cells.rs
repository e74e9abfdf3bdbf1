//! A range of cells, as a spreadsheet writes it.

use crate::backend::CellRange;

/// `C7`, `A1:D200`, whole columns as `A:D`, or whole rows as `2:10`.
pub(super) fn range(text: &str) -> Option<CellRange> {
    let text = text.replace('$', "").to_ascii_uppercase();
    let (first, last) = text.split_once(':').unwrap_or((&text, &text));
    let (first, last) = (corner(first.trim())?, corner(last.trim())?);
    let (left, right) = span(first.0, last.0)?;
    let (top, bottom) = span(first.1, last.1)?;
    Some(CellRange { left, top, right, bottom })
}

fn span(one: Option<u32>, other: Option<u32>) -> Option<(u32, u32)> {
    match (one, other) {
        (Some(one), Some(other)) => Some((one.min(other), one.max(other))),
        (None, None) => Some((0, u32::MAX)),
        _ => None,
    }
}

/// The column and the row, of which one may be left out.
fn corner(text: &str) -> Option<(Option<u32>, Option<u32>)> {
    let digits = text.trim_start_matches(|it: char| it.is_ascii_uppercase());
    let letters = &text[..text.len() - digits.len()];
    if text.is_empty() || letters.len() > 3 || !digits.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let column = letters.bytes().fold(0, |sum, letter| 26 * sum + u32::from(letter - b'A') + 1);
    let row = match digits {
        "" => None,
        digits => Some(digits.parse::<u32>().ok()?.checked_sub(1)?),
    };
    Some((column.checked_sub(1), row))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_as_people_write_it() {
        let read = |text| range(text).map(|it| [it.left, it.top, it.right, it.bottom]);
        assert_eq!(read("A1:D200"), Some([0, 0, 3, 199]));
        assert_eq!(read("$aa$7 : b2"), Some([1, 1, 26, 6]));
        assert_eq!(read("C280"), Some([2, 279, 2, 279]));
        assert_eq!(read("B:C"), Some([1, 0, 2, u32::MAX]));
        assert_eq!(read("2:3"), Some([0, 1, u32::MAX, 2]));
        for text in ["", ":", "A0", "A1:D", "Sheet1.A1", "AAAA1", "A99999999999", "É1", "A+1"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
