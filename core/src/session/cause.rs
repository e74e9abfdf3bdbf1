//! What the runtime tells a session.

use super::{Config, Op};
use crate::backend::{Features, OwnTool};
use crate::conversation::Overflow;
use crate::flow::{Flow, FlowRequest, Plan};
use crate::rules::Deed;
use crate::{
    CallError, Class, Finished, ImageRef, Install, InstallOutcome, Machine, Place, Record, Reply,
    Seq, SessionId, Time, Usage,
};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::time::Duration;

/// Two clocks, since the one on the wall can be set back and the other stops in sleep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Now {
    pub wall: Time,
    pub uptime: Duration,
}

/// Something that went wrong outside the session: its cause and the next step, for the person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(String);

#[derive(Debug)]
pub enum Cause {
    Op(Op),
    KillSwitch,
    /// The time that `next_wake` asked for has passed.
    Time,
    News(News),
    Found(Findings),
    /// The session's socket could not be opened.
    NotListening(Problem),
    PromptFailed {
        prompt: u64,
        problem: Problem,
    },

    Asked {
        asker: Outsider,
        question: Question,
    },
    AskerLeft(AskerId),

    Connected {
        grant: Seq,
        result: Result<Features, CallError>,
    },
    /// The clean-up of a connection under a grant, or of the private desktop, has ended.
    Closed,
    /// The apps of the private desktop that are frozen now. None while all of it runs.
    Frozen(Option<Vec<String>>),
    PrivateDesktopLost(Problem),
    /// A call has started the session's browser on the person's desktop.
    BrowserStarted,
    SiteBlocked(String),

    /// A running call wants to take a step.
    Step {
        of: Seq,
        action: String,
        class: Class,
        arguments: String,
    },
    /// Answered with `Effect::AnswerPlea`, unless the call ends first.
    Plea(Seq, Plea),
    Finished {
        call: Seq,
        finished: Finished,
        own_tools: Vec<OwnTool>,
    },

    Streamed {
        request: u64,
        text: String,
    },
    /// The request is being sent again, and what has streamed is void.
    Retrying {
        request: u64,
        why: String,
    },
    Replied {
        request: u64,
        reply: Reply,
        usage: Usage,
        warning: Option<String>,
    },
    RequestFailed {
        request: u64,
        problem: Problem,
        overflow: Option<Overflow>,
    },

    Installed {
        outcome: InstallOutcome,
        why: Option<String>,
    },
}

/// What a running call needs before it goes on.
#[derive(Debug)]
pub enum Plea {
    Approval(Box<Aimed>),
    /// That the person does this step.
    Handover(String),
    /// That the record has the use of this secret.
    Secret(String),
}

/// A deed between aiming and sending.
#[derive(Debug)]
pub struct Aimed {
    pub deed: Deed,
    /// The rule or the setting that wants the person's word.
    pub why: String,
    pub picture: Option<ImageRef>,
}

/// What became of a [`Decision`](super::Decision).
#[derive(Debug)]
pub enum Commit {
    Saved(Vec<Record>),
    /// The log had changed, so nothing was written.
    Stale(News),
    /// The entries may be in the log all the same.
    Failed(Problem),
}

/// What the log holds beyond a session's [`Version`](crate::Version).
#[derive(Clone, Debug, Default)]
pub struct News {
    pub records: Vec<Record>,
    pub machine: Machine,
}

/// A session whose lock this process holds.
#[derive(Debug)]
pub struct Opening {
    pub id: SessionId,
    pub resumed: bool,
    /// None if the log has not been read.
    pub news: Option<News>,
}

/// The text of an `AGENTS.md`, or why it is not used.
pub type InstructionsFile = (crate::InstructionsIn, Result<String, Problem>);

/// The result of the [`Errand`](super::Errand) of the same name.
#[derive(Debug)]
pub enum Findings {
    Probe(Box<Config>),
    /// With labels and values for the dashboard.
    Inspect(Box<Config>, Vec<(&'static str, String)>),
    UseModel(Box<Config>),
    ListModels(Result<Vec<String>, Problem>),
    ReadInstructions(Vec<InstructionsFile>),
    LoadProfile(Result<Profile, Problem>),
    ChooseBackend(Place, Result<ReadyBackend, Problem>),
    FindDriver(DriverSearch),
    FindSession(Result<Opening, Problem>),
    /// The windows, as the person knows them.
    FindEnteredText(Vec<String>),
    SaveFlow {
        file: String,
        flow: Result<Flow, Problem>,
    },
    LoadFlow {
        file: String,
        plan: Result<Plan, Problem>,
        asker: Option<Outsider>,
    },
    ReadRepair(Seq, Result<Flow, Problem>),
}

#[derive(Debug)]
pub struct Profile {
    pub config: Box<Config>,
    pub changes_backend: bool,
    pub changes_shell: bool,
}

#[derive(Debug)]
pub struct ReadyBackend {
    pub name: String,
    pub features: Features,
    pub desktop_warning: Option<String>,
}

#[derive(Debug)]
pub enum DriverSearch {
    Found {
        path: String,
    },
    /// With the paragraphs that say what installing it means.
    Missing {
        install: Install,
        explanation: Vec<String>,
    },
}

/// Names one question of another program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AskerId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outsider {
    pub id: AskerId,
    pub name: String,
    /// Tells two programs of the same name apart.
    pub connection: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Spec,
    Tools,
    /// With the arguments of the `computer` tool, in JSON.
    Call(String),
    /// Its paths are whole ones.
    Flow(FlowRequest),
}

impl Problem {
    pub fn new(error: impl fmt::Display) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Problem {}
