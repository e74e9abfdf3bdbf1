//! Windows, capture and input on an X server.

pub(crate) mod authority;
mod backing;
mod capture;
mod clicks;
mod clipboard;
pub(crate) mod console;
mod keyboard;
mod link;
mod manager;
mod ping;
pub(crate) mod root;
mod scene;
mod stillness;
mod watch;

use crate::apps::Apps;
use crate::clipboard::{Loan, TIME_TO_HAND_OVER, Taken};
use crate::display::{Arrangement, Event, Layout, Result, Selection, Server, Sight, Stroke, quiet};
use crate::region::within;
use agent_core::ErrorCode;
use agent_core::backend::{Button, Desktop, Key, Point, Rect, Settle, Window};
use agent_image::Pixels;
use agent_ticket::Ticket;
use capture::Camera;
use clipboard::Clipboard;
use keyboard::{Keyboard, fake};
use link::{Failure, Link, Outcome};
use scene::{Entry, Scene};
use std::time::Duration;
use stillness::Stillness;
use watch::Watch;
use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{self, ConnectionExt};
use x11rb::protocol::{composite, damage, xfixes, xkb, xtest};

const TIME_TO_READ_KEYS_AFTER_A_STOP: Duration = Duration::from_secs(1);

struct X11 {
    link: Link,
    apps: Apps,
    ticket: Ticket,
    /// As of the latest read.
    scene: Scene,
    /// The server's focus window when it was last asked, and the child of the root that holds it.
    focus: Option<(u32, Option<u32>)>,
    /// As of the latest press, so that its release follows with no round trip for a kill to fall in.
    button_map: Vec<u8>,
    camera: Camera,
    keyboard: Keyboard,
    watch: Option<Watch>,
    stillness: Option<Stillness>,
    loan: Loan,
    /// It may pass input on to the compositor, whose other windows it does not list.
    is_xwayland: bool,
}

pub fn open(apps: &Apps, ticket: &Ticket) -> Result<Box<dyn Server>> {
    Ok(Box::new(X11::connect(apps, ticket)?))
}

/// The names of the server's extensions.
pub fn extensions(apps: &Apps, ticket: &Ticket) -> Result<Vec<String>> {
    Ok(list_extensions(&Link::connect(apps, ticket)?)?)
}

/// The windows, on a connection that lasts no longer.
pub(crate) fn windows(apps: &Apps, ticket: &Ticket) -> Result<Vec<Window>> {
    let scene = Scene::read(&Link::connect(apps, ticket)?, apps)?;
    Ok(scene.entries.into_iter().map(|entry| entry.window).collect())
}

fn list_extensions(link: &Link) -> Outcome<Vec<String>> {
    let names = link.list_extensions()?.reply()?.names;
    Ok(names.iter().map(|name| String::from_utf8_lossy(&name.name).into_owned()).collect())
}

impl X11 {
    fn connect(apps: &Apps, ticket: &Ticket) -> Result<Self> {
        let link = Link::connect(apps, ticket)?;
        let offered = list_extensions(&link)?;
        let needed =
            [xtest::X11_EXTENSION_NAME, xkb::X11_EXTENSION_NAME, damage::X11_EXTENSION_NAME];
        if let Some(lacking) = needed.iter().find(|name| !offered.iter().any(|it| it == *name)) {
            return Err(ErrorCode::HelperUnavailable.because(format!(
                "the X server lacks {lacking}; turn it on, or use `/computer on private`"
            )));
        }
        announce_versions(&link)?;
        Ok(Self {
            link,
            apps: apps.clone(),
            ticket: ticket.clone(),
            scene: Scene::default(),
            focus: None,
            button_map: Vec::new(),
            camera: Camera::default(),
            keyboard: Keyboard::default(),
            watch: None,
            stillness: None,
            loan: Loan::new(Clipboard::new(apps)),
            is_xwayland: offered.iter().any(|name| name == "XWAYLAND"),
        })
    }

