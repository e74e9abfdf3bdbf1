//! Opening an app, and the name that opens it again.

use crate::call::DesktopCall;
use agent_core::backend::{App, Desktop, Window, WindowKind};
use agent_core::computer::{Selector, Show, View, quoted, settle, windows};
use agent_core::{CallError, CallResult, ErrorCode, Finished, flow};
use agent_ticket::Ticket;
use std::time::Instant;

impl DesktopCall<'_> {
    pub fn open(
        &mut self,
        ticket: &Ticket,
        name: &str,
        show: Option<Show>,
    ) -> Result<Finished, CallError> {
        let started = Instant::now();
        let (view, launched) = self.bring_up(ticket, name)?;
        let show = show.unwrap_or(self.usual_show(&view));
        let mut seen = self.closing_look(&ticket.extended(started.elapsed()), &view, show);
        seen.facts.launched = Some(launched);
        Ok(seen
            .finish(CallResult { flow_step: Some(flow::steps::open(name)), ..Default::default() }))
    }

    /// The app's front window, and whether it had to be launched.
    pub fn bring_up(&mut self, ticket: &Ticket, name: &str) -> Result<(View, bool), CallError> {
        self.require("open")?;
        self.forget_old_reads();
        let selector = Selector { app: Some(name.into()), ..Selector::default() };
        let found = match self.select(ticket, &selector) {
            Err(error) if error.code == ErrorCode::AppNotFound => {
                (self.launch(ticket, name)?, true)
            }
            running => (running?, false),
        };
        self.computer.opened.insert(name.into());
        Ok(found)
    }

    fn launch(&mut self, ticket: &Ticket, name: &str) -> Result<View, CallError> {
        self.computer.driver_lock.take()?;
        let before = self.survey(ticket)?;
        self.forget_reads();
        self.computer.untouched = None;
        let app = self.computer.backend.launch(ticket, name)?;
        // The launch was answered. Only a stop leaves its outcome open.
        self.await_app(ticket, name, &app, &before).map_err(|error| match error.code {
            ErrorCode::Timeout => no_window(name),
            _ => CallError { unanswered: ticket.is_stopped(), ..error },
        })
    }

    fn await_app(
        &mut self,
        ticket: &Ticket,
        name: &str,
        app: &App,
        before: &Desktop,
    ) -> Result<View, CallError> {
        let names = [name, &app.id, &app.name];
        let is_it = |window: &&Window| {
            (app.pid != 0 && window.app.pid == app.pid)
                || names.iter().any(|name| window.app.is_called(name))
        };
        let started = Instant::now();
        let window = loop {
            let now = self.survey(ticket)?;
            let shown = now.windows.iter().filter(|it| !it.hidden && it.kind != WindowKind::Popup);
            // An app that was running under another name may open no new window.
            let found = shown.filter(is_it).min_by_key(|it| windows::current(before, it).is_some());
            match found {
                Some(window) => break window.clone(),
                None if started.elapsed() > settle::LAUNCH => return Err(no_window(name)),
                None => self.pause(ticket, started)?,
            }
        };
        let (view, started) =
            (View { window: Some(window.clone()), pinned: false }, Instant::now());
        // Its window shows, so the launch is done. What cuts the rest short, the next look reports.
        while self.features().elements
            && self.read(ticket, &window).is_err()
            && started.elapsed() < settle::FIRST_TREE
            && self.pause(ticket, started).is_ok()
        {}
        let _ = self.await_quiet(ticket, &view, settle::AFTER_LAUNCH, Show::Both);
        self.forget_reads();
        Ok(view)
    }

    /// What a flow calls this window's app.
    pub fn app_name(&self, window: &Window) -> Option<String> {
        let app = windows::owner(window);
        let mut names = self.computer.opened.iter().chain([&app.id, &app.name]);
        names.find(|name| app.is_called(name)).cloned()
    }
}

fn no_window(name: &str) -> CallError {
    ErrorCode::LaunchFailed.because(format!(
        "{} was started and has shown no window; look at `windows` before opening it again",
        quoted(name, 80)
    ))
}
