//! The one prompt that can be open, and what its answer sets going.

use super::Engine;
use super::granting::Confirmed;
use crate::{Answer, Prompt, Update};
use agent_core::{Event, Grant, Source};
use agent_home::Held;

pub struct OpenPrompt {
    id: u64,
    purpose: Purpose,
    /// While any process holds this, none sends input that could answer for the person.
    _lock: Held,
}

pub enum Purpose {
    /// The first waiting call needs this.
    Call(Grant),
    Grant(Confirmed),
    Share,
    Install,
    FlowSecret,
}

impl Engine {
    /// False if the prompt could not be shown, which the person has then been told.
    pub(super) fn ask(&mut self, prompt: Prompt, purpose: Purpose) -> bool {
        if self.prompt.is_some() {
            self.updates.warn("Answer the open prompt first.");
            return false;
        }
        match self.home.prompt_lock().share() {
            Ok(lock) => {
                let id = self.next_serial();
                self.prompt = Some(OpenPrompt { id, purpose, _lock: lock });
                self.updates.send(Update::Prompt(Some(Prompt { id, ..prompt })));
                true
            }
            Err(error) => {
                self.updates.warn(format!(
                    "Cannot ask safely without the prompt lock ({error}). Check the permissions of {}.",
                    self.home.path().display()
                ));
                false
            }
        }
    }

    pub(super) fn answered(&mut self, id: u64, answer: Answer) {
        if self.prompt.as_ref().is_none_or(|open| open.id != id) {
            return;
        }
        let Some(purpose) = self.withdraw_prompt() else { return };
        match (purpose, answer) {
            (Purpose::Call(grant), Answer::Confirm) => self.grant_for_call(grant),
            (Purpose::Call(grant), _) => {
                let declined =
                    grant.scopes.into_iter().map(|scope| Event::Declined { scope }.into());
                self.record(declined.collect());
            }
            (Purpose::Grant(confirmed), Answer::Confirm) => self.confirm(confirmed),
            (Purpose::Share, Answer::Confirm) => self.share(Source::Command),
            (Purpose::Install, Answer::Confirm) => self.start_install(),
            (Purpose::FlowSecret, Answer::Secret(secret)) => self.add_flow_secret(secret),
            (Purpose::FlowSecret, _) => self.cancel_flow(),
            _ => self.updates.info("Cancelled."),
        }
    }

    pub(super) fn withdraw_prompt(&mut self) -> Option<Purpose> {
        let open = self.prompt.take()?;
        self.updates.send(Update::Prompt(None));
        Some(open.purpose)
    }

    /// Withdraws the prompt if it is for a call or a flow, which may no longer need it.
    pub(super) fn withdraw_prompt_of_work(&mut self) {
        let purpose = self.prompt.as_ref().map(|open| &open.purpose);
        if matches!(purpose, Some(Purpose::Call(_) | Purpose::FlowSecret)) {
            self.withdraw_prompt();
        }
    }
}
