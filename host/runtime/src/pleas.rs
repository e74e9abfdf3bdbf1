//! A running call's wait for the person, or for the record.

use crate::runtime::Shared;
use agent_core::session::{Cause, Plea};
use agent_core::{CallError, ErrorCode, Png, Seq, SessionId};
use agent_ticket::{Pleas, Ticket};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::sync::oneshot;

const FOR_GOOD: Duration = Duration::from_secs(365 * 24 * 3600);

type Answer = Result<(), CallError>;

/// Where the one call that can be waiting hears its answer.
#[derive(Clone, Default)]
pub struct Awaited(Arc<Mutex<Option<Waiting>>>);

struct Waiting {
    call: Seq,
    answer: oneshot::Sender<Answer>,
}

#[derive(Clone)]
pub struct Pleading {
    pub shared: Shared,
    pub session: SessionId,
}

impl Awaited {
    pub fn answer(&self, call: Seq, answer: Answer) {
        let waiting =
            self.0.lock().unwrap_or_else(PoisonError::into_inner).take_if(|it| it.call == call);
        waiting.into_iter().for_each(|waiting| _ = waiting.answer.send(answer.clone()));
    }
}

impl Pleas for Pleading {
    fn plead(&self, ticket: &Ticket, mut plea: Plea, picture: Option<Png>) -> Answer {
        let Shared { log, handle, awaited, .. } = &self.shared;
        if let (Plea::Approval(aimed), Some(png)) = (&mut plea, picture) {
            aimed.picture = log.store().and_then(|store| store.put_image(self.session, &png)).ok();
        }
        let (call, (answer, heard)) = (ticket.permit().call(), oneshot::channel());
        *awaited.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Waiting { call, answer });
        handle.tell(Cause::Plea(call, plea));
        let heard = ticket.extended(FOR_GOOD).block_on(heard).ok().and_then(Result::ok);
        heard.unwrap_or(Err(ErrorCode::ControlStopped
            .because("the call was stopped while it waited for the person")))
    }
}
