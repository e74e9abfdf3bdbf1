//! From the person's wish for access, through their yes, to the grant.

use super::context::{Outbox, SessionView, Signal};
use super::prompts::{Purpose, wording};
use super::{Errand, Now, OnRequest, Problem, ReadyBackend};
use crate::gate::Gate;
use crate::{Entry, Event, Grant, Place, Record, Scope, Source, Terms};
use std::time::Duration;

const NO_DISPLAY: &str = "DISPLAY is not set, so a private desktop is offered. For the web alone, \
                          cancel and use /computer on browser.";

#[derive(Default)]
pub struct Granting {
    /// It waits for word of whether a backend can honour it.
    offer: Option<PendingOffer>,
    /// It waits for the clean-up of what it replaces. With the uptime of the person's yes.
    confirmed: Option<(Confirmed, Duration)>,
    sharing: Option<Source>,
}

struct PendingOffer {
    place: Place,
    /// The person has no display, and did not name a place.
    stands_in: bool,
    request: OnRequest,
    motive: Motive,
}

/// Access that the person says yes to.
pub struct Confirmed {
    access: Wanted,
    motive: Motive,
}

enum Wanted {
    Saved { terms: Terms, duration: Option<Duration> },
    ForProcess(Grant),
}

/// What access is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motive {
    Itself,
    Call,
    Sharing,
    DriverCheck,
}

pub enum GrantStep {
    Grant,
    Share,
}

impl Confirmed {
    pub fn for_call(grant: Grant) -> Self {
        Self { access: Wanted::ForProcess(grant), motive: Motive::Call }
    }
}

impl Granting {
    pub fn is_confirmed(&self) -> bool {
        self.confirmed.is_some() || self.sharing.is_some()
    }

    pub fn abandon(&mut self) {
        *self = Self::default();
    }

    pub fn offer(
        &mut self,
        request: OnRequest,
        motive: Motive,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        if refuses_granting(view, out) {
            return;
        }
        let policy = view.gate.policy();
        let chosen = request.place.as_ref().or(view.ledger.consent.desktop_place());
        let stands_in = chosen.is_none() && policy.place == Place::Mine && !view.config.has_display;
        let place = match chosen.unwrap_or(&policy.place) {
            _ if stands_in => Place::Private,
            Place::Browser { .. } => policy.browser(),
            Place::ConfinedDesktop(_) => policy.confined_desktop(),
            Place::Private if policy.place.is_a_private_desktop() => policy.place.clone(),
            place => place.clone(),
        };
        if !policy.reaches(&place) {
            let setting = match policy.place {
                Place::ConfinedDesktop(_) => "computer.confined",
                Place::Private => "computer.desktop",
                _ => "computer.backend",
            };
            return out.warn(format!(
                "Cannot turn access on: the settings name {}, not {place}; change {setting}",
                policy.place
            ));
        }
        out.signal(Signal::Errand(Errand::ChooseBackend(place.clone())));
        self.offer = Some(PendingOffer { place, stands_in, request, motive });
    }

    pub fn backend_chosen(
        &mut self,
        of: &Place,
        backend: Result<ReadyBackend, Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let Some(offer) = self.offer.take_if(|offer| offer.place == *of) else { return };
        let PendingOffer {
            place,
            stands_in,
            request: OnRequest { apps, sites, ask, duration, .. },
            motive,
        } = offer;
        let note = match backend {
            Err(why) => return out.warn(format!("Cannot turn access on: {why}")),
            Ok(ReadyBackend { name, features, .. }) if !apps.is_empty() && !features.app_grants => {
                return out.warn(format!(
                    "Cannot turn access on: the {name} backend cannot enforce --app; leave it out"
                ));
            }
            Ok(_) if !apps.is_empty() && place.is_a_browser() => {
                return out.warn("Cannot turn access on: the browser has no apps; leave out --app");
            }
            Ok(_) if !sites.is_empty() && !place.is_a_browser() => {
                return out.warn("Cannot turn access on: --site is for /computer on browser");
            }
            Ok(_) if !sites.is_empty() && view.is.keeping_private_desktop.is_some() => Some(
                "If the browser is open for other sites, it starts anew without its tabs.".into(),
            ),
            Ok(_) if stands_in => Some(NO_DISPLAY.into()),
            Ok(backend) => backend.desktop_warning,
        };
        let terms = Terms { apps, sites, ask, ..Terms::whole(place) };
        let prompt = wording::turn_on(
            &terms,
            &view.gate.policy().rules,
            &view.config.workspace,
            duration,
            note,
        );
        let confirmed = Confirmed { access: Wanted::Saved { terms, duration }, motive };
        out.signal(Signal::Ask(prompt, Purpose::Grant(confirmed)));
    }

