//! Fits styled text to a width. All outside text reaches the screen through here, made inert.

use agent_core::text::inert;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::mem::take;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub type Lines = Vec<Line<'static>>;

const TAB: &str = "    ";

/// Breaks at newlines, then between words, then inside a word that is wider than a row.
pub fn wrap(spans: &[Span], width: usize) -> Lines {
    let texts: Vec<_> = spans.iter().map(|span| inert(&span.content).replace('\t', TAB)).collect();
    let mut rows = Rows { width: width.max(2), ..Rows::default() };
    for (text, span) in texts.iter().zip(spans) {
        text.graphemes(true).for_each(|grapheme| rows.push(grapheme, span.style));
    }
    rows.end_row(rows.row.len());
    rows.done
}

pub fn wrap_text(text: &str, style: Style, width: usize) -> Lines {
    wrap(&[Span::styled(text, style)], width)
}

/// Wraps after `marker`, with later rows indented to match.
pub fn hang(marker: Span<'static>, spans: &[Span], width: usize) -> Lines {
    let indent = Span::raw(" ".repeat(marker.width()));
    let mut lines = wrap(spans, width.saturating_sub(marker.width()));
    for (row, line) in lines.iter_mut().enumerate() {
        line.spans.insert(0, if row == 0 { marker.clone() } else { indent.clone() });
    }
    lines
}

/// One row, cut with an ellipsis if it is too wide.
pub fn fit(spans: &[Span], width: usize) -> Line<'static> {
    let texts: Vec<_> =
        spans.iter().map(|span| inert(&span.content).replace(['\n', '\t'], " ")).collect();
    let cut = texts.iter().map(|text| text.width()).sum::<usize>() > width;
    let room = width.saturating_sub(usize::from(cut));
    let mut used = 0;
    let mut cells: Vec<_> = (texts.iter().zip(spans))
        .flat_map(|(text, span)| text.graphemes(true).map(|grapheme| (grapheme, span.style)))
        .take_while(|(grapheme, _)| {
            used += grapheme.width();
            used <= room
        })
        .collect();
    if cut && width > 0 {
        cells.push(("…", cells.last().map(|(_, style)| *style).unwrap_or_default()));
    }
    joined(&cells)
}

/// One row with `right` at its end. In a narrow row only `left` shows.
pub fn spread(left: &[Span], right: &[Span], width: usize) -> Line<'static> {
    let right = fit(right, width);
    if right.width() == 0 || right.width() * 2 > width {
        return fit(left, width);
    }
    let mut line = fit(left, (width - right.width()).saturating_sub(2));
    line.push_span(" ".repeat(width - line.width() - right.width()));
    line.extend(right);
    line
}

/// Labels in a column of their own, and values that wrap beside them.
pub fn labelled(rows: &[(&str, &str)], labels: Style, values: Style, width: usize) -> Lines {
    let column = rows.iter().map(|(label, _)| label.width() + 2).max().unwrap_or(0);
    let row = |&(label, value): &(&str, &str)| {
        let value = [Span::styled(value, values)];
        if column * 2 > width {
            [wrap_text(label, labels, width), hang("  ".into(), &value, width)].concat()
        } else {
            hang(Span::styled(format!("{label:column$}"), labels), &value, width)
        }
    };
    rows.iter().flat_map(row).collect()
}

#[derive(Default)]
struct Rows<'a> {
    width: usize,
    done: Lines,
    row: Vec<(&'a str, Style)>,
    used: usize,
    /// The last place in the row where it may break, or zero.
    gap: usize,
}

impl<'a> Rows<'a> {
    fn push(&mut self, grapheme: &'a str, style: Style) {
        if grapheme == "\n" {
            return self.end_row(self.row.len());
        }
        let width = grapheme.width();
        // A blank that overflows is dropped when its row ends.
        while grapheme != " " && self.used + width > self.width && !self.row.is_empty() {
            self.end_row(if self.gap > 0 && width < 2 { self.gap } else { self.row.len() });
        }
        self.row.push((grapheme, style));
        self.used += width;
        // Scripts with wide characters have no blanks, and break anywhere.
        if grapheme == " " || width > 1 {
            self.gap = self.row.len();
        }
    }

    fn end_row(&mut self, length: usize) {
        let mut row = take(&mut self.row);
        self.row = row.split_off(length);
        while row.pop_if(|(grapheme, _)| *grapheme == " ").is_some() {}
        self.done.push(joined(&row));
        self.used = self.row.iter().map(|(grapheme, _)| grapheme.width()).sum();
        self.gap = 0;
    }
}

fn joined(cells: &[(&str, Style)]) -> Line<'static> {
    let span = |run: &[(&str, Style)]| {
        Span::styled(run.iter().map(|(grapheme, _)| *grapheme).collect::<String>(), run[0].1)
    };
    cells.chunk_by(|a, b| a.1 == b.1).map(span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, width: usize) -> Vec<String> {
        wrap(&[text.into()], width).iter().map(Line::to_string).collect()
    }

    #[test]
    fn rows_break_between_words_and_inside_long_ones() {
        assert_eq!(rows("one two  three\n\n  x", 7), ["one two", "three", "", "  x"]);
        assert_eq!(rows("a abcdefgh", 4), ["a", "abcd", "efgh"]);
        assert_eq!(rows("ab 天气很好", 7), ["ab 天气", "很好"]);
    }

    #[test]
    fn no_row_is_too_wide_or_active_and_nothing_is_lost() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = ["a", "word", " ", "\n", "\t", "天", "e\u{301}", "👩‍💻", "\x1b[2J", "\rx"];
        let ink = |text: &str| text.split_whitespace().collect::<String>();
        for _ in 0..500 {
            let text: String = (0..30).filter_map(|_| random.choice(pieces)).collect();
            let width = random.usize(2..20);
            let rows = rows(&text, width);
            assert!(rows.iter().all(|row| row.width() <= width), "{rows:?} in {width}");
            assert_eq!(ink(&rows.concat()), ink(&inert(&text)));
            let line = spread(&[text.as_str().into()], &["12 ms".into()], width).to_string();
            assert!(line.width() <= width && !line.contains(char::is_control), "{line:?}");
        }
    }
}
