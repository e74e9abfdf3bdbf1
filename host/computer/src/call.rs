//! One call, and what it has read of the desktop since its last input.

use crate::{Computer, found};
use agent_core::backend::{Desktop, Features, Window};
use agent_core::computer::{Action, Elements, ImageLimits, offers, windows};
use agent_core::facts::{Count, Facts};
use agent_core::{CallError, CallResult, ErrorCode, Finished};
use agent_desktop::display::quiet::is_running;
use agent_ticket::{POLL, Pleas, Steps, Ticket};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What one step read after its input serves the next step for this long. It outlasts a commit to
/// the log, and never a prompt.
const FRESH: Duration = Duration::from_millis(100);

/// What a call must have left to ask a silent app again, and still end with a result.
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);

pub struct DesktopCall<'a> {
    pub computer: &'a mut Computer,
    pub pleas: &'a dyn Pleas,
    pub limits: ImageLimits,
    /// The latest input began work that outlasted the wait for it.
    pub left_busy: bool,
    desktop: Option<(Instant, Arc<Desktop>)>,
    /// A failure is kept too, so that an app that does not answer is waited for only once.
    tree: Option<(u64, Result<Arc<Elements>, CallError>)>,
}

impl<'a> DesktopCall<'a> {
    pub fn new(computer: &'a mut Computer, pleas: &'a dyn Pleas, limits: ImageLimits) -> Self {
        Self { computer, pleas, limits, left_busy: false, desktop: None, tree: None }
    }

    pub fn run(
        &mut self,
        action: &Action,
        ticket: &Ticket,
        steps: &mut dyn Steps,
    ) -> Result<Finished, CallError> {
        self.require(action.name())?;
        let permit = ticket.permit();
        if permit.leaves_apps_out() && !self.features().app_grants {
            return Err(ErrorCode::NotAuthorized.because(
                "this backend cannot keep to some apps; the person can give `/computer on` without --app, and remove rules that deny a whole app",
            ));
        }
        match action {
            Action::Apps { app } => {
                let apps = windows::app_rows(&*self.survey(ticket)?, app.as_deref(), permit);
                let count = Some(Count::Apps(apps.len()));
                Ok(found(Facts { count, apps, ..Facts::default() }, CallResult::default()))
            }
            Action::Windows { app } => {
                let windows = windows::window_rows(&*self.survey(ticket)?, app.as_deref(), permit);
                let count = Some(Count::Windows(windows.len()));
                Ok(found(Facts { count, windows, ..Facts::default() }, CallResult::default()))
            }
            Action::Observe { selector, show, full } => {
                self.observe(ticket, selector, *show, *full)
            }
            Action::Elements { frame_id, query } => self.search(ticket, frame_id, query.as_deref()),
            Action::Read { frame_id, selector, reading } => {
                self.read_text(ticket, frame_id.as_deref(), selector, reading)
            }
            Action::Zoom { frame_id, corner, width, height } => {
                self.zoom(ticket, frame_id, *corner, (*width, *height))
            }
            Action::Wait { wait, frame_id, selector, show } => {
                self.wait(ticket, wait, frame_id.as_deref(), selector, *show)
            }
            Action::Open { opening, show } => self.open(ticket, opening, *show),
            Action::Input { frame_id, input, show } => {
                Ok(self.input(ticket, frame_id, input, *show))
            }
            Action::Batch { frame_id, steps: list, show } => {
                self.batch(ticket, steps, frame_id.as_deref(), list, *show)
            }
            Action::Handover { reason } => self.hand_over(ticket, reason),
            Action::List { tool } => self.list_own(ticket, tool.as_deref()),
            Action::Call { tool, arguments } => self.call_own(ticket, steps, tool, arguments),
            Action::RequestAccess | Action::Stop { .. } => {
                Err(ErrorCode::Internal.because("the session answers that action, not the desktop"))
            }
        }
    }

    pub fn features(&self) -> Features {
        self.computer.readiness().features
    }

    pub fn require(&self, action: &str) -> Result<(), CallError> {
        if offers(self.features(), action) {
            return Ok(());
        }
        let why = format!("this backend has no `{action}`; use an action that the schema lists");
        Err(ErrorCode::ActionUnavailable.because(why))
    }

