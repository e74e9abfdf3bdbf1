//! A Writer document. Its tree has only what is in view, but each paragraph names the next. An
//! offset is the number of passages before.
//!
//! Writer keeps the layout of a few hundred paragraphs. One that has lost it comes out blank, and
//! then stays blank in the tree, so a long document is not walked at all.

use super::{Gathering, address, markdown, require_within};
use crate::elements::outline::CHILD;
use crate::elements::roles::{Facts, HORIZONTAL, PARAGRAPH};
use crate::elements::view::View;
use agent_plugin_kit::atspi_text::{self, Part};
use agent_plugin_kit::types::{ErrorCode, Excerpt};
use agent_plugin_kit::{Result, atspi};
use std::collections::VecDeque;

/// Twenty pages, in the twips that its scroll bar counts.
const LONGEST: f64 = 350_000.0;
/// Up to this many paragraphs, none has lost its layout.
const SURELY_KEPT: usize = 250;
const MOST_PARAGRAPHS: usize = 2000;
/// This many blank paragraphs in a row are taken for lost ones.
const MOST_BLANKS: usize = 12;
/// Headers, footers and footnotes each have a flow of their own.
const APART: [u32; 3] = [71, 72, 124];

const ONLY_IN_VIEW: &str = "this is only what is in view, since Writer does not give the rest of so \
    long a document, and may leave a paragraph blank; use ctrl+f and images, or read a PDF of it";
const ONLY_A_PART: &str = "this may be only a part, since Writer gave many blank paragraphs; \
    check with ctrl+f or an image";

struct Paragraph {
    part: Part,
    /// The table's cell that it is in, with that cell's row.
    cell: Option<(String, u32)>,
}

pub fn read(
    view: &View,
    document: usize,
    offset: u64,
    mut gathering: Gathering,
) -> Result<Excerpt> {
    let (paragraphs, note) = gather(view, document)?;
    let texts = passages(&Vec::from(paragraphs));
    require_within(offset, texts.len() as u64)?;
    let mut texts = (0..).zip(texts).skip(offset as usize).peekable();
    while let Some((at, (place, text))) = texts.next_if(|_| gathering.room > 0) {
        gathering.push(at, place, text);
    }
    Ok(Excerpt {
        note: note.map(String::from),
        ..gathering.finish(texts.peek().map(|(at, _)| *at))
    })
}

/// None if some may be missing.
pub fn paragraphs(view: &View, document: usize) -> Result<Option<Vec<atspi::Item>>> {
    let (found, doubt) = gather(view, document)?;
    Ok(doubt.is_none().then(|| found.into_iter().map(|it| it.part.item).collect()))
}

fn gather(view: &View, document: usize) -> Result<(VecDeque<Paragraph>, Option<&'static str>)> {
    let is_in_the_flow = |index: &usize| {
        let item = &view.items[*index];
        (item.role == PARAGRAPH || item.kind() == "heading")
            && !view.ancestors(*index).any(|at| APART.contains(&view.items[at].role))
    };
    let in_view = view.descendants(document).filter(is_in_the_flow).map(|index| {
        let parent = view.ancestors(index).next().unwrap_or(document);
        paragraph([index, parent].map(|at| view.items[at].object.clone()))
    });
    let is_apart = |index: usize| APART.contains(&view.items[index].role);
    let has_no_body = !view.descendants(document).any(|index| is_in_the_flow(&index));
    if has_no_body && view.descendants(document).any(is_apart) {
        return Err(ErrorCode::ElementUnavailable.because(
            "only a header, a footer or a note is in view, and the text is read from a paragraph \
             that shows; scroll up, and read again",
        ));
    }
    if is_long(view, document)? {
        return Ok((in_view.collect::<Result<_>>()?, Some(ONLY_IN_VIEW)));
    }
    follow(in_view.take(1).collect::<Result<_>>()?)
}

fn is_long(view: &View, document: usize) -> Result<bool> {
    let is_its_bar = |around: usize| {
        let mut inside = view.descendants(around).map(|index| &view.items[index]);
        inside.find(|item| item.kind() == "scroll bar" && !item.is(HORIZONTAL))
    };
    let bar = view.ancestors(document).find_map(is_its_bar);
    Ok(bar
        .map(|bar| atspi::number_range(&bar.object))
        .transpose()?
        .is_some_and(|(_, end)| end > LONGEST))
}

fn paragraph(own_and_parent: [String; 2]) -> Result<Paragraph> {
    let mut parts = atspi_text::parts(&own_and_parent)?.into_iter();
    let (part, parent) = (parts.next().flatten().ok_or_else(super::gone)?, parts.next().flatten());
    let cell = parent.map(|parent| parent.item).filter(|parent| parent.kind() == "cell");
    let cell =
        cell.and_then(|cell| Some((cell.object, address::parse(cell.name.split('.').next()?)?.1)));
    Ok(Paragraph { part, cell })
}

/// From one paragraph to both ends. With a note, if some may be missing.
fn follow(mut found: VecDeque<Paragraph>) -> Result<(VecDeque<Paragraph>, Option<&'static str>)> {
    let mut is_whole = true;
    for backwards in [true, false] {
        let mut blanks = 0;
        while let Some(end) = if backwards { found.front() } else { found.back() } {
            let Some(next) = atspi_text::next_in_flow(&end.part.item.object, backwards)? else {
                break;
            };
            let next = paragraph(next.into())?;
            // A form's table has many empty cells.
            blanks =
                if next.part.length > 0 { 0 } else { blanks + usize::from(next.cell.is_none()) };
            if backwards {
                found.push_front(next)
            } else {
                found.push_back(next)
            }
            if blanks >= MOST_BLANKS || found.len() >= MOST_PARAGRAPHS {
                is_whole = false;
                break;
            }
        }
    }
    is_whole &= found.len() <= SURELY_KEPT || found.iter().all(|it| it.part.length > 0);
    Ok((found, (!is_whole).then_some(ONLY_A_PART)))
}

/// Each with its place.
fn passages(paragraphs: &[Paragraph]) -> Vec<(String, String)> {
    let text = |it: &Paragraph| it.part.item.text.as_deref().unwrap_or_default().replace(CHILD, "");
    let row = |it: &Paragraph| it.cell.as_ref().map(|(_, row)| *row);
    let (mut passages, mut place) = (Vec::new(), String::new());
    for run in paragraphs.chunk_by(|one, other| row(one).is_some() && row(one) == row(other)) {
        if row(&run[0]).is_some() {
            let cells = run.chunk_by(|one, other| one.cell == other.cell);
            let cells =
                Vec::from_iter(cells.map(|cell| Vec::from_iter(cell.iter().map(text)).join(" ")));
            let line = markdown::row(cells.iter().map(String::as_str));
            let rule =
                (row(&run[0]) == Some(0)).then(|| format!("\n{}", markdown::rule(cells.len())));
            passages.push((place.clone(), line + &rule.unwrap_or_default()));
        } else if run[0].part.item.kind() == "heading" {
            place = format!("under {:?}", text(&run[0]));
            passages.push((String::new(), markdown::heading(run[0].part.level) + &text(&run[0])));
        } else {
            passages
                .extend(markdown::in_pieces(&text(&run[0])).map(|it| (place.clone(), it.into())));
        }
    }
    passages
}
