//! Why a file tool failed, in the same words wherever the file is.

use super::MAX_FILE_BYTES;
use crate::text::one_line;
use crate::{CallError, ErrorCode};
use std::fmt;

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

/// Why a file's bytes cannot be read or edited as was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfit {
    NotText,
    EndsBefore { offset: u64 },
    NothingToReplace,
    NoMatch,
    OnlyAlike { line: usize, text: String },
    NoChange,
    WouldBeTooLong,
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

impl From<Unfit> for Fault {
    fn from(unfit: Unfit) -> Self {
        Self::Unsuitable(unfit.to_string())
    }
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotText => f.write_str("it is binary, or UTF-16; the file tools take UTF-8 text"),
            Self::EndsBefore { offset } => {
                write!(f, "it ends before offset {offset}; read from an earlier one")
            }
            Self::NothingToReplace => {
                f.write_str("`old_text` is empty; give the text to replace, or use write_file")
            }
            Self::NoMatch => {
                f.write_str("`old_text` is not in it; read the file and copy the text exactly")
            }
            Self::OnlyAlike { line, text } => write!(
                f,
                "`old_text` is not in it; the text from line {line} differs only in blanks, quotes \
                 or accents, so copy that exactly: {text}"
            ),
            Self::NoChange => {
                f.write_str("`new_text` is the same as `old_text`; nothing was written")
            }
            Self::WouldBeTooLong => {
                write!(f, "the edit would make it over {MAX_FILE_BYTES} bytes long")
            }
        }
    }
}

impl std::error::Error for Unfit {}
