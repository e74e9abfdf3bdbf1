//! From a call's JSON to an [`Action`], or to the exact reason why not.

mod aims;
mod cells;
mod vendors;

use super::fields::{Fields, Parsed, invalid, required, wrong};
use super::*;
use crate::CallError;
use crate::backend::{Button, Chord, Delivery, Modifiers, ScrollUnit, Strategy, TextFormat};
use crate::redact::MASK;
use aims::{aim, aim_if_any, element, element_if_any, nested_aim, pixel};
use serde_json::{Value, json};

const MAX_ARGUMENT_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 50;
const MAX_TYPED: usize = 1000;
const MAX_TEXT: usize = 100_000;
const MAX_NAME: usize = 1000;
const MAX_MS: u32 = 10_000;
const MAX_PIXEL: u32 = 65_535;
const MAX_SCROLL: i32 = 10;
const MAX_REPEAT: u32 = 100;
const MAX_MENU_DEPTH: usize = 8;
const MAX_PATH: usize = 4096;
const MAX_URL: usize = 8192;
const MAX_REASON: usize = 500;
const MAX_UPLOADS: usize = 50;

pub fn parse(arguments: &str) -> Result<Action, CallError> {
    parse_in_frame(arguments, None)
}

/// `usual` is the frame of a call that needs one and names none.
pub(super) fn parse_in_frame(arguments: &str, usual: Option<&str>) -> Parsed<Action> {
    if arguments.len() > MAX_ARGUMENT_BYTES {
        return Err(invalid(format!(
            "the arguments are over {MAX_ARGUMENT_BYTES} bytes; send less"
        )));
    }
    let value = match arguments.trim_start_matches('\u{feff}').trim() {
        "" => json!({}),
        text => serde_json::from_str(text).map_err(|error| {
            invalid(format!("the arguments are not valid JSON ({error}); send one JSON object"))
        })?,
    };
    let frame = |f: &mut Fields| {
        optional_frame(f)?.or(usual.map(String::from)).ok_or_else(|| invalid(NO_FRAME))
    };
    let mut fields = Fields::new("arguments", vendors::translate(value)?)?;
    let name = action_name(&mut fields, ACTIONS)?;
    let f = &mut fields;
    let action = match name {
        "apps" => Action::Apps { app: f.text("app", MAX_NAME)? },
        "windows" => Action::Windows { app: f.text("app", MAX_NAME)? },
        "observe" => Action::Observe {
            selector: selector(f)?,
            show: show(f, ["show", "observe"])?.filter(|show| *show != Show::None),
            full: f.flag("full")?,
        },
        "elements" => Action::Elements { frame_id: frame(f)?, query: f.text("query", MAX_NAME)? },
        "read" => {
            let (frame_id, selector) = (optional_frame(f)?, selector(f)?);
            let frame_id = frame_id.or(usual.filter(|_| selector.is_desktop()).map(String::from));
            if frame_id.is_none() && selector.is_desktop() {
                return Err(invalid("`frame_id` or `app` is missing; say which window to read"));
            }
            Action::Read { frame_id, selector, reading: reading(f)? }
        }
        "zoom" => Action::Zoom {
            frame_id: frame(f)?,
            corner: required("x", pixel(f)?)?,
            width: required("width", f.number("width", 1..=MAX_PIXEL)?)?,
            height: required("height", f.number("height", 1..=MAX_PIXEL)?)?,
        },
        "wait" => Action::Wait {
            wait: wait(f)?,
            frame_id: optional_frame(f)?,
            selector: selector(f)?,
            show: show(f, ["show", "observe"])?,
        },
        "open" => Action::Open { opening: opening(f)?, show: show(f, ["observe", "show"])? },
        "batch" => batch(f, usual)?,
        "list" => Action::List { tool: f.text("tool", MAX_NAME)? },
        "call" => Action::Call {
            tool: required("tool", f.text("tool", MAX_NAME)?)?,
            arguments: own_arguments(f)?,
        },
        "handover" => {
            Action::Handover { reason: required("reason", f.text("reason", MAX_REASON)?)? }
        }
        "request_access" => Action::RequestAccess,
        "stop" => Action::Stop { reason: f.text("reason", MAX_TEXT)? },
        _ => {
            let (input, own) = (input(name, f)?, optional_frame(f)?);
            // A frame says which window is meant, and the usual one may be of another.
            let names_a_window = !selector(f)?.is_desktop();
            let frame_id = own.or(usual.filter(|_| !names_a_window).map(String::from));
            let frame_id = frame_id.ok_or_else(|| invalid(NO_FRAME))?;
            Action::Input { frame_id, input, show: show(f, ["observe", "show"])? }
        }
    };
    fields.finish(name)?;
    Ok(action)
}

