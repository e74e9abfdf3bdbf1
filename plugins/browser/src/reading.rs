//! The action `read`: a tab's own document, then the frames in it.

use crate::script::Element;
use crate::tab::Tab;
use agent_plugin_kit::types::{ErrorCode, Excerpt, Passage, TextRequest};
use agent_plugin_kit::{Result, devtools};
use serde::Deserialize;
use serde_json::json;

/// An offset counts passages within a document, and this much for each document before it.
const PER_DOCUMENT: u64 = 10_000_000;
const MOST_DOCUMENTS: usize = 100;
const PARTIAL: &str =
    "a list here makes only the rows near its view; scroll it and read again for more";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    refusal: Option<String>,
    passages: Vec<Block>,
    is_done: bool,
    is_partial: bool,
    frames: Vec<u32>,
}

#[derive(Deserialize)]
struct Block {
    place: String,
    text: String,
}

pub fn read(request: &TextRequest) -> Result<Excerpt> {
    if request.range.is_some() {
        return Err(ErrorCode::InvalidArgument
            .because("a page has no cells by address; leave out `range`, or give a `query`"));
    }
    let mut roots = vec![match &request.element {
        Some(node) => Element::of(node),
        None => Element { document: Tab::of(&request.window).document()?, id: 0 },
    }];
    let mut excerpt = Excerpt { head: None, passages: Vec::new(), next: None, note: None };
    let (mut room, mut number) = (request.bytes as usize, 0);
    while let Some(root) = roots.get(number).copied() {
        let first = number as u64 * PER_DOCUMENT;
        // An earlier document is gone through only for its frames.
        let from = request.offset.saturating_sub(first).min(PER_DOCUMENT);
        let part: Part = root.run("page.text", json!({"offset": from, "bytes": room.max(1)}))?;
        if part.refusal.is_some() && number == 0 {
            return Err(ErrorCode::ElementUnavailable.because("the element is gone; observe again"));
        }
        excerpt.note = excerpt.note.or(part.is_partial.then(|| PARTIAL.into()));
        let next = first + from + part.passages.len() as u64;
        for (Block { place, text }, offset) in part.passages.into_iter().zip(first + from..) {
            room = room.saturating_sub(text.len());
            excerpt.passages.push(Passage { offset, place, text });
        }
        if !part.is_done && part.refusal.is_none() {
            return Ok(Excerpt { next: Some(next), ..excerpt });
        }
        if roots.len() + part.frames.len() > MOST_DOCUMENTS {
            excerpt.note = Some(format!("only the first {MOST_DOCUMENTS} frames are read"));
        }
        for frame in part.frames.into_iter().take(MOST_DOCUMENTS.saturating_sub(roots.len())) {
            match devtools::inner_document(root.document, frame)? {
                Some(document) => roots.push(Element { document, id: 0 }),
                None => {
                    excerpt.note = Some("a frame has not loaded, so its text is missing".into())
                }
            }
        }
        number += 1;
    }
    Ok(excerpt)
}
