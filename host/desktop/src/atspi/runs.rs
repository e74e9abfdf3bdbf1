//! Text that stands between an element's children, in a toolkit that has no objects for it.
//!
//! Each run is given an object here, so that such a page reads like any other.

use super::item::{Item, rect, role, state};
use super::peer::Peer;
use super::walk::Known;
use super::wire::{Fault, TEXT};
use agent_core::backend::Rect;
use std::collections::HashSet;
use std::time::{Duration, Instant};

const CHILD: char = '\u{fffc}';
/// Between the holder's path and the run's offset in its text. No real path has it.
const AT: char = '#';
const MAX_RUNS: usize = 20_000;
const FETCHING: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
struct Run {
    start: i32,
    end: i32,
    /// How many of the holder's children come before it.
    after: usize,
    text: String,
}

/// The path of the element whose text a run is in, and where it starts. None for a real object.
pub fn holder_of(path: &str) -> Option<(&str, i32)> {
    let (holder, start) = path.split_once(AT)?;
    Some((holder, start.parse().ok()?))
}

impl Peer {
    /// Says whether some had to be left out.
    pub async fn add_runs(
        &mut self,
        known: &mut Known,
        reached: &mut HashSet<String>,
    ) -> Result<bool, Fault> {
        let holders = reached.iter().filter_map(|path| known.items[path].as_ref());
        let holders = holders.filter(|it| may_hold_runs(it, known.children[it.path()].len()));
        let holders = Vec::from_iter(holders.cloned());
        let mut batch = self.line.batch();
        let ask = |holder: &Item| batch.call(holder.path(), TEXT, "GetText", &(0, -1));
        let slots = Vec::from_iter(holders.iter().map(ask));
        let replies = batch.send().await?;
        let runs = holders.iter().zip(&slots).flat_map(|(holder, text)| {
            let runs = runs_in(&replies.get::<String>(*text).unwrap_or_default());
            runs.into_iter().map(move |run| (holder, run))
        });
        let runs = Vec::from_iter(runs.take(MAX_RUNS));
        let places = self.awaited_places_of(&runs).await?;
        let is_cut = runs.len() == MAX_RUNS;
        // Backwards, so that each goes in among the real children alone.
        for ((holder, run), place) in runs.into_iter().zip(places).rev() {
            let (after, item) = (run.after, self.item_of(holder, run, place));
            let path = item.path().to_owned();
            let siblings = known.children.entry(holder.path().into()).or_default();
            siblings.insert(after.min(siblings.len()), path.clone());
            known.children.insert(path.clone(), Vec::new());
            known.items.insert(path.clone(), Some(item));
            reached.insert(path);
        }
        Ok(is_cut)
    }

    /// A run as it is now.
    pub async fn run_at(&self, holder: &str, start: i32) -> Result<Item, Fault> {
        let holder = self.describe(&[holder]).await?.pop().flatten();
        let holder = holder.filter(|it| may_hold_runs(it, 1)).ok_or(Fault::Gone)?;
        let text = self.line.call::<String>(holder.path(), TEXT, "GetText", &(0, -1)).await?;
        let run = runs_in(&text.unwrap_or_default()).into_iter().find(|run| run.start == start);
        let mut runs = vec![(&holder, run.ok_or(Fault::Gone)?)];
        let place = self.places_of(&runs).await?.pop().flatten();
        Ok(self.item_of(&holder, runs.remove(0).1, place))
    }

    /// The first question about a page's text only makes the app fetch its places.
    async fn awaited_places_of(
        &mut self,
        runs: &[(&Item, Run)],
    ) -> Result<Vec<Option<Rect>>, Fault> {
        let began = Instant::now();
        loop {
            let places = self.places_of(runs).await?;
            if self.has_waited_for_places || places.iter().all(Option::is_some) {
                return Ok(places);
            }
            self.has_waited_for_places = began.elapsed() > FETCHING;
            tokio::time::sleep(FETCHING / 20).await;
        }
    }

    async fn places_of(&self, runs: &[(&Item, Run)]) -> Result<Vec<Option<Rect>>, Fault> {
        let mut batch = self.line.batch();
        let ask = |(holder, run): &(&Item, Run)| {
            let range = (run.start, run.end, self.quirks.coordinates());
            batch.call(holder.path(), TEXT, "GetRangeExtents", &range)
        };
        let slots = Vec::from_iter(runs.iter().map(ask));
        let replies = batch.send().await?;
        Ok(slots.into_iter().map(|slot| replies.get(slot).and_then(rect)).collect())
    }

    fn item_of(&self, holder: &Item, run: Run, extents: Option<Rect>) -> Item {
        Item {
            object: format!("{}{AT}{}", holder.object, run.start),
            role: role::STATIC,
            states: holder.states & (state::SHOWING | state::VISIBLE | state::USABLE),
            name: self.quirks.unpadded(run.text),
            extents,
            ..Item::default()
        }
    }
}

/// A field's own text is its value, and that of anything with no children is its name.
fn may_hold_runs(item: &Item, children: usize) -> bool {
    let has_its_own = children == 0 && item.role != role::DOCUMENT_WEB;
    let is_a_line =
        item.is(state::EDITABLE) && !item.is(state::MULTI_LINE) && item.role == role::ENTRY;
    item.interfaces.text && item.role != role::PASSWORD_TEXT && !has_its_own && !is_a_line
}

/// Those that are not blank. A line break ends one too.
fn runs_in(text: &str) -> Vec<Run> {
    let (mut runs, mut start, mut after) = (Vec::new(), 0, 0);
    for piece in text.split_inclusive([CHILD, '\n']) {
        let own = piece.trim_end_matches([CHILD, '\n']);
        if !own.trim().is_empty() {
            // The place of a range that ends at a child takes in that child's.
            let length = own.chars().count() - usize::from(piece.ends_with(CHILD));
            let end = start + length.max(1) as i32;
            runs.push(Run { start, end, after, text: own.into() });
        }
        start += piece.chars().count() as i32;
        after += usize::from(piece.ends_with(CHILD));
    }
    runs
}

#[test]
fn runs_keep_their_offsets_and_their_places_among_the_children() {
    let found = runs_in("Łódź \u{fffc} \u{fffc}or\nnot");
    let found = Vec::from_iter(found.iter().map(|it| (it.start, it.end, it.after, &*it.text)));
    assert_eq!(found, [(0, 4, 0, "Łódź "), (8, 10, 2, "or"), (11, 14, 2, "not")]);
}
