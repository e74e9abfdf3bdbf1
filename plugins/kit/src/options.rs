//! Reading the options and the arguments that come by name.

use crate::types::{Modifiers, Point, Property, Value};

/// Each gives nothing for a name that is missing, or that has another type.
pub trait Properties {
    fn value(&self, name: &str) -> Option<&Value>;

    fn flag(&self, name: &str) -> bool {
        matches!(self.value(name), Some(Value::Flag(true)))
    }

    fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.value(name)? { Some(text) } else { None }
    }

    fn texts(&self, name: &str) -> &[String] {
        if let Some(Value::Texts(texts)) = self.value(name) { texts } else { &[] }
    }

    fn points(&self, name: &str) -> &[Point] {
        if let Some(Value::Points(points)) = self.value(name) { points } else { &[] }
    }

    fn modifiers(&self) -> Modifiers {
        let all = [
            ("shift", Modifiers::SHIFT),
            ("ctrl", Modifiers::CONTROL),
            ("alt", Modifiers::ALT),
            ("super", Modifiers::SUPER),
        ];
        let is_held = |name: &str| self.texts("modifiers").iter().any(|held| held == name);
        all.into_iter().filter(|(name, _)| is_held(name)).map(|(_, modifier)| modifier).collect()
    }
}

impl Properties for [Property] {
    fn value(&self, name: &str) -> Option<&Value> {
        self.iter().find(|property| property.name == name).map(|property| &property.value)
    }
}
