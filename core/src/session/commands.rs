//! The person's commands in order, each waiting for the slow work of those before it.

use super::context::Outbox;
use super::{Effect, Errand, Op};
use std::collections::VecDeque;

#[derive(Default)]
pub struct Commands {
    waiting: VecDeque<QueuedCommand>,
    /// The first is under way.
    errands: VecDeque<Errand>,
}

pub enum QueuedCommand {
    Op(Op),
    /// Say what the settings allow.
    Announce,
}

impl Commands {
    pub fn push(&mut self, command: QueuedCommand) {
        self.waiting.push_back(command);
    }

    pub fn push_front(&mut self, command: QueuedCommand) {
        self.waiting.push_front(command);
    }

    pub fn next(&mut self) -> Option<QueuedCommand> {
        self.waiting.pop_front_if(|_| self.errands.is_empty())
    }

    pub fn has_message(&self) -> bool {
        self.waiting.iter().any(|command| matches!(command, QueuedCommand::Op(Op::Say(_))))
    }

    pub fn is_writing_a_file(&self) -> bool {
        self.errands
            .iter()
            .any(|errand| matches!(errand, Errand::SaveFlow(..) | Errand::KeepRepair { .. }))
    }

    pub fn drop_waiting(&mut self, unwanted: impl Fn(&Op) -> bool) {
        self.waiting.retain(|command| !matches!(command, QueuedCommand::Op(op) if unwanted(op)));
    }

    pub fn send(&mut self, errand: Errand, out: &mut Outbox) {
        if self.errands.is_empty() {
            out.effect(Effect::Errand(errand.clone()));
        }
        self.errands.push_back(errand);
    }

    pub fn errand_done(&mut self, out: &mut Outbox) {
        self.errands.pop_front();
        if let Some(next) = self.errands.front() {
            out.effect(Effect::Errand(next.clone()));
        }
    }
}
