//! Whether a screen saver or the login manager says that the screen is locked.

use crate::apps::Apps;
use crate::bus::{self, Object};
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use futures_util::future::join_all;
use std::time::Duration;

const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

const SCREEN_SAVERS: [&str; 5] = [
    "org.freedesktop.ScreenSaver",
    "org.gnome.ScreenSaver",
    "org.cinnamon.ScreenSaver",
    "org.mate.ScreenSaver",
    "org.xfce.ScreenSaver",
];

/// GNOME Shell's own name. `org.gnome.ScreenSaver` is a relay to it that may not be running.
const SCREEN_SHIELD: &str = "org.gnome.Shell.ScreenShield";

pub struct ScreenLock {
    apps: Apps,
    buses: Option<Buses>,
}

struct Buses {
    session: Option<zbus::Connection>,
    login: Option<Object>,
}

impl ScreenLock {
    pub fn new(apps: &Apps) -> Self {
        Self { apps: apps.clone(), buses: None }
    }

    /// A desktop with none of these services counts as unlocked. One that hangs is an error.
    pub fn is_locked(&mut self, ticket: &Ticket) -> Result<bool, CallError> {
        let asked =
            ticket.block_on(async { tokio::time::timeout(TIME_TO_ANSWER, self.ask()).await });
        asked?.map_err(|_| {
            ErrorCode::Timeout.because("the screen saver did not say whether it is on; try again")
        })
    }

    async fn ask(&mut self) -> bool {
        let buses = match &self.buses {
            Some(buses) => buses,
            None => self.buses.insert(Buses::connect(&self.apps).await),
        };
        let (saver, login) = tokio::join!(buses.saver_is_on(), buses.login_is_locked());
        saver == Some(true) || login == Some(true)
    }
}

impl Buses {
    async fn connect(apps: &Apps) -> Self {
        let login = async {
            // A private desktop has no such variable, and stays usable while the person's is locked.
            let kind = apps.variable("XDG_SESSION_TYPE")?;
            let (service, path) =
                ("org.freedesktop.login1", "/org/freedesktop/login1/session/auto");
            let bus = bus::system(apps).await.ok()?;
            let session = Object::new(&bus, service, path, "org.freedesktop.login1.Session");
            (session.property::<String>("Type").await? == kind).then_some(session)
        };
        Self { session: bus::session(apps).await.ok(), login: login.await }
    }

    async fn saver_is_on(&self) -> Option<bool> {
        let bus = self.session.as_ref()?;
        let names = bus::names(bus).await.ok()?;
        let savers = names.iter().filter_map(|name| match name.as_str() {
            SCREEN_SHIELD => Some(Object {
                service: name.clone(),
                ..Object::called(bus, "org.gnome.ScreenSaver")
            }),
            name => SCREEN_SAVERS.contains(&name).then(|| Object::called(bus, name)),
        });
        let answers = savers.map(|saver| async move { saver.call::<bool>("GetActive", &()).await });
        Some(join_all(answers).await.into_iter().flatten().any(|active| active))
    }

    async fn login_is_locked(&self) -> Option<bool> {
        self.login.as_ref()?.property("LockedHint").await
    }
}
