//! Deciding when repainting has stopped.

use super::Result;
use agent_core::backend::Settle;
use agent_ticket::{POLL, Ticket};
use std::time::{Duration, Instant};

/// How often an app that is still working is looked at again.
pub const BUSY_POLL: Duration = Duration::from_millis(3);

/// `repainted` waits at most the given time for a repaint. The wait goes on while process `pid`
/// has work to do, since on a busy machine silence alone proves nothing.
pub fn await_quiet(
    settle: Settle,
    pid: u32,
    ticket: &Ticket,
    mut repainted: impl FnMut(Duration) -> Result<bool>,
) -> Result<bool> {
    let after = |milliseconds: u32| Instant::now() + Duration::from_millis(milliseconds.into());
    let (cap, mut quiet_at, mut changed) = (after(settle.cap_ms), after(settle.first_ms), false);
    let mut was_running = false;
    loop {
        ticket.check()?;
        let left = quiet_at.min(cap).saturating_duration_since(Instant::now());
        if repainted(if was_running { BUSY_POLL } else { left.min(POLL) })? {
            (changed, quiet_at) = (true, after(settle.quiet_ms));
        }
        if was_running {
            quiet_at = quiet_at.max(after(settle.quiet_ms));
        }
        was_running = is_running(pid);
        if Instant::now() >= cap || !was_running && Instant::now() >= quiet_at {
            return Ok(changed);
        }
    }
}

/// Whether a process's main thread is running, or waiting for a processor or the disk.
pub fn is_running(pid: u32) -> bool {
    matches!(crate::apps::status_field(pid, 3), Some('R' | 'D'))
}
