//! The one place that decides what is allowed.
//!
//! [`Gate::judge`] decides each call, `changes` decides how consent itself changes, and `notice`
//! puts the state into words. All of them read a [`Ledger`] and give entries to commit.

mod changes;
mod ledger;
mod notice;
mod permit;
mod policy;
#[cfg(test)]
mod tests;

pub use ledger::Ledger;
pub use permit::Permit;
pub use policy::{Bar, Policy};

use crate::consent::{Consent, LiveGrant};
use crate::{
    Call, CallError, Caller, Class, Detail, Entry, ErrorCode, Event, Grant, Lifetime, Place,
    Reason, Record, SavedChoice, Scope, Source, Terms, Time,
};

#[derive(Clone, Debug)]
pub struct Gate {
    policy: Policy,
}

/// The first of the six rules that applies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Barred(Bar),
    TurnedOff(Reason),
    /// With the terms on which capture may be asked for, if it may.
    Plan(Option<Terms>),
    Saved,
    /// Each scope is asked for when a call first needs it.
    Asks(Terms),
    Off,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Commit this `call_started`, then take its [`Permit`].
    Start(Entry),
    /// Commit these, then judge the call again.
    First(Vec<Entry>),
    /// Ask the person for this grant, then judge the call again.
    Ask(Grant),
    Refuse(CallError),
}

/// The tools that a request carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offer {
    pub computer: bool,
    pub commands: bool,
    pub file_reads: bool,
    pub file_writes: bool,
}

impl Gate {
    /// A gate that grants nothing, for every surface but the TUI.
    pub fn headless(no_tools: bool) -> Self {
        Self { policy: Policy::barred(if no_tools { Bar::NoTools } else { Bar::Headless }) }
    }

