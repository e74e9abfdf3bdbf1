//! The entries with which consent begins, changes and ends.

use super::{Access, Gate, Ledger, PLAN_MODE};
use crate::consent::OpenCall;
use crate::{
    CallError, Class, Detail, Ends, Entry, ErrorCode, Event, Finished, Grant, Lifetime, Outcome,
    Reason, Record, SavedChoice, Scope, Seq, Source, Surface, Terms, Time,
};

const DESKTOP: [Scope; 2] = [Scope::Capture, Scope::Control];

impl Gate {
    pub fn create(surface: Surface, plan: bool) -> Vec<Entry> {
        let events = [Event::SessionCreated { surface }, Event::SessionOpened { surface }];
        let plan = plan.then_some(Event::PlanMode { on: true });
        events.into_iter().chain(plan).map(Entry::from).collect()
    }

    /// A new session takes the default as its own saved choice.
    pub fn take_default(&self, ledger: &Ledger, surface: Surface) -> Vec<Entry> {
        let default = ledger.default_place().cloned().filter(|_| surface == Surface::Tui);
        let taken = default.and_then(|place| {
            if self.forbids_granting(ledger).is_some() {
                Some(Event::DefaultTaken { place })
            } else {
                let reaches = self.policy.reaches(&place);
                reaches.then(|| saved(Terms::whole(place), Source::Default))
            }
        });
        Vec::from_iter(taken.map(Entry::from))
    }

    /// Takes a session up again, and closes what a crash left open.
    pub fn reopen(ledger: &Ledger, surface: Surface, plan: bool, now: Time) -> Vec<Entry> {
        let consent = &ledger.consent;
        let mut entries: Vec<Entry> = consent.open_calls.iter().rev().map(abandoned).collect();
        let uncertain = consent.open_calls.iter().any(|call| call.class.changes_desktop());
        if uncertain && !matches!(consent.choice, SavedChoice::Off(_)) {
            entries.push(revoked(Ends::All, Reason::Uncertain).with(Detail::Text(CRASHED.into())));
        } else if matches!(&consent.choice, SavedChoice::On(terms) if terms.has_expired(now)) {
            entries.push(revoked(Ends::All, Reason::Expired).into());
        } else if ledger.has_killed_access() {
            entries.extend(Self::kill());
        } else {
            entries.extend(Self::close(ledger));
        }
        entries.push(Event::SessionOpened { surface }.into());
        entries.extend((plan != consent.plan).then(|| Event::PlanMode { on: plan }.into()));
        entries
    }

    /// A session that has been reopened takes up its saved grant.
    pub fn renew(&self, ledger: &Ledger) -> Vec<Entry> {
        match &ledger.consent.choice {
            SavedChoice::On(terms)
                if self.forbids_granting(ledger).is_none()
                    && self.policy.reaches(&terms.place)
                    && !ledger.has_killed_access() =>
            {
                vec![saved(terms.clone(), Source::Resumed).into()]
            }
            _ => Vec::new(),
        }
    }

    /// Ends what is live and changes no saved choice.
    pub fn close(ledger: &Ledger) -> Vec<Entry> {
        end_live(ledger, Ends::All, Reason::SessionEnded)
    }

