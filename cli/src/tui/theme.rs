//! Colours. Most are the terminal's own, so that they suit a light theme and a dark one.

use ratatui::style::{Color, Modifier, Style};

pub const PLAIN: Style = Style::new();
pub const DIM: Style = Style::new().add_modifier(Modifier::DIM);
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const SELECTED: Style = STRONG.add_modifier(Modifier::REVERSED);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
/// For a mark or a word. A whole sentence in it is hard to read on white.
pub const WARNING: Style = Style::new().fg(Color::Yellow);
/// Kept for consent: questions, grants and live access.
pub const AMBER: Style = Style::new().fg(Color::Indexed(172));

/// Whether `NO_COLOR` leaves us any.
pub fn has_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
