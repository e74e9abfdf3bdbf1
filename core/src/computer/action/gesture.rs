//! Each kind of input, and what it becomes once its targets are found.

use super::{Aim, Selection};
use crate::CallError;
use crate::backend::{
    Argument, Button, Chord, Input, Modifiers, Node, ScrollUnit, Target, TextFormat,
};
use crate::computer::{SELECTIONS, tree};

/// An input whose targets are not yet grounded.
#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    Click {
        aim: Aim,
        button: Button,
        count: u8,
        modifiers: Modifiers,
    },
    /// `via` has only pixels.
    Drag {
        from: Aim,
        via: Vec<Aim>,
        to: Aim,
        modifiers: Modifiers,
    },
    Scroll {
        aim: Aim,
        dx: i32,
        dy: i32,
        unit: ScrollUnit,
        modifiers: Modifiers,
    },
    Type(String),
    Key(Chord),
    Paste {
        text: String,
        format: TextFormat,
    },
    SetValue {
        aim: Aim,
        value: String,
    },
    SelectText {
        aim: Aim,
        text: String,
        prefix: String,
        suffix: String,
        selection: Selection,
    },
    Perform {
        aim: Aim,
        name: String,
    },
    Hover(Aim),
    /// With an aim, in its context menu.
    Menu {
        aim: Option<Aim>,
        path: Vec<String>,
    },
    Window(Arrangement),
    /// To an address, or `back`, `forward` or `reload`.
    Navigate(String),
    Upload {
        aim: Aim,
        paths: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Focus,
    Close,
    Maximize,
    Minimize,
    Restore,
    Kill,
}

impl Arrangement {
    pub const ALL: [Self; 6] =
        [Self::Focus, Self::Close, Self::Maximize, Self::Minimize, Self::Restore, Self::Kill];

    pub fn name(self) -> &'static str {
        match self {
            Self::Focus => "focus",
            Self::Close => "close",
            Self::Maximize => "maximize",
            Self::Minimize => "minimize",
            Self::Restore => "restore",
            Self::Kill => "kill",
        }
    }
}