    /// A gate that can grant. Only a session that holds a terminal may build one.
    pub fn interactive(policy: Policy) -> Self {
        Self { policy }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn access(&self, Ledger { consent, .. }: &Ledger) -> Access {
        let policy = &self.policy;
        let asks = |terms: Terms| {
            (policy.may_ask && policy.backend_ready && policy.reaches(&terms.place))
                .then_some(terms)
        };
        let whole = Terms::whole(policy.place.clone());
        match (policy.bar, &consent.choice) {
            (Some(bar), _) => Access::Barred(bar),
            (_, SavedChoice::Off(reason)) => Access::TurnedOff(*reason),
            (_, SavedChoice::On(terms)) if consent.plan => Access::Plan(asks(terms.clone())),
            _ if consent.plan => Access::Plan(asks(whole)),
            _ if consent.desktop().is_some_and(|live| live.grant.lifetime == Lifetime::Saved) => {
                Access::Saved
            }
            // A saved grant that is no longer live can be asked for again, but never a wider one.
            (_, SavedChoice::On(terms)) => asks(terms.clone()).map_or(Access::Off, Access::Asks),
            (_, SavedChoice::Unset) => asks(whole).map_or(Access::Off, Access::Asks),
        }
    }

    pub fn offer(&self, ledger: &Ledger) -> Offer {
        let Policy { bar, shell, .. } = &self.policy;
        let in_sandbox = matches!(shell, Some(Place::Sandbox(_)));
        let plan = ledger.consent.plan;
        // Where the settings promise a sandbox, files on this machine are no substitute for it.
        let file_reads = match bar {
            Some(Bar::NoTools | Bar::UnreadableSettings) => false,
            Some(Bar::Headless | Bar::Disabled) => !in_sandbox,
            None => !(in_sandbox && plan && ledger.must_ask()),
        };
        Offer {
            computer: ledger.consent.desktop().is_some()
                || matches!(self.access(ledger), Access::Asks(_) | Access::Plan(Some(_))),
            commands: bar.is_none() && shell.is_some() && !plan,
            file_reads,
            file_writes: file_reads && !plan,
        }
    }

    pub fn judge(&self, ledger: &Ledger, call: &Call, now: Time) -> Verdict {
        let lapsed = Self::lapsed(ledger, now);
        if !lapsed.is_empty() {
            return Verdict::First(lapsed);
        }
        let allowed = match call.class {
            _ if matches!(call.caller, Caller::Outside(_)) && !ledger.consent.shared => {
                Err(refuse("this session is not sharing; the person can run /computer share in it"))
            }
            Class::Inert => self.policy.bar.map_or(Ok(None), |bar| Err(refuse(bar.explain()))),
            Class::Observe | Class::Input | Class::Launch => self.judge_desktop(ledger, call, now),
            Class::Command | Class::ReadFile | Class::WriteFile => {
                self.judge_workspace(ledger, call)
            }
        };
        allowed.map_or_else(
            |verdict| *verdict,
            |grant| {
                let started = Event::CallStarted {
                    caller: call.caller.clone(),
                    tool: call.tool.clone(),
                    action: call.action.clone(),
                    class: call.class,
                    grant: grant.map(|live| live.seq),
                    step_of: call.step_of,
                };
                Verdict::Start(started.with(Detail::Request(call.request.clone())))
            },
        )
    }

    /// The permit for a committed `call_started`, given the consent that it was applied to.
    pub(crate) fn permit(policy: &Policy, consent: &Consent, started: &Record) -> Option<Permit> {
        let Event::CallStarted { caller, class, grant, .. } = &started.event else { return None };
        if consent.violation(started).is_some() {
            return None;
        }
        let named = consent.live.iter().find(|live| Some(live.seq) == *grant);
        Some(Permit {
            call: started.seq,
            caller: caller.clone(),
            class: *class,
            terms: named.map(|live| live.grant.terms.clone()),
            rules: policy.rules_under(named.map(|live| &live.grant.terms)).into(),
            may_capture: !class.desktop_scopes().is_empty()
                && consent.grant_for(Scope::Capture, started.time).is_some(),
        })
    }

    /// Whether `computer.unattended` answers prompts just now.
    pub fn answers_in_advance(&self, ledger: &Ledger) -> bool {
        self.policy.may_ask && self.policy.unattended && !ledger.must_ask()
    }

    fn judge_desktop<'a>(&self, ledger: &'a Ledger, call: &Call, now: Time) -> Allowed<'a> {
        let askable = match self.access(ledger) {
            Access::Plan(_) if call.class.changes_desktop() => return Err(refuse(PLAN_MODE)),
            Access::Asks(terms) | Access::Plan(Some(terms)) => Some(terms),
            Access::Barred(_) | Access::TurnedOff(_) => return Err(refuse(self.describe(ledger))),
            Access::Saved | Access::Plan(None) | Access::Off => None,
        };
        let mut last = None;
        for &scope in call.class.desktop_scopes() {
            last = ledger.consent.grant_for(scope, now);
            if last.is_none() {
                let terms = askable.ok_or_else(|| refuse(self.describe(ledger)))?;
                return Err(self.obtain(ledger, call, scope, terms));
            }
        }
        Ok(last)
    }

    fn judge_workspace<'a>(&self, ledger: &'a Ledger, call: &Call) -> Allowed<'a> {
        let offer = self.offer(ledger);
        let offered = match call.class {
            Class::Command => offer.commands,
            Class::WriteFile => offer.file_writes,
            _ => offer.file_reads,
        };
        let plan = ledger.consent.plan;
        match (self.policy.bar, &self.policy.shell) {
            _ if call.caller != Caller::Model => Err(refuse("only desktop access can be shared")),
            (Some(bar), _) if !offered => Err(refuse(bar.explain())),
            _ if !offered && plan => Err(refuse(PLAN_MODE)),
            _ if !offered => Err(refuse("shell.mode is none; the person can change that setting")),
            (Some(_), _) | (_, None) => Ok(None),
            // Plan mode holds no shell grant, so its reads stay confined, here or in the sandbox.
            _ if plan => Ok(None),
            (None, Some(place)) => ledger.consent.shell().map(Some).ok_or_else(|| {
                self.obtain(ledger, call, Scope::Shell, Terms::whole(place.clone()))
            }),
        }
    }

    /// How to come by a missing scope: from a setting, from the person, or not at all.
    fn obtain(&self, ledger: &Ledger, call: &Call, scope: Scope, terms: Terms) -> Box<Verdict> {
        let sandbox = scope == Scope::Shell && matches!(terms.place, Place::Sandbox(_));
        let grant =
            |source| Grant { scopes: vec![scope], terms, lifetime: Lifetime::Process, source };
        let granted = |grant| Box::new(Verdict::First(vec![Event::Granted(grant).into()]));
        if call.caller != Caller::Model {
            refuse(format!("the live grant lacks {scope}; the person can run /computer on"))
        } else if sandbox && !ledger.must_ask() {
            granted(grant(Source::SandboxSetting))
        } else if let Some(declined) = ledger.consent.declined.first() {
            refuse(format!("the person declined {declined} access; stop, and try no other way in"))
        } else if self.answers_in_advance(ledger) {
            granted(grant(Source::UnattendedSetting))
        } else {
            Box::new(Verdict::Ask(grant(Source::Prompt)))
        }
    }
}

/// The grant that a call runs under, if it needs one, or what has to happen instead.
type Allowed<'a> = Result<Option<&'a LiveGrant>, Box<Verdict>>;

const PLAN_MODE: &str = "plan mode changes nothing; only /plan leaves it";

fn refuse(why: impl Into<String>) -> Box<Verdict> {
    Box::new(Verdict::Refuse(ErrorCode::NotAuthorized.because(why)))
}
