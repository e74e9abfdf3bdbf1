//! Which paths on this machine the file tools may touch, and so a browser's uploads and downloads.

use crate::settings::ShellSettings;
use crate::{Home, expand_tilde};
use agent_core::workspace::Fault;
use agent_core::{CallError, Class, ErrorCode};
use std::env;
use std::path::{Path, PathBuf, absolute};

/// As many as Linux follows.
const MAX_LINKS: u32 = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// With no grant.
    Workspace,
    /// Under a local shell grant.
    Machine,
}

pub struct Guard {
    workspace: PathBuf,
    own: Vec<PathBuf>,
    reach: Reach,
}

/// The real path of the local workspace.
pub fn workspace(settings: &ShellSettings) -> Result<PathBuf, CallError> {
    let chosen = settings.workspace.as_deref().unwrap_or(Path::new("."));
    chosen.canonicalize().ok().filter(|real| real.is_dir()).ok_or_else(|| {
        ErrorCode::InvalidArgument.because(format!(
            "the workspace {} is not a directory; make it, or change shell.workspace",
            chosen.display()
        ))
    })
}

/// The real path of the home, and wherever a link in it leads, as `config.toml` often does.
pub fn own_paths(home: &Home) -> Vec<PathBuf> {
    let entries = home.path().read_dir().into_iter().flatten().flatten();
    let links = entries.map(|entry| entry.path()).filter(|path| path.is_symlink());
    links.chain([home.path().into()]).map(|path| real(&path).unwrap_or(path)).collect()
}

impl Guard {
    pub fn new(home: &Home, workspace: PathBuf, reach: Reach) -> Self {
        Self { workspace, own: own_paths(home), reach }
    }

    /// The real path that `path` names, if a tool of this class may use it.
    pub fn admit(&self, path: &str, class: Class) -> Result<PathBuf, Fault> {
        let named = self.named(path);
        let real = real(&named).ok_or(Fault::NotFound)?;
        let refusal = match self.reach {
            Reach::Workspace if !real.starts_with(&self.workspace) => {
                let workspace = dunce::simplified(&self.workspace).display();
                Some(format!("it is outside the workspace, {workspace}"))
            }
            _ if self.hides(&real) => Some("the agent's own files are off limits".into()),
            Reach::Workspace if class == Class::WriteFile => self
                .could_run(&named, &real)
                .map(|cause| format!("{cause}, which only a local shell grant may write")),
            Reach::Workspace | Reach::Machine => None,
        };
        refusal.map_or(Ok(real), |cause| Err(Fault::Forbidden(cause)))
    }

    /// The whole path, with its links as they are.
    pub fn named(&self, path: &str) -> PathBuf {
        self.workspace.join(expand_tilde(Path::new(path)))
    }

    /// The home holds consent and the log, and this process's environment holds the model's key.
    pub fn hides(&self, real: &Path) -> bool {
        let thread = real.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next());
        self.own.iter().any(|own| real.starts_with(own))
            || thread.is_some_and(|id| Path::new("/proc/self/task").join(id).exists())
    }

    /// The directory that an admitted path is opened beneath.
    pub fn root_of<'a>(&'a self, real: &'a Path) -> &'a Path {
        match self.reach {
            Reach::Workspace => &self.workspace,
            Reach::Machine => real.ancestors().last().unwrap_or(real),
        }
    }

    /// Why a write here could lead to a command being run.
    fn could_run(&self, named: &Path, target: &Path) -> Option<&'static str> {
        let is_git = |path: &Path| path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        let linked_git = real(&self.workspace.join(".git"));
        let directories = [named.parent().and_then(real), target.parent().map(Path::to_path_buf)];
        let search_path = env::var_os("PATH").unwrap_or_default();
        // An empty entry stands for the current directory.
        let mut on_path = env::split_paths(&search_path).map(|it| real(&Path::new(".").join(it)));

        if env::home_dir()
            .and_then(|it| real(&it))
            .is_some_and(|it| it.starts_with(&self.workspace))
        {
            Some("the workspace holds the user's whole home directory")
        } else if is_git(named)
            || is_git(target)
            || linked_git.is_some_and(|it| target.starts_with(it))
        {
            Some("it is inside .git")
        } else if on_path.any(|entry| entry.is_some() && directories.contains(&entry)) {
            Some("it is in a directory on PATH")
        } else {
            None
        }
    }
}

/// The path with every link and `..` resolved, also when its last parts do not exist yet.
fn real(path: &Path) -> Option<PathBuf> {
    let mut links_left = MAX_LINKS;
    resolve(&absolute(path).ok()?, &mut links_left)
}

fn resolve(path: &Path, links_left: &mut u32) -> Option<PathBuf> {
    let (existing, mut real) =
        path.ancestors().find_map(|start| Some((start, start.canonicalize().ok()?)))?;
    for name in path.strip_prefix(existing).ok()? {
        if name == ".." {
            return None;
        }
        real = match real.join(name).read_link() {
            Ok(target) => {
                *links_left = links_left.checked_sub(1)?;
                resolve(&real.join(target), links_left)?
            }
            Err(_) => real.join(name),
        };
    }
    Some(real)
}
