//! Each session's messages, arguments, results and images, in a file of its own.
//!
//! The file is a header with a random salt, then bare bytes that are only ever appended to. The
//! log says where each piece is and what its salted hash must be, so bytes that a crash left at
//! the end are never read, and once the file is gone the hashes cannot confirm a guess.

use crate::database::Database;
use crate::{Result, StoreError};
use agent_core::{Hash, SessionId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAGIC: &[u8; 16] = b"agent content 1\n";
const HEADER_BYTES: usize = MAGIC.len() + 32;

/// A piece of a session's content.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    pub hash: Hash,
    pub offset: u64,
    pub len: u64,
}

/// The folder of content files.
pub struct Contents(PathBuf);

pub struct ContentFile {
    /// Pieces are small, and mostly read in their order.
    file: BufReader<File>,
    /// Where the next read begins. None after a failed one.
    read_to: Option<u64>,
    /// The whole header goes into it, so that no byte of the file can change unnoticed.
    key: [u8; 32],
    len: u64,
    unwritten: Vec<u8>,
}

/// Images that have their name, and go to disk with the append that names them.
#[derive(Default)]
pub struct Waiting(Mutex<WaitingImages>);

type WaitingImages = BTreeMap<(SessionId, Hash), Arc<[u8]>>;

impl Contents {
    pub fn new(home: &Path) -> Self {
        Self(home.join("content"))
    }

    pub fn path(&self, id: SessionId) -> PathBuf {
        self.0.join(format!("{id}.bin"))
    }

    pub fn reader(&self, id: SessionId) -> io::Result<ContentFile> {
        ContentFile::new(File::open(self.path(id))?)
    }

    /// Makes the file if nothing is `recorded` in it yet. Only the session's holder may call this.
    pub fn writer(&self, id: SessionId, recorded: u64) -> Result<ContentFile> {
        let path = self.path(id);
        // New content would take the place of the lost bytes, so that no backup could fit again.
        if self.size(id) < recorded {
            return Err(StoreError::LostContent { path, id });
        }
        let open = || {
            if recorded == 0 {
                create_private_folder(&self.0)?;
            }
            let mut file = private_file().open(&path)?;
            if recorded == 0 && file.metadata()?.len() < HEADER_BYTES as u64 {
                // Before the header, so that a file with one is known to have a durable name.
                self.0.ancestors().take(2).try_for_each(sync_folder)?;
                let mut salt = [0; 32];
                getrandom::fill(&mut salt).map_err(|error| io::Error::other(error.to_string()))?;
                file.write_all(&[&MAGIC[..], &salt].concat())?;
                file.rewind()?;
            }
            ContentFile::new(file)
        };
        open().map_err(StoreError::io(&path))
    }

    /// Gives the number of bytes freed.
    pub fn remove(&self, id: SessionId) -> Result<u64> {
        let (path, size) = (self.path(id), self.size(id));
        match fs::remove_file(&path).and_then(|()| sync_folder(&self.0)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(0),
            removed => removed.map(|()| size).map_err(StoreError::io(&path)),
        }
    }

    pub fn size(&self, id: SessionId) -> u64 {
        self.path(id).metadata().map_or(0, |metadata| metadata.len())
    }
}

impl ContentFile {
    fn new(mut file: File) -> io::Result<Self> {
        let mut header = [0; HEADER_BYTES];
        file.read_exact(&mut header)?;
        let (key, len) = (blake3::hash(&header).into(), file.metadata()?.len());
        Ok(Self { file: BufReader::new(file), read_to: None, key, len, unwritten: Vec::new() })
    }

    pub fn hash(&self, bytes: &[u8]) -> Hash {
        Hash(blake3::keyed_hash(&self.key, bytes).into())
    }

    /// None unless the bytes are there and have the blob's hash.
    pub fn get(&mut self, blob: &Blob) -> Option<Vec<u8>> {
        let end = blob.offset.checked_add(blob.len)?;
        let bytes = if end <= self.len {
            let mut bytes = vec![0; usize::try_from(blob.len).ok()?];
            if self.read_to.take() != Some(blob.offset) {
                self.file.seek(SeekFrom::Start(blob.offset)).ok()?;
            }
            self.file.read_exact(&mut bytes).ok()?;
            self.read_to = Some(end);
            bytes
        } else {
            let start = usize::try_from(blob.offset.checked_sub(self.len)?).ok()?;
            self.unwritten.get(start..usize::try_from(end - self.len).ok()?)?.to_vec()
        };
        (self.hash(&bytes) == blob.hash).then_some(bytes)
    }

    /// Nothing is written until [`ContentFile::commit`].
    pub fn push(&mut self, hash: Hash, bytes: &[u8]) -> Blob {
        let offset = self.len + self.unwritten.len() as u64;
        self.unwritten.extend_from_slice(bytes);
        Blob { hash, offset, len: bytes.len() as u64 }
    }

    /// It is durable before the log's transaction is.
    pub fn commit(self, database: &Database) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let mut file = self.file.into_inner();
        file.seek(SeekFrom::Start(self.len))?;
        if let Err(error) = file.write_all(&self.unwritten) {
            // On a full disk, a revocation needs the space more.
            let _ = file.set_len(self.len);
            return Err(error);
        }
        database.sync_along(file)
    }
}

impl Waiting {
    pub fn add(&self, id: SessionId, hash: Hash, bytes: &[u8]) {
        self.images().insert((id, hash), bytes.into());
    }

    pub fn get(&self, id: SessionId, hash: Hash) -> Option<Arc<[u8]>> {
        self.images().get(&(id, hash)).cloned()
    }

    pub fn clear(&self, id: SessionId) {
        self.images().retain(|(session, _), _| *session != id);
    }

    pub fn remove(&self, id: SessionId, hash: Hash) {
        self.images().remove(&(id, hash));
    }

    fn images(&self) -> MutexGuard<'_, WaitingImages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Options that open a file, and create it for its owner alone if it is missing.
fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes a file's creation or removal durable. Windows has no such call, and journals both.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
