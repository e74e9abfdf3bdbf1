//! Markdown as rows. Any prefix of a document renders, so a reply can be shown as it streams.

use super::theme::{ACCENT, DIM, PLAIN, STRONG};
use super::wrap::{Lines, wrap};
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::mem::{replace, take};

type Inline = Vec<Span<'static>>;

/// Quotes and lists nested deeper than this are indented no further.
const DEEPEST_MARGIN: usize = 8;

pub fn render(source: &str, width: usize) -> Lines {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut page = Page { width, ..Page::default() };
    Parser::new_ext(source, options).for_each(|event| page.event(event));
    page.flush();
    page.lines
}

#[derive(Default)]
struct Page {
    width: usize,
    lines: Lines,
    inline: Inline,
    styles: Vec<Style>,
    margins: Vec<Margin>,
    /// The next number of each open list, or None for bullets.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    columns: Vec<Alignment>,
    table: Vec<Vec<Inline>>,
    blank_due: bool,
}

/// What starts the next row of a block, and each row after that.
struct Margin {
    next: Span<'static>,
    rest: Span<'static>,
}

impl Page {
    fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.text(&text, PLAIN);
            }
            Event::Code(text) => self.text(&text, ACCENT),
            // Models break a line where they mean one.
            Event::SoftBreak | Event::HardBreak => self.text("\n", PLAIN),
            Event::TaskListMarker(done) => self.text(if done { "[x] " } else { "[ ] " }, DIM),
            Event::Rule => {
                self.open_block();
                self.text(&"─".repeat(self.room().min(40)), DIM);
                self.close_block();
            }
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.open_block(),
            Tag::Heading { .. } => {
                self.open_block();
                self.push_style(ACCENT.bold());
            }
            Tag::BlockQuote(_) => self.open_margin("▌ "),
            Tag::CodeBlock(_) => self.open_margin("│ "),
            Tag::List(first) => {
                self.open_block();
                self.lists.push(first);
            }
            Tag::Item => {
                self.open_block();
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", replace(number, *number + 1)),
                    _ => "• ".to_owned(),
                };
                let rest = " ".repeat(marker.chars().count()).into();
                self.margins.push(Margin { next: Span::styled(marker, DIM), rest });
            }
            Tag::Table(columns) => {
                self.open_block();
                self.columns = columns;
            }
            Tag::TableHead => {
                self.table.push(Vec::new());
                self.push_style(STRONG);
            }
            Tag::TableRow => self.table.push(Vec::new()),
            Tag::Emphasis => self.push_style(PLAIN.italic()),
            Tag::Strong => self.push_style(STRONG),
            Tag::Strikethrough => self.push_style(PLAIN.crossed_out()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push(dest_url.into_string());
                self.push_style(PLAIN.underlined());
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.close_block(),
            TagEnd::Heading(_) => {
                self.styles.pop();
                self.close_block();
            }
            TagEnd::BlockQuote(_) | TagEnd::CodeBlock => {
                self.close_block();
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.blank_due |= self.lists.is_empty();
            }
            TagEnd::Item => {
                self.flush();
                // An empty item still shows its marker: "42." is a list of one.
                if self.margins.last().is_some_and(|margin| margin.next != margin.rest) {
                    self.emit(Line::default());
                }
                self.margins.pop();
            }
            TagEnd::TableCell => {
                if let Some(row) = self.table.last_mut() {
                    row.push(take(&mut self.inline));
                }
            }
            TagEnd::Table => {
                let rows = table(&take(&mut self.table), &self.columns, self.room());
                rows.into_iter().for_each(|row| self.emit(row));
                self.close_block();
            }
            TagEnd::TableHead | TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {
                self.styles.pop();
            }
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                // The address always shows, so that a label cannot hide where it leads.
                let address = self.links.pop().unwrap_or_default();
                if self.inline.last().is_none_or(|label| label.content != address) {
                    self.text(&format!(" ({address})"), DIM);
                }
            }
            _ => {}
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn push_style(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    fn text(&mut self, text: &str, style: Style) {
        self.inline.push(Span::styled(text.to_owned(), self.style().patch(style)));
    }

    fn room(&self) -> usize {
        let margins = self.margins.iter().take(DEEPEST_MARGIN);
        self.width.saturating_sub(margins.map(|margin| margin.rest.width()).sum())
    }

    fn open_block(&mut self) {
        self.flush();
        if take(&mut self.blank_due) {
            let margins = self.margins.iter().take(DEEPEST_MARGIN);
            self.lines.push(margins.map(|margin| margin.rest.clone()).collect());
        }
    }

    fn open_margin(&mut self, bar: &'static str) {
        self.open_block();
        self.margins.push(Margin { next: Span::styled(bar, DIM), rest: Span::styled(bar, DIM) });
    }

    fn close_block(&mut self) {
        self.flush();
        self.blank_due = true;
    }

    fn flush(&mut self) {
        let mut rows = wrap(&take(&mut self.inline), self.room());
        rows.pop_if(|row| row.width() == 0);
        rows.into_iter().for_each(|row| self.emit(row));
    }

    fn emit(&mut self, row: Line<'static>) {
        let margins = self.margins.iter_mut().take(DEEPEST_MARGIN);
        let margins = margins.map(|margin| replace(&mut margin.next, margin.rest.clone()));
        self.lines.push(margins.chain(row).collect());
    }
}

