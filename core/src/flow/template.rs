//! `{{name}}` in the steps of a flow of version 2. `{{{{` stands for `{{` itself.

use super::StepFault;
use serde_json::{Map, Value};

const OPEN: &str = "{{";
const ESCAPED: &str = "{{{{";

/// Calls `change` for each text of a step that may have parameters, with the name of its field.
fn each_text(
    value: &mut Value,
    field: &str,
    change: &mut dyn FnMut(&str, &mut String) -> Result<(), StepFault>,
) -> Result<(), StepFault> {
    const TEXTS: [&str; 10] =
        ["text", "value", "name", "path", "paths", "url", "dialog", "prefix", "suffix", "reason"];
    match value {
        Value::String(text) if TEXTS.contains(&field) => change(field, text),
        Value::Array(items) => items.iter_mut().try_for_each(|it| each_text(it, field, change)),
        // A step's own `name` says what to do, as in closing a window.
        Value::Object(fields) => (fields.iter_mut())
            .filter(|(name, _)| !(field.is_empty() && *name == "name"))
            .try_for_each(|(name, it)| each_text(it, name, change)),
        _ => Ok(()),
    }
}

/// Makes every text of a step stand for itself.
pub(super) fn escape(step: &mut Value) {
    _ = each_text(step, "", &mut |_, text| {
        *text = text.replace(OPEN, ESCAPED);
        Ok(())
    });
}

/// An escaped step that stands in for `old`, with old's parameters wherever it has their values.
pub(super) fn generalise(mut step: Value, old: &Value, values: &Map<String, Value>) -> Value {
    let mut used = Vec::new();
    _ = each_text(&mut old.clone(), "", &mut |_, text| {
        fill_text(text, &mut |name| {
            let value = values.get(name).and_then(Value::as_str).filter(|it| !it.trim().is_empty());
            used.extend(value.map(|value| (value.replace(OPEN, ESCAPED), name.to_owned())));
            Ok(String::new())
        })
        .map(drop)
    });
    used.sort_by_key(|(value, _)| usize::MAX - value.len());
    _ = each_text(&mut step, "", &mut |_, text| {
        *text = with_names(text, &used);
        Ok(())
    });
    step
}

/// A value counts only as whole words, so that `1` does not turn `A1` into a parameter.
fn with_names(text: &str, used: &[(String, String)]) -> String {
    let [(value, name), others @ ..] = used else { return text.into() };
    let is_apart = |(at, _): &(usize, &str)| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    };
    let (mut named, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(&**value).filter(is_apart) {
        named += &format!("{}{OPEN}{name}}}}}", with_names(&text[from..at], others));
        from = at + value.len();
    }
    named + &with_names(&text[from..], others)
}

/// The step with each parameter's value in its place. A value never becomes more than text.
pub(super) fn fill(step: &Value, values: &Map<String, Value>) -> Result<Value, StepFault> {
    let mut step = step.clone();
    let action = step["action"].as_str().and_then(|it| crate::computer::step_named(it).ok());
    match (action, &step["path"], &step["paths"]) {
        (Some("menu"), Value::String(path), _) if path.contains(OPEN) => {
            let between = if path.contains(" > ") { " > " } else { ">" };
            step["path"] = path.split(between).collect();
        }
        (_, _, Value::String(path)) if path.contains(OPEN) => step["paths"] = vec![&**path].into(),
        _ => {}
    }
    each_text(&mut step, "", &mut |field, text| {
        let is_typed = action == Some("type") && field == "text";
        let may_be_empty = is_typed || field == "value";
        *text = fill_text(text, &mut |name| match values.get(name).and_then(Value::as_str) {
            None => Err(StepFault::Undeclared(name.into())),
            Some(value) if is_typed && value.contains(char::is_control) => {
                Err(StepFault::WouldPressKeys(name.into()))
            }
            Some(value) if value.trim().is_empty() && !may_be_empty => {
                Err(StepFault::EmptyValue(name.into()))
            }
            Some(value) => Ok(value.into()),
        })?;
        Ok(())
    })?;
    Ok(step)
}

fn fill_text(
    mut text: &str,
    value_of: &mut dyn FnMut(&str) -> Result<String, StepFault>,
) -> Result<String, StepFault> {
    let mut filled = String::new();
    while let Some(at) = text.find(OPEN) {
        filled += &text[..at];
        let rest = &text[at..];
        let (part, after) = match rest.strip_prefix(ESCAPED) {
            Some(after) => (OPEN.into(), after),
            None if rest.starts_with("{{{") => ("{".into(), &rest[1..]),
            None => {
                let (name, after) =
                    rest[OPEN.len()..].split_once("}}").ok_or(StepFault::Unclosed)?;
                (value_of(name.trim())?, after)
            }
        };
        (filled, text) = (filled + &part, after);
    }
    Ok(filled + text)
}
