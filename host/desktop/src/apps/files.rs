//! Opening a file: which files may be opened, and in which app.

use super::Apps;
use super::entry::{self, Entry};
use super::file_type::FileType;
use super::launch::{list, named, outside};
use super::process::runs_its_file;
use agent_confine::Bounds;
use agent_core::backend::App;
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Their files hold other processes' secrets, or never end.
const SYSTEM: [&str; 2] = ["/proc", "/sys"];
/// Where nobody has chosen an app, one that is made to show files goes before one that imports them.
const SHOWING: [&str; 4] = ["Viewer", "TextEditor", "WebBrowser", "FileManager"];
const NAMES_SEARCHED: usize = 10_000;
const NAMES_LISTED: usize = 12;

impl Apps {
    /// Nothing in `agents_home` is opened or named.
    pub fn open_file(
        &self,
        path: &str,
        app: Option<&str>,
        agents_home: &Path,
        ticket: &Ticket,
    ) -> Result<App, CallError> {
        let entries = self.granted(ticket)?;
        let bounds = self.launcher().map(|launcher| &launcher.bounds);
        let file = resolve(path, self.variable("HOME"), agents_home, bounds)?;
        let kind = FileType::of(&file);
        if kind.is_a_program() {
            return Err(ErrorCode::NotAuthorized.because(format!(
                "{path:?} is a program or a launcher ({}); open starts only installed apps",
                kind.name
            )));
        }
        let able = self.able_to_open(&entries, &kind);
        let entry = match (app, able.first(), ticket.permit().apps()) {
            (Some(name), ..) => named(&entries, name, ticket)?,
            (None, Some(default), _) => default,
            (None, None, []) => {
                let why = format!("no installed app opens {}; name one in `app`", kind.name);
                return Err(ErrorCode::AppNotFound.because(why));
            }
            (None, None, granted) => return Err(outside(granted)),
        };
        // A file manager would hand a file to some other app, which the grant may not cover.
        if !takes_a_file(entry) || !(entry.types.is_empty() || able.contains(&entry)) {
            let others = if able.is_empty() { "none".into() } else { list(&able) };
            return Err(ErrorCode::InvalidApp.because(format!(
                "{} does not open {}; the apps that do are: {others}",
                entry.app.name, kind.name
            )));
        }
        self.run(entry, Some(&file), ticket)
    }

    /// The default one first.
    fn able_to_open<'a>(&self, entries: &'a [Entry], kind: &FileType) -> Vec<&'a Entry> {
        let (lists, mut able) = (self.lists_of_defaults(), Vec::new());
        let claimed = BTreeSet::from_iter(entries.iter().flat_map(|entry| &entry.types));
        // Backwards, `text/plain` comes before the `application` types that take anything.
        let wider = claimed.into_iter().rev().filter(|it| (kind.is_a)(it));
        for kind in [&kind.name].into_iter().chain(wider) {
            let chosen = lists
                .iter()
                .filter_map(|list| entry::group(list, "[Default Applications]").remove(&**kind));
            let ids =
                chosen.flat_map(|ids| ids.split(';')).filter_map(|id| id.strip_suffix(".desktop"));
            let chosen = ids.filter_map(|id| entries.iter().find(|entry| entry.app.id == id));
            let mut claiming =
                Vec::from_iter(entries.iter().filter(|entry| entry.types.contains(kind)));
            let only_imports =
                |entry: &Entry| !entry.categories.iter().any(|it| SHOWING.contains(&&**it));
            claiming.sort_by_key(|entry| (only_imports(entry), entry.rank()));
            for entry in chosen.chain(claiming).filter(|entry| takes_a_file(entry)) {
                able.extend((!able.contains(&entry)).then_some(entry));
            }
        }
        able
    }

    /// Each `mimeapps.list`, most important first.
    fn lists_of_defaults(&self) -> Vec<String> {
        let desktops =
            self.variable("XDG_CURRENT_DESKTOP").into_iter().flat_map(|it| it.split(':'));
        let names = desktops.map(|desktop| format!("{}-mimeapps.list", desktop.to_lowercase()));
        let names = Vec::from_iter(names.chain(["mimeapps.list".into()]));
        let settings = entry::base_folders(self.variables(), "CONFIG", ".config", "/etc/xdg");
        let folders = settings.into_iter().chain(entry::folders(self.variables()));
        let files = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        files.filter_map(|file| fs::read_to_string(file).ok()).collect()
    }
}

fn takes_a_file(entry: &Entry) -> bool {
    entry.file_at.is_some() && !entry.needs_terminal && !runs_its_file(&entry.command)
}

/// The real path of a file or a folder, with its links followed.
fn resolve(
    given: &str,
    home: Option<&str>,
    agents_home: &Path,
    bounds: Option<&Bounds>,
) -> Result<PathBuf, CallError> {
    let invalid = |why: String| Err(ErrorCode::InvalidArgument.because(why));
    let path = match (Path::new(given).strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => Path::new(home).join(rest),
        _ => given.into(),
    };
    let nearest = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)));
    let Some((found, real)) = nearest.filter(|_| path.is_absolute()) else {
        return invalid(format!("{given:?} is no whole path; give one that starts with / or ~/"));
    };
    if let Some(bounds) = bounds.filter(|bounds| !bounds.shows(&real)) {
        return Err(ErrorCode::NotAuthorized.because(format!(
            "{given:?} is out of this confined desktop's reach; its files are in {}",
            bounds.workspace().display()
        )));
    }
    let agents_home = agents_home.canonicalize().unwrap_or(agents_home.into());
    if real.starts_with(agents_home) || SYSTEM.iter().any(|folder| real.starts_with(folder)) {
        return Err(ErrorCode::NotAuthorized.because(format!(
            "{given:?} is among the files of agent or of the system; leave those to the person"
        )));
    }
    if found != path {
        return invalid(format!("there is no {given:?}; {found:?} has {}", names_in(&real, &path)));
    }
    if !real.is_file() && !real.is_dir() {
        return invalid(format!("{given:?} is a device or a pipe; give a file or a folder"));
    }
    Ok(real)
}

/// Those that begin most like the file that was wanted come first.
fn names_in(folder: &Path, wanted: &Path) -> String {
    let wanted = wanted.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let files = fs::read_dir(folder).into_iter().flatten().flatten().take(NAMES_SEARCHED);
    let names = files.map(|file| file.file_name().to_string_lossy().into_owned());
    let mut names = Vec::from_iter(names.filter(|name| !name.starts_with('.')));
    let shared = |name: &str| {
        name.to_lowercase().chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count()
    };
    names.sort_by_cached_key(|name| (std::cmp::Reverse(shared(name)), name.clone()));
    let more = if names.len() > NAMES_LISTED { " and more" } else { "" };
    names.truncate(NAMES_LISTED);
    if names.is_empty() { "nothing in it".into() } else { format!("{names:?}{more}") }
}
