//! A prompt, which only a deliberate answer can confirm.
//!
//! It takes no key until it has been on the screen for a moment and typing has paused. Until then
//! text goes on into the draft, and Enter, Tab and the arrows do nothing.

use super::panel;
use super::theme::{AMBER, DIM, PLAIN, SELECTED, STRONG};
use super::wrap::{Lines, fit, wrap, wrap_text};
use agent_core::session::{Answer, Prompt};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use std::mem::take;
use std::time::{Duration, Instant};

/// A key that comes sooner than this after the prompt was not a reaction to it.
const REACTION: Duration = Duration::from_millis(250);
/// A gap this long between keys means that the person has stopped typing.
const PAUSE: Duration = Duration::from_millis(700);

const CANCEL: usize = 0;
const CONFIRM: usize = 1;

pub struct Question {
    pub prompt: Prompt,
    /// Since when the whole of it has been on the screen.
    shown: Option<Instant>,
    /// The last key that was not meant for it.
    last_stray: Option<Instant>,
    drawn_ready: bool,
    /// Of its buttons, from the left.
    chosen: usize,
    secret: String,
}

#[derive(Debug, PartialEq)]
pub enum Reaction {
    Answer(Answer),
    Taken,
    NotMine,
}

impl Question {
    pub fn new(prompt: Prompt, last_typed: Option<Instant>) -> Self {
        Self {
            prompt,
            shown: None,
            last_stray: last_typed,
            drawn_ready: false,
            chosen: CANCEL,
            secret: String::new(),
        }
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    pub fn key(&mut self, key: KeyEvent, at: Instant) -> Reaction {
        use KeyCode::*;
        let (ready, count) = (self.is_ready(at), self.labels().len());
        let control = key.modifiers == KeyModifiers::CONTROL;
        let secret = ready && self.prompt.secret;
        match key.code {
            PageUp | PageDown => return Reaction::NotMine,
            // One that is too small to confirm can still be declined.
            Esc if ready || self.is_blocked() => return Reaction::Answer(Answer::Cancel),
            Enter if self.is_blocked() && self.has_paused(at) => {
                return Reaction::Answer(Answer::Cancel);
            }
            Enter if ready && key.modifiers.is_empty() => {
                return Reaction::Answer(match (self.chosen, self.prompt.secret) {
                    (CANCEL, _) => Answer::Cancel,
                    (CONFIRM, false) => Answer::Confirm,
                    (CONFIRM, true) => Answer::Secret(take(&mut self.secret)),
                    _ => Answer::ForSession,
                });
            }
            // People end a password with Enter or with Tab and Enter, and mean the same.
            Tab if secret && !self.secret.is_empty() => self.chosen = CONFIRM,
            Tab | Right | Down if ready => self.chosen = (self.chosen + 1) % count,
            BackTab | Left | Up if ready => self.chosen = (self.chosen + count - 1) % count,
            Enter | Tab | BackTab | Left | Right | Up | Down => self.stray(at),
            Char('u') if secret && control => self.edit_secret(String::clear),
            Char(c) if secret && !control => self.edit_secret(|text| text.push(c)),
            Backspace if secret => self.edit_secret(|text| _ = text.pop()),
            _ if secret => {}
            _ => {
                self.stray(at);
                return Reaction::NotMine;
            }
        }
        Reaction::Taken
    }

    /// Whether it took the text, as a secret. Pasting never presses a button.
    pub fn paste(&mut self, text: &str, at: Instant) -> bool {
        let taken = self.prompt.secret && self.is_ready(at);
        if taken {
            self.edit_secret(|secret| secret.push_str(text.trim_end_matches(['\r', '\n'])));
        } else {
            self.stray(at);
        }
        taken
    }

    pub fn next_change(&self) -> Option<Instant> {
        self.ready_at().filter(|_| !self.drawn_ready)
    }

    /// The rows that it takes if `rows` are free. That is all of them if it does not fit.
    pub fn height(&self, width: u16, rows: u16) -> u16 {
        self.body(width, rows).map_or(rows, |body| body.len() as u16 + panel::EDGES)
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let now = Instant::now();
        self.drawn_ready = self.is_ready(now);
        let Some(body) = self.body(area.width, area.height) else {
            (self.shown, self.chosen, self.drawn_ready) = (None, CANCEL, true);
            let text = [
                Span::styled(
                    "Needs more room: make the terminal larger to read this question and confirm it, or press Esc to cancel.\n",
                    STRONG,
                ),
                Span::styled(&self.prompt.title, AMBER),
            ];
            return frame.render_widget(Paragraph::new(wrap(&text, area.width.into())), area);
        };
        self.shown.get_or_insert(now);
        let inner = panel::draw(frame, area, AMBER, "", "");
        frame.render_widget(Paragraph::new(body), inner);
    }

    /// All of it, as airy as `rows` allow, or None if it does not fit.
    fn body(&self, width: u16, rows: u16) -> Option<Lines> {
        let room = usize::from(panel::inner_width(width));
        let title = wrap_text(&self.prompt.title, AMBER.bold(), room);
        let mut text: Vec<_> = self.prompt.text.iter().map(|p| wrap_text(p, PLAIN, room)).collect();
        if self.prompt.secret {
            let dots = "•".repeat(self.secret.chars().count());
            text.push(vec![fit(&[Span::styled("Secret: ", DIM), dots.into(), "▏".into()], room)]);
        }
        let buttons = self.buttons(room);
        let blank = || Line::default();
        let layouts = [
            [title.clone(), text.join(&blank()), buttons.clone()].join(&blank()),
            [title.clone(), text.concat(), buttons.clone()].join(&blank()),
            [title, text.concat(), buttons].concat(),
        ];
        let fits = |lines: &Lines| {
            lines.len() + usize::from(panel::EDGES) <= rows.into()
                && lines.iter().all(|line| line.width() <= room)
        };
        layouts.into_iter().find(fits)
    }

    fn labels(&self) -> Vec<&str> {
        let lasting = self.prompt.may_last.then_some("For this session");
        ["Cancel", &self.prompt.confirm].into_iter().chain(lasting).collect()
    }

    /// They show only while they work, and take as many rows either way.
    fn buttons(&self, room: usize) -> Lines {
        let button = |label: &str, selected: bool| match selected {
            true => Span::styled(format!("[ {label} ]"), SELECTED),
            false => Span::raw(format!("\u{a0} {label} \u{a0}")),
        };
        let hint = if self.chosen == CANCEL { "Enter cancels\u{a0}" } else { "Enter confirms" };
        let buttons = self.labels().into_iter().enumerate();
        let mut row = Vec::from_iter(
            buttons.flat_map(|(at, it)| [button(it, at == self.chosen), "  ".into()]),
        );
        row.push(Span::styled(format!("  Tab moves · {hint}"), DIM));
        let mut rows = wrap(&row, room);
        if !self.drawn_ready {
            rows.fill(Line::default());
            let typing = !self.has_paused(Instant::now());
            let wait = if typing { "Stop typing to answer. Your draft is kept." } else { "…" };
            rows[0] = fit(&[Span::styled(wait, DIM)], room);
        }
        rows
    }

    /// Entering a secret is itself the deliberate move off Cancel.
    fn edit_secret(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.secret);
        self.chosen = if self.secret.is_empty() { CANCEL } else { CONFIRM };
    }

