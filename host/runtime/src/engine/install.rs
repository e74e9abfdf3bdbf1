//! `/computer setup`: install Cua Driver if it is missing, then ask for access and check it.

use super::asking::Purpose;
use super::granting::Then;
use super::{Engine, Message};
use crate::{OnRequest, Update, prompts};
use agent_core::gate::Permit;
use agent_core::{Detail, Entry, Event, InstallOutcome, Place};
use agent_cua::{InstallError, Installer};
use std::thread;
use tokio_util::sync::CancellationToken;

pub struct Install {
    what: agent_core::Install,
    stop: CancellationToken,
}

impl Install {
    pub fn is_cancelled(&self) -> bool {
        self.stop.is_cancelled()
    }
}

impl Engine {
    pub(super) fn set_up(&mut self) {
        if self.refuses_granting() {
            return;
        }
        if self.is_busy() {
            return self
                .updates
                .warn("Setup cannot start mid-turn. Wait for the turn, or press Esc.");
        }
        if self.install.is_some() {
            return self.updates.info("The installer is still running. /computer off cancels it.");
        }
        let Some(driver) = agent_cua::find_driver() else {
            self.ask(prompts::install(Installer::for_this_platform().prompt()), Purpose::Install);
            return;
        };
        self.updates.info(format!("Cua Driver is installed at {}.", driver.display()));
        match self.ledger().consent.desktop() {
            Some(_) => self.check_driver(),
            None => self.ask_to_turn_on(OnRequest::default(), Then::CheckDriver),
        }
    }

    pub(super) fn start_install(&mut self) {
        let installer = Installer::for_this_platform();
        let what = agent_core::Install::CuaDriver { source: installer.source().into() };
        let started = Event::InstallStarted { what: what.clone() };
        if let Err(error) = self.journal.commit(|_| vec![started.clone().into()]) {
            return self.updates.warn(format!("The installer was not started: {error}"));
        }
        let log = installer.log_path(&self.home);
        self.updates.info(format!("Installing in the background. Its log is {}.", log.display()));
        let stop = self.handle.switch.token();
        self.install = Some(Install { what, stop: stop.clone() });
        let (home, handle) = (self.home.clone(), self.handle.clone());
        thread::spawn(move || handle.post(Message::Installed(installer.run(&home, &stop))));
    }

    pub(super) fn cancel_install(&self) {
        if let Some(install) = &self.install {
            install.stop.cancel();
        }
    }

    pub(super) fn installed(&mut self, result: Result<(), InstallError>) {
        let Some(Install { what, stop }) = self.install.take() else { return };
        let ended = |outcome| Event::Installed { what, outcome };
        let entry: Entry = match &result {
            Ok(()) => ended(InstallOutcome::Succeeded).into(),
            Err(InstallError::Cancelled) => ended(InstallOutcome::Cancelled).into(),
            Err(InstallError::Failed(why)) => {
                ended(InstallOutcome::Failed).with(Detail::Text(why.clone()))
            }
        };
        self.record(vec![entry]);
        self.refresh();
        if result.is_ok() && !stop.is_cancelled() {
            self.updates.send(Update::SetupInstalled);
        }
    }

    /// On a connection of its own, since `auto` may have chosen another backend for the grant.
    pub(super) fn check_driver(&mut self) {
        self.match_connections();
        let Some(open) = &self.desktop else { return };
        if let Some(place) = self.ledger().consent.desktop_place().filter(|it| **it != Place::Mine)
        {
            return self.updates.info(format!(
                "This grant is for {place}, so Cua Driver is not tried on your own desktop. \
                 `agent computer doctor` checks it."
            ));
        }
        let time = self.config.settings.computer.timeout;
        let ticket = self.ticket(Permit::inert(), open.worker.stop.child_token(), time);
        let (catalogue, updates) = (self.catalogue(), self.updates.clone());
        thread::spawn(move || {
            let connected = catalogue.connect("cua", &Place::Mine, Default::default(), &ticket);
            match connected.and_then(|mut backend| backend.own_tools(&ticket)) {
                Ok(tools) => updates.info(format!(
                    "Cua Driver answered, and {} of its {} tools are allowed. That does not prove \
                     that capture or input will work; `agent computer doctor` checks more.",
                    tools.iter().filter(|tool| tool.denied.is_none()).count(),
                    tools.len()
                )),
                Err(_) if ticket.is_stopped() => {}
                Err(error) => {
                    updates.warn(format!("Cua Driver failed its check: {}", error.message))
                }
            }
        });
    }
}
