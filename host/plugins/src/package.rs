//! A component's bytes, with their hash and manifest.

use crate::{LoadError, Manifest};
use agent_core::Hash;
use agent_home::{Home, write_atomically};
use std::borrow::Cow;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const FOLDER: &str = "plugins";
const MAX_MEGABYTES: u64 = 16;

pub struct Package {
    pub manifest: Manifest,
    pub hash: Hash,
    pub(crate) bytes: Cow<'static, [u8]>,
}

impl Package {
    /// Reads a file once, so that what is shown, hashed and installed is the same.
    pub fn read(path: &Path) -> Result<Self, LoadError> {
        let bytes = read_bounded(path)
            .map_err(|cause| LoadError::Unreadable { path: path.into(), cause: cause.into() })?;
        Self::new(bytes.into(), path.display())
    }

    pub(crate) fn built_in(name: &str) -> Option<Result<Self, LoadError>> {
        let (_, bytes) = agent_embedded::COMPONENTS.iter().find(|(own, _)| *own == name)?;
        Some(Self::new(Cow::Borrowed(bytes), format_args!("the {name} backend")))
    }

    /// The installed file, if it still has the hash that the log holds.
    pub(crate) fn installed(home: &Home, name: &str, recorded: Hash) -> Result<Self, LoadError> {
        let (path, name) = (Self::path(home, name), name.to_owned());
        match read_bounded(&path) {
            Err(cause) => Err(LoadError::Lost { name, path, cause: cause.into() }),
            Ok(bytes) if hash(&bytes) != recorded => Err(LoadError::Changed { name, path }),
            Ok(bytes) => Self::new(bytes.into(), format_args!("the plugin {name}")),
        }
    }

    /// `file` is what an error calls it.
    fn new(bytes: Cow<'static, [u8]>, file: impl Display) -> Result<Self, LoadError> {
        let manifest = Manifest::read(&bytes)
            .map_err(|fault| LoadError::Manifest { file: file.to_string(), fault })?;
        Ok(Self { manifest, hash: hash(&bytes), bytes })
    }

    /// Where the plugin of this name is kept.
    pub fn path(home: &Home, name: &str) -> PathBuf {
        home.path().join(FOLDER).join(format!("{name}.wasm"))
    }

    /// Puts the file into the home. It is not loaded until its hash is in the log.
    pub fn save(&self, home: &Home) -> io::Result<()> {
        home.folder(FOLDER)?;
        write_atomically(&Self::path(home, &self.manifest.name), &self.bytes)
    }
}

fn hash(bytes: &[u8]) -> Hash {
    Hash(blake3::hash(bytes).into())
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let (limit, mut bytes) = (MAX_MEGABYTES << 20, Vec::new());
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {MAX_MEGABYTES} MiB")));
    }
    Ok(bytes)
}
