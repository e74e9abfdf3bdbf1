//! Mutter's own RemoteDesktop and ScreenCast interfaces, which show no dialog.

use super::cast::{Cast, Options, Session, Source, Stream, no_video, session_bus};
use super::closing::Closing;
use super::selection::Selection;
use super::{Remote, monitors};
use crate::apps::Apps;
use crate::bus::Object;
use crate::clipboard::Loan;
use crate::display::{Result, Server, lost};
use crate::pipewire::{self, Video};
use agent_core::backend::Monitor;
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use zbus::{Connection, OwnedObjectPath};

const REMOTE_DESKTOP: &str = "org.gnome.Mutter.RemoteDesktop";
const SCREEN_CAST: &str = "org.gnome.Mutter.ScreenCast";

struct Mutter {
    apps: Apps,
    bus: Connection,
}

pub fn open(apps: &Apps, ticket: &Ticket) -> Result<Box<dyn Server>> {
    let mutter = Mutter { apps: apps.clone(), bus: session_bus(apps, ticket)? };
    Remote::over(Cast::start(mutter, apps, ticket)?, apps, ticket)
}

impl Source for Mutter {
    fn monitors(&self, ticket: &Ticket) -> Result<Option<Vec<Monitor>>> {
        let named = ticket.block_on(monitors::read(&self.bus))?.map_err(lost)?;
        Ok(Some(named.into_iter().map(|(_, monitor)| monitor).collect()))
    }

    fn start(&mut self, ticket: &Ticket) -> Result<Session> {
        let bus = session_bus(&self.apps, ticket)?;
        let (connectors, monitors): (Vec<_>, Vec<_>) =
            ticket.block_on(monitors::read(&bus))?.map_err(lost)?.into_iter().unzip();
        let (input, nodes) = ticket.block_on(begin(&bus, &connectors))?.map_err(refusal)?;
        let closing = ticket.block_on(Closing::watch(&input, ticket))?.map_err(lost)?;
        let mut streams = Vec::new();
        for ((path, node), monitor) in nodes.into_iter().zip(&monitors) {
            let video =
                pipewire::socket(&self.apps).and_then(|socket| Video::connect(socket, node));
            streams.push(Stream {
                name: path.into(),
                area: monitor.bounds,
                video: video.ok_or_else(no_video)?,
            });
        }
        let selection = Some(Loan::new(Selection::new(&input)));
        let monitors = Some(monitors);
        Ok(Session { input, handle: None, streams, selection, closing, monitors, is_kdes: false })
    }
}

/// The session, and each monitor's stream with its PipeWire node.
async fn begin(
    bus: &Connection,
    connectors: &[String],
) -> zbus::Result<(Object, Vec<(String, u32)>)> {
    let part = |service: &str, path: OwnedObjectPath, kind: &str| {
        Object::new(bus, service, &path, &format!("{service}.{kind}"))
    };
    let path = Object::called(bus, REMOTE_DESKTOP).call("CreateSession", &()).await?;
    let input = part(REMOTE_DESKTOP, path, "Session");
    let id: String = input.property("SessionId").await.unwrap_or_default();
    let joined = Options::from([("remote-desktop-session-id", id.into())]);
    let path = Object::called(bus, SCREEN_CAST).call("CreateSession", &(joined,)).await?;
    let cast = part(SCREEN_CAST, path, "Session");
    let mut awaited = Vec::new();
    for connector in connectors {
        let no_cursor = Options::from([("cursor-mode", 0u32.into())]);
        let stream =
            part(SCREEN_CAST, cast.call("RecordMonitor", &(connector, no_cursor)).await?, "Stream");
        awaited.push((stream.signals().await?, stream.path));
    }
    input.call::<()>("Start", &()).await?;
    let mut nodes = Vec::new();
    for (mut signals, path) in awaited {
        nodes.push((path, crate::bus::next(&mut signals).await?.body().deserialize()?));
    }
    Ok((input, nodes))
}

fn refusal(error: zbus::Error) -> CallError {
    if error.to_string().contains("inhibited") {
        return ErrorCode::ScreenLocked
            .because("the screen is locked; ask the person to unlock it");
    }
    lost(error)
}
