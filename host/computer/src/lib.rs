//! Carries out calls of the computer tool on a backend.
//!
//! The decisions are `agent_core::computer`'s. This crate fetches what they need, in as few round
//! trips as it can, and sends what they allow.

mod aim;
mod approval;
mod batch;
mod call;
mod capture;
mod compound;
mod driver_lock;
mod handover;
mod input;
mod moment;
mod observe;
mod open;
mod open_file;
mod open_url;
mod outcome;
mod own;
mod private;
mod read;
mod recognise;
mod saved;
mod secret_entry;
mod secrets;
mod seek;
mod wait;
mod work;

pub use agent_desktop::clipboard::await_returns as await_clipboard;
pub use private::{PlaceNews, PrivatePlace, Visit};
pub use secrets::SessionSecrets;

use agent_core::backend::{OwnTool, Readiness, Window};
use agent_core::computer::{Action, Elements, ImageLimits, Memory};
use agent_core::facts::{ErrorFacts, Facts};
use agent_core::rules::Sites;
use agent_core::{CallError, CallResult, ErrorCode, Finished, Hash, Place, SessionId, Terms};
use agent_home::Home;
use agent_home::settings::{SecretSource, Settings};
use agent_plugins::{Backend, Catalogue};
use agent_ticket::{Pleas, Steps, Ticket};
use call::DesktopCall;
use driver_lock::DriverLock;
use recognise::Recogniser;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

pub struct Setup {
    pub home: Home,
    pub settings: Arc<Settings>,
    pub session: SessionId,
    pub terms: Terms,
    pub private: PrivatePlace,
    pub secrets: SessionSecrets,
    /// The installed plugins, with the hash that each must have.
    pub plugins: BTreeMap<String, Hash>,
}

/// A connection to one desktop. Dropping it disconnects.
pub struct Computer {
    // The backend lets go of held keys before the lock is given up or the desktop is frozen.
    backend: Backend,
    driver_lock: DriverLock,
    visit: Option<Visit>,
    catalogue: Catalogue,
    settings: Arc<Settings>,
    /// The browser is the place, so there is no desktop to look at.
    is_only_a_browser: bool,
    has_had_control: bool,
    max_output_bytes: usize,
    memory: Memory,
    /// The latest tree, for telling a password when a fresh one cannot be had.
    last_tree: Option<(Window, Arc<Elements>)>,
    /// The processes that have given a tree.
    apps_with_trees: BTreeSet<u32>,
    /// The latest read failed although its app has a tree, so any field may be a password's.
    tree_is_unreadable: bool,
    recogniser: Recogniser,
    /// The window that last got rows from its pixels.
    read_from_pixels: Option<u64>,
    /// The frame whose image no input has followed yet.
    untouched: Option<String>,
    /// When the latest input was answered.
    last_input: Option<Instant>,
    /// The names by which apps were opened, which a flow can open them by again.
    opened: BTreeSet<String>,
    /// A result of the backend's own tools spoke of a password field.
    own_tools_saw_password: bool,
    /// The secrets on the request that is being run.
    secrets: Vec<String>,
    session_secrets: SessionSecrets,
}

impl Computer {
    /// Starts or thaws the private desktop or the browser first, if that is the place.
    pub fn connect(setup: Setup, ticket: &Ticket) -> Result<Self, CallError> {
        let Setup { home, settings, session, terms, plugins, private, secrets } = &setup;
        let place = &terms.place;
        let max_output_bytes = settings.computer.max_output_bytes;
        let catalogue = Catalogue::new(home, settings.clone(), plugins.clone());
        let choice =
            catalogue.choose(place).map_err(|why| ErrorCode::HelperUnavailable.because(why))?;
        let driver_lock = DriverLock::new(home, *session, place)?;
        let visit = || private.visit(terms, home, settings, ticket);
        let visit = (!matches!(place, Place::Sandbox(_))).then(visit).transpose()?;
        let environment = visit.as_ref().map(|it| it.environment.clone()).unwrap_or_default();
        let backend = catalogue.connect(&choice.name, place, environment, ticket)?;
        let mut memory = Memory::default();
        secrets.swap_with(&mut memory);
        // One that an earlier process entered may still show.
        for source in settings.secret_sources.values() {
            if let SecretSource::Variable(name) = source {
                std::env::var(name).iter().for_each(|value| memory.withheld().keep(value));
            }
        }
        let mut computer = Self {
            backend,
            driver_lock,
            visit,
            catalogue,
            settings: Arc::clone(settings),
            is_only_a_browser: place.is_a_browser(),
            has_had_control: false,
            max_output_bytes,
            memory,
            last_tree: None,
            apps_with_trees: BTreeSet::new(),
            tree_is_unreadable: false,
            recogniser: Recogniser::find(),
            read_from_pixels: None,
            untouched: None,
            last_input: None,
            opened: BTreeSet::new(),
            own_tools_saw_password: false,
            secrets: Vec::new(),
            session_secrets: secrets.clone(),
        };
        if !place.is_a_browser() && computer.visit.as_ref().is_some_and(|it| it.browser().is_some())
        {
            computer.add_the_browser(ticket)?;
        }
        Ok(computer)
    }

