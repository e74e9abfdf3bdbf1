//! Syncing a session's content at the same time as the log.
//!
//! redb commits in two phases, each ended by a sync, and only the second makes the commit count.
//! So the content need only be durable by the end of the first, which is where it is waited for.

use redb::{BackendError, StorageBackend};
use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

#[derive(Clone, Debug, Default)]
pub struct Companion(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// To a thread that is kept, since starting one costs a good part of a sync.
    jobs: Option<Sender<Job>>,
    outcome: Option<Receiver<Synced>>,
}

type Job = (Box<dyn StorageBackend>, Sender<Synced>);
type Synced = Result<(), BackendError>;

impl Companion {
    pub fn begin(&self, file: Box<dyn StorageBackend>) -> io::Result<()> {
        let mut state = self.state();
        let jobs = state.jobs.take().map_or_else(start, Ok)?;
        let (done, outcome) = channel();
        jobs.send((file, done)).map_err(|_| io::ErrorKind::BrokenPipe)?;
        *state = State { jobs: Some(jobs), outcome: Some(outcome) };
        Ok(())
    }

    pub fn finish(&self) -> Synced {
        let mut state = self.state();
        let Some(outcome) = state.outcome.take() else { return Ok(()) };
        outcome.recv().unwrap_or_else(|_| Err(BackendError::Io(io::ErrorKind::Other.into())))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn start() -> io::Result<Sender<Job>> {
    let (jobs, queue) = channel::<Job>();
    let work = move || queue.into_iter().for_each(|(file, done)| drop(done.send(file.sync_data())));
    thread::Builder::new().name("content-sync".into()).spawn(work)?;
    Ok(jobs)
}
