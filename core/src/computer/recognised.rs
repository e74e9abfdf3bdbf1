//! Rows of text that were read from a window's pixels, where its app publishes none.

use super::{Elements, Match, hash_of, tree};
use crate::backend::{Excerpt, Hints, Node, Passage, Point, Rect, TextRequest, Tree, Window};
use crate::{CallError, ErrorCode};

pub const ROLE: &str = "text";
pub const NOTE: &str = "Rows of role text are read from pixels, so they may be misread or missing.";
/// In per cent. Less than this is mostly an icon that passed for letters.
const LEAST_CONFIDENCE: f32 = 30.0;
/// Lines that make up the caption of an icon are this near to having one middle.
const CENTRED: u32 = 3;

/// Some words that stand together, and their place on the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub text: String,
    pub bounds: Rect,
}

/// From tesseract's table of an image of `area`, which was `zoom` times as wide as that.
pub fn phrases(table: &str, area: Rect, zoom: f64) -> Vec<Phrase> {
    let word = |line: &str| {
        let [_, _, _, _, _, _, x, y, width, height, confidence, text] =
            Vec::from_iter(line.split('\t'))[..]
        else {
            return None;
        };
        let length = |it: &str| Some((f64::from(it.parse::<u16>().ok()?) / zoom).round() as u32);
        let bounds = Rect {
            x: area.x.saturating_add_unsigned(length(x)?),
            y: area.y.saturating_add_unsigned(length(y)?),
            width: length(width)?,
            height: length(height)?,
        };
        let is_sure = confidence.parse::<f32>().ok()? >= LEAST_CONFIDENCE;
        (!text.trim().is_empty()).then(|| (Phrase { text: text.trim().into(), bounds }, is_sure))
    };
    // A doubtful word stays in its phrase, or "Don't save" could read as "save".
    let mut phrases: Vec<(Phrase, bool)> = Vec::new();
    for (word, is_sure) in table.lines().filter_map(word) {
        match phrases.last_mut().filter(|(last, _)| goes_on(last.bounds, word.bounds)) {
            Some((last, has_a_sure_word)) => {
                last.take(" ", &word);
                *has_a_sure_word |= is_sure;
            }
            None => phrases.push((word, is_sure)),
        }
    }
    phrases.retain(|(phrase, is_sure)| *is_sure && phrase.text.contains(char::is_alphanumeric));
    phrases.into_iter().map(|(phrase, _)| phrase).collect()
}

/// Whether a word is on the same line, and no more than a wide space away.
fn goes_on(before: Rect, word: Rect) -> bool {
    let (gap, height) = (word.x - right(before), before.height.max(word.height) as i32);
    are_level(before, word) && (-2..=height).contains(&gap)
}

pub fn are_in_one_place(one: &Phrase, other: &Phrase) -> bool {
    let edges = |it: Rect| [it.x, it.y, right(it), bottom(it)];
    edges(one.bounds).into_iter().zip(edges(other.bounds)).all(|(a, b)| a.abs_diff(b) <= CENTRED)
}

fn are_level(one: Rect, other: Rect) -> bool {
    one.y < bottom(other) && other.y < bottom(one)
}

fn right(of: Rect) -> i32 {
    of.x.saturating_add_unsigned(of.width)
}

fn bottom(of: Rect) -> i32 {
    of.y.saturating_add_unsigned(of.height)
}

pub fn middle(of: Rect) -> Point {
    Point { x: of.x.midpoint(right(of)), y: of.y.midpoint(bottom(of)) }
}

impl Phrase {
    fn take(&mut self, gap: &str, more: &Self) {
        let (own, other) = (self.bounds, more.bounds);
        let (x, y) = (own.x.min(other.x), own.y.min(other.y));
        let width = right(own).max(right(other)).abs_diff(x);
        self.bounds = Rect { x, y, width, height: bottom(own).max(bottom(other)).abs_diff(y) };
        self.text.extend([gap, &more.text]);
    }
}

/// In a pane of icons, a name that is too long goes on below. Its first line could otherwise pass
/// for a shorter name.
pub fn as_captions(mut lines: Vec<Phrase>) -> Vec<Phrase> {
    lines.sort_by_key(|line| line.bounds.y);
    let mut captions: Vec<Phrase> = Vec::new();
    for line in lines {
        let is_above = |caption: &&mut Phrase| {
            middle(caption.bounds).x.abs_diff(middle(line.bounds).x) <= CENTRED
                && (0..=line.bounds.height as i32)
                    .contains(&(line.bounds.y - bottom(caption.bounds)))
        };
        match captions.iter_mut().find(is_above) {
            Some(caption) if caption.text.ends_with(['-', '_', '.']) => caption.take("", &line),
            Some(caption) => caption.take(" ", &line),
            None => captions.push(line),
        }
    }
    // The icons themselves pass for a sign or a letter.
    captions.retain(|it| it.text.chars().filter(|it| it.is_alphanumeric()).count() > 1);
    captions
}

