//! The monitors and windows. Requests go out in batches, so a read takes a few round trips.

use super::link::{Link, Outcome, unless_gone, words};
use crate::apps::Apps;
use crate::display::shows_agent;
use agent_core::backend::{App, Desktop, Monitor, Point, Rect, Window, WindowKind};
use x11rb::NONE;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, GrabMode, GrabStatus, InputFocus, MapState, WindowClass,
};

#[derive(Clone, Default)]
pub struct Scene {
    pub screen: Rect,
    /// Front to back.
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub struct Entry {
    pub window: Window,
    /// The child of the root that holds it: the window manager's frame, or the window itself.
    pub top: u32,
    /// The inside of `top`.
    pub frame: Rect,
    /// The width of the X border around `frame`.
    pub border: u16,
    /// The window manager draws something around it. A shadow of the window's own does not count.
    is_decorated: bool,
    /// The window that it says it is a dialog of.
    parent: Option<u32>,
}

struct Top {
    id: u32,
    frame: Rect,
    border: u16,
    showing: bool,
}

impl Scene {
    pub fn read(link: &Link, apps: &Apps) -> Outcome<Self> {
        let size = link.get_geometry(link.root)?;
        let manager = link.property(link.root, link.atoms._NET_SUPPORTING_WM_CHECK)?;
        let clients = link.property(link.root, link.atoms._NET_CLIENT_LIST)?;
        let focus = link.get_input_focus()?;
        let tops = tops(link)?;
        let (size, has_manager, clients) =
            (size.reply()?, !manager()?.is_empty(), words(&clients()?));
        let screen = Rect { x: 0, y: 0, width: size.width.into(), height: size.height.into() };
        let focus = focus.reply()?.focus;
        let mut frames = ancestors(link, &[&clients[..], &[focus]].concat())?;
        let focused = match frames.pop().flatten() {
            None if follows_pointer(link, focus) => focused_top(link, focus)?,
            top => top,
        };
        let framed: Vec<_> = frames.into_iter().zip(clients).collect();
        let mut asked = Vec::new();
        for top in &tops {
            let inside = framed.iter().filter(|(frame, _)| *frame == Some(top.id));
            let mut clients: Vec<u32> = inside.map(|(_, client)| *client).collect();
            let visible = top.showing && top.frame.intersection(&screen).is_some();
            if clients.is_empty() && visible {
                clients.push(top.id);
            }
            for client in clients {
                // A frame that its window manager has not listed yet still hides what is behind it.
                let unlisted = has_manager && !framed.contains(&(Some(top.id), client));
                asked.push(describe(link, apps, top, client, unlisted)?);
            }
        }
        let entries = asked.into_iter().filter_map(|entry| entry().transpose());
        let mut scene = Self { screen, entries: entries.collect::<Outcome<_>>()? };
        let focus = focused.and_then(|top| scene.in_top(top)).map(|entry| entry.window.id);
        scene.entries.iter_mut().for_each(|it| it.window.active = Some(it.window.id) == focus);
        for at in 0..scene.entries.len() {
            let Some(app) = scene.app_behind(&scene.entries[at]) else { continue };
            let window = &mut scene.entries[at].window;
            // A suite's dialogs have the class of none of its apps.
            if app.pid == window.app.pid {
                window.app = app;
            } else if window.kind == WindowKind::Dialog {
                window.shown_for = Some(app.into());
            }
        }
        Ok(scene)
    }

    /// The app at the end of a window's line of parents, if it has any.
    fn app_behind(&self, dialog: &Entry) -> Option<App> {
        let parent = |entry: &&Entry| self.find(entry.parent?.into());
        // Windows can name each other in a circle.
        let line = std::iter::successors(Some(dialog), parent).take(self.entries.len());
        line.skip(1).last().map(|entry| entry.window.app.clone()).filter(|app| app.pid != 0)
    }

    pub fn desktop(&self, link: &Link) -> Outcome<Desktop> {
        let monitors = self.monitors(link)?;
        // Plain X screen lockers announce nothing: they cover a monitor and take the keyboard.
        let is_cover = |entry: &Entry| {
            let covers = |it: &Monitor| entry.frame.intersection(&it.bounds) == Some(it.bounds);
            entry.window.kind == WindowKind::Popup && monitors.iter().any(covers)
        };
        let locked = self.showing().any(is_cover) && keyboard_is_grabbed(link)?;
        let parts = |entry: &Entry| [entry.window.clone()].into_iter().chain(entry.decoration());
        let windows = self.entries.iter().flat_map(parts).collect();
        Ok(Desktop { monitors, windows, locked })
    }

