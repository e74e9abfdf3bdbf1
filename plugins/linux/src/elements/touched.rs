//! Keys follow the field that was last set or selected in. It gets the focus only when keys come,
//! so that setting a value disturbs nobody.

use super::FOCUSING;
use super::element::Element;
use super::roles::{FOCUSED, Facts};
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Interfaces, Item, Operation};
use agent_plugin_kit::types::{ErrorCode, Window};
use std::cell::RefCell;

thread_local! {
    /// The window's id and the field's handle.
    static TOUCHED: RefCell<Option<(u64, String)>> = const { RefCell::new(None) };
}

pub fn note(element: &Element, field: &Item) {
    TOUCHED.set(Some((element.window, element.handle_of(field))));
}

pub fn forget() {
    TOUCHED.set(None);
}

/// None if nothing was touched in this window, or it is no longer there.
pub fn field(window: &Window) -> Option<Element> {
    let (_, handle) = TOUCHED.with_borrow(Clone::clone).filter(|(id, _)| *id == window.id)?;
    Element::find(window, &handle).ok()
}

/// Gives that field the focus, with its selection as it is.
pub fn focus(window: &Window) -> Result<()> {
    if let Some(field) = field(window).filter(|field| !field.item.is(FOCUSED)) {
        let (object, has_text) =
            (&field.item.object, field.item.interfaces.contains(Interfaces::TEXT));
        let selection = || has_text.then(|| atspi::selected_range(object)).transpose();
        let before = selection()?;
        if !field.take_focus()? {
            forget();
            return Err(ErrorCode::ActionUnavailable.because(
                "the field that was last changed would not take the focus, so keys would go \
                 elsewhere; click where they should go",
            ));
        }
        // A field selects all of its text when it gets the focus.
        if let Some(range) = before.filter(|_| selection().ok().flatten() != before) {
            field.send(&Operation::SelectRange(range))?;
            field.read_back(FOCUSING, selection, |after| *after == before)?;
        }
    }
    forget();
    Ok(())
}
