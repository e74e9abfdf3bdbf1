//! Keeps what git would later run by itself read-only, in the repositories of a workspace.

use crate::{Enclosure, Refusal};
use agent_home::expand_tilde;
use agent_process::{Spec, Supervised};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

/// Nearer folders are searched first.
const FOLDERS_SEARCHED: usize = 50_000;
const MAX_REPOSITORIES: usize = 200;
const GIT_TIME: Duration = Duration::from_secs(5);
/// A `commondir` file tells git where its hooks and settings are. With this text, where they were.
const SAME_FOLDER: &str = ".\n";

#[derive(Debug)]
pub struct GitGuard {
    workspace: PathBuf,
    read_only: BTreeMap<PathBuf, Identity>,
    /// Each `commondir` that only holds the name. A shared lock on it shows that it is in use.
    placeholders: Vec<(PathBuf, File)>,
}

/// Tells a file from one that has taken its place. A disk soon uses a number again.
#[derive(Debug, PartialEq, Eq)]
struct Identity(u64, Option<SystemTime>);

impl GitGuard {
    pub(crate) fn survey(workspace: &Path, git: Option<PathBuf>) -> Result<Self, Refusal> {
        let (read_only, placeholders) = Default::default();
        let mut guard = Self { workspace: workspace.into(), read_only, placeholders };
        let (git_folders, mut trees) = repositories(workspace);
        if git_folders.len().max(trees.len()) > MAX_REPOSITORIES {
            return Err(Refusal::TooManyRepositories(MAX_REPOSITORIES));
        }
        git_folders.iter().try_for_each(|folder| guard.keep_git_folder(folder))?;
        // The workspace may be one folder of a repository.
        let around = workspace.ancestors().skip(1).find(|it| it.join(".git").exists());
        trees.extend(around.map(PathBuf::from));
        for tree in trees {
            let pointer = tree.join(".git");
            if !pointer.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                guard.keep(&pointer, |_| Ok(()))?;
            }
            git.iter().try_for_each(|git| guard.keep_what_settings_name(git, &tree))?;
        }
        Ok(guard)
    }

    /// A file that is replaced from outside, as `git config` does it, is writable from then on.
    pub fn still_holds(&self) -> bool {
        self.read_only.iter().all(|(path, own)| identify(path).is_ok_and(|now| now == *own))
    }

    pub fn read_only(&self) -> Vec<PathBuf> {
        self.read_only.keys().cloned().collect()
    }

    pub(crate) fn apply(&self, enclosure: &mut Enclosure) {
        // A folder that is mounted cannot be moved aside for a copy of it.
        let ways = self.read_only.keys().flat_map(|path| path.ancestors());
        let is_inside =
            |path: &&Path| path.starts_with(&self.workspace) && **path != self.workspace;
        for path in BTreeSet::from_iter(ways.filter(is_inside)) {
            match path.ancestors().any(|part| self.read_only.contains_key(part)) {
                true => enclosure.show(path, path),
                false => enclosure.lend(path, path),
            }
        }
    }

    fn keep_git_folder(&mut self, folder: &Path) -> Result<(), Refusal> {
        let common = folder.join("commondir");
        self.keep(&common, |path| File::create_new(path)?.write_all(SAME_FOLDER.as_bytes()))?;
        if !common.is_file() || fs::read(&common)? != SAME_FOLDER.as_bytes() {
            return Ok(());
        }
        let placeholder = File::open(&common)?;
        _ = placeholder.try_lock_shared();
        self.placeholders.push((common, placeholder));
        self.keep(&folder.join("config"), empty_file)?;
        self.keep_hooks(&folder.join("hooks"))
    }

    fn keep_hooks(&mut self, folder: &Path) -> Result<(), Refusal> {
        self.keep(folder, |path| fs::create_dir_all(path))?;
        let hooks = folder.read_dir().into_iter().flatten().flatten();
        let mut targets = hooks.filter_map(|hook| hook.path().read_link().ok());
        targets.try_for_each(|target| self.keep(&folder.join(target), empty_file))
    }

    fn keep_what_settings_name(&mut self, git: &Path, tree: &Path) -> Result<(), Refusal> {
        let listing = ask(git, tree, &["config", "--list", "--show-origin", "--null"])?;
        let fields = Vec::from_iter(listing.split('\0'));
        for [origin, setting] in fields.as_chunks().0 {
            let file = tree.join(origin.trim_start_matches("file:"));
            let (key, value) = setting.split_once('\n').unwrap_or((setting, ""));
            let path = expand_tilde(Path::new(value));
            if key == "core.hookspath" {
                self.keep_hooks(&tree.join(path))?;
            } else if key.starts_with("include") && key.ends_with(".path") {
                self.keep(&file.with_file_name("").join(path), empty_file)?;
            } else if key == "extensions.worktreeconfig" {
                let own = ask(git, tree, &["rev-parse", "--git-path", "config.worktree"])?;
                self.keep(&tree.join(own.trim_end()), empty_file)?;
            }
        }
        Ok(())
    }

    /// What is missing is made, since a command could make it otherwise.
    fn keep(&mut self, path: &Path, make: fn(&Path) -> io::Result<()>) -> Result<(), Refusal> {
        let mut real = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => _ = real.pop(),
                part => real.push(part),
            }
            if real.is_symlink() && real.starts_with(&self.workspace) {
                return Err(Refusal::LinkInGit(real));
            }
            real = real.canonicalize().unwrap_or(real);
        }
        if real.starts_with(&self.workspace) && real != self.workspace {
            let made = if real.exists() { Ok(()) } else { make(&real) };
            match made.and_then(|()| identify(&real)) {
                Ok(identity) => _ = self.read_only.insert(real, identity),
                Err(cause) => return Err(Refusal::Unguarded { path: real, cause }),
            }
        }
        Ok(())
    }
}

