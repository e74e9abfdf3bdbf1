//! Listing children, of which a table or a container can have too many to ask for at once.

use super::item::{Item, rect, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, COMPONENT, Fault, Reference, Replies, Slot};

/// The most children that one call asks a table, or a toolkit that lists slowly, for.
const MAX_AT_ONCE: i32 = 600;
pub const MAX_CHILDREN: i32 = 2000;
const MAX_COLUMNS: i32 = 32;

pub struct Children {
    pub paths: Vec<String>,
    /// Some that may be showing are missing.
    pub cut: bool,
}

impl Peer {
    pub async fn children_of(&self, parents: &[&Item]) -> Result<Vec<Children>, Fault> {
        let may_be_slow =
            |item: &Item| item.is(state::MANAGES_DESCENDANTS) || self.quirks.lists_slowly;
        let slow = parents.iter().filter(|parent| may_be_slow(parent));
        let mut counts = self.count_children(slow.map(|parent| parent.path())).await?.into_iter();
        let counts: Vec<_> =
            parents.iter().map(|it| may_be_slow(it).then(|| counts.next())?).collect();

        let mut batch = self.line.batch();
        let mut ask = |(parent, count): (&&Item, &Option<i32>)| {
            let at_once = count.is_none_or(|count| (1..=MAX_AT_ONCE).contains(&count));
            at_once.then(|| batch.call(parent.path(), ACCESSIBLE, "GetChildren", &()))?
        };
        let slots: Vec<_> = parents.iter().zip(&counts).map(&mut ask).collect();
        let replies = batch.send().await?;

        let mut all = Vec::new();
        for ((parent, count), slot) in parents.iter().zip(counts).zip(slots) {
            let (paths, cut) = match count.filter(|count| *count > MAX_AT_ONCE) {
                None => match replies.get::<Vec<Reference>>(slot) {
                    Some(children) => (self.own(children), false),
                    // The ATK bridge refuses to list more than some number.
                    None => (Vec::new(), slot.is_some() && count.is_none()),
                },
                Some(count) if parent.is(state::MANAGES_DESCENDANTS) => {
                    (self.cells_in_view(parent.path(), count).await?, false)
                }
                Some(count) => {
                    let first = 0..count.min(MAX_CHILDREN);
                    (self.children_at(parent.path(), first).await?, count > MAX_CHILDREN)
                }
            };
            all.push(Children { paths, cut });
        }
        Ok(all)
    }

    pub async fn count_children(
        &self,
        paths: impl Iterator<Item = &str>,
    ) -> Result<Vec<i32>, Fault> {
        let mut batch = self.line.batch();
        let slots: Vec<_> = paths.map(|it| batch.property(it, ACCESSIBLE, "ChildCount")).collect();
        let replies = batch.send().await?;
        Ok(slots.into_iter().map(|slot| replies.property(slot).unwrap_or(0)).collect())
    }

    /// The headers of a long table, and the cells around its visible rows.
    async fn cells_in_view(&self, table: &str, count: i32) -> Result<Vec<String>, Fault> {
        let coordinates = self.quirks.coordinates();
        let extents = self.line.call(table, COMPONENT, "GetExtents", &coordinates).await?;
        let Some(area) = extents.and_then(|(extents,)| rect(extents)) else { return Ok(vec![]) };
        let index_at = async |depths: [i32; 2]| {
            let mut batch = self.line.batch();
            let probes = depths.map(|depth| {
                let point = (area.x + 4, area.y.saturating_add(depth), coordinates);
                batch.call(table, COMPONENT, "GetAccessibleAtPoint", &point)
            });
            let hits = self.objects(&batch.send().await?, probes);
            let mut batch = self.line.batch();
            let ask = |hit: &String| batch.call(hit, ACCESSIBLE, "GetIndexInParent", &());
            let slots: Vec<_> = hits.iter().map(ask).collect();
            let replies = batch.send().await?;
            Ok(slots.into_iter().filter_map(|slot| replies.get::<i32>(slot)).max())
        };
        // The very top may be a header, and the very bottom a scroll bar.
        let top = index_at([4, 48]).await?.unwrap_or(0);
        let bottom = index_at([4, 24].map(|up| area.height as i32 - up)).await?.unwrap_or(count);
        let first = top.saturating_sub(3 * MAX_COLUMNS).max(MAX_COLUMNS);
        let end = bottom.saturating_add(2 * MAX_COLUMNS).min(count);
        self.children_at(table, (0..MAX_COLUMNS).chain(first..end).take(MAX_CHILDREN as usize))
            .await
    }

    pub async fn children_at(
        &self,
        parent: &str,
        indices: impl Iterator<Item = i32>,
    ) -> Result<Vec<String>, Fault> {
        let mut batch = self.line.batch();
        let slots: Vec<_> = indices
            .map(|index| batch.call(parent, ACCESSIBLE, "GetChildAtIndex", &index))
            .collect();
        Ok(self.objects(&batch.send().await?, slots))
    }

    pub fn objects(&self, replies: &Replies, slots: impl IntoIterator<Item = Slot>) -> Vec<String> {
        self.own(slots.into_iter().filter_map(|slot| replies.get(slot).map(|(object,)| object)))
    }

    /// An embedded process is another app as far as a grant goes, so its objects are left out.
    pub fn own(&self, references: impl IntoIterator<Item = Reference>) -> Vec<String> {
        let own = references.into_iter().filter(|(bus, _)| *bus == self.line.peer);
        own.map(|(_, path)| path.to_string()).filter(|path| !path.ends_with("/null")).collect()
    }
}
