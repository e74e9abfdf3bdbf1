//! One input: through accessibility if that can do it, else as real events.

use crate::elements::view::View;
use crate::elements::{self, Showing, Space};
use crate::quirks::Choosing;
use crate::typist::Typist;
use crate::{arranging, keys, presses, quirks};
use agent_plugin_kit::pointer;
use agent_plugin_kit::types::{
    ActRequest, Acted, Button, Chord, Click, Delivery, Effect, Error, ErrorCode, Input, Key,
    Modifiers, Node, Point, Settle, States, Strategy, Target, TextFormat, Window,
};
use agent_plugin_kit::{Properties, Result, display, display_windows};

pub const ACTIONS: &[&str] = &[
    "open path",
    "elements find",
    "read",
    "click triple side_button",
    "drag via",
    "scroll modifiers",
    "type",
    "key",
    "paste",
    "set_value submit",
    "select_text",
    "perform",
    "hover",
    "menu",
    "window",
    "reveal",
];

/// A tooltip takes half a second to come.
const HOVERING: Settle = Settle { first_ms: 900, quiet_ms: 200, cap_ms: 1500 };

pub fn act(request: &ActRequest, space: Space) -> Result<Acted> {
    elements::keeping_track_of_touch(request, || act_by_either_route(request, space))
}

/// Sends `input` as one part of `request`. It is for what the app has just shown, so a scroll or a
/// move of the focus that comes first is no reason to aim again.
pub fn act_in_part(request: &ActRequest, input: Input, space: Space) -> Result<Acted> {
    let part = ActRequest { input, options: Vec::new(), ..request.clone() };
    for _ in 0..3 {
        let acted = act(&part, space)?;
        if !acted.attributes.flag("only_prepared") {
            return Ok(acted);
        }
    }
    Err(ErrorCode::ElementUnavailable.because("its target does not hold still; observe again"))
}

pub fn needs_its_list_open(request: &ActRequest, node: &Node) -> bool {
    let view = request.window.as_ref().and_then(View::latest);
    node.role == "combo box"
        && request.strategy != Strategy::Accessibility
        && view.is_some_and(|view| view.quirks.choosing == Choosing::Never)
}

pub fn window_of(request: &ActRequest) -> Result<&Window> {
    request.window.as_ref().ok_or_else(|| {
        ErrorCode::InvalidArgument.because("this input needs its window; observe the app")
    })
}

/// The request once its window has been brought forward, for an input of several parts.
pub fn focused(request: &ActRequest) -> Result<ActRequest> {
    let window = window_of(request)?;
    require_foreground(request)?;
    display::activate(window.id)?;
    Ok(ActRequest { window: Some(Window { active: true, ..window.clone() }), ..request.clone() })
}

pub fn require_foreground(request: &ActRequest) -> Result<()> {
    let why =
        "this input needs the real pointer or the focus; use an element, or delivery=foreground";
    match request.delivery {
        Delivery::Background => Err(ErrorCode::ForegroundRequired.because(why)),
        _ => Ok(()),
    }
}

pub fn act_by_either_route(request: &ActRequest, space: Space) -> Result<Acted> {
    let window = request.window.as_ref();
    if prepare_a_target(request, space)? {
        return Ok(Acted::only_prepared());
    }
    if request.then_capture {
        display::watch(window.map(|window| window.id))?;
    }
    if let Some(acted) = elements::act(request, space)? {
        if request.then_capture {
            // The app has reacted already, so only its next frame is still to come.
            display::await_quiet(Settle { first_ms: request.settle.quiet_ms, ..request.settle })?;
        }
        return Ok(acted);
    }
    let needs_pointer = !targets(&request.input).is_empty();
    let background = !needs_pointer && window.is_none_or(|window| window.active);
    if !background {
        require_foreground(request)?;
    }
    // A click brings its own window forward, and a point was seen to be uncovered.
    let by_point = matches!(targets(&request.input)[..], [Target::Point(_), ..]);
    window.filter(|_| !by_point).map(elements::require_unblocked).transpose()?;
    let mut was_raised = false;
    if let Some(window) = window
        && (!by_point || request.delivery == Delivery::Foreground)
        && (!window.active || needs_pointer && arranging::is_covered(window)?)
    {
        display::activate(window.id)?;
        was_raised = true;
    }
    // Or the move of the focus would pass for what the keys did.
    if window.map(|window| elements::focus_last_touched(window, space)).transpose()? == Some(true) {
        return Ok(Acted::only_prepared());
    }
    let effect = match is_an_edit(&request.input) {
        true => elements::edit_effect(window, space, || send(request, space))?,
        false => match send(request, space) {
            // An app can make its elements anew as it comes forward.
            Err(error)
                if was_raised && needs_pointer && error.code == ErrorCode::ElementUnavailable =>
            {
                return Ok(Acted::only_prepared());
            }
            effect => effect?,
        },
    };
    Ok(Acted::new(effect, background))
}

