//! `agent`'s side of a supervisor.
//!
//! The supervisor writes two numbers to the socket: the helper's process id (or a negated `errno`
//! if it did not start), and later its wait status. Nothing is written the other way.

mod server;
mod supervisor;
mod table;

use crate::Spec;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::Signal;
use server::ServerProcesses;
use std::collections::HashSet;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, RawFd};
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

/// Our id of the process below `ancestor` that has the id `inner` in the next namespace down.
pub fn outer_id(ancestor: u32, inner: u32) -> Option<u32> {
    let ids = |process: &str| {
        let status = std::fs::read(format!("/proc/{process}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let line = status.lines().rev().find_map(|line| line.strip_prefix("NSpid:"))?;
        line.split_whitespace().map(|id| id.parse().ok()).collect::<Option<Vec<u32>>>()
    };
    let (table, depth) = (Table::read(), ids("self")?.len());
    let is_below = |id: &i32| table.lineage(*id).any(|above| above == ancestor.cast_signed());
    let is_it = |id: &i32| ids(&id.to_string()).is_some_and(|own| own.get(depth) == Some(&inner));
    table::ids().into_iter().filter(is_below).find(is_it).map(i32::cast_unsigned)
}

#[derive(Debug)]
pub struct Tree {
    /// The supervisor, whose streams are the helper's.
    pub child: Child,
    lifeline: UnixStream,
    helper: i32,
    status: Option<ExitStatus>,
    /// Those of the helper's stdin and stdout that are pipes to this process.
    streams: Vec<PathBuf>,
    /// What `freeze` has stopped. A job that was suspended before that stays so.
    frozen: HashSet<i32>,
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

        let ours = [
            child.stdin.as_ref().map(AsRawFd::as_raw_fd),
            child.stdout.as_ref().map(AsRawFd::as_raw_fd),
        ];
        let name = |pipe: RawFd| std::fs::read_link(format!("/proc/self/fd/{pipe}")).ok();
        let streams = ours.into_iter().flatten().filter_map(name).collect();
        let mut tree =
            Self { child, lifeline, helper: 0, status: None, streams, frozen: HashSet::new() };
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
            table::signal(self.child.id().cast_signed(), Signal::CONT);
            let _ = self.child.wait();
        }
    }

    pub fn end_since(&mut self, shell: u32, census: &Census) {
        let (Some(supervisor), shell) = (self.supervisor(), shell.cast_signed()) else { return };
        let table = Table::read();
        // An orphan goes to one of these, so being below them says nothing of a process's age.
        let above = Vec::from_iter(table.lineage(shell).skip(1));
        // The shell goes first and at once, or it would move on to its next step.
        if table.members(supervisor).contains(&shell) {
            table::signal(shell, Signal::KILL);
        }
        let is_old = |id| id != shell && id > 1 && census.0.contains(&id) && !above.contains(&id);
        table::end(SHORT_GRACE, |table| {
            let mut members = table.members(supervisor);
            members.retain(|&member| {
                let mut line = table.lineage(member).take_while(|&id| id != supervisor);
                !above.contains(&member) && !line.any(is_old)
            });
            members
        });
    }

    pub fn end_server(&mut self) {
        let Some(supervisor) = self.supervisor() else { return };
        let mut server = ServerProcesses::new(self.helper, self.streams.clone());
        table::end(supervisor::GRACE, |table| server.among(table, table.members(supervisor)));
    }

    pub fn freeze(&mut self) {
        let Some(supervisor) = self.supervisor() else { return };
        let mut seen = HashSet::new();
        // One look with nothing new proves nothing: a fork may have been under way.
        let mut quiet_looks = 0;
        while quiet_looks < 2 {
            let (table, before) = (Table::read(), seen.len());
            let ids = lineages(&table, supervisor).into_iter().map(|line| line[0].cast_signed());
            for id in ids.filter(|id| seen.insert(*id) && !table.is_stopped(*id)) {
                table::signal(id, Signal::STOP);
                self.frozen.insert(id);
            }
            quiet_looks = if seen.len() == before { quiet_looks + 1 } else { 0 };
        }
    }

    pub fn thaw(&mut self, picks: impl Fn(&[u32]) -> bool) {
        let Some(supervisor) = self.supervisor() else { return };
        for line in lineages(&Table::read(), supervisor).iter().rev().filter(|line| picks(line)) {
            if let Some(id) = self.frozen.take(&line[0].cast_signed()) {
                table::signal(id, Signal::CONT);
            }
        }
    }

    pub fn on_exit(&self, tell: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let lifeline = self.lifeline.try_clone()?;
        let watch = move || {
            while poll(&mut [PollFd::new(&lifeline, PollFlags::IN)], None) == Err(Errno::INTR) {}
            tell();
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }

    /// None once it is collected, when its id may be somebody else's.
    fn supervisor(&mut self) -> Option<i32> {
        matches!(self.child.try_wait(), Ok(None)).then(|| self.child.id().cast_signed())
    }

    fn read_number(&mut self) -> io::Result<i32> {
        let mut bytes = [0; 4];
        self.lifeline.read_exact(&mut bytes)?;
        Ok(i32::from_ne_bytes(bytes))
    }
}

/// Each process of a tree, followed by its ancestors in it. Parents come first, since a shell that
/// saw its child stop would take that for a suspended job.
fn lineages(table: &Table, supervisor: i32) -> Vec<Vec<u32>> {
    let line =
        |id| table.lineage(id).take_while(|&id| id != supervisor).map(i32::cast_unsigned).collect();
    let mut lines: Vec<Vec<u32>> = table.members(supervisor).into_iter().map(line).collect();
    lines.sort_by_key(Vec::len);
    lines
}
