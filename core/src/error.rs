//! The errors that a call answers with.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Stored by position: only ever append variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    /// The operating system refused.
    PermissionDenied,
    /// The gate refused.
    NotAuthorized,
    AppNotFound,
    AmbiguousApp,
    LaunchFailed,
    InvalidApp,
    InvalidArgument,
    ElementUnavailable,
    StaleState,
    NotSettable,
    NotSelectable,
    ActionUnavailable,
    ForegroundRequired,
    ControllerBusy,
    ControlStopped,
    ScreenLocked,
    HelperUnavailable,
    VersionMismatch,
    Timeout,
    StructuredStateUnavailable,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallError {
    pub code: ErrorCode,
    /// The cause and the next step.
    pub message: String,
    /// Input may have arrived.
    pub sent: bool,
    /// The call was cancelled, timed out or lost its reply.
    pub unanswered: bool,
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> CallError {
        CallError { code: self, message: message.into(), sent: false, unanswered: false }
    }
}

impl CallError {
    pub fn unanswered(self) -> Self {
        Self { unanswered: true, ..self }
    }

    /// What the caller should do next: `reobserve`, `retry` or `never`.
    pub fn retry(&self) -> &'static str {
        use ErrorCode::*;
        match self.code {
            _ if self.sent && self.unanswered => "never",
            PermissionDenied | NotAuthorized | ControllerBusy | ControlStopped | ScreenLocked
            | VersionMismatch => "never",
            AppNotFound
            | AmbiguousApp
            | ElementUnavailable
            | StaleState
            | NotSettable
            | NotSelectable
            | ActionUnavailable
            | StructuredStateUnavailable => "reobserve",
            _ if self.sent => "reobserve",
            InvalidApp | InvalidArgument | LaunchFailed | ForegroundRequired
            | HelperUnavailable | Timeout | Internal => "retry",
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, message, sent, .. } = self;
        write!(f, "error code={code} action_sent={sent} retry={}: {message}", self.retry())
    }
}

impl std::error::Error for CallError {}
