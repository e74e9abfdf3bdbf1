//! The session's thread. It waits only for messages and for commits: all else that is slow runs
//! elsewhere and posts a message.

use crate::askers::Askers;
use crate::config::{Loaded, has_display};
use crate::errands::{self, ErrandResult, Errands};
use crate::handle::{Handle, Inbound, Updates};
use crate::install::{self, Installing};
use crate::log::Log;
use crate::model::Requests;
use crate::pleas::Awaited;
use crate::session_lock::SessionLock;
use crate::switch::Trip;
use crate::watching::Watching;
use crate::workers::Workers;
use agent_computer::{Computer, SessionSecrets};
use agent_core::gate::Permit;
use agent_core::live::LastAction;
use agent_core::session::{
    Cause, Commit, Effect, Now, Op, Opening, Options, Problem, Prompt, Session, Update,
};
use agent_core::{Record, SessionId, Surface};
use agent_home::{Held, Home};
use agent_ticket::Ticket;
use std::sync::LazyLock;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

/// What every thread of a session may use.
#[derive(Clone)]
pub struct Shared {
    pub home: Home,
    pub log: Log,
    pub tasks: tokio::runtime::Handle,
    pub handle: Handle,
    pub updates: Updates,
    pub awaited: Awaited,
    /// The latest input, for the page that shows the place.
    pub actions: watch::Sender<Option<LastAction>>,
}

pub struct Runtime {
    session: Session,
    shared: Shared,
    inbox: Receiver<Inbound>,
    loaded: Loaded,
    watching: Watching,
    workers: Workers,
    requests: Requests,
    askers: Askers,
    installing: Installing,
    /// While any process holds this, none sends input that could answer for the person.
    prompt_lock: Option<Held>,
    /// Kill switches that wait to hear that the stop is in the log.
    killers: Vec<oneshot::Sender<()>>,
    lock: Option<SessionLock>,
    /// Of the session that is about to be entered.
    next_lock: Option<SessionLock>,
}

impl Shared {
    pub fn ticket(&self, permit: Permit, stop: CancellationToken, time: Duration) -> Ticket {
        Ticket::new(permit, stop, time, self.home.prompt_lock(), self.tasks.clone())
    }
}

impl Runtime {
    pub fn new(
        shared: Shared,
        inbox: Receiver<Inbound>,
        loaded: Loaded,
        lock: SessionLock,
        opening: Opening,
        options: &Options,
    ) -> Self {
        let plugins = opening.news.as_ref().map(|news| news.machine.plugins.clone());
        let config = loaded.config(&loaded.catalogue(&shared.home, plugins.unwrap_or_default()));
        let (session, effects) = Session::start(config, opening, options, now());
        let mut runtime = Self {
            session,
            workers: Workers::new(&shared),
            shared,
            inbox,
            loaded,
            watching: Watching::default(),
            requests: Requests::default(),
            askers: Askers::default(),
            installing: Installing::default(),
            prompt_lock: None,
            killers: Vec::new(),
            lock: None,
            next_lock: Some(lock),
        };
        runtime.perform_all(effects);
        runtime
    }

    /// Makes the first commit, unless the log has just proved `unreadable`. Gives what went wrong.
    pub fn open(&mut self, unreadable: Option<Problem>) -> Option<Problem> {
        let mut decision = self.session.decide()?;
        let commit = match unreadable {
            Some(problem) => Commit::Failed(problem),
            None => self.shared.log.commit(self.session.id(), &mut decision),
        };
        let problem =
            if let Commit::Failed(problem) = &commit { Some(problem.clone()) } else { None };
        let effects = self.session.apply(decision, commit, now());
        self.perform_all(effects);
        problem
    }

    pub fn run(mut self) {
        while !self.session.has_exited() {
            // A stop that is on its way is heard before anything more is decided.
            let decision =
                self.session.decide().filter(|_| !self.shared.handle.switch.is_tripped());
            if let Some(mut decision) = decision {
                let commit = self.shared.log.commit(self.session.id(), &mut decision);
                let effects = self.session.apply(decision, commit, now());
                self.perform_all(effects);
            } else {
                let message = match self.session.next_wake() {
                    Some(time) => self.inbox.recv_timeout(time).ok(),
                    None => self.inbox.recv().ok(),
                };
                self.take(message.unwrap_or(Inbound::Causes(vec![Cause::Time])));
            }
        }
        let updates = self.shared.updates.clone();
        drop(self);
        updates.send(Update::Exited);
    }

    fn take(&mut self, message: Inbound) {
        match message {
            Inbound::Causes(causes) => causes.into_iter().for_each(|cause| self.tell(cause)),
            Inbound::Trip(trip) => {
                self.shared.handle.switch.heard();
                let cause = match trip {
                    Trip::Off => Cause::Op(Op::Off),
                    Trip::Kill(saved) => {
                        self.killers.push(saved);
                        Cause::KillSwitch
                    }
                };
                self.tell(cause);
            }
            Inbound::Asked(asker, question) => {
                let asker = self.askers.admit(asker, &self.shared);
                self.tell(Cause::Asked { asker, question });
            }
            Inbound::Found(Err(panic)) => std::panic::resume_unwind(panic),
            Inbound::Found(Ok(found)) => {
                let ErrandResult { findings, loaded, lock } = *found;
                self.workers.limit_output(loaded.settings.computer.max_output_bytes);
                self.loaded = loaded;
                self.next_lock = lock.or(self.next_lock.take());
                self.tell(Cause::Found(findings));
            }
        }
    }

