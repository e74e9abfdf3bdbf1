//! The accessibility bus, and which processes are on it.

use super::wire::{ACCESSIBLE, Line, PATIENCE, ROOT, Reference};
use crate::apps::Apps;
use agent_core::{CallError, ErrorCode};
use std::collections::HashMap;
use zbus::Connection;
use zbus::connection::Builder;

const REGISTRY: &str = "org.a11y.atspi.Registry";
const DAEMON: &str = "org.freedesktop.DBus";

/// Apps send only the kinds of event that somebody has asked the registry for.
const EVENTS: [&str; 13] = [
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    // Qt does not take this for a kind of the one above.
    "object:property-change:accessible-value",
    "object:text-changed",
    "object:text-selection-changed",
    "object:text-caret-moved",
    "object:selection-changed",
    "object:model-changed",
    "object:row-inserted",
    "object:row-deleted",
    "window:",
    "document:",
];

pub struct Bus {
    pub connection: Connection,
    /// The process behind each app's bus name, as the bus itself vouches.
    pub pids: HashMap<String, u32>,
}

impl Bus {
    pub async fn connect(apps: &Apps) -> Result<Self, CallError> {
        let address = match apps.variable("AT_SPI_BUS_ADDRESS") {
            Some(address) => address.to_owned(),
            None => ask_the_session(apps).await.ok_or_else(unavailable)?,
        };
        let connection = open(Builder::address(address.as_str())).await.ok_or_else(unavailable)?;
        let registry = Line::to(&connection, REGISTRY);
        let mut batch = registry.batch();
        for event in EVENTS {
            let body = (event, Vec::<&str>::new(), "");
            batch.call("/org/a11y/atspi/registry", REGISTRY, "RegisterEvent", &body);
        }
        batch.send().await.map_err(|_| unavailable())?;
        Ok(Self { connection, pids: HashMap::new() })
    }

    pub async fn list_apps(&mut self) -> Result<(), CallError> {
        let registry = Line::to(&self.connection, REGISTRY);
        let apps = registry.call::<Vec<Reference>>(ROOT, ACCESSIBLE, "GetChildren", &()).await;
        let apps = apps.ok().flatten().ok_or_else(unavailable)?;
        self.pids.retain(|name, _| apps.iter().any(|(listed, _)| listed == name));

        let daemon = Line::to(&self.connection, DAEMON);
        let mut batch = daemon.batch();
        let mut ask = |name: &String| {
            batch.call("/org/freedesktop/DBus", DAEMON, "GetConnectionUnixProcessID", name)
        };
        let new = apps.into_iter().filter(|(name, _)| !self.pids.contains_key(name));
        let slots: Vec<_> = new.map(|(name, _)| (ask(&name), name)).collect();
        let replies = batch.send().await.map_err(|_| unavailable())?;
        let found = slots.into_iter().filter_map(|(slot, name)| Some((name, replies.get(slot)?)));
        self.pids.extend(found.collect::<Vec<(String, u32)>>());
        Ok(())
    }
}

pub async fn open(builder: Builder<'_>) -> Option<Connection> {
    tokio::time::timeout(PATIENCE, builder.max_queued(QUEUE).build()).await.ok()?.ok()
}

/// Replies are handed over in runs of up to this many.
const QUEUE: std::num::NonZeroUsize = std::num::NonZeroUsize::new(1024).unwrap();

async fn ask_the_session(apps: &Apps) -> Option<String> {
    let address = crate::bus::session_address(apps)?;
    let session = Line::to(&open(Builder::address(address.as_str())).await?, "org.a11y.Bus");
    session.call("/org/a11y/bus", "org.a11y.Bus", "GetAddress", &()).await.ok()?
}

fn unavailable() -> CallError {
    ErrorCode::StructuredStateUnavailable.because(
        "this desktop's accessibility bus does not answer (is at-spi2-core installed, and \
         DBUS_SESSION_BUS_ADDRESS set?); observe with show=image",
    )
}