    /// Why `/computer on`, `setup` and `share` are refused just now.
    pub fn forbids_granting(&self, ledger: &Ledger) -> Option<&'static str> {
        self.policy.bar.map(|bar| bar.explain()).or(ledger.consent.plan.then_some(PLAN_MODE))
    }

    /// Ends the live desktop grant, so that a confirmed `/computer on` can take its place.
    pub fn make_way(ledger: &Ledger) -> Vec<Entry> {
        end_live(ledger, Ends::Desktop, Reason::Replaced)
    }

    /// A confirmed `/computer on`.
    pub fn turn_on(&self, ledger: &Ledger, terms: &Terms) -> Vec<Entry> {
        if self.forbids_granting(ledger).is_some() || !self.policy.reaches(&terms.place) {
            return Vec::new();
        }
        let default = (!terms.is_narrowed()).then(|| terms.place.clone());
        let events = [saved(terms.clone(), Source::Command), Event::SwitchedOn { default }];
        Self::make_way(ledger).into_iter().chain(events.map(Entry::from)).collect()
    }

    /// A grant for this process that was asked for, unless things have changed since.
    pub fn allow(&self, ledger: &Ledger, grant: &Grant, now: Time) -> Vec<Entry> {
        let still_askable = match self.access(ledger) {
            _ if grant.source == Source::UnattendedSetting && ledger.must_ask() => false,
            _ if !grant.is_desktop() => {
                self.offer(ledger).commands
                    && self.policy.shell.as_ref() == Some(&grant.terms.place)
            }
            Access::Plan(terms) => {
                grant.scopes == [Scope::Capture] && terms.as_ref() == Some(&grant.terms)
            }
            Access::Asks(terms) => terms == grant.terms && !terms.has_expired(now),
            _ => false,
        };
        Vec::from_iter(still_askable.then(|| Event::Granted(grant.clone()).into()))
    }

    /// The grant for this process that sharing still needs, where calls may ask for one.
    pub fn missing_for_sharing(&self, ledger: &Ledger, now: Time) -> Option<Grant> {
        let Access::Asks(terms) = self.access(ledger) else { return None };
        let lacks = |scope: &Scope| ledger.consent.grant_for(*scope, now).is_none();
        let scopes: Vec<Scope> = DESKTOP.into_iter().filter(lacks).collect();
        let source = match self.answers_in_advance(ledger) {
            true => Source::UnattendedSetting,
            false => Source::Prompt,
        };
        (!scopes.is_empty()).then_some(Grant { scopes, terms, lifetime: Lifetime::Process, source })
    }

    pub fn share(&self, ledger: &Ledger, source: Source) -> Vec<Entry> {
        let allowed = self.forbids_granting(ledger).is_none()
            && ledger.consent.desktop().is_some()
            && (source != Source::UnattendedSetting || self.answers_in_advance(ledger));
        Vec::from_iter(allowed.then(|| Event::Shared { source }.into()))
    }

    /// `/computer off`.
    pub fn turn_off() -> Vec<Entry> {
        vec![revoked(Ends::All, Reason::Person).into(), Event::SwitchedOff.into()]
    }

    /// This session's part of the kill switch, whose own process saves the default.
    pub fn kill() -> Vec<Entry> {
        vec![revoked(Ends::All, Reason::KillSwitch).into()]
    }

    /// Undoes the grants of a commit that failed, since it may have reached the disk all the same.
    pub fn withdraw(unsaved: &[Entry]) -> Vec<Entry> {
        let withdrawn = |entry: &Entry| match &entry.event {
            Event::Granted(grant) => Some(Self::not_saved(grant.kind())),
            _ => None,
        };
        unsaved.iter().filter_map(withdrawn).collect()
    }

    pub fn not_saved(ends: Ends) -> Entry {
        revoked(ends, Reason::SaveFailed).into()
    }

    /// The result of a call whose start reached the log although its commit failed, if `refusal` is
    /// what its caller was told.
    pub fn unsent(started: &Record, refusal: &Entry) -> Option<Entry> {
        let Event::CallStarted { caller, .. } = &started.event else { return None };
        let Event::CallRefused { caller: told, code: ErrorCode::Internal, .. } = &refusal.event
        else {
            return None;
        };
        let error =
            ErrorCode::Internal.because("the call was not sent, because it could not be recorded");
        (caller == told).then(|| result(started.seq, error.into()))
    }

    /// Ends desktop access for a reason that has an explanation.
    pub fn end_desktop(reason: Reason, why: String) -> Vec<Entry> {
        vec![revoked(Ends::Desktop, reason).with(Detail::Text(why))]
    }

    /// Nothing that was granted on one side of plan mode holds on the other.
    pub fn set_plan(ledger: &Ledger, on: bool) -> Vec<Entry> {
        if ledger.consent.plan == on {
            return Vec::new();
        }
        let mut entries = end_live(ledger, Ends::All, Reason::PlanMode);
        entries.push(Event::PlanMode { on }.into());
        entries
    }

    /// Ends the grants that were given under `earlier` and do not hold under this gate.
    pub fn after_profile_change(&self, earlier: &Self, ledger: &Ledger) -> Vec<Entry> {
        let (new, old) = (&self.policy, &earlier.policy);
        let desktop = ledger.consent.desktop().is_some_and(|live| {
            new.bar.is_some()
                || (new.place != old.place && new.place != live.grant.terms.place)
                || (live.grant.lifetime == Lifetime::Process && !new.may_ask)
        });
        let shell = new.bar.is_some() || new.shell != old.shell;
        [(desktop, Ends::Desktop), (shell, Ends::Shell)]
            .into_iter()
            .filter(|(changed, _)| *changed)
            .flat_map(|(_, ends)| end_live(ledger, ends, Reason::ProfileChanged))
            .collect()
    }

    /// Revokes what time, or a kill switch that never reached this process, has already ended.
    pub fn lapsed(ledger: &Ledger, now: Time) -> Vec<Entry> {
        let saved_expired =
            matches!(&ledger.consent.choice, SavedChoice::On(terms) if terms.has_expired(now));
        if ledger.has_killed_access() {
            Self::kill()
        } else if saved_expired {
            vec![revoked(Ends::Desktop, Reason::Expired).into()]
        } else {
            Vec::new()
        }
    }

    /// Records a result. A desktop change with an uncertain outcome also ends the grant.
    pub fn finish(ledger: &Ledger, call: OpenCall, finished: Finished) -> Vec<Entry> {
        let outcome = finished.outcome();
        let mut entries = vec![result(call.seq, finished)];
        if let Outcome::Uncertain { code } = outcome
            && call.class.changes_desktop()
            && !matches!(ledger.consent.choice, SavedChoice::Off(_))
        {
            let why = format!(
                "Input may have arrived, but the call ended with {code}. \
                 Look at the desktop, then run /computer on to go on."
            );
            entries.extend(Self::end_desktop(Reason::Uncertain, why));
        }
        entries
    }
}

const CRASHED: &str = "agent ended in the middle of a call, so input may have arrived. \
                       Look at the desktop, then run /computer on to go on.";

fn abandoned(call: &OpenCall) -> Entry {
    let sent = !matches!(call.class, Class::Inert | Class::Observe | Class::ReadFile);
    let error = ErrorCode::Internal.because("agent ended before this call had a result");
    result(call.seq, CallError { sent, ..error.unanswered() }.into())
}

fn result(call: Seq, finished: Finished) -> Entry {
    Event::CallFinished { call, outcome: finished.outcome() }.with(Detail::Result(finished.result))
}

fn saved(terms: Terms, source: Source) -> Event {
    Event::Granted(Grant { scopes: DESKTOP.into(), terms, lifetime: Lifetime::Saved, source })
}

fn revoked(ends: Ends, reason: Reason) -> Event {
    Event::Revoked { ends, reason }
}

fn end_live(ledger: &Ledger, ends: Ends, reason: Reason) -> Vec<Entry> {
    let any = ledger.consent.live.iter().any(|live| ends.covers(&live.grant));
    Vec::from_iter(any.then(|| revoked(ends, reason).into()))
}
