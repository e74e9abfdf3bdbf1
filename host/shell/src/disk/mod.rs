//! The file tools on this machine.
//!
//! A path is first resolved and judged. It is then opened through a directory handle that it
//! cannot leave, so a link that is swapped in between still does not lead out of the workspace.

mod save;

pub(crate) use agent_home::files::{Reach, workspace};

use crate::files::{Files, MAX_FOUND};
use crate::pattern::Pattern;
use agent_core::text::one_line;
use agent_core::workspace::{DirectoryEntry, Fault, Found, Kind};
use agent_core::{CallError, Class};
use agent_home::Home;
use agent_home::files::Guard;
use agent_home::settings::ShellSettings;
use agent_ticket::Ticket;
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

pub(crate) struct Disk {
    guard: Guard,
    /// Real paths that git would run, besides what is in `.git`.
    pub read_only: Vec<PathBuf>,
}

/// A path that has passed the guard.
struct Located {
    real: PathBuf,
    root: Dir,
    /// From `root`.
    path: PathBuf,
}

impl Disk {
    pub fn new(home: &Home, settings: &ShellSettings, reach: Reach) -> Result<Self, CallError> {
        Ok(Self { guard: Guard::new(home, workspace(settings)?, reach), read_only: Vec::new() })
    }

    fn locate(&self, path: &str, class: Class) -> Result<Located, Fault> {
        let real = self.guard.admit(path, class);
        let is_missing = real.as_ref().map_or_else(|it| *it == Fault::NotFound, |it| !it.exists());
        if let Ok(target) = self.guard.named(path).read_link()
            && is_missing
            && (class == Class::ReadFile || real.is_err())
        {
            let why =
                format!("it is a link to {}, which does not exist or is a loop", target.display());
            return Err(Fault::Unsuitable(one_line(&why, 300)));
        }
        let real = real?;
        if class == Class::WriteFile && self.read_only.iter().any(|it| real.starts_with(it)) {
            return Err(Fault::Forbidden("git would run it or take settings from it".into()));
        }
        let root = self.guard.root_of(&real);
        let path = Path::new(".").join(real.strip_prefix(root).expect("it was admitted"));
        let root = Dir::open_ambient_dir(root, ambient_authority()).map_err(fault)?;
        Ok(Located { real, root, path })
    }

    /// Whether a directory's entry is a file, or a link to one that the tools may read.
    fn is_file(&self, kind: cap_std::fs::FileType, real: &Path) -> bool {
        kind.is_file() || (kind.is_symlink() && self.follow(real).is_some_and(|it| it.is_file()))
    }

    fn follow(&self, link: &Path) -> Option<Metadata> {
        let Located { root, path, .. } = self.locate(link.to_str()?, Class::ReadFile).ok()?;
        root.metadata(path).ok()
    }
}

