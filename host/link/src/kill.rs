//! The kill switch. It reaches each session's socket before it opens the log.

use crate::client::{ANSWER_TIME, open};
use crate::transport;
use crate::wire::{Request, Response};
use agent_core::consent::Consent;
use agent_core::gate::Gate;
use agent_core::{Event, SessionId};
use agent_home::{Home, now};
use agent_store::{Append, Store};
use futures_util::future::join_all;
use std::collections::BTreeMap;
use std::error::Error;
use tokio::time::timeout;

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
    let listening = transport::listening(home);
    let reached = join_all(listening.iter().map(|session| stop(home, *session))).await;
    let (home, sessions) = (home.clone(), listening.into_iter().zip(reached).collect());
    let saving = tokio::task::spawn_blocking(move || conclude(&home, sessions));
    saving.await.unwrap_or_else(|panic| KillReport {
        unsaved: Some(panic.to_string()),
        ..KillReport::default()
    })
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

fn conclude(home: &Home, mut sessions: BTreeMap<SessionId, Reached>) -> KillReport {
    let unsaved = save(home, &mut sessions).err().map(|error| error.to_string());
    let (silent, stopped) = sessions.keys().partition(|id| sessions[*id] == Reached::No);
    KillReport { stopped, silent, unsaved }
}

/// Adds to `sessions` those that hold a grant and have no socket.
fn save(home: &Home, sessions: &mut BTreeMap<SessionId, Reached>) -> Result<(), Box<dyn Error>> {
    home.create()?;
    let store = Store::open(home.path())?;
    let append =
        |session, entries| store.append(Append { session, expect: None, time: now(), entries });
    append(None, vec![Event::KillSwitch.into()])?;
    for session in home.open_sessions() {
        if !sessions.contains_key(&session) && holds_a_grant(&store, session)? {
            sessions.insert(session, Reached::No);
        }
    }
    for (&session, _) in sessions.iter().filter(|(_, how)| **how != Reached::Saved) {
        if store.standing(session)?.is_some() {
            append(Some(session), Gate::kill())?;
        }
    }
    Ok(())
}

fn holds_a_grant(store: &Store, session: SessionId) -> agent_store::Result<bool> {
    let is_consent = |_, event: &Event| {
        matches!(event, Event::SessionOpened { .. } | Event::Granted(_) | Event::Revoked { .. })
    };
    let mut consent = Consent::default();
    store.read_where(session, 0, is_consent)?.iter().for_each(|record| consent.apply(record));
    Ok(!consent.live.is_empty())
}
