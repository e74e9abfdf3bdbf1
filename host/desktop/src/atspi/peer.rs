//! One app on the bus.

use super::details::Lasting;
use super::lines::OperationLines;
use super::wire::{ACCESSIBLE, APPLICATION, Fault, Line, ROOT};
use crate::quirks::Quirks;
use std::collections::{HashMap, HashSet};
use std::time::Instant;
use zbus::Connection;

pub struct Peer {
    /// For reading: over the app's own socket if it has one, which halves the hops.
    pub line: Line,
    pub quirks: &'static Quirks,
    socket: Option<OwnSocket>,
    /// Further connections to that socket.
    pub operations: OperationLines,
    /// Its windows by path, each with whether it is crowded, once that is known.
    pub frames: HashMap<String, Option<bool>>,
    /// When its windows were last listed, one had the title of an `agent` terminal.
    pub shows_agent: bool,
    /// By path.
    pub lasting: HashMap<String, Lasting>,
    /// The paths of progress bars, whose events say nothing about an input.
    pub meters: HashSet<String>,
    pub scroll_bars: HashSet<String>,
    /// When a page of its was first read, if its toolkit fetches on demand.
    pub first_page_at: Option<Instant>,
    /// Some of its text had no place even after a wait, so that is not tried again.
    pub has_waited_for_places: bool,
}

#[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has such sockets"))]
struct OwnSocket {
    path: String,
    /// The app's process.
    pid: u32,
}

impl Peer {
    pub async fn connect(mut line: Line, pid: Option<u32>) -> Result<Self, Fault> {
        let mut batch = line.batch();
        // Asking for the socket is also what makes GTK 3 fill its cache.
        let socket = batch.call(ROOT, APPLICATION, "GetApplicationBusAddress", &());
        let toolkit = batch.property(ROOT, APPLICATION, "ToolkitName");
        // Chromium takes this question as the sign that its tree is wanted.
        batch.call(ROOT, ACCESSIBLE, "GetAttributes", &());
        let replies = batch.send().await?;

        // An address can also name a host or a program to run, and the app chose it.
        let socket = replies.get::<String>(socket).and_then(|address| {
            let path = address.strip_prefix("unix:path=")?.split(',').next()?.into();
            Some(OwnSocket { path, pid: pid? })
        });
        if let Some(direct) = dial(socket.as_ref()).await {
            line.connection = direct;
        }
        Ok(Self {
            quirks: Quirks::named(&replies.property::<String>(toolkit).unwrap_or_default()),
            socket: socket.filter(|_| !line.connection.is_bus()),
            line,
            operations: OperationLines::default(),
            frames: HashMap::new(),
            shows_agent: false,
            lasting: HashMap::new(),
            meters: HashSet::new(),
            scroll_bars: HashSet::new(),
            first_page_at: None,
            has_waited_for_places: false,
        })
    }

    /// Apps that go through the ATK bridge have one, and only they keep a complete cache.
    pub fn has_own_socket(&self) -> bool {
        self.socket.is_some()
    }

    pub fn object(&self, path: &str) -> String {
        [self.line.peer.as_str(), path].concat()
    }

    /// A line for one operation. It is the app's usual one only if the app has no socket.
    /// It is parked before use, so that a call that is stopped does not close it.
    pub async fn line_to_operate(&mut self) -> Line {
        let idle = self.operations.take_idle();
        let own = if idle.is_some() { idle } else { dial(self.socket.as_ref()).await };
        own.iter().for_each(|own| self.operations.park(own.clone()));
        let connection = own.unwrap_or_else(|| self.line.connection.clone());
        Line { connection, ..self.line.clone() }
    }
}

/// A confined app could name the socket of one of the person's apps.
#[cfg(unix)]
async fn dial(socket: Option<&OwnSocket>) -> Option<Connection> {
    let OwnSocket { path, pid } = socket?;
    let stream = tokio::net::UnixStream::connect(path).await.ok()?;
    stream.peer_cred().ok()?.pid().filter(|listener| listener.cast_unsigned() == *pid)?;
    super::bus::open(zbus::connection::Builder::unix_stream(stream.into_std().ok()?).p2p()).await
}

#[cfg(not(unix))]
async fn dial(_: Option<&OwnSocket>) -> Option<Connection> {
    None
}
