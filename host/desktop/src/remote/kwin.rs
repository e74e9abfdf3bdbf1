//! Plasma's windows, through KWin's scripting interface, which needs no accessibility.

use super::{Seat, window_id};
use crate::apps::Apps;
use crate::bus::{self, Object};
use crate::display::{Arrangement, Event, Result, gone, lost, shows_agent};
use agent_core::ErrorCode;
use agent_core::backend::{Point, Rect, Window, WindowKind};
use agent_ticket::Ticket;
use serde::Deserialize;
use serde_json::json;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use zbus::{Connection, MessageStream};

const SERVICE: &str = "org.kde.KWin";
const SCRIPT: &str = include_str!("kwin.js");
/// Effects that take all input, while KWin still lists the windows as they were.
const OVERVIEWS: [&str; 4] = ["overview", "windowview", "tileseditor", "cube"];
const TIME_TO_ARRIVE: Duration = Duration::from_secs(5);
const POINTER_POLL: Duration = Duration::from_millis(10);

/// Numbers them, so that a late answer to an old one is ignored.
static QUESTIONS: AtomicU64 = AtomicU64::new(0);

pub struct KWin {
    bus: Connection,
    apps: Apps,
    latest: Scene,
}

/// Left, top, width and height, which are fractions at some scales.
type Area = [f64; 4];

#[derive(Default, Deserialize)]
struct Scene {
    /// Back to front.
    windows: Vec<Listed>,
    /// The primary one first.
    screens: Vec<Area>,
    pointer: [f64; 2],
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    title: String,
    pid: u32,
    classes: Vec<String>,
    client: Area,
    frame: Area,
    active: bool,
    hidden: bool,
    popup: bool,
    dialog: bool,
    normal: bool,
}

impl KWin {
    /// None under any other compositor.
    pub fn find(bus: &Connection, apps: &Apps, ticket: &Ticket) -> Result<Option<Self>> {
        let names = ticket.block_on(bus::names(bus))?.map_err(lost)?;
        let kwin = || Self { bus: bus.clone(), apps: apps.clone(), latest: Scene::default() };
        Ok(names.iter().any(|name| name == SERVICE).then(kwin))
    }

    /// Front to back, each followed by its title bar and borders.
    pub fn windows(&mut self, ticket: &Ticket) -> Result<Vec<Window>> {
        self.ask(json!({}), ticket)?;
        Ok(self.latest_windows())
    }

    fn latest_windows(&self) -> Vec<Window> {
        let mut windows = Vec::new();
        for listed in self.latest.windows.iter().rev() {
            let (window, frame) = (listed.window(&self.apps), rect(listed.frame));
            let decoration = (frame != window.bounds && !window.hidden).then(|| Window {
                id: window.id + 1,
                bounds: frame,
                kind: WindowKind::Popup,
                active: false,
                ..window.clone()
            });
            windows.extend([window].into_iter().chain(decoration));
        }
        windows
    }

    pub fn screens(&mut self, ticket: &Ticket) -> Result<Vec<Rect>> {
        self.ask(json!({}), ticket)?;
        Ok(self.latest.screens.iter().copied().map(rect).collect())
    }

    /// KDE's portal may take a point of any screen for one of the first. So among several the
    /// pointer goes from where KWin has it, and again if the edge of a screen has held it up.
    /// Gives the windows as they are once it has arrived.
    pub(super) fn move_pointer(
        &mut self,
        point: Point,
        seat: &mut dyn Seat,
        ticket: &Ticket,
    ) -> Result<Vec<Window>> {
        let (start, goes_by_steps) = (Instant::now(), self.latest.screens.len() != 1);
        if !goes_by_steps {
            seat.emit(&Event::Move(point), ticket)?;
        }
        let mut tried = None;
        while let Some(way) = self.way_to(point, ticket)? {
            if start.elapsed() > TIME_TO_ARRIVE {
                return Err(ErrorCode::StaleState.because(
                    "the pointer did not arrive at that point, so no button was pressed; use elements",
                ));
            }
            // Until it has moved, the last step may still be on its way.
            if goes_by_steps && tried.replace(way) != Some(way) {
                seat.nudge(way, ticket)?;
            }
            ticket.sleep(POINTER_POLL)?;
        }
        Ok(self.latest_windows())
    }

    /// From the pointer. None if that is there.
    fn way_to(&mut self, point: Point, ticket: &Ticket) -> Result<Option<[f64; 2]>> {
        self.ask(json!({}), ticket)?;
        let [x, y] = self.latest.pointer;
        let way = [f64::from(point.x) - x, f64::from(point.y) - y];
        Ok(way.iter().any(|it| it.abs() > 1.0).then_some(way))
    }

    pub fn activate(&mut self, id: u64, ticket: &Ticket) -> Result<()> {
        self.order(id, "activate", ticket)
    }

