//! Why a file tool failed, in the same words wherever the file is.

use crate::text::one_line;
use crate::{CallError, ErrorCode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    NotFound,
    NoParent,
    Exists,
    IsDirectory,
    NotDirectory,
    /// By the system.
    Denied,
    /// By our own rules, with the rule.
    Forbidden(String),
    /// The file is not what the tool can work on, with the cause and the next step.
    Unsuitable(String),
    /// Any other failure, in the system's words.
    System(String),
    /// It is not about the file.
    Call(CallError),
}

impl Fault {
    pub fn at(self, path: &str) -> CallError {
        use ErrorCode::*;
        let (code, cause) = match self {
            Self::NotFound => (InvalidArgument, "it does not exist; list its directory".into()),
            Self::NoParent => {
                (InvalidArgument, "its directory does not exist; use create_file".into())
            }
            Self::Exists => {
                (InvalidArgument, "it exists already; use write_file or edit_file".into())
            }
            Self::IsDirectory => (InvalidArgument, "it is a directory; name a file".into()),
            Self::NotDirectory => {
                (InvalidArgument, "a file is where a directory should be; check the path".into())
            }
            Self::Denied => {
                (PermissionDenied, "the system denied access; check its permissions".into())
            }
            Self::Forbidden(rule) => (NotAuthorized, format!("{rule}; do not try another way")),
            Self::Unsuitable(cause) => (InvalidArgument, cause),
            Self::System(cause) => {
                (Internal, format!("{}; fix that and try again", one_line(&cause, 300)))
            }
            Self::Call(error) => return error,
        };
        code.because(format!("{}: {cause}", one_line(path, 300)))
    }
}

impl From<CallError> for Fault {
    fn from(error: CallError) -> Self {
        Self::Call(error)
    }
}