/// The host reads typed text back by itself.
fn is_an_edit(input: &Input) -> bool {
    match input {
        Input::Key(Chord { key: Some(Key::Named(name)), .. }) => {
            matches!(name.as_str(), "BackSpace" | "Delete")
        }
        input => matches!(input, Input::Paste(_)),
    }
}

/// Whether the input has to be aimed again.
pub fn prepare_a_target(request: &ActRequest, space: Space) -> Result<bool> {
    let Some(window) = &request.window else { return Ok(false) };
    let nodes = match &request.input {
        Input::Scroll(_) => Vec::new(),
        Input::SetValue(set) => vec![&set.element],
        Input::SelectText(select) => vec![&select.element],
        Input::Perform(perform) => vec![&perform.element],
        input => Vec::from_iter(targets(input).into_iter().filter_map(|target| match target {
            Target::Element(node) => Some(node),
            Target::Point(_) => None,
        })),
    };
    let may_use_the_wheel =
        request.delivery != Delivery::Background && request.strategy != Strategy::Accessibility;
    let showing = match &request.input {
        Input::Click(click) if click.count > 1 => Showing::Whole,
        _ => Showing::AnyPart,
    };
    for node in nodes {
        if elements::was_out_of_date(window, node, space)?
            || elements::reveal(window, node, showing, space, may_use_the_wheel)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn targets(input: &Input) -> Vec<&Target> {
    match input {
        Input::Click(click) => vec![&click.target],
        Input::Drag(drag) => vec![&drag.start, &drag.end],
        Input::Scroll(scroll) => vec![&scroll.target],
        Input::Named(named) => named.targets.iter().collect(),
        _ => Vec::new(),
    }
}

fn send(request: &ActRequest, space: Space) -> Result<Effect> {
    let window = request.window.as_ref();
    let id = window.map(|window| window.id);
    let needs_window = || window_of(request);
    let locate = |target: &Target| -> Result<Point> {
        match target {
            Target::Point(point) => Ok(*point),
            Target::Element(node) => elements::locate(needs_window()?, node, space),
        }
    };
    let locate_press = |target: &Target| presses::apart(|| locate(target));
    let settled = |send: &dyn Fn() -> Result<()>| {
        let settling = Settling::begin(window, request.then_capture)?;
        send()?;
        settling.finish(match request.input {
            Input::Scroll(_) => quirks::GLIDING,
            Input::Named(ref named) if named.action == "hover" => HOVERING,
            Input::Click(_) | Input::Drag(_) | Input::Named(_) => {
                elements::with_time_to_answer(window, request.settle)
            }
            _ => request.settle,
        })
    };
    let typist = Typist { request, space };
    let with_modifiers = |modifiers, events: Vec<_>| {
        let events = keys::holding(modifiers, events)?;
        settled(&|| presses::send(id, &events))
    };
    match &request.input {
        Input::Click(click) => {
            with_modifiers(click.modifiers, pointer::click(locate_press(&click.target)?, click))
        }
        Input::Drag(drag) => {
            let (start, end) = (locate_press(&drag.start)?, locate(&drag.end)?);
            with_modifiers(drag.modifiers, pointer::drag(start, request.options.points("via"), end))
        }
        Input::Scroll(scroll) => {
            let Some(window) = window else {
                let events = pointer::scroll(locate(&scroll.target)?, scroll, None);
                return with_modifiers(request.options.modifiers(), events);
            };
            let (at, scroll) = elements::aim_wheel(window, scroll, space)?;
            let events = keys::holding(
                request.options.modifiers(),
                pointer::scroll(at, &scroll, Some(window)),
            )?;
            let settling = Settling::begin(Some(window), request.then_capture)?;
            match elements::follow_wheel(window, space, || display::send(id, &events))? {
                true => Ok(Effect::Changed),
                false => settling.finish(quirks::GLIDING),
            }
        }
        Input::Key(chord) => typist.press(chord),
        Input::TypeText(text) => typist.write(text),
        Input::Paste(paste) => typist.paste(paste),
        Input::SetValue(set) if set.element.role == "checkbox" => {
            let target = Target::Element(set.element.clone());
            let (at, modifiers) = (locate_press(&target)?, Modifiers::empty());
            let click = Click { target, button: Button::Left, count: 1, modifiers };
            with_modifiers(modifiers, pointer::click(at, &click))
        }
        Input::SetValue(set) => {
            if set.value.contains(['\n', '\r']) && !set.element.states.contains(States::MULTI_LINE)
            {
                return Err(ErrorCode::NotSettable
                    .because("this field has one line; leave the line break out of the value"));
            }
            elements::select_all(needs_window()?, &set.element)?;
            let loses_capitals = space == Space::Window
                && !set.element.states.contains(States::PASSWORD)
                && window.and_then(View::latest).is_some_and(|it| it.quirks.suggestions_drop_shift);
            settled(&|| match set.value.as_str() {
                "" => keys::type_text(window, "\u{8}"),
                // As keys, Tab would leave the field, and Enter might send its form.
                text if text.contains(char::is_control) => {
                    keys::paste(window, text, TextFormat::Text)
                }
                path if loses_capitals && path.starts_with(['/', '~']) && keys::can_paste()? => {
                    keys::paste(window, path, TextFormat::Text)
                }
                text => keys::type_text(window, text),
            })?;
            typist.drop_guess(&set.value)?;
            Ok(effect_of(elements::holds(needs_window()?, &set.element, &set.value)))
        }
        Input::SelectText(_) | Input::Perform(_) => Err(ErrorCode::ActionUnavailable
            .because("this needs an element of an observed window; observe the app")),
        Input::Named(named) => match (&*named.action, &named.targets[..]) {
            ("hover", [target]) => {
                with_modifiers(Modifiers::empty(), pointer::hover(locate(target)?))
            }
            ("click", [target]) => {
                let (at, forward) = (locate(target)?, named.arguments.flag("forward"));
                settled(&|| display_windows::click_side_button(id, at, forward))
            }
            _ => Err(Error::undeclared_input()),
        },
    }
}

pub fn effect_of(changed: Option<bool>) -> Effect {
    match changed {
        Some(true) => Effect::Changed,
        Some(false) => Effect::Unchanged,
        None => Effect::Unknown,
    }
}

/// A subscription to whichever signal says best that the next look will show the result.
pub struct Settling(elements::Watch);

impl Settling {
    pub fn begin(window: Option<&Window>, pixels: bool) -> Result<Self> {
        let watch = elements::Watch::begin(window.filter(|_| !pixels));
        if !watch.has_a_tree {
            display::watch(window.map(|window| window.id))?;
        }
        Ok(Self(watch))
    }

    pub fn finish(self, settle: Settle) -> Result<Effect> {
        if let Some(changed) = self.0.settle(settle)? {
            return Ok(effect_of(Some(changed)));
        }
        // A repaint may be no more than a hover effect, so it proves nothing.
        Ok(if display::await_quiet(settle)? { Effect::Unknown } else { Effect::Unchanged })
    }
}
