//! What the settings and flags say about consent.

use crate::rules::Rules;
use crate::{Confinement, Place, Terms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Why nothing can be granted at all.
    pub bar: Option<Bar>,
    /// `computer.enabled = true`: calls may ask for access for this process.
    pub may_ask: bool,
    pub unattended: bool,
    /// The desktop that the settings name.
    pub place: Place,
    /// What the settings allow whatever is confined.
    pub confinement: Confinement,
    /// The profile that the settings give the browser.
    pub browser_profile: Option<String>,
    /// A backend could serve that desktop.
    pub backend_ready: bool,
    /// Where commands run. None is shell mode `none`.
    pub shell: Option<Place>,
    pub rules: Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bar {
    /// Any surface but the TUI.
    Headless,
    NoTools,
    Disabled,
    UnreadableSettings,
}

impl Policy {
    pub fn barred(bar: Bar) -> Self {
        Self {
            bar: Some(bar),
            may_ask: false,
            unattended: false,
            place: Place::Mine,
            confinement: Confinement::default(),
            browser_profile: None,
            backend_ready: false,
            shell: None,
            rules: Rules::default(),
        }
    }

    /// Whether a grant for `place` can be used under these settings. A private desktop can always
    /// stand in for the person's own, and a confined one or the browser for either, since they
    /// show less.
    pub fn reaches(&self, place: &Place) -> bool {
        let is_a_desktop_here = self.place == Place::Mine || self.place.is_a_private_desktop();
        *place == self.place
            || (*place == Place::Private && self.place == Place::Mine)
            || (is_a_desktop_here && [self.browser(), self.confined_desktop()].contains(place))
    }

    pub fn rules_under(&self, terms: Option<&Terms>) -> Rules {
        let ask = self.rules.ask.max(terms.map(|terms| terms.ask).unwrap_or_default());
        Rules { ask, ..self.rules.clone() }
    }

    pub fn confined_desktop(&self) -> Place {
        Place::ConfinedDesktop(self.confinement)
    }

    pub fn browser(&self) -> Place {
        Place::browser(self.browser_profile.clone())
    }
}

impl Bar {
    /// The cause and the next step.
    pub fn explain(self) -> &'static str {
        match self {
            Self::Headless => {
                "only the interactive TUI can use the computer; start `agent` in a terminal"
            }
            Self::NoTools => {
                "this agent was started with --no-tools; start it again without that flag"
            }
            Self::Disabled => {
                "computer.enabled is false; remove that line from config.toml and start again"
            }
            Self::UnreadableSettings => "config.toml could not be read; mend it and start again",
        }
    }
}
