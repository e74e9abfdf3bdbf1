//! The few marks of Markdown that a document's text is given.

/// Longer text is parted, so that every passage fits in a result.
const LONGEST_PASSAGE: usize = 4000;

pub fn row<'a>(cells: impl IntoIterator<Item = &'a str>) -> String {
    let cell = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ").replace('|', "\\|");
    format!("| {} |", Vec::from_iter(cells.into_iter().map(cell)).join(" | "))
}

/// The line below a table's first row.
pub fn rule(columns: usize) -> String {
    format!("|{}", "-|".repeat(columns))
}

pub fn heading(level: u32) -> String {
    format!("{} ", "#".repeat(level.clamp(1, 6) as usize))
}

/// It is parted after a line or a word where there is one, and nothing is left out.
pub fn in_pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = &text[..text.floor_char_boundary(LONGEST_PASSAGE)];
        let end = most.rfind('\n').or(most.rfind(' ')).filter(|_| most.len() < text.len());
        let (piece, rest) = text.split_at(end.map_or(most.len(), |at| at + 1));
        text = rest;
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_cannot_end_its_row_or_add_a_column() {
        assert_eq!(row(["a|b", "two\nlines", ""]), "| a\\|b | two lines |  |");
    }

    #[test]
    fn long_text_is_parted_with_nothing_lost() {
        for text in ["é".repeat(9000), "a word ".repeat(2000), "line\n".repeat(3000)] {
            let pieces = Vec::from_iter(in_pieces(&text));
            assert!(pieces.iter().all(|piece| piece.len() <= LONGEST_PASSAGE));
            assert_eq!(pieces.concat(), text);
        }
    }
}
