//! The DevTools pipe: JSON messages that each end with a zero byte, and waiting for them.

use crate::Fence;
use crate::state::{Reply, State};
use agent_core::{CallError, ErrorCode};
use agent_home::Home;
use agent_ticket::{POLL, Ticket};
use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// A page decides how long some events are. Longer ones are dropped.
const MAX_MESSAGE: u64 = 64 << 20;
/// How long a page may stay silent, unless the call has less than twice that left.
const PATIENCE: Duration = Duration::from_secs(8);
/// For a page that has outlasted our patience already.
const SECOND_CHANCE: Duration = Duration::from_millis(300);

pub(crate) struct Link {
    state: Mutex<State>,
    changed: Condvar,
}

impl Link {
    /// Its threads end when the browser does. Neither a full pipe nor a frozen browser holds up a call.
    pub fn start(
        home: Home,
        fence: Fence,
        is_headless: bool,
        mut commands: impl Write + Send + 'static,
        messages: impl Read + Send + 'static,
    ) -> Arc<Self> {
        let (outgoing, queued) = mpsc::channel::<Vec<u8>>();
        let state = Mutex::new(State::new(home, fence, is_headless, outgoing));
        let link = Arc::new(Self { state, changed: Condvar::new() });
        thread::spawn(move || queued.iter().try_for_each(|message| commands.write_all(&message)));
        let reader = Arc::clone(&link);
        thread::spawn(move || reader.read_to_the_end(BufReader::with_capacity(1 << 16, messages)));
        link
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// None if `time` passes first.
    pub fn until<T>(
        &self,
        ticket: &Ticket,
        time: Duration,
        mut found: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Option<T>, CallError> {
        let (end, mut state) = (Instant::now() + time, self.state());
        loop {
            if let Some(found) = found(&mut state) {
                return Ok(Some(found));
            }
            if state.has_ended {
                return Err(ended().unanswered());
            }
            ticket.check()?;
            let Some(left) = end.checked_duration_since(Instant::now()) else { return Ok(None) };
            let woken = self.changed.wait_timeout(state, left.min(POLL));
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// As [`Link::until`], for no call. It sleeps until the browser says something.
    pub fn when(
        &self,
        time: Duration,
        mut is_so: impl FnMut(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let woken =
            self.changed.wait_timeout_while(self.state(), time, |it| !it.has_ended && !is_so(it));
        woken.unwrap_or_else(PoisonError::into_inner).0
    }

    /// A command for the browser itself.
    pub fn call(
        &self,
        ticket: &Ticket,
        method: &str,
        parameters: Value,
    ) -> Result<Value, CallError> {
        let id = self.state().ask("", method, parameters);
        let reply =
            self.until(ticket, ticket.remaining(), |state| state.replies.get_mut(&id)?.take());
        self.state().replies.remove(&id);
        let silent = || ErrorCode::Timeout.because("the browser does not answer").unanswered();
        reply?.ok_or_else(silent)?.map_err(|why| refused(method, &why))
    }

    /// The replies to commands that a tab's page has to answer. `cut_short` gives what ends the wait
    /// without them.
    pub fn replies<T>(
        &self,
        ticket: &Ticket,
        tab: u64,
        ids: &[u64],
        mut cut_short: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Result<Vec<Reply>, T>, CallError> {
        let is_awaited = |state: &State, id: &u64| matches!(state.replies.get(id), Some(None));
        let mut state = self.state();
        let overdue = state.tab(tab).ok().and_then(|tab| tab.overdue);
        let was_silent = overdue.is_some_and(|id| is_awaited(&state, &id));
        drop(state);
        let patience =
            if was_silent { SECOND_CHANCE } else { PATIENCE.min(ticket.remaining() / 2) };
        let outcome = self.until(ticket, patience, |state| {
            if ids.iter().rev().any(|id| is_awaited(state, id)) {
                return cut_short(state).map(Err);
            }
            Some(Ok(ids.iter().filter_map(|id| state.replies.remove(id)?).collect()))
        });
        let mut state = self.state();
        let late = ids.iter().find(|id| matches!(outcome, Ok(None)) && is_awaited(&state, id));
        for id in ids.iter().chain(&overdue).filter(|id| Some(*id) != late) {
            state.replies.remove(id);
        }
        state.tab(tab).into_iter().for_each(|tab| tab.overdue = late.copied());
        outcome?.ok_or_else(|| {
            ErrorCode::Timeout.because(
                "the page does not answer, as when its script never ends or it is too large; wait, \
                 or end its tab with `window` kill",
            )
        })
    }

    fn read_to_the_end(&self, mut messages: impl BufRead) {
        let mut bytes = Vec::new();
        while (&mut messages).take(MAX_MESSAGE).read_until(0, &mut bytes).is_ok_and(|it| it > 0) {
            if bytes.pop() != Some(0) {
                let _ = messages.skip_until(0);
            } else if let Ok(message) = serde_json::from_slice(&bytes) {
                self.state().receive(message);
                self.changed.notify_all();
            }
            bytes.clear();
            bytes.shrink_to(1 << 20);
        }
        self.state().has_ended = true;
        self.changed.notify_all();
    }
}

pub(crate) fn ended() -> CallError {
    ErrorCode::HelperUnavailable
        .because("the browser has ended, and its tabs with it; `open` a url to start it anew")
}

pub(crate) fn refused(method: &str, why: &str) -> CallError {
    ErrorCode::Internal.because(format!("the browser refused {method}: {why}; observe again"))
}

#[cfg(test)]
mod tests;
