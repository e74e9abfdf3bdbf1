//! One read of a window's tree, with an index for each element.

mod diff;
mod find;
mod indices;
mod lines;
mod listing;
mod rows;
mod seen;
mod terse;
mod trim;

pub(super) use diff::{Baseline, Brevity};
pub(super) use find::{action, plain, range, spaced};
pub(super) use indices::Indices;
pub use listing::Listing;
pub(super) use rows::title;
pub(super) use seen::SeenRows;

use crate::backend::{Node, Tree};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Elements {
    nodes: Vec<Node>,
    /// One for each node.
    indices: Vec<u32>,
    /// The text of each sentence that is in several labels, by the position of its first.
    sentences: BTreeMap<usize, String>,
    note: Option<String>,
    busy: bool,
}

impl Elements {
    pub(super) fn new(Tree { mut nodes, note, busy }: Tree, indices: Vec<u32>) -> Self {
        // Whatever a backend says, a walk up the parents ends.
        for (at, node) in (0..).zip(&mut nodes) {
            node.parent = node.parent.filter(|parent| *parent < at);
        }
        let (mut sentences, mut first) = (BTreeMap::new(), 0);
        for at in 0..nodes.len() {
            let goes_on = at > 0 && nodes[at - 1..=at].iter().all(|node| node.role == "label");
            nodes[at].hints.joined &= goes_on;
            if nodes[at].hints.joined {
                let gap = if nodes[at].hints.spaced { " " } else { "" };
                let sentence = sentences.entry(first).or_insert_with(|| nodes[first].name.clone());
                sentence.extend([gap, &nodes[at].name]);
            } else {
                first = at;
            }
        }
        Self { nodes, indices, sentences, note, busy }
    }

    /// What a node's row calls it.
    fn name(&self, at: usize) -> &str {
        self.sentences.get(&at).unwrap_or(&self.nodes[at].name)
    }

    fn uncovered(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|at| self.nodes[*at].hints.covered_by.is_none())
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The tree that it was made of.
    pub fn to_tree(&self) -> Tree {
        Tree { nodes: self.nodes.clone(), note: self.note.clone(), busy: self.busy }
    }

    pub fn has_a_mute_pane(&self) -> bool {
        self.nodes.iter().any(|node| node.hints.mute)
    }

    pub fn is_busy(&self) -> bool {
        self.busy
    }

    /// The field that typed text goes to.
    pub fn focused_field(&self) -> Option<&Node> {
        let is_field = |node: &&Node| node.states.editable || node.states.password;
        self.nodes.iter().filter(is_field).rfind(|node| node.states.focused)
    }
}

#[cfg(test)]
mod tests;
