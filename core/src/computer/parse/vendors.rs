//! The spellings of the providers' own computer tools, which models fall back into.
//!
//! Only what has one meaning is translated. The rest stays as it is, and so is an error.

use crate::computer::fields::{Parsed, invalid, is_blank, unwrapped, wrong};
use serde_json::{Map, Value, json};

/// Clients add these to every call. A provider's request for a confirmation is not among them.
const IGNORED: [&str; 2] = ["wait_for_previous", "intent"];
const USUAL_WHEEL_STEPS: i64 = 3;

struct Arguments(Map<String, Value>);

pub(super) fn translate(value: Value) -> Parsed<Value> {
    let mut given = match unwrapped(value) {
        Value::Object(fields) => Arguments(fields),
        other => return Ok(other),
    };
    IGNORED.iter().for_each(|name| _ = given.take(name));
    if !given.0.contains_key("action") {
        given.rename("type", "action")?;
    }
    let theirs = given.0.get("action").and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let (action, implied) = match theirs.trim() {
        "left_click" => ("click", json!({})),
        "right_click" => ("click", json!({"button": "right"})),
        "middle_click" => ("click", json!({"button": "middle"})),
        "double_click" => ("click", json!({"click_count": 2})),
        "triple_click" => ("click", json!({"click_count": 3})),
        "mouse_move" | "move" => ("hover", json!({})),
        "screenshot" | "take_screenshot" => ("observe", json!({"show": "image"})),
        "left_click_drag" | "drag_and_drop" => ("drag", json!({})),
        "keypress" | "press_key" | "hotkey" | "hold_key" => ("key", json!({})),
        "go_back" => ("navigate", json!({"url": "back"})),
        "go_forward" => ("navigate", json!({"url": "forward"})),
        own => (own, json!({})),
    };
    if action != theirs.trim() {
        given.0.insert("action".into(), action.into());
    }
    for (name, value) in implied.as_object().into_iter().flatten() {
        given.put(name, value.clone())?;
    }
    given.translate_arguments(action, theirs.contains("_click"))?;
    Ok(given.0.into())
}

impl Arguments {
    fn translate_arguments(&mut self, action: &str, is_their_click: bool) -> Parsed<()> {
        // In their pointer actions, `text` names the keys that are held.
        if is_their_click || action == "scroll" && self.0.contains_key("scroll_direction") {
            self.rename("text", "modifiers")?;
        }
        match action {
            "click" | "hover" | "scroll" => {
                if let Some([x, y]) = self.take_numbers("coordinate")? {
                    self.put("x", x.into())?;
                    self.put("y", y.into())?;
                }
                self.0
                    .get_mut("button")
                    .filter(|it| *it == "wheel")
                    .into_iter()
                    .for_each(|it| *it = "middle".into());
                self.rename("keys", "modifiers")?;
                self.translate_scrolling()
            }
            "drag" => self.translate_drag(),
            "key" => {
                let keys = self.take("keys").map(unwrapped).map(|keys| match keys.as_array() {
                    Some(all) => Vec::from_iter(all.iter().map(|it| it.as_str().unwrap_or("none")))
                        .join("+")
                        .into(),
                    None => keys,
                });
                keys.into_iter().try_for_each(|keys| self.put("key", keys))?;
                self.rename("text", "key")?;
                self.rename_seconds("duration", "hold_ms")
            }
            "type" => self.translate_enter(),
            "wait" => {
                self.rename_seconds("duration", "duration_ms")?;
                self.rename_seconds("seconds", "duration_ms")
            }
            "zoom" => self.take_numbers("region")?.map_or(Ok(()), |[x, y, right, bottom]| {
                let (width, height) = (right.saturating_sub(x), bottom.saturating_sub(y));
                let parts = [("x", x), ("y", y), ("width", width), ("height", height)];
                parts.into_iter().try_for_each(|(name, number)| self.put(name, number.into()))
            }),
            _ => Ok(()),
        }
    }

