//! The thread that interrupts running components. It sleeps while none runs.

use crate::compile::ENGINE;
use agent_ticket::POLL;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};

static RUNNING: AtomicUsize = AtomicUsize::new(0);

static TICKER: LazyLock<Thread> = LazyLock::new(|| {
    let ticker = thread::Builder::new().name("plugin-epoch".into()).spawn(tick);
    ticker.expect("a thread can be started").thread().clone()
});

/// The epoch advances for as long as one of these lives.
pub(crate) struct Ticking(());

impl Ticking {
    pub(crate) fn start() -> Self {
        RUNNING.fetch_add(1, SeqCst);
        TICKER.unpark();
        Self(())
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

fn tick() {
    loop {
        while RUNNING.load(SeqCst) == 0 {
            thread::park();
        }
        thread::sleep(POLL);
        ENGINE.increment_epoch();
    }
}
