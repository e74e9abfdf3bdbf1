//! A cell's address, such as `C280`. Columns and rows are counted from 0.

pub fn letters(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.into(),
        before => format!("{}{last}", letters(before - 1)),
    }
}

/// The column and the row.
pub fn parse(address: &str) -> Option<(u32, u32)> {
    let digits = address.trim_start_matches(|it: char| it.is_ascii_alphabetic());
    let letters = address[..address.len() - digits.len()].to_ascii_uppercase();
    if !(1..=3).contains(&letters.len()) || !digits.starts_with(|it: char| matches!(it, '1'..='9'))
    {
        return None;
    }
    let column = letters.bytes().fold(0, |sum, letter| 26 * sum + u32::from(letter - b'A') + 1);
    Some((column - 1, digits.parse::<u32>().ok()? - 1)).filter(|(column, _)| *column < 16_384)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_reads_back_and_a_name_is_no_address() {
        for column in 0..16_384 {
            assert_eq!(parse(&format!("{}7", letters(column))), Some((column, 6)));
        }
        assert_eq!([0, 25, 26, 701, 702].map(letters), ["A", "Z", "AA", "ZZ", "AAA"]);
        for name in ["", "A", "7", "A0", "A07", "Save1", "ZZZ1", "A1 ", "é1", "12 pt"] {
            assert_eq!(parse(name), None, "{name}");
        }
    }
}
