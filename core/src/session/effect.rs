//! What a session tells the runtime to do.

use super::{AskerId, Prompt, Update};
use crate::backend::OwnTool;
use crate::computer::Action;
use crate::conversation::Request;
use crate::gate::Permit;
use crate::live::Watched;
use crate::rules::Sites;
use crate::workspace::Tool;
use crate::{CallError, Finished, Place, Record, Seq, SessionId, Terms, ToolSpec};
use std::path::PathBuf;
use std::time::Duration;

pub enum Effect {
    Show(Update),
    /// Take the prompt lock, then show it.
    OpenPrompt(Prompt),
    ClosePrompt,
    /// Answered with `Cause::Found`. One runs at a time.
    Errand(Errand),
    ListSessions,

    /// Make this session the open one, listen on its socket, and show its records.
    Enter {
        id: SessionId,
        records: Vec<Record>,
    },
    /// Let go of the session that was found, since it will not be entered.
    ReleaseFound,
    /// Whether the kill switch's revocations reached the log.
    KillRecorded(bool),

    /// Answered with `Cause::Connected`. The connection stops by itself after `lasts`.
    Connect {
        grant: Seq,
        terms: Terms,
        lasts: Option<Duration>,
    },
    /// Stop what runs there. Answered with `Cause::Closed`.
    Disconnect,
    OpenWorkspace {
        granted: bool,
    },
    /// Stop what runs there. Answered with `Cause::Closed` if it was `granted`.
    CloseWorkspace,
    /// Answered with `Cause::Closed`.
    EndPrivateDesktop,
    /// Thaw it for the person alone.
    Lend(Place),
    /// Freeze it again. Answered with `Cause::Closed`.
    EndLending,
    /// Serve the page that shows a place. None ends it, and voids its address.
    Watch(Option<Watched>),
    /// Give the person that page's address.
    AnnounceWatch,
    KeepToSites(Sites),
    /// The person has driven the place since every frame.
    OutdateFrames,
    /// The next tree of each window must be whole.
    ForgetBaselines,
    /// Another session may drive the desktop.
    ReleaseDesktop,

    /// Answered with `Cause::Finished`. One runs at a time. No result may show the `secrets`.
    Run {
        permit: Permit,
        work: Work,
        secrets: Vec<String>,
    },
    /// Answers `Cause::Step`.
    AdmitStep(Result<Permit, CallError>),
    /// Answers the `Cause::Plea` of this call.
    AnswerPlea(Seq, Result<(), CallError>),
    StopCall,
    Respond(AskerId, OutsideResponse),

    /// Later requests go to the model that is configured now.
    BeginTurn,
    Request {
        id: u64,
        request: Request,
    },
    AbortRequest,

    /// Answered with `Cause::Installed`.
    Install,
    CancelInstall,
    /// Try Cua Driver's handshake on the person's desktop, and tell them how it went.
    CheckDriver,
}

/// Slow work that a command needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    /// Whether a backend is ready, if the settings let calls ask for one.
    Probe,
    /// As `Probe`, and what the dashboard says of this place.
    Inspect(Place),
    UseModel(String),
    ListModels,
    ReadInstructions,
    /// None is the top-level settings.
    LoadProfile(Option<String>),
    ChooseBackend(Place),
    FindDriver,
    /// Lock and read the session with this prefix, or else a new one.
    FindSession(Option<String>),
    /// The open windows of the private desktop in which text was entered.
    FindEnteredText,
    SaveFlow(PathBuf, crate::flow::Turns),
    /// For the person, or for another program.
    LoadFlow(crate::flow::FlowRequest, Option<super::Outsider>),
    /// What was done after the run of a flow that began with this event.
    ReadRepair(Seq),
    /// Only if the file still has the old flow.
    KeepRepair {
        file: PathBuf,
        old: Box<crate::flow::Flow>,
        new: Box<crate::flow::Flow>,
    },
}

#[derive(Clone, Debug)]
pub enum Work {
    Computer(Action),
    /// Every tool of the backend, denied ones too.
    Catalogue,
    Workspace(Tool),
}

/// What another program is told.
#[derive(Debug)]
pub enum OutsideResponse {
    Spec(ToolSpec),
    Tools {
        actions: Vec<OwnTool>,
        own: Vec<OwnTool>,
    },
    Answer(Finished),
    /// The gate refused a question that is not a call.
    Refused(String),
    Failed(String),
}
