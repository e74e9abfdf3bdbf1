//! Which lines of a tree to keep when not all of them fit.

use super::Elements;
use super::lines::Row;
use crate::backend::Node;
use crate::facts::ElementRow;
use std::cmp::Reverse;
use std::collections::HashMap;

/// Past this many sibling lines of one role, the rest of them are the first to go.
const LONG_RUN: usize = 20;

impl Elements {
    /// For each row: the most important lines that fit are kept, each with all of its ancestors.
    pub(super) fn trim(&self, rows: &[Row], budget: usize) -> Vec<bool> {
        if size(rows) <= budget {
            return vec![true; rows.len()];
        }
        let mut runs: HashMap<(Option<u32>, &str), usize> = HashMap::new();
        // Both only for a row that starts a line.
        let (mut costs, mut ranks) = (vec![0; rows.len()], vec![(0, 0); rows.len()]);
        let above = |at: &usize| rows[*at].parent.map(|parent| rows[parent].line);
        for (own, row) in rows.iter().enumerate() {
            let node = &self.nodes[row.at];
            if row.line == own {
                let run = runs.entry((node.parent, &node.role)).or_default();
                *run += 1;
                let in_run = *run > LONG_RUN || above(&own).is_some_and(|it| ranks[it].0 == 0);
                ranks[own].0 = u8::from(!in_run);
            }
            let (tier, rank) = ranks[row.line];
            ranks[row.line] =
                (if node.states.focused { 2 } else { tier }, rank.max(importance(node)));
            costs[row.line] += cost(row);
        }
        let mut order = Vec::from_iter((0..rows.len()).filter(|at| rows[*at].line == *at));
        order.sort_by_key(|at| Reverse(ranks[*at]));

        let (mut kept, mut room) = (vec![false; rows.len()], budget);
        for at in order {
            // A chain that does not fit is given up as soon as that shows.
            let mut needed = 0;
            let chain: Vec<usize> = std::iter::successors(Some(at), above)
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
        rows.iter().map(|row| kept[row.line]).collect()
    }
}

pub(super) fn size(rows: &[Row]) -> usize {
    rows.iter().map(cost).sum()
}

fn cost(row: &Row) -> usize {
    bytes(&row.facts) + if row.facts.joint.is_none() { row.depth } else { 0 }
}

/// What a row takes of the text, with its separator.
pub(super) fn bytes(row: &ElementRow) -> usize {
    row.to_string().len() + 1
}

fn importance(node: &Node) -> u8 {
    let states = node.states;
    if states.modal || matches!(node.role.as_str(), "alert" | "dialog") {
        4
    } else if states.editable || states.selected || node.hints.more_below {
        3
    } else if !node.actions.is_empty() && !states.disabled {
        2
    } else {
        u8::from(!node.name.is_empty() || node.value.is_some())
    }
}
