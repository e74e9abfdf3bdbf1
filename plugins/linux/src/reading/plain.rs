//! Text with no structure but its lines or its pages.

use super::{Gathering, markdown, require_within};
use crate::quirks::Quirks;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi_text::{self, Part};
use agent_plugin_kit::types::Excerpt;

const CHARACTERS_AT_ONCE: u32 = 16_000;
const PAGES_AT_ONCE: usize = 4;

/// An editor or a terminal. An offset is the app's own, in characters.
pub fn lines(
    part: &Part,
    quirks: &Quirks,
    offset: u64,
    mut gathering: Gathering,
) -> Result<Excerpt> {
    require_within(offset, part.length.into())?;
    let length = |text: &str| {
        if quirks.counts_utf16 { text.encode_utf16().count() } else { text.chars().count() }
    };
    // Lines can be numbered only when they are counted from the start.
    let (mut at, mut line) = (offset as u32, (offset == 0).then_some(1));
    while at < part.length && (gathering.passages.is_empty() || !gathering.is_full()) {
        let (start, end) = (at, part.length.min(at.saturating_add(CHARACTERS_AT_ONCE)));
        let text = atspi_text::text_between(&part.item.object, start, end)?;
        let mut pieces = Vec::from_iter(text.split_inclusive('\n').flat_map(markdown::in_pieces));
        if end < part.length && pieces.len() > 1 {
            pieces.pop();
        }
        for piece in pieces {
            let place = line.map(|line| format!("line {line}")).unwrap_or_default();
            gathering.push(at.into(), place, piece.trim_end_matches(['\n', '\r']).into());
            at += length(piece) as u32;
            line = line.map(|line| line + u32::from(piece.ends_with('\n')));
        }
        if at == start {
            let note = Some("the app gave no more of its text, though it has more".into());
            return Ok(Excerpt { note, ..gathering.finish(None) });
        }
    }
    Ok(gathering.finish((at < part.length).then_some(at.into())))
}

/// A PDF. An offset is the number of pages before.
pub fn pages(document: &Part, offset: u64, mut gathering: Gathering) -> Result<Excerpt> {
    let (all, mut at, mut blank) = (&document.children, offset as usize, 0);
    require_within(offset, all.len() as u64)?;
    while at < all.len() && (gathering.passages.is_empty() || !gathering.is_full()) {
        for page in atspi_text::parts(&all[at..all.len().min(at + PAGES_AT_ONCE)])? {
            let text = page.and_then(|page| page.item.text).unwrap_or_default();
            blank += usize::from(text.trim().is_empty());
            let text = format!("## Page {} of {}\n{}\n", at + 1, all.len(), text.trim_end());
            gathering.push(at as u64, format!("page {}", at + 1), text);
            at += 1;
        }
    }
    let note = match (all.len(), document.child_count) {
        (0, pages @ 1..) => {
            Some(format!("{pages} pages are too many to read; use the app's own search"))
        }
        _ => (blank > 0).then(|| {
            "some pages have no text, as a scan has none; look at an image of those".into()
        }),
    };
    Ok(Excerpt { note, ..gathering.finish((at < all.len()).then_some(at as u64)) })
}
