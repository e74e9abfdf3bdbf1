//! Pipelined D-Bus calls. One round trip costs as much as dozens of calls, so they go in batches.

use agent_core::{CallError, ErrorCode};
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::time::Duration;
use tokio::time::timeout;
use zbus::message::Type;
use zbus::{Connection, DynamicType, Message, MessageStream, OwnedObjectPath, OwnedVariant};

pub const ROOT: &str = "/org/a11y/atspi/accessible/root";

pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const ACTION: &str = "org.a11y.atspi.Action";
pub const APPLICATION: &str = "org.a11y.atspi.Application";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TABLE: &str = "org.a11y.atspi.Table";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";

/// How long a peer may go without answering anything.
pub const PATIENCE: Duration = Duration::from_secs(4);

/// An object as the bus names it.
pub type Reference = (String, OwnedObjectPath);

/// The way to one peer.
#[derive(Clone)]
pub struct Line {
    pub connection: Connection,
    pub peer: String,
    pub patience: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Silent,
    Gone,
}

pub struct Batch<'a> {
    line: &'a Line,
    calls: Vec<Message>,
}

/// Where a call's reply will be. None for a call that was not made.
pub type Slot = Option<usize>;

/// A reply is None if it was an error.
pub struct Replies(Vec<Option<Message>>);

impl Line {
    pub fn to(connection: &Connection, peer: &str) -> Self {
        Self { connection: connection.clone(), peer: peer.into(), patience: PATIENCE }
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { line: self, calls: Vec::new() }
    }

    pub async fn call<T: DeserializeOwned + zbus::Type>(
        &self,
        path: &str,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Result<Option<T>, Fault> {
        let mut batch = self.batch();
        let slot = batch.call(path, interface, method, body);
        Ok(batch.send().await?.get(slot))
    }

    /// Returns once the app's main loop has got round to it.
    pub async fn ping(&self) -> Result<(), Fault> {
        self.call::<u32>(ROOT, ACCESSIBLE, "GetRole", &()).await?.map(drop).ok_or(Fault::Gone)
    }
}

impl Batch<'_> {
    pub fn call(
        &mut self,
        path: &str,
        interface: &str,
        method: &str,
        body: &(impl Serialize + DynamicType),
    ) -> Slot {
        let mut call = Message::method_call(path, method).interface(interface);
        if self.line.connection.is_bus() {
            call = call.destination(self.line.peer.as_str());
        }
        self.calls.push(call.build(body).ok()?);
        Some(self.calls.len() - 1)
    }

    pub fn property(&mut self, path: &str, interface: &str, name: &str) -> Slot {
        self.call(path, PROPERTIES, "Get", &(interface, name))
    }

    pub async fn send(self) -> Result<Replies, Fault> {
        let Self { line: Line { connection, patience, .. }, calls } = self;
        if calls.is_empty() {
            return Ok(Replies(Vec::new()));
        }
        let mut replies = vec![None; calls.len()];
        let serials = calls.iter().map(|call| call.primary_header().serial_num());
        let mut awaited: HashMap<_, usize> = serials.zip(0..).collect();
        let mut incoming = MessageStream::from(connection);
        let write = async { connection.send_all(&calls).await.map_err(|_| Fault::Gone) };
        let read = async {
            while !awaited.is_empty() {
                // Signals and late replies to earlier calls are no sign of progress.
                let next = async {
                    while let Some(Ok(message)) = incoming.next().await {
                        let serial = message.header().reply_serial();
                        if let Some(slot) = serial.and_then(|serial| awaited.remove(&serial)) {
                            return Ok((slot, message));
                        }
                    }
                    Err(Fault::Gone)
                };
                let (slot, reply) = timeout(*patience, next).await.map_err(|_| Fault::Silent)??;
                if reply.message_type() == Type::MethodReturn {
                    replies[slot] = Some(reply);
                } else if has_left_the_bus(&reply) {
                    return Err(Fault::Gone);
                }
            }
            Ok(())
        };
        tokio::try_join!(write, read)?;
        Ok(Replies(replies))
    }
}

fn has_left_the_bus(error: &Message) -> bool {
    let header = error.header();
    let name = header.error_name().map(|name| name.as_str()).unwrap_or_default();
    name.ends_with(".ServiceUnknown") || name.ends_with(".NoReply")
}

impl Replies {
    pub fn message(&self, slot: Slot) -> Option<&Message> {
        self.0[slot?].as_ref()
    }

    pub fn get<T: DeserializeOwned + zbus::Type>(&self, slot: Slot) -> Option<T> {
        self.message(slot)?.body().deserialize().ok()
    }

    pub fn property<T: TryFrom<OwnedVariant>>(&self, slot: Slot) -> Option<T> {
        self.get::<OwnedVariant>(slot)?.try_into().ok()
    }
}

impl From<Fault> for CallError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Silent => ErrorCode::Timeout.because(
                "the app is not answering; wait and observe again, or look at it with show=image",
            ),
            Fault::Gone => ErrorCode::ElementUnavailable
                .because("the element is gone, or its app has closed; observe again"),
        }
    }
}
