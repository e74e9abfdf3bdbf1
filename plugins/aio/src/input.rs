//! Input as the sandbox's actions. None of them is ever sent twice.

use crate::client::{self, Envelope};
use agent_plugin_kit::http::{self, Held};
use agent_plugin_kit::types::{
    Button, Chord, Error, ErrorCode, Input, Key, Modifiers, Point, Property, Scroll, ScrollUnit,
    Target,
};
use agent_plugin_kit::{Properties, Result};
use serde_json::{Value, json};
use std::time::Duration;

pub const ACTIONS: [&str; 6] =
    ["click triple", "drag via", "scroll modifiers", "hover", "type", "key"];

/// A revocation takes effect between two actions, so long text goes in pieces.
const TYPED_AT_ONCE: usize = 64;
const STEPS_PER_PAGE: i32 = 10;
/// Asked for `<`, PyAutoGUI holds Shift on the key that has it without, and so types `>`.
const LESS_THAN: [&str; 2] = ["shift", ","];

#[derive(Debug, PartialEq)]
pub enum Step {
    Action(Value),
    /// These two stay down until the input ends.
    KeyDown(String),
    ButtonDown(&'static str),
    Wait(Duration),
}

/// Everything that can be refused is refused here, before the first action is sent.
pub fn plan(input: Input, options: &[Property]) -> Result<Vec<Step>> {
    let at = |action_type: &str, target: &Target| match *target {
        Target::Point(Point { x, y }) => Ok(json!({"action_type": action_type, "x": x, "y": y})),
        Target::Element(_) => Err(no_elements()),
    };
    Ok(match input {
        Input::Click(click) => {
            let mut action = at("CLICK", &click.target)?;
            action["button"] = button_name(click.button).into();
            action["num_clicks"] = click.count.into();
            holding(click.modifiers, [Step::Action(action)])
        }
        Input::Drag(drag) => {
            let [start, end] = [at("MOVE_TO", &drag.start)?, at("MOVE_TO", &drag.end)?];
            let via =
                options.points("via").iter().map(|point| at("MOVE_TO", &Target::Point(*point)));
            let way = via.chain([Ok(end)]).collect::<Result<Vec<_>>>()?;
            // Toolkits start a drag on one motion and need another to follow it.
            let mut halfway = start.clone();
            for axis in ["x", "y"] {
                let [from, to] = [&start, &way[0]].map(|it| it[axis].as_i64().unwrap_or_default());
                halfway[axis] = from.midpoint(to).into();
            }
            let first = [Step::Action(start), Step::ButtonDown("left"), Step::Action(halfway)];
            holding(drag.modifiers, first.into_iter().chain(way.into_iter().map(Step::Action)))
        }
        Input::Scroll(Scroll { target, dx, dy, unit }) => {
            let scale = if unit == ScrollUnit::Pages { STEPS_PER_PAGE } else { 1 };
            // To PyAutoGUI, which the server uses, a positive amount is up.
            let scroll = json!({"action_type": "SCROLL", "dx": dx * scale, "dy": -dy * scale});
            holding(options.modifiers(), [at("MOVE_TO", &target)?, scroll].map(Step::Action))
        }
        Input::Named(named) => match (&*named.action, &named.targets[..]) {
            ("hover", [target]) => vec![Step::Action(at("MOVE_TO", target)?)],
            _ => return Err(Error::undeclared_input()),
        },
        Input::TypeText(text) => typing(&text),
        Input::Key(chord) => pressing(chord)?,
        _ => return Err(Error::undeclared_input()),
    })
}

pub fn send(steps: &[Step]) -> Result<()> {
    for step in steps {
        match step {
            Step::Action(action) => perform(action)?,
            Step::KeyDown(key) => {
                http::hold(&Held::Key(key.clone()))?;
                perform(&json!({"action_type": "KEY_DOWN", "key": key}))?;
            }
            Step::ButtonDown(button) => {
                http::hold(&Held::Button(button.to_string()))?;
                perform(&json!({"action_type": "MOUSE_DOWN", "button": button}))?;
            }
            Step::Wait(time) => std::thread::sleep(*time),
        }
    }
    http::let_go()
}

pub fn no_elements() -> Error {
    ErrorCode::ActionUnavailable
        .because("the sandbox's desktop takes only points and keys; use x and y, type or key")
}

fn perform(action: &Value) -> Result<()> {
    Envelope::open(&http::send(&client::post("/v1/browser/actions", action))?)?.data().map(drop)
}

fn holding(modifiers: Modifiers, steps: impl IntoIterator<Item = Step>) -> Vec<Step> {
    modifier_names(modifiers).map(Step::KeyDown).chain(steps).collect()
}

/// The server can type only ASCII as keys. It pastes the rest through the sandbox's clipboard.
fn typing(text: &str) -> Vec<Step> {
    let characters: Vec<_> = text.replace("\r\n", "\n").chars().collect();
    // Tab and newline have to be keys, and each paste takes the server a while.
    let lines =
        characters.chunk_by(|a, b| a.is_control() == b.is_control() && *a != '<' && *b != '<');
    let pieces = lines.flat_map(|line| line.chunks(TYPED_AT_ONCE)).map(String::from_iter);
    let action = |piece: String| match &*piece {
        "<" => json!({"action_type": "HOTKEY", "keys": LESS_THAN}),
        _ => json!({"action_type": "TYPING", "use_clipboard": !piece.is_ascii(), "text": piece}),
    };
    pieces.map(action).map(Step::Action).collect()
}

fn pressing(Chord { modifiers, key, hold_ms }: Chord) -> Result<Vec<Step>> {
    let (modifiers, key) = match key {
        Some(Key::Character('<')) => (modifiers | Modifiers::SHIFT, Some(Key::Character(','))),
        key => (modifiers, key),
    };
    let keys: Vec<_> = modifier_names(modifiers).chain(key.map(key_name).transpose()?).collect();
    Ok(match &keys[..] {
        _ if hold_ms > 0 => {
            let wait = Step::Wait(Duration::from_millis(hold_ms.into()));
            keys.into_iter().map(Step::KeyDown).chain([wait]).collect()
        }
        [key] => vec![Step::Action(json!({"action_type": "PRESS", "key": key}))],
        _ => vec![Step::Action(json!({"action_type": "HOTKEY", "keys": keys}))],
    })
}

fn modifier_names(modifiers: Modifiers) -> impl Iterator<Item = String> {
    let names = [
        (Modifiers::CONTROL, "ctrl"),
        (Modifiers::ALT, "alt"),
        (Modifiers::SHIFT, "shift"),
        (Modifiers::SUPER, "win"),
    ];
    names.into_iter().filter(move |(it, _)| modifiers.contains(*it)).map(|(_, name)| name.into())
}

fn button_name(button: Button) -> &'static str {
    match button {
        Button::Left => "left",
        Button::Right => "right",
        Button::Middle => "middle",
    }
}

/// PyAutoGUI takes a name in any letter case.
fn key_name(key: Key) -> Result<String> {
    let name = match key {
        Key::Character(' ') => return Ok("space".into()),
        Key::Character(character) if character.is_ascii_graphic() => return Ok(character.into()),
        Key::Character(character) => character.into(),
        Key::Named(name) => name,
    };
    let is_function_key = name.strip_prefix('F').is_some_and(|it| matches!(it.parse(), Ok(1..=24)));
    Ok(match name.as_str() {
        "KP_Enter" => "Return".into(),
        "Prior" => "pageup".into(),
        "Next" => "pagedown".into(),
        "Menu" => "apps".into(),
        "Page_Up" | "Page_Down" | "Caps_Lock" | "Num_Lock" | "Scroll_Lock" => {
            name.to_lowercase().replace('_', "")
        }
        "Return" | "Escape" | "Tab" | "BackSpace" | "Delete" | "Insert" | "Home" | "End"
        | "Left" | "Right" | "Up" | "Down" | "Pause" | "Print" | "space" => name,
        _ if is_function_key => name,
        _ => {
            return Err(ErrorCode::InvalidArgument
                .because(format!("the sandbox has no key {name}; use `type` for a character")));
        }
    })
}
