//! One connection to a component: runs its calls within their bounds, and replaces a broken instance.

use crate::bindings::types;
use crate::compile::ENGINE;
use crate::epoch::Ticking;
use crate::imports::{Mechanisms, Site};
use crate::state::{Seen, State};
use agent_core::text::one_line;
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use std::mem::take;
use std::sync::Arc;
use wasmtime::component::{Instance, InstancePre};
use wasmtime::{Store, UpdateDeadline};

/// What an export gave, unless it trapped.
pub(crate) type Answer<T> = wasmtime::Result<Result<T, types::Error>>;

pub(crate) struct Plugin {
    prepared: InstancePre<State>,
    site: Arc<Site>,
    mechanisms: Mechanisms,
    live: Option<(Store<State>, Instance)>,
}

impl Plugin {
    pub fn new(prepared: InstancePre<State>, site: Site) -> Self {
        Self { prepared, site: Arc::new(site), mechanisms: Mechanisms::default(), live: None }
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// Whether the next call goes to the same instance as the last.
    pub fn is_live(&self) -> bool {
        self.live.is_some()
    }

    pub fn discard_instance(&mut self) {
        self.live = None;
    }

    /// Calls an export. An error's `sent` and `unanswered` are what the host saw.
    pub fn call<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&mut Store<State>, &Instance) -> Answer<T>,
    ) -> Result<T, CallError> {
        let result = ticket.check().and_then(|()| self.run(ticket, export));
        result.map_err(|error| CallError { sent: ticket.was_sent(), ..error })
    }

    fn run<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&mut Store<State>, &Instance) -> Answer<T>,
    ) -> Result<T, CallError> {
        let _ticking = Ticking::start();
        let (mut store, instance) = match self.live.take() {
            Some(live) => live,
            None => self.instantiate(ticket)?,
        };
        store.data_mut().begin(ticket.clone(), take(&mut self.mechanisms));
        store.set_epoch_deadline(1);
        let answer = export(&mut store, &instance);
        let (mechanisms, Seen { fatal, unanswered }) = store.data_mut().end();
        self.mechanisms = mechanisms;
        self.mechanisms.call_ended();

        if let Some(error) = fatal {
            return Err(error);
        }
        let answer = answer.map_err(|trap| self.trapped(&trap, store.data()))?;
        self.live = Some((store, instance));
        answer.map_err(|error| CallError { unanswered, ..error.into() })
    }

    fn instantiate(&self, ticket: &Ticket) -> Result<(Store<State>, Instance), CallError> {
        let mut store = Store::new(&ENGINE, State::new(self.site.clone(), ticket.clone()));
        store.limiter(|state| state);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().check()?;
            Ok(UpdateDeadline::Continue(1))
        });
        match self.prepared.instantiate(&mut store) {
            Ok(instance) => Ok((store, instance)),
            Err(trap) => Err(self.trapped(&trap, store.data())),
        }
    }

    /// A trap loses the plugin's answer, so nobody can say how far its input got.
    fn trapped(&self, trap: &wasmtime::Error, state: &State) -> CallError {
        let name = &self.site.manifest.name;
        match trap.downcast_ref::<CallError>() {
            Some(ended) if ended.code == ErrorCode::Timeout => ErrorCode::Timeout.because(format!(
                "the backend {name} ran out of time; if it needs more, raise computer.timeout_seconds"
            )),
            Some(ended) => ended.clone(),
            None => {
                let cause = one_line(&format!("{} {}", trap.root_cause(), state.printed()), 400);
                ErrorCode::Internal.because(format!(
                    "the backend {name} crashed: {cause}; the next call starts it anew"
                ))
            }
        }
        .unanswered()
    }
}
