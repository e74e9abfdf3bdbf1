//! Conveniences on the generated types.

use crate::display::{self, Content};
use crate::types::{
    Acted, Action, Desktop, Diagnosis, Effect, Environment, Error, ErrorCode, Features, Health,
    Node, Point, Property, Readiness, Rect, TextFormat, Tree, Value, Window,
};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The same for equal values in every call, as a node's `identity` has to be.
pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl ErrorCode {
    /// `message` names the cause and the next step.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl Error {
    /// For `probe`: what is missing, and how to get it.
    pub fn not_ready(missing: impl Into<String>) -> Self {
        ErrorCode::HelperUnavailable.because(missing)
    }

    /// For the last arm of a match on an input. The host sends none that was not declared.
    pub fn undeclared_input() -> Self {
        ErrorCode::ActionUnavailable.because("this backend has no such input; use another action")
    }
}

impl Readiness {
    /// `actions` are those that it carries out, each with its options after spaces: `drag via`.
    pub fn new<'a>(
        mechanism: &str,
        features: Features,
        actions: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let action = |declared: &str| {
            let mut words = declared.split(' ').map(String::from);
            Action { name: words.next().unwrap_or_default(), options: words.collect() }
        };
        let actions = actions.into_iter().map(action).collect();
        Self {
            mechanism: mechanism.into(),
            features,
            actions,
            advice: None,
            attributes: Vec::new(),
        }
    }
}

impl Acted {
    pub fn new(effect: Effect, background: bool) -> Self {
        Self { effect, background, attributes: Vec::new() }
    }

    /// Says whether work that the input began is still going on.
    pub fn busy(mut self, busy: bool) -> Self {
        self.attributes
            .extend(busy.then(|| Property { name: "busy".into(), value: Value::Flag(true) }));
        self
    }

    /// The input was not sent: its target was scrolled into view or focused, so aim again.
    pub fn only_prepared() -> Self {
        let flag = Property { name: "only_prepared".into(), value: Value::Flag(true) };
        Self { attributes: vec![flag], ..Self::new(Effect::Unknown, true) }
    }
}

impl Tree {
    pub fn new(nodes: Vec<Node>, note: Option<String>) -> Self {
        Self { nodes, note, attributes: Vec::new() }
    }

    /// Says whether the window's content is still on its way.
    pub fn busy(mut self, busy: bool) -> Self {
        self.attributes
            .extend(busy.then(|| Property { name: "busy".into(), value: Value::Flag(true) }));
        self
    }
}

impl Node {
    /// Adds one of the flags that `wit/2.0.0/types.wit` lists, if it holds.
    pub fn flag_if(&mut self, holds: bool, name: &str) {
        self.attributes
            .extend(holds.then(|| Property { name: name.into(), value: Value::Flag(true) }));
    }
}

/// From what `display::survey` gives.
impl From<display::Desktop> for Desktop {
    fn from(display::Desktop { monitors, windows, locked }: display::Desktop) -> Self {
        let windows = windows.into_iter().map(|window| Window {
            id: window.id,
            app: window.app,
            title: window.title,
            bounds: window.bounds,
            kind: window.kind,
            active: window.active,
            hidden: window.hidden,
            protected: window.protected,
            attributes: Vec::new(),
        });
        Self { monitors, windows: windows.collect(), locked, attributes: Vec::new() }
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
