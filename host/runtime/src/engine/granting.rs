//! The person's commands that give access or change what may be given.

use super::Engine;
use super::asking::Purpose;
use crate::config::Config;
use crate::{OnRequest, prompts};
use agent_core::gate::{Gate, Ledger};
use agent_core::{Ends, Entry, ErrorCode, Event, Grant, Place, Scope, Source, Terms};
use agent_home::now;
use agent_shell::Workspace;
use std::time::Duration;
use std::{env, mem};

/// Desktop access that the person says yes to.
pub struct Confirmed {
    access: Asked,
    then: Then,
}

enum Asked {
    Saved { terms: Terms, duration: Option<Duration> },
    ForProcess(Grant),
}

/// What desktop access was wanted for.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Nothing,
    Share,
    CheckDriver,
}

impl Engine {
    pub(super) fn ask_to_turn_on(&mut self, request: OnRequest, then: Then) {
        if self.refuses_granting() {
            return;
        }
        match self.offer_for(&request) {
            Ok((terms, note)) => {
                let prompt = prompts::turn_on(&terms, request.duration, note);
                let access = Asked::Saved { terms, duration: request.duration };
                self.ask(prompt, Purpose::Grant(Confirmed { access, then }));
            }
            Err(why) => self.updates.warn(format!("Cannot turn access on: {why}")),
        }
    }

    /// The terms that a backend here can honour, and what the prompt should say first.
    fn offer_for(&self, request: &OnRequest) -> Result<(Terms, Option<String>), String> {
        let policy = self.gate.policy();
        let catalogue = self.catalogue();
        let chosen = request.place.as_ref().or(self.ledger().consent.desktop_place());
        let (place, note) = match chosen.unwrap_or(&policy.place) {
            Place::Mine if chosen.is_none() && has_no_display() => (
                Place::Private,
                Some("DISPLAY is not set, so a private desktop is offered.".into()),
            ),
            Place::Mine => (Place::Mine, catalogue.status().desktop_warning),
            place => (place.clone(), None),
        };
        if !policy.reaches(&place) {
            let named = &policy.place;
            return Err(format!("the settings name {named}, not {place}; change computer.backend"));
        }
        let backend = catalogue.choose(&place)?;
        if !request.apps.is_empty() && !backend.readiness.features.app_grants {
            return Err(format!("the {} backend cannot enforce --app; leave it out", backend.name));
        }
        Ok((Terms { apps: request.apps.clone(), ..Terms::whole(place) }, note))
    }

    pub(super) fn confirm(&mut self, mut confirmed: Confirmed) {
        if let Asked::Saved { terms, duration } = &mut confirmed.access {
            terms.expires = duration.map(|time| now().after(time));
            self.record(Gate::make_way(self.ledger()));
        }
        self.confirmed = Some(confirmed);
    }

    pub(super) fn grant_confirmed(&mut self) -> bool {
        let closing = self.is_closing();
        let Some(Confirmed { access, then }) = self.confirmed.take_if(|_| !closing) else {
            return false;
        };
        let granted = self.grant(Ends::Desktop, |gate, ledger| match &access {
            Asked::Saved { terms, .. } => gate.turn_on(ledger, terms),
            Asked::ForProcess(grant) => gate.allow(ledger, grant, now()),
        });
        match then {
            Then::Share if granted => self.ask_to_share(),
            Then::CheckDriver if granted => self.check_driver(),
            _ => {}
        }
        true
    }

    pub(super) fn grant_for_call(&mut self, grant: Grant) {
        let ends = if grant.is_desktop() { Ends::Desktop } else { Ends::Shell };
        if !self.grant(ends, |gate, ledger| gate.allow(ledger, &grant, now())) {
            self.fail_first_waiting(
                ErrorCode::NotAuthorized.because("the grant did not take effect"),
            );
        }
        // The person sees that there is access before anything runs under it.
        self.publish();
    }

    /// True if something was granted and saved.
    fn grant(&mut self, kind: Ends, decide: impl Fn(&Gate, &Ledger) -> Vec<Entry>) -> bool {
        match self.journal.commit(|ledger| decide(&self.gate, ledger)) {
            Ok(records) => records.iter().any(|record| matches!(record.event, Event::Granted(_))),
            Err(error) => {
                self.journal.hold(Gate::withdraw(kind));
                self.updates
                    .warn(format!("The grant could not be saved, so it is withdrawn: {error}"));
                false
            }
        }
    }

