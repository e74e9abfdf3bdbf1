//! Keeps the desktop connection and the shell exactly as alive as their grants.

use super::{Engine, Message};
use crate::worker::Worker;
use agent_computer::{Computer, Setup};
use agent_core::backend::{Features, Readiness};
use agent_core::consent::LiveGrant;
use agent_core::gate::{Gate, Permit};
use agent_core::{CallError, Ends, ErrorCode, Reason, Seq};
use agent_home::now;
use agent_shell::Workspace;
use agent_ticket::Ticket;
use std::sync::Arc;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// Long enough for a person to answer the desktop portal's dialog.
const CONNECTING_TIME: Duration = Duration::from_secs(90);

pub struct Desktop {
    pub worker: Worker<Computer>,
    /// None while it connects.
    pub readiness: Option<Readiness>,
}

impl Engine {
    pub(super) fn match_connections(&mut self) {
        let consent = &self.journal.ledger().consent;
        let (desktop, shell) = (consent.desktop().cloned(), consent.shell().map(|live| live.seq));
        self.handle.switch.set_sharing(consent.shared);
        let granted = desktop.as_ref().map(|live| live.seq);
        if self.desktop.as_ref().is_some_and(|open| open.worker.grant != granted) {
            self.disconnect(Ends::Desktop);
        }
        if self.workspace.as_ref().is_some_and(|worker| worker.grant != shell) {
            self.disconnect(Ends::Shell);
        }
        if let Some(live) = desktop.filter(|_| self.desktop.is_none() && self.closing == 0) {
            self.connect(&live);
        }
    }

    /// Stops what is running at once. The clean-up goes on in the background.
    pub(super) fn disconnect(&mut self, ends: Ends) {
        if ends != Ends::Shell && self.desktop.take().is_some() {
            self.closing += 1;
            self.turns = Default::default();
        }
        if ends != Ends::Desktop && self.workspace.take().is_some_and(|old| old.grant.is_some()) {
            self.closing += 1;
        }
    }

    /// No new grant starts while this holds.
    pub(super) fn is_closing(&self) -> bool {
        self.closing > 0 || self.install.as_ref().is_some_and(|install| install.is_cancelled())
    }

    pub(super) fn is_connecting(&self) -> bool {
        let ready = self.desktop.as_ref().is_some_and(|open| open.readiness.is_some());
        self.ledger().consent.desktop().is_some() && !ready
    }

    /// What the backend in use, or the one that would be, can do.
    pub(super) fn features(&self) -> Features {
        let connected = self.desktop.as_ref().and_then(|open| open.readiness.as_ref());
        let probed = self.backend.as_ref().map(|backend| &backend.readiness);
        connected.or(probed).map(|readiness| readiness.features).unwrap_or_default()
    }

    pub(super) fn ticket(&self, permit: Permit, stop: CancellationToken, time: Duration) -> Ticket {
        Ticket::new(permit, stop, time, self.home.prompt_lock(), self.runtime.clone())
    }

    fn connect(&mut self, live: &LiveGrant) {
        let stop = self.handle.switch.token();
        if let Some(expires) = live.grant.terms.expires {
            // On time even if this thread is waiting for the disk.
            let (stop, left) = (stop.clone(), expires.since(now()));
            self.runtime.spawn(async move {
                let _ = tokio::time::timeout(left, stop.cancelled()).await;
                stop.cancel();
            });
        }
        let setup = Setup {
            home: self.home.clone(),
            settings: Arc::clone(&self.config.settings),
            session: self.seat.id,
            place: live.grant.terms.place.clone(),
            plugins: self.ledger().machine.plugins.clone(),
        };
        let ticket = self.ticket(Permit::inert(), stop.clone(), CONNECTING_TIME);
        let (handle, grant) = (self.handle.clone(), live.seq);
        let open = move || {
            let computer =
                super::running::guarded(&ticket, || Computer::connect(setup, &ticket)).flatten();
            let result = computer.as_ref().map(|computer| computer.readiness().clone());
            handle.post(Message::Connected { grant, result: result.map_err(CallError::clone) });
            computer.ok()
        };
        let handle = self.handle.clone();
        let worker = Worker::start(Some(grant), stop, open, move || handle.post(Message::Closed));
        self.desktop = Some(Desktop { worker, readiness: None });
    }

    pub(super) fn connected(&mut self, grant: Seq, result: Result<Readiness, CallError>) {
        let consent = &self.journal.ledger().consent;
        let narrowed = consent.desktop().is_some_and(|live| !live.grant.terms.apps.is_empty());
        let current =
            |open: &&mut Desktop| open.worker.grant == Some(grant) && open.readiness.is_none();
        let Some(open) = self.desktop.as_mut().filter(current) else { return };
        let error = match result {
            Ok(readiness) if readiness.features.app_grants || !narrowed => {
                open.readiness = Some(readiness);
                return;
            }
            Ok(_) => ErrorCode::NotAuthorized.because("this backend cannot enforce --app"),
            // The revocation that stopped it is about to be recorded.
            Err(_) if open.worker.stop.is_cancelled() => return,
            Err(error) => CallError { sent: false, unanswered: false, ..error },
        };
        self.withdraw_prompt_of_work();
        self.fail_waiting_desktop_calls(&error);
        let why = format!("{} ({}). /computer on tries again.", error.message, error.code);
        self.record(Gate::end_desktop(Reason::ConnectionFailed, why));
    }

    pub(super) fn workspace(&mut self) -> &Worker<Workspace> {
        self.workspace.take_if(|worker| worker.grant.is_none() && worker.stop.is_cancelled());
        let ledger = self.journal.ledger();
        self.workspace.get_or_insert_with(|| {
            let grant = ledger.consent.shell().map(|live| live.seq);
            let settings = Arc::clone(&self.config.settings);
            let keys = settings.secret_variables();
            let workspace =
                Workspace::new(&self.home, settings, ledger.machine.plugins.clone(), keys);
            let handle = self.handle.clone();
            let closed = move || grant.into_iter().for_each(|_| handle.post(Message::Closed));
            Worker::start(grant, self.handle.switch.token(), move || Some(workspace), closed)
        })
    }
}
