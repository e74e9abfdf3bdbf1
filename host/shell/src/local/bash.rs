//! One bash that runs `shell.sh`, under a supervisor.

use agent_process::{Census, Spec, Supervised};
use agent_ticket::POLL;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::Duration;

const START: &str = r#"source "$1/shell.sh"; eval "$__agent_loop""#;

pub struct Bash {
    tree: Supervised,
    calls: ChildStdin,
    /// None once it has closed.
    statuses: Option<BufReader<ChildStdout>>,
}

impl Bash {
    pub fn start(folder: &Path, workspace: &Path, hidden: &[String]) -> io::Result<Self> {
        let spec = Spec::new("bash").args(["--norc", "-c", START, "bash"]).arg(folder);
        // The file that BASH_ENV names could export a key again.
        let spec = spec.env_remove("BASH_ENV").current_dir(workspace);
        let spec = hidden.iter().fold(spec, Spec::env_remove);
        let mut tree = Supervised::spawn(spec.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let calls = tree.stdin.take().expect("it is piped");
        Ok(Self { statuses: tree.stdout.take().map(BufReader::new), calls, tree })
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.tree.try_wait(), Ok(None))
    }

    pub fn submit(&mut self, call: u64) -> io::Result<()> {
        self.calls.write_all(format!("{call}\n").as_bytes())
    }

    /// The command's exit status. Waits a moment for it, or until `output` can be read.
    pub fn await_status(&mut self, output: &impl AsFd) -> Option<i32> {
        let mut waited = vec![PollFd::new(output, PollFlags::IN)];
        waited.extend(self.statuses.iter().map(|it| PollFd::new(it.get_ref(), PollFlags::IN)));
        // An interrupted wait is only a short one.
        let _ = poll(&mut waited, Timespec::try_from(POLL).ok().as_ref());
        let has_status = waited.get(1).is_some_and(|it| !it.revents().is_empty());

        if let Some(statuses) = self.statuses.as_mut().filter(|_| has_status) {
            let mut line = String::new();
            match statuses.read_line(&mut line) {
                Ok(1..) => return line.trim().parse().ok(),
                _ => self.statuses = None,
            }
        }
        // The command may have ended the shell itself. A background job can hold the pipe open.
        let status = self.tree.try_wait().ok()??;
        status.code().or(status.signal().map(|signal| 128 + signal))
    }

    /// Ends this shell and the command that it began after `census`.
    pub fn kill_since(&mut self, census: &Census) {
        self.tree.kill_since(census);
        // Until its exit is reported, it would pass for running.
        let _ = self.tree.wait_timeout(Duration::from_secs(2));
    }

    /// What remains of a shell that takes no more commands: its background jobs.
    pub fn retire(self) -> Supervised {
        self.tree
    }
}
