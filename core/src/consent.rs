//! What one session is allowed, as a fold over its records and the kill switches among them.

mod approvals;

use crate::{
    Class, Ends, Event, Grant, Lifetime, Place, Reason, Record, SavedChoice, Scope, Seq, Time,
};
use approvals::Approvals;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveGrant {
    /// The granting event.
    pub seq: Seq,
    pub grant: Grant,
}

/// A call that has started and has no result yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenCall {
    pub seq: Seq,
    pub class: Class,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Consent {
    pub choice: SavedChoice,
    /// The event that last saved the choice as on.
    pub chosen_at: Seq,
    /// Not yet revoked. One may have expired all the same: see [`Consent::grant_for`].
    pub live: Vec<LiveGrant>,
    pub plan: bool,
    pub shared: bool,
    /// Why desktop access last ended, until the next grant.
    pub last_revocation: Option<Reason>,
    /// What the person has said no to in this turn.
    pub declined: Vec<Scope>,
    pub open_calls: Vec<OpenCall>,
    pub approvals: Approvals,
    /// The person drives the private desktop or the browser.
    pub taken_over: bool,
}

impl Consent {
    pub fn apply(&mut self, record: &Record) {
        self.choice.apply(&record.event);
        self.approvals.apply(record, &self.open_calls);
        match &record.event {
            Event::SessionOpened { .. } | Event::KillSwitch => {
                self.live.clear();
                (self.shared, self.taken_over) = (false, false);
            }
            Event::DefaultTaken { .. } => self.chosen_at = record.seq,
            Event::Granted(grant) => {
                if grant.lifetime == Lifetime::Saved {
                    self.chosen_at = record.seq;
                }
                if grant.is_desktop() {
                    self.last_revocation = None;
                    self.declined.retain(|scope| !grant.scopes.contains(scope));
                }
                self.live.push(LiveGrant { seq: record.seq, grant: grant.clone() });
            }
            Event::Revoked { ends, reason } => {
                let had_desktop = self.desktop().is_some();
                self.live.retain(|live| !ends.covers(&live.grant));
                self.shared = false;
                self.taken_over &= *ends == Ends::Shell;
                if *ends != Ends::Shell && (had_desktop || reason.turns_off()) {
                    self.last_revocation = Some(*reason);
                }
            }
            Event::Declined { scope } => self.declined.push(*scope),
            Event::Shared { .. } => self.shared = true,
            Event::SiteAdded { grant, site } => {
                // No site at all means every site, so adding one must not narrow that.
                let limited = |live: &&mut LiveGrant| {
                    live.seq == *grant && !live.grant.terms.sites.is_empty()
                };
                self.live
                    .iter_mut()
                    .filter(limited)
                    .for_each(|it| it.grant.terms.sites.push(site.clone()));
            }
            Event::TakenOver { .. } => self.taken_over = true,
            Event::GivenBack => self.taken_over = false,
            Event::PlanMode { on } => self.plan = *on,
            Event::UserMessage | Event::TurnEnded { .. } => self.declined.clear(),
            Event::CallStarted { class, .. } => {
                self.open_calls.push(OpenCall { seq: record.seq, class: *class });
            }
            Event::CallFinished { call, .. } => self.open_calls.retain(|open| open.seq != *call),
            _ => {}
        }
    }

    pub fn grant_for(&self, scope: Scope, now: Time) -> Option<&LiveGrant> {
        self.live.iter().find(|LiveGrant { grant, .. }| {
            grant.scopes.contains(&scope) && !grant.terms.has_expired(now)
        })
    }

    /// The oldest live grant for a desktop. All of them name the same place.
    pub fn desktop(&self) -> Option<&LiveGrant> {
        self.live.iter().find(|live| live.grant.is_desktop())
    }

    pub fn shell(&self) -> Option<&LiveGrant> {
        self.live.iter().find(|live| !live.grant.is_desktop())
    }

    pub fn desktop_place(&self) -> Option<&Place> {
        self.desktop().map(|live| &live.grant.terms.place)
    }

