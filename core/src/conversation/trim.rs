//! Keeps the history within a model's limits.
//!
//! A trim changes the request's prefix and so empties the provider's cache. Trims are therefore
//! rare and deep: to a quarter of the images, or half of the messages.

use super::{Conversation, Message, SYSTEM};
use crate::{Entry, Event, ImageRef, Seq, ToolSpec};
use std::sync::Arc;

/// Errs on the safe side for prose, and is about right for JSON, trees and Chinese.
const BYTES_PER_TOKEN: u64 = 3;
const TOKENS_PER_MESSAGE: u64 = 8;
const IMAGE_TILE: u32 = 28;
/// How many of the person's messages outlive a trim, since they hold the task.
const KEPT_MESSAGES: usize = 4;
/// How much of such a message does, unless it is the latest.
const KEPT_BYTES: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// For a whole request: the system prompt, the tools and the history.
    pub tokens: u64,
    pub images: usize,
    /// For all images together, before base64.
    pub image_bytes: u64,
}

/// What a provider refused a request for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    Images,
    Length,
}

impl Conversation {
    /// A trim to commit before trying a refused request again. None when nothing more can go.
    pub fn recover(&self, overflow: Overflow) -> Option<Entry> {
        let (images_before, messages_before) = match overflow {
            Overflow::Images => {
                let keep = match self.images().count() {
                    0 | 1 => 0,
                    count => (count / 4).max(1),
                };
                (self.images_cut(keep, u64::MAX)?, Seq::ZERO)
            }
            Overflow::Length => match self.messages_cut(self.tokens() / 2) {
                Some(cut) => (Seq::ZERO, cut),
                None => return self.recover(Overflow::Images),
            },
        };
        Some(Event::HistoryTrimmed { images_before, messages_before }.into())
    }

    pub(super) fn trim_to_fit(&self, limits: &Limits, tools: &[ToolSpec]) -> Option<Entry> {
        let image_bytes: u64 = self.images().map(|(_, image)| image.bytes).sum();
        let crowded = self.images().count() > limits.images || image_bytes > limits.image_bytes;
        let images =
            crowded.then(|| self.images_cut(limits.images.div_ceil(4), limits.image_bytes / 2));

        let tools: usize =
            tools.iter().map(|tool| tool.description.len() + tool.schema.len()).sum();
        let head: u64 = self.head().iter().map(tokens).sum();
        let room = limits.tokens.saturating_sub(text_tokens(SYSTEM.len() + tools) + head);
        let estimated = self.tokens();
        let long = estimated > room || self.measured_tokens() > limits.tokens;
        let messages = long.then(|| self.messages_cut(estimated.min(room) / 2));

        let (images, messages) = (images.flatten(), messages.flatten());
        images.or(messages)?;
        let (images_before, messages_before) =
            (images.unwrap_or_default(), messages.unwrap_or_default());
        Some(Event::HistoryTrimmed { images_before, messages_before }.into())
    }

    pub(super) fn trim(&mut self, images_before: Seq, messages_before: Seq) {
        self.rewritten = true;
        self.measured = None;
        self.changed_from = self.oldest_with_image();
        for exchange in self.history.iter_mut().filter_map(|(_, message)| message.exchange_mut()) {
            if exchange.images().any(|(seq, _)| seq < images_before) {
                let results = Arc::make_mut(exchange).results.iter_mut();
                results
                    .filter(|result| result.seq < images_before)
                    .for_each(|old| old.drop_image());
            }
        }
        let cut = self.history.partition_point(|(seq, _)| *seq < messages_before);
        if cut > 0 {
            let kept = self.survivors(cut);
            self.history.splice(..cut, kept);
            self.shortened = true;
            self.changed_from = None;
        }
    }

    /// What stays of the first `cut` messages: the notice in force and the person's latest words.
    fn survivors(&self, cut: usize) -> Vec<(Seq, Message)> {
        let (mut notices, mut asked) = (0, 0);
        let mut kept = Vec::new();
        for (index, (seq, message)) in self.history.iter().enumerate().rev() {
            let survivor = match message {
                Message::Reply(_) => None,
                Message::Notice(_) => {
                    notices += 1;
                    (notices == 1).then(|| message.clone())
                }
                Message::User(text) => {
                    asked += 1;
                    match asked {
                        1 => Some(message.clone()),
                        2..=KEPT_MESSAGES => Some(Message::User(start_of(text))),
                        _ => None,
                    }
                }
            };
            kept.extend(survivor.filter(|_| index < cut).map(|message| (*seq, message)));
        }
        kept.reverse();
        kept
    }

    /// The `images_before` that leaves at most `count` images. The newest is exempt from `bytes`.
    fn images_cut(&self, count: usize, bytes: u64) -> Option<Seq> {
        let mut total = 0;
        let (_, (newest_to_go, _)) =
            self.images().rev().enumerate().find(|(kept, (_, image))| {
                total += image.bytes;
                *kept >= count || (*kept > 0 && total > bytes)
            })?;
        Some(newest_to_go.next())
    }

    /// The `messages_before` that leaves about `budget` tokens, if it makes the history smaller.
    /// What the model is about to answer always stays.
    fn messages_cut(&self, budget: u64) -> Option<Seq> {
        let newest =
            self.history.iter().rposition(|(_, said)| !matches!(said, Message::Notice(_)))?;
        let mut total = 0;
        let fitting = self.history.iter().rev().take_while(|(_, message)| {
            total += tokens(message);
            total <= budget
        });
        let first = (self.history.len() - fitting.count()).min(newest);
        [first, newest].into_iter().map(|index| self.history[index].0).find(|seq| {
            let cut = self.history.partition_point(|(at, _)| at < seq);
            sum(&self.survivors(cut)) < sum(&self.history[..cut])
        })
    }

    fn images(&self) -> impl DoubleEndedIterator<Item = (Seq, ImageRef)> {
        self.exchanges().flat_map(|(_, exchange)| exchange.images())
    }

    fn tokens(&self) -> u64 {
        sum(&self.history)
    }

    /// The provider's last count, which includes hidden reasoning, and an estimate of what is new.
    fn measured_tokens(&self) -> u64 {
        self.measured.map_or(0, |(seq, counted)| {
            let since = self.history.partition_point(|(at, _)| *at < seq);
            counted.saturating_add(sum(&self.history[since..]))
        })
    }
}

fn sum(messages: &[(Seq, Message)]) -> u64 {
    messages.iter().map(|(_, message)| tokens(message)).sum()
}

fn tokens(message: &Message) -> u64 {
    match message {
        Message::User(text) | Message::Notice(text) => text_tokens(text.len()),
        Message::Reply(exchange) => {
            let calls = exchange.calls().map(|(call, result)| {
                text_tokens(call.arguments.len()) + text_tokens(result.text.len())
            });
            let images = exchange.images().map(|(_, image)| {
                u64::from(image.width.div_ceil(IMAGE_TILE))
                    * u64::from(image.height.div_ceil(IMAGE_TILE))
            });
            text_tokens(exchange.reply.text.len()) + calls.chain(images).sum::<u64>()
        }
    }
}

fn text_tokens(bytes: usize) -> u64 {
    TOKENS_PER_MESSAGE + bytes as u64 / BYTES_PER_TOKEN
}

fn start_of(text: &Arc<str>) -> Arc<str> {
    const REST: &str = " […]";
    if text.len() <= KEPT_BYTES {
        return text.clone();
    }
    format!("{}{REST}", &text[..text.floor_char_boundary(KEPT_BYTES - REST.len())]).into()
}
