//! Borrowing the clipboard through the broker.

use super::Mac;
use crate::clipboard::{Lender, Taken};
use crate::display::{Content, Result};
use agent_broker::Request;
use agent_ticket::Ticket;

pub struct Pasteboard(pub Mac);

impl Lender for Pasteboard {
    fn offer(&mut self, contents: &[Content], ticket: &Ticket) -> Result<Taken> {
        let typed = |Content { mime_type, text }: &Content| {
            let kind = match mime_type.as_str() {
                "text/html" => "public.html",
                "text/markdown" => "net.daringfireball.markdown",
                _ => "public.utf8-plain-text",
            };
            (kind.into(), text.clone())
        };
        self.0.ask(&Request::Offer(contents.iter().map(typed).collect()), ticket)?;
        Ok(Taken::default())
    }

    fn give_back(&mut self) -> Result<()> {
        self.0.with_broker(|broker| broker.tell(&Request::GiveBack))
    }
}
