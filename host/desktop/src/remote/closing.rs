//! Why a remote desktop session closed. The signal is the same whether the person stopped it or
//! the monitors changed, so the monitors are compared at that moment.

use super::monitors;
use crate::bus::{self, Object};
use agent_ticket::Ticket;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use tokio::task::JoinHandle;

pub struct Closing {
    stopped: Arc<AtomicBool>,
    watcher: JoinHandle<zbus::Result<()>>,
}

impl Closing {
    /// `session` is the object that signals `Closed`.
    pub async fn watch(session: &Object, ticket: &Ticket) -> zbus::Result<Self> {
        let bus = session.bus.clone();
        let mut signals = session.signals().await?;
        let mut changes = monitors::config(&bus).signals().await?;
        let mut known = monitors::read(&bus).await.ok();
        let stopped = Arc::new(AtomicBool::new(false));
        let verdict = stopped.clone();
        let watcher = ticket.runtime().spawn(async move {
            loop {
                tokio::select! {
                    // A change that closes the session is announced after the closing.
                    biased;
                    signal = bus::next(&mut signals) => {
                        if signal?.header().member().is_some_and(|name| name == "Closed") {
                            verdict.store(monitors::read(&bus).await.ok() == known, SeqCst);
                            return Ok(());
                        }
                    }
                    change = bus::next(&mut changes) => {
                        change?;
                        known = monitors::read(&bus).await.ok();
                    }
                }
            }
        });
        Ok(Self { stopped, watcher })
    }

    /// It closed, and no change of monitors explains that.
    pub fn was_stopped(&self) -> bool {
        self.stopped.load(SeqCst)
    }
}

impl Drop for Closing {
    /// The watcher holds the connection, and so would keep the session alive.
    fn drop(&mut self) {
        self.watcher.abort();
    }
}
