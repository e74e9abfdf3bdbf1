//! The re-executed `agent` that starts one helper, and ends its tree when the socket closes.

use super::server::{ServerProcesses, pipes_of};
use super::table;
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{WaitOptions, getpid, wait};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, exit};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

/// From TERM to KILL.
pub const GRACE: Duration = Duration::from_secs(2);

static LIFELINE: AtomicI32 = AtomicI32::new(-1);

/// `args` is the socket's descriptor, the program and its arguments.
pub fn run(mut args: impl Iterator<Item = OsString>, spares_apps: bool) -> ! {
    let descriptor = args.next().and_then(|number| number.to_str()?.parse::<RawFd>().ok());
    let (Some(lifeline), Some(program)) = (descriptor.and_then(adopt), args.next()) else {
        eprintln!("This option is for agent's own use. See `agent --help`.");
        exit(2)
    };
    let me = getpid().as_raw_pid();
    let streams: Vec<_> = pipes_of(me).collect();
    let helper = match start(Command::new(program).args(args)) {
        Ok(helper) => helper,
        Err(error) => {
            report(&lifeline, -error.raw_os_error().unwrap_or(libc::EINVAL));
            exit(1)
        }
    };
    report(&lifeline, helper);

    std::thread::scope(|scope| {
        scope.spawn(|| reap(helper, &lifeline));
        let _ = io::copy(&mut &lifeline, &mut io::sink());
        let mut server = ServerProcesses::new(helper, streams);
        table::end(GRACE, |table| {
            let members = table.members(me);
            // Elsewhere the system starts apps, so they are no descendants.
            if spares_apps && cfg!(target_os = "linux") {
                server.among(table, members)
            } else {
                members
            }
        });
        exit(0)
    })
}

/// Takes over the inherited socket, and makes a polite signal close it.
fn adopt(descriptor: RawFd) -> Option<UnixStream> {
    extern "C" fn close_lifeline(_signal: i32) {
        // SAFETY: `shutdown` is safe in a signal handler, and takes no pointer.
        unsafe { libc::shutdown(LIFELINE.load(Ordering::SeqCst), libc::SHUT_RD) };
    }

    // SAFETY: asking for a descriptor's flags is harmless, whether or not it is open.
    if descriptor <= 2 || unsafe { libc::fcntl(descriptor, libc::F_GETFD) } < 0 {
        return None;
    }
    // SAFETY: it is open, and this early in `main` nothing else owns it.
    let lifeline = unsafe { UnixStream::from_raw_fd(descriptor) };
    fcntl_setfd(&lifeline, FdFlags::CLOEXEC).ok()?;
    LIFELINE.store(descriptor, Ordering::SeqCst);
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: the handler only reads an atomic and makes one system call.
        unsafe { libc::signal(signal, close_lifeline as *const () as libc::sighandler_t) };
    }
    Some(lifeline)
}

fn start(command: &mut Command) -> io::Result<i32> {
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(getpid()))?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    // In a group of its own, the helper's `kill 0` misses the supervisor.
    let helper = command.process_group(0).spawn()?.id();
    // A pipe must close when the helper closes it.
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;
    Ok(helper.cast_signed())
}

fn report(mut lifeline: &UnixStream, number: i32) {
    // If `agent` is gone, the main thread sees that too.
    let _ = lifeline.write_all(&number.to_ne_bytes());
}

fn reap(helper: i32, lifeline: &UnixStream) {
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((id, status))) if id.as_raw_pid() == helper => {
                report(lifeline, status.as_raw());
            }
            Ok(_) | Err(Errno::INTR) => {}
            // A subreaper with no children has no descendants.
            Err(_) if cfg!(target_os = "linux") => exit(0),
            Err(_) => return,
        }
    }
}
