//! A page's date and time fields, which are made of one spin button for each part.

use super::element::Element;
use super::roles::{FOCUSED, Facts};
use super::view::{Space, View};
use crate::act::{act_in_part, focused, prepare_a_target, window_of};
use crate::keys;
use agent_plugin_kit::Result;
use agent_plugin_kit::atspi::{self, Item};
use agent_plugin_kit::types::{
    ActRequest, Acted, Effect, ErrorCode, Input, Node, SetValue, Settle,
};

pub const ROLE: &str = "date field";

/// In the order of ISO 8601: how the browser starts its name, what comes before it, its digits,
/// and the least and most that it can be.
const PARTS: [(&str, &str, usize, u32, u32); 6] = [
    ("Year", "", 4, 1, 9999),
    ("Month", "-", 2, 1, 12),
    ("Day", "-", 2, 1, 31),
    ("Hours", "T", 2, 0, 23),
    ("Minutes", ":", 2, 0, 59),
    ("Seconds", ":", 2, 0, 59),
];
/// For a part to show what was typed.
const TELLING: Settle = Settle { first_ms: 20, quiet_ms: 2, cap_ms: 1000 };
const HOURS: usize = 3;
const HALF_OF_DAY: &str = "AM/PM";

struct Field {
    /// Each with its position in [`PARTS`], and in the view.
    parts: Vec<(usize, usize)>,
    half_of_day: Option<usize>,
}

impl Field {
    /// None if it has a part that is not known, as in another language.
    fn of(view: &View, own: usize) -> Option<Self> {
        let mut field = Self { parts: Vec::new(), half_of_day: None };
        for at in view.descendants(own).filter(|at| view.items[*at].kind() == "spin button") {
            match view.items[at].name.split(' ').next()? {
                HALF_OF_DAY => field.half_of_day = Some(at),
                word => field.parts.push((PARTS.iter().position(|it| it.0 == word)?, at)),
            }
        }
        field.parts.sort();
        Some(field).filter(|field| !field.parts.is_empty())
    }

    fn write(&self, text_of: impl Fn(usize, usize) -> String) -> String {
        let text = |(part, at): &(usize, usize)| PARTS[*part].1.to_owned() + &text_of(*part, *at);
        String::from_iter(self.parts.iter().map(text)).trim_start_matches(['-', 'T']).into()
    }

    /// A part that is not filled in says 0.
    fn value(&self, number: impl Fn(usize) -> u32) -> String {
        let dated = self.parts.iter().filter(|(part, _)| *part < HOURS).map(|(_, at)| *at);
        if dated.chain(self.half_of_day).any(|at| number(at) == 0) {
            return String::new();
        }
        self.write(|part, at| {
            let own = match self.half_of_day.filter(|_| part == HOURS) {
                Some(half) => number(at) % 12 + 12 * (number(half) - 1),
                None => number(at),
            };
            format!("{own:0digits$}", digits = PARTS[part].2)
        })
    }

    /// What to type into each part. None unless the value is written as the field gives its own.
    fn keys_for(&self, value: &str) -> Option<Vec<(usize, String)>> {
        let pieces = Vec::from_iter(value.trim().split(['-', 'T', ' ', ':']));
        let mut keys = Vec::new();
        for (&(part, at), piece) in self.parts.iter().zip(&pieces) {
            let (_, _, digits, least, most) = PARTS[part];
            let mut number = piece.parse::<u32>().ok().filter(|it| (least..=most).contains(it))?;
            if let Some(half) = self.half_of_day.filter(|_| part == HOURS) {
                keys.push((half, if number < 12 { "a" } else { "p" }.into()));
                number = (number + 11) % 12 + 1;
            }
            (piece.len() == digits).then(|| keys.push((at, format!("{number:0digits$}"))))?;
        }
        (pieces.len() == self.parts.len() && is_in_its_month(value)).then_some(keys)
    }
}

