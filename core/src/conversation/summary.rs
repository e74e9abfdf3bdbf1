//! Asking the model to sum up the messages that are about to be dropped.

use super::{Conversation, Limits, Message, Request};
use crate::{Detail, Entry, Event, Seq, Usage};

pub const SUMMARISING: &str = include_str!("summary.txt");
const MOST_BYTES: u64 = 16_000;
const BYTES_PER_WORD: usize = 8;

impl Conversation {
    /// It is one message of text, since a server may refuse past calls where no tool is offered.
    pub fn summary_request(&self, before: Seq, limits: &Limits) -> Request {
        let mut text =
            String::from_iter(self.summary.iter().map(|it| format!("Earlier notes:\n{it}\n")));
        for (_, message) in self.history.iter().take_while(|(seq, _)| *seq < before) {
            match message {
                Message::User(said) => text += &part("The person", said),
                Message::Notice(_) => {}
                Message::Reply(exchange) => {
                    text += &part("The assistant", &exchange.reply.text);
                    for (call, result) in exchange.calls() {
                        text += &part(&format!("Its call of {}", call.name), &call.arguments);
                        text += &part("The result", &result.text);
                    }
                }
            }
        }
        let words = most_bytes(limits) / BYTES_PER_WORD;
        text += &format!(
            "\nThat is the end of the transcript. Write the notes, in at most {words} words."
        );
        let (tools, messages, anchors) = (Vec::new(), vec![Message::user(&text)], Vec::new());
        Request { system: SUMMARISING, tools, messages, rewritten: false, anchors }
    }

    /// None if the model wrote nothing.
    pub fn summarised(
        &self,
        before: Seq,
        text: &str,
        usage: Usage,
        limits: &Limits,
    ) -> Option<Entry> {
        let mut text = text.trim().to_owned();
        self.withheld.mask(&mut text);
        text.truncate(text.floor_char_boundary(most_bytes(limits)));
        let event = Event::HistorySummarised { messages_before: before, usage };
        (!text.is_empty()).then(|| event.with(Detail::Text(text)))
    }
}

/// About a sixth of a request.
fn most_bytes(limits: &Limits) -> usize {
    (limits.tokens / 2).min(MOST_BYTES) as usize
}

/// Only a heading starts at the margin, so no page can put words into the person's mouth.
fn part(heading: &str, text: &str) -> String {
    let lines = String::from_iter(text.trim().lines().map(|line| format!(" {line}\n")));
    if lines.is_empty() { lines } else { format!("{heading}:\n{lines}") }
}
