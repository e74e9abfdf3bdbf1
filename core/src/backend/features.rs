//! What a backend declares that it can do.

use crate::computer::ACTIONS;

/// What can be declared besides the tool's actions: each option as `action.option`, and `reveal`,
/// which scrolls to an element that `elements.find` gave.
const EXTRAS: &[&str] = &[
    "click.side_button",
    "click.triple",
    "drag.via",
    "elements.find",
    "open.path",
    "open.url",
    "reveal",
    "scroll.modifiers",
    "set_value.submit",
];

/// What a backend says that it can do. The default is images, points and keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    pub windows: bool,
    pub elements: bool,
    pub own_tools: bool,
    pub app_grants: bool,
    /// The place is the browser. Only the host sets it.
    pub only_pages: bool,
    pub actions: ActionSet,
}

/// Some of the tool's actions and their options, as one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ActionSet(u64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Readiness {
    pub mechanism: String,
    pub features: Features,
    pub advice: Option<String>,
}

impl Features {
    pub const ALL: Self = Self {
        windows: true,
        elements: true,
        own_tools: true,
        app_grants: true,
        only_pages: false,
        actions: ActionSet((1 << (ACTIONS.len() + EXTRAS.len())) - 1),
    };

    /// With what a browser beside this backend would add.
    pub fn with_a_browser(self) -> Self {
        let actions = ActionSet::from_iter(["open", "open.url", "navigate", "upload"]);
        self.with(Self { actions, ..self })
    }

    /// What two backends can do together. They keep to some apps only if both do.
    pub fn with(self, other: Self) -> Self {
        Self {
            windows: self.windows || other.windows,
            elements: self.elements || other.elements,
            own_tools: self.own_tools || other.own_tools,
            app_grants: self.app_grants && other.app_grants,
            only_pages: self.only_pages && other.only_pages,
            actions: ActionSet(self.actions.0 | other.actions.0),
        }
    }
}

impl Default for Features {
    fn default() -> Self {
        let actions = ActionSet::from_iter(["click", "drag", "scroll", "type", "key"]);
        Self {
            windows: false,
            elements: false,
            own_tools: false,
            app_grants: false,
            only_pages: false,
            actions,
        }
    }
}

impl ActionSet {
    pub fn contains(self, action: &str) -> bool {
        self.0 & Self::bit(action) != 0
    }

    fn bit(action: &str) -> u64 {
        let mut known = ACTIONS.iter().chain(EXTRAS);
        known.position(|known| *known == action).map_or(0, |position| 1 << position)
    }
}

/// A name that is no action is passed over, since a plugin may be newer than the host.
impl<'a> FromIterator<&'a str> for ActionSet {
    fn from_iter<I: IntoIterator<Item = &'a str>>(actions: I) -> Self {
        Self(actions.into_iter().fold(0, |bits, action| bits | Self::bit(action)))
    }
}
