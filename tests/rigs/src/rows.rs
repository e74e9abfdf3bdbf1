//! The rows of a tree, as a model reads them in a result's text.

/// Each row that has an index and has not gone, with what follows that. A line can have several.
pub fn of(text: &str) -> Vec<(u32, &str)> {
    let is_a_tree = |line: &&str| line.trim_start_matches(['+', '~', ' ']).starts_with('[');
    let row = |piece| {
        let (index, rest) = str::split_once(piece, ']')?;
        Some((index.parse().ok()?, rest.trim_matches([' ', '|'])))
    };
    let pieces = |line| {
        let (mut is_quoted, mut is_escaped) = (false, false);
        str::split(line, move |it: char| {
            is_quoted ^= it == '"' && !is_escaped;
            is_escaped = it == '\\' && !is_escaped;
            it == '[' && !is_quoted
        })
    };
    text.lines().filter(is_a_tree).flat_map(pieces).filter_map(row).collect()
}