    /// Whether the call is open, and the grant that it began under is live.
    pub fn still_covers(&self, call: Seq) -> bool {
        let is_its_grant = |open: &OpenCall, live: &LiveGrant| {
            live.seq < call && live.grant.is_desktop() != open.class.is_workspace()
        };
        let open = self.open_calls.iter().find(|open| open.seq == call);
        open.is_some_and(|open| self.live.iter().any(|live| is_its_grant(open, live)))
    }

    /// Why `record`, the next one to apply, lets a call do what consent does not cover.
    pub fn violation(&self, record: &Record) -> Option<&'static str> {
        match &record.event {
            Event::CallAimed { call, .. }
            | Event::Approved { call, .. }
            | Event::SecretUsed { call, .. }
                if !self.still_covers(*call) =>
            {
                Some("its call has ended, or the grant has")
            }
            event => self.approvals.violation(event).or_else(|| self.violation_at_start(record)),
        }
    }

    fn violation_at_start(&self, record: &Record) -> Option<&'static str> {
        let Event::CallStarted { caller, class, grant, .. } = &record.event else { return None };
        let needed: &[Scope] = match class {
            Class::Command => &[Scope::Shell],
            Class::ReadFile | Class::WriteFile if grant.is_some() => &[Scope::Shell],
            _ => class.desktop_scopes(),
        };
        let named = self.live.iter().find(|live| Some(live.seq) == *grant);
        if matches!(caller, crate::Caller::Outside(_)) && !self.shared {
            Some("an outside program called while the session was not shared")
        } else if self.taken_over && !class.desktop_scopes().is_empty() {
            Some("the person had taken over")
        } else if self.plan && !matches!(class, Class::Inert | Class::Observe | Class::ReadFile) {
            Some("the call could change something, in plan mode")
        } else if named.is_some_and(|live| !live.grant.terms.can_be_enforced()) {
            Some("its grant has terms that this version of agent cannot check")
        } else if needed.iter().any(|scope| self.grant_for(*scope, record.time).is_none()) {
            Some("no live grant covers the call")
        } else if needed
            .last()
            .is_some_and(|scope| !named.is_some_and(|live| live.grant.scopes.contains(scope)))
        {
            Some("the call names a grant that does not cover it")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{AskBefore, Caller, Confinement, Entry, Source, Terms};

    #[test]
    fn terms_that_cannot_be_enforced_allow_no_call_and_are_saved_as_off() {
        let (confinement, whole) = (Confinement { network: false }, Terms::whole(Place::Mine));
        let cases = [
            (whole.clone(), true),
            (Terms { sites: vec!["bank.example".into()], ..whole.clone() }, false),
            (Terms { ask: AskBefore::Risky, ..whole }, true),
            (Terms::whole(Place::ConfinedDesktop(confinement)), true),
            (Terms::whole(Place::ConfinedShell(confinement)), true),
            (Terms::whole(Place::browser(None)), true),
            (Terms::whole(Place::Browser { profile: None, confinement: Some(confinement) }), false),
        ];
        let record = |seq, event: Event| Entry::from(event).at(Seq(seq), Time(0), None);
        for (terms, is_allowed) in cases {
            for (scope, class) in [(Scope::Control, Class::Input), (Scope::Shell, Class::Command)] {
                let (scopes, terms) = (vec![scope], terms.clone());
                let grant =
                    Grant { scopes, terms, lifetime: Lifetime::Saved, source: Source::Command };
                let mut consent = Consent::default();
                consent.apply(&record(1, Event::Granted(grant)));
                let call = Event::CallStarted {
                    caller: Caller::Model,
                    tool: "t".into(),
                    action: None,
                    class,
                    grant: Some(Seq(1)),
                    step_of: None,
                };
                assert_eq!(consent.violation(&record(2, call)).is_none(), is_allowed);
                assert_eq!(consent.choice != SavedChoice::Off(Reason::Unenforceable), is_allowed);
            }
        }
    }
}
