//! Input through the kernel and capture through `gnome-screenshot`, for GNOME without PipeWire.

mod device;

pub use device::{Devices, PATH};

use super::cast::session_bus;
use super::layout::Codes;
use super::{KEY_CAPS_LOCK, Remote, Seat, monitors};
use crate::apps::Apps;
use crate::display::{Event, Result, Server, Stroke, lost};
use crate::screens::around;
use agent_core::backend::{Monitor, Rect};
use agent_core::{CallError, ErrorCode};
use agent_image::Pixels;
use agent_process::Spec;
use agent_ticket::Ticket;
use std::time::{Duration, Instant};
use std::{fs, io};
use zbus::Connection;

/// Nothing says when the compositor has opened a new device, and it misses earlier events.
const TIME_TO_BE_NOTICED: Duration = Duration::from_millis(700);

struct Uinput {
    apps: Apps,
    bus: Connection,
    devices: Devices,
    created: Instant,
    /// Around the monitors, as of the latest look.
    area: Rect,
    turned_caps_lock_off: bool,
}

pub fn open(apps: &Apps, ticket: &Ticket) -> Result<Box<dyn Server>> {
    let (bus, devices) = (session_bus(apps, ticket)?, Devices::create().map_err(no_device)?);
    let (created, area) = (Instant::now(), Rect::default());
    let seat =
        Uinput { apps: apps.clone(), bus, devices, created, area, turned_caps_lock_off: false };
    Remote::over(seat, apps, ticket)
}

/// Each time to a new file, since overwriting can leave the old picture in place.
pub fn screenshot(apps: &Apps, ticket: &Ticket) -> Result<Pixels> {
    let failed = |cause: String| {
        ErrorCode::PermissionDenied.because(format!(
            "gnome-screenshot took no picture ({cause}); newer GNOME allows only PipeWire, so \
             install and start pipewire and wireplumber"
        ))
    };
    let mut builder = tempfile::Builder::new();
    let private = builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = private.tempdir().map_err(|error| failed(error.to_string()))?;
    let file = folder.path().join("screen.png");
    let program =
        Spec::new("gnome-screenshot").arg("-f").arg(&file).env_clear().envs(apps.variables());
    let ran = program.output(ticket.remaining(), 4096, || ticket.is_stopped());
    ticket.check()?;
    let said = ran
        .map_or_else(|it| it.to_string(), |it| String::from_utf8_lossy(&it.stderr).trim().into());
    Pixels::decode(&fs::read(file).map_err(|_| failed(said))?).map_err(|it| failed(it.to_string()))
}

fn no_device(error: io::Error) -> CallError {
    let code = match error.kind() {
        io::ErrorKind::PermissionDenied => ErrorCode::PermissionDenied,
        _ => ErrorCode::HelperUnavailable,
    };
    code.because(format!("cannot use {PATH} ({error}); run setup-uinput.sh with sudo"))
}

fn caps_lock_is_lit() -> bool {
    let lights = fs::read_dir("/sys/class/leds").into_iter().flatten().flatten();
    let mut own =
        lights.filter(|light| light.file_name().to_string_lossy().ends_with("::capslock"));
    own.any(|light| fs::read(light.path().join("brightness")).is_ok_and(|level| level != b"0\n"))
}

impl Uinput {
    fn tap_caps_lock(&mut self) -> Result<()> {
        let events = [Stroke::Down, Stroke::Up].map(|stroke| Event::Key(KEY_CAPS_LOCK, stroke));
        events.iter().try_for_each(|event| self.devices.send(event, self.area)).map_err(lost)
    }
}

impl Seat for Uinput {
    fn codes(&self) -> Codes {
        Codes::Hardware
    }

    fn nudge(&mut self, _: [f64; 2], _: &Ticket) -> Result<()> {
        Err(ErrorCode::ActionUnavailable
            .because("this desktop's pointer cannot be moved by steps; use elements"))
    }

    fn monitors(&mut self, ticket: &Ticket) -> Result<Vec<Monitor>> {
        let named = ticket.block_on(monitors::read(&self.bus))?.map_err(lost)?;
        self.area = around(named.iter().map(|(_, monitor)| monitor.bounds));
        Ok(named.into_iter().map(|(_, monitor)| monitor).collect())
    }

    fn capture(&mut self, ticket: &Ticket) -> Result<(Pixels, Rect)> {
        self.monitors(ticket)?;
        Ok((screenshot(&self.apps, ticket)?, self.area))
    }

    fn frames(&self) -> Option<u64> {
        None
    }

    fn emit(&mut self, event: &Event, ticket: &Ticket) -> Result<()> {
        if let Some(left) = TIME_TO_BE_NOTICED.checked_sub(self.created.elapsed()) {
            ticket.sleep(left)?;
        }
        if *event == Event::Unlock && !self.turned_caps_lock_off && caps_lock_is_lit() {
            self.turned_caps_lock_off = true;
            return self.tap_caps_lock();
        }
        self.devices.send(event, self.area).map_err(lost)
    }

    fn end(&mut self, _: &Ticket) -> Result<()> {
        if std::mem::take(&mut self.turned_caps_lock_off) { self.tap_caps_lock() } else { Ok(()) }
    }
}
