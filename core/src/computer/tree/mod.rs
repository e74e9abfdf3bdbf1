//! One read of a window's tree, with an index for each element.

mod find;
mod indices;
mod listing;
mod rows;
mod seen;

pub(super) use find::{action, range, spaced};
pub(super) use indices::Indices;
pub(super) use listing::Baseline;
pub use listing::Listing;
pub(super) use rows::title;
pub(super) use seen::SeenRows;

use crate::backend::{Node, Tree};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Elements {
    nodes: Vec<Node>,
    /// One for each node.
    indices: Vec<u32>,
    note: Option<String>,
    busy: bool,
}

impl Elements {
    pub(super) fn new(Tree { mut nodes, note, busy }: Tree, indices: Vec<u32>) -> Self {
        // Whatever a backend says, a walk up the parents ends.
        for (at, node) in (0..).zip(&mut nodes) {
            node.parent = node.parent.filter(|parent| *parent < at);
        }
        Self { nodes, indices, note, busy }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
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
