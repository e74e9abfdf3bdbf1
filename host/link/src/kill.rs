//! The kill switch. It reaches each session's socket before it opens the log.

use crate::client::{ANSWER_TIME, open};
use crate::transport;
use crate::wire::{Request, Response};
use agent_core::consent::Consent;
use agent_core::gate::Gate;
use agent_core::{Event, Seq, SessionId};
use agent_home::{Home, now};
use agent_store::{Append, Store};
use futures_util::future::join_all;
use std::collections::BTreeMap;
use std::error::Error;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

type Unsaved = Box<dyn Error + Send + Sync>;

#[derive(Debug, Default)]
pub struct KillReport {
    pub stopped: Vec<SessionId>,
    /// These did not answer. Once the log holds the stop, they can start no further call.
    pub silent: Vec<SessionId>,
    /// Why the stop is not in the log.
    pub unsaved: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reached {
    No,
    Stopped,
    Saved,
}

pub async fn kill_switch(home: &Home) -> KillReport {
    let mut sessions = stop_all(home, transport::listening(home)).await;
    let unsaved = save(home, &mut sessions).await.err().map(|error| error.to_string());
    let (silent, stopped) = sessions.keys().partition(|id| sessions[*id] == Reached::No);
    KillReport { stopped, silent, unsaved }
}

async fn stop_all(home: &Home, sessions: Vec<SessionId>) -> BTreeMap<SessionId, Reached> {
    let reached = join_all(sessions.iter().map(|session| stop(home, *session))).await;
    sessions.into_iter().zip(reached).collect()
}

async fn stop(home: &Home, session: SessionId) -> Reached {
    let mut reached = Reached::No;
    let exchange = async {
        let mut wire = open(home, session).await.ok()?;
        wire.send(&Request::Stop).await.ok()?;
        while reached != Reached::Saved {
            reached = match wire.receive().await.ok()? {
                Response::Stopped => Reached::Stopped,
                Response::Saved => Reached::Saved,
                _ => return None,
            };
        }
        Some(())
    };
    let _ = timeout(ANSWER_TIME, exchange).await;
    reached
}

/// Adds to `sessions` those that hold a grant all the same: they have no socket, or came by it
/// while a silent one was waited for.
async fn save(home: &Home, sessions: &mut BTreeMap<SessionId, Reached>) -> Result<(), Unsaved> {
    let own_home = home.clone();
    let (store, mut holders) = spawn_blocking(move || save_kill(&own_home)).await??;
    holders.retain(|holder| sessions.get(holder).is_none_or(|how| *how == Reached::Saved));
    sessions.extend(stop_all(home, holders).await);
    let mut unsaved = sessions.clone();
    unsaved.retain(|_, how| *how != Reached::Saved);
    spawn_blocking(move || unsaved.into_keys().try_for_each(|id| revoke_for(&store, id))).await?
}

/// Gives the open sessions that still hold a grant.
fn save_kill(home: &Home) -> Result<(Store, Vec<SessionId>), Unsaved> {
    home.create()?;
    let store = Store::open(home.path())?;
    let entries = vec![Event::KillSwitch.into()];
    store.append(Append { session: None, expect: None, time: now(), entries })?;
    let mut holders = Vec::new();
    for session in home.open_sessions() {
        holders.extend(holds_a_grant(&store, session)?.then_some(session));
    }
    Ok((store, holders))
}

fn revoke_for(store: &Store, session: SessionId) -> Result<(), Unsaved> {
    if store.summary(session)?.is_some() {
        let entries = Gate::kill();
        store.append(Append { session: Some(session), expect: None, time: now(), entries })?;
    }
    Ok(())
}

fn holds_a_grant(store: &Store, session: SessionId) -> agent_store::Result<bool> {
    let is_consent = |_, event: &Event| {
        matches!(event, Event::SessionOpened { .. } | Event::Granted(_) | Event::Revoked { .. })
    };
    let mut consent = Consent::default();
    store
        .read_where(session, Seq::ZERO, is_consent)?
        .iter()
        .for_each(|record| consent.apply(record));
    Ok(!consent.live.is_empty())
}