    fn refresh(&mut self) -> Outcome<()> {
        (self.scene, self.focus) = (Scene::read(&self.link, &self.apps)?, None);
        Ok(())
    }

    fn entry(&mut self, top: Option<u32>) -> Outcome<Option<Entry>> {
        let Some(top) = top else { return Ok(None) };
        if self.scene.in_top(top).is_none() {
            self.refresh()?;
        }
        let entry = self.scene.in_top(top).cloned();
        if let (Some(watch), Some(entry)) = (&mut self.watch, &entry) {
            watch.pid = entry.window.app.pid;
        }
        Ok(entry)
    }

    fn focused_entry(&mut self) -> Outcome<Option<Entry>> {
        let focus = self.link.get_input_focus()?.reply()?.focus;
        let top = match self.focus {
            Some((known, top)) if known == focus && !scene::follows_pointer(&self.link, focus) => {
                top
            }
            _ => scene::focused_top(&self.link, focus)?,
        };
        self.focus = Some((focus, top));
        self.entry(top)
    }

    /// X does not say who has grabbed the keyboard, but a dialog that does also takes the focus.
    fn find_grabber(&mut self) -> Outcome<Option<Window>> {
        if !scene::keyboard_is_grabbed(&self.link)? {
            return Ok(None);
        }
        if let Some(entry) = self.focused_entry()? {
            return Ok(Some(entry.window));
        }
        // A shell that draws its own dialogs, as GNOME's does, has no window in the scene.
        let pid = scene::owner(&self.link, self.link.get_input_focus()?.reply()?.focus)()?;
        let protected = self.apps.is_protected(pid);
        Ok(Some(Window { app: self.apps.identify(pid, &[]), protected, ..Window::default() }))
    }

    fn send(&mut self, event: &Event) -> Outcome<()> {
        let link = &self.link;
        match *event {
            Event::Move(Point { x, y }) => {
                let (kind, x, y) = (xproto::MOTION_NOTIFY_EVENT, x as i16, y as i16);
                xtest::fake_input(&**link, kind, 0, CURRENT_TIME, link.root, x, y, 0)?;
                Ok(())
            }
            Event::Button(button, stroke) => {
                let number = match button {
                    Button::Left => 1,
                    Button::Middle => 2,
                    Button::Right => 3,
                    Button::Back => 8,
                    Button::Forward => 9,
                };
                press(link, &mut self.button_map, number, stroke)
            }
            Event::Wheel(Point { x, y }) => {
                let numbers = [(y < 0, 4), (y > 0, 5), (x < 0, 6), (x > 0, 7)];
                numbers.into_iter().filter(|(turned, _)| *turned).try_for_each(|(_, number)| {
                    press(link, &mut self.button_map, number, Stroke::Down)?;
                    press(link, &mut self.button_map, number, Stroke::Up)
                })
            }
            Event::Key(code, Stroke::Down) => {
                let top = self.focus.and_then(|(_, top)| top);
                self.keyboard.reader = top.and_then(|top| self.scene.in_top(top)).cloned();
                fake(link, xproto::KEY_PRESS_EVENT, code as u8)
            }
            Event::Key(code, Stroke::Up) => fake(link, xproto::KEY_RELEASE_EVENT, code as u8),
            Event::Bind(ref bindings) => self.keyboard.bind(link, bindings),
            Event::Lift => self.keyboard.lift(link),
            Event::Unlock => self.keyboard.unlock(link),
            Event::Pause(_) => Ok(()),
        }
    }

    fn has_been_still(&mut self, id: u64) -> Outcome<bool> {
        let seen = self.scene.find(id).filter(|entry| self.scene.is_in_plain_view(entry));
        let top = seen.map(|entry| entry.top);
        if let Some(stillness) = self.stillness.as_mut().filter(|it| Some(it.top) == top) {
            return stillness.has_held(&self.link);
        }
        self.stillness.take().map(|it| it.end(&self.link)).transpose()?;
        self.stillness = top.map(|top| Stillness::begin(&self.link, top)).transpose()?;
        Ok(false)
    }

