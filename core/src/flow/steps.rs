//! What a call that succeeded looks like as a step of a flow, in JSON.

use super::step::{CHANGED, text_field};
use crate::backend::{Modifiers, ScrollUnit, Window, WindowKind};
use crate::computer::{
    Aim, BROWSER, BUTTONS, DELIVERIES, DIRECTIONS, Elements, FORMATS, Gesture, Input, Piece,
    SELECTIONS, STRATEGIES, Sign, Wait, pieces,
};
use serde_json::{Value, json};

pub fn open(app: &str) -> String {
    json!({"app": app, "action": "open"}).to_string()
}

pub fn open_file(app: &str, path: &str) -> String {
    json!({"app": app, "action": "open", "path": path}).to_string()
}

pub fn open_url(url: &str) -> String {
    json!({"app": BROWSER, "action": "open", "url": url}).to_string()
}

/// The steps that [`input`] gave, for a target that had to be scrolled to.
pub fn out_of_view(steps: &str) -> Option<String> {
    let mut steps: Value = serde_json::from_str(steps).ok()?;
    let first = if steps.is_array() { steps.get_mut(0)? } else { &mut steps };
    first["out_of_view"] = true.into();
    Some(steps.to_string())
}

/// The steps that [`input`] gave, with what the input brought about: a dialog that came or went,
/// or else a change. Entering text has none, since the tool reads it back.
pub fn with_check(
    steps: &str,
    before: &Window,
    after: Option<&Window>,
    has_changed: bool,
) -> Option<String> {
    let mut steps: Value = serde_json::from_str(steps).ok()?;
    let last = if steps.is_array() { steps.as_array_mut()?.last_mut()? } else { &mut steps };
    let dialog = |it: &Window| {
        let is_named = it.kind == WindowKind::Dialog && !it.title.is_empty();
        is_named.then(|| json!({"match": {"role": "window", "name": it.title}}))
    };
    let is_a_press = ["click", "drag", "perform", "menu"].iter().any(|it| last["action"] == *it);
    let other = after.filter(|after| after.id != before.id && after.title != before.title);
    let going = dialog(before).filter(|_| other.is_some_and(|it| it.kind == WindowKind::Normal));
    last["check"] = match (other.and_then(dialog), going) {
        (Some(coming), _) => coming,
        (None, Some(going)) => json!({"match": going["match"], "gone": true}),
        (None, None) if has_changed && is_a_press => CHANGED.into(),
        (None, None) => return None,
    };
    Some(steps.to_string())
}

/// None for a wait until an index, which means nothing in another run.
pub fn wait(app: &str, wait: &Wait) -> Option<String> {
    let mut step = json!({"app": app, "action": "wait", "duration_ms": wait.duration_ms});
    match &wait.until {
        Some(Sign::Target(Aim::Match(wanted))) => step["until"] = json!({"match": wanted}),
        Some(Sign::Target(_)) => return None,
        Some(Sign::Text(text)) => step["until"] = json!({"text": text}),
        None => {}
    }
    if wait.gone {
        step["until"]["gone"] = true.into();
    }
    Some(step.to_string())
}

/// A list, since typed text parts where a password begins and ends. None if no `match` can find
/// the target again. `elements` is the window's tree from before the input.
pub fn input(
    app: &str,
    window: &Window,
    input: &Input,
    elements: Option<&Elements>,
) -> Option<String> {
    input_in_pieces(app, window, input, elements, pieces(&input.gesture, elements))
}

/// As [`input`], where it is known which of its text is secret.
pub fn input_in_pieces(
    app: &str,
    window: &Window,
    input: &Input,
    elements: Option<&Elements>,
    pieces: Vec<Piece>,
) -> Option<String> {
    let mut step = json!({"app": app});
    match window.kind {
        WindowKind::Dialog if !window.title.is_empty() => {
            step["dialog"] = window.title.as_str().into()
        }
        // Nothing would tell this dialog from an unexpected one.
        WindowKind::Dialog if input.gesture.aims().is_empty() => return None,
        _ => {}
    }
    step["action"] = input.gesture.name().into();
    let routing = [
        ("repeat", json!(Some(input.repeat).filter(|times| *times > 1))),
        ("submit", json!(input.submit.then_some(true))),
        ("strategy", word(STRATEGIES, input.strategy)),
        ("delivery", word(DELIVERIES, input.delivery)),
    ];
    for (name, value) in arguments(&input.gesture, elements)?.into_iter().chain(routing) {
        if !value.is_null() {
            step[name] = value;
        }
    }
    let Some(text) = text_field(input.gesture.name()) else {
        // A password that is pressed key by key cannot be asked for.
        return pieces.iter().all(|piece| piece.field.is_none()).then(|| step.to_string());
    };
    let with = |piece: Piece| {
        let mut step = step.clone();
        match piece.field.filter(|_| !piece.text.is_empty()) {
            _ if input.secret.is_some() => step["secret"] = json!(input.secret),
            Some(field) => {
                step["secret"] = format!("{} in {app}", field.trim_end_matches(':')).into()
            }
            None => step[text] = piece.text.into(),
        }
        step
    };
    Some(Value::from_iter(pieces.into_iter().map(with)).to_string())
}

