//! What the footer and the dashboard show, and what the settings allow.

use super::Engine;
use crate::{Connection, Status, Update};
use agent_core::gate::Access;
use agent_core::{Place, SavedChoice, Surface};

impl Engine {
    pub(super) fn publish(&mut self) {
        let (ledger, settings) = (self.ledger(), &self.config.settings);
        let status = Status {
            consent: ledger.consent.clone(),
            connection: self.connection(),
            access: self.gate.describe(ledger),
            default: ledger.default_place().cloned(),
            busy: self.is_busy(),
            model: self.config.model.as_ref().ok().map(|model| model.name().into()),
            profile: settings.profile.clone(),
            profiles: settings.profiles.clone(),
            shell_mode: settings.shell.mode.name(),
            shell_place: self.workspace_name(),
            backend: self.backend_facts.clone(),
        };
        if self.shown.as_ref() != Some(&status) {
            self.shown = Some(status.clone());
            self.updates.send(Update::Status(Box::new(status)));
        }
    }

    fn connection(&self) -> Connection {
        match &self.desktop {
            Some(open) if open.readiness.is_some() => Connection::On,
            Some(_) => Connection::Connecting,
            None if self.is_closing() => Connection::Closing,
            None if self.install.is_some() => Connection::Installing,
            None => Connection::Off,
        }
    }

    /// Builds the gate. A backend is loaded only if the settings let calls ask for one.
    pub(super) fn probe(&mut self) -> Option<String> {
        let catalogue = self.catalogue();
        let policy = self.config.gate(&catalogue, false).policy().clone();
        let probed =
            (policy.may_ask && policy.bar.is_none()).then(|| catalogue.choose(&policy.place));
        self.backend = probed.clone().and_then(Result::ok);
        self.gate = self.config.gate(&catalogue, self.backend.is_some());
        probed?.err().map(Into::into)
    }

    /// Readiness is read afresh each time, since the person may just have installed something.
    pub(super) fn refresh(&mut self) {
        let _ = self.journal.catch_up();
        self.probe();
        let catalogue = self.catalogue();
        let status = catalogue.status();
        let (consent, policy) = (&self.ledger().consent, self.gate.policy());
        let saved = match &consent.choice {
            SavedChoice::On(terms) => Some(&terms.place).filter(|place| policy.reaches(place)),
            SavedChoice::Unset | SavedChoice::Off(_) => None,
        };
        let place = consent.desktop_place().or(saved).unwrap_or(&policy.place);
        let backend = catalogue.choose(place).map_or("none is ready".into(), |choice| {
            format!("{} ({})", choice.name, choice.readiness.mechanism)
        });
        let driver =
            status.driver.map_or("not installed".into(), |path| path.display().to_string());
        let mut facts = vec![("Backend", backend), ("Cua Driver", driver)];
        if *place == policy.place {
            facts.extend(status.desktop_warning.map(|warning| ("Desktop", warning)));
            facts.extend(status.missing.into_iter().map(|missing| ("Missing", missing)));
        }
        self.backend_facts = facts;
    }

    /// `unready` is why no backend could be offered.
    pub(super) fn announce_settings(&self, unready: Option<String>) {
        if let Some(warning) = &self.config.warning {
            self.updates.warn(warning);
        }
        if self.config.surface != Surface::Tui || self.config.is_unreadable() {
            return;
        }
        let (ledger, policy) = (self.ledger(), self.gate.policy());
        let in_advance = self.gate.answers_in_advance(ledger);
        let desktop = match self.gate.access(ledger) {
            Access::Barred(bar) => format!("No desktop or commands: {}.", bar.explain()),
            _ if in_advance => "Unattended: the model gets desktop access with no prompt.".into(),
            _ if ledger.consent.desktop().is_some() => "/computer off ends desktop access.".into(),
            _ if policy.may_ask => "The model may ask for desktop access.".into(),
            _ => "The model gets desktop access only from /computer on.".into(),
        };
        let place = self.workspace_name();
        let commands = match &policy.shell {
            _ if policy.bar.is_some() => String::new(),
            None => format!(" It can use the files in {place}, and runs no commands."),
            Some(Place::Mine) if !in_advance => {
                format!(" After one prompt it can run commands in {place}.")
            }
            Some(_) => format!(" It can run commands in {place}."),
        };
        let profile = self.config.settings.profile.as_ref().map(|name| format!("Profile {name}. "));
        self.updates.info(format!("{}{desktop}{commands}", profile.unwrap_or_default()));
        if let Some(why) = unready {
            self.updates.warn(format!("The computer tool is not offered: {why}"));
        }
        if let Err(why) = &self.config.model {
            self.updates.warn(why);
        }
    }
}
