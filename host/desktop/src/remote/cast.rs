//! A remote desktop session with a video stream for each monitor. Mutter's own interface and the
//! portal's start differently, and then take the same calls.

use super::KEY_CAPS_LOCK;
use super::closing::Closing;
use super::layout::{self, Codes, HARDWARE};
use super::{FRAME_POLL, Seat, TIME_TO_ANSWER, button_code, finish};
use crate::apps::Apps;
use crate::bus::Object;
use crate::clipboard::Loan;
use crate::display::{Event, Result, Stroke, lost};
use crate::pipewire::Video;
use crate::screens::compose;
use agent_core::ErrorCode;
use agent_core::backend::{Monitor, Point, Rect};
use agent_image::Pixels;
use agent_ticket::Ticket;
use std::collections::HashMap;
use std::time::Instant;
use xkeysym::Keysym;
use zbus::wire::StructureBuilder;
use zbus::{Connection, Message, OwnedObjectPath, Variant};

/// The distance that GTK and Qt take for one notch of the wheel.
const NOTCH: f64 = 10.0;

pub type Options<'a> = HashMap<&'a str, Variant<'a>>;

/// What differs between the two interfaces.
pub trait Source: Send {
    /// The monitors, if they can be told without a session.
    fn monitors(&self, ticket: &Ticket) -> Result<Option<Vec<Monitor>>>;

    fn start(&mut self, ticket: &Ticket) -> Result<Session>;
}

/// It lasts as long as its connection to the bus.
pub struct Session {
    pub input: Object,
    /// The portal's name for the session, which it wants first in every call.
    pub handle: Option<OwnedObjectPath>,
    pub streams: Vec<Stream>,
    pub selection: Option<Loan>,
    pub closing: Closing,
    /// The monitors that it was started for.
    pub monitors: Option<Vec<Monitor>>,
    pub is_kdes: bool,
}

pub struct Stream {
    /// What pointer calls name it by.
    pub name: Variant<'static>,
    pub area: Rect,
    pub video: Video,
}

pub struct Cast<S> {
    source: S,
    apps: Apps,
    session: Option<Session>,
    turned_caps_lock_off: bool,
}

impl<S: Source> Cast<S> {
    pub fn start(source: S, apps: &Apps, ticket: &Ticket) -> Result<Self> {
        let mut cast =
            Self { source, apps: apps.clone(), session: None, turned_caps_lock_off: false };
        match cast.session(ticket) {
            Err(error) if error.code != ErrorCode::ScreenLocked => Err(error),
            _ => Ok(cast),
        }
    }

    /// One that ended is not replaced, since the person may have stopped it from the indicator.
    fn session(&mut self, ticket: &Ticket) -> Result<&mut Session> {
        match &mut self.session {
            Some(session) if session.has_ended() => Err(ErrorCode::PermissionDenied.because(
                "the desktop stopped sharing, at the person's word or at a lock or restart; \
                     they can use `/computer on` again",
            )),
            Some(session) => Ok(session),
            none => {
                let session = self.source.start(ticket)?;
                session.plug_in(&self.apps, ticket)?;
                Ok(none.insert(session))
            }
        }
    }

    /// Input never starts a session, since nobody has seen what it shows.
    fn live(&mut self) -> Result<&mut Session> {
        self.session.as_mut().ok_or_else(|| lost("the compositor ended the session"))
    }
}

impl Session {
    fn has_ended(&self) -> bool {
        self.closing.was_stopped() || self.streams.iter().any(|stream| stream.video.has_ended())
    }

    fn notify(&self, method: &str, arguments: &[Variant], ticket: &Ticket) -> Result<()> {
        let mut body = StructureBuilder::new();
        if let Some(handle) = &self.handle {
            body = body.add_field(handle.clone()).add_field(Options::new());
        }
        for argument in arguments {
            body = body.append_field(argument.try_clone().map_err(lost)?);
        }
        finish(ticket, self.input.call(method, &body.build().map_err(lost)?))
    }

    fn state(&self, stroke: Stroke) -> Variant<'static> {
        let is_down = stroke == Stroke::Down;
        if self.handle.is_some() { u32::from(is_down).into() } else { is_down.into() }
    }

    fn key(&self, code: u32, stroke: Stroke, ticket: &Ticket) -> Result<()> {
        let method =
            if code & HARDWARE == 0 { "NotifyKeyboardKeysym" } else { "NotifyKeyboardKeycode" };
        let code = code & !HARDWARE;
        if self.handle.is_none() && stroke == Stroke::Down {
            return finish(ticket, self.press_unanswered(method, code));
        }
        let code = if self.handle.is_some() { (code as i32).into() } else { code.into() };
        self.notify(method, &[code, self.state(stroke)], ticket)
    }

    /// The release must not wait for a stalled shell's answer, or the app would repeat the key.
    /// It also reports any failure. The portal is always awaited, since it could swap the two.
    async fn press_unanswered(&self, method: &str, code: u32) -> zbus::Result<()> {
        let Object { bus, service, path, interface } = &self.input;
        let call = Message::method_call(&**path, method).destination(&**service);
        bus.send(&call.interface(&**interface).build(&(code, true))?).await
    }

    fn tap(&self, code: u32, ticket: &Ticket) -> Result<()> {
        [Stroke::Down, Stroke::Up].into_iter().try_for_each(|stroke| self.key(code, stroke, ticket))
    }

    fn move_to(&self, point: Point, ticket: &Ticket) -> Result<()> {
        let stream = self.streams.iter().find(|stream| stream.area.contains(point));
        let Stream { name, area, .. } = stream.ok_or_else(|| {
            ErrorCode::StaleState.because("that point is on no shared monitor; observe again")
        })?;
        // Only Mutter tells of monitors, and it counts a stream's points in pixels.
        let monitor = self.monitors.iter().flatten().find(|it| it.bounds.contains(point));
        let scale = monitor.map_or(1.0, |monitor| f64::from(monitor.scale));
        let [x, y] = [point.x - area.x, point.y - area.y].map(|it| f64::from(it) * scale);
        let arguments = [name.try_clone().map_err(lost)?, x.into(), y.into()];
        self.notify("NotifyPointerMotionAbsolute", &arguments, ticket)
    }

    /// A machine with no keyboard or mouse gets ours at their first event, which apps then miss.
    /// These two events press no key and move nothing.
    fn plug_in(&self, apps: &Apps, ticket: &Ticket) -> Result<()> {
        let seat = layout::read(apps)?;
        if !seat.has_keyboard {
            self.tap(Keysym::VoidSymbol.raw(), ticket)?;
        }
        if !seat.has_pointer {
            let method = ["NotifyPointerMotionRelative", "NotifyPointerMotion"];
            self.notify(
                method[usize::from(self.handle.is_some())],
                &[0.0.into(), 0.0.into()],
                ticket,
            )?;
        }
        Ok(())
    }
}

