//! A socket in a folder that only its owner can enter, with each peer's credentials checked.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tokio::net::{UnixListener, UnixStream};

/// What fits a socket's address on every Unix.
const MAX_PATH_BYTES: usize = 103;

pub type Outgoing = UnixStream;

pub struct Acceptor {
    listener: UnixListener,
    owner: u32,
}

impl Acceptor {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let (short, _folder) = shortened(path)?;
        let listener = UnixListener::bind(short)?;
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(Self { listener, owner: path.metadata()?.uid() })
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        loop {
            let (stream, _) = self.listener.accept().await?;
            if stream.peer_cred().is_ok_and(|peer| peer.uid() == self.owner) {
                return Ok(stream);
            }
        }
    }
}

pub async fn connect(path: &Path) -> io::Result<Outgoing> {
    let (short, _folder) = shortened(path)?;
    UnixStream::connect(short).await
}

/// A deep home does not fit an address, but on Linux its open folder does.
fn shortened(path: &Path) -> io::Result<(PathBuf, Option<File>)> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name))
            if cfg!(target_os = "linux") && path.as_os_str().len() > MAX_PATH_BYTES =>
        {
            let folder = File::open(folder)?;
            let short = Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name);
            Ok((short, Some(folder)))
        }
        _ => Ok((path.into(), None)),
    }
}
