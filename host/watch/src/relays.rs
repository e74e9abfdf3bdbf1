//! The two threads of an open page: one takes pictures, and one passes the person's input on.

use crate::Shared;
use agent_core::live::{Driver, Handling, Hands, Patch, Sight, Tabs};
use std::sync::{Arc, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use tokio::sync::mpsc::{Receiver, Sender, channel};

const FRAME_TIME: Duration = Duration::from_millis(30);
/// How long it takes to notice that the page has gone, or that there is something to show again.
const LOOK_AGAIN: Duration = Duration::from_millis(500);
const MOST_QUEUED: usize = 1000;
/// A long text goes in parts of this many characters, so that the end of a take-over stops it.
const PART: usize = 200;

pub enum Shown {
    Patch(Patch),
    Tabs(Tabs),
    Nothing,
}

/// It goes on until the receiver is dropped.
pub fn show(shared: &Arc<Shared>) -> Receiver<Shown> {
    let (shared, (page, shown)) = (Arc::clone(shared), channel(1));
    thread::spawn(move || {
        let _alone = shared.viewing.lock().unwrap_or_else(PoisonError::into_inner);
        while show_until_it_ends(&shared, &page).is_none()
            && page.blocking_send(Shown::Nothing).is_ok()
        {
            thread::sleep(LOOK_AGAIN);
        }
    });
    shown
}

/// None if the place ended before the page did.
fn show_until_it_ends(shared: &Shared, page: &Sender<Shown>) -> Option<()> {
    let is_running = || shared.state.borrow().is_running.then_some(());
    let mut viewer = is_running().and_then(|()| shared.place.console())?.viewer().ok()?;
    while !page.is_closed() {
        is_running()?;
        let Sight { patch, tabs } = viewer.next(LOOK_AGAIN).ok()?;
        let (taken, has_a_picture) = (Instant::now(), patch.is_some());
        for shown in tabs.map(Shown::Tabs).into_iter().chain(patch.map(Shown::Patch)) {
            let _ = page.blocking_send(shown);
        }
        if has_a_picture {
            thread::sleep(FRAME_TIME.saturating_sub(taken.elapsed()));
        }
    }
    Some(())
}

/// None gives back, after all the input before it.
pub fn drive(shared: &Arc<Shared>) -> Sender<Option<Handling>> {
    let (shared, (sender, mut inputs)) = (Arc::clone(shared), channel(MOST_QUEUED));
    thread::spawn(move || {
        let mut hands: Option<Box<dyn Hands>> = None;
        while let Some(input) = inputs.blocking_recv() {
            let Some(input) = input else {
                hands = None;
                shared.place.give_back();
                continue;
            };
            for part in parts(input) {
                let may_drive =
                    shared.state.borrow().driver == Driver::Person && !shared.stop.is_cancelled();
                let own = may_drive
                    .then(|| hands.take().or_else(|| shared.place.console()?.hands().ok()));
                hands =
                    own.flatten().and_then(|mut hands| hands.handle(&part).ok().map(|()| hands));
            }
        }
    });
    sender
}

fn parts(input: Handling) -> Vec<Handling> {
    let Handling::Text(text) = input else { return vec![input] };
    let characters = Vec::from_iter(text.chars());
    let count = characters.len().div_ceil(PART).max(1);
    // Of even lengths, since a short last part could overtake the rest as keys.
    let parts = characters.chunks(characters.len().div_ceil(count).max(1));
    parts.map(|part| Handling::Text(String::from_iter(part))).collect()
}