/// The tree of a window that has none of its own.
pub fn bare_tree(window: &Window) -> Tree {
    let hints = Hints { mute: true, ..Hints::default() };
    let root =
        Node { role: "window".into(), bounds: Some(window.bounds), hints, ..Node::default() };
    Tree { nodes: vec![root], ..Tree::default() }
}

/// Puts phrases below a node, in reading order.
pub fn add(tree: &mut Tree, parent: u32, mut phrases: Vec<Phrase>) {
    phrases.sort_by_key(|phrase| middle(phrase.bounds).y);
    let mut added = Vec::new();
    for line in phrases.chunk_by_mut(|one, other| are_level(one.bounds, other.bounds)) {
        line.sort_by_key(|phrase| phrase.bounds.x);
        added.extend(line.iter().enumerate().map(|(at, it)| node(it, parent, at > 0)));
    }
    let count = added.len() as u32;
    let later = tree.nodes.iter_mut().filter_map(|node| node.parent.as_mut());
    later.filter(|its| **its > parent).for_each(|its| *its += count);
    let at = parent as usize + 1;
    tree.nodes.splice(at..at, added);
    tree.note = Some(NOTE.into());
}

fn node(Phrase { text, bounds }: &Phrase, parent: u32, same_line: bool) -> Node {
    Node {
        identity: hash_of((text, bounds.x / 8, bounds.y / 8)),
        parent: Some(parent),
        role: ROLE.into(),
        name: text.clone(),
        bounds: Some(*bounds),
        hints: Hints { same_line, from_pixels: true, ..Hints::default() },
        ..Node::default()
    }
}

/// Whether a match's name could be this phrase.
pub fn is_called(phrase: &Phrase, wanted: &Match) -> bool {
    tree::plain(&phrase.text) == tree::plain(&wanted.name)
}

/// Whether only such a row could be meant.
pub fn is_asked_for(wanted: &Match) -> bool {
    wanted.role.as_deref() == Some(ROLE)
}

/// Those rows as `read` gives them, one passage for each line.
pub fn excerpt(elements: &Elements, request: &TextRequest) -> Result<Excerpt, CallError> {
    let nodes = Vec::from_iter(elements.nodes().iter().filter(|node| node.hints.from_pixels));
    let lines = nodes.chunk_by(|_, next| next.hints.same_line).zip(0..);
    let passage = |(line, offset): (&[&Node], u64)| {
        let text = Vec::from_iter(line.iter().map(|node| &*node.name)).join("  ");
        Passage { offset, text, ..Passage::default() }
    };
    let passages = Vec::from_iter(lines.skip(request.offset as usize).map(passage));
    if request.range.is_some() || request.offset > 0 && passages.is_empty() {
        return Err(ErrorCode::InvalidArgument
            .because("this is read from pixels, and has no such range or offset; leave it out"));
    }
    let note = "this is only what is in view, read from pixels, so it may be misread";
    Ok(Excerpt { passages, note: Some(note.into()), ..Excerpt::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::computer::fixtures::rect;

    fn read(words: &[(u32, u32, u32, u32, &str)]) -> Vec<Phrase> {
        let line = |(x, y, width, confidence, text): &(u32, u32, u32, u32, &str)| {
            format!("5\t1\t1\t1\t1\t1\t{x}\t{y}\t{width}\t20\t{confidence}\t{text}\n")
        };
        phrases(&String::from_iter(words.iter().map(line)), rect(100, 0, 500, 500), 2.0)
    }

    #[test]
    fn near_words_are_one_phrase_and_a_wholly_doubtful_one_is_dropped() {
        let found = read(&[
            (0, 0, 40, 20, "Save"),
            (50, 0, 30, 90, "as"),
            (200, 0, 40, 90, "Quit"),
            (0, 50, 40, 12, "Ea"),
            (0, 90, 40, 95, "|"),
        ]);
        let found = Vec::from_iter(found.iter().map(|it| (&*it.text, it.bounds)));
        assert_eq!(found, [("Save as", rect(100, 0, 40, 10)), ("Quit", rect(200, 0, 20, 10))]);
    }

    #[test]
    fn a_caption_on_two_lines_is_one_name() {
        let lines =
            read(&[(0, 0, 80, 90, "draft-"), (200, 0, 60, 90, "be"), (20, 28, 40, 90, "old")]);
        assert_eq!(
            Vec::from_iter(as_captions(lines).into_iter().map(|it| it.text)),
            ["draft-old", "be"]
        );
    }
}