/// All but the text. A null is an argument at its default.
fn arguments(gesture: &Gesture, elements: Option<&Elements>) -> Option<Vec<(&'static str, Value)>> {
    let found = |aim: &Aim| match aim {
        // Its name alone may be unique only among the rows that happen to be in view.
        Aim::Match(given) if given.within.is_some() || given.nth.is_some() => Some(json!(given)),
        _ => Some(json!(elements?.match_for(elements?.find(aim).ok()?)?)),
    };
    let unless = |default: bool, value: Value| if default { Value::Null } else { value };
    let held =
        |modifiers| unless(modifiers == Modifiers::default(), json!(Modifiers::names(modifiers)));
    Some(match gesture {
        Gesture::Click { aim, button, count, modifiers } => vec![
            ("match", found(aim)?),
            ("button", word(BUTTONS, *button)),
            ("click_count", unless(*count == 1, json!(count))),
            ("modifiers", held(*modifiers)),
        ],
        Gesture::Drag { via, .. } if !via.is_empty() => return None,
        Gesture::Drag { from, to, modifiers, .. } => vec![
            ("from", json!({"match": found(from)?})),
            ("to", json!({"match": found(to)?})),
            ("modifiers", held(*modifiers)),
        ],
        Gesture::Scroll { aim, dx, dy, unit: ScrollUnit::WheelSteps, modifiers } => {
            vec![
                ("match", found(aim)?),
                ("dx", json!(dx)),
                ("dy", json!(dy)),
                ("modifiers", held(*modifiers)),
            ]
        }
        Gesture::Scroll { aim, dx, dy, unit: ScrollUnit::Pages, modifiers } => {
            let (direction, _) = DIRECTIONS.iter().find(|it| it.1 == (dx.signum(), dy.signum()))?;
            let pages = (dx + dy).abs();
            vec![
                ("match", found(aim)?),
                ("direction", json!(direction)),
                ("pages", json!(pages)),
                ("modifiers", held(*modifiers)),
            ]
        }
        Gesture::Type(_) => Vec::new(),
        Gesture::Key(chord) => vec![
            ("key", chord.spelled().into()),
            ("hold_ms", unless(chord.hold_ms == 0, json!(chord.hold_ms))),
        ],
        Gesture::Paste { format, .. } => vec![("format", word(FORMATS, *format))],
        Gesture::SetValue { aim, .. } => vec![("match", found(aim)?)],
        Gesture::SelectText { aim, text, prefix, suffix, selection } => vec![
            ("match", found(aim)?),
            ("text", json!(text)),
            ("prefix", unless(prefix.is_empty(), json!(prefix))),
            ("suffix", unless(suffix.is_empty(), json!(suffix))),
            ("selection", word(SELECTIONS, *selection)),
        ],
        Gesture::Perform { aim, name } => vec![("match", found(aim)?), ("name", json!(name))],
        Gesture::Hover(aim) => vec![("match", found(aim)?)],
        Gesture::Menu { aim: None, path } => vec![("path", json!(path))],
        Gesture::Menu { aim: Some(aim), path } => {
            vec![("match", found(aim)?), ("path", json!(path))]
        }
        Gesture::Window(arrangement) => vec![("name", arrangement.name().into())],
        Gesture::Navigate(url) => vec![("url", json!(url))],
        Gesture::Upload { aim, paths } => vec![("match", found(aim)?), ("paths", json!(paths))],
    })
}

/// Null for a table's first word, which is its default.
fn word<T: PartialEq>(table: &[(&str, T)], value: T) -> Value {
    json!(table[1..].iter().find(|(_, own)| *own == value).map(|(word, _)| word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::computer::fixtures::elements;
    use crate::computer::{StepKind, parse_step};

    const FORM: &str = "dialog:Log_in\n entry:Name=ann editable focused\n entry:Key password\n \
                        button:Go\n button:Up #1\n button:Up #2";

    fn saved(step: Value) -> Option<Value> {
        let StepKind::Input(given) = parse_step(step).unwrap().kind else { panic!() };
        let window =
            Window { kind: WindowKind::Dialog, title: "Log in".into(), ..Window::default() };
        Some(serde_json::from_str(&input("mail", &window, &given, Some(&elements(FORM)))?).unwrap())
    }

    #[test]
    fn every_argument_survives() {
        let go = json!({"role": "button", "name": "Go"});
        for step in [
            json!({"action": "click", "match": go, "button": "right", "click_count": 2,
                "modifiers": ["ctrl", "shift"], "delivery": "foreground", "strategy": "event"}),
            json!({"action": "drag", "from": {"match": go}, "to": {"match": go}}),
            json!({"action": "scroll", "match": go, "dx": 0, "dy": -3}),
            json!({"action": "scroll", "match": go, "direction": "left", "pages": 2}),
            json!({"action": "key", "key": "ctrl++", "hold_ms": 5}),
            json!({"action": "perform", "match": go, "name": "click"}),
            json!({"action": "select_text", "match": go, "text": "a", "suffix": "n",
                "selection": "cursor_after"}),
        ] {
            let mut expected = step.clone();
            (expected["app"], expected["dialog"]) = ("mail".into(), "Log in".into());
            assert_eq!(saved(step), Some(expected));
        }
    }

    #[test]
    fn an_index_becomes_a_match_that_finds_only_it() {
        assert_eq!(saved(json!({"action": "click", "element": 4})).unwrap()["match"]["name"], "Go");
        assert_eq!(saved(json!({"action": "click", "element": 6})).unwrap()["match"]["nth"], 2);
        assert_eq!(saved(json!({"action": "click", "x": 1, "y": 1})), None);
    }

    #[test]
    fn a_password_is_asked_for() {
        let steps = saved(json!({"action": "type", "text": "ann\thunter2\n"})).unwrap();
        let texts = [&steps[0]["text"], &steps[1]["secret"], &steps[2]["text"]];
        assert_eq!(texts, ["ann\t", "Key in mail", "\n"]);
        let set = saved(json!({"action": "set_value", "element": 3, "value": "hunter2"})).unwrap();
        assert!(!format!("{steps}{set}").contains("hunter2"));
    }
}
