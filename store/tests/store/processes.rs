//! Many processes on one log, some of them suspended or killed.
//!
//! Each test runs its own binary again as the other processes, with a role in the environment.

use crate::disk;
use crate::log::*;
use agent_core::{Event, Seq, SessionId, Time};
use agent_store::{Append, Store, StoreError, Version};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::{env, io, thread};

struct Peer(Child);

impl Peer {
    fn start(test: &str, home: &Path, number: u64) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([&format!("processes::{test}"), "--exact", "--nocapture"]);
        command.env("PEER_HOME", home).env("PEER_NUMBER", number.to_string());
        Self(command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap())
    }

    fn role() -> Option<(PathBuf, u64)> {
        Some((env::var_os("PEER_HOME")?.into(), env::var("PEER_NUMBER").ok()?.parse().ok()?))
    }

    fn wait_until_suspended(&self) {
        let status = waitpid(Some(Pid::from_child(&self.0)), WaitOptions::UNTRACED);
        assert!(status.unwrap().unwrap().1.stopped());
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn unless_busy<T>(mut attempt: impl FnMut() -> Result<T, StoreError>) -> Result<T, StoreError> {
    loop {
        match attempt() {
            Err(StoreError::Busy(_)) => {}
            other => return other,
        }
    }
}

const CALLS: u64 = 8;

/// Calls as the runtime does: decided on one state, and committed only if that still holds.
fn race(home: &Path, number: u64) {
    let (store, id) = (unless_busy(|| Store::open(home)).unwrap(), SessionId(number));
    let mut grant = unless_busy(|| add(&store, id, [created(), granted()])).unwrap();
    let (mut last, mut calls) = (grant, 0);
    while calls < CALLS {
        let machine = unless_busy(|| store.machine()).unwrap();
        let killed = machine.last_kill > grant;
        let append = |session, expect, entry| {
            unless_busy(|| {
                let entries = vec![Clone::clone(&entry)];
                store.append(Append { session, expect, time: Time(1000), entries })
            })
        };
        let expect = Some(Version { session: last, machine: machine.revision });
        match append(Some(id), expect, if killed { granted() } else { clicked(grant) }) {
            Err(StoreError::Stale) => continue,
            records => last = records.unwrap()[0].seq,
        }
        if killed {
            grant = last;
        } else {
            calls += 1;
            if calls == number % CALLS {
                append(None, None, Event::KillSwitch.into()).unwrap();
            }
        }
    }
}

#[test]
fn sixteen_processes_lose_nothing_and_start_no_call_after_a_kill_switch() {
    if let Some((home, number)) = Peer::role() {
        return race(&home, number);
    }
    let test = "sixteen_processes_lose_nothing_and_start_no_call_after_a_kill_switch";
    let home = tempfile::tempdir().unwrap();
    let mut peers: Vec<Peer> =
        (0..16).map(|number| Peer::start(test, home.path(), number)).collect();
    for peer in &mut peers {
        assert!(peer.0.wait().unwrap().success());
    }
    let store = Store::open(home.path()).unwrap();
    let verified = verify(&store).unwrap();
    assert_eq!((verified.sessions, verified.calls), (16, 16 * CALLS));
    assert!(store.machine().unwrap().last_kill > Seq::ZERO);
}

/// Suspends itself in the middle of a commit: at its nth header write, or else at its first page.
fn suspend_in_a_commit(home: &Path, nth: u64) {
    let armed = Arc::new(AtomicI64::new(-1));
    let countdown = armed.clone();
    let store = disk::open(home, move |operation| {
        let header = matches!(operation, disk::Operation::Write { offset: 0, .. });
        if header == (nth > 0) && countdown.fetch_sub(1, SeqCst) == 1 {
            kill_process(getpid(), Signal::STOP)?;
            // The signal takes a moment to reach this thread. Waiting for the peer closes stdin.
            io::read_to_string(io::stdin())?;
        }
        Ok(())
    });
    let store = store.unwrap();
    armed.store(nth.max(1) as i64, SeqCst);
    add(&store, B, [said("from the suspended one")]).unwrap();
}

#[test]
fn a_suspended_writer_hangs_nobody_and_harms_nothing_when_resumed_or_killed() {
    if let Some((home, nth)) = Peer::role() {
        return suspend_in_a_commit(&home, nth);
    }
    let test = "a_suspended_writer_hangs_nobody_and_harms_nothing_when_resumed_or_killed";
    let case = |nth: u64, signal: Signal| {
        let log = Log::of_two_sessions();
        let mut peer = Peer::start(test, log.home(), nth);
        peer.wait_until_suspended();
        let busy = |error: Option<StoreError>| matches!(error, Some(StoreError::Busy(_)));
        // It comes first, since one that is opening the log holds readers up while it waits.
        match Store::inspect(log.home()) {
            Ok(reader) => assert_eq!(verify(&reader.unwrap()).unwrap().events, 14),
            Err(error) => assert!(nth > 0 && matches!(error, StoreError::Busy(_)), "{error}"),
        }
        thread::scope(|scope| {
            scope.spawn(|| assert!(busy(add(&log.store, A, [said("not recorded")]).err())));
            scope.spawn(|| assert!(busy(Store::open(log.home()).err())));
        });

        peer.signal(signal);
        let resumed = peer.0.wait().unwrap().success();
        assert_eq!(resumed, signal == Signal::CONT);
        log.add(A, [said("afterwards")]);
        assert_eq!(texts(&log.store, A)[2..], ["goodbye", "afterwards"]);
        assert!(!resumed || texts(&log.store, B).len() == 2);
        log.verify().unwrap();
    };
    thread::scope(|scope| {
        for nth in 0..3 {
            for signal in [Signal::CONT, Signal::KILL] {
                scope.spawn(move || case(nth, signal));
            }
        }
    });
}