impl Drop for GitGuard {
    fn drop(&mut self) {
        for (path, _) in self.placeholders.iter().filter(|(_, file)| file.try_lock().is_ok()) {
            // One that is left does no harm.
            _ = fs::remove_file(path);
        }
    }
}

/// The folders in which git keeps a repository, and those that have a `.git`.
fn repositories(workspace: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut git_folders, mut trees) = (Vec::new(), Vec::new());
    let mut pending = VecDeque::from([workspace.to_owned()]);
    for _ in 0..FOLDERS_SEARCHED {
        let Some(folder) = pending.pop_front() else { break };
        let entries = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten());
        let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        let is_gits = has("HEAD") && (has("objects") || has("commondir"));
        let may_hold_more = |entry: &&fs::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
                && (!is_gits || ["modules", "worktrees"].iter().any(|it| entry.file_name() == *it))
        };
        pending.extend(entries.iter().filter(may_hold_more).map(fs::DirEntry::path));
        trees.extend(has(".git").then(|| folder.clone()));
        git_folders.extend(is_gits.then_some(folder));
    }
    (git_folders, trees)
}

/// Neither question that is put to git makes it run anything.
fn ask(git: &Path, tree: &Path, question: &[&str]) -> Result<String, Refusal> {
    // Or it would leave out the settings of another user's repository.
    let spec = Spec::new(git).args(["-c", "safe.directory=*"]).args(question);
    let mut run = Supervised::spawn(spec.current_dir(tree).stdout(Stdio::piped()))?;
    let mut stdout = run.stdout.take().expect("it is piped");
    std::thread::scope(|scope| {
        // A pipe in the place of a file would hold it up for ever.
        let ending = scope.spawn(move || run.wait_timeout(GIT_TIME));
        let mut answer = Vec::new();
        stdout.read_to_end(&mut answer)?;
        match ending.join().expect("it does not panic")? {
            Some(status) if status.success() => Ok(String::from_utf8_lossy(&answer).into_owned()),
            _ => Err(Refusal::UnreadableRepository(tree.into())),
        }
    })
}

fn empty_file(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path).map(drop)
}

fn identify(path: &Path) -> io::Result<Identity> {
    let found = path.symlink_metadata()?;
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&found);
    #[cfg(not(unix))]
    let number = 0;
    Ok(Identity(number, found.created().ok()))
}
