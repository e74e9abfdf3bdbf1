//! Waiting for what an input began: a navigation, requests, timers, animations and changes.

use crate::script::{self, Pulse};
use crate::tab::Tab;
use agent_plugin_kit::types::{Acted, Effect, Error, ErrorCode, Settle};
use agent_plugin_kit::{Result, devtools};
use serde_json::json;
use std::collections::HashMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub const AFTER_SCROLL: Settle = Settle { first_ms: 100, quiet_ms: 15, cap_ms: 600 };
pub const AFTER_LOAD: Settle = Settle { first_ms: 0, quiet_ms: 40, cap_ms: 1000 };

/// For a navigation, after which the host goes on waiting; and again for the requests of a page.
const NETWORK: Duration = Duration::from_secs(5);
/// For the view that goes with a new address.
const LATE_VIEW: Duration = Duration::from_secs(2);
/// For a page that says that it is at work, beyond the cap for one that only keeps changing.
const WORK: Duration = Duration::from_millis(900);
/// What a call keeps of its time for the look that ends it.
const TIME_TO_LOOK: Duration = Duration::from_secs(4);
/// A page tells of its timers and frames, so silence need only outlast a task or two.
const SILENCE_MS: u32 = 4;
const POLL: Duration = Duration::from_millis(2);

pub struct Settling {
    tab: Tab,
    bounds: Settle,
    /// Of each document, before the input.
    before: HashMap<u64, Pulse>,
}

pub struct Settled {
    pub effect: Effect,
    /// What it began is still going on.
    pub is_busy: bool,
    /// The press was swallowed, since something else had come under it.
    pub was_blocked: bool,
}

impl Settling {
    pub fn begin(tab: Tab, bounds: Settle) -> Result<Self> {
        Ok(Self { tab, bounds, before: pulses(tab)? })
    }

    /// For a page that could not be asked before.
    pub fn from_now(tab: Tab, bounds: Settle) -> Self {
        Self { tab, bounds, before: HashMap::new() }
    }

    /// Before a look that follows no input.
    pub fn until_quiet(self) -> Result<()> {
        let started = Instant::now();
        let is_restless = |pulse: &Pulse| pulse.age_ms < self.bounds.quiet_ms;
        while pulses(self.tab)?.values().any(is_restless)
            && started.elapsed() < millis(self.bounds.cap_ms)
        {
            sleep(POLL);
        }
        Ok(())
    }

    pub fn acted(self) -> Result<Acted> {
        self.finish().map(Settled::acted)
    }

    pub fn finish(mut self) -> Result<Settled> {
        let started = Instant::now();
        let left = millis(devtools::activity(self.tab.id)?.time_left_ms);
        let end = started + left.saturating_sub(TIME_TO_LOOK).max(left / 2);
        let (mut loaded, mut at_rest) = (started, started);
        let mut settled = Settled { effect: Effect::Unchanged, is_busy: false, was_blocked: false };
        loop {
            // Events that the page sent before this answer have arrived with it.
            let now = match pulses(self.tab) {
                Err(error) if !is_passing(&error) => return Err(after_input(error)),
                now => now.ok(),
            };
            settled.was_blocked |= now.iter().flatten().any(|(_, it)| it.blocked.is_some());
            let mut activity = devtools::activity(self.tab.id)?;
            while !activity.dialog && activity.front == self.tab.id {
                let is_loading = activity.fetching || activity.parsing;
                loaded = if is_loading { Instant::now() } else { loaded };
                // The tree says whether a page is still loading.
                settled.is_busy = !is_loading && activity.requests > 0;
                let waited = if is_loading { started.elapsed() } else { loaded.elapsed() };
                if !(is_loading || settled.is_busy) || waited > NETWORK || Instant::now() > end {
                    break;
                }
                sleep(POLL.max(started.elapsed() / 50));
                (activity, at_rest) = (devtools::activity(self.tab.id)?, Instant::now());
            }
            if activity.dialog || activity.front == 0 {
                return Ok(Settled { effect: Effect::Changed, is_busy: false, ..settled });
            }
            if activity.front != self.tab.id {
                self = Self::from_now(Tab::with_id(activity.front), AFTER_LOAD);
                settled.effect = Effect::Changed;
            } else if let Some(now) = now.filter(|_| at_rest.elapsed() > POLL || at_rest == started)
            {
                let has_stirred = activity.begun || self.has_changed(&now);
                if settled.effect == Effect::Unchanged
                    && (has_stirred || now.values().any(|it| it.has_canvas))
                {
                    settled.effect = Effect::Unknown;
                }
                if settled.was_blocked || self.is_over(&now, has_stirred, at_rest.elapsed()) {
                    return Ok(settled);
                }
            } else if activity.fetching || at_rest.elapsed() > LATE_VIEW {
                return Ok(Settled { effect: Effect::Unknown, ..settled });
            }
            if Instant::now() > end {
                return Ok(settled);
            }
            sleep(POLL.max(at_rest.elapsed() / 20));
        }
    }

    fn has_changed(&self, now: &HashMap<u64, Pulse>) -> bool {
        now.len() != self.before.len()
            || now
                .iter()
                .any(|(id, now)| self.before.get(id).is_none_or(|then| then.changes != now.changes))
    }

    fn is_over(&self, now: &HashMap<u64, Pulse>, has_stirred: bool, waited: Duration) -> bool {
        let is_new = |id: &u64| !self.before.contains_key(id);
        let has_moved_on = |(id, now): (&u64, &Pulse)| {
            self.before.get(id).is_some_and(|then| then.address != now.address)
        };
        let Settle { first_ms, quiet_ms, cap_ms } = self.bounds;
        if now.iter().any(|(id, it)| it.is_at_work || it.is_loading && is_new(id)) {
            return cap_ms == 0 || waited > millis(cap_ms) + WORK;
        }
        if !self.has_changed(now) && now.iter().any(has_moved_on) {
            return waited > LATE_VIEW;
        }
        // The timers of a page that has just loaded have no input as their cause.
        let silence = |id| if is_new(id) { AFTER_LOAD.quiet_ms } else { quiet_ms.min(SILENCE_MS) };
        match has_stirred {
            true => now.iter().all(|(id, it)| it.age_ms >= silence(id)) || waited > millis(cap_ms),
            false => waited >= millis(first_ms),
        }
    }
}

impl Settled {
    pub fn acted(self) -> Acted {
        match self.was_blocked {
            true => Acted::only_prepared(),
            false => Acted::new(self.effect, true).busy(self.is_busy),
        }
    }
}

/// A frame that cannot answer is left out.
fn pulses(tab: Tab) -> Result<HashMap<u64, Pulse>> {
    let mut all = HashMap::new();
    for document in devtools::documents(tab.id)? {
        match script::run(document, "page.pulse", json!({})) {
            Ok(pulse) => drop(all.insert(document, pulse)),
            Err(error) if all.is_empty() || error.code == ErrorCode::ControlStopped => {
                return Err(error);
            }
            Err(_) => {}
        }
    }
    Ok(all)
}

/// A dialog, a navigation or a tab that closes, each of which the tab's activity shows.
fn is_passing(error: &Error) -> bool {
    use ErrorCode::*;
    matches!(error.code, ActionUnavailable | ElementUnavailable | StaleState)
}

fn after_input(error: Error) -> Error {
    Error { message: format!("the input was sent, but {}", error.message), ..error }
}

fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}
