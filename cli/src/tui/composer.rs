//! The draft: editing, history, and hints for commands.

use super::command::{USAGES, Usage};
use super::theme::{ACCENT, DIM, PLAIN, SELECTED};
use super::wrap::{Lines, fit, wrap_text};
use agent_core::text::inert;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, Borders};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};
use std::collections::VecDeque;

/// More than any model's context holds.
const MAX_DRAFT_MIB: usize = 1;
const HISTORY: usize = 200;
const MARKER: &str = "› ";
const MARKER_WIDTH: u16 = 2;
/// The rules above and below the draft.
const RULES: u16 = 2;

pub struct Composer {
    editor: TextArea<'static>,
    /// Newest first.
    history: VecDeque<String>,
    /// The entry that is showing, and the draft that it displaced.
    recalled: Option<(usize, String)>,
    /// The hint that the arrows have moved to.
    chosen: Option<usize>,
    /// Names to complete after `/profile`.
    pub profiles: Vec<String>,
}

struct Hint {
    words: String,
    usage: Usage,
}

impl Default for Composer {
    fn default() -> Self {
        let editor = editor("");
        Self { editor, history: VecDeque::new(), recalled: None, chosen: None, profiles: vec![] }
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "Nothing was pasted: a draft holds at most {MAX_DRAFT_MIB} MiB. Save the text in a file, and \
     ask the model to read that."
)]
pub struct TooLong;

impl Composer {
    pub fn text(&self) -> String {
        self.editor.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.editor.is_empty()
    }

    pub fn set(&mut self, text: &str) {
        self.editor = editor(text);
        self.chosen = None;
    }

    /// Empties the draft. It stays in the history.
    pub fn take(&mut self) -> String {
        let text = self.text();
        self.remember(&text);
        self.set("");
        text
    }

    pub fn remember(&mut self, text: &str) {
        self.recalled = None;
        if !text.trim().is_empty() && self.history.front().is_none_or(|last| last != text) {
            self.history.push_front(text.to_owned());
            self.history.truncate(HISTORY);
        }
    }

    pub fn paste(&mut self, text: &str) -> Result<(), TooLong> {
        let draft: usize = self.editor.lines().iter().map(|line| line.len() + 1).sum();
        if draft + text.len() > MAX_DRAFT_MIB << 20 {
            return Err(TooLong);
        }
        // Terminals paste a line's end as a carriage return.
        self.editor.insert_str(inert(&text.replace("\r\n", "\n").replace('\r', "\n")));
        self.chosen = None;
        Ok(())
    }

    /// The line that Enter sends, unless it only completes a command or continues the draft.
    pub fn enter(&mut self) -> Option<String> {
        if let Some(hint) = self.chosen.and_then(|chosen| self.hints().into_iter().nth(chosen)) {
            self.complete(&hint);
            if hint.usage.arguments.starts_with(char::is_alphabetic) {
                return None;
            }
        }
        let cursor = self.editor.cursor();
        let line = &self.editor.lines()[cursor.0];
        if line.ends_with(" \\") && cursor.1 == line.chars().count() {
            self.editor.delete_char();
            self.editor.insert_newline();
            return None;
        }
        Some(self.take().trim_end().to_owned()).filter(|line| !line.is_empty())
    }

