//! Which rows share a line: those of a table's row, of a sentence, and of a folded toolbar.

use super::Elements;
use crate::backend::Node;
use crate::facts::{ElementRow, Form, Joint};

/// A cell or a table's row with more in it than this is taken to be a page's layout.
const MOST_ON_A_LINE: usize = 30;

pub(super) struct Row {
    pub at: usize,
    /// The nearest ancestor that has a row.
    pub parent: Option<usize>,
    pub depth: usize,
    /// The row that starts its line.
    pub line: usize,
    pub facts: ElementRow,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Toolbars {
    Open,
    Folded,
}

impl Elements {
    pub(super) fn lay_out(&self, rows: &mut [Row], toolbars: Toolbars) {
        let holds_a_line = self.holders_of_lines(rows, toolbars);
        for own in 0..rows.len() {
            let (node, parent) = (&self.nodes[rows[own].at], rows[own].parent);
            let holder = parent.filter(|parent| holds_a_line[*parent]);
            let before = own.checked_sub(1).map(|before| rows[before].line);
            let goes_on = |line: &usize| {
                rows[*line].parent == parent
                    && match is_a_cell(node) {
                        true => {
                            holds_a_line[*line]
                                && holds_a_line[own]
                                && are_level(&self.nodes[rows[*line].at], node)
                        }
                        false => node.hints.same_line && rows[own - 1].parent == parent,
                    }
            };
            let line = holder.map(|holder| rows[holder].line).or(before.filter(goes_on));
            let is_folded = line.is_some_and(|line| self.nodes[rows[line].at].role == "toolbar");
            let starts_a_cell = is_a_cell(node)
                && parent.is_none_or(|parent| !is_a_cell(&self.nodes[rows[parent].at]));
            let row = &mut rows[own];
            row.line = line.unwrap_or(own);
            row.facts.joint = line.map(|_| if starts_a_cell { Joint::Bar } else { Joint::Space });
            row.facts.form = form(node, line.is_some(), is_folded);
        }
    }

    /// For each row, whether all that is in it goes on its line.
    fn holders_of_lines(&self, rows: &[Row], toolbars: Toolbars) -> Vec<bool> {
        let mut inside = vec![0; rows.len()];
        for (own, row) in rows.iter().enumerate().rev() {
            let is_a_block = matches!(&*row.facts.role, "table" | "row" | "document" | "menu");
            let size = inside[own] + if is_a_block { MOST_ON_A_LINE + 1 } else { 1 };
            row.parent.into_iter().for_each(|parent| inside[parent] += size);
        }
        let mut holds = Vec::with_capacity(rows.len());
        for (row, inside) in rows.iter().zip(inside) {
            let node = &self.nodes[row.at];
            holds.push(
                row.parent.is_some_and(|parent| holds[parent])
                    || (node.role == "row" || is_a_cell(node)) && inside <= MOST_ON_A_LINE
                    || node.role == "toolbar" && toolbars == Toolbars::Folded,
            );
        }
        holds
    }
}

fn form(node: &Node, is_inline: bool, is_folded: bool) -> Option<Form> {
    let is_a_named_button = node.role.ends_with("button") && !node.name.trim().is_empty();
    match &*node.role {
        "cell" if node.is_a_sheet_cell() => Some(Form::Address),
        "cell" | "label" if is_inline => Some(Form::NoRole),
        _ => (is_folded && is_a_named_button && node.value.is_none()).then_some(Form::Name),
    }
}

fn is_a_cell(node: &Node) -> bool {
    matches!(&*node.role, "cell" | "column header" | "row header")
}

fn are_level(one: &Node, other: &Node) -> bool {
    one.role == other.role && one.bounds.zip(other.bounds).is_some_and(|(a, b)| a.y == b.y)
}
