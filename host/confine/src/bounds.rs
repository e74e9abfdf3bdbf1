//! What the settings let a confined program reach, once that is known to leave the person out.

use crate::{Enclosure, GitGuard, Refusal, system};
use agent_core::Confinement;
use agent_home::settings::ShellSettings;
use agent_home::{Home, expand_tilde, files};
use agent_process::find_program;
use std::env;
use std::path::{Path, PathBuf};

/// Every path in it is a real one, with no links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    bubblewrap: PathBuf,
    network: bool,
    workspace: PathBuf,
    /// Each with the name that the settings give it.
    readable: Vec<(PathBuf, PathBuf)>,
    /// The agent's home, and wherever a link in it leads.
    agents_files: Vec<PathBuf>,
}

impl Bounds {
    pub fn new(
        home: &Home,
        shell: &ShellSettings,
        Confinement { network }: Confinement,
    ) -> Result<Self, Refusal> {
        if !cfg!(target_os = "linux") {
            return Err(Refusal::NotLinux);
        }
        let agents_files = files::own_paths(home);
        let workspace = files::workspace(shell).map_err(|it| Refusal::NoWorkspace(it.message))?;
        let holds_system = system::FOLDERS.iter().find(|it| Path::new(it).starts_with(&workspace));
        let in_system = ["/etc", "/sys"].iter().find(|it| workspace.starts_with(it));
        let of_system = holds_system.or(in_system).map(|it| format!("would make {it} writable"));
        if let Some(why) = exposes(&workspace, &agents_files).or(of_system) {
            return Err(Refusal::Workspace { path: workspace, why });
        }
        let readable = shell.read.iter().map(|given| readable(given, &workspace, &agents_files));
        let readable = readable.collect::<Result<_, _>>()?;
        let bubblewrap = outside("bwrap", &workspace).ok_or(Refusal::NoProgram)?;
        Ok(Self { bubblewrap, network, workspace, readable, agents_files })
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// Whether a confined program finds the same file at this real path.
    pub fn shows(&self, real: &Path) -> bool {
        let in_home = persons_home().is_some_and(|home| real.starts_with(home));
        real.starts_with(&self.workspace)
            || self.readable.iter().any(|(own, _)| real.starts_with(own))
            || !in_home && system::FOLDERS.iter().any(|folder| real.starts_with(folder))
    }

    /// For a server that confined programs talk to. It has no files of the person's and no network,
    /// and knows its clients by the process ids that we know them by.
    pub fn for_server(&self) -> Enclosure {
        Enclosure::new(&self.bubblewrap, &self.agents_files)
    }

    /// For commands and apps. The guard has to last as long as they do.
    pub fn for_work(&self) -> Result<(Enclosure, GitGuard), Refusal> {
        let mut enclosure = self.bare();
        let mut shown =
            Vec::from_iter(self.readable.iter().map(|(real, name)| (name, real, false)));
        shown.push((&self.workspace, &self.workspace, true));
        // A folder would hide what was put inside it before.
        shown.sort();
        for (name, real, is_writable) in shown {
            match is_writable {
                true => enclosure.lend(real, name),
                false => enclosure.show(real, name),
            }
        }
        let guard = GitGuard::survey(&self.workspace, outside("git", &self.workspace))?;
        guard.apply(&mut enclosure);
        enclosure.start_in(&self.workspace);
        Ok((enclosure, guard))
    }

    pub(crate) fn bare(&self) -> Enclosure {
        self.for_server().with_own_processes().with_network(self.network)
    }
}

pub(crate) fn persons_home() -> Option<PathBuf> {
    env::home_dir()?.canonicalize().ok()
}

/// A program on PATH that no confined command could have put there.
fn outside(name: &str, workspace: &Path) -> Option<PathBuf> {
    let is_outside =
        |path: &PathBuf| path.canonicalize().is_ok_and(|it| !it.starts_with(workspace));
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).filter(|it| !it.starts_with(workspace) && is_outside(it));
    folders.filter_map(|folder| find_program(name, [folder].into_iter())).find(is_outside)
}

fn readable(
    given: &Path,
    workspace: &Path,
    agents_files: &[PathBuf],
) -> Result<(PathBuf, PathBuf), Refusal> {
    let refuse = |why: String| Refusal::Readable { path: given.into(), why };
    let name = expand_tilde(given);
    let real = name.canonicalize().map_err(|error| refuse(format!("cannot be used ({error})")))?;
    // A command could point such a link at anything before the next start.
    let is_inside = |part: &Path| part.canonicalize().is_ok_and(|it| it.starts_with(workspace));
    if real != name && name.ancestors().skip(1).any(is_inside) {
        return Err(refuse("leads through a link in the workspace".into()));
    }
    let in_system = system::FOLDERS.iter().any(|folder| name.starts_with(folder));
    match exposes(&real, agents_files) {
        Some(why) => Err(refuse(why)),
        None if in_system => Ok((real.clone(), real)),
        None => Ok((real, name)),
    }
}

/// Why showing this real path would undo the confinement.
fn exposes(path: &Path, agents_files: &[PathBuf]) -> Option<String> {
    let sockets = ["/proc", "/dev", "/run/user", "/run/dbus", "/tmp/.X11-unix"].map(PathBuf::from);
    let mut sockets = sockets.into_iter().chain(env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from));
    let mut shared = system::REPLACED.map(PathBuf::from).into_iter().chain([env::temp_dir()]);
    if persons_home().is_some_and(|home| home.starts_with(path)) {
        Some("is or contains your home folder".into())
    } else if agents_files.iter().any(|own| own.starts_with(path) || path.starts_with(own)) {
        Some("holds files of agent's own home".into())
    } else {
        let overlaps =
            |it: &PathBuf| it.is_absolute() && (it.starts_with(path) || path.starts_with(it));
        let found = shared.find(|it| it.starts_with(path)).or_else(|| sockets.find(overlaps));
        found.map(|it| format!("would open {}, which other programs use", it.display()))
    }
}
