//! The desktop portal. The person answers its dialog: until they have, we can send no input.

use super::cast::{Cast, Options, Session, Source, Stream, no_video, session_bus};
use super::closing::Closing;
use super::kwin::KWin;
use super::{Remote, monitors};
use crate::apps::Apps;
use crate::bus::{self, Object};
use crate::clipboard::Loan;
use crate::display::{Result, Server};
use crate::pipewire::Video;
use crate::wayland;
use crate::wlr::clipboard::Clipboard;
use agent_core::backend::{Monitor, Rect};
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use serde::Serialize;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use zbus::{Connection, DynamicType, OwnedFd, OwnedObjectPath, OwnedVariant, Variant};

const SERVICE: &str = "org.freedesktop.portal.Desktop";
const PATH: &str = "/org/freedesktop/portal/desktop";
const KEYBOARD_AND_POINTER: u32 = 3;
const MONITORS: u32 = 1;
const UNTIL_REVOKED: u32 = 2;

type Results = HashMap<String, OwnedVariant>;

struct Portal {
    apps: Apps,
    bus: Connection,
    token_file: PathBuf,
}

/// `token_file` keeps the portal's note of the person's answer, where it gives one.
pub fn open(apps: &Apps, ticket: &Ticket, token_file: &Path) -> Result<Box<dyn Server>> {
    let (bus, token_file) = (session_bus(apps, ticket)?, token_file.into());
    let portal = Portal { apps: apps.clone(), bus, token_file };
    Remote::over(Cast::start(portal, apps, ticket)?, apps, ticket)
}

impl Source for Portal {
    fn monitors(&self, ticket: &Ticket) -> Result<Option<Vec<Monitor>>> {
        let named = ticket.block_on(monitors::read(&self.bus))?.ok();
        Ok(named.map(|named| named.into_iter().map(|(_, monitor)| monitor).collect()))
    }

    fn start(&mut self, ticket: &Ticket) -> Result<Session> {
        let (bus, monitors) = (session_bus(&self.apps, ticket)?, self.monitors(ticket)?);
        let mut kwin = KWin::find(&bus, &self.apps, ticket)?;
        if let Some(kwin) = &kwin
            && ticket.block_on(kwin.lacks_opengl())?
        {
            return Err(ErrorCode::HelperUnavailable.because(
                "KWin draws without OpenGL here, so it cannot share its screen; mend the graphics \
                 driver, or use `/computer on private`",
            ));
        }
        // Ending a little early lets the error say what was being waited for.
        let ticket = ticket.within(ticket.remaining().mul_f32(0.95));
        let mut session =
            ticket.block_on(self.begin(&bus, &ticket)).map_err(|error| match error.code {
                ErrorCode::Timeout => refused("nobody answered its dialog"),
                _ => error,
            })??;
        if let Some(kwin) = &mut kwin {
            place(session.streams.iter_mut().map(|it| &mut it.area), kwin.screens(&ticket)?);
        }
        let lends = wayland::holds(&self.apps, "zwlr_data_control_manager_v1");
        let selection = lends.then(|| Loan::new(Clipboard::new(&self.apps)));
        Ok(Session { monitors, selection, is_kdes: kwin.is_some(), ..session })
    }
}

/// Before Plasma 6.6 every stream is at (0, 0). Each then gets the first free screen of its size.
fn place<'a>(streams: impl Iterator<Item = &'a mut Rect>, mut screens: Vec<Rect>) {
    let mut streams = Vec::from_iter(streams);
    if streams.iter().any(|area| (area.x, area.y) != (0, 0)) {
        return;
    }
    for area in &mut streams {
        let fits = |screen: &Rect| (screen.width, screen.height) == (area.width, area.height);
        if let Some(at) = screens.iter().position(fits) {
            **area = screens.remove(at);
        }
    }
}

