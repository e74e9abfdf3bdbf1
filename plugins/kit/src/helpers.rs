//! Conveniences on the generated types.

use crate::display::Content;
use crate::types::{Diagnosis, Environment, Error, ErrorCode, Health, Point, Rect, TextFormat};

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl ErrorCode {
    /// `message` names the cause and the next step.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl Environment {
    /// One of the manifest's variables, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.variables.iter().find(|(own, _)| own == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// Whether one of the manifest's facts holds.
    pub fn holds(&self, fact: &str) -> bool {
        self.facts.iter().any(|own| own == fact)
    }
}

impl Health {
    pub fn because(self, cause: impl Into<String>) -> Diagnosis {
        Diagnosis { health: self, cause: cause.into(), fix: None }
    }
}

impl Diagnosis {
    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl TextFormat {
    /// What the clipboard offers for `text`: this format, then the platform's `plain` MIME type.
    pub fn contents(self, text: &str, plain: &str) -> Vec<Content> {
        let rich = match self {
            Self::Text => None,
            Self::Markdown => Some("text/markdown"),
            Self::Html => Some("text/html"),
        };
        let content = |mime_type: &str| Content { mime_type: mime_type.into(), text: text.into() };
        rich.into_iter().chain([plain]).map(content).collect()
    }
}

impl Rect {
    pub fn centre(&self) -> Point {
        Point {
            x: self.x.saturating_add_unsigned(self.width / 2),
            y: self.y.saturating_add_unsigned(self.height / 2),
        }
    }

    pub fn contains(&self, point: Point) -> bool {
        (self.x..self.x.saturating_add_unsigned(self.width)).contains(&point.x)
            && (self.y..self.y.saturating_add_unsigned(self.height)).contains(&point.y)
    }
}
