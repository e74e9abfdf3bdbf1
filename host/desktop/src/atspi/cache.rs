//! An app's own cache, which gives its whole tree in one call.

use super::item::{Interfaces, Item, state};
use super::peer::Peer;
use super::walk::Known;
use super::wire::{ACCESSIBLE, Fault, Reference};
use std::collections::HashMap;
use zbus::ObjectPath;

/// With more elements than this, asking only for what is showing is quicker than the cache.
const CROWD: usize = 3000;

/// So it is for a cache of this size of which little shows, as when it is mostly closed menus.
const BULKY: usize = 1000;

/// Object, app, parent, index, number of children, interfaces, name, role, description, states.
type Cached<'a> =
    (Link<'a>, Link<'a>, Link<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);
type Link<'a> = (&'a str, ObjectPath<'a>);

impl Peer {
    /// Empty if the app has no complete cache, or one so large that it would stall the app.
    pub async fn read_cache(&mut self) -> Result<Known, Fault> {
        let mut known = Known::default();
        if !self.has_own_socket() || self.has_a_crowd().await? {
            return Ok(known);
        }
        let mut batch = self.line.batch();
        let slot = batch.call("/org/a11y/atspi/cache", "org.a11y.atspi.Cache", "GetItems", &());
        let replies = batch.send().await?;
        let Some(body) = replies.message(slot).map(|reply| reply.body()) else { return Ok(known) };
        let cached: Vec<Cached> = body.deserialize().unwrap_or_default();
        if cached.len() > CROWD {
            self.frames.values_mut().for_each(|crowded| *crowded = Some(true));
        }

        let mut families: HashMap<&str, Vec<(i32, &str)>> = HashMap::new();
        for ((_, path), _, (_, parent), index, ..) in &cached {
            families.entry(parent.as_str()).or_default().push((*index, path.as_str()));
        }
        for ((_, path), _, _, _, count, interfaces, name, role, description, states) in &cached {
            let path = path.as_str();
            let mut family = families.remove(path).unwrap_or_default();
            // A transient widget may have no index, and then the order is not known.
            let is_ordered = family.iter().all(|(index, _)| *index >= 0);
            if is_ordered && usize::try_from(*count) == Ok(family.len()) {
                family.sort_unstable();
                let children = family.into_iter().map(|(_, child)| child.to_owned());
                known.children.insert(path.into(), children.collect());
            }
            let item = Item {
                object: self.object(path),
                role: *role,
                states: state::from_words(states),
                interfaces: Interfaces::from_names(interfaces),
                name: name.to_string(),
                description: description.to_string(),
                ..Item::default()
            };
            known.items.insert(path.into(), Some(item));
        }
        Ok(known)
    }

    /// `showing` of the `listed` items were used.
    pub fn weigh_cache(&mut self, listed: usize, showing: usize) {
        if listed > BULKY.max(4 * showing) {
            self.frames.values_mut().for_each(|crowded| *crowded = Some(true));
        }
    }

    /// Where listing is slow, each new window is counted first.
    async fn has_a_crowd(&mut self) -> Result<bool, Fault> {
        let new = self.frames.iter().filter(|(_, crowded)| crowded.is_none());
        for frame in new.map(|(frame, _)| frame.clone()).collect::<Vec<_>>() {
            let crowded = self.quirks.lists_slowly && self.is_crowded(&frame).await?;
            self.frames.insert(frame, Some(crowded));
        }
        Ok(self.frames.values().any(|crowded| *crowded == Some(true)))
    }

    async fn is_crowded(&self, frame: &str) -> Result<bool, Fault> {
        let (mut level, mut total) = (vec![frame.to_owned()], 0);
        while !level.is_empty() {
            let counts = self.count_children(level.iter().map(String::as_str)).await?;
            let parents = level.iter().zip(counts).filter(|(_, count)| *count > 0);
            let mut batch = self.line.batch();
            let ask = |(path, count): (&String, _)| {
                (path.clone(), count, batch.call(path, ACCESSIBLE, "GetState", &()))
            };
            let parents: Vec<_> = parents.map(ask).collect();
            let replies = batch.send().await?;

            let (mut batch, mut slots) = (self.line.batch(), Vec::new());
            for (path, count, states) in parents {
                let states =
                    state::from_words(&replies.get::<Vec<u32>>(states).unwrap_or_default());
                // A table's cells are never in the cache.
                if states & state::MANAGES_DESCENDANTS == 0 {
                    total += count as usize;
                    slots.push(batch.call(&path, ACCESSIBLE, "GetChildren", &()));
                }
            }
            if total > CROWD {
                return Ok(true);
            }
            let replies = batch.send().await?;
            let children = slots.into_iter().filter_map(|slot| replies.get::<Vec<Reference>>(slot));
            level = self.own(children.flatten());
        }
        Ok(false)
    }
}