impl Gesture {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Click { .. } => "click",
            Self::Drag { .. } => "drag",
            Self::Scroll { .. } => "scroll",
            Self::Type(_) => "type",
            Self::Key(_) => "key",
            Self::Paste { .. } => "paste",
            Self::SetValue { .. } => "set_value",
            Self::SelectText { .. } => "select_text",
            Self::Perform { .. } => "perform",
            Self::Hover(_) => "hover",
            Self::Menu { .. } => "menu",
            Self::Window(_) => "window",
            Self::Navigate(_) => "navigate",
            Self::Upload { .. } => "upload",
        }
    }

    pub(super) fn option(&self) -> Option<&'static str> {
        match self {
            Self::Click { button: Button::Back | Button::Forward, .. } => Some("click.side_button"),
            Self::Click { count: 3, .. } => Some("click.triple"),
            Self::Drag { via, .. } if !via.is_empty() => Some("drag.via"),
            Self::Scroll { modifiers, .. } if *modifiers != Modifiers::default() => {
                Some("scroll.modifiers")
            }
            _ => None,
        }
    }

    /// Whether it would select its target anyway, so that doing so to reach it changes nothing.
    pub fn selects_its_target(&self) -> bool {
        match self {
            Self::Click { button, modifiers, .. } => {
                (*button, *modifiers) == (Button::Left, Modifiers::default())
            }
            _ => matches!(self, Self::SetValue { .. }),
        }
    }

    /// Empty for input that goes wherever the keyboard's focus is.
    pub fn aims(&self) -> Vec<&Aim> {
        match self {
            Self::Click { aim, .. }
            | Self::Scroll { aim, .. }
            | Self::SetValue { aim, .. }
            | Self::SelectText { aim, .. }
            | Self::Perform { aim, .. }
            | Self::Upload { aim, .. }
            | Self::Hover(aim) => vec![aim],
            Self::Drag { from, via, to, .. } => [from].into_iter().chain(via).chain([to]).collect(),
            Self::Menu { aim, .. } => aim.iter().collect(),
            Self::Type(_) | Self::Key(_) | Self::Paste { .. } => Vec::new(),
            Self::Window(_) | Self::Navigate(_) => Vec::new(),
        }
    }

    pub(in crate::computer) fn aims_mut(&mut self) -> Vec<&mut Aim> {
        match self {
            Self::Click { aim, .. }
            | Self::Scroll { aim, .. }
            | Self::SetValue { aim, .. }
            | Self::SelectText { aim, .. }
            | Self::Perform { aim, .. }
            | Self::Upload { aim, .. }
            | Self::Hover(aim) => vec![aim],
            Self::Drag { from, via, to, .. } => [from].into_iter().chain(via).chain([to]).collect(),
            Self::Menu { aim, .. } => aim.iter_mut().collect(),
            Self::Type(_) | Self::Key(_) | Self::Paste { .. } => Vec::new(),
            Self::Window(_) | Self::Navigate(_) => Vec::new(),
        }
    }

    /// The text that it puts into a field.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Type(text) | Self::Paste { text, .. } | Self::SetValue { value: text, .. } => {
                Some(text)
            }
            _ => None,
        }
    }

    /// What a backend is sent, given how to find each of its aims now.
    pub(in crate::computer) fn ground(
        &self,
        mut target: impl FnMut(&Aim) -> Result<Target, CallError>,
        node: impl Fn(&Aim) -> Result<Node, CallError>,
    ) -> Result<Input, CallError> {
        Ok(match self.clone() {
            Self::Click { aim, button, count, modifiers } => {
                Input::Click { target: target(&aim)?, button, count, modifiers }
            }
            Self::Drag { from, via, to, modifiers } => {
                let start = target(&from)?;
                let mut points = Vec::new();
                for aim in &via {
                    if let Target::Point(point) = target(aim)? {
                        points.push(point);
                    }
                }
                Input::Drag { start, via: points, end: target(&to)?, modifiers }
            }
            Self::Scroll { aim, dx, dy, unit, modifiers } => {
                Input::Scroll { target: target(&aim)?, dx, dy, unit, modifiers }
            }
            Self::Type(text) => Input::Type(text),
            Self::Key(chord) => Input::Key(chord),
            Self::Paste { text, format } => Input::Paste { text, format },
            Self::SetValue { aim, value } => Input::SetValue { element: node(&aim)?, value },
            Self::SelectText { aim, text, prefix, suffix, selection } => {
                let element = node(&aim)?;
                if element.hints.finds_text {
                    let kind = SELECTIONS.iter().find(|(_, it)| *it == selection);
                    let kind = kind.map(|(word, _)| word.to_string()).unwrap_or_default();
                    let texts = [
                        ("prefix", prefix),
                        ("text", text),
                        ("suffix", suffix),
                        ("selection", kind),
                    ];
                    return Ok(Input::Named {
                        action: "select_text",
                        targets: vec![Target::Element(element)],
                        arguments: texts.map(|(name, it)| (name, Argument::Text(it))).into(),
                    });
                }
                let (start, end) = tree::range(&element, [&prefix, &text, &suffix], selection)?;
                Input::SelectText { element, start, end }
            }
            Self::Perform { aim, name } => {
                let element = node(&aim)?;
                Input::Perform { name: tree::action(&element, &name)?, element }
            }
            Self::Hover(aim) => {
                Input::Named { action: "hover", targets: vec![target(&aim)?], arguments: vec![] }
            }
            Self::Menu { aim, path } => Input::Named {
                action: "menu",
                targets: aim.iter().map(target).collect::<Result<_, _>>()?,
                arguments: vec![("path", Argument::Texts(path))],
            },
            Self::Window(arrangement) => Input::Named {
                action: "window",
                targets: Vec::new(),
                arguments: vec![("name", Argument::Text(arrangement.name().into()))],
            },
            Self::Navigate(url) => Input::Named {
                action: "navigate",
                targets: Vec::new(),
                arguments: vec![("url", Argument::Text(url))],
            },
            Self::Upload { aim, paths } => Input::Named {
                action: "upload",
                targets: vec![target(&aim)?],
                arguments: vec![("paths", Argument::Texts(paths))],
            },
        })
    }
}
