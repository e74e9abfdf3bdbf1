//! The rows of a result, and the line that each is in its text.
//!
//! The log holds a row once, and renders its line when it is read. The model's history must not
//! change, so neither may the line that a stored row gives.

use super::is_unset;
use crate::computer::Quoted;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ElementRow {
    /// Only in a diff.
    #[serde(skip_serializing_if = "is_unset")]
    pub change: Option<Change>,
    /// How many of its ancestors have a row. Only in a whole tree.
    #[serde(skip_serializing_if = "is_unset")]
    pub depth: usize,
    /// The index of the row that it is in. Only for one that a diff adds.
    #[serde(skip_serializing_if = "is_unset")]
    pub parent: Option<u32>,
    pub index: u32,
    pub role: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub name: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub value: String,
    /// The length of a value of which only the ends are here.
    #[serde(skip_serializing_if = "is_unset")]
    pub characters: Option<usize>,
    #[serde(skip_serializing_if = "is_unset")]
    pub states: Vec<String>,
    /// Only from a search.
    #[serde(skip_serializing_if = "is_unset")]
    pub actions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowName {
    pub app: String,
    pub pid: u32,
    pub window_id: u64,
    pub title: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowRow {
    #[serde(flatten)]
    pub window: WindowName,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub states: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AppRow {
    pub app: String,
    pub id: String,
    pub pid: u32,
    #[serde(skip_serializing_if = "is_unset")]
    pub active: bool,
}

impl ElementRow {
    /// The role and the name, such as `button "Save"`.
    pub fn title(&self) -> String {
        match &*self.name {
            "" => self.role.clone(),
            name => format!("{} {}", self.role, Quoted(name)),
        }
    }
}

impl Display for ElementRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.change {
            Some(Change::Added) => "+ ",
            Some(Change::Removed) => "- ",
            Some(Change::Changed) => "~ ",
            None => "",
        };
        // The depth may come from a log that somebody has rewritten.
        let indent = self.depth.min(u8::MAX.into());
        write!(f, "{sign}{:indent$}[{}] {}", "", self.index, self.role)?;
        if !self.name.is_empty() {
            write!(f, " {}", Quoted(&self.name))?;
        }
        if !self.value.is_empty() {
            write!(f, " = {}", Quoted(&self.value))?;
        }
        self.characters.iter().try_for_each(|length| write!(f, " ({length} characters)"))?;
        self.states.iter().try_for_each(|state| write!(f, " {state}"))?;
        if !self.actions.is_empty() {
            write!(f, " actions={}", self.actions.join(","))?;
        }
        self.parent.iter().try_for_each(|parent| write!(f, " (in {parent})"))
    }
}

impl Display for WindowName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (app, title) = (Quoted(&self.app), Quoted(&self.title));
        write!(f, "app={app} pid={} window_id={} title={title}", self.pid, self.window_id)
    }
}

impl Display for WindowRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.window.fmt(f)?;
        self.states.iter().try_for_each(|state| write!(f, " {state}"))
    }
}

impl Display for AppRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (app, id) = (Quoted(&self.app), Quoted(&self.id));
        write!(f, "app={app} id={id} pid={}{}", self.pid, if self.active { " active" } else { "" })
    }
}
