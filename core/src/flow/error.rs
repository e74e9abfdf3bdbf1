//! Why a flow cannot be read or saved, and why a running one stops.

use super::table::TableError;
use super::{MAX_BYTES, MAX_NAME, MAX_PARAMETERS, MAX_STEPS, NEWEST_VERSION};
use crate::CallError;
use crate::computer::{Match, quoted};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlowError {
    TooLarge,
    NotUtf8,
    Empty,
    /// With the JSON parser's words.
    Malformed(String),
    UnknownVersion,
    StepCount(usize),
    Step {
        number: usize,
        fault: StepFault,
    },
    ContentLost,
    NothingToRepeat,
    /// With how many there are.
    NoSuchTurn(usize),
    BadParameters,
    UnknownParameter(String),
    GivenTwice(String),
    NoValue {
        name: String,
        about: String,
    },
    NothingForColumns,
    Table(TableError),
    /// With how many the table has, if there is one.
    NoSuchRow(Option<usize>),
    Row(usize, Box<FlowError>),
    NeedsHandover,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepFault {
    NoObject,
    BadName(&'static str),
    NoString(&'static str),
    NoApp,
    TakesNoSecret,
    SecretBeside(&'static str),
    NotByMatch,
    BadCheck,
    Unclosed,
    Undeclared(String),
    EmptyValue(String),
    WouldPressKeys(String),
    /// It would not do as a step of a batch either, in the tool's words.
    Arguments(String),
}

pub(super) enum Halt {
    CallFailed(CallError),
    DialogMissing(String),
    TargetMissing(Match),
    WaitRanOut,
    UnexpectedDialog,
    StillBusy,
    NoFrame,
    NothingChanged,
    CheckFailed(String),
    SecretNotGiven(String),
}

impl fmt::Display for FlowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "a flow has at most {MAX_BYTES} bytes; split it"),
            Self::NotUtf8 => f.write_str("the file is not UTF-8; save it in that encoding"),
            Self::Empty => f.write_str("the file is empty; `/flow save FILE` writes a flow"),
            Self::Malformed(cause) => {
                write!(f, "{cause}; a flow is plain JSON, with no comments or code fence")
            }
            Self::UnknownVersion => write!(
                f,
                "this agent reads only flows up to version {NEWEST_VERSION}; upgrade it or save the flow again"
            ),
            Self::StepCount(count) => write!(f, "a flow has 1 to {MAX_STEPS} steps, not {count}"),
            Self::Step { number, fault } => write!(f, "step {number}: {fault}"),
            Self::NoSuchTurn(0) => {
                f.write_str("no message was sent to a model in this session; leave out --turn")
            }
            Self::NoSuchTurn(last) => write!(f, "the session's last turn is {last}; name one up to that"),
            Self::BadParameters => write!(
                f,
                "`parameters` needs \"version\": 2, and holds up to {MAX_PARAMETERS} names of \
                 letters and digits, each with a description"
            ),
            Self::UnknownParameter(name) => {
                write!(f, "it has no parameter {}; see its `parameters`", quoted(name, 80))
            }
            Self::GivenTwice(name) => {
                write!(f, "{} is given twice; give it once", quoted(name, 80))
            }
            Self::NoValue { name, about } => {
                write!(
                    f,
                    "it needs {name} ({}); add {name}=VALUE, or --each FILE.csv",
                    quoted(about, 200)
                )
            }
            Self::NothingForColumns => f.write_str(
                "it has no parameter for a table to fill; write {{name}} in a step, and declare it \
                 in `parameters`",
            ),
            Self::Table(error) => error.fmt(f),
            Self::NoSuchRow(None) => f.write_str("--from needs --each"),
            Self::NoSuchRow(Some(rows)) => write!(f, "--from takes a row from 1 to {rows}"),
            Self::Row(row, error) => write!(f, "row {row}, {error}"),
            Self::NeedsHandover => f.write_str(
                "one of the steps cannot be repeated, and a flow of version 1 cannot hand it to you",
            ),
            Self::ContentLost => {
                f.write_str("the session's content is forgotten or damaged; do the task again")
            }
            Self::NothingToRepeat => f.write_str(
                "the session has no desktop step that a flow can repeat; do the task with \
                 elements and keys, not points, and save it then",
            ),
        }
    }
}

impl std::error::Error for FlowError {}

impl StepFault {
    pub(super) fn arguments(error: CallError) -> Self {
        Self::Arguments(error.message)
    }
}

impl fmt::Display for StepFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoObject => f.write_str("a step must be an object with an \"action\""),
            Self::BadName(name) => {
                write!(f, "`{name}` must be at most {MAX_NAME} characters, with no NUL")
            }
            Self::NoString(name) => write!(f, "`{name}` must be a string"),
            Self::NoApp => f.write_str("`app` is missing; add it"),
            Self::TakesNoSecret => f.write_str("only type, paste and set_value take `secret`"),
            Self::SecretBeside(field) => write!(f, "give `secret` or `{field}`, not both"),
            Self::NotByMatch => {
                f.write_str("a flow finds its targets by `match`, not by index or point")
            }
            Self::BadCheck => {
                f.write_str("`check` must be \"changed\", or a match or text as in `until`")
            }
            Self::Unclosed => {
                f.write_str("a {{ is not closed; write {{{{ for the two braces themselves")
            }
            Self::Undeclared(name) => {
                write!(f, "{} is not in `parameters`; declare it there", quoted(name, 80))
            }
            Self::EmptyValue(name) => write!(f, "{name} is empty, and this step needs a value"),
            Self::WouldPressKeys(name) => write!(
                f,
                "{name} has a tab or a line break, which `type` would press as a key; take it out, \
                 or use set_value"
            ),
            Self::Arguments(cause) => f.write_str(cause),
        }
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Its advice is for a model.
            Self::CallFailed(CallError {
                code: code @ crate::ErrorCode::ControlStopped,
                sent: false,
                ..
            }) => {
                write!(f, "{code}: it was cancelled, or access ended")
            }
            Self::CallFailed(error) => write!(f, "{}: {}", error.code, error.message),
            Self::DialogMissing(title) => {
                write!(f, "the dialog {} did not show", quoted(title, 80))
            }
            Self::TargetMissing(target) => write!(f, "its target {target} is missing"),
            Self::WaitRanOut => f.write_str("what it waits for did not happen in time"),
            Self::UnexpectedDialog => f.write_str(
                "a dialog that the flow does not expect is in front; close it, or name it in the \
                 step's `dialog`",
            ),
            Self::StillBusy => f.write_str(
                "it was sent, and the app is still at work on it; add a `wait` for its result",
            ),
            Self::NothingChanged => f.write_str("it was sent, and changed nothing"),
            Self::CheckFailed(check) => {
                write!(f, "it was sent, and its check {check} does not hold")
            }
            Self::NoFrame => f.write_str("its app could not be observed"),
            Self::SecretNotGiven(label) => write!(f, "{label} was not given"),
        }
    }
}
