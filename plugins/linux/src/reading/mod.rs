//! The action `read`: which part of a window is its content, and how each kind of it is read.

pub mod address;
mod flow;
mod markdown;
mod plain;
mod table;
mod walk;

pub use flow::paragraphs;

use crate::elements::roles::{Facts, HORIZONTAL, PAGE, SPREADSHEET, TEXT_DOCUMENT};
use crate::elements::view::View;
use crate::elements::{Space, visible_part};
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item};
use agent_plugin_kit::atspi_text::{self, Part};
use agent_plugin_kit::types::{Error, ErrorCode, Excerpt, Passage, TextRequest};
use std::time::{Duration, Instant};

/// After this long an excerpt ends where it is, and gives the offset to go on at.
const TIME_TO_READ: Duration = Duration::from_secs(4);

const ONLY_THE_SCREEN: &str = "a terminal gives only the lines in view; for earlier ones, press \
    shift+pageup and read again, or send the output to a file";

/// An excerpt that is being put together.
struct Gathering {
    passages: Vec<Passage>,
    room: usize,
    began: Instant,
}

pub fn read(request: &TextRequest, space: Space) -> Result<Excerpt> {
    let view = View::read(&request.window, space)?;
    let root = match &request.element {
        Some(node) => view.position(node).ok_or_else(gone)?,
        None => 0,
    };
    let root = content_of(&view, root);
    let (item, part) = (&view.items[root], part(&view.items[root].object)?.ok_or_else(gone)?);
    let mut gathering =
        Gathering { passages: Vec::new(), room: request.bytes as usize, began: Instant::now() };
    let is_in_a_page =
        view.ancestors(root).any(|at| view.items[at].kind() == "document") && view.quirks.has_pages;
    if let Some(size) = part.size.filter(|_| !is_in_a_page && !view.quirks.is_made_of_markup) {
        return table::read(&view, root, size, request, gathering);
    }
    if request.range.is_some() {
        return Err(ErrorCode::InvalidArgument.because(format!(
            "`range` is for a sheet or an app's own table, and this is a {}; leave it out",
            item.kind()
        )));
    }
    let has_pages = view.items.get(root + 1).is_some_and(|first| first.role == PAGE);
    match item.kind() {
        _ if item.is_password() => {
            Err(ErrorCode::NotAuthorized.because("a password field is never read"))
        }
        "document" if item.role == TEXT_DOCUMENT => {
            flow::read(&view, root, request.offset, gathering)
        }
        "document" if has_pages => plain::pages(&part, request.offset, gathering),
        "terminal" if part.children.is_empty() => {
            let excerpt = plain::lines(&part, view.quirks, request.offset, gathering)?;
            let note = may_have_scrolled(&view, root)?.then(|| ONLY_THE_SCREEN.into());
            Ok(Excerpt { note: excerpt.note.or(note), ..excerpt })
        }
        "text area" if part.children.is_empty() => {
            plain::lines(&part, view.quirks, request.offset, gathering)
        }
        "entry" | "spin button" => {
            require_within(request.offset, 1)?;
            gathering.push(0, String::new(), item.text.clone().unwrap_or_default());
            Ok(gathering.finish(None))
        }
        _ => walk::read(&view, part, request.offset, gathering),
    }
}

/// For the window or a pane, the largest thing in it that holds text, if it takes up a good part.
fn content_of(view: &View, root: usize) -> usize {
    let area = |index: &usize| {
        visible_part(view, *index).map_or(0, |it| u64::from(it.width) * u64::from(it.height))
    };
    let holds_text = |item: &Item| {
        matches!(item.kind(), "document" | "terminal" | "text area" | "table" | "tree" | "list")
    };
    let is_outermost = |index: &usize| {
        !view.ancestors(*index).take_while(|at| *at != root).any(|at| holds_text(&view.items[at]))
    };
    let inside = view.descendants(root).filter(|index| holds_text(&view.items[*index]));
    let largest =
        inside.filter(is_outermost).max_by_key(area).filter(|it| 5 * area(it) >= area(&root));
    let content =
        largest.filter(|_| root == 0 || view.items[root].kind() == "scroll area").unwrap_or(root);
    let sheet = view.descendants(content).find(|index| view.items[*index].kind() == "table");
    sheet.filter(|_| view.items[content].role == SPREADSHEET).unwrap_or(content)
}

/// False only if a terminal's scroll bar says that it has no more lines.
fn may_have_scrolled(view: &View, terminal: usize) -> Result<bool> {
    let mut beside = view.ancestors(terminal).take(1).flat_map(|parent| view.descendants(parent));
    let is_its_bar = |item: &Item| item.kind() == "scroll bar" && !item.is(HORIZONTAL);
    let Some(bar) = beside.find(|index| is_its_bar(&view.items[*index])) else { return Ok(true) };
    atspi::number_range(&view.items[bar].object).map(|(least, greatest)| least < greatest)
}

/// None if the object has gone.
pub fn part(object: &str) -> Result<Option<Part>> {
    Ok(atspi_text::parts(&[object.into()])?.pop().flatten())
}

fn gone() -> Error {
    ErrorCode::ElementUnavailable.because("what was to be read has gone; observe again")
}

fn require_within(offset: u64, end: u64) -> Result<()> {
    if offset < end.max(1) {
        return Ok(());
    }
    Err(ErrorCode::InvalidArgument.because(format!(
        "offset {offset} is past the end; the last is {}, so give 0 or one that a result named",
        end.saturating_sub(1)
    )))
}

impl Gathering {
    fn push(&mut self, offset: u64, place: String, text: String) {
        self.room = self.room.saturating_sub(text.len() + 1);
        self.passages.push(Passage { offset, place, text });
    }

    fn is_full(&self) -> bool {
        self.room == 0 || self.began.elapsed() > TIME_TO_READ
    }

    fn finish(self, next: Option<u64>) -> Excerpt {
        Excerpt { head: None, passages: self.passages, next, note: None }
    }
}
