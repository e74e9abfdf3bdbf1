//! Reading windows over AT-SPI: each app's frames, and the rectangles that GNOME Shell draws.

use super::pairing::{Actor, Frame, Pairing};
use super::{titles, window_id};
use crate::apps::Apps;
use crate::atspi::bus::Bus;
use crate::atspi::wire::{ACCESSIBLE, COMPONENT, Line, ROOT, Reference};
use crate::display::quiet::is_running;
use crate::display::shows_agent;
use agent_core::backend::{Rect, Window, WindowKind};
use futures_util::future::join_all;
use std::collections::HashMap;
use std::time::Duration;

/// One app that hangs must not hold up every look at the desktop.
const TIME_FOR_AN_APP: Duration = Duration::from_secs(2);
const TIME_FOR_A_SILENT_APP: Duration = Duration::from_millis(100);

const ACTIVE: u32 = 1 << 1;
const SHOWING: u32 = 1 << 25;
const ROLE_DIALOG: u32 = 16;
const ROLE_FRAME: u32 = 23;
const ROLE_WINDOW: u32 = 69;

pub struct Scanner {
    apps: Apps,
    bus: Option<Bus>,
    shell: Option<Shell>,
    /// By bus name: an app's frames when it last answered, and whether that was the latest scan.
    known: HashMap<String, (Vec<Frame>, bool)>,
    pairing: Pairing,
}

struct Shell {
    line: Line,
    pid: u32,
    /// The parent of the window group, the panel and the shell's own dialogs.
    interface: String,
    window_group: String,
}

struct Object {
    path: String,
    name: String,
    role: u32,
    states: u32,
    extents: Rect,
    children: Vec<String>,
}

impl Scanner {
    pub fn new(apps: &Apps) -> Self {
        let (known, pairing) = Default::default();
        Self { apps: apps.clone(), bus: None, shell: None, known, pairing }
    }

    pub fn knows_the_shell(&self) -> bool {
        self.shell.is_some()
    }

    pub fn shell_is_busy(&self) -> bool {
        let threads =
            self.shell.iter().flat_map(|it| std::fs::read_dir(format!("/proc/{}/task", it.pid)));
        let mut ids =
            threads.flatten().flatten().filter_map(|it| it.file_name().to_str()?.parse().ok());
        ids.any(is_running)
    }

    /// Front to back. Empty on a desktop with no accessibility bus.
    pub async fn scan(&mut self) -> Vec<Window> {
        let apps = self.list().await.unwrap_or_default();
        let is_shell = |pid: u32| self.apps.identify(pid, &[]).is_called("gnome-shell");
        let (shells, apps): (Vec<_>, Vec<_>) =
            apps.into_iter().partition(|(_, pid)| is_shell(*pid));
        if self.shell.as_ref().map(|it| it.pid) != shells.first().map(|(_, pid)| *pid) {
            self.shell = join_all(shells.into_iter().map(Shell::find)).await.pop().flatten();
        }
        let answers = join_all(apps.iter().map(|(line, pid)| self.frames(line, *pid)));
        let actors = async { Some(self.shell.as_ref()?.actors().await.unwrap_or_default()) };
        let (answers, actors) = tokio::join!(answers, actors);
        let mut earlier = std::mem::take(&mut self.known);
        for ((line, _), answer) in apps.into_iter().zip(answers) {
            let answered = answer.is_some();
            let mut frames =
                answer.or_else(|| Some(earlier.remove(&line.peer)?.0)).unwrap_or_default();
            frames.iter_mut().for_each(|frame| frame.window.active &= answered);
            self.known.insert(line.peer, (frames, answered));
        }
        let mut frames = Vec::from_iter(self.known.values().flat_map(|(frames, _)| frames.clone()));
        frames.sort_by_key(|frame| frame.window.id);
        let mut windows = self.pairing.windows(frames, actors);
        titles::name_dialogs(&mut windows);
        windows
    }

    /// Whether the frame that was active in the latest scan says that it still is.
    pub async fn focus_is_unchanged(&self) -> bool {
        let Some((line, path)) = self.active() else { return false };
        let states = line.call::<Vec<u32>>(path, ACCESSIBLE, "GetState", &()).await;
        states
            .ok()
            .flatten()
            .is_some_and(|states| states.first().is_some_and(|it| it & ACTIVE != 0))
    }

    /// Returns once the active app's main loop has gone round a few times.
    pub async fn await_active_app(&self) {
        for _ in 0..4 {
            self.focus_is_unchanged().await;
        }
    }

    /// How many things the shell draws where the windows are. A popup counts before it shows.
    pub async fn count_actors(&self) -> Option<usize> {
        let Shell { line, window_group, .. } = self.shell.as_ref()?;
        let all = line.call::<Vec<Reference>>(window_group, ACCESSIBLE, "GetChildren", &()).await;
        Some(all.ok()??.len())
    }