    fn tidy(&mut self) -> Outcome<()> {
        self.link.set_ticket(None);
        let restored = self.keyboard.restore(&self.link, TIME_TO_READ_KEYS_AFTER_A_STOP);
        self.watch.take().map(|watch| watch.end(&self.link)).transpose()?;
        self.link.listen_to_root(false)?;
        self.link.discard_events().and(restored)
    }

    /// Xwayland keeps no picture of the screen: its root is black, or cannot be read at all.
    fn explain_blank_screen(&self, captured: Outcome<Pixels>) -> Result<Pixels> {
        let under_wayland = self.apps.variable("WAYLAND_DISPLAY").is_some()
            || self.apps.variable("XDG_SESSION_TYPE") == Some("wayland");
        let is_blank = || match &captured {
            Ok(pixels) => pixels.is_black(),
            Err(Failure(error)) => error.code == ErrorCode::StaleState,
        };
        if under_wayland && is_blank() {
            return Err(ErrorCode::PermissionDenied.because(
                "the capture is black because this is a Wayland session, where X11 cannot see \
                 the screen; `agent computer status` says what Wayland capture needs",
            ));
        }
        Ok(captured?)
    }
}

/// These extensions refuse every other request until they are told a version.
fn announce_versions(link: &Link) -> Outcome<()> {
    xkb::use_extension(&**link, 1, 0)?.reply()?;
    xfixes::query_version(&**link, 2, 0)?.reply()?;
    damage::query_version(&**link, 1, 1)?.reply()?;
    if let Ok(asked) = composite::query_version(&**link, 0, 4) {
        asked.reply()?;
    }
    Ok(())
}

/// The server swaps buttons for a left-handed person, ours included, so this undoes that.
fn press(link: &Link, map: &mut Vec<u8>, number: u8, stroke: Stroke) -> Outcome<()> {
    if stroke == Stroke::Down {
        *map = link.get_pointer_mapping()?.reply()?.map;
    }
    let physical = map.iter().position(|to| *to == number).map_or(number, |at| at as u8 + 1);
    let kind = match stroke {
        Stroke::Down => xproto::BUTTON_PRESS_EVENT,
        Stroke::Up => xproto::BUTTON_RELEASE_EVENT,
    };
    fake(link, kind, physical)
}

impl Server for X11 {
    fn begin(&mut self, ticket: &Ticket) {
        self.ticket = ticket.clone();
        self.link.set_ticket(Some(ticket));
    }

    fn end(&mut self) {
        if let Err(Failure(error)) = self.tidy() {
            tracing::warn!(%error, "could not put the keyboard back");
        }
    }

    fn tells_apps_apart(&self) -> bool {
        true
    }

    fn sight(&self) -> Sight {
        if self.is_xwayland { Sight::FocusOnly } else { Sight::Whole }
    }

    fn survey(&mut self) -> Result<Desktop> {
        self.refresh()?;
        Ok(self.scene.desktop(&self.link)?)
    }

    fn capture(&mut self, shown: Option<&dyn Fn(&Window) -> bool>) -> Result<(Pixels, Rect)> {
        let pixels = if let Some(shown) = shown {
            self.camera.some_windows(&self.link, &self.apps, shown)?
        } else {
            let captured = self.camera.screen(&self.link);
            self.explain_blank_screen(captured)?
        };
        let area = pixels.bounds();
        Ok((pixels, area))
    }

