//! A tree as rows: whole, trimmed to a budget, or as its difference from the last one.

use super::Elements;
use super::diff::{Baseline, Brevity};
use super::lines::{Row, Toolbars};
use super::terse::shorten_lists;
use super::trim::{bytes, size};
use crate::backend::Node;
use crate::computer::quote::word;
use crate::facts::ElementRow;

const MAX_INDENT: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub rows: Vec<ElementRow>,
    pub is_diff: bool,
    /// How many rows did not fit.
    pub trimmed: usize,
    /// How many rows of a page's lists give only their first texts.
    pub shortened: usize,
}

impl Elements {
    /// `budget` is in bytes. A difference that does not fit gives way to the whole tree.
    pub(in crate::computer) fn listing(
        &self,
        earlier: Option<Baseline>,
        budget: usize,
        brevity: Brevity,
    ) -> (Listing, Baseline) {
        let (mut listing, baseline) = self.plain_listing(earlier, budget, brevity);
        if brevity == Brevity::Terse {
            let mut lines = self.tighten(listing.rows);
            listing.shortened = shorten_lists(&mut lines);
            listing.rows = lines.concat();
        }
        (listing, baseline)
    }

    /// Of what a page has found for a query: each element with its row, without what holds them.
    pub fn findings(&self, budget: usize) -> Listing {
        let (mut listing, _) = self.plain_listing(None, budget, Brevity::Full);
        listing
            .rows
            .retain(|row| !matches!(&*row.role, "document" | "scroll area" | "frame" | "table"));
        listing.rows.iter_mut().for_each(|row| row.depth = 0);
        Listing { rows: self.tighten(listing.rows).concat(), ..listing }
    }

    fn plain_listing(
        &self,
        earlier: Option<Baseline>,
        budget: usize,
        brevity: Brevity,
    ) -> (Listing, Baseline) {
        let mut rows = self.rows(budget / 16);
        self.lay_out(&mut rows, Toolbars::Open);
        if let Some(diff) = earlier.and_then(|earlier| self.diff(&rows, earlier, budget, brevity)) {
            return diff;
        }
        if size(&rows) > budget {
            self.lay_out(&mut rows, Toolbars::Folded);
        }
        let kept = self.trim(&rows, budget);
        let baseline = self.baseline(&rows, &kept);
        let trimmed = kept.iter().filter(|kept| !**kept).count();
        let shown = rows.into_iter().zip(kept).filter(|(_, kept)| *kept);
        let rows = shown.map(|(row, _)| ElementRow { depth: row.depth, ..row.facts }).collect();
        (Listing { rows, trimmed, ..Listing::default() }, baseline)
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
        let found: Vec<usize> = self.uncovered().filter(fits).collect();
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
        Listing { trimmed: found.len() - rows.len(), rows, ..Listing::default() }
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
}
