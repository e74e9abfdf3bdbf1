//! Calls on a desktop's D-Bus buses.

use crate::apps::Apps;
use futures_util::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::{Connection, DynamicType, MatchRule, Message, MessageStream, OwnedVariant, Type};

pub const PROPERTIES: &str = "org.freedesktop.DBus.Properties";

pub async fn session(apps: &Apps) -> zbus::Result<Connection> {
    connect(&session_address(apps).unwrap_or_default()).await
}

pub fn session_address(apps: &Apps) -> Option<String> {
    let in_runtime_folder = || Some(format!("unix:path={}/bus", apps.variable("XDG_RUNTIME_DIR")?));
    apps.variable("DBUS_SESSION_BUS_ADDRESS").map(str::to_owned).or_else(in_runtime_folder)
}

pub async fn system(apps: &Apps) -> zbus::Result<Connection> {
    let usual = "unix:path=/var/run/dbus/system_bus_socket";
    connect(apps.variable("DBUS_SYSTEM_BUS_ADDRESS").unwrap_or(usual)).await
}

pub async fn connect(address: &str) -> zbus::Result<Connection> {
    zbus::connection::Builder::address(address).build().await
}

/// One interface of one remote object.
#[derive(Clone)]
pub struct Object {
    pub bus: Connection,
    pub service: String,
    pub path: String,
    pub interface: String,
}

impl Object {
    pub fn new(bus: &Connection, service: &str, path: &str, interface: &str) -> Self {
        let (service, path, interface) = (service.into(), path.into(), interface.into());
        Self { bus: bus.clone(), service, path, interface }
    }

    /// The object whose path and interface are spelled as its service's name is.
    pub fn called(bus: &Connection, name: &str) -> Self {
        Self::new(bus, name, &format!("/{}", name.replace('.', "/")), name)
    }

    pub async fn call<R: DeserializeOwned + Type>(
        &self,
        method: &str,
        arguments: &(impl Serialize + DynamicType),
    ) -> zbus::Result<R> {
        let (service, interface) = (Some(&*self.service), Some(&*self.interface));
        let reply =
            self.bus.call_method(service, &*self.path, interface, method, arguments).await?;
        reply.body().deserialize()
    }

    /// Its signals from now on.
    pub async fn signals(&self) -> zbus::Result<MessageStream> {
        let rule = MatchRule::builder().msg_type(zbus::message::Type::Signal);
        let rule = rule.path(&*self.path).interface(&*self.interface).build()?;
        MessageStream::for_match_rule(rule, &self.bus, None).await
    }

    pub async fn property<T: TryFrom<OwnedVariant>>(&self, name: &str) -> Option<T> {
        let properties = Self { interface: PROPERTIES.into(), ..self.clone() };
        let value: OwnedVariant = properties.call("Get", &(&self.interface, name)).await.ok()?;
        value.try_into().ok()
    }
}

pub async fn next(signals: &mut MessageStream) -> zbus::Result<Message> {
    signals.next().await.unwrap_or_else(|| Err(zbus::Error::Failure("the bus closed".into())))
}

/// The names that have an owner now. Asking starts no service.
pub async fn names(bus: &Connection) -> zbus::Result<Vec<String>> {
    Object::called(bus, "org.freedesktop.DBus").call("ListNames", &()).await
}
