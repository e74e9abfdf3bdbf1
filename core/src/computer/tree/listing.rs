//! A tree as rows: whole, trimmed to a budget, or as its difference from the last one.

use super::Elements;
use super::lines::{Row, Toolbars};
use super::trim::{bytes, size};
use crate::backend::Node;
use crate::computer::quote::word;
use crate::facts::{Change, ElementRow, Form, Joint};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_INDENT: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub rows: Vec<ElementRow>,
    pub is_diff: bool,
    /// How many rows did not fit.
    pub trimmed: usize,
}

/// Each row of an earlier listing, by index, trimmed ones too.
#[derive(Debug)]
pub(in crate::computer) struct Baseline(BTreeMap<u32, Earlier>);

#[derive(Debug)]
struct Earlier {
    /// Of the row and the whole value, of which the row may show only the ends.
    digest: u64,
    /// The row without its value. None if it was trimmed, so that its going is no news.
    outline: Option<ElementRow>,
    /// The index of the row that started its line.
    line: u32,
}

impl Elements {
    /// `budget` is in bytes. A difference that does not fit gives way to the whole tree.
    pub(in crate::computer) fn listing(
        &self,
        earlier: Option<Baseline>,
        budget: usize,
    ) -> (Listing, Baseline) {
        let mut rows = self.rows(budget / 16);
        self.lay_out(&mut rows, Toolbars::Open);
        if let Some(diff) = earlier.and_then(|earlier| self.diff(&rows, earlier, budget)) {
            return diff;
        }
        if size(&rows) > budget {
            self.lay_out(&mut rows, Toolbars::Folded);
        }
        let kept = self.trim(&rows, budget);
        let baseline =
            rows.iter().zip(&kept).map(|(row, kept)| self.entry(&rows, row, *kept)).collect();
        let trimmed = kept.iter().filter(|kept| !**kept).count();
        let shown = rows.into_iter().zip(kept).filter(|(_, kept)| *kept);
        let rows = shown.map(|(row, _)| ElementRow { depth: row.depth, ..row.facts }).collect();
        (Listing { rows, is_diff: false, trimmed }, Baseline(baseline))
    }

    /// Every element with each word of `query` in its role, name, value or actions.
    pub fn search(&self, query: Option<&str>, budget: usize) -> Listing {
        let query = query.unwrap_or_default().to_lowercase();
        let fits = |at: &usize| {
            let node: &Node = &self.nodes[*at];
            let value = node.value.as_deref().unwrap_or_default();
            let all = [&node.role, self.name(*at), value, &node.actions.join(" ")].join(" ");
            let all = all.to_lowercase();
            query.split_whitespace().all(|part| all.contains(part))
        };
        let found: Vec<usize> = (0..self.nodes.len()).filter(fits).collect();
        // One long text has the room to itself.
        let value_limit = (budget / 5 / found.len().max(1)).max(100);
        let mut room = budget;
        let rows: Vec<ElementRow> = (found.iter())
            .map_while(|&at| {
                let actions = self.nodes[at].actions.iter().map(|it| word(it)).collect();
                let row = ElementRow { actions, ..self.row(at, value_limit) };
                room = room.checked_sub(bytes(&row))?;
                Some(row)
            })
            .collect();
        Listing { trimmed: found.len() - rows.len(), rows, is_diff: false }
    }

    fn rows(&self, value_limit: usize) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        // For each node its own row, or else that of its nearest ancestor.
        let mut nearest: Vec<Option<usize>> = Vec::with_capacity(self.nodes.len());
        for (at, worth) in self.worth_a_row().into_iter().enumerate() {
            let parent = self.nodes[at].parent.and_then(|parent| nearest[parent as usize]);
            nearest.push(if worth { Some(rows.len()) } else { parent });
            if worth {
                let depth = parent.map_or(0, |parent| (rows[parent].depth + 1).min(MAX_INDENT));
                let (line, facts) = (rows.len(), self.row(at, value_limit.max(40)));
                rows.push(Row { at, parent, depth, line, facts });
            }
        }
        rows
    }

    fn entry(&self, rows: &[Row], row: &Row, shown: bool) -> (u32, Earlier) {
        let (node, ElementRow { index, role, name, states, joint, form, .. }) =
            (&self.nodes[row.at], &row.facts);
        let mut hasher = DefaultHasher::new();
        (&node.role, self.name(row.at), &node.value, states).hash(&mut hasher);
        let outline = shown.then(|| ElementRow {
            index: *index,
            role: role.clone(),
            name: name.clone(),
            states: states.clone(),
            joint: *joint,
            form: *form,
            ..ElementRow::default()
        });
        (*index, Earlier { digest: hasher.finish(), outline, line: rows[row.line].facts.index })
    }

    fn diff(&self, rows: &[Row], earlier: Baseline, budget: usize) -> Option<(Listing, Baseline)> {
        let (Baseline(mut earlier), mut baseline) = (earlier, BTreeMap::new());
        let mut lines = Vec::new();
        for row in rows {
            let (index, mut now) = self.entry(rows, row, true);
            let marked = |change| ElementRow { change: Some(change), ..row.facts.clone() };
            let line = now.line;
            match earlier.remove(&index) {
                Some(then) if then.digest == now.digest => now = then,
                Some(then) => {
                    let mut lost = then.outline.map(|it| it.states).unwrap_or_default();
                    lost.retain(|state| !row.facts.states.contains(state));
                    push_to_diff(&mut lines, line, ElementRow { lost, ..marked(Change::Changed) });
                }
                // A new page has little in common with the last, and reads better whole.
                None if self.nodes[row.at].role == "document" => return None,
                None => {
                    let parent = row.parent.map(|parent| rows[parent].facts.index);
                    let parent = parent.filter(|_| row.facts.form != Some(Form::Address));
                    push_to_diff(&mut lines, line, ElementRow { parent, ..marked(Change::Added) });
                }
            }
            baseline.insert(index, now);
        }
        for (line, gone) in earlier.into_values().filter_map(|it| Some((it.line, it.outline?))) {
            // A sheet's cells that have gone share one line.
            let (line, joint) = match gone.form {
                Some(Form::Address) => (0, Some(Joint::Bar)),
                _ => (line, gone.joint),
            };
            let (change, states) = (Some(Change::Removed), Vec::new());
            push_to_diff(&mut lines, line, ElementRow { change, states, joint, ..gone });
        }
        let rows = Vec::from_iter(lines.into_iter().map(|(_, row)| row));
        let size: usize = rows.iter().map(bytes).sum();
        let listing = Listing { rows, is_diff: true, trimmed: 0 };
        (size <= budget).then_some((listing, Baseline(baseline)))
    }
}

/// A row of a diff goes on from the one before only if both are of one line and one kind of change.
fn push_to_diff(lines: &mut Vec<(u32, ElementRow)>, line: u32, mut row: ElementRow) {
    if !lines.last().is_some_and(|(its, last)| (*its, last.change) == (line, row.change)) {
        (row.joint, row.form) = (None, row.form.filter(|form| *form == Form::Address));
    } else {
        row.parent = None;
    }
    lines.push((line, row));
}