    pub(super) fn ask_to_share(&mut self) {
        if self.refuses_granting() {
            return;
        }
        let consent = &self.ledger().consent;
        let holds = |scope| consent.grant_for(scope, now()).is_some();
        if consent.shared {
            self.updates.info("This session is already sharing.");
        } else if !self.seat.is_listening() {
            self.updates.warn("This session has no socket, so it cannot share. Try /new.");
        } else if let Some(grant) = self.gate.missing_for_sharing(self.ledger(), now()) {
            let prompt = prompts::allow(&grant, "");
            let in_advance = grant.source == Source::UnattendedSetting;
            let confirmed = Confirmed { access: Asked::ForProcess(grant), then: Then::Share };
            match in_advance {
                true => self.confirm(confirmed),
                false => _ = self.ask(prompt, Purpose::Grant(confirmed)),
            }
        } else if !(holds(Scope::Capture) && holds(Scope::Control)) {
            self.ask_to_turn_on(OnRequest::default(), Then::Share);
        } else if self.gate.answers_in_advance(self.ledger()) {
            self.share(Source::UnattendedSetting);
        } else {
            self.ask(prompts::share(), Purpose::Share);
        }
    }

    pub(super) fn share(&mut self, source: Source) {
        match self.journal.commit(|ledger| self.gate.share(ledger, source)) {
            Ok(records) if records.is_empty() => {
                self.updates
                    .warn("Access has ended, so nothing is shared. Run /computer share again.");
            }
            Ok(_) => self.handle.switch.set_sharing(true),
            Err(error) => self.updates.warn(format!("Nothing is shared: {error}")),
        }
    }

    /// Also brings the ledger up to date, since what follows may rest on another process's choice.
    pub(super) fn refuses_granting(&mut self) -> bool {
        let _ = self.journal.catch_up();
        let why = self.gate.forbids_granting(self.ledger());
        why.inspect(|why| self.updates.warn(format!("Refused: {why}."))).is_some()
    }

    pub(super) fn set_plan(&mut self, on: bool) {
        if on != self.ledger().consent.plan {
            self.abandon_granting();
            self.record(Gate::set_plan(self.ledger(), on));
        }
    }

    pub(super) fn set_profile(&mut self, name: Option<&str>) {
        if self.is_busy() {
            return self.updates.warn("Wait for the turn to end, or press Esc, then try again.");
        }
        let mut config =
            match Config::load(&self.home, self.config.surface, self.config.no_tools, name) {
                Ok(config) => config,
                Err(error) => {
                    return self.updates.warn(format!("{error}\nThe settings are unchanged."));
                }
            };
        config.keep_model_of(&self.config);
        self.abandon_granting();
        let earlier = mem::replace(&mut self.config, config).settings;
        let gate = self.gate.clone();
        let unready = self.probe();
        self.record(self.gate.after_profile_change(&gate, self.ledger()));
        // A connection keeps what it was made with, and a private desktop's apps end with it.
        let settings = self.config.settings.clone();
        if earlier.computer.backend != settings.computer.backend {
            if self.ledger().consent.desktop_place() == Some(&Place::Private) {
                self.updates.warn("The backend has changed, so the private desktop starts afresh.");
            }
            self.disconnect(Ends::Desktop);
        }
        let bytes = settings.computer.max_output_bytes;
        self.tell_computer(move |computer| computer.limit_output(bytes));
        if let Some(worker) = &self.workspace {
            worker.run(move |workspace| workspace.limit_output(bytes));
        }
        if earlier.shell != settings.shell {
            self.disconnect(Ends::Shell);
        }
        self.announce_settings(unready);
    }

    pub(super) fn workspace_name(&self) -> String {
        Workspace::describe(&self.config.settings)
    }
}

fn has_no_display() -> bool {
    let unset = |name| env::var_os(name).is_none_or(|value| value.is_empty());
    cfg!(target_os = "linux") && unset("DISPLAY") && unset("WAYLAND_DISPLAY")
}
