//! The system's processes, and ending some of them.

use rustix::process::{Pid, Signal, kill_process};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

pub use system::ids;

/// A process that KILL has not ended by now is stuck in the kernel, or is another user's.
const GIVE_UP: Duration = Duration::from_secs(2);

struct Process {
    parent: i32,
    session: i32,
    is_stopped: bool,
}

/// Every live process. Zombies are left out.
pub struct Table(HashMap<i32, Process>);

impl Table {
    pub fn read() -> Self {
        Self(ids().into_iter().filter_map(|id| Some((id, system::process(id)?))).collect())
    }

    pub fn is_stopped(&self, id: i32) -> bool {
        self.0.get(&id).is_some_and(|process| process.is_stopped)
    }

    /// A process, its parent and so on. The table is not read in one instant, so it may hold a loop.
    pub fn lineage(&self, id: i32) -> impl Iterator<Item = i32> {
        std::iter::successors(Some(id), |id| Some(self.0.get(id)?.parent)).take(self.0.len())
    }

    /// What descends from a supervisor or from a process in its session. The session is what
    /// catches orphans on a system with no subreaper.
    pub fn members(&self, supervisor: i32) -> Vec<i32> {
        let in_session = |id| self.0.get(&id).is_some_and(|found| found.session == supervisor);
        let others = self.0.keys().copied().filter(|&id| id != supervisor);
        others.filter(|&id| self.lineage(id).any(in_session)).collect()
    }
}

/// Sends TERM to the processes that `choose` picks, and KILL after `grace`, until it picks none.
pub fn end(grace: Duration, mut choose: impl FnMut(&Table) -> Vec<i32>) {
    let start = Instant::now();
    let mut asked = HashSet::new();
    let mut pause = Duration::from_millis(1);
    // One empty look proves nothing: a process may have forked and left while the table was read.
    let mut empty_looks = 0;
    while empty_looks < 2 {
        let waited = start.elapsed();
        let chosen = choose(&Table::read());
        if chosen.is_empty() {
            empty_looks += 1;
            continue;
        }
        empty_looks = 0;
        for id in chosen {
            if waited >= grace {
                signal(id, Signal::KILL);
            } else if asked.insert(id) {
                signal(id, Signal::TERM);
                signal(id, Signal::CONT);
            }
        }
        if waited >= grace + GIVE_UP {
            return;
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
}

pub fn signal(id: i32, signal: Signal) {
    if let Some(id) = Pid::from_raw(id) {
        // It may have ended by itself.
        let _ = kill_process(id, signal);
    }
}

#[cfg(not(target_os = "macos"))]
mod system {
    use super::Process;

    pub fn ids() -> Vec<i32> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    }

    pub fn process(id: i32) -> Option<Process> {
        let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name before these fields may hold anything, brackets included.
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        // A process whose first thread has left reads as a zombie while its others run.
        if *fields.first()? == "Z" && *fields.get(17)? == "1" {
            return None;
        }
        Some(Process {
            parent: fields.get(1)?.parse().ok()?,
            session: fields.get(3)?.parse().ok()?,
            is_stopped: fields[0] == "T",
        })
    }
}

#[cfg(target_os = "macos")]
mod system {
    use super::Process;
    use rustix::process::{Pid, getsid};

    /// Above the most processes that macOS allows.
    const ROOM: usize = 1 << 15;

    pub fn ids() -> Vec<i32> {
        let mut ids = vec![0; ROOM];
        let bytes = size_of_val(ids.as_slice()) as i32;
        // SAFETY: the buffer is as long as it is said to be.
        let count = unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), bytes) };
        ids.truncate(count.try_into().unwrap_or(0));
        ids
    }

    pub fn process(id: i32) -> Option<Process> {
        // SAFETY: the struct holds only numbers, so all zeros is a value of it.
        let mut info: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
        let bytes = size_of_val(&info) as i32;
        let buffer = (&raw mut info).cast();
        // SAFETY: the buffer is as long as it is said to be.
        let filled = unsafe { libc::proc_pidinfo(id, libc::PROC_PIDTBSDINFO, 0, buffer, bytes) };
        if filled != bytes || info.pbi_status == libc::SZOMB {
            return None;
        }
        let session = getsid(Some(Pid::from_raw(id)?)).ok()?.as_raw_pid();
        Some(Process {
            parent: info.pbi_ppid.cast_signed(),
            session,
            is_stopped: info.pbi_status == libc::SSTOP,
        })
    }
}