/// One step of a batch or a flow.
pub(crate) fn step(value: Value) -> Parsed<Step> {
    let arguments = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut fields = Fields::new("step", vendors::translate(value)?)?;
    let name = action_name(&mut fields, &action::table::steps())?;
    let kind = match name {
        "wait" => StepKind::Wait(wait(&mut fields)?),
        "open" => StepKind::Open(opening(&mut fields)?),
        _ => StepKind::Input(input(name, &mut fields)?),
    };
    fields.finish(name)?;
    Ok(Step { kind, arguments })
}

/// The proper name of a step's action.
pub(crate) fn step_named(given: &str) -> Parsed<&'static str> {
    Fields::new("step", json!({ "action": given }))
        .and_then(|mut fields| action_name(&mut fields, &action::table::steps()))
}

fn action_name(f: &mut Fields, of: &[&'static str]) -> Parsed<&'static str> {
    let names: Vec<_> = of.iter().map(|name| (*name, *name)).collect();
    f.choice("action", &names)?
        .ok_or_else(|| invalid(format!("`action` is missing; give one of {}", of.join(", "))))
}

fn batch(f: &mut Fields, usual: Option<&str>) -> Parsed<Action> {
    let given = match required("steps", f.nested("steps"))? {
        Value::Array(steps) => steps,
        other => return Err(wrong("steps", "a list of actions", &other)),
    };
    if given.len() > MAX_STEPS {
        return Err(invalid(format!(
            "a batch has at most {MAX_STEPS} steps, not {}; split it",
            given.len()
        )));
    }
    let mut frame_id = optional_frame(f)?;
    let usual = usual.filter(|usual| {
        given
            .iter()
            .all(|step| step["frame_id"].as_str().is_none_or(|it| it.is_empty() || it == *usual))
    });
    let mut steps = Vec::new();
    for (number, value) in (1..).zip(given) {
        let own = value["frame_id"].as_str().filter(|own| !own.is_empty());
        if own.is_some() && frame_id.is_some() && own != frame_id.as_deref() {
            return Err(invalid(format!(
                "step {number} names another frame; a batch has only one"
            )));
        }
        let numbered = |error: CallError| invalid(format!("step {number}: {}", error.message));
        steps.push(step(value).map_err(numbered)?);
    }
    let opens = matches!(steps.first(), Some(Step { kind: StepKind::Open(_), .. }));
    let mut aims = steps.iter().flat_map(|step| step.kind.aims());
    if frame_id.is_none() && !(opens && aims.all(|aim| matches!(aim, Aim::Match(_)))) {
        frame_id = Some(usual.ok_or_else(|| invalid(NO_FRAME))?.into());
    }
    Ok(Action::Batch { frame_id, steps, show: show(f, ["observe", "show"])? })
}

fn input(name: &str, f: &mut Fields) -> Parsed<Input> {
    let secret = if matches!(name, "type" | "set_value") { secret(f)? } else { None };
    let gesture = match name {
        "type" if secret.is_some() => Gesture::Type(MASK.into()),
        "set_value" if secret.is_some() => {
            Gesture::SetValue { aim: element(f)?, value: MASK.into() }
        }
        "click" => click(f)?,
        "drag" => Gesture::Drag {
            from: required("from", nested_aim(f, "from")?)?,
            via: aims::via(f)?,
            to: required("to", nested_aim(f, "to")?)?,
            modifiers: modifiers(f)?,
        },
        "scroll" => scroll(f)?,
        "type" => Gesture::Type(typed(f)?),
        "key" => Gesture::Key(Chord {
            hold_ms: f.number("hold_ms", 0..=MAX_MS)?.unwrap_or(0),
            ..keys::chord(&required("key", f.text("key", 100)?)?)?
        }),
        "paste" => Gesture::Paste {
            text: required("text", f.text("text", MAX_TEXT)?)?,
            format: f.choice("format", FORMATS)?.unwrap_or_default(),
        },
        "set_value" => Gesture::SetValue {
            aim: element(f)?,
            value: required("value", f.exact_text("value", MAX_TEXT)?)?,
        },
        "select_text" => Gesture::SelectText {
            aim: element_if_any(f)?
                .unwrap_or(Aim::Match(Match { role: Some("document".into()), ..Match::default() })),
            text: required("text", f.text("text", MAX_TEXT)?)?,
            prefix: f.text("prefix", MAX_TEXT)?.unwrap_or_default(),
            suffix: f.text("suffix", MAX_TEXT)?.unwrap_or_default(),
            selection: f.choice("selection", SELECTIONS)?.unwrap_or(Selection::Text),
        },
        "perform" => Gesture::Perform {
            aim: element(f)?,
            name: required("name", f.text("name", MAX_NAME)?)?,
        },
        "hover" => Gesture::Hover(aim(f)?),
        "menu" => Gesture::Menu { aim: aim_if_any(f)?, path: menu_path(f)? },
        "window" => {
            let names = Arrangement::ALL.map(|it| (it.name(), it));
            Gesture::Window(required("name", f.choice("name", &names)?)?)
        }
        "navigate" => Gesture::Navigate(required("url", f.text("url", MAX_URL)?)?),
        "upload" => Gesture::Upload { aim: aim(f)?, paths: upload_paths(f)? },
        _ => return Err(invalid(format!("`{name}` is no input; use another action"))),
    };
    let repeat = if name == "key" { f.positive("repeat", MAX_REPEAT)? } else { None };
    if repeat > Some(1) && matches!(&gesture, Gesture::Key(chord) if chord.hold_ms > 0) {
        return Err(invalid("a key is either held or repeated; leave out `hold_ms` or `repeat`"));
    }
    Ok(Input {
        gesture,
        secret,
        repeat: repeat.unwrap_or(1),
        submit: name == "set_value" && f.flag("submit")?,
        strategy: f.choice("strategy", STRATEGIES)?.unwrap_or_default(),
        delivery: f.choice("delivery", DELIVERIES)?.unwrap_or_default(),
    })
}

fn secret(f: &mut Fields) -> Parsed<Option<String>> {
    let Some(name) = f.text("secret", 100)? else { return Ok(None) };
    match f.text("text", MAX_TEXT)?.or(f.text("value", MAX_TEXT)?) {
        Some(_) => Err(invalid("`secret` stands in place of the text; give only one of them")),
        None => Ok(Some(name.trim().to_lowercase())),
    }
}

fn click(f: &mut Fields) -> Parsed<Gesture> {
    let (aim, button) = (aim(f)?, f.choice("button", BUTTONS)?.unwrap_or_default());
    let (count, modifiers) = (f.positive("click_count", 3)?.unwrap_or(1), modifiers(f)?);
    if matches!(button, Button::Back | Button::Forward)
        && (count, modifiers) != (1, Modifiers::default())
    {
        return Err(invalid("the back and forward buttons take no `click_count` or `modifiers`"));
    }
    Ok(Gesture::Click { aim, button, count, modifiers })
}

/// A list of names, or one text with `>` between them.
fn menu_path(f: &mut Fields) -> Parsed<Vec<String>> {
    let given = required("path", f.nested("path"))?;
    let names: Option<Vec<&str>> = match &given {
        Value::String(text) if text.contains(" > ") => Some(text.split(" > ").collect()),
        Value::String(text) => Some(text.split('>').collect()),
        Value::Array(names) => names.iter().map(Value::as_str).collect(),
        _ => None,
    };
    let is_a_name =
        |name: &&str| !name.trim().is_empty() && name.len() <= MAX_NAME && !name.contains('\0');
    match names.filter(|names| names.len() <= MAX_MENU_DEPTH && names.iter().all(is_a_name)) {
        Some(names) => Ok(names.into_iter().map(|name| name.trim().into()).collect()),
        None => {
            let expected = format!("up to {MAX_MENU_DEPTH} names, such as \"File > Save As\"");
            Err(wrong("path", &expected, &given))
        }
    }
}

/// A list, or one path.
fn upload_paths(f: &mut Fields) -> Parsed<Vec<String>> {
    let given = required("paths", f.nested("paths"))?;
    let listed = given.as_array().map_or(std::slice::from_ref(&given), Vec::as_slice);
    let is_a_path = |path: &&str| (1..=MAX_PATH).contains(&path.len()) && !path.contains('\0');
    let paths: Option<Vec<String>> =
        listed.iter().map(|it| it.as_str().filter(is_a_path).map(String::from)).collect();
    paths
        .filter(|paths| (1..=MAX_UPLOADS).contains(&paths.len()))
        .ok_or_else(|| wrong("paths", &format!("a list of 1 to {MAX_UPLOADS} files"), &given))
}

fn reading(f: &mut Fields) -> Parsed<Reading> {
    let range = |text: String| {
        cells::range(&text).ok_or_else(|| {
            wrong("range", "cells of the sheet that shows, such as A1:D200", &text.into())
        })
    };
    Ok(Reading {
        aim: element_if_any(f)?,
        query: f.text("query", MAX_NAME)?.filter(|query| !query.trim().is_empty()),
        range: f.text("range", 100)?.map(range).transpose()?,
        offset: f.number("offset", 0..=u64::from(u32::MAX))?.unwrap_or(0),
    })
}

pub(crate) const BUTTONS: &[(&str, Button)] = &[
    ("left", Button::Left),
    ("right", Button::Right),
    ("middle", Button::Middle),
    ("back", Button::Back),
    ("forward", Button::Forward),
];
pub(crate) const FORMATS: &[(&str, TextFormat)] =
    &[("text", TextFormat::Text), ("md", TextFormat::Markdown), ("html", TextFormat::Html)];
pub(crate) const SELECTIONS: &[(&str, Selection)] = &[
    ("text", Selection::Text),
    ("cursor_before", Selection::CursorBefore),
    ("cursor_after", Selection::CursorAfter),
];
pub(crate) const STRATEGIES: &[(&str, Strategy)] =
    &[("auto", Strategy::Auto), ("a11y", Strategy::Accessibility), ("event", Strategy::Event)];
pub(crate) const DELIVERIES: &[(&str, Delivery)] = &[
    ("auto", Delivery::Auto),
    ("background", Delivery::Background),
    ("foreground", Delivery::Foreground),
];
pub(crate) const DIRECTIONS: &[(&str, (i32, i32))] =
    &[("up", (0, -1)), ("down", (0, 1)), ("left", (-1, 0)), ("right", (1, 0))];
const SHOWS: &[(&str, Show)] =
    &[("none", Show::None), ("tree", Show::Tree), ("image", Show::Image), ("both", Show::Both)];

const NO_FRAME: &str = "`frame_id` is missing; observe first, and name the frame that you saw";

fn optional_frame(f: &mut Fields) -> Parsed<Option<String>> {
    f.text("frame_id", 40)
}

fn opening(f: &mut Fields) -> Parsed<Opening> {
    let app = f.text("app", MAX_NAME)?;
    let is_ours = app.as_ref().is_none_or(|app| app.eq_ignore_ascii_case(BROWSER));
    match (f.text("path", MAX_PATH)?, f.text("url", MAX_URL)?) {
        (Some(path), None) => Ok(Opening::File { path, app }),
        (None, None) => Ok(Opening::App(required("app", app)?)),
        (None, Some(url)) if is_ours => Ok(Opening::Url(url)),
        (_, Some(_)) => {
            Err(invalid("`url` opens in this session's own browser; leave out `app` and `path`"))
        }
    }
}

fn selector(f: &mut Fields) -> Parsed<Selector> {
    Ok(Selector {
        app: f.text("app", MAX_NAME)?,
        pid: f.positive("pid", u32::MAX)?,
        window_id: f.positive("window_id", u64::MAX)?,
    })
}

/// Models mix the two names up, so the second stands in for the first.
fn show(f: &mut Fields, [name, other]: [&'static str; 2]) -> Parsed<Option<Show>> {
    Ok(f.choice(name, SHOWS)?.or(f.choice(other, SHOWS)?))
}

fn wait(f: &mut Fields) -> Parsed<Wait> {
    let (until, gone) = aims::until(f)?;
    let duration_ms = f.number("duration_ms", 1..=MAX_MS)?.or(until.as_ref().map(|_| MAX_MS));
    Ok(Wait { duration_ms: required("duration_ms", duration_ms)?, until, gone })
}

fn typed(f: &mut Fields) -> Parsed<String> {
    let text = f
        .text("text", MAX_TYPED)
        .map_err(|error| invalid(error.message + "; use `paste` for long text"))?;
    let text = required("text", text)?.replace("\r\n", "\n").replace('\r', "\n");
    match text.chars().find(|c| c.is_control() && !matches!(c, '\n' | '\t')) {
        Some(c) => Err(invalid(format!(
            "`text` holds the control character U+{:04X}; use `key`",
            c as u32
        ))),
        None => Ok(text),
    }
}

fn scroll(f: &mut Fields) -> Parsed<Gesture> {
    let (aim, modifiers) = (aim(f)?, modifiers(f)?);
    let dx = f.number("dx", -MAX_SCROLL..=MAX_SCROLL)?.unwrap_or(0);
    let dy = f.number("dy", -MAX_SCROLL..=MAX_SCROLL)?.unwrap_or(0);
    let pages = f.positive("pages", MAX_SCROLL)?;
    match (f.choice("direction", DIRECTIONS)?, (dx, dy) != (0, 0)) {
        (Some((x, y)), false) => {
            let pages = pages.unwrap_or(1);
            Ok(Gesture::Scroll {
                aim,
                dx: x * pages,
                dy: y * pages,
                unit: ScrollUnit::Pages,
                modifiers,
            })
        }
        (None, true) if pages.is_none() => {
            Ok(Gesture::Scroll { aim, dx, dy, unit: ScrollUnit::WheelSteps, modifiers })
        }
        _ => Err(invalid("scroll takes either `dx` and `dy`, or `direction` and `pages`")),
    }
}

fn modifiers(f: &mut Fields) -> Parsed<Modifiers> {
    let names = match f.nested("modifiers") {
        None => Vec::new(),
        Some(Value::Array(names)) => names,
        Some(Value::String(names)) => names.split(['+', ',']).map(Value::from).collect(),
        Some(other) => vec![other],
    };
    let mut modifiers = Modifiers::default();
    for name in names {
        if !name.as_str().is_some_and(|name| keys::add_modifier(&mut modifiers, name)) {
            return Err(wrong("modifiers", "a list of shift, ctrl, alt and super", &name));
        }
    }
    Ok(modifiers)
}

fn own_arguments(f: &mut Fields) -> Parsed<String> {
    match f.raw("arguments").filter(|value| value != "").unwrap_or_else(|| json!({})) {
        Value::String(text) => serde_json::from_str(&text).map_err(|_| Value::String(text)),
        value => Ok(value),
    }
    .and_then(|value| if value.is_object() { Ok(value.to_string()) } else { Err(value) })
    .map_err(|value| wrong("arguments", "a JSON object", &value))
}

#[cfg(test)]
mod tests;
