//! How a tree's rows differ from those that were last shown.

use super::lines::Row;
use super::trim::bytes;
use super::{Elements, Listing};
use crate::computer::hash_of;
use crate::facts::{Change, ElementRow, Form, Joint};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Up to this many rows that have gone are named, even in a terse diff.
const NAMED_WHEN_GONE: usize = 4;
/// This many added rows are more than a menu or a message.
const NEW_VIEW: usize = 20;

/// Each row of an earlier listing, by index, trimmed ones too.
#[derive(Debug)]
pub(in crate::computer) struct Baseline(BTreeMap<u32, Earlier>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::computer) enum Brevity {
    Full,
    /// For a page, which changes whole views at a time and keeps its elements when it sorts them.
    Terse,
}

#[derive(Debug)]
struct Earlier {
    /// Of the row and the whole value, of which the row may show only the ends.
    digest: u64,
    /// The row without its value. None if it was trimmed, so that its going is no news.
    outline: Option<ElementRow>,
    /// The index of the row that started its line.
    line: u32,
    /// Its node's position, and its parent's index.
    place: (usize, Option<u32>),
}

impl Earlier {
    fn list_again(&mut self) {
        self.digest = 0;
    }
}

impl Elements {
    pub(super) fn baseline(&self, rows: &[Row], kept: &[bool]) -> Baseline {
        Baseline(rows.iter().zip(kept).map(|(row, kept)| self.entry(rows, row, *kept)).collect())
    }

    fn entry(&self, rows: &[Row], row: &Row, shown: bool) -> (u32, Earlier) {
        let (node, ElementRow { index, role, name, states, joint, form, .. }) =
            (&self.nodes[row.at], &row.facts);
        let said = (&node.role, self.name(row.at), &node.value, states, &row.facts.below);
        let outline = shown.then(|| ElementRow {
            index: *index,
            role: role.clone(),
            name: name.clone(),
            states: states.clone(),
            joint: *joint,
            form: *form,
            ..ElementRow::default()
        });
        let (digest, line) = (hash_of(said), rows[row.line].facts.index);
        (*index, Earlier { digest, outline, line, place: self.place(row.at) })
    }

    fn place(&self, at: usize) -> (usize, Option<u32>) {
        (at, self.nodes[at].parent.map(|parent| self.indices[parent as usize]))
    }

    /// None if the whole tree says it better.
    pub(super) fn diff(
        &self,
        rows: &[Row],
        earlier: Baseline,
        budget: usize,
        brevity: Brevity,
    ) -> Option<(Listing, Baseline)> {
        let is_terse = brevity == Brevity::Terse;
        let (Baseline(mut earlier), mut baseline) = (earlier, BTreeMap::new());
        if is_terse {
            self.forget_moved(rows, &mut earlier);
            self.repeat_panes(rows, &mut earlier);
            self.repeat_dialogs(rows, &mut earlier);
        }
        let (mut lines, mut added_depths) = (Vec::new(), HashMap::new());
        for (own, row) in rows.iter().enumerate() {
            let (index, mut now) = self.entry(rows, row, true);
            let marked = |change| ElementRow { change: Some(change), ..row.facts.clone() };
            let line = now.line;
            match earlier.remove(&index) {
                Some(then) if then.digest == now.digest => {
                    now = Earlier { place: now.place, ..then };
                }
                Some(then) => {
                    let mut lost = then.outline.map(|it| it.states).unwrap_or_default();
                    lost.retain(|state| !row.facts.states.contains(state));
                    push(&mut lines, line, ElementRow { lost, ..marked(Change::Changed) });
                }
                // A new page has little in common with the last, and reads better whole.
                None if self.nodes[row.at].role == "document" => return None,
                None => {
                    let above =
                        row.parent.filter(|_| is_terse).and_then(|it| added_depths.get(&it));
                    let depth = above.map_or(0, |above| above + 1);
                    let says_little = |it: usize| {
                        matches!(&*rows[it].facts.role, "document" | "scroll area" | "table")
                    };
                    let parent =
                        row.parent.filter(|it| !is_terse || depth == 0 && !says_little(*it));
                    let parent = parent.map(|parent| rows[parent].facts.index);
                    let parent = parent.filter(|_| row.facts.form != Some(Form::Address));
                    added_depths.insert(own, depth);
                    push(&mut lines, line, ElementRow { parent, depth, ..marked(Change::Added) });
                }
            }
            baseline.insert(index, now);
        }
        // What a dialog or a menu lies over has not gone, and is no news when it shows again.
        for at in (0..self.nodes.len()).filter(|at| self.nodes[*at].hints.covered_by.is_some()) {
            let (index, place) = (self.indices[at], self.place(at));
            baseline.extend(earlier.remove(&index).map(|then| (index, Earlier { place, ..then })));
        }
        let gone = earlier.into_values().filter_map(|it| Some((it.line, it.outline?)));
        push_gone(&mut lines, gone.collect(), &baseline, brevity);
        let changes = Vec::from_iter(lines.into_iter().map(|(_, row)| row));
        let is_all_new = is_terse && baseline.len() <= added_depths.len() + 1;
        let fits = !is_all_new && changes.iter().map(bytes).sum::<usize>() <= budget;
        fits.then_some((
            Listing { rows: changes, is_diff: true, ..Listing::default() },
            Baseline(baseline),
        ))
    }

