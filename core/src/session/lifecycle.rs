//! Opening a session, switching to another and quitting.

use super::context::{Outbox, Outgoing, SessionView, Signal};
use super::prompts::{Purpose, wording};
use super::{Effect, Errand, Now, Opening, Problem, Update};
use crate::gate::Gate;
use crate::{Entry, SavedChoice};
use std::mem;
use std::time::Duration;

/// After this the supervisors finish the clean-up on their own.
const QUITTING_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Lifecycle {
    phase: Phase,
    /// It waits for word of whether it would lose entered text.
    ending: Option<(ClosingCommand, &'static str)>,
    no_socket: bool,
}

#[derive(Default)]
enum Phase {
    /// The saved choice or the default has not been taken up yet.
    Opening {
        resumed: bool,
    },
    #[default]
    Open,
    /// The session to switch to is being looked for.
    Seeking,
    /// Access is given up, and calls and clean-up have yet to end.
    Switching(Opening),
    Quitting {
        deadline: Duration,
    },
    Exited,
}

/// A command of the person's that ends the private desktop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClosingCommand {
    Close,
    /// To the session with this prefix, or else a new one.
    Switch(Option<String>),
    Quit,
}

pub enum LifecycleStep {
    Open { resumed: bool },
    Leave,
}

impl Lifecycle {
    pub fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    pub fn is_leaving(&self) -> bool {
        matches!(self.phase, Phase::Switching(_) | Phase::Quitting { .. } | Phase::Exited)
    }

    pub fn has_exited(&self) -> bool {
        matches!(self.phase, Phase::Exited)
    }

    pub fn is_listening(&self) -> bool {
        !self.no_socket
    }

    pub fn deadline(&self) -> Option<Duration> {
        if let Phase::Quitting { deadline } = self.phase { Some(deadline) } else { None }
    }

    pub fn enter(&mut self, resumed: bool, plan: bool, view: &SessionView, out: &mut Outbox) {
        *self = Self { phase: Phase::Opening { resumed }, ..Self::default() };
        out.facts(match resumed {
            true => {
                Gate::reopen(view.ledger, view.config.surface, plan, view.now.wall.max(view.latest))
            }
            false => Gate::create(view.config.surface, plan),
        });
    }

    pub fn not_listening(&mut self, problem: &Problem, out: &mut Outbox) {
        self.no_socket = true;
        out.warn(problem);
    }

    /// Goes ahead, or first finds out whether the person has to be asked.
    pub fn request(&mut self, ending: ClosingCommand, view: &SessionView, out: &mut Outbox) {
        if let Some(kept) = view.is.keeping_private_desktop {
            self.ending = Some((ending, kept));
            out.signal(Signal::Errand(Errand::FindEnteredText));
        } else {
            out.signal(Signal::End(ending));
        }
    }

    pub fn entered_text_found(&mut self, windows: &[String], out: &mut Outbox) {
        match self.ending.take() {
            Some((ending, _)) if windows.is_empty() => out.signal(Signal::End(ending)),
            Some((ending, kept)) => out.signal(Signal::Ask(
                wording::discard(&ending, kept, windows),
                Purpose::End(ending),
            )),
            None => {}
        }
    }

    pub fn seek(&mut self, prefix: Option<String>, out: &mut Outbox) {
        if self.is_open() {
            self.phase = Phase::Seeking;
            out.signal(Signal::Errand(Errand::FindSession(prefix)));
        }
    }

    pub fn found(&mut self, found: Result<Opening, Problem>, view: &SessionView, out: &mut Outbox) {
        if !matches!(self.phase, Phase::Seeking) {
            return out.effect(Effect::ReleaseFound);
        }
        self.phase = Phase::Open;
        match found {
            Ok(opening) if opening.id == view.id => out.info("That session is this one."),
            Ok(opening) => {
                self.phase = Phase::Switching(opening);
                out.signal(Signal::Leaving);
            }
            Err(problem) => out.warn(problem),
        }
    }

    pub fn allow_quitting(out: &mut Outbox) {
        out.effect(Effect::Show(Update::MayQuit));
    }

    pub fn quit(&mut self, now: Now, out: &mut Outbox) {
        if !matches!(self.phase, Phase::Quitting { .. } | Phase::Exited) {
            (self.phase, self.ending) =
                (Phase::Quitting { deadline: now.uptime + QUITTING_TIME }, None);
            out.signal(Signal::Leaving);
        }
    }

    /// After a stop, no session takes a saved grant up by itself.
    pub fn stop(&mut self, out: &mut Outbox) {
        let switching =
            self.ending.take_if(|it| matches!(it.0, ClosingCommand::Switch(_))).is_some();
        if switching || matches!(self.phase, Phase::Seeking | Phase::Switching(_)) {
            out.effect(Effect::ReleaseFound);
            out.warn("Access was stopped, so this session stays open. Switch again.");
        }
        if !matches!(self.phase, Phase::Quitting { .. } | Phase::Exited) {
            self.phase = Phase::Open;
        }
    }

    /// `at_rest` is whether no call, turn or clean-up is left.
    pub fn decide(&self, at_rest: bool, view: &SessionView) -> Option<(LifecycleStep, Vec<Entry>)> {
        let leaves = match self.phase {
            Phase::Opening { resumed } => {
                let entries = match resumed {
                    true => view.gate.renew(view.ledger),
                    false => view.gate.take_default(view.ledger, view.config.surface),
                };
                return Some((LifecycleStep::Open { resumed }, entries));
            }
            Phase::Switching(_) => at_rest,
            Phase::Quitting { deadline } => at_rest || view.now.uptime >= deadline,
            Phase::Open | Phase::Seeking | Phase::Exited => false,
        };
        (leaves && !view.saving).then(|| (LifecycleStep::Leave, Vec::new()))
    }

    pub fn conclude(
        &mut self,
        step: LifecycleStep,
        failure: Option<&Problem>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        match (step, mem::take(&mut self.phase), failure) {
            (LifecycleStep::Open { resumed }, _, None) => warn_of_other_place(resumed, view, out),
            (LifecycleStep::Open { .. }, _, Some(problem)) => {
                out.warn(format!("Access is off, because the log cannot be used: {problem}"));
            }
            (_, Phase::Switching(opening), None) => out.send(Outgoing::Enter(opening)),
            (_, Phase::Switching(_), Some(problem)) => {
                out.effect(Effect::ReleaseFound);
                out.warn(format!("This session stays open, as it is not saved yet: {problem}"));
            }
            (LifecycleStep::Leave, ..) => {
                if failure.is_some() {
                    out.warn("The last events of this session could not be saved.");
                }
                self.phase = Phase::Exited;
            }
        }
    }
}

fn warn_of_other_place(resumed: bool, view: &SessionView, out: &mut Outbox) {
    let saved = match &view.ledger.consent.choice {
        SavedChoice::On(terms) => Some(&terms.place),
        SavedChoice::Unset if !resumed => view.ledger.default_place(),
        SavedChoice::Unset | SavedChoice::Off(_) => None,
    };
    let policy = view.gate.policy();
    if let Some(place) = saved.filter(|place| policy.bar.is_none() && !policy.reaches(place)) {
        out.warn(format!(
            "Access was saved for {place}, but the settings now name {}. /computer on asks for that.",
            policy.place
        ));
    }
}