    fn translate_scrolling(&mut self) -> Parsed<()> {
        let Some(direction) = self.take("scroll_direction") else { return Ok(()) };
        let steps = self.take("scroll_amount").unwrap_or(USUAL_WHEEL_STEPS.into());
        let steps = whole(&steps)
            .filter(|steps| (1..=i64::from(super::MAX_SCROLL)).contains(steps))
            .ok_or_else(|| wrong("scroll_amount", "from 1 to 10 steps of the wheel", &steps))?;
        match direction.as_str().map(str::to_lowercase).as_deref() {
            Some("up") => self.put("dy", (-steps).into()),
            Some("down") => self.put("dy", steps.into()),
            Some("left") => self.put("dx", (-steps).into()),
            Some("right") => self.put("dx", steps.into()),
            _ => Err(wrong("scroll_direction", "up, down, left or right", &direction)),
        }
    }

    fn translate_drag(&mut self) -> Parsed<()> {
        for (end, pair, [x, y]) in [
            ("from", "start_coordinate", ["start_x", "start_y"]),
            ("to", "coordinate", ["end_x", "end_y"]),
        ] {
            if let Some([x, y]) = self.take_numbers(pair)? {
                self.put(end, json!({"x": x, "y": y}))?;
            }
            if self.0.contains_key(x) {
                let point = json!({"x": self.take(x), "y": self.take(y)});
                self.put(end, point)?;
            }
        }
        if let Some(path) = self.take("path").map(unwrapped).filter(|path| !is_blank(path)) {
            let Some([from, via @ .., to]) = path.as_array().map(Vec::as_slice) else {
                return Err(wrong("path", "a list of two or more points", &path));
            };
            self.put("from", from.clone())?;
            self.put("via", via.into())?;
            self.put("to", to.clone())?;
        }
        self.rename("keys", "modifiers")
    }

    fn translate_enter(&mut self) -> Parsed<()> {
        if self.0.get("press_enter").is_some_and(|it| it == true)
            && let Some(Value::String(text)) = self.0.get_mut("text").filter(|it| *it != "")
        {
            text.push('\n');
            self.take("press_enter");
        }
        Ok(())
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        self.0.shift_remove(name).filter(|value| !value.is_null() && value != "")
    }

    fn take_numbers<const N: usize>(&mut self, name: &str) -> Parsed<Option<[i64; N]>> {
        let Some(given) = self.take(name).map(unwrapped).filter(|it| !is_blank(it)) else {
            return Ok(None);
        };
        let numbers =
            given.as_array().and_then(|all| all.iter().map(whole).collect::<Option<Vec<_>>>());
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers
            .map(Some)
            .ok_or_else(|| wrong(name, &format!("a list of {N} whole numbers"), &given))
    }

    fn rename(&mut self, theirs: &str, ours: &str) -> Parsed<()> {
        self.take(theirs).filter(|it| !is_blank(it)).map_or(Ok(()), |value| self.put(ours, value))
    }

    fn rename_seconds(&mut self, theirs: &str, ours: &str) -> Parsed<()> {
        let Some(given) = self.take(theirs).filter(|it| !is_blank(it)) else { return Ok(()) };
        let ms = given.as_f64().map(|it| it * 1000.0).filter(|ms| *ms <= super::MAX_MS.into());
        let ms = ms.ok_or_else(|| wrong(theirs, "at most 10 seconds", &given))?;
        self.put(ours, (ms.round() as i64).into())
    }

    fn put(&mut self, name: &str, value: Value) -> Parsed<()> {
        match self.0.insert(name.into(), value.clone()) {
            Some(own) if own != value && !is_blank(&own) => Err(invalid(format!(
                "another argument, or the action's name, says otherwise than `{name}`; give one"
            ))),
            _ => Ok(()),
        }
    }
}

fn whole(value: &Value) -> Option<i64> {
    crate::computer::fields::whole(value)?.try_into().ok()
}