    fn tell(&mut self, cause: Cause) {
        if matches!(&cause, Cause::Op(op) if op.needs_news())
            && let Ok(news) =
                self.shared.log.news(self.session.id(), self.session.version().session)
        {
            self.tell(Cause::News(news));
        }
        let effects = self.session.receive(cause, now());
        self.perform_all(effects);
    }

    fn perform_all(&mut self, effects: Vec<Effect>) {
        self.shared.handle.switch.set_sharing(self.session.ledger().consent.shared);
        let refusals: Vec<Cause> = effects.into_iter().filter_map(|it| self.perform(it)).collect();
        refusals.into_iter().for_each(|cause| self.tell(cause));
    }

    /// Gives what the session has to hear at once, if the effect could not be had.
    fn perform(&mut self, effect: Effect) -> Option<Cause> {
        let Self { shared, loaded, workers, session, .. } = self;
        let (id, plugins) = (session.id(), || session.ledger().machine.plugins.clone());
        match effect {
            Effect::Show(update) => shared.updates.send(update),
            Effect::OpenPrompt(prompt) => return self.open_prompt(prompt),
            Effect::ClosePrompt => {
                self.prompt_lock = None;
                shared.updates.send(Update::Prompt(None));
            }
            Effect::Errand(errand) => {
                let (shared, loaded, private) = (shared.clone(), loaded.clone(), workers.private());
                Errands { shared, loaded, session: id, plugins: plugins(), private }.start(errand);
            }
            Effect::ListSessions => errands::list_sessions(shared.clone()),
            Effect::Enter { id, records } => return self.enter(id, records),
            Effect::ReleaseFound => self.next_lock = None,
            Effect::KillRecorded(saved) => {
                self.killers.drain(..).filter(|_| saved).for_each(|killer| _ = killer.send(()));
            }
            Effect::Connect { grant, terms, lasts } => {
                workers.connect(id, grant, terms, lasts, &loaded.settings, plugins());
            }
            Effect::Disconnect => workers.disconnect(),
            Effect::OpenWorkspace { granted } => {
                workers.open_workspace(granted, &loaded.settings, plugins())
            }
            Effect::CloseWorkspace => workers.close_workspace(),
            Effect::EndPrivateDesktop => workers.end_private(),
            Effect::ForgetBaselines => workers.tell_computer(Computer::forget_baselines),
            Effect::ReleaseDesktop => workers.tell_computer(Computer::end_turn),
            Effect::Run { permit, work, secrets } => workers.run(id, permit, work, secrets, loaded),
            Effect::AdmitStep(admission) => workers.admit_step(admission),
            Effect::AnswerPlea(call, answer) => shared.awaited.answer(call, answer),
            Effect::Lend(place) => workers.lend(place),
            Effect::EndLending => workers.end_lending(),
            Effect::Watch(watched) => self.watching.show(watched, workers.private(), shared),
            Effect::AnnounceWatch => {
                self.watching.announce(has_display(), &loaded.settings.secret_variables(), shared)
            }
            Effect::KeepToSites(sites) => workers.tell_computer(|computer| computer.keep_to(sites)),
            Effect::OutdateFrames => workers.tell_computer(Computer::outdate_frames),
            Effect::StopCall => workers.stop_call(),
            Effect::Respond(asker, response) => self.askers.respond(asker, response),
            Effect::BeginTurn => self.requests.use_model(loaded.model.clone().ok()),
            Effect::Request { id: number, request } => {
                self.requests.send(number, request, id, shared)
            }
            Effect::AbortRequest => self.requests.abort(),
            Effect::Install => self.installing.start(shared),
            Effect::CancelInstall => self.installing.cancel(),
            Effect::CheckDriver => {
                let ticket = shared.ticket(
                    Permit::inert(),
                    workers.desktop_token()?,
                    loaded.settings.computer.timeout,
                );
                install::check_driver(
                    loaded.catalogue(&shared.home, plugins()),
                    ticket,
                    shared.updates.clone(),
                );
            }
        }
        None
    }

    fn open_prompt(&mut self, prompt: Prompt) -> Option<Cause> {
        let Shared { home, updates, .. } = &self.shared;
        match home.prompt_lock().share() {
            Ok(lock) => self.prompt_lock = Some(lock),
            Err(error) => {
                let problem = Problem::new(format_args!(
                    "Cannot ask safely without the prompt lock ({error}). Check the permissions of {}.",
                    home.path().display()
                ));
                return Some(Cause::PromptFailed { prompt: prompt.id, problem });
            }
        }
        updates.send(Update::Prompt(Some(prompt)));
        None
    }

    /// Listening comes before the first commit, so no grant is ever out of the kill switch's reach.
    fn enter(&mut self, session: SessionId, records: Vec<Record>) -> Option<Cause> {
        let Shared { home, log, tasks, handle, updates, .. } = &self.shared;
        self.workers.secrets = SessionSecrets::given_in(&records);
        self.lock = self.next_lock.take();
        let lock = self.lock.as_mut().filter(|_| self.loaded.surface == Surface::Tui);
        let failure = lock.and_then(|lock| lock.listen(home, handle, tasks).err());
        updates.send(Update::Opened { session, records, images: log.images(session) });
        failure.map(|error| Cause::NotListening(Problem::new(error)))
    }
}

fn now() -> Now {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    Now { wall: agent_home::now(), uptime: STARTED.elapsed() }
}
