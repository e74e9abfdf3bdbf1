//! The person's rules: which deeds are refused, and which are asked about first.
//!
//! Rules only ever narrow a grant.

mod glob;
mod risky;
mod secrets;
mod sites;
#[cfg(test)]
mod tests;

pub use glob::Glob;
pub use secrets::SecretTerms;
pub use sites::{Site, SitePattern, Sites};

use crate::backend::App;
use crate::{AskBefore, CallError, CallTarget, ErrorCode};
use std::fmt;

/// What fits in a prompt.
const SHOWN_OF_A_COMMAND: usize = 600;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub ask: AskBefore,
    pub list: Vec<Rule>,
    pub secrets: Vec<SecretTerms>,
}

/// All the parts that it has must match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rule {
    pub then: Then,
    pub app: Option<Glob>,
    pub site: Option<SitePattern>,
    pub action: Option<Glob>,
    pub name: Option<Glob>,
    pub command: Option<Glob>,
}

/// The later beats the earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Then {
    /// Only exempts from [`Rules::ask`].
    Allow,
    #[default]
    Ask,
    Deny,
}

/// What a call is about to do, once its target has been found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Deed {
    pub action: String,
    pub app: Option<App>,
    pub site: Option<Site>,
    /// The names of what it touches for certain.
    pub names: Vec<String>,
    /// What else a rule may know it by: another spelling of a path, or a menu's owner.
    pub other_names: Vec<String>,
    pub doubt: Doubt,
    /// What the dialog asks whose OK it presses.
    pub question: Option<String>,
    /// The key, text, point or arguments, for the person to read. It has no secret.
    pub detail: String,
    /// It presses what it touches, and does not merely enter text there or look at it.
    pub presses: bool,
    pub command: Option<String>,
    /// The name of the secret that it enters.
    pub secret: Option<String>,
    /// As the record and the prompt name it.
    pub target: CallTarget,
}

/// What else a deed may touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Doubt {
    #[default]
    None,
    /// As when Enter goes to whichever button is a dialog's default.
    OneOf(Vec<String>),
    /// As a point in a window that has no tree.
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Free,
    /// With the rule or the setting that says so.
    Ask(String),
    Deny(String),
    TooLongToAsk,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Yes,
}

impl Ruling {
    pub fn unless_denied(self) -> Result<Self, CallError> {
        match self {
            Self::Deny(why) => Err(ErrorCode::NotAuthorized
                .because(format!("{why} forbids that; stop, and try no other way to do it"))),
            Self::TooLongToAsk => Err(ErrorCode::InvalidArgument.because(format!(
                "the person has to approve this command, and a prompt shows under \
                 {SHOWN_OF_A_COMMAND} characters; split it into shorter ones"
            ))),
            Self::Free | Self::Ask(_) => Ok(self),
        }
    }
}

impl Rules {
    /// Whether any deed could be asked about or refused.
    pub fn are_in_force(&self) -> bool {
        self.ask != AskBefore::Never || self.list.iter().any(|rule| rule.then != Then::Allow)
    }

    pub fn judge(&self, deed: &Deed) -> Ruling {
        let first = |then: Then, least: Fit| {
            self.list.iter().find(|rule| rule.then == then && rule.fit(deed) >= least)
        };
        if let Some(rule) = first(Then::Deny, Fit::Yes) {
            return Ruling::Deny(format!("the rule {rule}"));
        }
        if let Some(rule) = first(Then::Deny, Fit::Maybe).or(first(Then::Ask, Fit::Maybe)) {
            return match deed.is_too_long_to_show() {
                true => Ruling::TooLongToAsk,
                false => Ruling::Ask(format!("of the rule {rule}")),
            };
        }
        // An allowed name says nothing of another that the same deed touches.
        let risk = risky::kind(deed, |name| self.allows(deed, Some(name)));
        match (self.ask, risk) {
            _ if deed.command.is_some() || self.allows(deed, None) => Ruling::Free,
            (AskBefore::Risky | AskBefore::Always, Some(kind)) => {
                Ruling::Ask(format!("it may be {kind}"))
            }
            (AskBefore::Always, None) if !self.allows_each_name(deed) => {
                Ruling::Ask("you chose to be asked before every action".into())
            }
            _ => Ruling::Free,
        }
    }

    /// Whether nothing of this app may be seen.
    pub fn hides(&self, app: &App) -> bool {
        self.hidden_apps().any(|glob| glob.fits_app(app))
    }

    pub fn hidden_apps(&self) -> impl Iterator<Item = &Glob> {
        self.blanket_denials()
            .filter(|rule| rule.site.is_none())
            .filter_map(|rule| rule.app.as_ref())
    }

