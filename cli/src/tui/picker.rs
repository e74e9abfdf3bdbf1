//! The list of sessions that `/resume` opens.

use super::theme::{ACCENT, AMBER, DIM, PLAIN, SELECTED};
use super::wrap::{Lines, fit, spread};
use super::{command, panel, words};
use agent_core::text::one_line;
use agent_core::{SavedChoice, SessionId, SessionSummary};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

const PAGE: usize = 12;

#[derive(Default)]
pub struct Picker {
    /// Each with its title. None until the runtime has answered.
    sessions: Option<Vec<(SessionSummary, String)>>,
    /// Older ones are not still being read.
    complete: bool,
    filter: String,
    chosen: usize,
}

pub enum Picked {
    Session(SessionId),
    /// The person typed `/computer off` into the filter.
    Off,
}

impl Picker {
    pub fn fill(
        &mut self,
        sessions: Vec<(SessionSummary, Option<String>)>,
        complete: bool,
        open: Option<SessionId>,
    ) {
        self.complete = complete;
        let titled = |(summary, message): (SessionSummary, Option<String>)| {
            let otherwise = if summary.forgotten { "(forgotten)" } else { "(no messages)" };
            (summary, one_line(message.as_deref().unwrap_or(otherwise), 200))
        };
        let others = sessions.into_iter().filter(|(summary, _)| Some(summary.id) != open);
        self.sessions = Some(others.map(titled).collect());
    }

    pub fn is_filtered(&self) -> bool {
        !self.filter.is_empty()
    }

    pub fn key(&mut self, key: KeyEvent) -> Option<Picked> {
        match key.code {
            KeyCode::Enter if command::before_off(&self.filter).is_some() => {
                return Some(Picked::Off);
            }
            KeyCode::Enter => {
                return self.matches().get(self.chosen).map(|(row, _)| Picked::Session(row.id));
            }
            KeyCode::Up | KeyCode::BackTab => self.step(-1),
            KeyCode::Down | KeyCode::Tab => self.step(1),
            KeyCode::PageUp => self.step(-(PAGE as isize)),
            KeyCode::PageDown => self.step(PAGE as isize),
            KeyCode::Home => self.step(isize::MIN),
            KeyCode::End => self.step(isize::MAX),
            KeyCode::Backspace => {
                self.filter.pop();
                self.chosen = 0;
            }
            KeyCode::Char(c) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.filter.push(c);
                self.chosen = 0;
            }
            _ => {}
        }
        None
    }

    pub fn paste(&mut self, text: &str) {
        self.filter.push_str(&one_line(text, 200));
        self.chosen = 0;
    }

    pub fn step(&mut self, rows: isize) {
        let last = self.matches().len().saturating_sub(1);
        self.chosen = self.chosen.saturating_add_signed(rows).min(last);
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect) {
        const HEAD: usize = 2;
        let rows = self.sessions.as_ref().map_or(1, |all| all.len().clamp(1, PAGE));
        let keys = "↑↓ choose · Enter resume · Esc close";
        let inner = panel::overlay(frame, area, HEAD + rows, "Resume a session", keys);
        let width = inner.width.into();
        let rows = usize::from(inner.height).saturating_sub(HEAD);

        let filter = match self.is_filtered() {
            true => Span::raw(&self.filter),
            false => Span::styled("Type to search", DIM),
        };
        let mut lines: Lines =
            vec![fit(&[Span::styled("› ", ACCENT), filter], width), Line::default()];
        let matches = self.matches();
        let first = (self.chosen + 1).saturating_sub(rows);
        for (index, (summary, title)) in matches.iter().enumerate().skip(first).take(rows) {
            let (marker, style) =
                if index == self.chosen { ("▸ ", SELECTED) } else { ("  ", PLAIN) };
            let left = [
                Span::styled(marker, ACCENT),
                Span::styled(format!("{:.8}  ", summary.id.to_string()), DIM),
                Span::styled(title, style),
            ];
            let access =
                if matches!(summary.choice, SavedChoice::On(_)) { "saved as on  " } else { "" };
            let age = words::age(agent_home::now().millis_since(summary.updated));
            let facts = format!("{}  {age:>10}", words::count(summary.calls, "call"));
            lines.push(spread(
                &left,
                &[Span::styled(access, AMBER), Span::styled(facts, DIM)],
                width,
            ));
        }
        if matches.is_empty() {
            let why = match &self.sessions {
                _ if !self.complete => "Reading the log…",
                Some(all) if all.is_empty() => "There is no other session yet.",
                _ => "No session matches.",
            };
            lines.push(fit(&[Span::styled(why, DIM)], width));
        }
        frame.render_widget(Paragraph::new(lines), inner);
    }

    fn matches(&self) -> Vec<&(SessionSummary, String)> {
        let filter = self.filter.trim().to_lowercase();
        let matches = |(summary, title): &&(SessionSummary, String)| {
            summary.id.to_string().starts_with(&filter) || title.to_lowercase().contains(&filter)
        };
        self.sessions.iter().flatten().filter(matches).collect()
    }
}
