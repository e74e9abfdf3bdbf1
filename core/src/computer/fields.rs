//! Reads one JSON object of arguments, in the forms that models really write.
//!
//! Models fill the fields that they do not need with nulls or empty values, quote numbers, and
//! send nested objects as JSON text. None of that is ambiguous, so all of it is accepted.

use super::keys::fold;
use super::quoted;
use crate::{CallError, ErrorCode};
use serde_json::{Map, Value};
use std::ops::RangeInclusive;

/// A failure is always `INVALID_ARGUMENT`.
pub(super) type Parsed<T> = Result<T, CallError>;

/// Where an action does not take one of these, it changes nothing about what is meant.
const HARMLESS: &[&str] = &[
    "frame_id",
    "strategy",
    "delivery",
    "show",
    "observe",
    "full",
    "button",
    "click_count",
    "format",
    "selection",
    "reason",
];

pub(super) struct Fields {
    left: Map<String, Value>,
    asked: Vec<&'static str>,
}

impl Fields {
    pub fn new(what: &str, value: Value) -> Parsed<Self> {
        match unwrapped(value) {
            Value::Object(left) => Ok(Self { left, asked: Vec::new() }),
            other => Err(wrong(what, "a JSON object", &other)),
        }
    }

    /// None also for null.
    pub fn raw(&mut self, name: &'static str) -> Option<Value> {
        if !self.asked.contains(&name) {
            self.asked.push(name);
        }
        self.left.shift_remove(name).filter(|value| !value.is_null())
    }

    /// An object or a list. None also if it holds nothing.
    pub fn nested(&mut self, name: &'static str) -> Option<Value> {
        self.raw(name).map(unwrapped).filter(|value| !is_blank(value))
    }

    /// Text that may be empty.
    pub fn exact_text(&mut self, name: &'static str, limit: usize) -> Parsed<Option<String>> {
        let text = match self.raw(name) {
            None => return Ok(None),
            Some(Value::String(text)) => text,
            Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
            Some(other) => return Err(wrong(name, "a string", &other)),
        };
        match text.chars().count() {
            length if length > limit => Err(invalid(format!(
                "`{name}` has {length} characters, and at most {limit} are allowed"
            ))),
            _ if text.contains('\0') => {
                Err(invalid(format!("`{name}` must not hold a NUL character")))
            }
            _ => Ok(Some(text)),
        }
    }

    pub fn text(&mut self, name: &'static str, limit: usize) -> Parsed<Option<String>> {
        Ok(self.exact_text(name, limit)?.filter(|text| !text.is_empty()))
    }

    pub fn number<T>(&mut self, name: &'static str, range: RangeInclusive<T>) -> Parsed<Option<T>>
    where
        T: TryFrom<i128> + PartialOrd + std::fmt::Display,
    {
        let given = self.raw(name).filter(|value| value.is_number() || !is_blank(value));
        let Some(value) = given else { return Ok(None) };
        let number = whole(&value).and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).map(Some).ok_or_else(|| {
            let (low, high) = range.into_inner();
            wrong(name, &format!("a whole number from {low} to {high}"), &value)
        })
    }

    /// A number from 1 to `most`, for which zero means that it was not given.
    pub fn positive<T>(&mut self, name: &'static str, most: T) -> Parsed<Option<T>>
    where
        T: TryFrom<i128> + From<u8> + PartialOrd + std::fmt::Display,
    {
        if self.left.get(name).and_then(whole) == Some(0) {
            self.raw(name);
        }
        self.number(name, T::from(1)..=most)
    }

    pub fn choice<T: Copy>(&mut self, name: &'static str, of: &[(&str, T)]) -> Parsed<Option<T>> {
        let Some(value) = self.raw(name).filter(|value| value != "") else { return Ok(None) };
        let given = fold(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        of.iter().find(|(word, _)| fold(word) == given).map(|found| Some(found.1)).ok_or_else(
            || {
                let words: Vec<&str> = of.iter().map(|(word, _)| *word).collect();
                wrong(name, &format!("one of {}", words.join(", ")), &value)
            },
        )
    }

    pub fn flag(&mut self, name: &'static str) -> Parsed<bool> {
        Ok(self.choice(name, &[("true", true), ("false", false)])?.unwrap_or(false))
    }

    /// What has not been asked for.
    pub fn into_rest(self) -> Value {
        Value::Object(self.left)
    }

    /// Refuses whatever nobody asked for, since ignoring it could send input to the wrong place.
    pub fn finish(self, what: &str) -> Parsed<()> {
        let mut left = self.left.iter();
        match left.find(|(name, value)| !is_blank(value) && !is_harmless(name, value)) {
            None => Ok(()),
            Some((name, _)) => Err(invalid(format!(
                "{what} does not take {}; it takes {}",
                quoted(name, 40),
                self.asked.join(", ")
            ))),
        }
    }
}

fn is_harmless(name: &str, value: &Value) -> bool {
    HARMLESS.contains(&name) || name == "repeat" && whole(value) == Some(1)
}

pub(super) fn invalid(message: impl Into<String>) -> CallError {
    ErrorCode::InvalidArgument.because(message)
}

pub(super) fn required<T>(name: &str, value: Option<T>) -> Parsed<T> {
    value.ok_or_else(|| invalid(format!("`{name}` is missing; add it and call again")))
}

pub(super) fn wrong(name: &str, expected: &str, got: &Value) -> CallError {
    let got = match got {
        Value::String(text) => quoted(text, 40),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        other => other.to_string(),
    };
    invalid(format!("`{name}` must be {expected}, not {got}"))
}

pub(super) fn unwrapped(value: Value) -> Value {
    let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    inner.filter(|inner| inner.is_object() || inner.is_array()).unwrap_or(value)
}

pub(super) fn whole(value: &Value) -> Option<i128> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    text.strip_suffix(".0").unwrap_or(&text).parse().ok()
}

pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(set) => !set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
    }
}
