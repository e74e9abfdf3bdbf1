//! A thread that owns a connection and runs its calls in order.

use std::sync::mpsc::{self, Sender};
use std::thread;
use tokio_util::sync::CancellationToken;

type Job<T> = Box<dyn FnOnce(&mut T) + Send>;

/// Dropping it stops the running call. The thread then drops the connection and says so.
pub struct Worker<T> {
    jobs: Sender<Job<T>>,
    pub stop: CancellationToken,
}

/// Runs when the thread ends, even by a panic.
struct AtEnd<F: FnOnce()>(Option<F>);

impl<T: 'static> Worker<T> {
    /// If `open` gives None, no job runs.
    pub fn start(
        stop: CancellationToken,
        open: impl FnOnce() -> Option<T> + Send + 'static,
        closed: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (jobs, queue) = mpsc::channel::<Job<T>>();
        thread::spawn(move || {
            let _closed = AtEnd(Some(closed));
            let mut connection = open();
            for job in queue {
                if let Some(connection) = &mut connection {
                    job(connection);
                }
            }
        });
        Self { jobs, stop }
    }

    pub fn run(&self, job: impl FnOnce(&mut T) + Send + 'static) {
        let _ = self.jobs.send(Box::new(job));
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

impl<F: FnOnce()> Drop for AtEnd<F> {
    fn drop(&mut self) {
        if let Some(closed) = self.0.take() {
            closed();
        }
    }
}