    /// What a browser may reach under a grant for these sites. None at all is every site.
    pub fn sites(&self, granted: &[String]) -> Sites {
        let allowed = granted.iter().filter_map(|site| site.parse().ok());
        Sites {
            allowed: (!granted.is_empty()).then(|| allowed.collect()),
            denied: self.blanket_denials().filter_map(|rule| rule.site.clone()).collect(),
        }
    }

    fn blanket_denials(&self) -> impl Iterator<Item = &Rule> {
        let is_blanket = |rule: &&Rule| rule.action.is_none() && rule.name.is_none();
        self.list.iter().filter(|rule| rule.then == Then::Deny).filter(is_blanket)
    }

    /// With no name, whether all of the deed is allowed, whatever it touches.
    fn allows(&self, deed: &Deed, name: Option<&str>) -> bool {
        let part = Deed {
            names: Vec::from_iter(name.map(String::from)),
            other_names: Vec::new(),
            doubt: Doubt::None,
            ..deed.clone()
        };
        self.list.iter().any(|rule| rule.then == Then::Allow && rule.fit(&part) == Fit::Yes)
    }

    fn allows_each_name(&self, deed: &Deed) -> bool {
        let is_known = deed.doubt == Doubt::None && !deed.names.is_empty();
        is_known && deed.names.iter().all(|name| self.allows(deed, Some(name)))
    }
}

impl Rule {
    fn fit(&self, deed: &Deed) -> Fit {
        let holds = |fits: bool| if fits { Fit::Yes } else { Fit::No };
        let name = self.name.as_ref().map_or(Fit::Yes, |glob| match &deed.doubt {
            _ if deed.names.iter().chain(&deed.other_names).any(|it| glob.fits(it)) => Fit::Yes,
            Doubt::OneOf(names) if names.iter().any(|name| glob.fits(name)) => Fit::Maybe,
            Doubt::Anything => Fit::Maybe,
            _ => Fit::No,
        });
        let app = self.app.as_ref().map_or(Fit::Yes, |glob| match &deed.app {
            Some(app) => holds(glob.fits_app(app)),
            None if deed.doubt == Doubt::Anything || deed.action == "open" => Fit::Maybe,
            None => Fit::No,
        });
        let command = match (&self.command, &deed.command) {
            (Some(glob), Some(command)) => glob.fits_command(command),
            (None, None) => true,
            _ => false,
        };
        let site = self.site.as_ref().map_or(Fit::Yes, |pattern| match &deed.site {
            Some(site) => holds(pattern.covers(site)),
            None if deed.app.is_none() && deed.doubt == Doubt::Anything => Fit::Maybe,
            None => Fit::No,
        });
        let action = match &self.action {
            // A backend's own tool may click or type, whatever it is called.
            Some(glob) if !glob.fits(&deed.action) && deed.action == "call" && deed.presses => {
                Fit::Maybe
            }
            action => holds(action.as_ref().is_none_or(|glob| glob.fits(&deed.action))),
        };
        name.min(app).min(action).min(site).min(holds(command))
    }
}

impl Deed {
    pub fn of_command(command: &str) -> Self {
        let lines =
            command.trim().lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
        let name = crate::text::one_line(&Vec::from_iter(lines).join(" ⏎ "), SHOWN_OF_A_COMMAND);
        let target = CallTarget { role: "command".into(), name, ..CallTarget::default() };
        Self { action: "shell".into(), command: Some(command.into()), target, ..Self::default() }
    }

    /// The person cannot approve what they are not shown.
    pub fn is_too_long_to_show(&self) -> bool {
        self.command.is_some() && self.target.name.chars().count() >= SHOWN_OF_A_COMMAND
    }

    /// Whether an answer about the one holds for the other. A window's title may have changed.
    pub fn is_like(&self, other: &Self) -> bool {
        let place = |deed: &Self| (deed.target.app.clone(), deed.site.clone(), deed.action.clone());
        (place(self), &self.secret, &self.question)
            == (place(other), &other.secret, &other.question)
            && (&self.target.role, &self.target.name) == (&other.target.role, &other.target.name)
            && (&self.names, &self.doubt, &self.command)
                == (&other.names, &other.doubt, &other.command)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.then {
            Then::Allow => "allow",
            Then::Ask => "ask",
            Then::Deny => "deny",
        })?;
        let text = |glob: &Option<Glob>| glob.as_ref().map(Glob::to_string);
        let parts = [
            ("app", text(&self.app)),
            ("site", self.site.as_ref().map(SitePattern::to_string)),
            ("action", text(&self.action)),
            ("name", text(&self.name)),
            ("command", text(&self.command)),
        ];
        let mut given = parts.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        given.try_for_each(|(key, value)| write!(f, " {key}={value:?}"))
    }
}
