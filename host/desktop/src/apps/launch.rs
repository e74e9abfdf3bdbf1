//! Starting an installed app by its name.

use super::Apps;
use super::entry::{self, Entry};
use super::process::start_time;
use crate::quirks::{self, ACCESSIBILITY_OFF, ACCESSIBILITY_ON, GTK_MODULES};
use agent_core::backend::App;
use agent_core::{CallError, Class, ErrorCode};
use agent_process::{Spec, Supervised, spawn_detached};
use agent_ticket::Ticket;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;

const MAX_SUGGESTIONS: usize = 8;

impl Apps {
    /// Starts the installed app with this name or id. It does not wait for a window.
    pub fn launch(&self, name: &str, ticket: &Ticket) -> Result<App, CallError> {
        self.run(named(&self.granted(ticket)?, name, ticket)?, None, ticket)
    }

    /// The apps that the call may start. They are read afresh, since one may just have been installed.
    pub(super) fn granted(&self, ticket: &Ticket) -> Result<Vec<Entry>, CallError> {
        ticket.require(Class::Launch)?;
        let mut entries = entry::installed(self.variables());
        self.state().entries = Some(entries.clone());
        entries.retain(|entry| ticket.permit().covers(&entry.app));
        Ok(entries)
    }

    pub(super) fn run(
        &self,
        entry: &Entry,
        file: Option<&Path>,
        ticket: &Ticket,
    ) -> Result<App, CallError> {
        if entry.needs_terminal {
            return Err(ErrorCode::InvalidApp.because(format!(
                "{} runs in a terminal and has no window of its own; choose another app",
                entry.app.name
            )));
        }
        ticket.about_to_send(Class::Launch)?;
        let pid = self.start(entry, file).map_err(|error| {
            ErrorCode::LaunchFailed.because(format!(
                "{} could not be started ({}: {error}); ask the person to check its installation",
                entry.app.name, entry.command[0]
            ))
        })?;
        self.state().started.extend(start_time(pid).map(|time| (pid, time)));
        Ok(entry.app.clone())
    }

    fn start(&self, entry: &Entry, file: Option<&Path>) -> io::Result<u32> {
        let (program, arguments) = (&entry.command[0], arguments(entry, file));
        if let Some(launcher) = self.launcher() {
            return launcher.start(&[vec![OsStr::new(program)], arguments].concat());
        }
        let modules = self.variable(GTK_MODULES.0).into_iter().chain([GTK_MODULES.1]);
        let modules = Vec::from_iter(modules).join(":");
        let variables = (self.variables().iter())
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .filter(|(name, _)| !ACCESSIBILITY_OFF.contains(name))
            .chain(ACCESSIBILITY_ON.map(|name| (name, "1")))
            .chain([(GTK_MODULES.0, modules.as_str())]);
        let home = self.variable("HOME").map(Path::new);
        let directory = entry.directory.as_deref().or(home).filter(|path| path.is_dir());
        let directory = directory.unwrap_or(Path::new("/"));
        if let Some(keeper) = &self.0.keeper {
            let spec = Spec::new(program).args(arguments).env_clear().envs(variables);
            let processes = Supervised::spawn(spec.current_dir(directory))?;
            let pid = processes.id();
            keeper.keep(processes, Some(entry.app.clone()));
            Ok(pid)
        } else {
            let mut command = Command::new(program);
            command.args(arguments).env_clear().envs(variables).current_dir(directory);
            Ok(spawn_detached(command)?.id())
        }
    }
}

fn arguments<'a>(entry: &'a Entry, file: Option<&'a Path>) -> Vec<&'a OsStr> {
    let flag = entry.program.as_deref().and_then(quirks::accessibility_flag);
    let words = entry.command[1..].iter().map(String::as_str).chain(flag);
    let mut arguments = Vec::from_iter(words.map(OsStr::new));
    if let Some((file, at)) = file.zip(entry.file_at) {
        arguments.insert(at - 1, file.as_os_str());
    }
    arguments
}

/// The one of the granted `entries` that has this name.
pub(super) fn named<'a>(
    entries: &'a [Entry],
    name: &str,
    ticket: &Ticket,
) -> Result<&'a Entry, CallError> {
    let granted = |app: &String| app.to_lowercase() == name.to_lowercase();
    choose(entries, name).map_err(|error| match ticket.permit().apps() {
        apps if error.code != ErrorCode::AppNotFound || apps.is_empty() => error,
        apps if apps.iter().any(granted) => error,
        apps => outside(apps),
    })
}

pub(super) fn outside(granted: &[String]) -> CallError {
    let apps = granted.join(", ");
    ErrorCode::NotAuthorized
        .because(format!("access covers only {apps}; ask the person if another app is needed"))
}

/// An id wins over a name, a name over a program, and a program over a kind of app.
fn choose<'a>(entries: &'a [Entry], name: &str) -> Result<&'a Entry, CallError> {
    let wanted = name.strip_suffix(".desktop").unwrap_or(name).to_lowercase();
    let is = |own: &String| own.to_lowercase() == wanted;
    let all = |fits: &dyn Fn(&Entry) -> bool| entries.iter().filter(|e| fits(e)).collect();
    let by_program = entries.iter().filter(|entry| entry.program.as_ref().is_some_and(is));
    let ways: [Vec<&Entry>; 5] = [
        all(&|entry| is(&entry.app.id)),
        all(&|entry| is(&entry.app.name)),
        by_program.min_by_key(|entry| entry.rank()).into_iter().collect(),
        all(&|entry| entry.app.is_called(&wanted)),
        all(&|entry| !entry.needs_terminal && entry.kind.as_ref().is_some_and(is)),
    ];
    match ways.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
        Some([only]) => Ok(only),
        Some(several) => Err(ErrorCode::AmbiguousApp
            .because(format!("{name:?} could be {}; give one of these ids", list(several)))),
        None => {
            let has = |own: &String| own.to_lowercase().contains(&wanted);
            let near = all(&|e| has(&e.app.id) || has(&e.app.name) || e.kind.iter().any(has));
            let next = match near.as_slice() {
                [] => "give an app's name or id, with no path or arguments".to_owned(),
                near => format!("did you mean {}?", list(near)),
            };
            Err(ErrorCode::AppNotFound
                .because(format!("no installed app is called {name:?}; {next}")))
        }
    }
}

pub(super) fn list(entries: &[&Entry]) -> String {
    let describe = |entry: &&Entry| format!("{} ({})", entry.app.id, entry.app.name);
    entries.iter().take(MAX_SUGGESTIONS).map(describe).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::super::tests::installed;
    use super::*;

    #[test]
    fn a_name_picks_one_app_or_says_why_not() {
        let entries = installed(&[
            ("pad", "Name=Pad\nName[ru]=Блокнот\nGenericName=Text Editor\nExec=notes %U"),
            ("pad-settings", "Name=Settings\nExec=notes --preferences"),
            ("control", "Name=Settings\nExec=control"),
        ]);
        for name in ["pad", "PAD.desktop", "блокнот", "notes", "text editor"] {
            assert_eq!(choose(&entries, name).unwrap().app.id, "pad", "{name}");
        }
        let ambiguous = choose(&entries, "Settings").unwrap_err();
        assert_eq!(ambiguous.code, ErrorCode::AmbiguousApp);
        assert!(ambiguous.message.contains("control (Settings), pad-settings (Settings)"));
        for command in ["notes --help", "/usr/bin/notes", "notes; true", "true"] {
            assert_eq!(choose(&entries, command).unwrap_err().code, ErrorCode::AppNotFound);
        }
    }
}
