//! Inputs as real pointer and key events.

use crate::keys;
use agent_plugin_kit::display;
use agent_plugin_kit::pointer;
use agent_plugin_kit::types::{
    ActRequest, Chord, Delivery, Error, ErrorCode, Input, Key, Modifiers, Paste, Point, Strategy,
    Target,
};
use agent_plugin_kit::{Properties, Result};

pub const ACTIONS: &[&str] = &[
    "open",
    "click triple",
    "drag via",
    "scroll modifiers",
    "hover",
    "type",
    "key",
    "paste",
    "set_value",
    "select_text",
    "perform",
];

/// True if it left the pointer and the focus alone.
pub fn act(request: &ActRequest) -> Result<bool> {
    let window = request.window.as_ref();
    let id = window.map(|window| window.id);
    if request.strategy == Strategy::Accessibility {
        return Err(ErrorCode::ActionUnavailable
            .because("accessibility cannot do this; leave strategy out"));
    }
    let events = match &request.input {
        Input::Click(click) => {
            keys::holding(click.modifiers, pointer::click(locate(&click.target)?, click))
        }
        Input::Drag(drag) => {
            let via = request.options.points("via");
            keys::holding(
                drag.modifiers,
                pointer::drag(locate(&drag.start)?, via, locate(&drag.end)?),
            )
        }
        Input::Scroll(scroll) => keys::holding(
            request.options.modifiers(),
            pointer::scroll(locate(&scroll.target)?, scroll, window),
        ),
        Input::Named(named) => match (&*named.action, &named.targets[..]) {
            ("hover", [target]) => pointer::hover(locate(target)?),
            _ => return Err(Error::undeclared_input()),
        },
        Input::TypeText(text) => keys::typing(text)?,
        Input::Key(chord) => keys::chord(chord)?,
        Input::Paste(_) => keys::chord(&Chord {
            modifiers: Modifiers::SUPER,
            key: Some(Key::Character('v')),
            hold_ms: 0,
        })?,
        _ => return Err(Error::undeclared_input()),
    };
    let uses_pointer = events.iter().any(|event| matches!(event, display::Event::Move(_)));
    let inactive = window.filter(|window| !window.active);
    let background = !uses_pointer && inactive.is_none();
    if request.delivery == Delivery::Background && !background {
        return Err(ErrorCode::ForegroundRequired
            .because("this input needs the real pointer or the focus; use an element, or delivery=foreground"));
    }
    // On a Mac the first click on an inactive window often does no more than bring it forward.
    if let Some(window) = inactive {
        display::activate(window.id)?;
    }
    match &request.input {
        Input::Paste(Paste { text, format }) => {
            display::paste(id, &format.contents(text, "text/plain"), &events).map(drop)?
        }
        _ => display::send(id, &events)?,
    }
    Ok(background)
}

fn locate(target: &Target) -> Result<Point> {
    match target {
        Target::Point(point) => Ok(*point),
        Target::Element(node) => node.bounds.map(|bounds| bounds.centre()).ok_or_else(|| {
            ErrorCode::ElementUnavailable
                .because("the element has no place on the screen; use one of its actions")
        }),
    }
}
