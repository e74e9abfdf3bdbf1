//! Which of the person's approvals still hold, and which calls they have declined.

use super::OpenCall;
use crate::{Approval, Ends, Event, Outcome, Record, Seq};

/// Answering may close the menu that the target was in, so `Once` allows a second try.
const TRIES: u8 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Approvals {
    given: Vec<Given>,
    declined: Vec<Seq>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Given {
    seq: Seq,
    ends_with: Ends,
    /// None is any number.
    tries_left: Option<u8>,
}

impl Approvals {
    pub fn hold(&self, approval: Seq) -> bool {
        self.given.iter().any(|given| given.seq == approval)
    }

    pub(super) fn apply(&mut self, record: &Record, open: &[OpenCall]) {
        match record.event {
            Event::SessionOpened { .. } | Event::KillSwitch | Event::ApprovalsForgotten => {
                self.given.clear()
            }
            Event::Revoked { ends, .. } => {
                self.given.retain(|it| ends != Ends::All && ends != it.ends_with)
            }
            Event::Approved { call, lasts } => {
                let is_a_command = open.iter().any(|it| it.seq == call && it.class.is_workspace());
                self.given.retain(|given| given.tries_left.is_none());
                self.given.push(Given {
                    seq: record.seq,
                    ends_with: if is_a_command { Ends::Shell } else { Ends::Desktop },
                    tries_left: (lasts == Approval::Once).then_some(TRIES),
                });
            }
            Event::CallAimed { approval, .. } => self.given.retain_mut(|given| {
                let is_used = Some(given.seq) == approval;
                given.tries_left = given.tries_left.map(|left| left - u8::from(is_used));
                given.tries_left != Some(0)
            }),
            Event::CallDeclined { call } => self.declined.push(call),
            Event::CallFinished { call, .. } => self.declined.retain(|it| *it != call),
            _ => {}
        }
    }

    pub(super) fn violation(&self, event: &Event) -> Option<&'static str> {
        match event {
            Event::CallAimed { call, .. }
            | Event::SecretUsed { call, .. }
            | Event::CallFinished { call, outcome: Outcome::Done }
                if self.declined.contains(call) =>
            {
                Some("the call went on after the person had declined it")
            }
            Event::CallAimed { approval: Some(approval), .. } if !self.hold(*approval) => {
                Some("the call names an approval that does not hold")
            }
            _ => None,
        }
    }
}
