//! Waiting for an app to finish reacting, by its own events.

use super::peer::Peer;
use super::wire::{Fault, Line, ROOT};
use agent_core::backend::Settle;
use futures_util::StreamExt;
use std::collections::HashSet;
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
    listener: JoinHandle<()>,
}

impl Watch {
    /// Events come only over the bus, never over an app's own socket.
    pub async fn begin(bus: &Connection, peer: &Peer) -> Result<Self, Fault> {
        let rule = MatchRule::builder().msg_type(Type::Signal).sender(peer.line.peer.as_str());
        let rule = rule.build().map_err(|_| Fault::Gone)?;
        let events = MessageStream::for_match_rule(rule, bus, None).await;
        let mut events = events.map_err(|_| Fault::Gone)?;
        let (sender, opening) = watch::channel(false);
        let meters = peer.meters.clone();
        // An undrained stream would block the whole connection, so a task does it.
        let listener = tokio::spawn(async move {
            while let Some(Ok(event)) = events.next().await {
                sender.send_if_modified(|opening| note(&event, &meters, opening));
            }
        });
        Ok(Self { line: peer.line.clone(), opening, listener })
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

/// Whether the event counts. Only its header is read: the body can hold a password.
fn note(event: &Message, meters: &HashSet<String>, opening: &mut bool) -> bool {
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
        ("Object", "PropertyChange") if meters.contains(path.as_str()) => return false,
        ("Object", "ChildrenChanged") if path.as_str() == ROOT => *opening = true,
        ("Window", "Activate") => *opening = false,
        _ => {}
    }
    true
}
