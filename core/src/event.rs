//! What the log holds.
//!
//! An [`Event`] says who allowed what and which kind of thing happened, and is kept for good. What
//! was said, typed or seen goes into its [`Detail`], which can be forgotten. Events are stored by
//! position: only ever append variants, and never change one.

use crate::{
    Caller, Class, Content, Detail, Ends, ErrorCode, Grant, Hash, Outcome, Place, Reason, Scope,
    Seq, SessionId, Source, Time,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    SessionCreated {
        surface: Surface,
    },
    /// A process took the session up. Nothing that an earlier process held is live any more.
    SessionOpened {
        surface: Surface,
    },
    SessionForgotten,
    /// `/computer on` was confirmed. A narrowed grant leaves the default as it was.
    SwitchedOn {
        default: Option<Place>,
    },
    /// The default is off, and no setting answers a prompt until the next `SwitchedOn`.
    SwitchedOff,
    /// As `SwitchedOff`, and every earlier grant of every session is dead.
    KillSwitch,
    InstallStarted {
        what: Install,
    },
    Installed {
        what: Install,
        outcome: InstallOutcome,
    },
    PluginRemoved {
        name: String,
    },

    /// A new session took the default as its saved choice, at a time when that could not apply.
    DefaultTaken {
        place: Place,
    },
    Granted(Grant),
    /// The person answered a call's prompt with Cancel.
    Declined {
        scope: Scope,
    },
    /// Also ends sharing. Its detail, if any, is the text that explains it.
    Revoked {
        ends: Ends,
        reason: Reason,
    },
    Shared {
        source: Source,
    },
    PlanMode {
        on: bool,
    },

    /// Detail: the text.
    UserMessage,
    /// The runtime told the model the live state. Detail: the text.
    Notice,
    /// Detail: the tools' descriptions and schemas.
    ToolsChanged {
        names: Vec<String>,
    },
    /// Later requests leave out the images and the messages of earlier events.
    HistoryTrimmed {
        images_before: Seq,
        messages_before: Seq,
    },
    /// Detail: the reply.
    ModelReplied {
        provider: String,
        model: String,
        usage: Usage,
    },
    /// Detail: for a failure, its cause and the next step.
    TurnEnded {
        how: TurnEnd,
    },

    /// Committed before anything is sent. Detail: the request.
    CallStarted {
        caller: Caller,
        tool: String,
        action: Option<String>,
        class: Class,
        /// The event that allows it. Calls that need no consent have none.
        grant: Option<Seq>,
        /// The call that this one is a step of.
        step_of: Option<Seq>,
    },
    /// Detail: the result.
    CallFinished {
        call: Seq,
        outcome: Outcome,
    },
    /// Nothing was sent. Detail: the request and the answer that it got.
    CallRefused {
        caller: Caller,
        tool: String,
        action: Option<String>,
        code: ErrorCode,
        step_of: Option<Seq>,
    },

    /// A place that belongs to the session was ended, with whatever ran there.
    PlaceClosed {
        place: Place,
    },
    /// A running call's target was judged, before anything was sent. Detail: the target.
    CallAimed {
        call: Seq,
        /// The `Approved` event that lets it go on, of this call or an earlier one.
        approval: Option<Seq>,
    },
    /// The person said yes to a call. Detail: the target.
    Approved {
        call: Seq,
        lasts: Approval,
    },
    /// The person said no to a call. Detail: the target.
    CallDeclined {
        call: Seq,
    },
    /// No earlier approval holds any more.
    ApprovalsForgotten,
    /// The person added a site to a grant's terms.
    SiteAdded {
        grant: Seq,
        site: String,
    },
    /// The person drives the place, and nothing is captured or sent for any caller.
    TakenOver {
        place: Place,
    },
    GivenBack,
    /// A call asks the person to do a step. Detail: the reason.
    HandoverBegan {
        call: Seq,
    },
    HandoverEnded {
        call: Seq,
        /// False if the person declined.
        done: bool,
    },
    /// A call entered a configured secret, whose value is never stored.
    SecretUsed {
        call: Seq,
        name: String,
    },
    /// Detail: the text of that folder's `AGENTS.md`.
    InstructionsRead {
        from: InstructionsIn,
    },
    /// Detail: the model's summary of the messages before that event.
    HistorySummarised {
        messages_before: Seq,
        usage: Usage,
    },
    /// Detail: the flow's file.
    FlowStarted {
        caller: Caller,
    },
    /// A flow begins again with a row of parameters, counted from 1. Detail: their values.
    FlowRowStarted {
        flow: Seq,
        row: u64,
    },
    /// Detail: for a failure, the step and the cause.
    FlowEnded {
        flow: Seq,
        how: TurnEnd,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Once,
    /// For the same action on the same target, until the grant ends.
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstructionsIn {
    Home,
    Workspace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    Tui,
    Run,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Install {
    /// With the address of its installer.
    CuaDriver {
        source: String,
    },
    Plugin {
        name: String,
        hash: Hash,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstallOutcome {
    Succeeded,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnEnd {
    Completed,
    Cancelled,
    Failed,
}

/// Tokens of one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input: u64,
    /// The part of `input` that came from the provider's cache.
    pub cached: u64,
    pub output: u64,
}

/// The hash chain that an event extends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chain {
    Machine,
    Session,
}

/// An event that has been decided and is not yet committed.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub event: Event,
    pub detail: Option<Detail>,
}

/// A committed event.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub seq: Seq,
    pub time: Time,
    /// The session that it happened in or is about, whichever chain it is on.
    pub session: Option<SessionId>,
    pub event: Event,
    pub content: Content,
}

impl Event {
    pub fn chain(&self) -> Chain {
        match self {
            Self::SessionCreated { .. }
            | Self::SessionForgotten
            | Self::SwitchedOn { .. }
            | Self::SwitchedOff
            | Self::KillSwitch
            | Self::InstallStarted { .. }
            | Self::Installed { .. }
            | Self::PluginRemoved { .. } => Chain::Machine,
            Self::SessionOpened { .. }
            | Self::DefaultTaken { .. }
            | Self::Granted(_)
            | Self::Declined { .. }
            | Self::Revoked { .. }
            | Self::Shared { .. }
            | Self::PlanMode { .. }
            | Self::UserMessage
            | Self::Notice
            | Self::ToolsChanged { .. }
            | Self::HistoryTrimmed { .. }
            | Self::ModelReplied { .. }
            | Self::TurnEnded { .. }
            | Self::CallStarted { .. }
            | Self::CallFinished { .. }
            | Self::CallRefused { .. }
            | Self::PlaceClosed { .. }
            | Self::CallAimed { .. }
            | Self::Approved { .. }
            | Self::CallDeclined { .. }
            | Self::ApprovalsForgotten
            | Self::SiteAdded { .. }
            | Self::TakenOver { .. }
            | Self::GivenBack
            | Self::HandoverBegan { .. }
            | Self::HandoverEnded { .. }
            | Self::SecretUsed { .. }
            | Self::InstructionsRead { .. }
            | Self::HistorySummarised { .. }
            | Self::FlowStarted { .. }
            | Self::FlowRowStarted { .. }
            | Self::FlowEnded { .. } => Chain::Session,
        }
    }

    pub fn with(self, detail: Detail) -> Entry {
        Entry { event: self, detail: Some(detail) }
    }
}

impl From<Event> for Entry {
    fn from(event: Event) -> Self {
        Self { event, detail: None }
    }
}

impl Entry {
    /// The record that this entry is once it has its place in the log.
    pub fn at(self, seq: Seq, time: Time, session: Option<SessionId>) -> Record {
        let content = self.detail.map_or(Content::None, Content::Present);
        Record { seq, time, session, event: self.event, content }
    }
}

impl Record {
    pub fn detail(&self) -> Option<&Detail> {
        match &self.content {
            Content::Present(detail) => Some(detail),
            Content::None | Content::Forgotten | Content::Damaged => None,
        }
    }
}
