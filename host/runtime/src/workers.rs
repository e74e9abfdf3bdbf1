//! The threads that own the desktop connection and the shell, and the call that runs on one.

use crate::config::{Installed, Loaded};
use crate::handle::{Handle, Inbound};
use crate::running::{Admission, RunningCall, guarded};
use crate::runtime::Shared;
use crate::worker::Worker;
use agent_computer::{Computer, PlaceNews, PrivatePlace, SessionSecrets, Setup, Visit};
use agent_core::gate::Permit;
use agent_core::session::{Cause, Problem, Work};
use agent_core::workspace::MAX_TIMEOUT;
use agent_core::{Place, Seq, SessionId, Terms};
use agent_home::settings::Settings;
use agent_shell::Workspace;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// Long enough for a person to answer the desktop portal's dialog.
const CONNECTING_TIME: Duration = Duration::from_secs(90);

pub struct Workers {
    shared: Shared,
    desktop: Option<Worker<Computer>>,
    workspace: Option<Worker<Workspace>>,
    private: PrivatePlace,
    /// It keeps a place thawed for the person.
    lending: Option<Worker<Visit>>,
    pub secrets: SessionSecrets,
    /// How to stop the latest call, and to answer its steps.
    call: Option<(CancellationToken, mpsc::Sender<Admission>)>,
}

impl Workers {
    pub fn new(shared: &Shared) -> Self {
        let (handle, actions) = (shared.handle.clone(), shared.actions.clone());
        let private = PrivatePlace::new(move |news| {
            handle.tell(match news {
                PlaceNews::Acted(action) => return drop(actions.send_replace(Some(action))),
                PlaceNews::SiteBlocked(site) => Cause::SiteBlocked(site),
                PlaceNews::DesktopLost(why) => Cause::PrivateDesktopLost(Problem::new(why)),
                PlaceNews::BrowserStartedOnThePersonsDesktop => Cause::BrowserStarted,
            });
        });
        Self {
            shared: shared.clone(),
            desktop: None,
            workspace: None,
            private,
            lending: None,
            secrets: SessionSecrets::default(),
            call: None,
        }
    }

    pub fn private(&self) -> PrivatePlace {
        self.private.clone()
    }

    pub fn desktop_token(&self) -> Option<CancellationToken> {
        self.desktop.as_ref().map(|worker| worker.stop.child_token())
    }

    pub fn connect(
        &mut self,
        session: SessionId,
        grant: Seq,
        terms: Terms,
        lasts: Option<Duration>,
        settings: &Arc<Settings>,
        plugins: Installed,
    ) {
        let Shared { home, tasks, handle, .. } = &self.shared;
        let stop = handle.switch.token();
        if let Some(left) = lasts {
            // On time even if the session is waiting for the disk.
            let stop = stop.clone();
            tasks.spawn(async move {
                let _ = tokio::time::timeout(left, stop.cancelled()).await;
                stop.cancel();
            });
        }
        let (home, settings, private) = (home.clone(), Arc::clone(settings), self.private());
        let setup = Setup {
            home,
            settings,
            session,
            terms,
            plugins,
            private,
            secrets: self.secrets.clone(),
        };
        let ticket = self.shared.ticket(Permit::inert(), stop.clone(), CONNECTING_TIME);
        let tell = |handle: &Handle, private: &PrivatePlace, cause| {
            handle.post(Inbound::Causes(vec![Cause::Frozen(private.frozen()), cause]));
        };
        let (opener, closer) = ((handle.clone(), self.private()), (handle.clone(), self.private()));
        let open = move || {
            let computer = guarded(&ticket, || Computer::connect(setup, &ticket)).flatten();
            let features = computer.as_ref().map(|computer| computer.readiness().features);
            let result = features.map_err(Clone::clone);
            tell(&opener.0, &opener.1, Cause::Connected { grant, result });
            computer.ok()
        };
        let closed = move || tell(&closer.0, &closer.1, Cause::Closed);
        self.desktop = Some(Worker::start(stop, open, closed));
    }

