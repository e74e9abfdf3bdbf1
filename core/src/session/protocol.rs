//! What a front end and a session say to each other.

use crate::consent::Consent;
use crate::{AskBefore, ImageRef, Place, Record, Seq, SessionId, SessionSummary};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// How a session starts.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A session's id, or a unique prefix of it.
    pub resume: Option<String>,
    pub plan: bool,
    pub no_tools: bool,
    pub profile: Option<String>,
    pub model: Option<String>,
    pub share: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// A message for the model. During a turn it waits for that turn to end.
    Say(String),
    /// Ends the turn or the flow, and drops waiting messages.
    Cancel,
    Answer {
        prompt: u64,
        answer: Answer,
    },
    On(OnRequest),
    Off,
    /// Ends the private desktop.
    Close,
    Setup,
    Share,
    Watch,
    TakeOver,
    GiveBack,
    /// Adds a site to the live grant.
    AllowSite(String),
    ListRules,
    ForgetAnswers,
    /// Looks again at what is installed and ready, for the dashboard.
    Refresh,
    Plan(bool),
    New,
    ListSessions,
    Resume(String),
    Model(String),
    ListModels,
    /// None is the top-level settings.
    Profile(Option<String>),
    SaveFlow(PathBuf, crate::flow::Turns),
    RunFlow(crate::flow::FlowRequest),
    /// Asks the model to finish the step at which a flow stopped.
    RepairFlow,
    KeepRepair,
    /// Goes on after that step.
    ContinueFlow,
    /// Answered with `MayQuit`, unless the person would rather keep what quitting would lose.
    AskToQuit,
    Quit,
}

impl Op {
    /// Whether what it does may rest on another process's choice, so that the log is read first.
    pub fn needs_news(&self) -> bool {
        matches!(self, Self::On(_) | Self::Share | Self::Setup | Self::Refresh)
    }
}

/// The arguments of `/computer on`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OnRequest {
    /// None leaves it to the settings.
    pub place: Option<Place>,
    pub apps: Vec<String>,
    pub sites: Vec<String>,
    pub ask: AskBefore,
    pub duration: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Cancel,
    Confirm,
    /// Confirms it, and the like of it until the grant ends.
    ForSession,
    /// Confirms a prompt that asks for a secret.
    Secret(String),
}

/// Reads a stored PNG of the session.
pub type ImageReader = Arc<dyn Fn(&ImageRef) -> Option<Vec<u8>> + Send + Sync>;

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most updates are records")]
pub enum Update {
    /// The transcript starts afresh, from everything that the session has recorded so far.
    Opened {
        session: SessionId,
        records: Vec<Record>,
        images: ImageReader,
    },
    Recorded(Record),
    /// More of the reply that is streaming. The next `ModelReplied` or `TurnEnded` replaces it.
    Delta(String),
    /// The request is being tried again, for this reason. Drop what has streamed.
    Retrying(String),
    /// More output of the command that this `call_started` began.
    Output {
        call: Seq,
        text: String,
    },
    Status(Box<Status>),
    /// The prompt to show. None withdraws it.
    Prompt(Option<Prompt>),
    /// Answers `ListSessions`: newest first, each with its first message. A longer list follows
    /// one that is not complete.
    Sessions {
        sessions: Vec<(SessionSummary, Option<String>)>,
        complete: bool,
    },
    Info(String),
    Warning(String),
    /// The driver is installed. An idle front end sends `Setup` again to go on to desktop access;
    /// a busy one tells the person to.
    SetupInstalled,
    MayQuit,
    /// Answers `Quit`, once everything is cleaned up.
    Exited,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompt {
    pub id: u64,
    pub title: String,
    /// Paragraphs, all of which must be on the screen before it can be confirmed.
    pub text: Vec<String>,
    /// The label of the button that is not Cancel.
    pub confirm: String,
    /// It asks for a secret, which is not shown as it is typed.
    pub secret: bool,
    /// It has a third button, for [`Answer::ForSession`].
    pub may_last: bool,
    pub picture: Option<ImageRef>,
}

/// Everything that the footer and the dashboard show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub consent: Consent,
    pub connection: Connection,
    pub private_desktop: Option<PrivateDesktopStatus>,
    /// One sentence on what desktop access there is, or why there is none.
    pub access: String,
    /// Where new sessions start with access.
    pub default: Option<Place>,
    /// A turn or a flow is running.
    pub busy: bool,
    pub model: Option<String>,
    pub profile: Option<String>,
    pub profiles: Vec<String>,
    /// `none`, `local` or `sandbox`.
    pub shell_mode: &'static str,
    /// The workspace and, for a sandbox, its endpoint.
    pub shell_place: String,
    /// The latest that the browser was kept from, under this grant.
    pub blocked_sites: Vec<String>,
    /// Labels and values: the backend, its mechanism, the driver, what is missing.
    pub backend: Vec<(&'static str, String)>,
}

/// What belongs to the session, and outlasts each grant: a private desktop, or a browser.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PrivateDesktopStatus {
    /// The private desktop, the browser, or both. Never empty.
    pub places: Vec<Place>,
    /// The names of its apps that are frozen. None while all of it runs.
    pub frozen: Option<Vec<String>>,
}

impl PrivateDesktopStatus {
    pub fn name(&self) -> &'static str {
        if self.places.iter().any(Place::is_a_private_desktop) {
            "the private desktop"
        } else {
            "the browser"
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Connection {
    #[default]
    Off,
    Installing,
    Connecting,
    On,
    /// Access has ended and clean-up has not.
    Closing,
}
