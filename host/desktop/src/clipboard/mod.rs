//! What borrowing the clipboard means on every desktop.

mod loan;

pub use loan::{Lender, Loan, await_returns};

use crate::display::{Content, Result};
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

pub const MAX_BYTES: usize = 64 << 20;
pub const TIME_TO_HAND_OVER: Duration = Duration::from_secs(3);
pub const PLAIN_TEXT: &str = "text/plain;charset=utf-8";

/// The names under which older apps ask for plain text.
const PLAIN_TEXT_ALIASES: [&str; 3] = ["UTF8_STRING", "TEXT", "text/plain"];

/// What is on a clipboard, in each of its formats.
pub type Formats = Vec<(String, Arc<[u8]>)>;

pub fn formats(contents: &[Content]) -> Formats {
    let mut formats = Formats::new();
    for Content { mime_type, text } in contents {
        let bytes: Arc<[u8]> = text.as_bytes().into();
        let aliases = PLAIN_TEXT_ALIASES.into_iter().filter(|_| mime_type == PLAIN_TEXT);
        let names = [mime_type.as_str()].into_iter().chain(aliases);
        formats.extend(names.map(|name| (name.into(), bytes.clone())));
    }
    formats
}

/// Leaves out requests that are not content, and pictures that would be converted from the PNG.
pub fn worth_saving(mut names: Vec<String>) -> Vec<String> {
    const NOT_CONTENT: [&str; 7] = [
        "DELETE",
        "INSERT_PROPERTY",
        "INSERT_SELECTION",
        "MULTIPLE",
        "SAVE_TARGETS",
        "TARGETS",
        "TIMESTAMP",
    ];
    let has_png = names.iter().any(|name| name == "image/png");
    let is_converted =
        |name: &str| name.starts_with("image/") && !name.contains("png") && !name.contains("svg");
    names.retain(|name| !(NOT_CONTENT.contains(&name.as_str()) || has_png && is_converted(name)));
    names
}

pub fn cannot_save(cause: &str) -> CallError {
    ErrorCode::ActionUnavailable
        .because(format!("the person's clipboard could not be put back ({cause}); use type"))
}

/// Whether an app has read an offer. Whoever serves the offer sets it.
#[derive(Clone, Default)]
pub struct Taken(Arc<AtomicBool>);

impl Taken {
    pub fn set(&self, taken: bool) {
        self.0.store(taken, SeqCst);
    }

    pub fn get(&self) -> bool {
        self.0.load(SeqCst)
    }

    pub fn wait(&self, ticket: &Ticket) -> Result<bool> {
        let start = Instant::now();
        while !self.get() {
            if start.elapsed() > TIME_TO_HAND_OVER {
                return Ok(false);
            }
            ticket.sleep(Duration::from_millis(1))?;
        }
        Ok(true)
    }
}
