//! Which app a process or a window belongs to, and starting installed apps.

mod entry;
mod file_type;
mod files;
mod keeper;
mod kill;
mod launch;
mod launcher;
mod process;

pub use keeper::Keeper;
pub(crate) use launcher::Launcher;
pub use process::asks_for_authorisation;
pub(crate) use process::status_field;

use agent_core::backend::App;
use entry::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A multiplexer can be attached from another terminal at any time.
const TERMINALS_LAST: Duration = Duration::from_secs(1);

pub const SESSION_VARIABLES: [&str; 3] =
    ["WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

/// The apps of one desktop. Clones share what has been found and started.
#[derive(Clone)]
pub struct Apps(Arc<Shared>);

struct Shared {
    variables: BTreeMap<String, String>,
    keeper: Option<Keeper>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    entries: Option<Vec<Entry>>,
    known: HashMap<u32, Known>,
    /// The pid and the start time of each process that was started for an app.
    started: HashSet<(u32, u64)>,
    terminals: Option<(Instant, HashSet<u32>)>,
}

struct Known {
    start_time: Option<u64>,
    classes: Vec<String>,
    app: App,
}

impl Apps {
    /// `variables` is the whole environment that started apps get, so it must hold no secrets.
    /// A private desktop has a `keeper` for them; with none they outlive this process.
    pub fn new(variables: BTreeMap<String, String>, keeper: Option<Keeper>) -> Self {
        Self(Arc::new(Shared { variables, keeper, state: Mutex::default() }))
    }

    /// Only good for reaching the compositor and the bus of the desktop that this process is on.
    pub fn of_this_session() -> Self {
        let variable = |name: &str| Some((name.into(), std::env::var(name).ok()?));
        Self::new(SESSION_VARIABLES.into_iter().filter_map(variable).collect(), None)
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.0.variables
    }

    /// A variable of this desktop, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.0.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The app of a process (0 if unknown) whose window has these classes or this Wayland app id.
    /// With no classes, the answer is the one last given for the process.
    pub fn identify(&self, pid: u32, classes: &[&str]) -> App {
        let start_time = process::start_time(pid);
        let state = &mut *self.state();
        if let Some(known) = state.known.get(&pid)
            && known.start_time == start_time
            && (known.classes == classes || classes.is_empty() && pid != 0)
        {
            return known.app.clone();
        }
        let entries = state.entries.get_or_insert_with(|| entry::installed(&self.0.variables));
        let app = App { pid, ..recognise(entries, process::program(pid), classes) };
        let classes = classes.iter().map(|class| class.to_string()).collect();
        state.known.insert(pid, Known { start_time, classes, app: app.clone() });
        app
    }

    /// Whether the process may be the terminal that shows `agent`, or asks for authorisation.
    pub fn is_protected(&self, pid: u32) -> bool {
        self.may_be_our_terminal(pid)
            || process::program(pid).is_some_and(|name| process::asks_for_authorisation(&name))
    }

    pub fn may_be_our_terminal(&self, pid: u32) -> bool {
        let terminals = &mut self.state().terminals;
        terminals.take_if(|(found, _)| found.elapsed() > TERMINALS_LAST);
        terminals.get_or_insert_with(|| (Instant::now(), process::terminals())).1.contains(&pid)
    }

    fn launcher(&self) -> Option<&Launcher> {
        self.0.keeper.as_ref()?.launcher.as_deref()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn recognise(entries: &[Entry], program: Option<String>, classes: &[&str]) -> App {
    let is_class = |name: &str| classes.iter().any(|class| class.eq_ignore_ascii_case(name));
    let best = |fits: &dyn Fn(&Entry) -> bool| {
        let windowed = entries.iter().filter(|entry| !entry.needs_terminal);
        windowed.filter(|entry| fits(entry)).min_by_key(|entry| entry.rank())
    };
    let entry = best(&|entry| entry.window_class.as_deref().is_some_and(is_class))
        .or_else(|| best(&|entry| is_class(&entry.app.id)))
        .or_else(|| best(&|entry| program.is_some() && entry.program == program))
        .or_else(|| best(&|entry| entry.program.as_deref().is_some_and(is_class)));
    if let Some(entry) = entry {
        return entry.app.clone();
    }
    let classes = classes.iter().filter(|class| !class.is_empty()).map(|class| class.to_string());
    let aliases: Vec<_> = program.into_iter().chain(classes).collect();
    let or_unknown = |name: Option<&String>| name.cloned().unwrap_or_else(|| "unknown".into());
    App { id: or_unknown(aliases.first()), name: or_unknown(aliases.last()), aliases, pid: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A desktop on which only these apps are installed, each as its id and its entry's keys.
    pub(super) fn installed(entries: &[(&str, &str)]) -> Vec<Entry> {
        let data = tempfile::tempdir().unwrap();
        let folder = data.path().join("applications");
        std::fs::create_dir(&folder).unwrap();
        for (id, keys) in entries {
            let text = format!("[Desktop Entry]\n{keys}");
            std::fs::write(folder.join(format!("{id}.desktop")), text).unwrap();
        }
        entry::installed(&[("XDG_DATA_DIRS".into(), data.path().display().to_string())].into())
    }

    #[test]
    fn a_window_belongs_to_the_entry_of_its_class_or_else_its_program() {
        let entries = installed(&[
            ("pad-settings", "Name=Settings\nExec=pad --preferences"),
            ("pad.main", "Name=Pad\nExec=pad %U"),
            ("mail", "Name=Mail\nExec=pad --app=mail\nStartupWMClass=crx_mail"),
        ]);
        let id = |program: &str, classes| recognise(&entries, Some(program.into()), classes).id;
        assert_eq!(id("pad", &[]), "pad.main");
        assert_eq!(id("pad-bin", &["pad", "Pad"]), "pad.main");
        assert_eq!(id("pad", &["crx_mail", "Pad"]), "mail");
        assert_eq!(id("zenity", &["zenity", "Zenity"]), "zenity");
    }
}
