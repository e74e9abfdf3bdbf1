//! An element keeps its index while it lives, and no index is given out twice.

use crate::backend::Node;
use crate::computer::hash_of;
use std::collections::{HashMap, HashSet};

/// How many elements that are out of sight keep their index, in case they come back.
const OUT_OF_SIGHT: usize = 10_000;

#[derive(Debug, Default)]
pub(in crate::computer) struct Indices {
    /// By identity and, should a backend repeat one, by which repetition it is.
    known: HashMap<(u64, u32), Entry>,
    highest: u32,
    reads: u64,
    last: Vec<Sketch>,
}

/// What is kept of each node of the last read.
#[derive(Clone, Copy, Debug)]
struct Sketch {
    identity: u64,
    parent: Option<u32>,
    /// A digest of its role, name and value.
    said: u64,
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

    pub fn identity_of(&self, index: u32) -> Option<u64> {
        self.known
            .iter()
            .find(|(_, entry)| entry.index == index)
            .map(|((identity, _), _)| *identity)
    }

    pub fn assign(&mut self, nodes: &[Node]) -> Vec<u32> {
        self.reads += 1;
        let now = Vec::from_iter(nodes.iter().map(sketch));
        self.hand_on(&now);
        self.last = now;
        self.look_up(nodes)
    }

    /// Also for elements that are out of view, which say nothing of what has been redrawn.
    pub fn look_up(&mut self, nodes: &[Node]) -> Vec<u32> {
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

    /// An app that redraws its content makes new elements, which take the indices of the old.
    fn hand_on(&mut self, now: &[Sketch]) {
        let is_new = |node: &Sketch| !self.known.contains_key(&(node.identity, 0));
        if !now.iter().any(is_new) {
            return;
        }
        let living: HashSet<u64> = now.iter().map(|node| node.identity).collect();
        let mut heirs: HashMap<usize, usize> = HashMap::new();
        let mut pairs = Vec::new();
        for (then_at, now_at) in plainly_the_same(&self.last, now) {
            let (old, new) = (self.last[then_at], now[now_at]);
            let parent = old.parent.map(|parent| heirs.get(&(parent as usize)).copied());
            if parent == new.parent.map(|parent| Some(parent as usize)) {
                heirs.insert(then_at, now_at);
                pairs.extend(
                    (!living.contains(&old.identity) && is_new(&new)).then_some((old, new)),
                );
            }
        }
        // Rows that all read alike may have scrolled.
        let mut counts: HashMap<u64, u32> = HashMap::new();
        now.iter().for_each(|node| *counts.entry(node.said).or_default() += 1);
        if !pairs.iter().any(|(_, new)| counts[&new.said] == 1) {
            return;
        }
        for (old, new) in pairs {
            if let Some(entry) = self.known.remove(&(old.identity, 0)) {
                self.known.insert((new.identity, 0), entry);
            }
        }
    }
}

/// Pairs the positions in two reads that say the same, but for one stretch that only one of them
/// has. A node is left out if it could be on either side of that stretch.
fn plainly_the_same(then: &[Sketch], now: &[Sketch]) -> Vec<(usize, usize)> {
    let is_alike = |(old, new): &(usize, usize)| then[*old].said == now[*new].said;
    let (old, new) = (0..then.len(), 0..now.len());
    let mut head = Vec::from_iter(old.clone().zip(new.clone()).take_while(is_alike));
    if head.len() == then.len().max(now.len()) {
        return head;
    }
    let mut tail = Vec::from_iter(old.rev().zip(new.rev()).take_while(is_alike));
    let Some(doubtful) = (head.len() + tail.len()).checked_sub(then.len().min(now.len())) else {
        return Vec::new();
    };
    head.truncate(head.len() - doubtful);
    tail.truncate(tail.len() - doubtful);
    head.into_iter().chain(tail.into_iter().rev()).collect()
}

fn sketch(node: &Node) -> Sketch {
    let said = hash_of((&node.role, &node.name, &node.value));
    Sketch { identity: node.identity, parent: node.parent, said }
}
