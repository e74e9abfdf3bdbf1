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
    /// How many of its ancestors have a row. In a diff, only those that it adds count.
    #[serde(skip_serializing_if = "is_unset")]
    pub depth: usize,
    /// The index of the row that it is in. Only for one that a diff adds.
    #[serde(skip_serializing_if = "is_unset")]
    pub parent: Option<u32>,
    pub index: u32,
    /// The last of a run of indices that a diff removes.
    #[serde(skip_serializing_if = "is_unset")]
    pub through: Option<u32>,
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
    /// What a pane of a page has further down.
    #[serde(skip_serializing_if = "is_unset")]
    pub below: Vec<Below>,
    /// What follows it in its line was left out.
    #[serde(skip_serializing_if = "is_unset")]
    pub shortened: bool,
    /// Only from a search.
    #[serde(skip_serializing_if = "is_unset")]
    pub actions: Vec<String>,
    /// The states that it had in the tree before. Only for one that a diff changes.
    #[serde(skip_serializing_if = "is_unset")]
    pub lost: Vec<String>,
    /// None if it starts a line.
    #[serde(skip_serializing_if = "is_unset")]
    pub joint: Option<Joint>,
    /// None if its text has all of it.
    #[serde(skip_serializing_if = "is_unset")]
    pub form: Option<Form>,
}

/// How a row goes on from the one before, on the same line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Joint {
    Space,
    /// As between a table's cells.
    Bar,
}

/// A shorter way to write a row, whose line says the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// `[7] "York"`
    NoRole,
    /// `B2="York"`
    Address,
    /// `"Save"`
    Name,
    /// `[7]` or `[7..31]`
    Indices,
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
    #[serde(default, skip_serializing_if = "is_unset")]
    pub url: Option<String>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Below {
    pub name: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub checked: bool,
}

impl ElementRow {
    /// The role and the name, such as `button "Save"`.
    pub fn title(&self) -> String {
        match &*self.name {
            "" => self.role.clone(),
            name => format!("{} {}", self.role, Quoted(name)),
        }
    }

    /// What stands between the row before and this one.
    pub fn separator(&self) -> char {
        if self.joint.is_some() { ' ' } else { '\n' }
    }

    fn write_what_it_is(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value) = (Quoted(&self.name), Quoted(&self.value));
        match self.form {
            Some(Form::Address) if self.change == Some(Change::Removed) => {
                return f.write_str(&self.name);
            }
            Some(Form::Address) => return write!(f, "{}={value}", self.name),
            Some(Form::Name) => return name.fmt(f),
            Some(Form::Indices) => {
                let last = self.through.map(|last| format!("..{last}")).unwrap_or_default();
                return write!(f, "[{}{last}]", self.index);
            }
            Some(Form::NoRole) => write!(f, "[{}]", self.index)?,
            None => write!(f, "[{}] {}", self.index, self.role)?,
        }
        if !self.name.is_empty() {
            write!(f, " {name}")?;
        }
        if !self.value.is_empty() {
            write!(f, " = {value}")?;
        }
        Ok(())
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
        match self.joint {
            None => write!(f, "{sign}{:indent$}", "")?,
            Some(Joint::Bar) => f.write_str("| ")?,
            Some(Joint::Space) => {}
        }
        self.write_what_it_is(f)?;
        self.characters.iter().try_for_each(|length| write!(f, " ({length} characters)"))?;
        self.states.iter().try_for_each(|state| write!(f, " {state}"))?;
        for (Below { name, checked }, at) in self.below.iter().zip(0..) {
            write!(f, "{} {}", if at == 0 { ":" } else { "," }, Quoted(name))?;
            f.write_str(if *checked { " checked" } else { "" })?;
        }
        if self.shortened {
            f.write_str(" …")?;
        }
        if !self.actions.is_empty() {
            write!(f, " actions={}", self.actions.join(","))?;
        }
        if !self.lost.is_empty() {
            write!(f, " (no longer {})", self.lost.join(", "))?;
        }
        self.parent.iter().try_for_each(|parent| write!(f, " (in {parent})"))
    }
}

impl Display for WindowName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (app, title) = (Quoted(&self.app), Quoted(&self.title));
        write!(f, "app={app} pid={} window_id={} title={title}", self.pid, self.window_id)?;
        self.url.iter().try_for_each(|url| write!(f, " url={}", Quoted(url)))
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
