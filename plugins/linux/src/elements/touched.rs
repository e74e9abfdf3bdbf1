//! Keys follow the field that was last set or selected in. It gets the focus only when keys come,
//! so that setting a value disturbs nobody.

use super::FOCUSING;
use super::element::Element;
use super::reach::locate_field;
use super::roles::{FOCUSED, Facts};
use super::view::Space;
use crate::presses;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Interfaces, Item, Operation};
use agent_plugin_kit::display::Event;
use agent_plugin_kit::types::{ActRequest, Acted, Button, ErrorCode, Input, Settle, Window};
use std::cell::RefCell;

/// A click first passes through the window manager.
const CLICKING: Settle = Settle { first_ms: 500, quiet_ms: 15, cap_ms: 3000 };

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

/// Runs `act`, which notes a field if it touches one. A scroll or a refusal touches nothing.
pub fn keeping_track(request: &ActRequest, act: impl FnOnce() -> Result<Acted>) -> Result<Acted> {
    match (&request.input, &request.window) {
        (Input::TypeText(_) | Input::Paste(_), Some(window)) if is_lost(window) => {
            forget();
            Err(ErrorCode::ElementUnavailable.because(
                "the field that was last changed is gone or disabled, so the text would go \
                 elsewhere; click where it should go",
            ))
        }
        (Input::Key(_) | Input::TypeText(_) | Input::Paste(_) | Input::Scroll(_), _) => act(),
        _ => {
            let earlier = TOUCHED.take();
            act().inspect_err(|_| TOUCHED.with_borrow_mut(|now| *now = now.take().or(earlier)))
        }
    }
}

fn is_lost(window: &Window) -> bool {
    let is_in_it = |(id, _): &(u64, String)| *id == window.id;
    TOUCHED.with_borrow(|it| it.as_ref().is_some_and(is_in_it)) && field(window).is_none()
}

/// None if nothing was touched in this window, or it is no longer there.
pub fn field(window: &Window) -> Option<Element> {
    let (_, handle) = TOUCHED.with_borrow(Clone::clone).filter(|(id, _)| *id == window.id)?;
    Element::find(window, &handle).ok()
}

/// Gives that field the focus, with its selection as it is. Says whether it had to.
pub fn focus(window: &Window, space: Space) -> Result<bool> {
    let unfocused = field(window).filter(|field| !field.item.is(FOCUSED));
    if let Some(field) = &unfocused {
        let (object, has_text) =
            (&field.item.object, field.item.interfaces.contains(Interfaces::TEXT));
        let selection = || has_text.then(|| atspi::selected_range(object)).transpose();
        let before = selection()?;
        if !field.take_focus()? && !click_into(window, field, space)? {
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
    Ok(unfocused.is_some())
}

/// Whether it then has the focus. GTK 4.8 gives that in no other way.
fn click_into(window: &Window, field: &Element, space: Space) -> Result<bool> {
    let is_a_field = matches!(field.item.kind(), "entry" | "text area" | "spin button");
    let locate = || locate_field(window, &field.item, space);
    let point = is_a_field.then(|| presses::apart(locate).ok()).flatten();
    let Some(point) = point else { return Ok(false) };
    let click =
        [Event::Move(point), Event::ButtonDown(Button::Left), Event::ButtonUp(Button::Left)];
    presses::send(Some(window.id), &click)?;
    let read = || Ok(atspi::inspect(&field.item.object)?.is(FOCUSED));
    Ok(field.read_back(CLICKING, read, |focused| *focused)? == Some(true))
}