    pub fn showing(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.window.hidden)
    }

    pub fn find(&self, id: u64) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.window.id == id)
    }

    pub fn in_top(&self, top: u32) -> Option<&Entry> {
        self.showing().find(|entry| entry.top == top)
    }

    /// Whether all that its app shows with it would be seen to be drawn.
    pub fn is_in_plain_view(&self, entry: &Entry) -> bool {
        let bounds = entry.window.bounds;
        let mut in_front = self.showing().take_while(|other| other.top != entry.top);
        !entry.window.hidden
            && bounds.intersection(&self.screen) == Some(bounds)
            && !in_front.any(|other| {
                other.window.app == entry.window.app
                    || other.outline().intersection(&bounds).is_some()
            })
    }

    fn monitors(&self, link: &Link) -> Outcome<Vec<Monitor>> {
        let listed = link.randr_get_monitors(link.root, true).ok().map(|asked| asked.reply());
        let listed = listed.map(unless_gone).transpose()?.flatten();
        let mut all: Vec<_> = (listed.iter().flat_map(|reply| &reply.monitors))
            .map(|monitor| rect(monitor.x, monitor.y, monitor.width, monitor.height))
            .collect();
        if all.is_empty() {
            all.push(self.screen);
        }
        // X counts in pixels whatever size apps draw at.
        Ok(all.into_iter().map(|bounds| Monitor { bounds, scale: 1.0 }).collect())
    }
}

impl Entry {
    /// The window manager's title bar and borders. Like a menu, they take a point where they are.
    fn decoration(&self) -> Option<Window> {
        let (id, bounds) = (self.top.into(), self.outline());
        (self.is_decorated && !self.window.hidden).then(|| Window {
            id,
            bounds,
            kind: WindowKind::Popup,
            active: false,
            ..self.window.clone()
        })
    }

    /// Everything that it hides.
    pub fn outline(&self) -> Rect {
        let Rect { x, y, width, height } = self.frame;
        let (border, both) = (i32::from(self.border), 2 * u32::from(self.border));
        Rect { x: x - border, y: y - border, width: width + both, height: height + both }
    }
}

pub fn rect(x: i16, y: i16, width: u16, height: u16) -> Rect {
    Rect { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
}

/// The child of the root that takes pointer events at a point.
pub fn top_at(link: &Link, point: Point) -> Outcome<Option<u32>> {
    let (x, y) = (point.x as i16, point.y as i16);
    let child = link.translate_coordinates(link.root, link.root, x, y)?.reply()?.child;
    Ok((child != NONE).then_some(child))
}

/// The child of the root that keys go to, given the server's focus window.
pub fn focused_top(link: &Link, focus: u32) -> Outcome<Option<u32>> {
    if follows_pointer(link, focus) {
        return Ok(Some(link.query_pointer(link.root)?.reply()?.child).filter(|top| *top != NONE));
    }
    Ok(ancestors(link, &[focus])?[0])
}

pub fn follows_pointer(link: &Link, focus: u32) -> bool {
    focus == link.root || focus == u32::from(InputFocus::POINTER_ROOT)
}

/// Our window is not showing, so this grab always fails. How it fails is the answer.
pub fn keyboard_is_grabbed(link: &Link) -> Outcome<bool> {
    let mode = GrabMode::ASYNC;
    let grab = link.grab_keyboard(false, link.own, x11rb::CURRENT_TIME, mode, mode)?;
    Ok(grab.reply()?.status == GrabStatus::ALREADY_GRABBED)
}

/// The process that made a window, as the server knows it, or 0. A window's own claim could lie.
pub fn owner(link: &Link, window: u32) -> impl FnOnce() -> Outcome<u32> {
    let spec = ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID };
    let asked = link.res_query_client_ids(&[spec]).ok();
    || {
        let reply = asked.map(|asked| unless_gone(asked.reply())).transpose()?.flatten();
        Ok(reply.and_then(|reply| reply.ids.first()?.value.first().copied()).unwrap_or(0))
    }
}

/// The root's children that can be seen when they are mapped, front to back.
fn tops(link: &Link) -> Outcome<Vec<Top>> {
    let mut asked = Vec::new();
    for id in link.query_tree(link.root)?.reply()?.children.into_iter().rev() {
        asked.push((id, link.get_window_attributes(id)?, link.get_geometry(id)?));
    }
    let mut tops = Vec::new();
    for (id, attributes, place) in asked {
        let both = unless_gone(attributes.reply())?.zip(unless_gone(place.reply())?);
        let Some((attributes, place)) = both else { continue };
        let (border, inset) = (place.border_width, place.border_width as i16);
        let (x, y) = (place.x.saturating_add(inset), place.y.saturating_add(inset));
        if attributes.class == WindowClass::INPUT_OUTPUT && (place.width, place.height) != (1, 1) {
            tops.push(Top {
                id,
                frame: rect(x, y, place.width, place.height),
                border,
                showing: attributes.map_state == MapState::VIEWABLE,
            });
        }
    }
    Ok(tops)
}