/// A field shows the 31st of any month, and then has no value.
fn is_in_its_month(value: &str) -> bool {
    let numbers = value.trim().split(['-', 'T', ' ']).map_while(|it| it.parse::<u32>().ok());
    let [year, month, day] = Vec::from_iter(numbers)[..] else { return true };
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    day <= match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Firefox gives it only as text.
fn number(item: &Item) -> u32 {
    match item.text.as_deref().unwrap_or_default().trim() {
        "AM" => 1,
        "PM" => 2,
        text => text.parse().unwrap_or(item.number.unwrap_or_default() as u32),
    }
}

pub fn value(view: &View, own: usize) -> Option<String> {
    Some(Field::of(view, own)?.value(|at| number(&view.items[at])))
}

pub fn is_a_part(request: &ActRequest, node: &Node) -> bool {
    let Some(view) = request.window.as_ref().and_then(View::latest) else { return false };
    let is_in_one = |own| view.ancestors(own).any(|at| view.items[at].kind() == ROLE);
    node.role == "spin button" && view.position(node).is_some_and(is_in_one)
}

/// For a whole field, or one of its parts.
pub fn set(
    request: &ActRequest,
    SetValue { element, value }: &SetValue,
    space: Space,
) -> Result<Acted> {
    if prepare_a_target(request, space)? {
        return Ok(Acted::only_prepared());
    }
    let view = View::read(window_of(request)?, space)?;
    let own = view.position(element).ok_or_else(super::element::gone)?;
    super::reach::require_uncovered(window_of(request)?, element)?;
    let entries = match Field::of(&view, own) {
        _ if element.role != ROLE && value.chars().all(char::is_alphanumeric) => {
            vec![(own, value.clone())]
        }
        Some(field) if value.is_empty() => field
            .parts
            .iter()
            .map(|(_, at)| *at)
            .chain(field.half_of_day)
            .map(|at| (at, String::new()))
            .collect(),
        Some(field) => field.keys_for(value).ok_or_else(|| {
            let form = field.write(|part, _| ["YYYY", "MM", "DD", "hh", "mm", "ss"][part].into());
            ErrorCode::InvalidArgument
                .because(format!("give a value that exists, written as {form}"))
        })?,
        None => {
            return Err(ErrorCode::NotSettable.because("set each of its spin buttons to a number"));
        }
    };
    let (request, mut has_changed) = (&ActRequest { settle: TELLING, ..focused(request)? }, false);
    super::forget_touch();
    for (at, text) in entries {
        let part = Element::of(window_of(request)?, &view, at)?;
        if !part.item.is(FOCUSED) && !part.take_focus()? {
            return Err(ErrorCode::NotSettable.because(
                "a part of the field would not take the focus; observe what it holds now",
            ));
        }
        let wanted = text.parse().ok().or(text.is_empty().then_some(0));
        if wanted == Some(number(&part.item)) && wanted != Some(0) {
            continue;
        }
        // Or the digits could go on from ones that were typed just before.
        act_in_part(request, Input::Key(keys::named("BackSpace")), space)?;
        if !text.is_empty() {
            act_in_part(request, Input::TypeText(text), space)?;
        }
        let read = || Ok(number(&atspi::inspect(&part.item.object)?));
        let has_come = |now: &u32| wanted.map_or(*now > 0, |wanted| wanted == *now);
        has_changed |= part.read_back(TELLING, read, has_come)? != Some(number(&part.item));
    }
    Ok(Acted::new(if has_changed { Effect::Changed } else { Effect::Unknown }, false))
}

/// Whether two texts have digits, letters and signs in the same order, as two dates of one format do.
pub fn have_one_shape(one: &str, other: &str) -> bool {
    let shape = |text: &str| {
        let kind = |it: char| match it {
            _ if it.is_numeric() => '0',
            _ if it.is_alphabetic() => 'a',
            _ => it,
        };
        let mut kinds = Vec::from_iter(text.trim().chars().map(kind));
        kinds.dedup();
        kinds
    };
    shape(one) == shape(other)
}
