//! An element keeps its index while it lives, and no index is given out twice.

use crate::backend::Node;
use std::collections::HashMap;

/// How many elements that are out of sight keep their index, in case they come back.
const OUT_OF_SIGHT: usize = 10_000;

#[derive(Debug, Default)]
pub(in crate::computer) struct Indices {
    /// By identity and, should a backend repeat one, by which repetition it is.
    known: HashMap<(u64, u32), Entry>,
    highest: u32,
    reads: u64,
}

#[derive(Debug)]
struct Entry {
    index: u32,
    last_read: u64,
}

impl Indices {
    pub fn after(highest: u32) -> Self {
        Self { highest, ..Self::default() }
    }

    pub fn highest(&self) -> u32 {
        self.highest
    }

    pub fn assign(&mut self, nodes: &[Node]) -> Vec<u32> {
        self.reads += 1;
        let mut repeats: HashMap<u64, u32> = HashMap::with_capacity(nodes.len());
        let mut index = |node: &Node| {
            let repeat = repeats.entry(node.identity).and_modify(|n| *n += 1).or_default();
            let entry = self.known.entry((node.identity, *repeat)).or_insert_with(|| {
                self.highest = self.highest.saturating_add(1);
                Entry { index: self.highest, last_read: 0 }
            });
            entry.last_read = self.reads;
            entry.index
        };
        let indices = nodes.iter().map(&mut index).collect();
        if self.known.len() > nodes.len() + OUT_OF_SIGHT {
            let mut reads: Vec<u64> = self.known.values().map(|entry| entry.last_read).collect();
            let (_, cut, _) = reads.select_nth_unstable(OUT_OF_SIGHT / 2);
            self.known.retain(|_, entry| entry.last_read > *cut);
        }
        indices
    }
}
