//! The sites that the browser was kept from, and the person's adding one to the grant.

use super::context::{Outbox, SessionView, Signal};
use super::prompts::{Purpose, wording};
use super::{Effect, Problem};
use crate::{Entry, Event, Record, Seq};

const MOST_LISTED: usize = 12;

#[derive(Default)]
pub struct SiteChanges {
    /// Oldest first.
    pub blocked: Vec<String>,
    /// With the grant that it is for.
    confirmed: Option<(Seq, String)>,
}

impl SiteChanges {
    pub fn note_blocked(&mut self, site: String) {
        self.blocked.retain(|it| *it != site);
        self.blocked.drain(..self.blocked.len().saturating_sub(MOST_LISTED - 1));
        self.blocked.push(site);
    }

    pub fn offer(site: String, view: &SessionView, out: &mut Outbox) {
        match view.ledger.consent.desktop().filter(|live| !live.grant.terms.sites.is_empty()) {
            Some(live) => {
                out.signal(Signal::Ask(wording::add_site(&site), Purpose::Site(live.seq, site)))
            }
            None => out
                .warn("No live grant is held to some sites. Use /computer on browser --site HOST."),
        }
    }

    pub fn confirm(&mut self, grant: Seq, site: String) {
        self.confirmed = Some((grant, site));
    }

    pub fn decide(&self, view: &SessionView) -> Option<Vec<Entry>> {
        let (grant, site) = self.confirmed.clone()?;
        let is_live = view.ledger.consent.desktop().is_some_and(|live| live.seq == grant);
        Some(Vec::from_iter(is_live.then(|| Event::SiteAdded { grant, site }.into())))
    }

    pub fn conclude(
        &mut self,
        committed: Result<&[Record], &Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let Some((_, site)) = self.confirmed.take() else { return };
        match (committed, view.ledger.consent.desktop()) {
            (Ok([_]), Some(live)) => {
                self.blocked.retain(|it| *it != site);
                out.effect(Effect::KeepToSites(
                    view.gate.policy().rules.sites(&live.grant.terms.sites),
                ));
            }
            (Ok(_), _) => out.warn(format!("The grant has ended, so {site} was not added.")),
            (Err(problem), _) => out.warn(format!("{site} was not added: {problem}")),
        }
    }
}
