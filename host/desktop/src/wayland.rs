//! Finding a Wayland compositor, and what it and the session's bus offer.

use crate::apps::Apps;
use crate::bus::{self, Object};
use crate::display::Result;
use agent_core::ErrorCode;
use rustix::fs::{Access, access};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::{Event, WlRegistry};
use wayland_client::{Connection, Dispatch, QueueHandle};

const TIME_TO_ANSWER: Duration = Duration::from_secs(2);

pub fn connect(apps: &Apps) -> Result<Connection> {
    let stream = socket(apps).and_then(|path| UnixStream::connect(path).ok());
    stream.and_then(|stream| Connection::from_socket(stream).ok()).ok_or_else(|| {
        let name = apps.variable("WAYLAND_DISPLAY").unwrap_or_default();
        ErrorCode::HelperUnavailable.because(format!(
            "no compositor listens at WAYLAND_DISPLAY={name}; start agent inside the session"
        ))
    })
}

/// Whether a fact holds: `socket`, `pipewire`, `uinput`, a protocol's name, or `bus:` and a
/// service's name. None does without a compositor. Asking starts nothing.
pub fn holds(apps: &Apps, fact: &str) -> bool {
    let Ok(connection) = connect(apps) else { return false };
    let (apps, fact) = (apps.clone(), fact.to_owned());
    let answer = within_time(move || match fact.strip_prefix("bus:") {
        Some(service) => has_service(&apps, service) == Some(true),
        None if fact == "pipewire" => crate::pipewire::socket(&apps).is_some(),
        None if fact == "uinput" => access(crate::remote::uinput::PATH, Access::WRITE_OK).is_ok(),
        None => fact == "socket" || has_protocol(&connection, &fact),
    });
    answer == Some(true)
}

/// Runs something that would block for ever on a compositor that hangs.
pub fn within_time<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, answer) = mpsc::channel();
    std::thread::spawn(move || sender.send(body()));
    answer.recv_timeout(TIME_TO_ANSWER).ok()
}

pub(crate) fn socket(apps: &Apps) -> Option<PathBuf> {
    let folder = Path::new(apps.variable("XDG_RUNTIME_DIR").unwrap_or_default());
    Some(folder.join(apps.variable("WAYLAND_DISPLAY")?)).filter(|path| path.is_absolute())
}

fn has_protocol(connection: &Connection, name: &str) -> bool {
    registry_queue_init::<Listing>(connection).is_ok_and(|(globals, _)| {
        globals.contents().with_list(|all| all.iter().any(|global| global.interface == name))
    })
}

fn has_service(apps: &Apps, name: &str) -> Option<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
    runtime.block_on(async {
        let session = bus::session(apps).await.ok()?;
        let daemon = Object::called(&session, "org.freedesktop.DBus");
        let startable: Vec<String> = daemon.call("ListActivatableNames", &()).await.ok()?;
        Some(bus::names(&session).await.ok()?.iter().chain(&startable).any(|own| own == name))
    })
}

struct Listing;

impl Dispatch<WlRegistry, GlobalListContents> for Listing {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}
