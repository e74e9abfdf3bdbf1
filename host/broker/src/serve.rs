//! The broker's loop.

use crate::wire::Wire;
use crate::{Answer, Event, Permission, Reply, Request};
use agent_core::{CallError, ErrorCode};
use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

/// The broker does not hear of turns, so the display stays awake for this long after each request.
const AWAKE_TIME: Duration = Duration::from_secs(180);

/// The operating system.
pub trait System {
    /// Whether the peer runs this same binary. No other program may borrow the app's permissions.
    fn trusts(&self, peer: &UnixStream) -> bool;

    fn has(&self, permission: Permission) -> bool;

    /// Shows the system's own question, which also lists the app in System Settings.
    fn ask_for(&mut self, permission: Permission);

    fn keep_awake(&mut self, awake: bool);

    fn carry_out(&mut self, request: Request) -> Result<Reply, CallError>;
}

/// Serves one connection, then lets go of whatever that left held.
pub fn serve(socket: &Path, version: &str, system: &mut impl System) -> io::Result<()> {
    let stream = UnixStream::connect(socket)?;
    if !system.trusts(&stream) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut wire = Wire::new(stream)?;
    wire.send(&version)?;
    let mut served = Served { system, releases: Vec::new(), asked_for: Vec::new() };
    let error = loop {
        let received = wire.receive(AWAKE_TIME);
        served.system.keep_awake(matches!(received, Ok(Some(_))));
        let answer = received.map(|request| request.map(|request| served.answer(request)));
        if let Err(error) = answer.and_then(|answer| answer.map_or(Ok(()), |it| wire.send(&it))) {
            break error;
        }
    };
    let Served { system, releases, .. } = served;
    let endings = [Request::EndCall, Request::GiveBack];
    for request in releases.into_iter().rev().map(Request::Post).chain(endings) {
        let _ = system.carry_out(request);
    }
    if error.kind() == io::ErrorKind::UnexpectedEof { Ok(()) } else { Err(error) }
}

struct Served<'a, S> {
    system: &'a mut S,
    releases: Vec<Event>,
    asked_for: Vec<Permission>,
}

impl<S: System> Served<'_, S> {
    fn answer(&mut self, request: Request) -> Answer {
        if let Some(permission) = request.needs().filter(|needed| !self.system.has(*needed)) {
            if !self.asked_for.contains(&permission) {
                self.asked_for.push(permission);
                self.system.ask_for(permission);
            }
            return Err((ErrorCode::PermissionDenied, permission.missing().into()));
        }
        if let Request::Post(event) = request {
            self.releases.retain(|release| *release != event);
            self.releases.extend(match event {
                Event::Button { button, down: true } => Some(Event::Button { button, down: false }),
                Event::Key { code, down: true } => Some(Event::Key { code, down: false }),
                Event::Text { character, down: true } => {
                    Some(Event::Text { character, down: false })
                }
                _ => None,
            });
        }
        self.system.carry_out(request).map_err(|error| (error.code, error.message))
    }
}