/// For each window, the child of the root that holds it.
fn ancestors(link: &Link, windows: &[u32]) -> Outcome<Vec<Option<u32>>> {
    let mut found = vec![None; windows.len()];
    let mut climbing: Vec<_> = windows.iter().copied().enumerate().collect();
    while !climbing.is_empty() {
        let asked: Vec<_> = climbing.iter().map(|(_, window)| link.query_tree(*window)).collect();
        let mut higher = Vec::new();
        for ((index, window), asked) in climbing.into_iter().zip(asked) {
            match unless_gone(asked?.reply())?.map(|tree| tree.parent) {
                Some(parent) if parent == link.root => found[index] = Some(window),
                Some(parent) => higher.push((index, parent)),
                None => {}
            }
        }
        climbing = higher;
    }
    Ok(found)
}

fn describe(
    link: &Link,
    apps: &Apps,
    top: &Top,
    id: u32,
    unlisted: bool,
) -> Outcome<impl FnOnce() -> Outcome<Option<Entry>>> {
    let atoms = &link.atoms;
    let attributes = link.get_window_attributes(id)?;
    let size = link.get_geometry(id)?;
    let origin = link.translate_coordinates(id, link.root, 0, 0)?;
    let title = link.property(id, atoms._NET_WM_NAME)?;
    let latin_title = link.property(id, AtomEnum::WM_NAME)?;
    let classes = link.property(id, AtomEnum::WM_CLASS)?;
    let types = link.property(id, atoms._NET_WM_WINDOW_TYPE)?;
    let parent = link.property(id, AtomEnum::WM_TRANSIENT_FOR)?;
    let shadow = link.property(id, atoms._GTK_FRAME_EXTENTS)?;
    let pid = owner(link, id);
    Ok(move || {
        let place = unless_gone(origin.reply())?.zip(unless_gone(size.reply())?);
        let Some(((origin, size), attributes)) = place.zip(unless_gone(attributes.reply())?) else {
            return Ok(None);
        };
        let title = match title()? {
            title if title.is_empty() => latin_title()?.into_iter().map(char::from).collect(),
            title => String::from_utf8_lossy(&title).into_owned(),
        };
        let classes = String::from_utf8_lossy(&classes()?).into_owned();
        let (pid, types) = (pid()?, words(&types()?));
        let parent = words(&parent()?).first().copied();
        let is = |kind| types.contains(&kind);
        let kind = if attributes.override_redirect || unlisted {
            WindowKind::Popup
        } else if is(atoms._NET_WM_WINDOW_TYPE_DOCK) || is(atoms._NET_WM_WINDOW_TYPE_DESKTOP) {
            WindowKind::Shell
        } else if is(atoms._NET_WM_WINDOW_TYPE_DIALOG) || parent.is_some() {
            WindowKind::Dialog
        } else {
            WindowKind::Normal
        };
        let whole = rect(origin.dst_x, origin.dst_y, size.width, size.height);
        let is_our_terminal = apps.variable("WINDOWID") == Some(&id.to_string());
        let window = Window {
            id: id.into(),
            app: apps.identify(pid, &classes.split_terminator('\0').collect::<Vec<_>>()),
            bounds: without_shadow(whole, &words(&shadow()?)).unwrap_or(whole),
            kind,
            active: false,
            hidden: attributes.map_state != MapState::VIEWABLE,
            protected: is_our_terminal || shows_agent(&title) || apps.is_protected(pid),
            title,
            shown_for: None,
            url: None,
        };
        let is_decorated = top.id != id && top.frame != whole;
        let (frame, border) = (top.frame, top.border);
        Ok(Some(Entry { window, top: top.id, frame, border, is_decorated, parent }))
    })
}

fn without_shadow(whole: Rect, shadow: &[u32]) -> Option<Rect> {
    let &[left, right, top, bottom] = shadow else { return None };
    let width = whole.width.checked_sub(left)?.checked_sub(right)?;
    let height = whole.height.checked_sub(top)?.checked_sub(bottom)?;
    Rect { x: whole.x + left as i32, y: whole.y + top as i32, width, height }.intersection(&whole)
}
