//! Which menus are open, in a toolkit whose states do not say.

use super::item::{Item, role, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, Fault, Reference, SELECTION};

impl Peer {
    /// Whether it is a menu whose items show although they deny it.
    pub async fn is_secretly_open(&self, menu: &Item) -> Result<bool, Fault> {
        if !self.quirks.hides_open_menus || menu.role != role::MENU {
            return Ok(false);
        }
        self.is_selected(menu.path()).await
    }

    /// Whether it is a menu whose items do not show, whatever they say.
    pub fn is_secretly_closed(&self, menu: &Item) -> bool {
        let is_collapsed = menu.is(state::EXPANDABLE) && !menu.is(state::EXPANDED);
        let is_unselected = menu.is(state::SELECTABLE) && !menu.is(state::SELECTED);
        menu.role == role::MENU
            && (self.quirks.shows_closed_menus && is_collapsed
                || self.quirks.selects_open_menus && is_unselected)
    }

    pub async fn is_secretly_showing(&self, item: &Item) -> Result<bool, Fault> {
        if !self.quirks.hides_open_menus || item.is(state::SHOWING) || !item.is(state::VISIBLE) {
            return Ok(false);
        }
        let Some((parent, _)) = self.place_in_parent(item.path()).await? else { return Ok(false) };
        match self.describe(&[&parent]).await?.pop().flatten() {
            Some(parent) => self.is_secretly_open(&parent).await,
            None => Ok(false),
        }
    }

    async fn is_selected(&self, path: &str) -> Result<bool, Fault> {
        let Some((parent, _)) = self.place_in_parent(path).await? else { return Ok(false) };
        let chosen = self.line.call::<(Reference,)>(&parent, SELECTION, "GetSelectedChild", &0);
        Ok(chosen.await?.is_some_and(|((_, chosen),)| chosen.as_str() == path))
    }

    /// The parent's path, and the object's index in it.
    pub async fn place_in_parent(&self, path: &str) -> Result<Option<(String, i32)>, Fault> {
        let mut batch = self.line.batch();
        let parent = batch.property(path, ACCESSIBLE, "Parent");
        let index = batch.call(path, ACCESSIBLE, "GetIndexInParent", &());
        let replies = batch.send().await?;
        let parent = replies.property::<Reference>(parent).map(|(_, path)| path.to_string());
        Ok(parent.zip(replies.get(index)))
    }
}
