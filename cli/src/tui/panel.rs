//! The box around a question or an overlay, and scrolling inside one.

use super::theme::{DIM, STRONG};
use super::wrap::Lines;
use crossterm::event::KeyCode;
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};

/// The rows that a box's edges take.
pub const EDGES: u16 = 2;
const WIDEST_OVERLAY: u16 = 100;

pub fn inner_width(width: u16) -> u16 {
    width.saturating_sub(4)
}

/// Draws an empty box, and gives its inside.
pub fn draw(frame: &mut Frame, area: Rect, edge: Style, title: &str, keys: &str) -> Rect {
    let label = |text: &str, style: Style| match text {
        "" => Line::default(),
        _ => Span::styled(format!(" {text} "), Style::reset().patch(style)).into(),
    };
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(edge)
        .padding(Padding::horizontal(1))
        .title(label(title, STRONG))
        .title_bottom(label(keys, DIM).right_aligned());
    let inner = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inner
}

/// Draws an overlay's box for so many rows at the foot of `area`, and gives its inside.
pub fn overlay(frame: &mut Frame, area: Rect, rows: usize, title: &str, keys: &str) -> Rect {
    let height = (rows + usize::from(EDGES)).min(area.height.into()) as u16;
    let area = Rect { y: area.bottom() - height, height, ..area };
    frame.render_widget(Clear, area);
    draw(frame, area.centered_horizontally(Constraint::Max(WIDEST_OVERLAY)), DIM, title, keys)
}

/// The width of the text in an overlay.
pub fn overlay_width(area: Rect) -> usize {
    inner_width(area.width.min(WIDEST_OVERLAY)).into()
}

/// How far an overlay's text is scrolled.
#[derive(Default)]
pub struct Pager {
    top: usize,
    page: isize,
    /// The furthest that it could scroll when it was last drawn.
    last: Option<usize>,
}

impl Pager {
    pub fn key(&mut self, code: KeyCode) {
        self.scroll(match code {
            KeyCode::Up => -1,
            KeyCode::Down => 1,
            KeyCode::PageUp => -self.page,
            KeyCode::PageDown | KeyCode::Char(' ') => self.page,
            KeyCode::Home => isize::MIN,
            KeyCode::End => isize::MAX,
            _ => 0,
        });
    }

    pub fn scroll(&mut self, rows: isize) {
        self.top = self.top.saturating_add_signed(rows).min(self.last.unwrap_or(usize::MAX));
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, title: &str, keys: &str, text: &Lines) {
        let rows = usize::from(area.height.saturating_sub(EDGES));
        let last = text.len().saturating_sub(rows);
        (self.top, self.page, self.last) =
            (self.top.min(last), rows.max(2) as isize - 1, Some(last));
        let more = match (self.top > 0, self.top < last) {
            (false, false) => "",
            (false, true) => "↓ more · ",
            (true, false) => "↑ more · ",
            (true, true) => "↑↓ more · ",
        };
        let inner = overlay(frame, area, text.len(), title, &format!("{more}{keys}"));
        frame.render_widget(Paragraph::new(&text[self.top..]), inner);
    }
}
