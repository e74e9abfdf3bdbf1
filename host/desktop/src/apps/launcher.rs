//! Starts apps inside a confined desktop's enclosure, so that they share one home and one bus.

use agent_confine::Bounds;
use agent_process::Supervised;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::ChildStdin;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const REPLY_TIME: Duration = Duration::from_secs(10);
const LONGEST_REPLY: u64 = 32;
/// Less than a pipe holds, so that a request never waits to be read.
const LONGEST_REQUEST: usize = 16 << 10;

#[derive(Debug)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux confines apps"))]
pub(crate) struct Launcher {
    pub bounds: Bounds,
    enclosure: u32,
    /// None after a request that got no reply.
    line: Mutex<Option<(ChildStdin, Receiver<String>)>>,
}

#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux confines apps"))]
impl Launcher {
    /// A request is a count and that many words, each ended by a zero byte. The reply is a process
    /// id, or 0 for a program that is not there.
    pub const SCRIPT: &str = r#"while read -r -d '' count && mapfile -t -d '' -n "$count" words; do
    type -P -- "${words[0]}" >/dev/null || { echo 0; continue; }
    env -- "${words[@]}" </dev/null >/dev/null 2>&1 &
    echo $!
done"#;

    /// `enclosure` runs [`Self::SCRIPT`] on piped streams.
    pub fn new(enclosure: &mut Supervised, bounds: Bounds) -> Self {
        let (requests, replies) =
            enclosure.stdin.take().zip(enclosure.stdout.take()).expect("piped");
        let (tell, told) = mpsc::sync_channel(0);
        std::thread::spawn(move || {
            let (mut replies, mut line) = (BufReader::new(replies), String::new());
            while let Ok(1..) = replies.by_ref().take(LONGEST_REPLY).read_line(&mut line)
                && tell.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        Self { bounds, enclosure: enclosure.id(), line: Mutex::new(Some((requests, told))) }
    }

    /// The app's process id, or 0 if it has ended already.
    pub fn start(&self, words: &[&OsStr]) -> io::Result<u32> {
        let mut request = format!("{}\0", words.len()).into_bytes();
        words.iter().for_each(|word| request.extend(word.as_encoded_bytes().iter().chain(&[0])));
        if request.len() > LONGEST_REQUEST {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        let silent = || io::Error::other("the desktop starts no more apps; use /computer close");
        let mut line = self.line.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut requests, replies) = line.take().ok_or_else(silent)?;
        requests.write_all(&request)?;
        let reply = replies.recv_timeout(REPLY_TIME).map_err(|_| silent())?;
        *line = Some((requests, replies));
        match reply.trim().parse() {
            #[cfg(unix)]
            Ok(inner @ 1..) => Ok(agent_process::outer_id(self.enclosure, inner).unwrap_or(0)),
            Ok(0_u32..) | Err(_) => Err(io::Error::other(
                "a confined desktop has only the programs of the system and of shell.read",
            )),
        }
    }
}
