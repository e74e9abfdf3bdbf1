//! As much of a long text as a card keeps, and as much of that as it shows.

use crate::tui::theme::DIM;
use crate::tui::words;
use crate::tui::wrap::Lines;

use ratatui::text::Span;

const KEPT_BYTES: usize = 4096;

/// The end of a text that matters more.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Start,
    Finish,
}

pub fn keep(text: &str, end: End) -> String {
    let text = text.trim_end();
    if text.len() <= KEPT_BYTES {
        return text.into();
    }
    // Whole lines where there are any, so that a secret which is learnt later is not cut in two.
    match end {
        End::Start => {
            let start = &text[..text.floor_char_boundary(KEPT_BYTES)];
            let start = start.rsplit_once('\n').map_or(start, |(lines, _)| lines);
            format!("{start}\n… the rest is in `agent replay`")
        }
        End::Finish => format!("… the start is in `agent replay`\n{}", tail(text)),
    }
}

/// The last lines of a text that may go on.
pub fn tail(text: &str) -> &str {
    match text.len().checked_sub(KEPT_BYTES) {
        None => text,
        Some(start) => {
            let tail = &text[text.ceil_char_boundary(start)..];
            tail.split_once('\n')
                .filter(|(_, rest)| !rest.is_empty())
                .map_or(tail, |(_, rest)| rest)
        }
    }
}

/// At most `limit` rows from one end, and a row that counts the others.
pub fn fold(mut rows: Lines, limit: usize, end: End) -> Lines {
    let hidden = rows.len().saturating_sub(limit);
    if hidden > 1 {
        let count = format!("… {} (Ctrl+O)", words::count(hidden as u64, "more line"));
        let range = if end == End::Start { limit..rows.len() } else { 0..hidden };
        rows.splice(range, [Span::styled(count, DIM).into()]);
    }
    rows
}
