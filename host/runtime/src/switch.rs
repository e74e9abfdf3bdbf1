//! The flag that ends access without waiting for the session, which may be waiting for the disk.

use std::sync::{Mutex, MutexGuard, PoisonError};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Switch(Mutex<State>);

#[derive(Default)]
struct State {
    /// Everything that runs under a grant stops when this does.
    access: CancellationToken,
    /// Trips that the session has not heard of yet.
    unheard: usize,
    sharing: bool,
}

pub enum Trip {
    Off,
    /// With whom to tell once it is in the log.
    Kill(oneshot::Sender<()>),
}

impl Switch {
    /// `announce` goes first, so that the session hears of the stop before anything that it causes.
    pub fn trip(&self, announce: impl FnOnce()) {
        let mut state = self.state();
        announce();
        state.access.cancel();
        state.unheard += 1;
    }

    pub fn is_tripped(&self) -> bool {
        self.state().unheard > 0
    }

    /// Once the session has heard of every trip, new tokens are live again.
    pub fn heard(&self) {
        let mut state = self.state();
        state.unheard -= 1;
        state.sharing = false;
        if state.unheard == 0 {
            state.access = CancellationToken::new();
        }
    }

    pub fn token(&self) -> CancellationToken {
        self.state().access.child_token()
    }

    pub fn is_sharing(&self) -> bool {
        let state = self.state();
        state.sharing && state.unheard == 0
    }

    pub fn set_sharing(&self, sharing: bool) {
        self.state().sharing = sharing;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
