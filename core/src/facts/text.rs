//! The text of a desktop call's result: an error, a line of pairs, notes, then rows.

use super::{Count, EffectSeen, ErrorFacts, Facts, ImageSize, StepsDone, TreeDiff, Until};
use crate::computer::Quoted;
use std::fmt::{self, Display, Write};

const CUT: &str = "\n… cut at computer.max_output_bytes";

impl Facts {
    /// The text, within `limit` bytes. Rows that it has no room for are dropped from the facts too.
    pub fn render(&mut self, limit: usize) -> String {
        let head = self.head();
        let mut text = head.clone() + &self.rows_text();
        if text.len() > limit {
            let kept = clamp(&mut text, limit);
            self.keep_rows(kept.saturating_sub(head.len()));
        }
        text
    }

    /// The end of the text: each row, after a newline.
    pub fn rows_text(&self) -> String {
        let mut text = String::new();
        self.write_rows(&mut text);
        text
    }

    pub(crate) fn write_rows(&self, text: &mut String) {
        let mut add = |separator: char, row: &dyn Display| _ = write!(text, "{separator}{row}");
        self.apps.iter().for_each(|row| add('\n', row));
        self.windows.iter().for_each(|row| add('\n', row));
        self.elements.iter().for_each(|row| add(row.separator(), row));
        self.output.iter().for_each(|row| add('\n', row));
        self.text.iter().for_each(|line| add('\n', &quotation(line)));
        self.next_offset.iter().for_each(|offset| add('\n', &continuation(offset)));
    }

    fn head(&self) -> String {
        let mut lines = Vec::from_iter(self.error.as_ref().map(ErrorFacts::to_string));
        lines.extend(Some(self.pairs()).filter(|pairs| !pairs.is_empty()));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.join("\n")
    }

    fn pairs(&self) -> String {
        let pairs = [
            self.tool.as_ref().map(|tool| format!("tool={}", Quoted(tool))),
            self.frame_id.as_ref().map(|id| format!("frame_id={id}")),
            self.window.as_ref().map(ToString::to_string),
            self.dialog.then(|| "dialog=true".into()),
            self.image.map(|ImageSize { width, height }| format!("image={width}x{height}")),
            self.active.as_ref().map(|app| format!("active={}", Quoted(app))),
            self.count.map(|count| match count {
                Count::Apps(count) => format!("apps={count}"),
                Count::Windows(count) => format!("windows={count}"),
                Count::Elements(count) => format!("elements={count}"),
                Count::Tools(count) => format!("tools={count}"),
                Count::Passages(count) => format!("passages={count}"),
            }),
            self.step.map(|step| format!("step={step}")),
            self.waited_ms.map(|time| format!("waited_ms={time}")),
            self.effect.map(|effect| match effect {
                EffectSeen::Changed => "effect=changed".into(),
                EffectSeen::Unchanged => "effect=unchanged".into(),
                EffectSeen::Unknown => "effect=unknown".into(),
            }),
            self.busy.then(|| "busy=true".into()),
            self.steps.map(|StepsDone { done, total }| format!("steps={done}/{total}")),
            self.launched.map(|launched| format!("launched={launched}")),
            self.tree.map(|tree| match tree {
                TreeDiff::Same => "tree=same".into(),
                TreeDiff::Diff => "tree=diff".into(),
            }),
            (self.trimmed > 0).then(|| format!("trimmed={}", self.trimmed)),
            self.until.map(|until| match until {
                Until::Found => "until=found".into(),
                Until::Missing => "until=missing".into(),
            }),
        ];
        pairs.into_iter().flatten().collect::<Vec<String>>().join(" ")
    }

    /// Keeps the rows whose lines are within the first `bytes` of [`Facts::rows_text`].
    fn keep_rows(&mut self, bytes: usize) {
        let mut end = 0;
        let mut fits = |row: &dyn Display| {
            end += 1 + row.to_string().len();
            end <= bytes
        };
        self.apps.retain(|row| fits(row));
        self.windows.retain(|row| fits(row));
        self.elements.retain(|row| fits(row));
        self.output.retain(|row| fits(row));
        self.text.retain(|line| fits(&quotation(line)));
        self.next_offset.take_if(|offset| !fits(&continuation(offset)));
        self.cut = true;
    }
}

/// A line of a document is marked as quoted, so that it cannot pass for a row or a note.
fn quotation(line: &str) -> String {
    if line.is_empty() { ">".into() } else { format!("> {line}") }
}

fn continuation(offset: &u64) -> String {
    format!("next offset={offset}")
}

/// Cuts text to `limit` bytes and says so. A first line of pairs is worth more than the saying.
/// Gives the number of bytes that were kept.
fn clamp(text: &mut String, limit: usize) -> usize {
    let says_so = limit >= 2 * CUT.len();
    let kept = text.floor_char_boundary(if says_so { limit - CUT.len() } else { limit });
    text.truncate(kept);
    text.extend(says_so.then_some(CUT));
    kept
}

impl Display for ErrorFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, action_sent, retry, message } = self;
        write!(f, "error code={code} action_sent={action_sent} retry={retry}: {message}")
    }
}
