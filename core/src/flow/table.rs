//! The rows of a CSV file, as values for a flow's parameters.

use crate::text::one_line;
use csv::{ReaderBuilder, StringRecord};
use std::fmt;

pub const MAX_TABLE_BYTES: usize = 8 << 20;
const MAX_ROWS: usize = 10_000;
/// How far down the header may be, below a title.
const LINES_SEARCHED: usize = 20;
const DELIMITERS: [u8; 3] = *b",;\t";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableError {
    TooLarge,
    NotUtf8,
    /// With the columns that were looked for.
    NoHeader(String),
    Twice(String),
    Spaced,
    Width {
        row: usize,
        cells: usize,
        columns: usize,
    },
    OpenQuote {
        row: usize,
    },
    RowCount(usize),
}

/// Each row's cells, in the order of `names`. Rows with nothing in them do not count.
pub(super) fn rows(file: &[u8], names: &[&str]) -> Result<Vec<Vec<String>>, TableError> {
    if file.len() > MAX_TABLE_BYTES {
        return Err(TableError::TooLarge);
    }
    let text =
        str::from_utf8(file).ok().filter(|it| !it.contains('\0')).ok_or(TableError::NotUtf8)?;
    let is = |cell: &str, name: &str| cell.trim().to_lowercase() == name.to_lowercase();
    let is_header =
        |line: &StringRecord| names.iter().all(|name| line.iter().any(|it| is(it, name)));
    let header_by = |delimiter: u8| {
        let mut lines = lines(text, delimiter);
        let header = lines.by_ref().take(LINES_SEARCHED).find(is_header)?;
        Some((header, lines))
    };
    let found =
        DELIMITERS.into_iter().filter_map(header_by).min_by_key(|(it, _)| usize::MAX - it.len());
    let (header, lines) = found.ok_or_else(|| TableError::NoHeader(names.join(", ")))?;
    if header.len() > 1 && header.iter().skip(1).all(|heading| heading.starts_with(' ')) {
        return Err(TableError::Spaced);
    }
    let column = |name: &&str| {
        let mut places = header.iter().enumerate().filter(|(_, cell)| is(cell, name));
        places
            .next()
            .filter(|_| places.next().is_none())
            .map(|(at, _)| at)
            .ok_or(TableError::Twice(name.to_string()))
    };
    let columns = names.iter().map(column).collect::<Result<Vec<_>, _>>()?;
    let mut rows = Vec::new();
    for (row, line) in (1..).zip(lines.filter(|line| line.iter().any(|it| !it.trim().is_empty()))) {
        // A comma that is not in quotes shifts every cell after it.
        let is_too_wide = line.iter().skip(header.len()).any(|it| !it.trim().is_empty());
        let cells = columns.iter().map(|at| line.get(*at).map(|it| it.replace("\r\n", "\n")));
        let width = TableError::Width { row, cells: line.len(), columns: header.len() };
        rows.push(cells.collect::<Option<Vec<_>>>().filter(|_| !is_too_wide).ok_or(width)?);
        // The reader takes the rest of the file for the cell whose quote is not closed.
        let rest = line.position().map_or("", |at| &text[at.byte() as usize..]);
        let last = line.iter().next_back().filter(|cell| cell.contains('\n'));
        if last.is_some_and(|cell| rest.ends_with(&format!("\"{cell}"))) {
            return Err(TableError::OpenQuote { row });
        }
    }
    if (1..=MAX_ROWS).contains(&rows.len()) {
        Ok(rows)
    } else {
        Err(TableError::RowCount(rows.len()))
    }
}

fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok)
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => {
                write!(f, "the table is over {} MiB; split it", MAX_TABLE_BYTES >> 20)
            }
            Self::NotUtf8 => f.write_str("the table is not UTF-8 text; save it as \"CSV UTF-8\""),
            Self::NoHeader(names) => write!(
                f,
                "none of the table's first {LINES_SEARCHED} lines has the headings {}; add them, or \
                 give a value as name=value",
                one_line(names, 300)
            ),
            Self::Twice(name) => write!(f, "the table has two columns called {name}; rename one"),
            Self::Spaced => f.write_str(
                "the table has a space after each separator, which would be entered; remove those",
            ),
            Self::Width { row, cells, columns } => write!(
                f,
                "row {row} has {cells} cells, and the header {columns}; put quotes around a cell \
                 that holds the separator"
            ),
            Self::OpenQuote { row } => {
                write!(f, "row {row} has a quote that is not closed; close it")
            }
            Self::RowCount(count) => {
                write!(f, "a table has 1 to {MAX_ROWS} rows below its header, not {count}")
            }
        }
    }
}
