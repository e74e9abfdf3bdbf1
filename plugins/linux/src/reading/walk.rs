//! A page, or any other tree of text, walked only as far as is read. An offset is the number of
//! passages before.

use super::{Gathering, markdown, require_within};
use crate::elements::outline::CHILD;
use crate::elements::roles::{Facts, SELECTED, VISIBLE};
use crate::elements::view::View;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi_text::{self, Part};
use agent_plugin_kit::types::Excerpt;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::{Rc, Weak};

const PARTS_AT_ONCE: usize = 200;
const MOST_PARTS: usize = 200_000;
const PRESENTATION: u32 = 93;
/// Subscript and superscript, which stand within a line as labels do.
const SCRIPTS: [u32; 2] = [119, 120];

const ONLY_A_PART: &str = "this is only a part: a list or a table has more than the app gives, as \
    one has that makes its rows while it scrolls; scroll it and read again";
const ONLY_A_SLIDE: &str = "this is only the slide that shows; go to another and read again";

enum Token {
    Object(String),
    Text(String),
    /// What the next passage begins with.
    Prefix(String),
    Break,
    HeadingEnd,
    TableStart,
    RowStart,
    CellStart,
    RowEnd,
}

#[derive(Default)]
struct Walk {
    root: String,
    /// The view that it was begun in. A later one means that the app has changed something.
    view: Weak<View>,
    /// The next one last.
    tokens: Vec<Token>,
    fetched: HashMap<String, Option<Part>>,
    /// What will be needed, about in order.
    wanted: VecDeque<String>,
    met: HashSet<String>,
    prefix: String,
    line: String,
    /// The cells of each row that is open, outermost first.
    rows: Vec<Vec<String>>,
    is_first_row: bool,
    heading: String,
    /// Each with its place.
    passages: Vec<(String, String)>,
    note: Option<&'static str>,
}

thread_local! {
    /// Kept so that the next page costs only its own text.
    static LAST: RefCell<Option<Walk>> = const { RefCell::new(None) };
}

pub fn read(view: &Rc<View>, root: Part, offset: u64, mut gathering: Gathering) -> Result<Excerpt> {
    let goes_on = |walk: &Walk| {
        offset > 0 && walk.root == root.item.object && walk.view.as_ptr() == Rc::as_ptr(view)
    };
    let mut walk = LAST.take().filter(goes_on).unwrap_or_else(|| Walk::begin(view, root));
    let mut at = offset as usize;
    while walk.reaches(at)? && (gathering.passages.is_empty() || !gathering.is_full()) {
        let (place, text) = walk.passages[at].clone();
        gathering.push(at as u64, place, text);
        at += 1;
    }
    require_within(offset, walk.passages.len() as u64)?;
    let (next, note) =
        ((at < walk.passages.len()).then_some(at as u64), walk.note.map(String::from));
    LAST.set(Some(walk).filter(|_| next.is_some()));
    Ok(Excerpt { note, ..gathering.finish(next) })
}

impl Walk {
    fn begin(view: &Rc<View>, root: Part) -> Self {
        let note = (root.item.role == PRESENTATION).then_some(ONLY_A_SLIDE);
        let mut walk = Self {
            root: root.item.object.clone(),
            view: Rc::downgrade(view),
            note,
            ..Self::default()
        };
        walk.is_first_row = root.item.kind() == "table";
        walk.wanted.extend(needed(&root).iter().cloned());
        walk.tokens.push(Token::Break);
        let content = walk.content(&root);
        walk.tokens.extend(content.into_iter().rev());
        walk
    }

    /// Whether the document has that passage.
    fn reaches(&mut self, passage: usize) -> Result<bool> {
        while let Some(token) = self.tokens.pop_if(|_| self.passages.len() <= passage) {
            match token {
                Token::Object(object) => self.enter(&object)?,
                Token::Text(text) => self.write(&text),
                Token::Prefix(prefix) if self.rows.is_empty() => self.prefix = prefix,
                Token::Prefix(_) => {}
                Token::Break => self.end_line(),
                Token::HeadingEnd => {
                    let heading =
                        format!("under {:?}", String::from_iter(self.line.trim().chars().take(60)));
                    self.end_line();
                    (self.heading, self.prefix) = (heading, String::new());
                }
                Token::TableStart => self.is_first_row |= self.rows.is_empty(),
                Token::RowStart => self.rows.push(Vec::new()),
                Token::CellStart => {
                    self.rows.last_mut().into_iter().for_each(|row| row.push(String::new()))
                }
                Token::RowEnd => self.end_row(),
            }
        }
        Ok(passage < self.passages.len())
    }

