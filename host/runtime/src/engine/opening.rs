//! Opening a session, switching to another and quitting.

use super::Engine;
use crate::config::Config;
use crate::journal::{Journal, Log};
use crate::seat::Seat;
use crate::session::Updates;
use crate::{Handle, Options, StartError, Update};
use agent_core::gate::{Gate, Ledger};
use agent_core::{Ends, SavedChoice, SessionSummary, Surface};
use agent_home::settings::SettingsError;
use agent_home::{Home, now};
use agent_store::StoreError;
use std::collections::VecDeque;
use std::thread;
use std::time::{Duration, Instant};

/// After this the supervisors finish the clean-up on their own.
const QUITTING_TIME: Duration = Duration::from_secs(5);
const SESSIONS_LISTED: usize = 200;

/// The session has given up its access, and waits for its calls and clean-up to end.
pub enum Leaving {
    Quit { deadline: Instant },
    Switch(Seat),
}

impl Leaving {
    pub fn deadline(&self) -> Option<Instant> {
        match self {
            Self::Quit { deadline } => Some(*deadline),
            Self::Switch(_) => None,
        }
    }
}

impl Engine {
    pub fn start(
        surface: Surface,
        home: Home,
        options: &Options,
        handle: Handle,
        updates: Updates,
    ) -> Result<Self, StartError> {
        let interactive = surface == Surface::Tui;
        let mut config =
            match Config::load(&home, surface, options.no_tools, options.profile.as_deref()) {
                Ok(config) => config,
                Err(error) if interactive && !matches!(error, SettingsError::NoProfile { .. }) => {
                    Config::unreadable(&error, options.no_tools)
                }
                Err(error) => return Err(StartError(error.to_string())),
            };
        if let Some(name) = &options.model {
            config.use_model(name);
        }
        if let (Err(why), false) = (&config.model, interactive) {
            return Err(StartError(why.clone()));
        }
        let log = Log::new(&home);
        let seat = match options.resume.as_deref().map(|prefix| log.store()?.resolve(prefix)) {
            Some(Ok(id)) => Seat::resume(&home, id).map_err(StartError)?,
            Some(Err(error)) if !interactive || is_about_the_id(&error) => {
                return Err(StartError(error.to_string()));
            }
            // Opening the new session says what is wrong with the log.
            Some(Err(_)) | None => Seat::fresh(&home),
        };
        let mut engine = Self {
            runtime: tokio::runtime::Handle::current(),
            gate: Gate::headless(true),
            journal: Journal::new(seat.id, &log, &updates),
            home,
            handle,
            updates,
            config,
            log,
            seat,
            backend: None,
            desktop: None,
            workspace: None,
            closing: 0,
            prompt: None,
            confirmed: None,
            install: None,
            leaving: None,
            messages: VecDeque::new(),
            turn: None,
            flow: None,
            waiting: VecDeque::new(),
            running: Vec::new(),
            turns: Default::default(),
            serial: 0,
            backend_facts: Vec::new(),
            shown: None,
        };
        match engine.open(options.plan) {
            Err(error) if !interactive => return Err(StartError(error.to_string())),
            Err(error) => engine.open_without_log(options.plan, &error),
            Ok(()) => {}
        }
        Ok(engine)
    }

    fn open(&mut self, plan: bool) -> Result<(), StoreError> {
        let surface = self.config.surface;
        // Listening comes first, so that no grant is ever out of the kill switch's reach.
        let listening = (surface == Surface::Tui)
            .then(|| self.seat.listen(&self.home, &self.handle, &self.runtime));
        let records = self.journal.replay()?;
        self.gate = self.config.gate(&self.catalogue(), self.backend.is_some());
        let images = self.journal.images();
        self.updates.send(Update::Opened { session: self.seat.id, records, images });
        if let Some(Err(error)) = listening {
            self.updates.warn(format!(
                "This session has no socket ({error}), so it cannot share, and `agent computer \
                 stop` takes effect only at its next call. Check the permissions of {}.",
                self.home.path().display()
            ));
        }
        let (gate, resumed) = (&self.gate, self.seat.resumed);
        self.journal.commit(|ledger| match resumed {
            true => gate.resume(ledger, surface, plan, now()),
            false => gate.create(ledger, surface, plan),
        })?;
        self.warn_of_other_place();
        Ok(())
    }

