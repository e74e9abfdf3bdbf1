//! One bash that runs `shell.sh`, under a supervisor.
//!
//! A confined bash has a parent that starts the next one when told to. So the files in `/tmp`, the
//! background jobs and their ports outlast a command that ends its shell.

use agent_confine::{Bounds, Enclosure, GitGuard, Refusal};
use agent_process::{Census, Spec, Supervised, outer_id};
use agent_ticket::POLL;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

const START: &str = r#"source "$1/shell.sh"; eval "$__agent_loop""#;
const PARENT: &str = r#"exec 2>/dev/null
while read -r line; do
    [ "$line" = start ] || continue
    bash --norc -c "echo started \$\$; $2" bash "$1"
    echo "ended $?"
done"#;
/// Where a confined bash finds its folder.
const FOLDER_INSIDE: &str = "/run/agent-shell";
const START_TIME: Duration = Duration::from_secs(10);
const END_TIME: Duration = Duration::from_secs(2);
const LONGEST_LINE: usize = 32;

pub struct Bash {
    tree: Supervised,
    calls: ChildStdin,
    /// None once it has closed.
    replies: Option<ChildStdout>,
    /// The part of a line that has come.
    reply: String,
    /// None once a confined one has ended.
    id: Option<u32>,
    /// Only a confined one has it.
    guard: Option<GitGuard>,
}

impl Bash {
    pub fn start(folder: &Path, workspace: &Path, hidden: &[String]) -> io::Result<Self> {
        let spec = Spec::new("bash").args(["--norc", "-c", START, "bash"]).arg(folder);
        // The file that BASH_ENV names could export a key again.
        let spec = spec.env_remove("BASH_ENV").current_dir(workspace);
        let spec = hidden.iter().fold(spec, Spec::env_remove);
        Ok(Self::over(Supervised::spawn(piped(spec))?, None))
    }

    pub fn start_confined(folder: &Path, bounds: &Bounds) -> Result<Self, Refusal> {
        let (mut enclosure, guard) = bounds.for_work()?;
        // We write in the folder by name, so a command must not be able to put a link there.
        let state = folder.join("state");
        File::options().create(true).append(true).open(&state)?;
        enclosure.show(folder, FOLDER_INSIDE);
        enclosure.lend(state, Path::new(FOLDER_INSIDE).join("state"));
        let complete = |spec| piped(spec).args([FOLDER_INSIDE, START]).stderr(Stdio::piped());
        let mut bash = Self::over(enclosure.run_script(PARENT, complete)?, Some(guard));
        if bash.start_inside() { Ok(bash) } else { Err(Enclosure::why_it_ended(bash.tree)) }
    }

    fn over(mut tree: Supervised, guard: Option<GitGuard>) -> Self {
        let (calls, replies) = (tree.stdin.take().expect("it is piped"), tree.stdout.take());
        Self { id: Some(tree.id()), tree, calls, replies, reply: String::new(), guard }
    }

    /// Whether it can take a command. A confined one is started again if need be.
    pub fn is_ready(&mut self) -> bool {
        let Some(guard) = &self.guard else { return matches!(self.tree.try_wait(), Ok(None)) };
        if !guard.still_holds() {
            return false;
        }
        self.await_line(Duration::ZERO, |_| false);
        self.replies.is_some() && (self.id.is_some() || self.start_inside())
    }

    pub fn guard(&self) -> Option<&GitGuard> {
        self.guard.as_ref()
    }

    pub fn submit(&mut self, call: u64) -> io::Result<()> {
        self.calls.write_all(format!("{call}\n").as_bytes())
    }

    /// The command's exit status. Waits a moment for it, or until `output` can be read.
    pub fn await_status(&mut self, output: &impl AsFd) -> Option<i32> {
        if let Some(line) = self.next_line(POLL, Some(output.as_fd())) {
            return line.trim_start_matches("ended ").parse().ok();
        }
        // The command may have ended the shell itself. A background job can hold the pipe open.
        let status = self.tree.try_wait().ok()??;
        self.replies = None;
        status.code().or(status.signal().map(|signal| 128 + signal))
    }

    /// Ends this shell and the command that it began after `census`.
    pub fn kill_since(&mut self, census: &Census) {
        self.id.inspect(|id| self.tree.kill_since(*id, census));
        // Until its exit is reported, it would pass for running.
        if self.guard.is_none() {
            _ = self.tree.wait_timeout(END_TIME);
        } else if self.await_line(END_TIME, |line| line.starts_with("ended ")).is_none() {
            self.tree.kill();
            self.replies = None;
        }
    }

    /// What remains of a shell that takes no more commands: its background jobs. Confined ones
    /// end here, as their guard does.
    pub fn retire(mut self) -> Supervised {
        if self.guard.is_some() {
            self.tree.kill();
        }
        self.tree
    }

    fn start_inside(&mut self) -> bool {
        let asked = self.calls.write_all(b"start\n").ok();
        let line =
            asked.and_then(|()| self.await_line(START_TIME, |it| it.starts_with("started ")));
        let inner = line.and_then(|line| line.trim_start_matches("started ").parse().ok());
        self.id = inner.and_then(|inner| outer_id(self.tree.id(), inner));
        self.id.is_some()
    }

    fn await_line(&mut self, time: Duration, is_it: fn(&str) -> bool) -> Option<String> {
        let end = Instant::now() + time;
        loop {
            let line = self.next_line(end.saturating_duration_since(Instant::now()), None);
            if line.as_deref().is_some_and(is_it) {
                return line;
            } else if self.replies.is_none() || Instant::now() >= end {
                return None;
            }
        }
    }

    /// A command can write to this pipe too, so no read waits for the rest of a line.
    fn next_line(&mut self, mut time: Duration, or: Option<BorrowedFd>) -> Option<String> {
        while self.reply.len() < LONGEST_LINE {
            let watched = self.replies.iter().map(AsFd::as_fd).chain(or);
            let mut waited =
                Vec::from_iter(watched.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)));
            // An interrupted wait is only a short one.
            _ = poll(&mut waited, Timespec::try_from(std::mem::take(&mut time)).ok().as_ref());
            let has_reply = waited.first().is_some_and(|it| !it.revents().is_empty());
            let mut byte = [0];
            match self.replies.as_mut().filter(|_| has_reply)?.read(&mut byte) {
                Ok(1) if byte == *b"\n" => break,
                Ok(1) => self.reply.push(byte[0].into()),
                _ => self.replies = None,
            }
        }
        self.id.take_if(|_| self.reply.starts_with("ended "));
        Some(std::mem::take(&mut self.reply))
    }
}

fn piped(spec: Spec) -> Spec {
    spec.stdin(Stdio::piped()).stdout(Stdio::piped())
}
