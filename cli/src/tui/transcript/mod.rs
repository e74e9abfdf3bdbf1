//! The transcript: a fold over the session's records, with what is streaming laid on top.
//!
//! It keeps only its newest blocks, each as the redactor lets it be shown. The log has the rest.

mod block;
mod card;
mod excerpt;
mod note;
mod viewport;

pub use viewport::Viewport;

use agent_core::redact::Redactor;
use agent_core::{Content, Detail, Event, Record, Seq, Usage};
use block::Block;
use card::Card;
use note::Note;
use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

const KEPT_BLOCKS: usize = 1000;

pub struct Transcript {
    blocks: VecDeque<Kept>,
    /// The number of the first block that is kept. Numbers are never used again.
    first: usize,
    /// Rises with every change to a block.
    revision: u64,
    redactor: Redactor,
    running: HashMap<Seq, Running>,
    /// The block of the reply that is streaming.
    streaming: Option<usize>,
    last_revocation: Option<String>,
    has_content: bool,
    pub tokens: Tokens,
}

struct Kept {
    block: Block,
    revision: u64,
}

/// A call that has no result yet.
struct Running {
    block: usize,
    step: Option<usize>,
    /// Before redaction, since only the result tells how much of it may show.
    started: Record,
}

#[derive(Default)]
pub struct Tokens {
    pub total: Usage,
    /// The size of the latest request and its reply.
    pub context: u64,
}

impl Default for Transcript {
    fn default() -> Self {
        Self {
            blocks: [Kept { block: Block::Welcome, revision: 0 }].into(),
            first: 0,
            revision: 0,
            redactor: Redactor::default(),
            running: HashMap::new(),
            streaming: None,
            last_revocation: None,
            has_content: false,
            tokens: Tokens::default(),
        }
    }
}

impl Transcript {
    pub fn apply(&mut self, raw: &Record) {
        if self.redactor.apply(raw) {
            self.revision += 1;
            for kept in &mut self.blocks {
                kept.block
                    .texts()
                    .into_iter()
                    .for_each(|text| *text = self.redactor.text(text).into());
                kept.revision = self.revision;
            }
        }
        let record = self.redactor.redact(raw);
        match &record.event {
            Event::UserMessage => {
                self.has_content = true;
                self.push(Block::Message(text_of(&record).into()));
            }
            Event::ModelReplied { usage, .. } => {
                self.tokens.add(usage);
                let reply = Block::Reply(text_of(&record).into());
                match self.streaming.take().and_then(|number| self.change(number)) {
                    Some(streamed) => *streamed = reply,
                    None if text_of(&record).is_empty() => {}
                    None => _ = self.push(reply),
                }
            }
            Event::CallStarted { step_of, .. } => {
                let (block, step) = self.add_card(Card::new(&record), *step_of);
                self.running.insert(raw.seq, Running { block, step, started: raw.clone() });
            }
            Event::CallRefused { step_of, .. } => _ = self.add_card(Card::new(&record), *step_of),
            Event::CallFinished { call, .. } => {
                let started = self
                    .running
                    .get(call)
                    .map(|call| self.redactor.redact(&call.started).into_owned());
                if let (Some(started), Some(card)) = (started, self.card(*call)) {
                    card.finish(&started, &record);
                }
                self.running.remove(call);
            }
            Event::CallAimed { call, approval } => {
                self.card(*call).into_iter().for_each(|card| card.aim(*approval, &record));
            }
            event => {
                match event {
                    Event::TurnEnded { .. } => self.drop_stream(),
                    Event::Revoked { .. } => self.last_revocation = Some(text_of(&record).into()),
                    _ => {}
                }
                if let Some(note) = Note::of(&record) {
                    self.push(Block::Note(note));
                }
            }
        }
    }

    pub fn stream(&mut self, delta: &str) {
        match self.streaming.and_then(|number| self.change(number)) {
            Some(Block::Streaming(text)) => text.push_str(delta),
            _ => self.streaming = Some(self.push(Block::Streaming(delta.into()))),
        }
    }

    pub fn drop_stream(&mut self) {
        if let Some(block) = self.streaming.take().and_then(|number| self.change(number)) {
            *block = Block::Reply(String::new());
        }
    }

    pub fn output(&mut self, call: Seq, text: &str) {
        if let Some(card) = self.card(call) {
            card.add_output(text);
        }
    }

    pub fn inform(&mut self, text: &str) {
        self.push(Block::Note(Note::information(&self.mask(text))));
    }

    pub fn warn(&mut self, text: &str) {
        self.push(Block::Note(Note::warning(&self.mask(text))));
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.redactor.text(text)
    }

    /// What the latest revocation said beyond its reason.
    pub fn last_revocation(&self) -> Option<Cow<'_, str>> {
        self.last_revocation.as_deref().map(|text| self.mask(text))
    }

    /// Whether there is a conversation to come back to.
    pub fn has_content(&self) -> bool {
        self.has_content
    }

    fn push(&mut self, block: Block) -> usize {
        self.revision += 1;
        self.blocks.push_back(Kept { block, revision: self.revision });
        if self.blocks.len() > KEPT_BLOCKS {
            self.blocks.pop_front();
            self.first += 1;
            self.blocks[0] = Kept { block: Block::Earlier, revision: self.revision };
        }
        self.end() - 1
    }

    fn add_card(&mut self, card: Card, step_of: Option<Seq>) -> (usize, Option<usize>) {
        let parent = step_of.and_then(|call| self.running.get(&call)).map(|call| call.block);
        match parent.and_then(|number| Some((number, self.change(number)?))) {
            Some((number, Block::Call(parent))) => (number, Some(parent.add_step(card))),
            _ => (self.push(Block::Call(Box::new(card))), None),
        }
    }

    fn card(&mut self, call: Seq) -> Option<&mut Card> {
        let Running { block, step, .. } = *self.running.get(&call)?;
        match (self.change(block)?, step) {
            (Block::Call(card), None) => Some(card),
            (Block::Call(card), Some(step)) => card.steps.get_mut(step),
            _ => None,
        }
    }

    fn change(&mut self, number: usize) -> Option<&mut Block> {
        let kept = self.blocks.get_mut(number.checked_sub(self.first)?)?;
        self.revision += 1;
        kept.revision = self.revision;
        Some(&mut kept.block)
    }

    /// One past the number of the newest block.
    fn end(&self) -> usize {
        self.first + self.blocks.len()
    }
}

impl Tokens {
    fn add(&mut self, usage: &Usage) {
        self.total.input = self.total.input.saturating_add(usage.input);
        self.total.output = self.total.output.saturating_add(usage.output);
        // A cancelled reply has no count, and some servers give none.
        if usage.input > 0 {
            self.context = usage.input.saturating_add(usage.output);
        }
    }
}

/// What a record says in words, or why it no longer can.
fn text_of(record: &Record) -> &str {
    match &record.content {
        Content::Present(Detail::Text(text) | Detail::Refusal { text, .. }) => text,
        Content::Present(Detail::Reply(reply)) => &reply.text,
        Content::Present(Detail::Result(result)) => &result.text,
        Content::Present(Detail::Tools(_) | Detail::Request(_) | Detail::Target(_))
        | Content::None => "",
        Content::Forgotten => "(forgotten)",
        Content::Damaged => "(damaged; `agent replay --verify` says more)",
    }
}

#[cfg(test)]
mod tests;
