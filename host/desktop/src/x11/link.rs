//! A connection to an X server on which no wait outlasts its call.

use super::authority;
use crate::apps::Apps;
use crate::display::lost;
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::Deref;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectError, ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt, CreateWindowAux, EventMask, Window,
    WindowClass,
};
use x11rb::reexports::x11rb_protocol::parse_display::parse_display;
use x11rb::rust_connection::{DefaultStream, PollMode, RustConnection, Stream};
use x11rb::utils::RawFdContainer;

/// A server that answers sooner than this is heard out even after a stop, so that clean-up works.
const GRACE: Duration = Duration::from_millis(500);
const TIME_WITHOUT_A_CALL: Duration = Duration::from_secs(5);
const MAX_PROPERTY_WORDS: u32 = 16 << 10;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        CLIPBOARD, INCR, TARGETS, TEXT, UTF8_STRING, WM_PROTOCOLS, _GTK_FRAME_EXTENTS,
        _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_SUPPORTING_WM_CHECK, _NET_WM_NAME, _NET_WM_PING,
        _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DIALOG,
        _NET_WM_WINDOW_TYPE_DOCK, _NET_WM_STATE, _NET_WM_STATE_MODAL, _NET_CLOSE_WINDOW,
        _NET_WM_STATE_MAXIMIZED_HORZ, _NET_WM_STATE_MAXIMIZED_VERT, WM_CHANGE_STATE,
    }
}

/// A [`CallError`] that `?` can make from any of x11rb's errors.
pub struct Failure(pub CallError);

pub type Outcome<T> = Result<T, Failure>;

pub struct Link {
    connection: RustConnection<Bounded>,
    pub root: Window,
    pub atoms: Atoms,
    /// A window of our own that is never shown.
    pub own: Window,
    /// Whether it is a Unix socket, which can carry shared memory.
    pub is_local: bool,
    aside: RefCell<VecDeque<Event>>,
}

pub struct Bounded {
    stream: DefaultStream,
    ticket: Mutex<Option<Ticket>>,
}

impl Link {
    pub fn connect(apps: &Apps, ticket: &Ticket) -> Outcome<Self> {
        let name = apps.variable("DISPLAY").unwrap_or_default();
        let (connection, screen) = handshake(name, apps, ticket).map_err(|cause| {
            ErrorCode::HelperUnavailable.because(format!(
                "cannot use the X server at DISPLAY={name} ({}); check DISPLAY and \
                 XAUTHORITY, or start a fresh private desktop: `/computer close`, then \
                 `/computer on private`",
                cause.to_string().trim()
            ))
        })?;
        let root = connection.setup().roots[screen].root;
        let atoms = Atoms::new(&connection)?.reply()?;
        let own = connection.generate_id()?;
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        connection.create_window(
            0,
            own,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &events,
        )?;
        let family =
            rustix::net::getsockname(&connection.stream().stream).map(|it| it.address_family());
        let is_local = family == Ok(rustix::net::AddressFamily::UNIX);
        Ok(Self { connection, root, atoms, own, is_local, aside: RefCell::default() })
    }

    pub fn set_ticket(&self, ticket: Option<&Ticket>) {
        *self.stream().ticket.lock().unwrap_or_else(PoisonError::into_inner) = ticket.cloned();
    }

    /// Fails if there is a call, and it has ended.
    pub fn check(&self) -> Result<(), CallError> {
        self.stream().ticket().map_or(Ok(()), |ticket| ticket.check())
    }

    /// Returns once the server has carried out every request so far.
    pub fn sync(&self) -> Outcome<()> {
        self.get_input_focus()?.reply()?;
        Ok(())
    }

    /// The next event, if one comes within `time`.
    pub fn event_within(&self, time: Duration) -> Outcome<Option<Event>> {
        self.flush()?;
        if let Some(event) = self.poll_for_event()? {
            return Ok(Some(event));
        }
        self.stream().is_ready(PollFlags::IN, time).map_err(ConnectionError::from)?;
        Ok(self.poll_for_event()?)
    }

    /// Keeps an event that came during another wait for [`Link::take_aside`].
    pub fn put_aside(&self, event: Event) {
        self.aside.borrow_mut().push_back(event);
    }

    pub fn take_aside(&self) -> Option<Event> {
        self.aside.borrow_mut().pop_front()
    }

    /// Whether to hear of windows that come and go, and of answers to pings.
    pub fn listen_to_root(&self, on: bool) -> Outcome<()> {
        // Qt sends its answer to those who hear of the root itself.
        let both = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY;
        let mask = if on { both } else { EventMask::NO_EVENT };
        self.change_window_attributes(
            self.root,
            &ChangeWindowAttributesAux::new().event_mask(mask),
        )?;
        Ok(())
    }