    pub fn readiness(&self) -> &Readiness {
        self.backend.readiness()
    }

    /// The backend's own tools, denied ones too.
    pub fn own_tools(&mut self, ticket: &Ticket) -> Result<Vec<OwnTool>, CallError> {
        if self.readiness().features.own_tools {
            self.backend.own_tools(ticket)
        } else {
            Ok(vec![])
        }
    }

    /// Takes the secrets on a request, just before it is run. They are masked in every later result,
    /// and that call takes no image if one of them went into anything but a password field.
    pub fn withhold(&mut self, secrets: &[String]) {
        secrets.iter().for_each(|secret| self.memory.withheld().learn(secret));
        self.secrets = secrets.into();
    }

    pub fn run(
        &mut self,
        action: &Action,
        ticket: &Ticket,
        steps: &mut dyn Steps,
        pleas: &dyn Pleas,
        limits: ImageLimits,
    ) -> Finished {
        let finished = DesktopCall::new(self, pleas, limits).run(action, ticket, steps);
        self.secrets.clear();
        let mut finished = finished.unwrap_or_else(Finished::from);
        self.browser_news(ticket).iter().for_each(|news| finished.result.facts.note(news));
        self.conclude(finished, ticket)
    }

    pub fn limit_output(&mut self, bytes: usize) {
        self.max_output_bytes = bytes;
    }

    pub fn keep_to(&mut self, sites: Sites) {
        self.visit.iter().for_each(|visit| visit.keep_to(sites.clone()));
    }

    /// The person has driven the place.
    pub fn outdate_frames(&mut self) {
        self.memory.outdate();
        self.visit.iter().filter_map(|visit| visit.browser()).for_each(|it| it.discard_news());
        self.untouched = None;
    }

    /// Lets another session drive the desktop.
    pub fn end_turn(&mut self) {
        self.driver_lock.leave();
    }

    /// The caller no longer has the earlier trees, so the next of each window is whole.
    pub fn forget_baselines(&mut self) {
        self.memory.forget_baselines();
    }

    /// Every result of a call or a step leaves through here, where its facts become its text.
    fn conclude(&mut self, mut finished: Finished, ticket: &Ticket) -> Finished {
        let withheld = self.memory.withheld();
        let CallResult { text, facts, .. } = &mut finished.result;
        if let Some(error) = &mut finished.error {
            error.sent |= ticket.was_sent();
            withheld.mask(&mut error.message);
            // A backend's message may quote the screen.
            error.message = agent_core::computer::line(&error.message, 2000);
        }
        facts.error = finished.error.as_ref().map(ErrorFacts::from);
        withheld.mask_facts(facts);
        *text = facts.render(self.max_output_bytes);
        if facts.cut {
            // The caller never sees the rows that were cut.
            self.memory.forget_baselines();
        }
        finished
    }
}

impl Drop for Computer {
    fn drop(&mut self) {
        self.session_secrets.swap_with(&mut self.memory);
    }
}

/// A result that has no text until it is concluded.
fn found(facts: Facts, mut result: CallResult) -> Finished {
    let facts = Facts { target: result.facts.target.take(), ..facts };
    Finished { result: CallResult { facts: facts.into(), ..result }, ..Finished::default() }
}

/// As [`found`], for a failure that keeps what the record needs to know.
fn failed(error: CallError, result: CallResult) -> Finished {
    Finished { result, png: None, error: Some(error) }
}
