//! The text of a result: a line of pairs, then notes, then rows.

use super::{Frame, Listing, line, windows};
use crate::backend::{InputEffect, WindowKind};
use std::fmt::{self, Display};

const CUT: &str = "\n… cut at computer.max_output_bytes";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pairs: Vec<String>,
    /// They follow `effect`, which is known last.
    late_pairs: Vec<String>,
    notes: Vec<String>,
    rows: Vec<String>,
}

impl Report {
    pub fn of_frame(frame: &Frame) -> Self {
        let mut report = Self::default();
        report.pair("frame_id", &frame.id);
        report.pairs.extend(frame.view.window.as_ref().map(windows::label));
        if frame.view.window.as_ref().is_some_and(|window| window.kind == WindowKind::Dialog) {
            report.pair("dialog", true);
        }
        if let Some(picture) = frame.picture {
            report.pair("image", format_args!("{}x{}", picture.width, picture.height));
        }
        report
    }

    /// `value` is ours, or quoted.
    pub fn pair(&mut self, key: &str, value: impl Display) {
        self.pairs.push(format!("{key}={value}"));
    }

    /// A pair that ends the first line.
    pub fn last_pair(&mut self, key: &str, value: impl Display) {
        self.late_pairs.push(format!("{key}={value}"));
    }

    pub fn effect(&mut self, effect: InputEffect) {
        let word = match effect {
            InputEffect::Changed => "changed",
            InputEffect::Unchanged => "unchanged",
            InputEffect::Unknown => "unknown",
        };
        self.pair("effect", word);
    }

    pub fn note(&mut self, text: &str) {
        self.notes.push(format!("note: {}", line(text, 600)));
    }

    pub fn rows(&mut self, rows: Vec<String>) {
        self.rows.extend(rows);
    }

    pub fn listing(&mut self, Listing { rows, is_diff, trimmed }: Listing) {
        if is_diff {
            self.last_pair("tree", if rows.is_empty() { "same" } else { "diff" });
        }
        if trimmed > 0 {
            self.last_pair("trimmed", trimmed);
            self.note(&format!(
                "{trimmed} rows were trimmed; find them with `elements` and a query"
            ));
        }
        self.rows(rows);
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&[&self.pairs[..], &self.late_pairs[..]].concat().join(" "))?;
        self.notes.iter().chain(&self.rows).try_for_each(|line| write!(f, "\n{line}"))
    }
}

/// Cuts text to `limit` bytes and says so. A first line of pairs is worth more than the saying.
pub fn clamp(text: &mut String, limit: usize) {
    if text.len() <= limit {
        return;
    }
    let room = limit.saturating_sub(CUT.len());
    if room < CUT.len() {
        return text.truncate(text.floor_char_boundary(limit));
    }
    text.truncate(text.floor_char_boundary(room));
    text.push_str(CUT);
}