    fn stray(&mut self, at: Instant) {
        self.last_stray = Some(at);
        self.chosen = CANCEL;
    }

    fn ready_at(&self) -> Option<Instant> {
        let seen = self.shown? + REACTION;
        Some(self.last_stray.map_or(seen, |stray| seen.max(stray + PAUSE)))
    }

    fn is_ready(&self, at: Instant) -> bool {
        self.ready_at().is_some_and(|ready| at >= ready)
    }

    fn is_blocked(&self) -> bool {
        self.shown.is_none() && self.drawn_ready
    }

    fn has_paused(&self, at: Instant) -> bool {
        self.last_stray.is_none_or(|stray| at >= stray + PAUSE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use KeyCode::{Char, Enter, Right, Tab};

    /// The answer that these keys give, each so many milliseconds after the prompt showed.
    fn answer(secret: bool, keys: &[(u64, KeyCode)]) -> Option<Answer> {
        let prompt = Prompt { secret, ..Prompt::default() };
        let start = Instant::now();
        let mut question = Question { shown: Some(start), ..Question::new(prompt, None) };
        keys.iter().find_map(|&(after, code)| {
            match question.key(code.into(), start + Duration::from_millis(after)) {
                Reaction::Answer(answer) => Some(answer),
                Reaction::Taken | Reaction::NotMine => None,
            }
        })
    }

    #[test]
    fn confirming_takes_a_move_and_enter() {
        assert_eq!(answer(false, &[(300, Enter)]), Some(Answer::Cancel));
        assert_eq!(answer(false, &[(300, Right), (301, Enter)]), Some(Answer::Confirm));
        assert_eq!(answer(false, &[(300, Tab), (400, Tab), (500, Enter)]), Some(Answer::Cancel));
    }

    #[test]
    fn keys_that_were_on_their_way_answer_nothing_however_long_they_go_on() {
        let keys: Vec<_> =
            (0..100).map(|n| (100 + n * 400, [Tab, Enter][n as usize % 2])).collect();
        assert_eq!(answer(false, &keys), None);
        assert_eq!(answer(false, &[(900, Char('a')), (1000, Tab), (1100, Enter)]), None);
    }

    #[test]
    fn typing_moves_back_to_cancel() {
        let keys = [(300, Tab), (400, Char('y')), (5000, Enter)];
        assert_eq!(answer(false, &keys), Some(Answer::Cancel));
    }

    #[test]
    fn a_secret_holds_only_what_was_typed_for_it() {
        let keys = [(10, Char('x')), (900, Char('p')), (950, Char('w')), (990, Tab), (999, Enter)];
        assert_eq!(answer(true, &keys), Some(Answer::Secret("pw".into())));
    }

    #[test]
    fn enter_submits_a_secret_once_one_is_typed_unless_the_person_moves_back() {
        let typed = (300, Char('p'));
        assert_eq!(answer(true, &[typed, (310, Enter)]), Some(Answer::Secret("p".into())));
        assert_eq!(answer(true, &[(300, Enter)]), Some(Answer::Cancel));
        assert_eq!(answer(true, &[typed, (310, Right), (320, Enter)]), Some(Answer::Cancel));
    }
}
