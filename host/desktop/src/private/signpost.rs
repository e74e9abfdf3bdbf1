//! Tells confined apps where the accessibility bus is, as `at-spi-bus-launcher` does for its own.
//!
//! Qt 5 publishes no tree if it gets that address from a variable.

use futures_util::StreamExt;
use zbus::message::Type;
use zbus::{Connection, Message, MessageStream, Variant};

/// It answers until the session bus closes, and does nothing else that an app asks for.
pub async fn put_up(session: Connection, address: &'static str) -> zbus::Result<()> {
    let mut calls = MessageStream::from(&session);
    session.request_name("org.a11y.Bus").await?;
    tokio::spawn(async move {
        while let Some(Ok(message)) = calls.next().await {
            if message.message_type() == Type::MethodCall {
                // The app may have gone.
                _ = answer(&session, &message, address).await;
            }
        }
    });
    Ok(())
}

async fn answer(session: &Connection, call: &Message, address: &str) -> zbus::Result<()> {
    let header = call.header();
    match header.member().map(|name| name.as_str()) {
        Some("GetAddress") => session.reply(&header, &address).await,
        Some("Get") => {
            let (_, property): (String, String) = call.body().deserialize()?;
            session.reply(&header, &Variant::from(property == "IsEnabled")).await
        }
        _ => session.reply_error(&header, "org.freedesktop.DBus.Error.UnknownMethod", &"").await,
    }
}