    /// Whether the shell is asking something itself, as for a password. True if it does not say.
    pub async fn shell_shows_a_dialog(&self) -> bool {
        let Some(shell) = &self.shell else { return false };
        let layers = children(&shell.line, &shell.interface).await.unwrap_or_default();
        let showing = layers.iter().filter(|layer| layer.states & SHOWING != 0);
        let inside = Vec::from_iter(showing.flat_map(|layer| layer.children.clone()));
        let is_dialog = |it: &Object| it.role == ROLE_DIALOG && it.states & SHOWING != 0;
        layers.is_empty()
            || describe(&shell.line, &inside).await.is_none_or(|all| all.iter().any(is_dialog))
    }

    fn active(&self) -> Option<(Line, &str)> {
        self.known.iter().find_map(|(name, (frames, _))| {
            let frame = frames.iter().find(|frame| frame.window.active)?;
            Some((Line::to(&self.bus.as_ref()?.connection, name), frame.path.as_str()))
        })
    }

    async fn list(&mut self) -> Option<Vec<(Line, u32)>> {
        if self.bus.as_ref().is_none_or(|bus| bus.connection.is_closed()) {
            (self.bus, self.shell) = (Bus::connect(&self.apps).await.ok(), None);
        }
        let bus = self.bus.as_mut()?;
        bus.list_apps().await.ok()?;
        Some(bus.pids.iter().map(|(name, pid)| (Line::to(&bus.connection, name), *pid)).collect())
    }

    async fn frames(&self, line: &Line, pid: u32) -> Option<Vec<Frame>> {
        let was_silent = matches!(self.known.get(&line.peer), Some((_, false)));
        let patience = if was_silent { TIME_FOR_A_SILENT_APP } else { TIME_FOR_AN_APP };
        let line = &Line { patience, ..line.clone() };
        let mut frames = Vec::new();
        for frame in children(line, ROOT).await?.into_iter().filter(|it| it.states & SHOWING != 0) {
            let parts = describe(line, &frame.children).await?;
            let showing = parts.iter().filter(|part| part.states & SHOWING != 0);
            let class = titles::class_of(pid, &frame.name);
            // The process alone may have only started it, and the title alone may be another session's.
            let is_our_terminal = shows_agent(&frame.name) && self.apps.may_be_our_terminal(pid);
            let window = Window {
                id: window_id((&line.peer, &frame.path)),
                app: self.apps.identify(pid, class.as_deref().as_slice()),
                bounds: frame.extents,
                kind: match frame.role {
                    ROLE_FRAME => WindowKind::Normal,
                    ROLE_WINDOW => WindowKind::Popup,
                    _ => WindowKind::Dialog,
                },
                active: frame.states & ACTIVE != 0,
                hidden: false,
                protected: self.apps.is_protected(pid) || shows_agent(&frame.name),
                title: frame.name,
                ..Window::default()
            };
            let content = crate::screens::around(showing.map(|part| part.extents));
            frames.push(Frame { window, path: frame.path, content, is_our_terminal });
        }
        Some(frames)
    }
}

impl Shell {
    /// The stage comes first under the root, the interface on the stage, and the windows in that.
    async fn find((line, pid): (Line, u32)) -> Option<Self> {
        let first = async |path: &str| children(&line, path).await?.into_iter().next();
        let interface = first(&first(ROOT).await?.path).await?;
        let window_group = interface.children.into_iter().next()?;
        Some(Self { line, pid, interface: interface.path, window_group })
    }

    /// Front to back, without the wallpaper, which is at the back.
    async fn actors(&self) -> Option<Vec<Actor>> {
        let all = children(&self.line, &self.window_group).await?;
        let drawn = all.into_iter().skip(1).rev().filter(|it| it.extents.width > 0);
        let actor = |it: Object| Actor {
            path: it.path,
            area: it.extents,
            showing: it.states & SHOWING != 0,
        };
        Some(drawn.map(actor).collect())
    }
}

async fn children(line: &Line, path: &str) -> Option<Vec<Object>> {
    let children: Vec<Reference> = line.call(path, ACCESSIBLE, "GetChildren", &()).await.ok()??;
    describe(line, &paths(children)).await
}

fn paths(references: Vec<Reference>) -> Vec<String> {
    references.into_iter().map(|(_, path)| path.to_string()).collect()
}

/// Leaves out objects that have gone. None if the app does not answer.
async fn describe(line: &Line, all: &[String]) -> Option<Vec<Object>> {
    let mut batch = line.batch();
    let mut ask = |path: &str| {
        let [role, states, children] =
            ["GetRole", "GetState", "GetChildren"].map(|it| batch.call(path, ACCESSIBLE, it, &()));
        let extents = batch.call(path, COMPONENT, "GetExtents", &0u32);
        (role, states, children, extents, batch.property(path, ACCESSIBLE, "Name"))
    };
    let slots = Vec::from_iter(all.iter().map(|path| (path, ask(path))));
    let replies = batch.send().await.ok()?;
    let objects =
        slots.into_iter().filter_map(|(path, (role, states, children, extents, name))| {
            let (x, y, width, height): (i32, i32, i32, i32) = replies.get(extents)?;
            Some(Object {
                path: path.clone(),
                name: replies.property(name).unwrap_or_default(),
                role: replies.get(role)?,
                states: *replies.get::<Vec<u32>>(states)?.first()?,
                extents: Rect { x, y, width: width.max(0) as u32, height: height.max(0) as u32 },
                children: paths(replies.get(children)?),
            })
        });
    Some(objects.collect())
}
