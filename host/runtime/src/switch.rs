//! The flag that ends access without waiting for the engine, which may be waiting for the disk.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Switch(Mutex<State>);

#[derive(Default)]
struct State {
    /// Everything that runs under a grant stops when this does.
    access: CancellationToken,
    unrecorded: Vec<Trip>,
    sharing: bool,
}

pub enum Trip {
    Off,
    /// With whom to tell once it is in the log.
    Kill(oneshot::Sender<()>),
}

impl Switch {
    pub fn trip(&self, trip: Trip) {
        let mut state = self.state();
        state.access.cancel();
        state.sharing = false;
        state.unrecorded.push(trip);
    }

    /// The trips that the engine must now record. Tokens made after this are live again.
    pub fn reset(&self) -> Vec<Trip> {
        let mut state = self.state();
        if state.access.is_cancelled() {
            state.access = CancellationToken::new();
        }
        mem::take(&mut state.unrecorded)
    }

    pub fn token(&self) -> CancellationToken {
        self.state().access.child_token()
    }

    pub fn is_sharing(&self) -> bool {
        self.state().sharing
    }

    pub fn set_sharing(&self, sharing: bool) {
        let mut state = self.state();
        state.sharing = sharing && !state.access.is_cancelled();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
