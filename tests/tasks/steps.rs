//! The inputs that solutions are made of. `target` is a name, a role with a name, or an index.

use serde_json::{Value, json};

pub trait Target {
    fn aim(self) -> Value;
}

impl Target for &str {
    fn aim(self) -> Value {
        json!({"match": {"name": self}})
    }
}

impl Target for (&str, &str) {
    fn aim(self) -> Value {
        json!({"match": {"role": self.0, "name": self.1}})
    }
}

impl Target for u32 {
    fn aim(self) -> Value {
        json!({"element": self})
    }
}

/// The step with more arguments.
pub fn with(mut step: Value, more: Value) -> Value {
    step.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    step
}

pub fn click(target: impl Target) -> Value {
    with(json!({"action": "click"}), target.aim())
}

pub fn right_click(target: impl Target) -> Value {
    with(click(target), json!({"button": "right"}))
}

pub fn drag(from: impl Target, to: impl Target) -> Value {
    json!({"action": "drag", "from": from.aim(), "to": to.aim()})
}

pub fn set(target: impl Target, value: &str) -> Value {
    with(json!({"action": "set_value", "value": value}), target.aim())
}

pub fn select(target: impl Target, text: &str) -> Value {
    with(json!({"action": "select_text", "text": text}), target.aim())
}

pub fn page_down(target: impl Target) -> Value {
    with(json!({"action": "scroll", "direction": "down", "pages": 1}), target.aim())
}

pub fn menu(path: &str) -> Value {
    json!({"action": "menu", "path": path})
}

pub fn open(path: &str) -> Value {
    json!({"action": "open", "path": path})
}

pub fn read() -> Value {
    json!({"action": "read"})
}

pub fn search(query: &str) -> Value {
    json!({"action": "read", "query": query})
}

pub fn write(text: &str) -> Value {
    json!({"action": "type", "text": text})
}

pub fn key(key: &str) -> Value {
    json!({"action": "key", "key": key})
}

pub fn until(target: impl Target) -> Value {
    json!({"action": "wait", "duration_ms": 10_000, "until": target.aim()})
}
