//! Helper processes that cannot outlive `agent`, however it ends.
//!
//! Drop guards do not run on SIGKILL, and `setsid` leaves a process group. So on Unix a helper's
//! parent is `agent` itself, re-executed as a supervisor, which ends every descendant once its
//! socket to the real `agent` closes. On Windows a job object does the same.

mod detached;
mod find;
mod output;
mod spec;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use detached::{Detached, spawn_detached};
pub use find::find_program;
pub use output::Output;
pub use spec::Spec;
#[cfg(unix)]
pub use unix::{Census, outer_id};

#[cfg(unix)]
use unix as os;
#[cfg(windows)]
use windows as os;

use std::io;
use std::path::PathBuf;
use std::process::{ChildStderr, ChildStdin, ChildStdout, ExitStatus};
use std::time::Duration;

/// Call first in `main`. If this process was started as a supervisor, it never returns.
pub fn run_supervisor_if_asked() {
    #[cfg(unix)]
    unix::run_supervisor_if_asked();
}

/// Names the `agent` binary, for a program that starts helpers and is not `agent` itself.
pub fn use_supervisor(binary: impl Into<PathBuf>) {
    #[cfg(unix)]
    unix::use_supervisor(binary.into());
    #[cfg(not(unix))]
    let _ = binary;
}

/// A running helper. Dropping it is [`Supervised::kill`].
///
/// What the helper started lives on after the helper's own exit, until then. The pipes convert to
/// tokio's with `tokio::process::ChildStdout::from_std` and its like.
#[derive(Debug)]
pub struct Supervised {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    tree: os::Tree,
}

impl Supervised {
    /// Fails as `Command::spawn` does if the program cannot be started.
    pub fn spawn(spec: Spec) -> io::Result<Self> {
        let mut tree = os::Tree::spawn(spec)?;
        let child = &mut tree.child;
        Ok(Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            tree,
        })
    }

    /// The helper's own process id.
    pub fn id(&self) -> u32 {
        self.tree.id()
    }

    /// The helper's exit status, if it exits within `time`.
    pub fn wait_timeout(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        self.tree.wait_timeout(time)
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.wait_timeout(Duration::ZERO)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.wait_timeout(Duration::from_secs(3600))? {
                return Ok(status);
            }
        }
    }

    /// Ends the helper and all that it started: TERM, and KILL two seconds later. Blocks until
    /// they are gone.
    pub fn kill(&mut self) {
        self.stdin = None;
        self.tree.end();
    }

    /// Ends a server on piped stdin and stdout, and any wrapper around it. On Unix the apps that it
    /// opened stay under supervision.
    pub fn kill_server(&mut self) {
        self.stdin = None;
        #[cfg(unix)]
        self.tree.end_server();
        #[cfg(windows)]
        self.tree.end();
    }

    /// Whether it is known that nothing is left to supervise.
    pub fn is_over(&mut self) -> bool {
        // On Windows the child is the helper itself, and its job can outlive it.
        cfg!(unix) && !matches!(self.tree.child.try_wait(), Ok(None))
    }
}

#[cfg(unix)]
impl Supervised {
    /// Ends a shell, which is the helper or runs below it, and what it started after `census` was
    /// taken. Older processes, and whatever they start, stay under supervision.
    pub fn kill_since(&mut self, shell: u32, census: &Census) {
        self.tree.end_since(shell, census);
    }

    /// Starts what [`Supervised::kill`] does without waiting, so that several can end at once.
    pub fn begin_kill(&mut self) {
        self.tree.let_go();
    }

    /// Suspends the helper and all that it started.
    pub fn freeze(&mut self) {
        self.tree.freeze();
    }

    /// Lets some go on. `picks` is given a process's id, followed by those of its ancestors.
    pub fn thaw(&mut self, picks: impl Fn(&[u32]) -> bool) {
        self.tree.thaw(picks);
    }

    /// Calls `tell` on a thread of its own when the helper has ended, for whatever reason.
    pub fn on_exit(&self, tell: impl FnOnce() + Send + 'static) -> io::Result<()> {
        self.tree.on_exit(tell)
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        self.kill();
    }
}
