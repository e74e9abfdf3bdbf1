//! `AGENTS.md`, in the home or the workspace.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const NAME: &str = "AGENTS.md";
const MAX_BYTES: u64 = 32 << 10;

#[derive(Debug, thiserror::Error)]
#[error("{} is not sent to the model: {cause}.", path.display())]
pub struct Unusable {
    path: PathBuf,
    cause: io::Error,
}

/// None if there is none, or it is empty. `is_hidden` tells the real paths that it may not lead to.
pub fn read(folder: &Path, is_hidden: impl Fn(&Path) -> bool) -> Option<Result<String, Unusable>> {
    let path = folder.join(NAME);
    path.symlink_metadata().ok()?;
    let read = || {
        let (real, mut text) = (path.canonicalize()?, String::new());
        let why = if !real.starts_with(folder.canonicalize()?) || is_hidden(&real) {
            "it is a link that leads out of its folder; copy the file there"
        } else if !real.is_file() {
            "it is not a file"
        } else if real.metadata()?.len() > MAX_BYTES {
            "it is over the limit of 32 KiB; shorten it"
        } else {
            return File::open(real)?.take(MAX_BYTES).read_to_string(&mut text).map(|_| text);
        };
        Err(io::Error::other(why))
    };
    match read() {
        Ok(text) => {
            let text = text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n");
            (!text.is_empty()).then_some(Ok(text))
        }
        Err(cause) => Some(Err(Unusable { path, cause })),
    }
}
