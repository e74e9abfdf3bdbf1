//! What makes an element the same one from one read to the next.

use super::roles::Facts;
use crate::quirks::Quirks;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::hash;
use std::collections::HashMap;

/// An item's object. Where those do not last, it is a sheet's name for a cell, or a tree's column
/// and all that the row says. Rows that say the same keep their objects, since after a scroll
/// one would pass for another.
pub fn identities(items: &[Item], quirks: &Quirks) -> Vec<u64> {
    let own = |item: &Item| hash(if item.is_a_sheet_cell() { &item.name } else { &item.object });
    let mut identities = Vec::from_iter(items.iter().map(own));
    let mut rows: HashMap<(u32, i32), Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate().filter(|_| quirks.remakes_tree_cells) {
        if let Some((parent, place)) = item.parent.zip(item.extents)
            && items[parent as usize].kind() == "tree"
        {
            rows.entry((parent, place.y)).or_default().push(index);
        }
    }
    let mut alike: HashMap<u64, Vec<Vec<usize>>> = HashMap::new();
    for ((tree, _), cells) in rows {
        let names = Vec::from_iter(cells.iter().map(|cell| &items[*cell].name));
        alike.entry(hash((&items[tree as usize].object, names))).or_default().push(cells);
    }
    for (row, cells) in alike.into_iter().filter(|(_, rows)| rows.len() == 1) {
        for (column, cell) in cells[0].iter().enumerate() {
            identities[*cell] = hash((row, column));
        }
    }
    identities
}