    /// Starts a new session that holds nothing, to be saved once the log can be written.
    fn open_without_log(&mut self, plan: bool, error: &StoreError) {
        if self.seat.resumed {
            self.seat = Seat::fresh(&self.home);
            let _ = self.seat.listen(&self.home, &self.handle, &self.runtime);
        }
        self.journal = self.journal.next(self.seat.id);
        self.gate = self.config.gate(&self.catalogue(), self.backend.is_some());
        let images = self.journal.images();
        self.updates.send(Update::Opened { session: self.seat.id, records: Vec::new(), images });
        self.journal.hold(self.gate.create(&Ledger::default(), self.config.surface, plan));
        self.updates.warn(format!("Access is off, because the log cannot be used: {error}"));
    }

    fn warn_of_other_place(&self) {
        let ledger = self.ledger();
        let saved = match &ledger.consent.choice {
            SavedChoice::On(terms) => Some(&terms.place),
            SavedChoice::Unset if !self.seat.resumed => ledger.default_place(),
            SavedChoice::Unset | SavedChoice::Off(_) => None,
        };
        let policy = self.gate.policy();
        if let Some(place) = saved.filter(|place| policy.bar.is_none() && !policy.reaches(place)) {
            self.updates.warn(format!(
                "Access was saved for {place}, but the settings now name {}. /computer on asks for that.",
                policy.place
            ));
        }
    }

    /// On a thread of its own, since masking a title reads its whole session.
    pub(super) fn list_sessions(&self) {
        let (log, updates) = (self.log.clone(), self.updates.clone());
        thread::spawn(move || {
            let listed = log.store().and_then(|store| {
                let titled = |summary: SessionSummary| {
                    let title = store.title(&summary).ok().flatten();
                    (summary, title)
                };
                Ok(store.sessions()?.into_iter().take(SESSIONS_LISTED).map(titled).collect())
            });
            match listed {
                Ok(sessions) => updates.send(Update::Sessions(sessions)),
                Err(error) => updates.warn(error.to_string()),
            }
        });
    }

    pub(super) fn resume(&mut self, prefix: &str) {
        match self.log.store().and_then(|store| store.resolve(prefix)) {
            Ok(id) if id == self.seat.id => self.updates.info("That session is this one."),
            Ok(id) => match Seat::resume(&self.home, id) {
                Ok(seat) => self.switch_to(seat),
                Err(why) => self.updates.warn(why),
            },
            Err(error) => self.updates.warn(error.to_string()),
        }
    }

    pub(super) fn switch_to(&mut self, seat: Seat) {
        self.leave(Leaving::Switch(seat));
    }

    pub(super) fn quit(&mut self) {
        self.leave(Leaving::Quit { deadline: Instant::now() + QUITTING_TIME });
    }

    fn leave(&mut self, leaving: Leaving) {
        self.leaving = Some(leaving);
        self.disconnect(Ends::All);
        self.cancel();
        self.abandon_granting();
        self.record(Gate::close(self.ledger()));
    }

    pub(super) fn finish_switch(&mut self) -> bool {
        let at_rest = self.is_at_rest();
        let switching = |leaving: &mut Leaving| at_rest && matches!(leaving, Leaving::Switch(_));
        let Some(Leaving::Switch(seat)) = self.leaving.take_if(switching) else { return false };
        if let Err(error) = self.journal.commit(|_| Vec::new()) {
            self.updates.warn(format!("This session stays open, as it is not saved yet: {error}"));
            return true;
        }
        let plan = self.ledger().consent.plan;
        self.journal = self.journal.next(seat.id);
        self.seat = seat;
        if let Err(error) = self.open(plan) {
            self.open_without_log(plan, &error);
        }
        true
    }

    pub(super) fn has_left(&self) -> bool {
        let deadline = self.leaving.as_ref().and_then(Leaving::deadline);
        deadline.is_some_and(|deadline| self.is_at_rest() || Instant::now() >= deadline)
    }

    fn is_at_rest(&self) -> bool {
        !self.is_busy() && !self.is_closing() && self.running.is_empty() && self.waiting.is_empty()
    }
}

fn is_about_the_id(error: &StoreError) -> bool {
    matches!(error, StoreError::NoSession(_) | StoreError::Ambiguous { .. })
}