impl Portal {
    async fn begin(&self, bus: &Connection, ticket: &Ticket) -> Result<Session> {
        let [input, cast] = ["RemoteDesktop", "ScreenCast"]
            .map(|name| Object::new(bus, SERVICE, PATH, &format!("org.freedesktop.portal.{name}")));
        let named = options("create", [("session_handle_token", "agent".into())]);
        let mut created = request(&input, "CreateSession", "create", &(named,)).await?;
        let handle: String = take(&mut created, "session_handle").unwrap_or_default();
        let handle = OwnedObjectPath::try_from(handle).map_err(unusable)?;

        let mut devices = options("devices", [("types", KEYBOARD_AND_POINTER.into())]);
        if input.property::<u32>("version").await >= Some(2) {
            devices.insert("persist_mode", UNTIL_REVOKED.into());
            let token = fs::read_to_string(&self.token_file).ok();
            devices.extend(token.map(|token| ("restore_token", token.into())));
            // A token is good for one use.
            let _ = fs::remove_file(&self.token_file);
        }
        request(&input, "SelectDevices", "devices", &(&handle, devices)).await?;
        let sources = options("sources", [("types", MONITORS.into()), ("multiple", true.into())]);
        request(&cast, "SelectSources", "sources", &(&handle, sources)).await?;
        let mut started =
            request(&input, "Start", "start", &(&handle, "", options("start", []))).await?;

        if take(&mut started, "devices").unwrap_or(0) & KEYBOARD_AND_POINTER != KEYBOARD_AND_POINTER
        {
            return Err(refused("remote interaction was not allowed"));
        }
        if let Some(token) = take::<String>(&mut started, "restore_token")
            && let Err(error) = fs::write(&self.token_file, token)
        {
            tracing::warn!(%error, "could not keep the portal's restore token");
        }
        let mut streams = Vec::new();
        for (node, mut facts) in
            take::<Vec<(u32, Results)>>(&mut started, "streams").unwrap_or_default()
        {
            let (x, y) = take(&mut facts, "position").unwrap_or_default();
            let (width, height): (i32, i32) = take(&mut facts, "size").unwrap_or_default();
            let area = Rect { x, y, width: width.unsigned_abs(), height: height.unsigned_abs() };
            let socket: OwnedFd = cast
                .call("OpenPipeWireRemote", &(&handle, Options::new()))
                .await
                .map_err(unusable)?;
            let video = Video::connect(socket.into(), node).ok_or_else(no_video)?;
            streams.push(Stream { name: node.into(), area, video });
        }
        if streams.is_empty() {
            return Err(refused("no monitor was shared"));
        }
        let session = Object::new(bus, SERVICE, &handle, "org.freedesktop.portal.Session");
        let closing = Closing::watch(&session, ticket).await.map_err(unusable)?;
        Ok(Session {
            input,
            handle: Some(handle),
            streams,
            selection: None,
            closing,
            monitors: None,
            is_kdes: false,
        })
    }
}

fn options<'a, const N: usize>(token: &'a str, more: [(&'a str, Variant<'a>); N]) -> Options<'a> {
    more.into_iter().chain([("handle_token", token.into())]).collect()
}

fn take<T: TryFrom<OwnedVariant>>(results: &mut Results, name: &str) -> Option<T> {
    results.remove(name)?.try_into().ok()
}

/// The answer comes as a signal, from an object that is named after us and the call's `token`.
async fn request(
    object: &Object,
    method: &str,
    token: &str,
    arguments: &(impl Serialize + DynamicType),
) -> Result<Results> {
    let us = object.bus.unique_name().map_or("", |name| name.trim_start_matches(':'));
    let path = format!("{PATH}/request/{}/{token}", us.replace('.', "_"));
    let answer = async {
        let request = Object::new(&object.bus, SERVICE, &path, "org.freedesktop.portal.Request");
        let mut signals = request.signals().await?;
        object.call::<OwnedObjectPath>(method, arguments).await?;
        bus::next(&mut signals).await?.body().deserialize::<(u32, Results)>()
    };
    match answer.await.map_err(unusable)? {
        (0, results) => Ok(results),
        (1, _) => Err(refused("the request was declined")),
        // To try another mechanism would get round a dialog that the person has closed.
        _ => Err(refused(&format!(
            "its dialog was closed, or its {method} failed, as `journalctl --user` would then show"
        ))),
    }
}

fn refused(cause: &str) -> CallError {
    ErrorCode::PermissionDenied.because(format!(
        "the desktop portal gives no access ({cause}); the person can use `/computer on` again \
         and allow remote interaction in its dialog"
    ))
}

fn unusable(cause: impl std::fmt::Display) -> CallError {
    ErrorCode::HelperUnavailable.because(format!(
        "the desktop portal cannot share this desktop ({cause}); install its backend for your \
         desktop, such as xdg-desktop-portal-kde"
    ))
}
