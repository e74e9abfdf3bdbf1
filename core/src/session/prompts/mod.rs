//! The one prompt that can be open.

pub mod wording;

use super::context::{Outbox, Signal};
use super::granting::Confirmed;
use super::lifecycle::ClosingCommand;
use super::{Effect, Problem, Prompt};
use crate::{Grant, Install, Seq};

#[derive(Default)]
pub struct Prompts {
    open: Option<(u64, Purpose)>,
    /// Numbers them, so that a late answer to an old one is ignored.
    count: u64,
}

/// What a yes sets going.
pub enum Purpose {
    /// The first waiting call needs this.
    Call(Grant),
    Grant(Confirmed),
    Share,
    Install(Install),
    FlowSecret,
    /// A running call waits for it.
    Plea,
    /// With the grant that it would be added to.
    Site(Seq, String),
    /// It would lose text that was entered on the private desktop.
    End(ClosingCommand),
}

impl Prompts {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn ask(&mut self, prompt: Prompt, purpose: Purpose, out: &mut Outbox) {
        if self.open.is_some() {
            out.warn("Answer the open prompt first.");
            return out.signal(Signal::CouldNotAsk(purpose));
        }
        self.count += 1;
        self.open = Some((self.count, purpose));
        out.effect(Effect::OpenPrompt(Prompt { id: self.count, ..prompt }));
    }

    /// What the prompt was for, if it is still the open one.
    pub fn answered(&mut self, id: u64, out: &mut Outbox) -> Option<Purpose> {
        let (_, purpose) = self.open.take_if(|(open, _)| *open == id)?;
        out.effect(Effect::ClosePrompt);
        Some(purpose)
    }

    pub fn failed(&mut self, id: u64, problem: &Problem, out: &mut Outbox) {
        if let Some(purpose) = self.answered(id, out) {
            out.warn(problem);
            out.signal(Signal::CouldNotAsk(purpose));
        }
    }

    pub fn withdraw(&mut self, out: &mut Outbox) {
        if self.open.take().is_some() {
            out.effect(Effect::ClosePrompt);
        }
    }

    pub fn withdraw_plea(&mut self, out: &mut Outbox) {
        if matches!(self.open, Some((_, Purpose::Plea))) {
            self.withdraw(out);
        }
    }

    pub fn withdraw_of_work(&mut self, out: &mut Outbox) {
        if matches!(self.open, Some((_, Purpose::Call(_) | Purpose::FlowSecret))) {
            self.withdraw(out);
        }
    }
}