    pub fn arrange(&mut self, id: u64, how: Arrangement, ticket: &Ticket) -> Result<()> {
        let deed = match how {
            Arrangement::Close => "close",
            Arrangement::Maximize => "maximize",
            Arrangement::Minimize => "minimize",
            Arrangement::Restore => "restore",
        };
        self.order(id, deed, ticket)
    }

    /// Without it KWin shows its screen to nobody.
    pub async fn lacks_opengl(&self) -> bool {
        let compositor = Object::new(&self.bus, SERVICE, "/Compositor", "org.kde.kwin.Compositing");
        compositor
            .property::<String>("compositingType")
            .await
            .is_some_and(|it| !it.starts_with("gl"))
    }

    /// The lock screen takes the keys, while a window may still count as active.
    pub async fn is_locked(&self) -> bool {
        let saver = Object::called(&self.bus, "org.freedesktop.ScreenSaver");
        Object { service: SERVICE.into(), ..saver }.call("GetActive", &()).await.unwrap_or(false)
    }

    async fn shows_an_overview(&self) -> bool {
        let effects = Object::new(&self.bus, SERVICE, "/Effects", "org.kde.kwin.Effects");
        let active: Vec<String> = effects.property("activeEffects").await.unwrap_or_default();
        active.iter().any(|effect| OVERVIEWS.contains(&effect.as_str()))
    }

    fn order(&mut self, id: u64, deed: &str, ticket: &Ticket) -> Result<()> {
        let window = self.latest.windows.iter().find(|it| it.number() == id).ok_or_else(gone)?;
        self.ask(json!({"window": window.id, "deed": deed}), ticket)
    }

    fn ask(&mut self, order: serde_json::Value, ticket: &Ticket) -> Result<()> {
        let number = QUESTIONS.fetch_add(1, Relaxed);
        let caller = json!(self.bus.unique_name().map(|name| name.as_str()));
        let folder = self.apps.variable("XDG_RUNTIME_DIR").unwrap_or_default();
        let mut file = tempfile::Builder::new().suffix(".js").tempfile_in(folder).map_err(lost)?;
        write!(file, "{SCRIPT}answer({caller}, {number}, {order});").map_err(lost)?;
        let path = file.path().to_string_lossy();
        let scripting = Object::new(&self.bus, SERVICE, "/Scripting", "org.kde.kwin.Scripting");
        let scene = super::finish(ticket, self.run(&scripting, &path, number));
        super::finish(ticket, scripting.call::<bool>("unloadScript", &&*path))?;
        self.latest = serde_json::from_str(&scene?).map_err(lost)?;
        if ticket.block_on(self.shows_an_overview())? {
            self.latest.windows.iter_mut().for_each(|it| (it.active, it.hidden) = (false, true));
        }
        Ok(())
    }

    async fn run(&self, scripting: &Object, script: &str, number: u64) -> zbus::Result<String> {
        let daemon = Object::called(&self.bus, "org.freedesktop.DBus");
        let kwin: String = daemon.call("GetNameOwner", &SERVICE).await?;
        let mut messages = MessageStream::from(&self.bus);
        scripting.call::<i32>("loadScript", &(script, script)).await?;
        // KWin can give two scripts one number, so this does not run it by that.
        scripting.call::<()>("start", &()).await?;
        loop {
            let message = bus::next(&mut messages).await?;
            let header = message.header();
            if header.sender().is_some_and(|it| it.as_str() == kwin)
                && header.path().is_some_and(|it| it.as_str() == format!("/answer/{number}"))
            {
                self.bus.reply(&header, &()).await?;
                return message.body().deserialize();
            }
        }
    }
}

impl Listed {
    /// Even, so that the next is free for its decoration.
    fn number(&self) -> u64 {
        window_id(&self.id) & !1
    }

    fn window(&self, apps: &Apps) -> Window {
        let classes = Vec::from_iter(self.classes.iter().map(String::as_str));
        Window {
            id: self.number(),
            app: apps.identify(self.pid, if self.popup { &[] } else { &classes }),
            title: self.title.clone(),
            bounds: rect(self.client),
            kind: match self {
                Self { popup: true, .. } => WindowKind::Popup,
                Self { dialog: true, .. } => WindowKind::Dialog,
                Self { normal: true, .. } => WindowKind::Normal,
                _ => WindowKind::Shell,
            },
            active: self.active,
            hidden: self.hidden,
            protected: shows_agent(&self.title) || apps.is_protected(self.pid),
            ..Window::default()
        }
    }
}

fn rect(area: Area) -> Rect {
    let [x, y, width, height] = area.map(f64::round);
    Rect { x: x as i32, y: y as i32, width: width as u32, height: height as u32 }
}