    /// A new view in a pane would seem to be all there, unless the pane says again that it has more.
    fn repeat_panes(&self, rows: &[Row], earlier: &mut BTreeMap<u32, Earlier>) {
        let mut added = vec![0; rows.len()];
        for (own, row) in rows.iter().enumerate().rev() {
            let (then, has_more) =
                (earlier.get_mut(&row.facts.index), self.nodes[row.at].hints.more_below);
            let passed_on = if has_more { 0 } else { added[own] + usize::from(then.is_none()) };
            row.parent.into_iter().for_each(|parent| added[parent] += passed_on);
            if let Some(then) = then.filter(|_| has_more && added[own] >= NEW_VIEW) {
                then.list_again();
            }
        }
    }

    /// What changes behind a dialog is not listed, so a dialog that stays open then says so.
    fn repeat_dialogs(&self, rows: &[Row], earlier: &mut BTreeMap<u32, Earlier>) {
        let present = HashSet::<&u32>::from_iter(&self.indices);
        if earlier.keys().all(|index| present.contains(index)) {
            return;
        }
        for row in rows.iter().filter(|row| self.nodes[row.at].states.modal) {
            earlier.entry(row.facts.index).and_modify(Earlier::list_again);
        }
    }

    /// A diff cannot say that rows have changed their parent or their order, so it adds them anew.
    fn forget_moved(&self, rows: &[Row], earlier: &mut BTreeMap<u32, Earlier>) {
        let mut staying = Vec::new();
        for row in rows {
            match earlier.get(&row.facts.index).map(|then| then.place) {
                Some((at, parent)) if parent == self.place(row.at).1 => {
                    staying.push((at, row.facts.index))
                }
                _ => drop(earlier.remove(&row.facts.index)),
            }
        }
        let mut sorted = staying.clone();
        sorted.sort_unstable();
        let has_moved = |at: &usize| staying[*at] != sorted[*at];
        let mut moved = (0..staying.len()).filter(has_moved);
        if let Some((first, last)) = moved.next().zip(moved.next_back()) {
            staying[first..=last].iter().for_each(|(_, index)| drop(earlier.remove(index)));
        }
    }
}

/// `gone` is in the order of its indices, each row with its line.
fn push_gone(
    lines: &mut Vec<(u32, ElementRow)>,
    gone: Vec<(u32, ElementRow)>,
    staying: &BTreeMap<u32, Earlier>,
    brevity: Brevity,
) {
    let change = Some(Change::Removed);
    if brevity == Brevity::Terse && gone.len() > NAMED_WHEN_GONE {
        for run in gone
            .chunk_by(|(_, one), (_, next)| staying.range(one.index..next.index).next().is_none())
        {
            let (index, through) = (run[0].1.index, run[1..].last().map(|(_, row)| row.index));
            let (joint, form) = (Some(Joint::Space), Some(Form::Indices));
            push(
                lines,
                0,
                ElementRow { change, index, through, joint, form, ..Default::default() },
            );
        }
        return;
    }
    for (line, gone) in gone {
        // A sheet's cells that have gone share one line.
        let (line, joint) = match gone.form {
            Some(Form::Address) => (0, Some(Joint::Bar)),
            _ => (line, gone.joint),
        };
        push(lines, line, ElementRow { change, states: Vec::new(), joint, ..gone });
    }
}

/// A row of a diff goes on from the one before only if both are of one line and one kind of change.
fn push(lines: &mut Vec<(u32, ElementRow)>, line: u32, mut row: ElementRow) {
    if !lines.last().is_some_and(|(its, last)| (*its, last.change) == (line, row.change)) {
        let stands_alone = |form: &Form| matches!(form, Form::Address | Form::Indices);
        (row.joint, row.form) = (None, row.form.filter(stands_alone));
    } else {
        row.parent = None;
    }
    lines.push((line, row));
}
