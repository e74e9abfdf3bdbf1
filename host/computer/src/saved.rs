//! Whether an app has written the file that one of its windows shows. Its tree seldom says so.

use crate::aim::Aimed;
use crate::call::DesktopCall;
use agent_core::backend::{Window, WindowKind};
use agent_core::computer::{is_a_save, may_begin_work, settle, windows};
use agent_ticket::Ticket;
use std::fs;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

impl DesktopCall<'_> {
    /// The name of such a file that has been written since the input was aimed.
    pub fn written_file(&mut self, ticket: &Ticket, aimed: &Aimed) -> Option<String> {
        let (own, started) = (aimed.window.as_ref()?, Instant::now());
        let input = &aimed.grounded.input;
        // A dialog may have asked in which format to save.
        if own.is_a_page()
            || !(is_a_save(input) || own.kind == WindowKind::Dialog && may_begin_work(input))
        {
            return None;
        }
        let before = windows::front_of(&aimed.desktop, own).map(|front| front.id);
        loop {
            let now = self.survey(ticket).ok()?;
            let files = shown_files(own.app.pid, &now.windows);
            let is_new = |(path, _): &&(PathBuf, String)| {
                let written = fs::metadata(path).ok().filter(fs::Metadata::is_file);
                let at = written.and_then(|it| it.modified().ok());
                at.is_some_and(|at| (aimed.at..SystemTime::now()).contains(&at))
            };
            if let Some((_, name)) = files.iter().find(is_new) {
                return Some(name.clone());
            }
            // A dialog may be asking how to save it.
            let may_come = is_a_save(input)
                && !files.is_empty()
                && windows::front_of(&now, own).map(|front| front.id) == before;
            if !may_come || started.elapsed() > settle::SAVE {
                return None;
            }
            self.pause(ticket, started).ok()?;
        }
    }
}

/// The files that a process has open or was started with, and that a title of its names.
fn shown_files(pid: u32, windows: &[Window]) -> Vec<(PathBuf, String)> {
    let handles = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let open = handles.filter_map(|handle| fs::read_link(handle.path()).ok());
    let arguments = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let given = arguments.split('\0').skip(1).map(PathBuf::from);
    let shown = |path: PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| name.contains('.'))?.to_owned();
        let names_it = |window: &Window| window.app.pid == pid && window.title.contains(&name);
        (path.is_absolute() && windows.iter().any(names_it)).then_some((path, name))
    };
    open.chain(given).filter_map(shown).collect()
}
