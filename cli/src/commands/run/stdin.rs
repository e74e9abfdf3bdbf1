//! Text that a command takes on its standard input.

use crate::failure::Failure;
use std::io::{self, Read};

/// All of it, without the byte order mark that PowerShell puts first.
pub fn read(what: &str, limit: usize) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(Failure::Usage(format!(
            "{what} on stdin is over the limit of {limit} bytes; send less"
        )));
    }
    let text = String::from_utf8(bytes).map_err(|_| {
        Failure::Usage(format!("{what} on stdin is not UTF-8; convert it and try again"))
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
