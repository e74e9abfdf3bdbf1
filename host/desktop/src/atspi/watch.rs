//! Waiting for an app to finish reacting, by its own events.

use super::peer::Peer;
use super::wire::{Fault, Line, ROOT};
use agent_core::backend::Settle;
use futures_util::StreamExt;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};
use zbus::message::Type;
use zbus::{Connection, MatchRule, Message, MessageStream};

/// A new window exists for its app some time before the window manager shows it.
const MAPPING: Duration = Duration::from_millis(200);

pub struct Watch {
    line: Line,
    /// Changes with each event. It holds whether a window is on its way to the screen.
    opening: watch::Receiver<bool>,
    /// The paths of elements whose value moves by itself.
    restless: Arc<Mutex<HashSet<String>>>,
    listener: JoinHandle<()>,
}

impl Watch {
    pub async fn begin(bus: &Connection, peer: &Peer) -> Result<Self, Fault> {
        let mut events = events_of(bus, &peer.line.peer).await?;
        let (sender, opening) = watch::channel(false);
        let restless = Arc::new(Mutex::new(peer.meters.clone()));
        let shared = Arc::clone(&restless);
        // An undrained stream would block the whole connection, so a task does it.
        let listener = tokio::spawn(async move {
            while let Some(Ok(event)) = events.next().await {
                let restless = shared.lock().unwrap_or_else(PoisonError::into_inner);
                sender.send_if_modified(|opening| note(&event, &restless, opening));
            }
        });
        Ok(Self { line: peer.line.clone(), opening, restless, listener })
    }

    /// A scroll bar that is still gliding from something earlier is no answer to a button.
    pub fn ignore_scrolling(&self, peer: &Peer) {
        let mut restless = self.restless.lock().unwrap_or_else(PoisonError::into_inner);
        restless.extend(peer.scroll_bars.iter().cloned());
    }

    /// Says whether anything changed.
    pub async fn await_quiet(&mut self, settle: Settle) -> bool {
        let time = |ms: u32| Duration::from_millis(ms.into());
        let cap = Instant::now() + time(settle.cap_ms);
        let mut changed = false;
        let quiet = async {
            loop {
                // An app that is still busy with the input is silent too, so the silence counts
                // only from when it answers.
                if self.line.ping().await == Err(Fault::Gone) {
                    return changed = true;
                }
                let silence = match (changed, *self.opening.borrow()) {
                    (false, _) => time(settle.first_ms),
                    (true, false) => time(settle.quiet_ms),
                    (true, true) => time(settle.quiet_ms).max(MAPPING),
                };
                // The shortest timer would still take a millisecond.
                if silence.is_zero() && !self.opening.has_changed().unwrap_or(false) {
                    return;
                }
                match timeout(silence, self.opening.changed()).await {
                    Ok(Ok(())) => changed = true,
                    Ok(Err(_)) => return,
                    Err(_) => {
                        changed |= self.line.ping().await == Err(Fault::Gone);
                        if !self.opening.has_changed().unwrap_or(false) {
                            return;
                        }
                    }
                }
            }
        };
        _ = timeout_at(cap, quiet).await;
        changed || self.opening.has_changed().unwrap_or(false)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

/// Events come only over the bus, never over an app's own socket.
pub async fn events_of(bus: &Connection, name: &str) -> Result<MessageStream, Fault> {
    let rule = MatchRule::builder().msg_type(Type::Signal).sender(name);
    let rule = rule.build().map_err(|_| Fault::Gone)?;
    MessageStream::for_match_rule(rule, bus, None).await.map_err(|_| Fault::Gone)
}

/// Whether the event counts. Only its header is read: the body can hold a password.
fn note(event: &Message, restless: &HashSet<String>, opening: &mut bool) -> bool {
    let header = event.header();
    let (Some(interface), Some(member), Some(path)) =
        (header.interface(), header.member(), header.path())
    else {
        return false;
    };
    let Some(source) = interface.as_str().strip_prefix("org.a11y.atspi.Event.") else {
        return false;
    };
    match (source, member.as_str()) {
        ("Object", "BoundsChanged" | "VisibleDataChanged") | ("Mouse" | "Focus", _) => {
            return false;
        }
        ("Object", "PropertyChange") if restless.contains(path.as_str()) => return false,
        ("Object", "ChildrenChanged") if path.as_str() == ROOT => *opening = true,
        ("Window", "Activate") => *opening = false,
        _ => {}
    }
    true
}
