//! Running a helper to its end, within a time and a size.

use crate::{Spec, Supervised};
use std::io::{self, Read};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(10);
/// How long a pipe is waited on that something outside the tree still holds open.
const LAST_WORDS: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// None if it ran out of time or was stopped.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

impl Spec {
    /// Runs the helper until it exits, `time` passes or `stopped` holds, and leaves no process
    /// behind. Keeps the first `max_bytes` of each stream.
    pub fn output(
        self,
        time: Duration,
        max_bytes: usize,
        stopped: impl Fn() -> bool,
    ) -> io::Result<Output> {
        let start = Instant::now();
        let mut helper = Supervised::spawn(self.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let stdout = capture(helper.stdout.take().expect("it is piped"), max_bytes);
        let stderr = capture(helper.stderr.take().expect("it is piped"), max_bytes);
        let mut status = None;
        while status.is_none() && start.elapsed() < time && !stopped() {
            status = helper.wait_timeout(POLL)?;
        }
        drop(helper);
        Ok(Output { status, stdout: collect(&stdout), stderr: collect(&stderr) })
    }
}

/// Reads on past the limit, so that the helper never blocks on a full pipe.
fn capture(mut pipe: impl Read + Send + 'static, mut room: usize) -> Receiver<Vec<u8>> {
    let (sender, chunks) = channel();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            let kept = read.min(room);
            room -= kept;
            if kept > 0 && sender.send(buffer[..kept].to_vec()).is_err() {
                break;
            }
        }
    });
    chunks
}

fn collect(chunks: &Receiver<Vec<u8>>) -> Vec<u8> {
    std::iter::from_fn(|| chunks.recv_timeout(LAST_WORDS).ok()).flatten().collect()
}