impl Files for Disk {
    fn read(
        &mut self,
        _: &Ticket,
        path: &str,
        offset: u64,
        length: usize,
    ) -> Result<Vec<u8>, Fault> {
        let Located { root, path, .. } = self.locate(path, Class::ReadFile)?;
        require_regular(&root.metadata(&path).map_err(fault)?)?;
        let mut file = root.open(&path).map_err(fault)?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset)).map_err(fault)?;
        file.take(length as u64).read_to_end(&mut bytes).map_err(fault)?;
        Ok(bytes)
    }

    fn write(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault> {
        let Located { root, path, .. } = self.locate(path, Class::WriteFile)?;
        let old = match root.metadata(&path) {
            Ok(old) => require_regular(&old).map(|()| Some(old))?,
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(fault(error)),
        };
        if !path.parent().is_some_and(|parent| root.is_dir(parent)) {
            return Err(Fault::NoParent);
        }
        ticket.about_to_send(Class::WriteFile)?;
        save::replace(&root, &path, content, old.as_ref()).map_err(fault)
    }

    fn losses(&mut self, path: &str, content: &str) -> String {
        let located = self.locate(path, Class::WriteFile).ok();
        located.and_then(|it| save::losses(&it.root, &it.path, content).ok()).unwrap_or_default()
    }

    fn create(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault> {
        let Located { root, path, .. } = self.locate(path, Class::WriteFile)?;
        match root.metadata(&path) {
            Ok(_) => return Err(Fault::Exists),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(fault(error)),
        }
        ticket.about_to_send(Class::WriteFile)?;
        save::create(&root, &path, content).map_err(fault)
    }

    fn list(&mut self, ticket: &Ticket, path: &str) -> Result<Vec<DirectoryEntry>, Fault> {
        let Located { real, root, path } = self.locate(path, Class::ReadFile)?;
        let mut entries = Vec::new();
        for entry in root.read_dir(path).map_err(fault)? {
            ticket.check()?;
            let entry = entry.map_err(fault)?;
            let name = entry.file_name();
            let metadata = entry.metadata().ok().and_then(|own| {
                if own.is_symlink() { self.follow(&real.join(&name)) } else { Some(own) }
            });
            entries.push(describe(name.to_string_lossy().into_owned(), metadata.as_ref()));
        }
        Ok(entries)
    }

    fn find(&mut self, ticket: &Ticket, path: &str, pattern: &Pattern) -> Result<Found, Fault> {
        let Located { real, root, path } = self.locate(path, Class::ReadFile)?;
        let top = root.open_dir(path).map_err(fault)?;
        let mut paths = Vec::new();
        let mut pending = vec![(String::new(), 0)];
        while let Some((directory, depth)) = pending.pop() {
            // One directory that cannot be read does not fail the search.
            for entry in top.read_dir(format!("./{directory}")).into_iter().flatten().flatten() {
                ticket.check()?;
                let Ok(kind) = entry.file_type() else { continue };
                let path = format!("{directory}{}", entry.file_name().to_string_lossy());
                if kind.is_dir() {
                    if depth < pattern.depth() && !self.guard.hides(&real.join(&path)) {
                        pending.push((path + "/", depth + 1));
                    }
                } else if pattern.matches(&path) && self.is_file(kind, &real.join(&path)) {
                    if paths.len() == MAX_FOUND {
                        return Ok(Found { paths, complete: false });
                    }
                    paths.push(path);
                }
            }
        }
        Ok(Found { paths, complete: true })
    }
}

/// Opening a named pipe or a device could block for ever.
fn require_regular(metadata: &Metadata) -> Result<(), Fault> {
    match metadata {
        _ if metadata.is_file() => Ok(()),
        _ if metadata.is_dir() => Err(Fault::IsDirectory),
        _ => Err(Fault::Unsuitable("it is a device, pipe or socket, not a file".into())),
    }
}

fn describe(name: String, metadata: Option<&Metadata>) -> DirectoryEntry {
    let modified = |metadata: &Metadata| {
        let time = jiff::Timestamp::try_from(metadata.modified().ok()?.into_std()).ok()?;
        Some(format!("{time:.0}"))
    };
    DirectoryEntry {
        name,
        kind: if metadata.is_some_and(Metadata::is_dir) { Kind::Directory } else { Kind::File },
        size: metadata.map(Metadata::len),
        modified: metadata.and_then(modified),
        permissions: metadata.map(permissions),
    }
}

#[cfg(unix)]
fn permissions(metadata: &Metadata) -> String {
    format!("{:03o}", cap_std::fs::MetadataExt::mode(metadata) & 0o777)
}

#[cfg(not(unix))]
fn permissions(metadata: &Metadata) -> String {
    if metadata.permissions().readonly() { "r-" } else { "rw" }.into()
}

fn fault(error: io::Error) -> Fault {
    match error.kind() {
        ErrorKind::NotFound => Fault::NotFound,
        ErrorKind::AlreadyExists => Fault::Exists,
        ErrorKind::IsADirectory => Fault::IsDirectory,
        ErrorKind::NotADirectory => Fault::NotDirectory,
        ErrorKind::InvalidFilename => {
            Fault::Unsuitable("a name in it is too long for this disk; choose a shorter one".into())
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Fault::Denied,
        _ => Fault::System(error.to_string()),
    }
}
