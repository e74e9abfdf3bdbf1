//! The desktop's switch for accessibility. While it is off, Qt's apps publish no trees.

use crate::apps::Apps;
use crate::bus::{self, Object, PROPERTIES};
use std::time::Duration;
use zbus::Variant;

const SERVICE: &str = "org.a11y.Bus";
const PATH: &str = "/org/a11y/bus";
const STATUS: &str = "org.a11y.Status";
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);

/// False if the desktop does not say. Asking starts no service.
pub fn is_off(apps: &Apps) -> bool {
    let is_enabled = ask(apps, async |bus| {
        let is_running = bus::names(&bus).await?.iter().any(|name| name == SERVICE);
        let status = Object::new(&bus, SERVICE, PATH, STATUS);
        Ok(if is_running { status.property::<bool>("IsEnabled").await } else { None })
    });
    matches!(is_enabled, Ok(Some(false)))
}

/// The desktop keeps the setting.
pub fn set(apps: &Apps, on: bool) -> Result<(), String> {
    ask(apps, async |bus| {
        let change = (STATUS, "IsEnabled", Variant::from(on));
        Object::new(&bus, SERVICE, PATH, PROPERTIES).call("Set", &change).await
    })
}

/// On a thread of its own, since the caller's may belong to a runtime.
fn ask<T: Send>(
    apps: &Apps,
    question: impl AsyncFnOnce(zbus::Connection) -> zbus::Result<T> + Send,
) -> Result<T, String> {
    let wait = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let answer = async { question(bus::session(apps).await?).await };
        let answer = runtime.block_on(async { tokio::time::timeout(TIME_TO_ANSWER, answer).await });
        answer.map_err(|_| zbus::Error::Failure("the session's bus does not answer".into()))?
    };
    let answer = std::thread::scope(|scope| scope.spawn(wait).join());
    answer.expect("a question does not panic").map_err(|error: zbus::Error| error.to_string())
}