    /// Forgets every event that requests so far have caused.
    pub fn discard_events(&self) -> Outcome<()> {
        self.sync()?;
        self.aside.take();
        while self.poll_for_event()?.is_some() {}
        Ok(())
    }

    /// Asks at once, and waits when the result is called. A window that has gone gives nothing.
    pub fn property(
        &self,
        window: Window,
        name: impl Into<Atom>,
    ) -> Outcome<impl FnOnce() -> Outcome<Vec<u8>>> {
        let asked =
            self.get_property(false, window, name.into(), AtomEnum::ANY, 0, MAX_PROPERTY_WORDS)?;
        Ok(|| Ok(unless_gone(asked.reply())?.map(|reply| reply.value).unwrap_or_default()))
    }

    /// Keeps every other client waiting, so that what is read belongs together.
    pub fn exclusively<T>(&self, body: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.keep_others_waiting(true)?;
        let result = body();
        self.keep_others_waiting(false)?;
        result
    }

    pub fn keep_others_waiting(&self, on: bool) -> Outcome<()> {
        if on {
            self.grab_server()?;
        } else {
            self.ungrab_server()?;
            self.flush()?;
        }
        Ok(())
    }
}

/// A property of format 32.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect()
}

/// Windows close at any time, so an error about one is an answer.
pub fn unless_gone<T>(reply: Result<T, ReplyError>) -> Outcome<Option<T>> {
    match reply {
        Ok(reply) => Ok(Some(reply)),
        Err(ReplyError::X11Error(_)) => Ok(None),
        Err(ReplyError::ConnectionError(error)) => Err(error.into()),
    }
}

fn handshake(
    name: &str,
    apps: &Apps,
    ticket: &Ticket,
) -> Result<(RustConnection<Bounded>, usize), ConnectError> {
    let display = parse_display(Some(name))?;
    let mut attempts = display.connect_instruction().map(|it| DefaultStream::connect(&it));
    let absent = || io::Error::new(io::ErrorKind::NotFound, "nothing listens there");
    let (stream, (_, address)) = match name.starts_with('/') {
        // x11rb would take a socket's path for display 0.
        true => DefaultStream::from_unix_stream(UnixStream::connect(name)?)?,
        false => attempts.find_map(Result::ok).ok_or_else(absent)?,
    };
    let (protocol, cookie) = authority::find(apps, &address, display.display).unwrap_or_default();
    let stream = Bounded { stream, ticket: Mutex::new(Some(ticket.clone())) };
    let screen = display.screen.into();
    RustConnection::connect_to_stream_with_auth_info(stream, screen, protocol, cookie)
        .map(|connection| (connection, screen))
}

impl Deref for Link {
    type Target = RustConnection<Bounded>;

    fn deref(&self) -> &Self::Target {
        &self.connection
    }
}

impl Bounded {
    fn ticket(&self) -> Option<Ticket> {
        self.ticket.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn is_ready(&self, flags: PollFlags, time: Duration) -> io::Result<bool> {
        let time = Timespec::try_from(time).ok();
        match poll(&mut [PollFd::new(&self.stream, flags)], time.as_ref()) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}

impl Stream for Bounded {
    fn poll(&self, mode: PollMode) -> io::Result<()> {
        let mut flags = PollFlags::empty();
        flags.set(PollFlags::IN, mode.readable());
        flags.set(PollFlags::OUT, mode.writable());
        let start = Instant::now();
        while !self.is_ready(flags, GRACE)? {
            match self.ticket() {
                Some(ticket) => ticket.check().map_err(io::Error::other)?,
                None if start.elapsed() > TIME_WITHOUT_A_CALL => {
                    return Err(io::ErrorKind::TimedOut.into());
                }
                None => {}
            }
        }
        Ok(())
    }

    fn read(&self, bytes: &mut [u8], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.read(bytes, files)
    }

    fn write(&self, bytes: &[u8], files: &mut Vec<RawFdContainer>) -> io::Result<usize> {
        self.stream.write(bytes, files)
    }
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        Self(error)
    }
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<ConnectionError> for Failure {
    fn from(error: ConnectionError) -> Self {
        let ConnectionError::IoError(error) = error else { return Self(lost(error)) };
        Self(error.downcast().unwrap_or_else(lost))
    }
}

impl From<ReplyError> for Failure {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ReplyOrIdError> for Failure {
    fn from(error: ReplyOrIdError) -> Self {
        Self(match error {
            ReplyOrIdError::ConnectionError(error) => return error.into(),
            ReplyOrIdError::IdsExhausted => lost(error),
            ReplyOrIdError::X11Error(error) => ErrorCode::StaleState.because(format!(
                "the X server answered {} with a {:?} error; observe again",
                error.request_name.unwrap_or("a request"),
                error.error_kind
            )),
        })
    }
}
