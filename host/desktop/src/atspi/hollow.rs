//! Boxes that draw nothing themselves, and so deny showing while their contents do.

use super::item::{Interfaces, Item, rect, role, state};
use super::peer::Peer;
use super::walk::Known;
use super::wire::{COMPONENT, Fault};
use agent_core::backend::Rect;
use std::collections::HashSet;

const BOXES: [u32; 8] = {
    use role::*;
    [SECTION, PANEL, LIST, LIST_ITEM, TABLE_ROW, FORM, ARTICLE, LANDMARK]
};

impl Peer {
    /// Of the children that were left out and not yet `doubted`, those worth looking into. They are
    /// made known with no text or actions.
    pub async fn hollow_boxes(
        &self,
        roots: &[&str],
        known: &mut Known,
        reached: &HashSet<String>,
        doubted: &mut HashSet<String>,
    ) -> Result<Vec<String>, Fault> {
        let Some(root) = roots.first().filter(|_| self.quirks.hides_hollow_boxes) else {
            return Ok(Vec::new());
        };
        let children = reached.iter().flat_map(|parent| &known.children[parent]);
        let left_out =
            children.filter(|it| !reached.contains(*it) && doubted.insert((*it).clone()));
        let left_out = Vec::from_iter(left_out.map(String::as_str));
        if left_out.is_empty() {
            return Ok(Vec::new());
        }
        let mut batch = self.line.batch();
        let mut ask = |path| batch.call(path, COMPONENT, "GetExtents", &self.quirks.coordinates());
        let (window, slots) = (ask(root), Vec::from_iter(left_out.iter().copied().map(ask)));
        let replies = batch.send().await?;
        let place = |slot| replies.get(slot).and_then(|(extents,)| rect(extents));
        let is_far = |own: Option<Rect>| {
            own.zip(place(window)).is_some_and(|(a, b)| a.intersection(&b).is_none())
        };
        let near = left_out.into_iter().zip(slots).filter(|(_, slot)| !is_far(place(*slot)));
        let near = self.describe(&Vec::from_iter(near.map(|(path, _)| path))).await?;

        let is_a_box = |item: &Item| BOXES.contains(&item.role) && item.is(state::VISIBLE);
        let bare = near.into_iter().flatten().filter(is_a_box).map(|item| {
            let item = Item { interfaces: Interfaces::default(), ..item };
            let path = item.path().to_owned();
            known.items.insert(path.clone(), Some(item));
            path
        });
        Ok(bare.collect())
    }
}
