//! One entry of the transcript, and its rows.

use super::card::Card;
use super::note::Note;
use crate::tui::pictures::Pictures;
use crate::tui::theme::{ACCENT, DIM, STRONG};
use crate::tui::wrap::{Lines, hang, wrap_text};
use crate::tui::{help, markdown};
use agent_core::ImageRef;
use agent_core::redact::Redactor;
use ratatui::layout::Size;
use ratatui::text::{Line, Span};

pub enum Block {
    Welcome,
    /// Stands for the blocks that are no longer kept.
    Earlier,
    Message(String),
    Reply(String),
    /// Masked as it is laid out, since a secret may come in pieces.
    Streaming(String),
    Call(Box<Card>),
    Note(Note),
}

/// All that a block's rows depend on, beside the block.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Format {
    pub width: u16,
    /// Of the whole terminal, so that pictures keep their size as the composer grows.
    pub height: u16,
    pub detailed: bool,
}

#[derive(Default)]
pub struct Laid {
    pub lines: Lines,
    pub picture: Option<Slot>,
}

/// Room for a picture, in the rows of a card.
pub struct Slot {
    pub row: usize,
    pub column: u16,
    pub image: ImageRef,
    pub size: Size,
}

impl Block {
    /// Its rows, after a blank one. A block with nothing to show has none.
    pub fn lay_out(&self, format: Format, pictures: &Pictures, redactor: &Redactor) -> Laid {
        let width = usize::from(format.width);
        let plain = |lines| Laid { lines, picture: None };
        let mut laid = match self {
            Self::Welcome => plain(help::welcome(width)),
            Self::Earlier => plain(wrap_text(
                "Earlier steps are in the log: `agent replay` shows them.",
                DIM,
                width,
            )),
            Self::Message(text) => {
                plain(hang(Span::styled("› ", ACCENT.bold()), &[Span::styled(text, STRONG)], width))
            }
            Self::Reply(text) => plain(markdown::render(text, width)),
            Self::Streaming(text) => plain(markdown::render(&redactor.unfinished(text), width)),
            Self::Call(card) => card.lay_out(format, pictures, redactor),
            Self::Note(note) => plain(note.lay_out(width)),
        };
        if !laid.lines.is_empty() {
            laid.lines.insert(0, Line::default());
            laid.picture.iter_mut().for_each(|slot| slot.row += 1);
        }
        laid
    }

    /// Every text that could hold a secret.
    pub fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Welcome | Self::Earlier => Vec::new(),
            Self::Message(text) | Self::Reply(text) | Self::Streaming(text) => vec![text],
            Self::Call(card) => card.texts(),
            Self::Note(note) => vec![&mut note.headline, &mut note.rest],
        }
    }
}