    pub fn confirm(&mut self, confirmed: Confirmed, view: &SessionView, out: &mut Outbox) {
        if matches!(confirmed.access, Wanted::Saved { .. }) {
            out.facts(Gate::make_way(view.ledger));
        }
        self.confirmed = Some((confirmed, view.now.uptime));
    }

    pub fn offer_sharing(&mut self, view: &SessionView, out: &mut Outbox) {
        if refuses_granting(view, out) {
            return;
        }
        let consent = &view.ledger.consent;
        let holds = |scope| consent.grant_for(scope, view.now.wall).is_some();
        if consent.shared {
            out.info("This session is already sharing.");
        } else if !view.is.listening {
            out.warn("This session has no socket, so it cannot share. Try /new.");
        } else if let Some(grant) = view.gate.missing_for_sharing(view.ledger, view.now.wall) {
            let prompt = wording::allow(&grant, &view.gate.policy().rules, &view.config.workspace);
            let in_advance = grant.source == Source::UnattendedSetting;
            let confirmed =
                Confirmed { access: Wanted::ForProcess(grant), motive: Motive::Sharing };
            match in_advance {
                true => self.confirm(confirmed, view, out),
                false => out.signal(Signal::Ask(prompt, Purpose::Grant(confirmed))),
            }
        } else if !(holds(Scope::Capture) && holds(Scope::Control)) {
            self.offer(OnRequest::default(), Motive::Sharing, view, out);
        } else if view.gate.answers_in_advance(view.ledger) {
            self.share(Source::UnattendedSetting);
        } else {
            out.signal(Signal::Ask(wording::share(), Purpose::Share));
        }
    }

    pub fn share(&mut self, source: Source) {
        self.sharing = Some(source);
    }

    pub fn decide(&self, view: &SessionView) -> Option<(GrantStep, Vec<Entry>)> {
        if let Some(source) = self.sharing {
            return Some((GrantStep::Share, view.gate.share(view.ledger, source)));
        }
        let (confirmed, since) = self.confirmed.as_ref().filter(|_| !view.is.closing)?;
        let Now { wall, uptime } = view.now;
        let entries = match &confirmed.access {
            Wanted::Saved { terms, duration } => {
                let left =
                    duration.map(|whole| whole.saturating_sub(uptime.saturating_sub(*since)));
                let expires = left.map(|left| wall.after(left));
                view.gate.turn_on(view.ledger, &Terms { expires, ..terms.clone() })
            }
            Wanted::ForProcess(grant) => view.gate.allow(view.ledger, grant, wall),
        };
        Some((GrantStep::Grant, entries))
    }

    pub fn conclude(
        &mut self,
        step: GrantStep,
        committed: Result<&[Record], &Problem>,
        out: &mut Outbox,
    ) {
        match step {
            GrantStep::Share => {
                self.sharing = None;
                match committed {
                    Ok([]) => out
                        .warn("Access has ended, so nothing is shared. Run /computer share again."),
                    Ok(_) => {}
                    Err(problem) => out.warn(format!("Nothing is shared: {problem}")),
                }
            }
            GrantStep::Grant => {
                let Some((Confirmed { motive, .. }, _)) = self.confirmed.take() else { return };
                if let Err(problem) = committed {
                    out.warn(format!(
                        "The grant could not be saved, so it is withdrawn: {problem}"
                    ));
                }
                let mut records = committed.unwrap_or_default().iter();
                match (motive, records.any(|record| matches!(record.event, Event::Granted(_)))) {
                    (Motive::Sharing, true) => out.signal(Signal::OfferSharing),
                    (Motive::DriverCheck, true) => out.signal(Signal::CheckDriver),
                    (Motive::Call, false) => out.signal(Signal::GrantForCallFailed),
                    _ => {}
                }
            }
        }
    }
}

/// Also tells the person why.
pub fn refuses_granting(view: &SessionView, out: &mut Outbox) -> bool {
    let why = view.gate.forbids_granting(view.ledger);
    why.inspect(|why| out.warn(format!("Refused: {why}."))).is_some()
}