    pub fn disconnect(&mut self) {
        self.desktop = None;
    }

    pub fn lend(&mut self, place: Place) {
        let [opener, closer] = [(); 2].map(|()| (self.shared.handle.clone(), self.private()));
        let open = move || {
            opener.1.lend(&place).inspect(|_| opener.0.tell(Cause::Frozen(opener.1.frozen())))
        };
        let closed = move || {
            closer.0.post(Inbound::Causes(vec![Cause::Frozen(closer.1.frozen()), Cause::Closed]))
        };
        self.lending = Some(Worker::start(CancellationToken::new(), open, closed));
    }

    pub fn end_lending(&mut self) {
        self.lending = None;
    }

    pub fn open_workspace(&mut self, granted: bool, settings: &Arc<Settings>, plugins: Installed) {
        let Shared { home, handle, .. } = self.shared.clone();
        let (settings, stop) = (Arc::clone(settings), handle.switch.token());
        let open = move || {
            let keys = settings.secret_variables();
            Some(Workspace::new(&home, settings, plugins, keys))
        };
        let closed =
            move || granted.then_some(Cause::Closed).into_iter().for_each(|it| handle.tell(it));
        self.workspace = Some(Worker::start(stop, open, closed));
    }

    pub fn close_workspace(&mut self) {
        self.workspace = None;
    }

    pub fn end_private(&self) {
        let (private, handle) = (self.private(), self.shared.handle.clone());
        thread::spawn(move || {
            private.end();
            handle.tell(Cause::Closed);
        });
    }

    pub fn limit_output(&self, bytes: usize) {
        self.tell_computer(move |computer| computer.limit_output(bytes));
        self.workspace.iter().for_each(|it| it.run(move |workspace| workspace.limit_output(bytes)));
    }

    pub fn tell_computer(&self, what: impl FnOnce(&mut Computer) + Send + 'static) {
        if let Some(worker) = &self.desktop {
            worker.run(what);
        }
    }

    /// The session runs a call only on a connection that it has had opened.
    pub fn run(
        &mut self,
        session: SessionId,
        permit: Permit,
        work: Work,
        secrets: Vec<String>,
        loaded: &Loaded,
    ) {
        let (answers, admissions) = mpsc::channel();
        let mut begin = |connection: &CancellationToken, time| {
            let stop = connection.child_token();
            self.call = Some((stop.clone(), answers.clone()));
            (self.shared.clone(), stop, time)
        };
        let timeout = loaded.settings.computer.timeout;
        let call = |(shared, stop, time)| {
            RunningCall::new(shared, session, permit, stop, time, admissions)
        };
        match (work, &self.desktop, &self.workspace) {
            (Work::Computer(action), Some(worker), _) => {
                let limits = loaded.model.as_ref().map(|it| it.image_limits()).unwrap_or_default();
                let call = call(begin(&worker.stop, timeout));
                worker.run(move |computer| {
                    computer.withhold(&secrets);
                    call.act(computer, &action, limits);
                });
            }
            (Work::Catalogue, Some(worker), _) => {
                let call = call(begin(&worker.stop, timeout));
                worker.run(move |computer| call.list_own_tools(computer));
            }
            (Work::Workspace(tool), _, Some(worker)) => {
                // A workspace tool sets its own time limit.
                let call = call(begin(&worker.stop, 2 * MAX_TIMEOUT));
                worker.run(move |workspace| call.use_tool(workspace, &tool));
            }
            _ => unreachable!("a call was run with no connection"),
        }
    }

    pub fn admit_step(&self, admission: Admission) {
        if let Some((_, answers)) = &self.call {
            let _ = answers.send(admission);
        }
    }

    pub fn stop_call(&self) {
        self.call.iter().for_each(|(stop, _)| stop.cancel());
    }
}
