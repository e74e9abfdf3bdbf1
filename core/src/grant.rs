//! What a grant allows, where it came from and why it ends.
//!
//! These types are stored by position: only ever append variants.

use crate::Time;
use crate::rules::SitePattern;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Capture,
    Control,
    Shell,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// The person's own desktop or, for the shell, this machine.
    Mine,
    Private,
    /// A sandbox, by its endpoint.
    Sandbox(String),
    /// A private desktop whose apps are confined.
    ConfinedDesktop(Confinement),
    /// This machine, for commands that are confined.
    ConfinedShell(Confinement),
    /// A browser of the session's own.
    Browser {
        /// None is a fresh one, which ends with the session.
        profile: Option<String>,
        confinement: Option<Confinement>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    pub network: bool,
}

/// Which inputs the person is asked about, one by one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AskBefore {
    #[default]
    Never,
    Risky,
    Always,
}

/// How far a grant reaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub place: Place,
    /// Names or ids of apps. Empty means every app.
    pub apps: Vec<String>,
    pub expires: Option<Time>,
    /// The hosts that a browser may reach. Empty means every site.
    pub sites: Vec<String>,
    pub ask: AskBefore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifetime {
    Saved,
    Process,
}

/// Who or what said yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The person confirmed a command such as `/computer on`.
    Command,
    /// The person confirmed a prompt that a call raised.
    Prompt,
    /// A new session took the default that the person last chose.
    Default,
    /// A resumed session took up its own saved choice.
    Resumed,
    /// `computer.unattended = true`.
    UnattendedSetting,
    /// `shell.mode = "sandbox"`.
    SandboxSetting,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub scopes: Vec<Scope>,
    pub terms: Terms,
    pub lifetime: Lifetime,
    pub source: Source,
}

/// Which live grants a revocation ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ends {
    All,
    Desktop,
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Person,
    KillSwitch,
    Uncertain,
    ModelStop,
    Expired,
    PlanMode,
    /// The session was closed or switched, or its process died.
    SessionEnded,
    ProfileChanged,
    /// A new `/computer on` took its place.
    Replaced,
    ConnectionFailed,
    /// The grant could not be saved for certain, so it was withdrawn.
    SaveFailed,
    /// The saved choice has terms that this version cannot keep to.
    Unenforceable,
}

impl Place {
    pub fn browser(profile: Option<String>) -> Self {
        Self::Browser { profile, confinement: None }
    }

    pub fn is_a_browser(&self) -> bool {
        matches!(self, Self::Browser { .. })
    }

    pub fn is_a_private_desktop(&self) -> bool {
        matches!(self, Self::Private | Self::ConfinedDesktop(_))
    }
}

impl Terms {
    /// Every app, with no expiry.
    pub fn whole(place: Place) -> Self {
        Self { place, apps: Vec::new(), expires: None, sites: Vec::new(), ask: AskBefore::Never }
    }

    /// A confined desktop is held to one workspace, which a new session may not have.
    pub fn is_narrowed(&self) -> bool {
        *self != Self::whole(self.place.clone()) || matches!(self.place, Place::ConfinedDesktop(_))
    }

    /// A log can hold terms that this version has no means to keep to. Nothing runs under those.
    pub fn can_be_enforced(&self) -> bool {
        let Self { place, apps: _, expires: _, sites, ask: _ } = self;
        let is_a_plain_browser = matches!(place, Place::Browser { confinement: None, .. });
        (is_a_plain_browser || !place.is_a_browser())
            && sites.iter().all(|site| is_a_plain_browser && site.parse::<SitePattern>().is_ok())
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires.is_some_and(|expires| now >= expires)
    }
}

impl Grant {
    pub fn is_desktop(&self) -> bool {
        !self.scopes.contains(&Scope::Shell)
    }

    /// The narrowest revocation that ends it.
    pub fn kind(&self) -> Ends {
        if self.is_desktop() { Ends::Desktop } else { Ends::Shell }
    }
}

impl Ends {
    pub fn covers(self, grant: &Grant) -> bool {
        match self {
            Self::All => true,
            Self::Desktop => grant.is_desktop(),
            Self::Shell => !grant.is_desktop(),
        }
    }
}

impl Reason {
    /// Whether the session then stays off until the next `/computer on`.
    pub fn turns_off(self) -> bool {
        match self {
            Self::Person
            | Self::KillSwitch
            | Self::Uncertain
            | Self::ModelStop
            | Self::Expired
            | Self::SaveFailed
            | Self::Unenforceable => true,
            Self::PlanMode
            | Self::SessionEnded
            | Self::ProfileChanged
            | Self::Replaced
            | Self::ConnectionFailed => false,
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Capture => "capture",
            Self::Control => "control",
            Self::Shell => "shell",
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mine => f.write_str("this computer"),
            Self::Private => f.write_str("a private desktop"),
            Self::Sandbox(endpoint) => write!(f, "the sandbox at {endpoint}"),
            Self::ConfinedDesktop(confinement) => write!(f, "a private desktop ({confinement})"),
            Self::ConfinedShell(confinement) => write!(f, "this computer ({confinement})"),
            Self::Browser { profile, confinement } => {
                f.write_str("a browser of its own")?;
                profile.iter().try_for_each(|name| write!(f, " with the profile {name}"))?;
                confinement.iter().try_for_each(|confinement| write!(f, " ({confinement})"))
            }
        }
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "confined, with {} network", if self.network { "the" } else { "no" })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Command => "the person, by confirming a command",
            Self::Prompt => "the person, at a prompt",
            Self::Default => "the person's saved default",
            Self::Resumed => "the person's saved choice for this session",
            Self::UnattendedSetting => "the setting computer.unattended",
            Self::SandboxSetting => "the setting shell.mode",
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Person => "the person turned it off",
            Self::KillSwitch => "the kill switch was used",
            Self::Uncertain => "a call's outcome is uncertain",
            Self::ModelStop => "the model gave it up",
            Self::Expired => "its time ran out",
            Self::PlanMode => "plan mode changed",
            Self::SaveFailed => "the grant could not be saved",
            Self::Unenforceable => "this version of agent cannot keep to the saved terms",
            Self::SessionEnded => "the session ended",
            Self::ProfileChanged => "the profile changed",
            Self::Replaced => "a new grant replaced it",
            Self::ConnectionFailed => "the connection failed",
        })
    }
}
