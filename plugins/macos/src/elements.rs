//! Inputs that the accessibility API can carry out, with no pointer and no focus.

use crate::tree::{self, action_called};
use agent_plugin_kit::ax::{self, Operation, Range};
use agent_plugin_kit::types::{
    ActRequest, Button, Delivery, Effect, ErrorCode, Input, Node, SetValue, Settle, States,
    Strategy, Target,
};
use agent_plugin_kit::{Result, display};

/// False if it sent nothing, and the input is left to events.
pub fn act(request: &ActRequest) -> Result<bool> {
    let events_asked = request.strategy == Strategy::Event
        || request.strategy == Strategy::Auto && request.delivery == Delivery::Foreground;
    let window = request.window.as_ref().map_or(0, |window| window.id);
    let (node, operation) = match &request.input {
        Input::Click(click) if !events_asked && click.modifiers.is_empty() => {
            let Target::Element(node) = &click.target else { return Ok(false) };
            let action = match (click.button, click.count) {
                (Button::Left, 1) => action_called(node, "press"),
                (Button::Left, 2) => action_called(node, "open"),
                (Button::Right, 1) => action_called(node, "show menu"),
                _ => None,
            };
            let Some(action) = action else { return Ok(false) };
            (node, Operation::Perform(action.into()))
        }
        Input::Perform(perform) => {
            let action = action_called(&perform.element, &perform.name).ok_or_else(|| {
                ErrorCode::ActionUnavailable
                    .because("the element has no such action; use one that it lists")
            })?;
            (&perform.element, Operation::Perform(action.into()))
        }
        Input::SelectText(select) => {
            let text = select.element.value.as_deref().unwrap_or_default();
            let units = |count: u32| {
                text.chars().take(count as usize).map(char::len_utf16).sum::<usize>() as u32
            };
            let (start, end) = (units(select.start), units(select.end));
            ax::operate(window, select.element.identity, &Operation::Focus)?;
            (&select.element, Operation::Select(Range { start, length: end.saturating_sub(start) }))
        }
        Input::SetValue(set) => return set_value(window, set, request.settle).map(|()| true),
        _ => return Ok(false),
    };
    ax::operate(window, node.identity, &operation).map(|()| true)
}

fn set_value(window: u64, SetValue { element, value }: &SetValue, settle: Settle) -> Result<()> {
    let operate = |operation| ax::operate(window, element.identity, &operation);
    let not_settable = |why: &str| ErrorCode::NotSettable.because(why);
    if element.states.contains(States::EDITABLE) {
        return operate(Operation::SetText(value.clone()));
    }
    match element.role.as_str() {
        "slider" | "spin button" | "scroll bar" => {
            let number =
                value.trim().parse().map_err(|_| not_settable("it takes a number; give one"))?;
            operate(Operation::SetNumber(number))
        }
        // A pop-up button has its items only while it is open.
        "combo box" => {
            operate(Operation::Perform("AXPress".into()))?;
            display::await_quiet(settle)?;
            let all = ax::read(window)?;
            let children = |id| all.iter().filter(move |it| it.parent == Some(id));
            let button = all.iter().position(|it| it.id == element.identity).unwrap_or(0) as u32;
            let menu = all.iter().position(|it| it.parent == Some(button) && it.role == "AXMenu");
            let menu = menu.ok_or_else(|| not_settable("it opened no list; observe again"))?;
            let item = children(menu as u32).find(|item| item.title == *value);
            let (id, action) = item.map_or((all[menu].id, "AXCancel"), |item| (item.id, "AXPress"));
            ax::operate(window, id, &Operation::Perform(action.into()))?;
            item.map(drop)
                .ok_or_else(|| not_settable("it has no such choice; click it to see them"))
        }
        _ => Err(not_settable("this element holds no value that can be set; click it instead")),
    }
}

/// Whether a value that was set is there now. None if that cannot be told.
pub fn read_back(request: &ActRequest) -> Option<Effect> {
    let Input::SetValue(SetValue { element, value }) = &request.input else { return None };
    let all = ax::read(request.window.as_ref()?.id).ok()?;
    let now: Node = tree::node(all.iter().find(|it| it.id == element.identity)?);
    let now = now.value?;
    Some(if now == *value || Some(&now) != element.value.as_ref() {
        Effect::Changed
    } else {
        Effect::Unchanged
    })
}
