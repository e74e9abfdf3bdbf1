//! The errors that a call answers with.

use crate::facts::ErrorFacts;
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

/// What the caller should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    Reobserve,
    Retry,
    Never,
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

    pub fn retry(&self) -> Retry {
        use ErrorCode::*;
        match self.code {
            _ if self.sent && self.unanswered => Retry::Never,
            PermissionDenied | NotAuthorized | ControllerBusy | ControlStopped | ScreenLocked
            | VersionMismatch => Retry::Never,
            AppNotFound
            | AmbiguousApp
            | ElementUnavailable
            | StaleState
            | NotSettable
            | NotSelectable
            | ActionUnavailable
            | StructuredStateUnavailable => Retry::Reobserve,
            _ if self.sent => Retry::Reobserve,
            InvalidApp | InvalidArgument | LaunchFailed | ForegroundRequired
            | HelperUnavailable | Timeout | Internal => Retry::Retry,
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Retry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ErrorFacts::from(self).fmt(f)
    }
}

impl std::error::Error for CallError {}
