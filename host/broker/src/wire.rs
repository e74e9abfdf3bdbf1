//! Messages with a length in front, on a socket whose reads can time out.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// Room for the pixels of an 8K display.
const MAX_MESSAGE_BYTES: usize = 256 << 20;
const WRITING_TIME: Duration = Duration::from_secs(10);

pub struct Wire {
    stream: UnixStream,
    /// What has arrived of the next message. It outlives a wait that is given up.
    partial: Vec<u8>,
}

impl Wire {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_write_timeout(Some(WRITING_TIME))?;
        Ok(Self { stream, partial: Vec::new() })
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
        let length = u32::try_from(body.len()).map_err(io::Error::other)?;
        self.stream.write_all(&length.to_le_bytes())?;
        self.stream.write_all(&body)
    }

    /// None if nothing more arrives for `time`.
    pub fn receive<T: DeserializeOwned>(&mut self, time: Duration) -> io::Result<Option<T>> {
        self.stream.set_read_timeout(Some(time))?;
        loop {
            let length = self.partial.first_chunk().map(|head| u32::from_le_bytes(*head) as usize);
            let missing = 4 + length.unwrap_or(0) - self.partial.len();
            if missing > MAX_MESSAGE_BYTES {
                return Err(io::Error::other("a message is too large"));
            }
            if missing == 0 {
                let message = std::mem::take(&mut self.partial);
                return postcard::from_bytes(&message[4..]).map(Some).map_err(io::Error::other);
            }
            match (&self.stream).take(missing as u64).read_to_end(&mut self.partial) {
                Ok(read) if read < missing => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(_) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) => return Err(error),
            }
        }
    }
}
