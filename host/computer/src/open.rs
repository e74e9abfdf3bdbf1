//! Opening an app, and the name that opens it again.

use crate::call::DesktopCall;
use agent_core::backend::{App, Desktop, Window, WindowKind};
use agent_core::computer::{Opening, Selector, Show, View, quoted, settle, windows};
use agent_core::{CallError, CallResult, ErrorCode, Finished, flow};
use agent_ticket::Ticket;
use std::sync::Arc;
use std::time::Instant;

pub struct Opened {
    pub view: View,
    /// Its app was not running before.
    pub launched: bool,
    pub note: Option<String>,
    pub flow_step: String,
}

impl DesktopCall<'_> {
    pub fn open(
        &mut self,
        ticket: &Ticket,
        opening: &Opening,
        show: Option<Show>,
    ) -> Result<Finished, CallError> {
        let started = Instant::now();
        let Opened { view, launched, note, flow_step } = self.bring_up(ticket, opening)?;
        let show = show.unwrap_or(self.usual_show(&view));
        let mut seen = self.closing_look(&ticket.extended(started.elapsed()), &view, show);
        seen.facts.launched = Some(launched);
        note.iter().for_each(|note| seen.facts.note(note));
        Ok(seen.finish(CallResult { flow_step: Some(flow_step), ..Default::default() }))
    }

    pub fn bring_up(&mut self, ticket: &Ticket, opening: &Opening) -> Result<Opened, CallError> {
        self.require("open")?;
        let ticket = &self.clear_opening(ticket, opening)?;
        self.forget_old_reads();
        let name = match opening {
            Opening::App(name) => name,
            Opening::Url(url) => return self.open_url(ticket, url),
            Opening::File { path, app } => return self.open_file(ticket, path, app.as_deref()),
        };
        let selector = Selector { app: Some(name.into()), ..Selector::default() };
        let (view, launched) = match self.select(ticket, &selector) {
            Err(error) if error.code == ErrorCode::AppNotFound => {
                (self.launch(ticket, name)?, true)
            }
            running => (running?, false),
        };
        self.computer.opened.insert(name.into());
        Ok(Opened { view, launched, note: None, flow_step: flow::steps::open(name) })
    }

    fn launch(&mut self, ticket: &Ticket, name: &str) -> Result<View, CallError> {
        let before = self.begin_launch(ticket)?;
        let app = self.computer.backend.launch(ticket, name)?;
        self.await_app(ticket, name, &app, &before)
            .map_err(|error| after_launch(error, name, ticket))
    }

    /// Gives the desktop as it is before.
    pub fn begin_launch(&mut self, ticket: &Ticket) -> Result<Arc<Desktop>, CallError> {
        self.computer.driver_lock.take()?;
        let before = self.survey(ticket)?;
        self.forget_reads();
        self.computer.untouched = None;
        Ok(before)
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
        Ok(self.await_content(ticket, window))
    }

    pub fn await_content(&mut self, ticket: &Ticket, window: Window) -> View {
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
        view
    }

    /// What a flow calls this window's app.
    pub fn app_name(&self, window: &Window) -> Option<String> {
        let app = windows::owner(window);
        let mut names = self.computer.opened.iter().chain([&app.id, &app.name]);
        names.find(|name| app.is_called(name)).cloned()
    }
}

/// The launch was answered. Only a stop leaves its outcome open.
pub fn after_launch(error: CallError, name: &str, ticket: &Ticket) -> CallError {
    match error.code {
        ErrorCode::Timeout => no_window(name),
        _ => CallError { unanswered: ticket.is_stopped(), ..error },
    }
}

pub fn no_window(name: &str) -> CallError {
    ErrorCode::LaunchFailed.because(format!(
        "{} was started and has shown no window; look at `windows` before opening it again",
        quoted(name, 80)
    ))
}