    pub fn key(&mut self, key: KeyEvent) {
        let control = key.modifiers == KeyModifiers::CONTROL;
        let chosen = self.chosen.take();
        // While going through the history, a command that turns up must not trap the arrows.
        let choices = if self.recalled.is_some() { 0 } else { self.hints().len() };
        match key.code {
            KeyCode::Up if choices > 1 => {
                self.chosen = Some((chosen.unwrap_or(0) + choices - 1) % choices);
            }
            KeyCode::Down if choices > 1 => {
                self.chosen = Some(chosen.map_or(0, |chosen| (chosen + 1) % choices));
            }
            KeyCode::Up => self.move_or_recall(CursorMove::Up, 1),
            KeyCode::Down => self.move_or_recall(CursorMove::Down, -1),
            KeyCode::Tab => {
                let text = self.text();
                let mut hints = self.hints().into_iter().skip(chosen.unwrap_or(0));
                if let Some(hint) = hints.find(|hint| !text.starts_with(&hint.words)) {
                    self.complete(&hint);
                }
            }
            KeyCode::Enter => self.editor.insert_newline(),
            KeyCode::Char('j') if control => self.editor.insert_newline(),
            KeyCode::Char('u') if control => _ = self.editor.delete_line_by_head(),
            KeyCode::Char('z') if control => _ = self.editor.undo(),
            // AltGr arrives as Ctrl and Alt on Windows.
            KeyCode::Char(c)
                if (key.modifiers - KeyModifiers::SHIFT).is_empty()
                    || key.modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT) =>
            {
                self.editor.insert_str(inert(c.encode_utf8(&mut [0; 4])));
            }
            _ => _ = self.editor.input(key),
        }
    }

    /// With its rules, and at most `limit`.
    pub fn height(&self, width: u16, limit: u16) -> u16 {
        let room = usize::from(text_width(width));
        let mut rows = 0;
        for line in self.editor.lines() {
            let start: String = line.chars().take(room * usize::from(limit)).collect();
            rows += wrap_text(&start, PLAIN, room).len();
            if rows >= limit.into() {
                break;
            }
        }
        (rows.min(limit.into()) as u16 + RULES).min(limit.max(1))
    }

    /// Gives the cursor's place.
    pub fn draw(&self, frame: &mut Frame, area: Rect, placeholder: &str) -> Position {
        let rules =
            if area.height > RULES { Borders::TOP | Borders::BOTTOM } else { Borders::NONE };
        let block = Block::new().borders(rules).border_style(DIM);
        let inner = block.inner(area);
        frame.render_widget(block, area);
        frame.render_widget(Span::styled(MARKER, ACCENT.bold()), inner);

        let x = inner.x + MARKER_WIDTH;
        let text = Rect { x, width: text_width(inner.width), ..inner }.intersection(inner);
        frame.render_widget(&self.editor, text);
        if self.is_empty() {
            frame.render_widget(fit(&[Span::styled(placeholder, DIM)], text.width.into()), text);
        }
        let cursor = self.editor.screen_cursor();
        let row = cursor.row.saturating_sub(self.editor.scroll_offset().0.into());
        let within = |at: usize, limit: u16| at.min(limit.into()) as u16;
        Position::new(x + within(cursor.col, text.width), text.y + within(row, text.height))
    }

    /// The commands that the draft could become, in at most `rows` rows.
    pub fn hint_rows(&self, width: usize, rows: usize) -> Lines {
        let hints = self.hints();
        let column = hints.iter().map(|hint| hint.words.len()).max().unwrap_or(0).max(16);
        let row = |(index, Hint { words, usage }): (usize, &Hint)| {
            let spans = [
                "  ".into(),
                Span::styled(words, if self.chosen == Some(index) { SELECTED } else { ACCENT }),
                " ".repeat(column + 2 - words.len()).into(),
                usage.summary.into(),
                Span::styled(format!("  {}", usage.arguments), DIM),
            ];
            fit(&spans, width)
        };
        let first = self.chosen.map_or(0, |chosen| (chosen + 1).saturating_sub(rows));
        hints.iter().enumerate().skip(first).take(rows).map(row).collect()
    }

    fn hints(&self) -> Vec<Hint> {
        let [line] = self.editor.lines() else { return Vec::new() };
        if !line.starts_with('/') {
            return Vec::new();
        }
        let typed = line.to_lowercase();
        let commands =
            USAGES.iter().map(|usage| Hint { words: usage.words.into(), usage: usage.clone() });
        let profiles =
            self.profiles.iter().filter(|_| typed.starts_with("/profile ")).map(|name| {
                let usage = Usage { words: "/profile", arguments: "", summary: "Use this profile" };
                Hint { words: format!("/profile {name}"), usage }
            });
        let (ahead, behind): (Vec<_>, Vec<_>) = commands
            .chain(profiles)
            .partition(|hint| hint.words.to_lowercase().starts_with(&typed));
        if !ahead.is_empty() {
            return ahead;
        }
        // Past a command's words, its arguments are the hint.
        let begun = |hint: &Hint| typed.starts_with(&format!("{} ", hint.words));
        behind.into_iter().rfind(begun).into_iter().collect()
    }

    fn complete(&mut self, hint: &Hint) {
        let blank = if hint.usage.arguments.is_empty() { "" } else { " " };
        self.set(&format!("{}{blank}", hint.words));
    }

    fn move_or_recall(&mut self, direction: CursorMove, older_by: isize) {
        let before = self.editor.cursor();
        self.editor.move_cursor(direction);
        if self.editor.cursor() != before {
            return;
        }
        let showing = self.recalled.as_ref().map(|(index, _)| *index as isize);
        let wanted = usize::try_from(showing.unwrap_or(-1) + older_by);
        match wanted.map(|index| (index, self.history.get(index).cloned())) {
            Ok((index, Some(entry))) => {
                let draft = self.recalled.take().map_or_else(|| self.text(), |(_, draft)| draft);
                self.recalled = Some((index, draft));
                self.set(&entry);
            }
            Ok((_, None)) => {}
            Err(_) => {
                if let Some((_, draft)) = self.recalled.take() {
                    self.set(&draft);
                }
            }
        }
    }
}

/// One column stays free, for the cursor at the end of a full row.
fn text_width(width: u16) -> u16 {
    width.saturating_sub(MARKER_WIDTH + 1).max(1)
}

fn editor(text: &str) -> TextArea<'static> {
    let mut editor = TextArea::default();
    editor.set_wrap_mode(WrapMode::WordOrGlyph);
    editor.set_cursor_line_style(PLAIN);
    // The terminal's own cursor shows, which is where an input method puts its window.
    editor.set_cursor_style(PLAIN);
    editor.set_selection_style(SELECTED);
    editor.insert_str(inert(text));
    editor
}