    fn capture_window(&mut self, id: u64) -> Result<(Pixels, Rect)> {
        Ok(self.camera.window(&self.link, &self.apps, id)?)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<Window>> {
        let top = scene::top_at(&self.link, point)?;
        Ok(self.entry(top)?.map(|entry| entry.window))
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        Ok(self.focused_entry()?.map(|entry| entry.window))
    }

    fn grabber(&mut self) -> Result<Option<Window>> {
        Ok(self.find_grabber()?)
    }

    fn pin_focus(&mut self, on: bool) -> Result<()> {
        Ok(self.link.keep_others_waiting(on)?)
    }

    fn find_keys(&mut self, keys: &[Key], _shortcut: bool) -> Result<Layout> {
        Ok(self.keyboard.find(&self.link, keys)?)
    }

    fn activate(&mut self, id: u64) -> Result<()> {
        Ok(manager::ask_for_focus(&self.link, id as u32)?)
    }

    fn can_arrange(&self, _: Arrangement) -> bool {
        manager::is_running(&self.link).unwrap_or(false)
    }

    fn arrange(&mut self, id: u64, how: Arrangement) -> Result<()> {
        Ok(manager::arrange(&self.link, id as u32, how)?)
    }

    fn emit(&mut self, event: &Event) -> Result<()> {
        Ok(self.send(event)?)
    }

    fn flush(&mut self) -> Result<()> {
        self.keyboard.await_keys(&self.link)?;
        Ok(self.link.sync()?)
    }

    fn loan(&mut self) -> Result<Loan> {
        Ok(self.loan.clone())
    }

    fn await_taken(&mut self, taken: &Taken) -> Result<bool> {
        // A clipboard manager may read the offer first, so the app must at least have the keys.
        self.keyboard.await_read(&self.link, TIME_TO_HAND_OVER)?;
        taken.wait(&self.ticket)
    }

    fn selection_owner(&mut self, selection: Selection) -> Result<Option<u32>> {
        Ok(clipboard::holder(&self.link, selection)?)
    }

    fn watch(&mut self, window: Option<u64>) -> Result<()> {
        self.watch.take().map(|watch| watch.end(&self.link)).transpose()?;
        self.refresh()?;
        let window = window.and_then(|id| self.scene.find(id)).map(|entry| &entry.window);
        self.watch = Some(Watch::begin(&self.link, &self.scene, window)?);
        Ok(())
    }

    fn is_unchanged(&mut self, window: u64) -> Result<bool> {
        Ok(self.has_been_still(window)?)
    }

    fn drawn(&mut self, window: u64) -> Result<Option<Vec<Rect>>> {
        // Another client's drawing may be queued in the server behind our first question.
        for _ in 0..2 {
            self.has_been_still(window)?;
        }
        let Some((entry, stillness)) = self.scene.find(window).zip(self.stillness.as_mut()) else {
            return Ok(None);
        };
        let border = i32::from(entry.border);
        let (x, y) = (entry.frame.x + border, entry.frame.y + border);
        let on_screen = |part: Rect| Rect { x: x + part.x, y: y + part.y, ..part };
        Ok(stillness.take_parts().map(|parts| parts.into_iter().map(on_screen).collect()))
    }

    fn changed(&mut self, window: u64, area: Rect) -> Result<Option<Vec<Rect>>> {
        let entry = self.scene.find(window).filter(|entry| self.scene.is_in_plain_view(entry));
        let entry = entry.filter(|it| it.window.bounds.intersection(&area) == Some(area));
        let Some((entry, stillness)) = entry.zip(self.stillness.as_mut()) else { return Ok(None) };
        let now = self.camera.read(&self.link, entry.top, within(area, entry.frame))?;
        Ok(stillness.compare(area, now))
    }

    fn await_clicks(&mut self) -> Result<()> {
        Ok(clicks::await_passing(&self.link, &self.ticket)?)
    }

    fn is_modal(&mut self, window: u64) -> Result<Option<bool>> {
        let states = self.link.property(window as u32, self.link.atoms._NET_WM_STATE)?()?;
        Ok(Some(link::words(&states).contains(&self.link.atoms._NET_WM_STATE_MODAL)))
    }

    fn await_quiet(&mut self, settle: Settle) -> Result<bool> {
        let Some(watch) = &mut self.watch else { return Ok(false) };
        let pid = watch.pid;
        quiet::await_quiet(settle, pid, &self.ticket, |time| Ok(watch.repainted(&self.link, time)?))
    }
}
