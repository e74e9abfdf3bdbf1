//! Opening a file, and finding the window that shows it. Its app may have been running already.

use crate::call::DesktopCall;
use crate::open::{Opened, after_launch, no_window};
use agent_core::backend::{App, Desktop, Window, WindowKind};
use agent_core::computer::{settle, windows};
use agent_core::{CallError, flow};
use agent_ticket::Ticket;
use std::path::Path;
use std::time::{Duration, Instant};

/// How long a window that may be a splash screen, or an earlier file of that name, is passed over.
const DOUBT: Duration = Duration::from_secs(3);

impl DesktopCall<'_> {
    pub fn open_file(
        &mut self,
        ticket: &Ticket,
        path: &str,
        name: Option<&str>,
    ) -> Result<Opened, CallError> {
        self.require_option(Some("open.path"))?;
        let before = self.begin_launch(ticket)?;
        let app = self.computer.backend.open_file(ticket, path, name)?;
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        let (window, note) = (self.await_file(ticket, &stem, &app, &before))
            .map_err(|error| after_launch(error, &app.name, ticket))?;
        let name = name.unwrap_or(&app.id);
        self.computer.opened.insert(name.into());
        Ok(Opened {
            launched: !before.windows.iter().any(|old| windows::same_app(&old.app, &window.app)),
            view: self.await_content(ticket, window),
            note: note.map(String::from),
            flow_step: flow::steps::open_file(name, path),
        })
    }

    /// With a note, unless the window has taken on the file's name since the launch.
    fn await_file(
        &mut self,
        ticket: &Ticket,
        stem: &str,
        app: &App,
        before: &Desktop,
    ) -> Result<(Window, Option<&'static str>), CallError> {
        let is_fresh = |window: &Window| {
            windows::current(before, window).is_none_or(|old| old.title != window.title)
        };
        let is_its_own =
            |window: &Window| [&app.id, &app.name].iter().any(|it| window.app.is_called(it));
        let has_the_name = |window: &Window| window.title.contains(stem);
        let (started, mut doubted) = (Instant::now(), None);
        loop {
            let now = self.survey(ticket)?;
            let shown = now.windows.iter().filter(|it| !it.hidden && it.kind != WindowKind::Popup);
            // An office suite asks how to import a file in a window of no app of its own.
            let fits = |it: &&Window| match (is_fresh(it), has_the_name(it)) {
                (true, true) => is_its_own(it) || windows::current(before, it).is_none(),
                (false, false) => false,
                _ => is_its_own(it),
            };
            let best = shown.filter(fits).min_by_key(|it| (!is_fresh(it), !has_the_name(it)));
            let is_late = started.elapsed() > settle::LAUNCH;
            if let Some(window) = best {
                let note = match (is_fresh(window), has_the_name(window)) {
                    (true, true) => return Ok((window.clone(), None)),
                    (true, false) => "the title does not name the file; check that this is it",
                    (false, _) => "a file of that name was open already; check that this is it",
                };
                doubted.take_if(|(doubted, _)| doubted != window);
                let (_, since) = doubted.get_or_insert_with(|| (window.clone(), Instant::now()));
                if is_late || since.elapsed() > DOUBT {
                    return Ok((window.clone(), Some(note)));
                }
            } else if is_late {
                return Err(no_window(&app.name));
            }
            self.pause(ticket, started)?;
        }
    }
}
