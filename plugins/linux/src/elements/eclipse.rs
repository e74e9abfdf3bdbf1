//! A browser's own bar, such as the one for finding, takes the place of everything else in its
//! window's tree while it has the focus. The rest still shows, and can be read by its objects.

use super::roles::Facts;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item, Reading};
use std::cell::RefCell;

thread_local! {
    /// The latest frame that had a page, and its children then.
    static WHOLE: RefCell<(String, Vec<String>)> = const { RefCell::new((String::new(), Vec::new())) };
}

/// Whether a bar is all that the frame has. A dialog blocks the page, so it is no such bar.
pub fn is_eclipsed(items: &[Item]) -> bool {
    let mut children = items.iter().filter(|item| item.parent == Some(0));
    children.next().is_some_and(|bar| bar.kind() == "window") && children.next().is_none()
}

/// The reading of a browser's frame, with what a bar has hidden if that was seen before.
pub fn complete(mut reading: Reading) -> Result<Reading> {
    let Some(frame) = reading.items.first().cloned() else { return Ok(reading) };
    let children = reading.items.iter().filter(|item| item.parent == Some(0));
    let children = Vec::from_iter(children.map(|child| child.object.clone()));
    if !is_eclipsed(&reading.items) {
        if reading.items.iter().any(|item| item.kind() == "document") {
            WHOLE.set((frame.object, children));
        }
        return Ok(reading);
    }
    let (of, mut roots) = WHOLE.with_borrow(Clone::clone);
    let has_a_menu = reading.items.iter().skip(1).any(|item| item.parent.is_none());
    if of == frame.object && !has_a_menu {
        roots.retain(|root| !children.contains(root));
        reading = atspi::read(&[roots, children].concat(), false)?;
        reading.items.iter_mut().for_each(|it| it.parent = Some(it.parent.map_or(0, |at| at + 1)));
        reading.items.insert(0, frame);
    }
    Ok(reading)
}
