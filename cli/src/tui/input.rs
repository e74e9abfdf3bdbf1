//! Which part of the screen a key goes to: a question, else an overlay, else the composer.

use super::app::{App, Overlay};
use super::command;
use super::picker::Picked;
use super::question::Reaction;
use agent_core::session::{Answer, Op};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};
use std::mem::take;
use std::time::Instant;

const WHEEL_ROWS: isize = 3;

impl App {
    pub fn input(&mut self, event: Event, at: Instant) {
        match event {
            Event::Key(key) => self.key(key, at),
            Event::Paste(text) => self.paste(&text, at),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => {
                self.wheel(-WHEEL_ROWS)
            }
            Event::Mouse(_) => self.wheel(WHEEL_ROWS),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
    }

    fn key(&mut self, key: KeyEvent, at: Instant) {
        let about_to_quit = take(&mut self.about_to_quit);
        let control = key.modifiers == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Char('c') if control => self.interrupt(about_to_quit),
            KeyCode::Char('l') if control => self.repaint = true,
            KeyCode::Char('o') if control => self.viewport.toggle_detail(),
            _ if self.question.is_some() => self.question_key(key, at),
            _ if self.overlay.is_some() => self.overlay_key(key, at),
            KeyCode::Char('d') if control && self.composer.is_empty() => self.quit(),
            KeyCode::Esc if self.status.busy => self.cancel_turn(),
            KeyCode::Esc => self.viewport.follow(),
            KeyCode::Enter if key.modifiers.is_empty() => {
                if !self.status.consent.live.is_empty() && self.off_after_draft() {
                    return;
                }
                if let Some(line) = self.composer.enter() {
                    self.last_typed = None;
                    self.submit(line);
                }
            }
            _ => self.scroll_or_type(key, at),
        }
    }

    fn scroll_or_type(&mut self, key: KeyEvent, at: Instant) {
        let whole = key.modifiers == KeyModifiers::CONTROL || self.composer.is_empty();
        match key.code {
            KeyCode::PageUp => self.viewport.scroll_pages(-1),
            KeyCode::PageDown => self.viewport.scroll_pages(1),
            KeyCode::Home if whole => self.viewport.go_to_start(),
            KeyCode::End if whole => self.viewport.follow(),
            _ => {
                self.last_typed = Some(at);
                self.composer.key(key);
            }
        }
    }

    fn question_key(&mut self, key: KeyEvent, at: Instant) {
        if key.code == KeyCode::Enter && (self.off_after_draft() || self.off_as_secret()) {
            return self.answer(Answer::Cancel);
        }
        let Some(question) = &mut self.question else { return };
        match question.key(key, at) {
            Reaction::Answer(answer) => self.answer(answer),
            Reaction::NotMine if key.code == KeyCode::Esc => self.cancel_turn(),
            Reaction::NotMine => self.scroll_or_type(key, at),
            Reaction::Taken => {}
        }
    }

    /// Ending access waits for no answer, and needs no empty draft. What stood there is kept.
    fn off_after_draft(&mut self) -> bool {
        let draft = self.composer.text();
        let Some(before) = command::before_off(&draft) else { return false };
        self.composer.set(before);
        self.last_typed = None;
        self.submit(draft[before.len()..].into());
        true
    }

    fn off_as_secret(&mut self) -> bool {
        let off = self.question.as_ref().and_then(|it| command::before_off(it.secret())).is_some();
        self.ops.extend(off.then_some(Op::Off));
        off
    }

    fn overlay_key(&mut self, key: KeyEvent, at: Instant) {
        match (&mut self.overlay, key.code) {
            (_, KeyCode::Esc) => self.overlay = None,
            (Some(Overlay::Sessions(picker)), code)
                if code != KeyCode::Char('/') || picker.is_filtered() =>
            {
                match picker.key(key) {
                    Some(Picked::Session(id)) => self.ops.push(Op::Resume(id.to_string())),
                    Some(Picked::Off) => self.ops.push(Op::Off),
                    None => return,
                }
                self.overlay = None;
            }
            (_, KeyCode::Char('/')) => {
                self.overlay = None;
                self.scroll_or_type(key, at);
            }
            (_, KeyCode::Enter | KeyCode::Char('q')) => self.overlay = None,
            (Some(Overlay::Dashboard(_)), KeyCode::Char('r' | 'R')) => self.ops.push(Op::Off),
            (Some(Overlay::Dashboard(pager) | Overlay::Help(pager)), code) => pager.key(code),
            _ => {}
        }
    }

    fn paste(&mut self, text: &str, at: Instant) {
        if self.question.as_mut().is_some_and(|question| question.paste(text, at)) {
            return;
        }
        match &mut self.overlay {
            Some(Overlay::Sessions(picker))
                if self.question.is_none() && !text.starts_with('/') =>
            {
                picker.paste(text);
            }
            _ => {
                self.overlay = None;
                self.last_typed = Some(at);
                if let Err(why) = self.composer.paste(text) {
                    self.transcript.warn(&why.to_string());
                }
            }
        }
    }

    fn wheel(&mut self, rows: isize) {
        match self.overlay.as_mut().filter(|_| self.question.is_none()) {
            Some(Overlay::Dashboard(pager) | Overlay::Help(pager)) => pager.scroll(rows),
            Some(Overlay::Sessions(picker)) => picker.step(rows.signum()),
            None => self.viewport.scroll(rows),
        }
    }

    /// Ctrl+C stops the most pressing thing that there is to stop.
    fn interrupt(&mut self, again: bool) {
        if self.status.busy {
            self.cancel_turn();
        } else if self.question.is_some() {
            self.answer(Answer::Cancel);
        } else if self.overlay.is_some() {
            self.overlay = None;
        } else if !self.composer.is_empty() {
            self.composer.take();
        } else if again {
            self.quit();
        } else {
            self.about_to_quit = true;
        }
    }

    fn answer(&mut self, answer: Answer) {
        if let Some(question) = self.question.take() {
            self.ops.push(Op::Answer { prompt: question.prompt.id, answer });
        }
    }
}
