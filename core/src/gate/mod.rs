//! The one place that decides whether a call may start.

mod permit;

pub use permit::Permit;

use crate::consent::Consent;
use crate::{Event, Record, Scope};

pub struct Gate;

impl Gate {
    /// The permit for a committed `call_started`, given the consent that it was applied to.
    pub fn permit(consent: &Consent, started: &Record) -> Option<Permit> {
        let Event::CallStarted { class, grant, .. } = &started.event else { return None };
        if consent.violation(started).is_some() {
            return None;
        }
        let named = consent.live.iter().find(|live| Some(live.seq) == *grant);
        Some(Permit {
            call: started.seq,
            class: *class,
            terms: named.map(|live| live.grant.terms.clone()),
            may_capture: !class.desktop_scopes().is_empty()
                && consent.grant_for(Scope::Capture, started.time).is_some(),
        })
    }
}
