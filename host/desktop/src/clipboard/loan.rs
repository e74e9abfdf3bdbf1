//! When a borrowed clipboard goes back. An app reads it when it gets round to the paste key, and
//! some read it twice, so putting it back at once would hand them the person's own content.

use super::Taken;
use crate::display::{Content, Result};
use agent_core::backend::Window;
use agent_ticket::{POLL, Ticket};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// After the app has answered. Reads do not prolong it, since some programs poll the clipboard.
const TIME_TO_ASK_AGAIN: Duration = Duration::from_secs(2);
/// For an app that cannot be asked and has not read the offer. It has probably ignored the key.
const TIME_TO_READ_UNASKED: Duration = Duration::from_secs(10);

static WAITING_LOANS: AtomicUsize = AtomicUsize::new(0);

/// A desktop's way to its clipboard. It must work on after the display has been closed.
pub trait Lender: Send {
    /// Takes the clipboard over. It keeps what is there, unless that is its own earlier offer.
    fn offer(&mut self, contents: &[Content], ticket: &Ticket) -> Result<Taken>;

    /// Whether the window has dealt with the input that it had when this was first asked since the
    /// offer. None if there is no way to ask.
    fn has_caught_up(&mut self, _window: &Window) -> Option<bool> {
        None
    }

    /// Leaves the clipboard alone if somebody has copied something since.
    fn give_back(&mut self) -> Result<()>;
}

/// Clones share one lender.
#[derive(Clone)]
pub struct Loan(Arc<Mutex<State>>);

struct State {
    lender: Box<dyn Lender>,
    offer: Option<Offer>,
    is_watched: bool,
}

struct Offer {
    /// The windows that have yet to answer, also for an earlier paste.
    readers: Vec<Window>,
    /// Its own window is not known, so only a read says that it has answered.
    awaits_a_read: bool,
    taken: Taken,
    /// When the call that made it ended.
    released: Option<Instant>,
    answered: Option<Instant>,
}

impl Loan {
    pub fn new(lender: impl Lender + 'static) -> Self {
        let state = State { lender: Box::new(lender), offer: None, is_watched: false };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn offer(
        &self,
        contents: &[Content],
        reader: Option<Window>,
        ticket: &Ticket,
    ) -> Result<Taken> {
        let mut state = self.lock();
        let offered = state.lender.offer(contents, ticket);
        // One that failed partway may have taken the clipboard all the same.
        let taken = offered.clone().unwrap_or_default();
        state.offer = Some(Offer::after(state.offer.take(), reader, taken));
        offered
    }

    /// The clipboard goes back when that is safe, and nobody waits for it.
    pub fn release(&self) {
        let mut state = self.lock();
        let Some(offer) = &mut state.offer else { return };
        offer.released.get_or_insert_with(Instant::now);
        if !std::mem::replace(&mut state.is_watched, true) {
            WAITING_LOANS.fetch_add(1, SeqCst);
            let loan = self.clone();
            std::thread::spawn(move || {
                while loan.lock().keeps_waiting() {
                    std::thread::sleep(POLL);
                }
                WAITING_LOANS.fetch_sub(1, SeqCst);
            });
        }
    }

    pub fn is_out(&self) -> bool {
        self.lock().offer.is_some()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn keeps_waiting(&mut self) -> bool {
        if self.offer.take_if(|offer| offer.is_due(&mut *self.lender)).is_some()
            && let Err(error) = self.lender.give_back()
        {
            tracing::warn!(%error, "could not put the clipboard back");
        }
        self.is_watched = self.offer.is_some();
        self.is_watched
    }
}

impl Offer {
    fn after(earlier: Option<Self>, reader: Option<Window>, taken: Taken) -> Self {
        let mut readers = earlier.map(|earlier| earlier.readers).unwrap_or_default();
        readers.retain(|earlier| reader.as_ref().is_none_or(|it| it.id != earlier.id));
        let awaits_a_read = reader.is_none();
        readers.extend(reader);
        Self { readers, awaits_a_read, taken, released: None, answered: None }
    }

    fn is_due(&mut self, lender: &mut dyn Lender) -> bool {
        let Some(released) = self.released else { return false };
        if self.answered.is_none() {
            let seems_so = self.taken.get() || released.elapsed() > TIME_TO_READ_UNASKED;
            self.readers.retain(|window| !lender.has_caught_up(window).unwrap_or(seems_so));
            let is_answered = self.readers.is_empty() && (seems_so || !self.awaits_a_read);
            self.answered = is_answered.then(Instant::now);
        }
        self.answered.is_some_and(|at| at.elapsed() >= TIME_TO_ASK_AGAIN)
    }
}

/// For a process that is about to exit. An app that has still not answered gets nothing.
pub fn await_returns() {
    let end = Instant::now() + TIME_TO_ASK_AGAIN + Duration::from_secs(1);
    while WAITING_LOANS.load(SeqCst) > 0 && Instant::now() < end {
        std::thread::sleep(POLL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Holds the ids of the windows that have caught up.
    struct Answering(Vec<u64>);

    impl Lender for Answering {
        fn offer(&mut self, _: &[Content], _: &Ticket) -> Result<Taken> {
            unreachable!()
        }

        fn has_caught_up(&mut self, window: &Window) -> Option<bool> {
            Some(self.0.contains(&window.id))
        }

        fn give_back(&mut self) -> Result<()> {
            unreachable!()
        }
    }

    #[test]
    fn a_later_paste_still_waits_for_the_app_of_an_earlier_one() {
        let paste = |earlier, id| {
            Offer::after(earlier, Some(Window { id, ..Window::default() }), Taken::default())
        };
        let mut offer = Offer { released: Some(Instant::now()), ..paste(Some(paste(None, 1)), 2) };
        for (caught_up, is_answered) in [(vec![2], false), (vec![1], true)] {
            offer.is_due(&mut Answering(caught_up));
            assert_eq!(offer.answered.is_some(), is_answered);
        }
    }
}
