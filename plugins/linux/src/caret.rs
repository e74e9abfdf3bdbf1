//! Selecting text with the arrow keys, in a field that takes no request for a selection.

use crate::act::{Settling, focused, window_of};
use crate::elements::roles::{EDITABLE, Facts};
use crate::elements::view::View;
use crate::elements::{self, Space};
use crate::keys;
use agent_plugin_kit::types::{
    ActRequest, Acted, Chord, Effect, ErrorCode, Modifiers, Node, SelectText, Strategy, Window,
};
use agent_plugin_kit::{Result, atspi, display};

const MOST_PRESSES: u32 = 3000;
/// One press can pass several characters, as an accent with its letter.
const MOST_TRIES: usize = 4;

/// The object of a field for which this is worth trying.
pub fn field_of(request: &ActRequest, node: &Node) -> Option<String> {
    let view = request.window.as_ref().and_then(View::latest)?;
    let field = &view.items[view.position(node)?];
    let is_allowed = request.strategy != Strategy::Accessibility;
    (is_allowed && view.quirks.may_refuse_selections && field.is(EDITABLE))
        .then(|| field.object.clone())
}

pub fn select(
    request: &ActRequest,
    field: &str,
    wanted: &SelectText,
    space: Space,
) -> Result<Acted> {
    let request = &focused(request)?;
    let window = window_of(request)?;
    elements::focus_last_touched(window, space)?;
    let range = || atspi::selected_range(field);
    let press = |name, modifiers, times| {
        press(request, window, Chord { modifiers, ..keys::named(name) }, times)
    };
    // With a selection, this only ends it.
    press("Left", Modifiers::empty(), 1)?;
    for (goal, modifiers) in [(wanted.start, Modifiers::empty()), (wanted.end, Modifiers::SHIFT)] {
        for _ in 0..MOST_TRIES {
            let (_, at) = range()?;
            press(if at < goal { "Right" } else { "Left" }, modifiers, at.abs_diff(goal))?;
        }
    }
    if range()? != (wanted.start, wanted.end) {
        return Err(ErrorCode::NotSelectable
            .because("the arrow keys did not make that selection; observe where the cursor is"));
    }
    Ok(Acted::new(Effect::Changed, false))
}

fn press(request: &ActRequest, window: &Window, chord: Chord, times: u32) -> Result<()> {
    if times > MOST_PRESSES {
        return Err(ErrorCode::NotSelectable.because(
            "this app selects only by keys, and that text is too far from the cursor; go near it first",
        ));
    }
    if times == 0 {
        return Ok(());
    }
    let (once, settling) = (keys::chord(&chord)?, Settling::begin(Some(window), false)?);
    let events = std::iter::repeat_n(once, times as usize).flatten();
    display::send(Some(window.id), &Vec::from_iter(events))?;
    settling.finish(request.settle).map(drop)
}
