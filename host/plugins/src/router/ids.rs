//! Window ids that differ across backends, whichever ids each of them chose.

use agent_core::backend::Window;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The ids that are given out here. They are small enough to be exact in any reader of JSON.
const ALIASES: Range<u64> = 1 << 48..(1 << 48) + (1 << 40);

/// The first backend's windows keep their ids, so that adding a backend makes no frame stale.
#[derive(Default)]
pub struct WindowIds {
    /// By the owner's position and its own id.
    aliases: HashMap<(usize, u64), u64>,
    given: u64,
}

impl WindowIds {
    /// Renames all the windows that a backend has now. An alias is never given out twice.
    pub fn publish(&mut self, owner: usize, windows: &mut [Window]) {
        let open: HashSet<u64> = windows.iter().map(|window| window.id).collect();
        self.aliases.retain(|(other, id), _| *other != owner || open.contains(id));
        for window in windows.iter_mut().filter(|it| owner > 0 || ALIASES.contains(&it.id)) {
            window.id = *self.aliases.entry((owner, window.id)).or_insert_with(|| {
                self.given += 1;
                ALIASES.start + self.given
            });
        }
    }

    /// The owner's position and its own id. None for the alias of a window that has closed.
    pub fn resolve(&self, id: u64) -> Option<(usize, u64)> {
        if !ALIASES.contains(&id) {
            return Some((0, id));
        }
        self.aliases.iter().find(|(_, alias)| **alias == id).map(|(own, _)| *own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish<const N: usize>(ids: &mut WindowIds, owner: usize, own: [u64; N]) -> [u64; N] {
        let mut windows = own.map(|id| Window { id, ..Window::default() });
        ids.publish(owner, &mut windows);
        windows.map(|window| window.id)
    }

    #[test]
    fn no_choice_of_ids_makes_two_windows_one() {
        let mut ids = WindowIds::default();
        let [page] = publish(&mut ids, 1, [7]);
        let [kept, large, clashing] = publish(&mut ids, 0, [7, u64::MAX, page]);
        assert_eq!((kept, large), (7, u64::MAX));
        let resolved = [page, kept, clashing].map(|id| ids.resolve(id));
        assert_eq!(resolved, [Some((1, 7)), Some((0, 7)), Some((0, page))]);
    }

    #[test]
    fn an_alias_lasts_as_long_as_its_window_and_no_longer() {
        let mut ids = WindowIds::default();
        let [closed, open] = publish(&mut ids, 1, [1, 2]);
        assert_eq!(publish(&mut ids, 1, [2]), [open]);
        assert_ne!(publish(&mut ids, 1, [1]), [closed]);
        assert_eq!(ids.resolve(closed), None);
    }
}
