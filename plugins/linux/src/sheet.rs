//! Setting a spreadsheet's cell, which takes only a click and keys.

use crate::act::{act_in_part, focused, window_of};
use crate::elements::Space;
use crate::elements::roles::{FOCUSED, Facts};
use crate::elements::view::View;
use crate::keys;
use agent_plugin_kit::Result;
use agent_plugin_kit::types::{
    ActRequest, Acted, Button, Click, ErrorCode, Input, Modifiers, Node, SetValue, Settle, States,
    Target,
};

pub fn is_a_cell(request: &ActRequest, node: &Node) -> bool {
    let view = request.window.as_ref().and_then(View::latest);
    view.is_some_and(|view| {
        view.position(node).is_some_and(|own| view.items[own].is_a_sheet_cell())
    })
}

/// It ends with Enter, since until then the cell does not hold the value.
pub fn set(
    request: &ActRequest,
    SetValue { element, value }: &SetValue,
    space: Space,
) -> Result<Acted> {
    if value.contains(char::is_control) {
        return Err(ErrorCode::NotSettable
            .because("a tab or a line break would leave the cell; use type to fill several"));
    }
    let request = &focused(request)?;
    let target = Target::Element(element.clone());
    let click = Click { target, button: Button::Left, count: 1, modifiers: Modifiers::empty() };
    // The current cell gives no answer to wait for.
    let first_ms = match element.states.contains(States::FOCUSED) {
        true => request.settle.quiet_ms,
        false => request.settle.first_ms,
    };
    let settle = Settle { first_ms, ..request.settle };
    act_in_part(&ActRequest { settle, ..request.clone() }, Input::Click(click), space)?;
    let view = View::read(window_of(request)?, space)?;
    if !view.position(element).is_some_and(|own| view.items[own].is(FOCUSED)) {
        return Err(ErrorCode::NotSettable.because(
            "the cell was clicked and did not take the focus, so nothing was typed; observe, since \
             another may be being edited",
        ));
    }
    let keys = match value.as_str() {
        "" => Input::Key(keys::named("Delete")),
        value => Input::TypeText(format!("{value}\n")),
    };
    Ok(Acted { background: false, ..act_in_part(request, keys, space)? })
}
