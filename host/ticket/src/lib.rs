//! What a running call carries: its permit, deadline and stop flag.
//!
//! Calls run on plain threads. Everything that waits or sends goes through the call's [`Ticket`],
//! which is how a revocation stops it without waiting for the disk.

use agent_core::gate::Permit;
use agent_core::session::Plea;
use agent_core::{CallError, Class, ErrorCode, Finished, Png};
use agent_home::Lock;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

/// How often a wait on a plain thread looks at the stop flag.
pub const POLL: Duration = Duration::from_millis(10);

/// Clones share the stop flag and the note of whether input was sent.
#[derive(Clone, Debug)]
pub struct Ticket {
    permit: Permit,
    stop: CancellationToken,
    deadline: Instant,
    prompts: Lock,
    runtime: Handle,
    sent: Arc<AtomicBool>,
}

/// How a running call gets each of its steps through the gate and into the log.
pub trait Steps {
    /// Blocks until the step is recorded or refused. `arguments` is JSON.
    fn begin(&mut self, action: &str, class: Class, arguments: String)
    -> Result<Ticket, CallError>;

    fn finish(&mut self, step: Ticket, finished: Finished);

    /// As [`Steps::finish`], when the next step begins at once and can share its commit.
    fn finish_with_next(&mut self, step: Ticket, finished: Finished);
}

/// How a running call reaches the person, through its session.
pub trait Pleas {
    /// Blocks until the call may go on. That wait has no time limit, and leaves no doubt if stopped.
    fn plead(&self, ticket: &Ticket, plea: Plea, picture: Option<Png>) -> Result<(), CallError>;
}

impl Ticket {
    /// `prompts` is the home's prompt lock.
    pub fn new(
        permit: Permit,
        stop: CancellationToken,
        time: Duration,
        prompts: Lock,
        runtime: Handle,
    ) -> Self {
        let deadline = Instant::now() + time;
        Self { permit, stop, deadline, prompts, runtime, sent: Arc::default() }
    }

    pub fn permit(&self) -> &Permit {
        &self.permit
    }

    /// For async connections that outlive the call.
    pub fn runtime(&self) -> &Handle {
        &self.runtime
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// The same call, with at most `time` left.
    pub fn within(&self, time: Duration) -> Self {
        Self { deadline: self.deadline.min(Instant::now() + time), ..self.clone() }
    }

    /// The same call, for a wait that the caller asked for and that is not the backend's slowness.
    pub fn extended(&self, time: Duration) -> Self {
        Self { deadline: self.deadline + time, ..self.clone() }
    }

    /// The same call, for a part of it that only looks.
    pub fn observing(&self) -> Self {
        Self { permit: self.permit.observing(), ..self.clone() }
    }

    /// The same call, for putting back what asking the person has disturbed. That is not its input.
    pub fn aside(&self) -> Self {
        Self { sent: Arc::default(), ..self.clone() }
    }

    /// For clean-up that outlasts the call. It allows nothing, and nothing stops it but `time`.
    pub fn afterwards(&self, time: Duration) -> Self {
        let (prompts, runtime) = (self.prompts.clone(), self.runtime.clone());
        Self::new(Permit::inert(), CancellationToken::new(), time, prompts, runtime)
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_cancelled()
    }

    /// Whether anything that changes something may have left this process.
    pub fn was_sent(&self) -> bool {
        self.sent.load(Ordering::SeqCst)
    }

    /// Fails once the call is stopped or out of time.
    pub fn check(&self) -> Result<(), CallError> {
        if self.is_stopped() {
            Err(stopped())
        } else if self.remaining().is_zero() {
            Err(timed_out())
        } else {
            Ok(())
        }
    }

    /// As [`Ticket::check`], and fails unless the permit allows this class.
    pub fn require(&self, class: Class) -> Result<(), CallError> {
        self.check()?;
        if self.permit.allows(class) {
            return Ok(());
        }
        Err(ErrorCode::NotAuthorized
            .because("the backend tried something that this kind of call does not allow"))
    }

    /// Call right before each thing of this class is sent, and send it only on success.
    pub fn about_to_send(&self, class: Class) -> Result<(), CallError> {
        self.require(class)?;
        if class.changes_desktop() && self.prompts.is_held() {
            return Err(ErrorCode::ControllerBusy.because(
                "an agent is showing a prompt, and no input is sent until it is answered",
            ));
        }
        if !matches!(class, Class::Inert | Class::Observe | Class::ReadFile) {
            self.sent.store(true, Ordering::SeqCst);
        }
        Ok(())
    }

    /// Waits for `time`, unless the call ends first.
    pub fn sleep(&self, time: Duration) -> Result<(), CallError> {
        let end = Instant::now() + time;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            self.check()?;
            std::thread::sleep(left.min(POLL));
        }
        self.check()
    }

    /// Runs `future` from a plain thread, and drops it if the call ends first.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> Result<T, CallError> {
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.stop.cancelled() => Err(stopped()),
                () = tokio::time::sleep_until(self.deadline.into()) => Err(timed_out()),
                value = future => Ok(value),
            }
        })
    }
}

fn stopped() -> CallError {
    ErrorCode::ControlStopped.because("the call was stopped; do not try another way").unanswered()
}

fn timed_out() -> CallError {
    ErrorCode::Timeout.because("the call ran out of time").unanswered()
}
