//! The kill switch. It reaches each session's socket before it opens the log.

use crate::client::{ANSWER_TIME, open};
use crate::transport;
use crate::wire::{Request, Response};
use agent_core::gate::Gate;
use agent_core::{Event, SessionId};
use agent_home::{Home, now};
use agent_store::{Append, Store};
use futures_util::future::join_all;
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
    let sessions = transport::listening(home);
    let reached = join_all(sessions.iter().map(|session| stop(home, *session))).await;
    let those = |wanted: fn(Reached) -> bool| -> Vec<SessionId> {
        sessions.iter().zip(&reached).filter(|(_, how)| wanted(**how)).map(|(id, _)| *id).collect()
    };
    let (home, unrecorded) = (home.clone(), those(|how| how != Reached::Saved));
    let saving = move || save(&home, &unrecorded).map_err(|error| error.to_string());
    let saved = tokio::task::spawn_blocking(saving).await;
    KillReport {
        stopped: those(|how| how != Reached::No),
        silent: those(|how| how == Reached::No),
        unsaved: saved.unwrap_or_else(|panic| Err(panic.to_string())).err(),
    }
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

fn save(home: &Home, unrecorded: &[SessionId]) -> Result<(), Box<dyn Error>> {
    home.create()?;
    let store = Store::open(home.path())?;
    let append =
        |session, entries| store.append(Append { session, expect: None, time: now(), entries });
    append(None, vec![Event::KillSwitch.into()])?;
    for &session in unrecorded {
        if store.standing(session)?.is_some() {
            append(Some(session), Gate::kill())?;
        }
    }
    Ok(())
}
