//! Reads what release 0.1 stored. Its bytes are never rewritten, since the chains cover them.
//!
//! Only a grant's terms, a request, a result and a refusal had another shape than they have now.

mod facts;

pub use facts::add_facts;

use crate::content::Blob;
use crate::tables::decode;
use agent_core::{CallRequest, CallResult, Detail, Event, Grant, Terms};

pub const NUMBER: u8 = 1;

// Positions among the variants.
const GRANTED: u8 = 10;
const LAST_EVENT: u8 = 23;
const REQUEST: u8 = 3;
pub const RESULT: u8 = 4;
const REFUSAL: u8 = 5;

/// The event, and where its detail is.
pub fn event(bytes: &[u8]) -> Option<(Event, Option<Blob>)> {
    match bytes.split_first()? {
        (&GRANTED, fields) => {
            let (scopes, (place, apps, expires), lifetime, source, detail) = decode(fields)?;
            let terms = Terms { apps, expires, ..Terms::whole(place) };
            Some((Event::Granted(Grant { scopes, terms, lifetime, source }), detail))
        }
        (..=LAST_EVENT, _) => decode(bytes),
        _ => None,
    }
}

/// With no facts yet: see [`add_facts`].
pub fn detail(bytes: &[u8]) -> Option<Detail> {
    let request =
        |(tool_call, arguments)| CallRequest { tool_call, arguments, secrets: Vec::new() };
    let facts = Box::default();
    match bytes.split_first()? {
        (..REQUEST, _) => decode(bytes),
        (&REQUEST, fields) => Some(Detail::Request(request(decode(fields)?))),
        (&RESULT, fields) => {
            let (text, image, frame_id, marks, secrets, flow_step) = decode(fields)?;
            let result = CallResult { text, facts, image, frame_id, marks, secrets, flow_step };
            Some(Detail::Result(result))
        }
        (&REFUSAL, fields) => {
            let (asked, text) = decode(fields)?;
            Some(Detail::Refusal { request: request(asked), text, facts })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests;