impl<S: Source> Seat for Cast<S> {
    fn codes(&self) -> Codes {
        Codes::Keysyms
    }

    fn monitors(&mut self, ticket: &Ticket) -> Result<Vec<Monitor>> {
        let monitors = self.source.monitors(ticket)?;
        // Streams do not survive a change of monitors. One that ended without a change stays ended.
        self.session
            .take_if(|session| session.monitors != monitors && !session.closing.was_stopped());
        let shared = |stream: &Stream| Monitor { bounds: stream.area, scale: 1.0 };
        match (self.session(ticket), monitors) {
            (Ok(session), None) => Ok(session.streams.iter().map(shared).collect()),
            (Err(error), _) if error.code != ErrorCode::ScreenLocked => Err(error),
            (_, monitors) => Ok(monitors.unwrap_or_default()),
        }
    }

    fn capture(&mut self, ticket: &Ticket) -> Result<(Pixels, Rect)> {
        let start = Instant::now();
        loop {
            let streams = self.session(ticket)?.streams.iter();
            let frames: Option<Vec<_>> =
                streams.map(|it| Some((it.area, it.video.latest()?))).collect();
            match frames {
                Some(frames) => return Ok(compose(&frames)),
                None if start.elapsed() > TIME_TO_ANSWER => {
                    return Err(lost("PipeWire gave no frame; is WirePlumber running?"));
                }
                None => ticket.sleep(FRAME_POLL)?,
            }
        }
    }

    fn frames(&self) -> Option<u64> {
        Some(self.session.as_ref()?.streams.iter().map(|stream| stream.video.frames()).sum())
    }

    fn nudge(&mut self, by: [f64; 2], ticket: &Ticket) -> Result<()> {
        self.live()?.notify("NotifyPointerMotion", &by.map(Variant::from), ticket)
    }

    fn emit(&mut self, event: &Event, ticket: &Ticket) -> Result<()> {
        let session = self.live()?;
        match *event {
            Event::Move(point) => session.move_to(point, ticket),
            Event::Button(button, stroke) => {
                let arguments = [i32::from(button_code(button)).into(), session.state(stroke)];
                session.notify("NotifyPointerButton", &arguments, ticket)
            }
            // KDE's portal takes a discrete step for a pixel, and counts upwards here.
            Event::Wheel(Point { x, y }) if session.is_kdes => {
                let distance = [x, -y].map(|it| (f64::from(it.signum()) * NOTCH).into());
                session.notify("NotifyPointerAxis", &distance, ticket)
            }
            Event::Wheel(Point { x, y }) => {
                let mut turned = [(0u32, y), (1, x)].into_iter().filter(|(_, steps)| *steps != 0);
                turned.try_for_each(|(axis, steps)| {
                    let arguments = [axis.into(), steps.signum().into()];
                    session.notify("NotifyPointerAxisDiscrete", &arguments, ticket)
                })
            }
            Event::Key(code, stroke) => session.key(code, stroke, ticket),
            Event::Unlock => {
                let caps_lock = ticket.block_on(session.input.property("CapsLockState"))?;
                if caps_lock == Some(true)
                    && !std::mem::replace(&mut self.turned_caps_lock_off, true)
                {
                    self.live()?.tap(KEY_CAPS_LOCK | HARDWARE, ticket)?;
                }
                Ok(())
            }
            Event::Pause(_) | Event::Bind(_) | Event::Lift => Ok(()),
        }
    }

    fn loan(&self) -> Option<Loan> {
        self.session.as_ref()?.selection.clone()
    }

    fn end(&mut self, ticket: &Ticket) -> Result<()> {
        let caps_lock = std::mem::take(&mut self.turned_caps_lock_off);
        let session = self.session.as_ref().filter(|_| caps_lock);
        session.map_or(Ok(()), |session| session.tap(KEY_CAPS_LOCK | HARDWARE, ticket))
    }
}

pub fn session_bus(apps: &Apps, ticket: &Ticket) -> Result<Connection> {
    ticket.block_on(crate::bus::session(apps))?.map_err(lost)
}

pub fn no_video() -> agent_core::CallError {
    ErrorCode::HelperUnavailable
        .because("PipeWire cannot be reached; install and start pipewire and wireplumber")
}
