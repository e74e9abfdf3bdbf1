//! `agent`'s side of a supervisor.
//!
//! The supervisor writes two numbers to the socket: the helper's process id (or a negated `errno`
//! if it did not start), and later its wait status. Nothing is written the other way.

mod supervisor;
mod table;

use crate::Spec;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use std::collections::HashSet;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::OnceLock;
use std::time::Duration;
use table::Table;

const SUPERVISE: &str = "--supervise";
const SUPERVISE_SPARING_APPS: &str = "--supervise-sparing-apps";
/// From TERM to KILL, for part of a tree. Somebody is waiting for the result.
const SHORT_GRACE: Duration = Duration::from_millis(500);

static SUPERVISOR: OnceLock<PathBuf> = OnceLock::new();

pub fn run_supervisor_if_asked() {
    let mut args = std::env::args_os().skip(1);
    match args.next().as_ref().and_then(|flag| flag.to_str()) {
        Some(flag @ (SUPERVISE | SUPERVISE_SPARING_APPS)) => {
            supervisor::run(args, flag == SUPERVISE_SPARING_APPS)
        }
        // This link still works after an upgrade has replaced the file.
        _ if cfg!(target_os = "linux") => use_supervisor("/proc/self/exe".into()),
        _ => use_supervisor(std::env::current_exe().unwrap_or_default()),
    }
}

pub fn use_supervisor(binary: PathBuf) {
    SUPERVISOR.get_or_init(|| binary);
}

pub fn detach(command: &mut Command) {
    // SAFETY: `setsid` is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// The processes that existed at one moment. Cheap enough to take before every command.
#[derive(Debug)]
pub struct Census(HashSet<i32>);

impl Census {
    pub fn take() -> Self {
        Self(table::ids().into_iter().collect())
    }
}

#[derive(Debug)]
pub struct Tree {
    /// The supervisor, whose streams are the helper's.
    pub child: Child,
    lifeline: UnixStream,
    helper: i32,
    status: Option<ExitStatus>,
}

impl Tree {
    pub fn spawn(spec: Spec) -> io::Result<Self> {
        let binary = SUPERVISOR
            .get()
            .ok_or_else(|| io::Error::other("this program cannot supervise a helper"))?;
        let (lifeline, theirs) = UnixStream::pair()?;
        let mut command = Command::new(binary);
        command.arg0("agent-supervisor");
        command.arg(if spec.spares_apps { SUPERVISE_SPARING_APPS } else { SUPERVISE });
        command.arg(theirs.as_raw_fd().to_string()).arg(&spec.program);
        spec.apply(&mut command);
        detach(&mut command);
        // SAFETY: `fcntl` is one system call, which is safe between fork and exec.
        unsafe { command.pre_exec(move || Ok(fcntl_setfd(&theirs, FdFlags::empty())?)) };
        let child = command.spawn()?;
        drop(command);

        let mut tree = Self { child, lifeline, helper: 0, status: None };
        let error = match tree.read_number() {
            Ok(helper @ 1..) => return Ok(Self { helper, ..tree }),
            Ok(errno) => io::Error::from_raw_os_error(-errno),
            Err(_) => io::Error::other("its supervisor ended before starting it"),
        };
        tree.end();
        Err(error)
    }

    pub fn id(&self) -> u32 {
        self.helper.cast_unsigned()
    }

    pub fn wait_timeout(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        if self.status.is_none() {
            let time = Timespec::try_from(time).ok();
            match poll(&mut [PollFd::new(&self.lifeline, PollFlags::IN)], time.as_ref()) {
                Ok(0) | Err(Errno::INTR) => {}
                // A supervisor leaves without a report only when it or its helper was killed.
                Ok(_) => {
                    let raw = self.read_number().unwrap_or(libc::SIGKILL);
                    self.status = Some(ExitStatus::from_raw(raw));
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(self.status)
    }

    pub fn let_go(&mut self) {
        let _ = self.lifeline.shutdown(Shutdown::Write);
    }

    pub fn end(&mut self) {
        self.let_go();
        if let Ok(None) = self.child.try_wait() {
            // A stopped supervisor would be waited on for ever.
            table::signal(self.child.id().cast_signed(), rustix::process::Signal::CONT);
            let _ = self.child.wait();
        }
    }

    pub fn end_since(&mut self, census: &Census) {
        // Once the supervisor is collected, its id may be somebody else's.
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        let (supervisor, helper) = (self.child.id().cast_signed(), self.helper);
        // The helper goes first and at once, or it would move on to its next step.
        if Table::read().members(supervisor).contains(&helper) {
            table::signal(helper, rustix::process::Signal::KILL);
        }
        table::end(SHORT_GRACE, |table| {
            let mut members = table.members(supervisor);
            members.retain(|&member| {
                let mut line = table.lineage(member).take_while(|&id| id != supervisor);
                !line.any(|id| id != helper && id > 1 && census.0.contains(&id))
            });
            members
        });
    }

    fn read_number(&mut self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        self.lifeline.read_exact(&mut bytes)?;
        Ok(i32::from_ne_bytes(bytes))
    }
}
