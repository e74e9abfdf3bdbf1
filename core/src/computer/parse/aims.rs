//! Targets, and what a wait looks for.

use super::{MAX_NAME, MAX_PIXEL};
use crate::CallError;
use crate::computer::fields::{Fields, Parsed, invalid, required, wrong};
use crate::computer::{Aim, Match, Pixel, Sign};
use serde_json::{Value, json};

const MAX_NESTING: u32 = 4;
const MAX_NTH: u32 = 20_000;
const MAX_VIA: usize = 100;
const NO_POINT: &str = "this action needs `element` or `match`, not a point";

pub(super) fn pixel(f: &mut Fields) -> Parsed<Option<Pixel>> {
    match (f.number("x", 0..=MAX_PIXEL)?, f.number("y", 0..=MAX_PIXEL)?) {
        (Some(x), Some(y)) => Ok(Some(Pixel { x, y })),
        (None, None) => Ok(None),
        _ => Err(invalid("a point needs both `x` and `y`")),
    }
}

pub(super) fn aim(f: &mut Fields) -> Parsed<Aim> {
    optional_aim(f)?
        .ok_or_else(|| invalid("the target is missing; give `element`, `match`, or `x` and `y`"))
}

/// Where the action needs none, (0, 0) is a model's way to leave it out.
pub(super) fn aim_if_any(f: &mut Fields) -> Parsed<Option<Aim>> {
    Ok(optional_aim(f)?.filter(|aim| *aim != Aim::Pixel(Pixel { x: 0, y: 0 })))
}

pub(super) fn element_if_any(f: &mut Fields) -> Parsed<Option<Aim>> {
    match aim_if_any(f)? {
        Some(Aim::Pixel(_)) => Err(invalid(NO_POINT)),
        aim => Ok(aim),
    }
}

fn optional_aim(f: &mut Fields) -> Parsed<Option<Aim>> {
    let element = f.positive("element", u32::MAX)?.map(Aim::Element);
    let found = f.nested("match").map(|it| matcher(it, 1)).transpose()?.map(Aim::Match);
    // Beside another target, (0, 0) is a model's way to leave the point out.
    let filler =
        |pixel: &Pixel| (pixel.x, pixel.y) == (0, 0) && (element.is_some() || found.is_some());
    let point = pixel(f)?.filter(|pixel| !filler(pixel)).map(Aim::Pixel);
    let mut given = [element, found, point].into_iter().flatten();
    match (given.next(), given.next()) {
        (aim, None) => Ok(aim),
        _ => Err(invalid(
            "there are several targets; give only one of `element`, `match`, or `x` and `y`",
        )),
    }
}

pub(super) fn element(f: &mut Fields) -> Parsed<Aim> {
    match aim(f)? {
        Aim::Pixel(_) => Err(invalid(NO_POINT)),
        aim => Ok(aim),
    }
}

/// A target in a field of its own, where a bare index or a bare match will also do.
pub(super) fn nested_aim(f: &mut Fields, name: &'static str) -> Parsed<Option<Aim>> {
    let value = match f.raw(name) {
        Some(corner) if corner["x"] == 0 && corner["y"] == 0 && name != "until" => corner,
        other => match Fields::new(name, json!({ name: other }))?.nested(name) {
            None => return Ok(None),
            Some(value) if value.is_number() => json!({ "element": value }),
            Some(value) if value.is_string() => json!({ "match": value }),
            Some(value) if value.get("name").or(value.get("role")).is_some() => {
                json!({ "match": value })
            }
            Some(value) => value,
        },
    };
    let mut inner = Fields::new(name, value)?;
    let aim = aim(&mut inner)
        .map_err(|CallError { message, .. }| invalid(format!("in `{name}`, {message}")))?;
    inner.finish(&format!("`{name}`"))?;
    Ok(Some(aim))
}

fn matcher(value: Value, depth: u32) -> Parsed<Match> {
    if depth > MAX_NESTING {
        return Err(invalid(format!("`within` nests at most {MAX_NESTING} matches; use an index")));
    }
    let value = if value.is_string() { json!({ "name": value }) } else { value };
    let mut f = Fields::new("match", value)?;
    let found = Match {
        role: f.text("role", MAX_NAME)?,
        name: f.text("name", MAX_NAME)?.unwrap_or_default(),
        within: f.nested("within").map(|it| matcher(it, depth + 1).map(Box::new)).transpose()?,
        nth: f.positive("nth", MAX_NTH)?,
    };
    f.finish("`match`")?;
    Ok(found)
}

/// The points on a drag's way, each as an object or as a pair.
pub(super) fn via(f: &mut Fields) -> Parsed<Vec<Aim>> {
    let points = match f.nested("via") {
        None => Vec::new(),
        Some(Value::Array(points)) if points.len() <= MAX_VIA => points,
        Some(other) => {
            return Err(wrong("via", &format!("a list of up to {MAX_VIA} points"), &other));
        }
    };
    let point = |value: Value| {
        let value = match value.as_array().map(Vec::as_slice) {
            Some([x, y]) => json!({"x": x, "y": y}),
            _ => value,
        };
        let mut inner = Fields::new("via", value)?;
        let pixel = pixel(&mut inner)?;
        inner.finish("a point of `via`")?;
        required("x", pixel).map(Aim::Pixel)
    };
    points.into_iter().map(point).collect()
}

/// With whether it is to go.
pub(super) fn until(f: &mut Fields) -> Parsed<(Option<Sign>, bool)> {
    let mut gone = f.flag("gone")?;
    let (mut text, mut rest) = (None, f.nested("until"));
    if let Some(value) = rest.take_if(|value| value.is_object()) {
        let mut inner = Fields::new("until", value)?;
        gone |= inner.flag("gone")?;
        text = inner.text("text", MAX_NAME)?.filter(|text| !text.trim().is_empty());
        rest = Some(inner.into_rest());
    }
    let aim = nested_aim(&mut Fields::new("until", json!({"until": rest}))?, "until")?;
    match (aim, text) {
        (Some(Aim::Pixel(_)), _) => {
            Err(invalid("`until` must be an element or a match, since a point is always there"))
        }
        (Some(_), Some(_)) => Err(invalid("`until` takes either a target or `text`")),
        (None, None) if gone => Err(invalid("`gone` needs a target or `text` in `until`")),
        (aim, text) => Ok((aim.map(Sign::Target).or(text.map(Sign::Text)), gone)),
    }
}