/// The first row is the head. Where the table is too wide, its widest columns wrap.
fn table(rows: &[Vec<Inline>], columns: &[Alignment], room: usize) -> Lines {
    const GAP: usize = 2;
    let natural = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.iter().map(Span::width).sum::<usize>()).max().unwrap_or(0)
    };
    let natural: Vec<_> = (0..columns.len()).map(natural).collect();
    let total = |cap: usize| natural.iter().map(|width| cap.min(*width) + GAP).sum::<usize>();
    let Some(cap) = (4..=room).rev().find(|cap| total(*cap) <= room + GAP) else {
        return rows
            .iter()
            .flat_map(|row| wrap(&row.join(&Span::styled(" | ", DIM)), room))
            .collect();
    };
    let widths: Vec<_> = natural.iter().map(|width| cap.min(*width)).collect();

    let mut lines = Lines::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| wrap(cell, *width)).collect();
        for at in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let mut line = Line::default();
            for ((cell, width), alignment) in cells.iter().zip(&widths).zip(columns) {
                let part = cell.get(at).cloned().unwrap_or_default();
                let spare = width.saturating_sub(part.width());
                let before = match alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                line.push_span(" ".repeat(before));
                line.extend(part);
                line.push_span(" ".repeat(spare - before + GAP));
            }
            lines.push(line);
        }
        if index == 0 {
            let rules: Vec<_> = widths.iter().map(|width| "─".repeat(*width)).collect();
            lines.push(Span::styled(rules.join(&" ".repeat(GAP)), DIM).into());
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(source: &str, width: usize) -> String {
        let rows =
            render(source, width).into_iter().map(|row| row.to_string().trim_end().to_owned());
        rows.collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn blocks_keep_their_shape() {
        for (source, shown) in [
            (
                "1. one two three\n   - inner\n2. b\n\nend",
                "1. one two\n   three\n   • inner\n2. b\n\nend",
            ),
            ("> a\n>\n> b", "▌ a\n▌\n▌ b"),
            ("```\n a\n\nb", "│  a\n│\n│ b"),
            ("|a|b|\n|-|-:|\n|天|100|", "a     b\n──  ───\n天  100"),
            ("[x](y) <b>", "x (y) <b>"),
            ("42.", "42."),
        ] {
            assert_eq!(text(source, 12), shown);
        }
    }

    #[test]
    fn an_entity_cannot_spell_an_escape() {
        assert_eq!(text("&#27;[2J", 20), "␛[2J");
    }

    #[test]
    fn deep_nesting_stays_inside_the_row() {
        assert_eq!(text(&format!("{} deep", ">".repeat(10_000)), 30), "▌ ".repeat(8) + "deep");
    }
}
