//! Every decision, with no I/O, clock or async.
//!
//! State is a fold over [`Record`]s. A live session decides which [`Entry`]s to write, commits
//! them and applies the resulting records; a replay only applies.

pub mod backend;
pub mod computer;
pub mod consent;
pub mod conversation;
pub mod facts;
pub mod flow;
pub mod gate;
pub mod live;
pub mod redact;
pub mod rules;
pub mod session;
pub mod text;
pub mod workspace;

mod call;
mod detail;
mod error;
mod event;
mod grant;
mod ids;
mod projection;

pub use call::{Call, Caller, Class, Finished, Outcome, Png, ToolSpec};
pub use detail::{
    CallRequest, CallResult, CallTarget, Content, Detail, ImageRef, Mark, Reply, ToolCall,
};
pub use error::{CallError, ErrorCode, Retry};
pub use event::{
    Approval, Chain, Entry, Event, Install, InstallOutcome, InstructionsIn, Record, Surface,
    TurnEnd, Usage,
};
pub use grant::{
    AskBefore, Confinement, Ends, Grant, Lifetime, Place, Reason, Scope, Source, Terms,
};
pub use ids::{Hash, Seq, SessionId, Time};
pub use projection::{Machine, SavedChoice, SessionSummary, Version};