    /// `option` is written `action.name`.
    pub fn require_option(&self, option: Option<&str>) -> Result<(), CallError> {
        match option
            .filter(|it| !self.features().actions.contains(it))
            .and_then(|it| it.split_once('.'))
        {
            Some((action, name)) => Err(ErrorCode::ActionUnavailable.because(format!(
                "this backend's `{action}` has no `{name}`; use what the schema lists"
            ))),
            None => Ok(()),
        }
    }

    pub fn survey(&mut self, ticket: &Ticket) -> Result<Arc<Desktop>, CallError> {
        if let Some((_, desktop)) = &self.desktop {
            return Ok(desktop.clone());
        }
        let mut desktop = self.computer.backend.survey(ticket)?;
        // Titles and addresses are searched too.
        for Window { title, url, .. } in &mut desktop.windows {
            url.iter_mut()
                .chain([title])
                .for_each(|it| self.computer.memory.withheld().mask_named(it));
        }
        let desktop = Arc::new(desktop);
        if desktop.locked {
            return Err(
                ErrorCode::ScreenLocked.because("the screen is locked; the person must unlock it")
            );
        }
        self.desktop = Some((Instant::now(), desktop.clone()));
        Ok(desktop)
    }

    /// Only the latest read is kept, since a backend's handles may not outlive the next.
    pub fn read(&mut self, ticket: &Ticket, window: &Window) -> Result<Arc<Elements>, CallError> {
        if let Some((_, read)) = self.tree.as_ref().filter(|(id, _)| *id == window.id) {
            return read.clone();
        }
        if !self.features().elements {
            return Err(ErrorCode::StructuredStateUnavailable
                .because("this backend has no trees; observe an image, and use points and keys"));
        }
        let Computer { backend, memory, last_tree, .. } = self.computer;
        let mut read = backend.read_tree(ticket, window);
        // An app that is hard at work will answer in the end.
        while read.as_ref().is_err_and(|error| error.code == ErrorCode::Timeout)
            && ticket.remaining() > TIME_TO_ANSWER
            && is_running(window.app.pid)
        {
            ticket.sleep(POLL)?;
            read = backend.read_tree(ticket, window);
        }
        let read = read.map(|tree| memory.read(window, tree));
        if let Ok(elements) = &read {
            *last_tree = Some((window.clone(), elements.clone()));
            self.computer.apps_with_trees.insert(window.app.pid);
        }
        self.computer.tree_is_unreadable = read.as_ref().is_err_and(|error| {
            error.code != ErrorCode::StructuredStateUnavailable
                || self.computer.apps_with_trees.contains(&window.app.pid)
        });
        self.tree = Some((window.id, read.clone()));
        read
    }

    pub fn already_read(&self, window: &Window) -> Option<Arc<Elements>> {
        self.tree.as_ref().filter(|(id, _)| *id == window.id)?.1.clone().ok()
    }

    /// The failure of the latest input, if the read since then found its app silent.
    pub fn silence(&self) -> Option<CallError> {
        let error = self.tree.as_ref()?.1.as_ref().err()?;
        let why = "the input was sent and the app has not answered since, so it may still act on \
                   it; wait, and observe before any more input";
        (error.code == ErrorCode::Timeout)
            .then(|| CallError { sent: true, ..ErrorCode::Timeout.because(why) })
    }

    /// The desktop may have changed.
    pub fn forget_reads(&mut self) {
        (self.desktop, self.tree) = (None, None);
    }

    pub fn forget_survey(&mut self) {
        self.desktop = None;
    }

    pub fn forget_old_reads(&mut self) {
        if self.desktop.as_ref().is_none_or(|(at, _)| at.elapsed() > FRESH) {
            self.forget_reads();
        }
    }

    /// Waits before looking again, for longer the longer that the search has gone on.
    pub fn pause(&mut self, ticket: &Ticket, since: Instant) -> Result<(), CallError> {
        self.forget_reads();
        ticket.sleep(agent_core::computer::settle::poll(since.elapsed()))
    }
}
