//! The Wayland connection. A thread of its own reads it, so that no wait is without a deadline and
//! the clipboard is served between calls.

use crate::apps::Apps;
use crate::display::{Result, lost};
use agent_core::ErrorCode;
use agent_ticket::{POLL, Ticket};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::{Connection, Dispatch, Proxy, QueueHandle};

pub const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

/// The reading thread. All state is in the objects' user data.
pub struct Pump;

pub struct Link {
    pub connection: Connection,
    pub queue: QueueHandle<Pump>,
    pub globals: GlobalList,
    /// The call that is running. None while cleaning up, which a stop must not cut short.
    pub ticket: Option<Ticket>,
    reader: Reader,
}

struct Reader {
    socket: UnixStream,
    thread: JoinHandle<()>,
}

impl Link {
    pub fn connect(apps: &Apps, ticket: &Ticket) -> Result<Self> {
        let path = crate::wayland::socket(apps).unwrap_or_default();
        let unreachable = |cause: &dyn std::fmt::Display| {
            ErrorCode::HelperUnavailable.because(format!(
                "no compositor answers at {} ({cause}); check WAYLAND_DISPLAY and XDG_RUNTIME_DIR",
                path.display()
            ))
        };
        let socket = UnixStream::connect(&path).map_err(|error| unreachable(&error))?;
        let own = socket.try_clone().map_err(|error| unreachable(&error))?;
        let connection = Connection::from_socket(own).map_err(|error| unreachable(&error))?;

        let (sender, started) = channel();
        let read = connection.clone();
        let thread = std::thread::spawn(move || {
            let Ok((globals, mut queue)) = registry_queue_init::<Pump>(&read) else { return };
            _ = sender.send((globals, queue.handle()));
            while queue.blocking_dispatch(&mut Pump).is_ok() {}
        });
        let reader = Reader { socket, thread };
        let (globals, queue) = reader.wait(&started, Some(ticket))?;
        Ok(Self { connection, queue, globals, ticket: Some(ticket.clone()), reader })
    }

    /// The newest version of a global up to `version`.
    pub fn bind<I, U>(&self, version: u32, data: U) -> Result<I>
    where
        I: Proxy + 'static,
        U: Send + Sync + 'static,
        Pump: Dispatch<I, U>,
    {
        self.globals.bind(&self.queue, 1..=version, data).map_err(|_| {
            ErrorCode::ActionUnavailable.because(format!(
                "the compositor does not offer {}; use a private desktop, or a compositor that does",
                I::interface().name
            ))
        })
    }

    /// Sends what is queued, and waits for the next event of one object.
    pub fn next<T>(&self, events: &Receiver<T>) -> Result<T> {
        self.connection.flush().map_err(lost)?;
        self.reader.wait(events, self.ticket.as_ref())
    }

    /// Returns once the compositor has handled every request, and we every event before that.
    pub fn sync(&self) -> Result<()> {
        let (sender, done) = channel();
        self.connection.display().sync(&self.queue, Forward(sender));
        self.next(&done).map(drop)
    }
}

impl Reader {
    fn wait<T>(&self, events: &Receiver<T>, ticket: Option<&Ticket>) -> Result<T> {
        let began = Instant::now();
        loop {
            match events.recv_timeout(POLL) {
                Ok(event) => return Ok(event),
                Err(RecvTimeoutError::Timeout) if !self.thread.is_finished() => {}
                Err(_) => return Err(lost("the compositor closed it")),
            }
            ticket.map_or(Ok(()), Ticket::check)?;
            if began.elapsed() > TIME_TO_ANSWER {
                return Err(lost("the compositor does not answer"));
            }
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// User data that passes an object's events on to whoever waits for them.
pub struct Forward<E>(pub Sender<E>);

impl<I: Proxy> Dispatch<I, Forward<I::Event>> for Pump {
    fn event(
        _: &mut Self,
        _: &I,
        event: I::Event,
        forward: &Forward<I::Event>,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        _ = forward.0.send(event);
    }
}

/// An object whose events do not matter.
impl<I: Proxy> Dispatch<I, ()> for Pump {
    fn event(_: &mut Self, _: &I, _: I::Event, (): &(), _: &Connection, _: &QueueHandle<Self>) {}
}

/// Handles an interface's events with a closure over the object, the event and the user data.
macro_rules! on_event {
    ($interface:ty, $data:ty, $handle:expr $(, $opcode:pat => ($child:ty, $child_data:expr))?) => {
        impl wayland_client::Dispatch<$interface, $data> for super::link::Pump {
            fn event(
                _: &mut Self,
                object: &$interface,
                event: <$interface as wayland_client::Proxy>::Event,
                data: &$data,
                _: &wayland_client::Connection,
                _: &wayland_client::QueueHandle<Self>,
            ) {
                let handle: fn(&$interface, _, &$data) = $handle;
                handle(object, event, data);
            }

            $(wayland_client::event_created_child!(
                super::link::Pump, $interface, [$opcode => ($child, $child_data)]
            );)?
        }
    };
}
pub(super) use on_event;

// The list keeps itself up to date.
on_event!(WlRegistry, GlobalListContents, |_, _, _| {});

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
