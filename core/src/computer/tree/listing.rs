//! A tree as rows: whole, trimmed to a budget, or as its difference from the last one.

use super::Elements;
use crate::backend::Node;
use crate::computer::quote::word;
use crate::facts::{Change, ElementRow};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

const MAX_INDENT: usize = 8;
/// Past this many siblings of one role, the rest of them are the first rows to go.
const LONG_RUN: usize = 20;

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
    /// The role and the name. None if it was trimmed, so that its going is no news.
    title: Option<(String, String)>,
}

struct Row {
    at: usize,
    /// The nearest ancestor that has a row.
    parent: Option<usize>,
    depth: usize,
    facts: ElementRow,
}

impl Elements {
    /// `budget` is in bytes. A difference that does not fit gives way to the whole tree.
    pub(in crate::computer) fn listing(
        &self,
        earlier: Option<Baseline>,
        budget: usize,
    ) -> (Listing, Baseline) {
        let rows = self.rows(budget / 16);
        if let Some(diff) = earlier.and_then(|earlier| self.diff(&rows, earlier, budget)) {
            return diff;
        }
        let kept = self.trim(&rows, budget);
        let baseline = rows.iter().zip(&kept).map(|(row, kept)| self.entry(row, *kept)).collect();
        let trimmed = kept.iter().filter(|kept| !**kept).count();
        let shown = rows.into_iter().zip(kept).filter(|(_, kept)| *kept);
        let rows = shown.map(|(row, _)| ElementRow { depth: row.depth, ..row.facts }).collect();
        (Listing { rows, is_diff: false, trimmed }, Baseline(baseline))
    }

    /// Every element with each word of `query` in its role, name, value or actions.
    pub fn search(&self, query: Option<&str>, budget: usize) -> Listing {
        let query = query.unwrap_or_default().to_lowercase();
        let fits = |node: &Node| {
            let value = node.value.as_deref().unwrap_or_default();
            let all = [&node.role, &node.name, value, &node.actions.join(" ")].join(" ");
            let all = all.to_lowercase();
            query.split_whitespace().all(|part| all.contains(part))
        };
        let found: Vec<usize> = (0..self.nodes.len()).filter(|at| fits(&self.nodes[*at])).collect();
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
                rows.push(Row { at, parent, depth, facts: self.row(at, value_limit.max(40)) });
            }
        }
        rows
    }

    fn entry(&self, row: &Row, shown: bool) -> (u32, Earlier) {
        let node = &self.nodes[row.at];
        let mut hasher = DefaultHasher::new();
        (&node.role, &node.name, &node.value, &row.facts.states).hash(&mut hasher);
        let title = shown.then(|| (row.facts.role.clone(), row.facts.name.clone()));
        (self.indices[row.at], Earlier { digest: hasher.finish(), title })
    }

    fn diff(&self, rows: &[Row], earlier: Baseline, budget: usize) -> Option<(Listing, Baseline)> {
        let (Baseline(mut earlier), mut baseline) = (earlier, BTreeMap::new());
        let mut lines = Vec::new();
        for row in rows {
            let (index, mut now) = self.entry(row, true);
            let marked = |change| ElementRow { change: Some(change), ..row.facts.clone() };
            match earlier.remove(&index) {
                Some(then) if then.digest == now.digest => now = then,
                Some(_) => lines.push(marked(Change::Changed)),
                // A new page has little in common with the last, and reads better whole.
                None if self.nodes[row.at].role == "document" => return None,
                None => {
                    let parent = row.parent.map(|parent| rows[parent].facts.index);
                    lines.push(ElementRow { parent, ..marked(Change::Added) });
                }
            }
            baseline.insert(index, now);
        }
        let gone = earlier.into_iter().filter_map(|(index, then)| Some((index, then.title?)));
        lines.extend(gone.map(|(index, (role, name))| ElementRow {
            change: Some(Change::Removed),
            index,
            role,
            name,
            ..ElementRow::default()
        }));
        let size: usize = lines.iter().map(bytes).sum();
        let listing = Listing { rows: lines, is_diff: true, trimmed: 0 };
        (size <= budget).then_some((listing, Baseline(baseline)))
    }

    /// Which rows to keep: the most important that fit, each with all of its ancestors.
    fn trim(&self, rows: &[Row], budget: usize) -> Vec<bool> {
        let costs: Vec<usize> = rows.iter().map(|row| row.depth + bytes(&row.facts)).collect();
        if costs.iter().sum::<usize>() <= budget {
            return vec![true; rows.len()];
        }
        let mut runs: HashMap<(Option<u32>, &str), usize> = HashMap::new();
        let mut ranks: Vec<(u8, u8)> = Vec::with_capacity(rows.len());
        for row in rows {
            let node = &self.nodes[row.at];
            let run = runs.entry((node.parent, &node.role)).or_default();
            *run += 1;
            let in_run = *run > LONG_RUN || row.parent.is_some_and(|parent| ranks[parent].0 == 0);
            let tier = if node.states.focused { 2 } else { u8::from(!in_run) };
            ranks.push((tier, importance(node)));
        }
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|at| Reverse(ranks[*at]));

        let (mut kept, mut room) = (vec![false; rows.len()], budget);
        for at in order {
            // A chain that does not fit is given up as soon as that shows.
            let mut needed = 0;
            let chain: Vec<usize> = std::iter::successors(Some(at), |at| rows[*at].parent)
                .take_while(|at| {
                    needed += if kept[*at] { 0 } else { costs[*at] };
                    !kept[*at] && needed <= room
                })
                .collect();
            if needed <= room {
                room -= needed;
                chain.into_iter().for_each(|at| kept[at] = true);
            }
        }
        kept
    }
}

/// What a row takes of the text, with its newline.
fn bytes(row: &ElementRow) -> usize {
    row.to_string().len() + 1
}

fn importance(node: &Node) -> u8 {
    let states = node.states;
    if states.modal || matches!(node.role.as_str(), "alert" | "dialog") {
        4
    } else if states.editable || states.selected {
        3
    } else if !node.actions.is_empty() && !states.disabled {
        2
    } else {
        u8::from(!node.name.is_empty() || node.value.is_some())
    }
}