    fn enter(&mut self, object: &str) -> Result<()> {
        if self.met.len() >= MOST_PARTS {
            self.note = Some(ONLY_A_PART);
        } else if self.met.insert(object.into())
            && let Some(part) = self.take(object)?
        {
            let tokens = self.tokens_of(&part)?;
            self.tokens.extend(tokens.into_iter().rev());
        }
        Ok(())
    }

    /// One round trip fetches what comes after it too.
    fn take(&mut self, object: &str) -> Result<Option<Part>> {
        if !self.fetched.contains_key(object) {
            let is_new = |it: &String| !self.met.contains(it) && !self.fetched.contains_key(it);
            let ahead =
                std::iter::from_fn(|| self.wanted.pop_front()).filter(is_new).take(PARTS_AT_ONCE);
            let objects = Vec::from_iter([object.to_owned()].into_iter().chain(ahead));
            let parts = atspi_text::parts(&objects)?;
            let children = Vec::from_iter(parts.iter().flatten().flat_map(needed).cloned());
            children.into_iter().rev().for_each(|child| self.wanted.push_front(child));
            self.fetched.extend(objects.into_iter().zip(parts));
        }
        Ok(self.fetched.remove(object).flatten())
    }

    fn tokens_of(&mut self, part: &Part) -> Result<Vec<Token>> {
        use Token::*;
        let (item, name) = (&part.item, part.item.name.trim());
        let text = |text: &str| Text(text.into());
        let control = |state: &str| vec![Text(format!(" [{} {name:?}{state}] ", item.kind()))];
        let (before, after) = match item.kind() {
            _ if item.is_password() => return Ok(control(" password")),
            "menu" | "menu bar" | "toolbar" | "scroll bar" | "separator" => return Ok(Vec::new()),
            _ if !item.is(VISIBLE)
                && self.view.upgrade().is_some_and(|it| !it.quirks.has_pages) =>
            {
                return Ok(Vec::new());
            }
            "image" => {
                return Ok(Vec::from_iter((!name.is_empty()).then(|| Text(format!("![{name}]")))));
            }
            "checkbox" | "radio button" | "switch" | "toggle button" => {
                return Ok(control(if item.is_checked() { " checked" } else { "" }));
            }
            "button" | "slider" | "progress bar" => return Ok(control("")),
            "entry" | "spin button" if !item.text.as_ref().is_some_and(|it| it.contains(CHILD)) => {
                return Ok(control(&format!(" = {:?}", item.text.as_deref().unwrap_or_default())));
            }
            "combo box" => return Ok(control(&format!(" = {:?}", choice(part)?))),
            "link" => (vec![text("[")], vec![text("]")]),
            "label" if self.view.upgrade().is_some_and(|it| it.quirks.has_pages) => {
                (vec![], vec![])
            }
            _ if SCRIPTS.contains(&item.role) => (vec![], vec![]),
            "heading" => (vec![Break, Prefix(markdown::heading(part.level))], vec![HeadingEnd]),
            "list item" => {
                (vec![Break, Prefix("  ".repeat(part.level.clamp(1, 8) as usize - 1))], vec![Break])
            }
            "table" => (vec![Break, TableStart], vec![Break]),
            "row" => (vec![Break, RowStart], vec![RowEnd]),
            "cell" | "column header" | "row header" => (vec![CellStart], vec![Break]),
            _ => (vec![Break], vec![Break]),
        };
        Ok(before.into_iter().chain(self.content(part)).chain(after).collect())
    }

