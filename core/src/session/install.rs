//! `/computer setup`: install Cua Driver if it is missing, then ask for access and check it.

use super::context::{Outbox, SessionView, Signal};
use super::granting::{Motive, refuses_granting};
use super::prompts::{Purpose, wording};
use super::{DriverSearch, Effect, Errand, Problem, Update};
use crate::{Detail, Entry, Event, Install, InstallOutcome, Place};
use std::mem;

#[derive(Default)]
pub enum DriverSetup {
    #[default]
    Idle,
    Searching,
    Confirmed(Install),
    Installing(Install),
    /// Its processes have not ended yet.
    Cancelled(Install),
}

impl DriverSetup {
    pub fn is_installing(&self) -> bool {
        matches!(self, Self::Installing(_))
    }

    pub fn is_closing(&self) -> bool {
        matches!(self, Self::Cancelled(_))
    }

    pub fn begin(&mut self, view: &SessionView, out: &mut Outbox) {
        if refuses_granting(view, out) {
            return;
        }
        if view.is_busy() {
            out.warn("Setup cannot start mid-turn. Wait for the turn, or press Esc.");
        } else if matches!(self, Self::Idle) {
            *self = Self::Searching;
            out.signal(Signal::Errand(Errand::FindDriver));
        } else {
            out.info("The installer is still running. /computer off cancels it.");
        }
    }

    pub fn searched(&mut self, search: DriverSearch, view: &SessionView, out: &mut Outbox) {
        if !matches!(self, Self::Searching) {
            return;
        }
        *self = Self::Idle;
        match search {
            DriverSearch::Missing { install, explanation } => {
                out.signal(Signal::Ask(wording::install(explanation), Purpose::Install(install)));
            }
            DriverSearch::Found { path } => {
                out.info(format!("Cua Driver is installed at {path}."));
                out.signal(match view.ledger.consent.desktop() {
                    Some(_) => Signal::CheckDriver,
                    None => Signal::OfferAccess(Motive::DriverCheck),
                });
            }
        }
    }

    pub fn confirm(&mut self, install: Install) {
        *self = Self::Confirmed(install);
    }

    pub fn decide(&self) -> Option<Vec<Entry>> {
        let Self::Confirmed(what) = self else { return None };
        Some(vec![Event::InstallStarted { what: what.clone() }.into()])
    }

    pub fn conclude(&mut self, failure: Option<&Problem>, out: &mut Outbox) {
        match (mem::take(self), failure) {
            (Self::Confirmed(what), None) => {
                *self = Self::Installing(what);
                out.effect(Effect::Install);
            }
            (_, Some(problem)) => out.warn(format!("The installer was not started: {problem}")),
            (_, None) => {}
        }
    }

    pub fn cancel(&mut self, out: &mut Outbox) {
        if let Self::Installing(what) | Self::Cancelled(what) = mem::take(self) {
            *self = Self::Cancelled(what);
            out.effect(Effect::CancelInstall);
        }
    }

    pub fn installed(&mut self, outcome: InstallOutcome, why: Option<String>, out: &mut Outbox) {
        let wanted = self.is_installing();
        let (Self::Installing(what) | Self::Cancelled(what)) = mem::take(self) else { return };
        out.fact(Entry {
            event: Event::Installed { what, outcome },
            detail: why.map(Detail::Text),
        });
        if wanted && outcome == InstallOutcome::Succeeded {
            out.after_save(Effect::Show(Update::SetupInstalled));
        }
    }
}

/// It has a connection of its own, since `auto` may have chosen another backend for the grant.
pub fn check_driver(view: &SessionView, out: &mut Outbox) {
    match view.ledger.consent.desktop_place() {
        Some(Place::Mine) => out.effect(Effect::CheckDriver),
        Some(place) => out.info(format!(
            "This grant is for {place}, so Cua Driver is not tried on your own desktop. \
             `agent computer doctor` checks it."
        )),
        None => {}
    }
}
