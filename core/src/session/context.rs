//! All that a part of the session sees of the rest, and how it speaks to them.

use super::granting::Motive;
use super::job::Job;
use super::journal::Journal;
use super::lifecycle::ClosingCommand;
use super::prompts::Purpose;
use super::{Config, Effect, Errand, News, Now, Opening, Outsider, Prompt, Update};
use crate::backend::OwnTool;
use crate::conversation::Conversation;
use crate::gate::{Gate, Ledger};
use crate::{CallError, Caller, Class, Ends, Entry, ErrorCode, Finished, SessionId, Time};
use std::fmt::Display;

pub struct SessionView<'a> {
    pub now: Now,
    pub id: SessionId,
    pub config: &'a Config,
    pub gate: &'a Gate,
    pub ledger: &'a Ledger,
    /// Only what is saved.
    pub conversation: &'a Conversation,
    /// The latest time in the log since the person last confirmed `/computer on`.
    pub latest: Time,
    /// Facts are about to be committed.
    pub saving: bool,
    /// Facts are not in the log. Unless they are about to be, a commit has failed.
    pub unsaved: bool,
    pub is: Activity,
}

/// What the parts are doing.
#[derive(Clone, Copy)]
pub struct Activity {
    pub prompting: bool,
    /// The person has said yes, and the grant is not committed yet.
    pub granting: bool,
    /// The desktop has answered.
    pub connected: bool,
    /// Access has ended and its clean-up has not. No new grant starts meanwhile.
    pub closing: bool,
    /// What to call the private desktop or the browser, if the session has one.
    pub keeping_private_desktop: Option<&'static str>,
    /// The person waits to drive the place.
    pub taking_over: bool,
    pub in_turn: bool,
    /// Messages wait for their turns.
    pub has_messages: bool,
    pub in_flow: bool,
    pub leaving: bool,
    pub listening: bool,
}

#[derive(Default)]
pub struct Outbox(Vec<Outgoing>);

pub enum Outgoing {
    Effect(Effect),
    /// Waits until the facts before it have been committed, or have failed to be.
    AfterSave(Effect),
    Fact(Entry),
    /// This process has been told of the kill switch.
    HeardKill,
    News(News),
    Signal(Signal),
    Configure(Box<Config>),
    Enter(Opening),
}

/// From one part to others. `Parts::signal` knows to which.
pub enum Signal {
    Errand(Errand),
    Ask(Prompt, Purpose),
    CouldNotAsk(Purpose),
    /// The prompt for a call or a flow is no longer needed.
    WithdrawPromptOfWork,
    WithdrawPlea,
    HandoverBegan,

    OfferAccess(Motive),
    OfferSharing,
    CheckDriver,
    GrantForCallFailed,

    Enqueue(Job),
    CallStarted {
        caller: Caller,
        class: Class,
        viewer: Option<u64>,
    },
    CallEnded(Caller),
    ModelCallEnded(Option<ErrorCode>),
    FlowCallEnded(Finished),
    RunFlowFor(Outsider, crate::flow::FlowRequest),
    OutsideCallEnded {
        asker: Outsider,
        finished: Finished,
        own_tools: Option<Vec<OwnTool>>,
    },
    CancelCallsOf(Caller),
    TurnEnded(Caller),

    ConnectionFailed(CallError),
    Disconnected(Ends),
    /// The person's command goes ahead.
    End(ClosingCommand),
    Leaving,
    /// The settings have been read again, and these were the earlier ones.
    ProfileChanged(Gate),
}

impl<'a> SessionView<'a> {
    pub fn new(now: Now, config: &'a Config, journal: &'a Journal, is: Activity) -> Self {
        Self {
            now,
            id: journal.id(),
            config,
            gate: &config.gate,
            ledger: journal.ledger(),
            conversation: journal.conversation(),
            latest: journal.latest(),
            saving: journal.is_due(now),
            unsaved: journal.unsaved().next().is_some(),
            is,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is.in_turn || self.is.in_flow || self.is.has_messages
    }

    pub fn is_connecting(&self) -> bool {
        self.ledger.consent.desktop().is_some() && !self.is.connected
    }
}

impl Outbox {
    pub fn send(&mut self, message: Outgoing) {
        self.0.push(message);
    }

    pub fn effect(&mut self, effect: Effect) {
        self.send(Outgoing::Effect(effect));
    }

    pub fn after_save(&mut self, effect: Effect) {
        self.send(Outgoing::AfterSave(effect));
    }

    pub fn signal(&mut self, signal: Signal) {
        self.send(Outgoing::Signal(signal));
    }

    pub fn fact(&mut self, entry: impl Into<Entry>) {
        self.send(Outgoing::Fact(entry.into()));
    }

    pub fn facts(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.0.extend(entries.into_iter().map(Outgoing::Fact));
    }

    pub fn info(&mut self, text: impl Display) {
        self.after_save(Effect::Show(Update::Info(text.to_string())));
    }

    pub fn warn(&mut self, text: impl Display) {
        self.after_save(Effect::Show(Update::Warning(text.to_string())));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl IntoIterator for Outbox {
    type Item = Outgoing;
    type IntoIter = std::vec::IntoIter<Outgoing>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