    fn content(&mut self, part: &Part) -> Vec<Token> {
        let (text, children) = (part.item.text.as_deref().unwrap_or_default(), needed(part));
        let made = part.size.map_or(part.child_count, |(_, rows)| rows).max(part.child_count);
        let claims_more =
            part.claimed > made && matches!(part.item.kind(), "list" | "table" | "tree");
        let is_cut = part.children.is_empty()
            && (part.child_count > 0 || part.length > 0)
            && text.is_empty();
        if claims_more || is_cut {
            self.note = Some(ONLY_A_PART);
        }
        let objects = children.iter().cloned().map(Token::Object);
        let texts = text.split(CHILD).map(|text| Token::Text(text.into()));
        match children.len() {
            0 if text.is_empty() && part.item.kind() != "document" => {
                vec![Token::Text(part.item.name.clone())]
            }
            0 => texts.collect(),
            // Firefox has children only for what stands in the text, and Chromium for the text too.
            count if count == text.matches(CHILD).count() => {
                let objects = objects.map(Some).chain([None]);
                texts
                    .zip(objects)
                    .flat_map(|(text, object)| [Some(text), object])
                    .flatten()
                    .collect()
            }
            _ => objects.collect(),
        }
    }

    fn write(&mut self, text: &str) {
        match self.rows.last_mut() {
            Some(row) if row.is_empty() => {
                row.extend((!text.trim().is_empty()).then(|| text.into()))
            }
            Some(row) => row.last_mut().into_iter().for_each(|cell| cell.push_str(text)),
            None => {
                // A control brings its own spaces.
                let is_by_a_control = self.line.ends_with("] ") || text.starts_with(" [");
                let is_spaced = is_by_a_control && self.line.ends_with(' ');
                self.line.push_str(if is_spaced { text.trim_start_matches(' ') } else { text });
            }
        }
    }

    fn end_line(&mut self) {
        if !self.rows.is_empty() {
            return self.write(" ");
        }
        let line = std::mem::take(&mut self.line);
        // A list's marker waits for its text.
        if matches!(line.trim(), "•" | "◦" | "■" | "▪") {
            self.prefix += "- ";
        } else if !line.trim().is_empty() {
            let line = if line.contains('\n') { line.trim_end() } else { line.trim() };
            let rest = ["• ", "◦ ", "■ ", "▪ "].iter().find_map(|marker| line.strip_prefix(marker));
            let line = std::mem::take(&mut self.prefix)
                + &rest.map_or(line.into(), |rest| format!("- {rest}"));
            self.add(&line);
        }
    }

    fn end_row(&mut self) {
        let cells = self.rows.pop().unwrap_or_default();
        if !self.rows.is_empty() {
            return self.write(&(cells.join(" ") + "; "));
        }
        let line = markdown::row(cells.iter().map(String::as_str));
        let rule = std::mem::take(&mut self.is_first_row)
            .then(|| format!("\n{}", markdown::rule(cells.len())));
        self.add(&(line + &rule.unwrap_or_default()));
    }

    fn add(&mut self, text: &str) {
        let pieces = markdown::in_pieces(text).map(|piece| piece.trim_end().to_owned());
        self.passages.extend(pieces.map(|piece| (self.heading.clone(), piece)));
    }
}

/// The children that its own text does not tell of already.
fn needed(part: &Part) -> &[String] {
    let is_told = part.item.text.as_ref().is_some_and(|it| !it.is_empty() && !it.contains(CHILD));
    let is_shut =
        matches!(part.item.kind(), "menu" | "menu bar" | "toolbar" | "combo box" | "button");
    if is_told || is_shut { &[] } else { &part.children }
}

/// What a combo box shows.
fn choice(combo: &Part) -> Result<String> {
    let parts = |of: &Part| atspi_text::parts(&of.children[..of.children.len().min(1000)]);
    if let Some(text) = combo.item.text.as_ref().filter(|it| !it.contains(CHILD)) {
        return Ok(text.clone());
    }
    let Some(list) = parts(combo)?.into_iter().flatten().next() else { return Ok(String::new()) };
    let chosen = parts(&list)?.into_iter().flatten().find(|choice| choice.item.is(SELECTED));
    Ok(chosen.map(|chosen| chosen.item.name).unwrap_or_default())
}
