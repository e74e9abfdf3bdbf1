//! Installing Cua Driver, and trying its handshake.

use crate::handle::Updates;
use crate::runtime::Shared;
use agent_core::session::Cause;
use agent_core::{InstallOutcome, Place};
use agent_cua::{InstallError, Installer};
use agent_plugins::Catalogue;
use agent_ticket::Ticket;
use std::thread;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Installing(CancellationToken);

impl Installing {
    pub fn start(&mut self, shared: &Shared) {
        let Shared { home, handle, updates, .. } = shared.clone();
        let installer = Installer::for_this_platform();
        let log = installer.log_path(&home);
        updates.info(format!("Installing in the background. Its log is {}.", log.display()));
        self.0 = handle.switch.token();
        let stop = self.0.clone();
        thread::spawn(move || {
            let (outcome, why) = match installer.run(&home, &stop) {
                Ok(()) => (InstallOutcome::Succeeded, None),
                Err(InstallError::Cancelled) => (InstallOutcome::Cancelled, None),
                Err(InstallError::Failed(why)) => (InstallOutcome::Failed, Some(why)),
            };
            handle.tell(Cause::Installed { outcome, why });
        });
    }

    pub fn cancel(&self) {
        self.0.cancel();
    }
}

pub fn check_driver(catalogue: Catalogue, ticket: Ticket, updates: Updates) {
    thread::spawn(move || {
        let connected = catalogue.connect("cua", &Place::Mine, Default::default(), &ticket);
        match connected.and_then(|mut backend| backend.own_tools(&ticket)) {
            Ok(tools) => updates.info(format!(
                "Cua Driver answered, and {} of its {} tools are allowed. That does not prove that \
                 capture or input will work; `agent computer doctor` checks more.",
                tools.iter().filter(|tool| tool.denied.is_none()).count(),
                tools.len()
            )),
            Err(_) if ticket.is_stopped() => {}
            Err(error) => updates.warn(format!("Cua Driver failed its check: {}", error.message)),
        }
    });
}
