//! sway and other wlroots compositors: screencopy, virtual input and the compositor's windows.

pub(crate) mod clipboard;
mod input;
mod keymap;
mod link;
mod locker;
mod screen;
mod sway;
mod toplevels;

use crate::apps::Apps;
use crate::clipboard::{Loan, Taken};
use crate::display::quiet::{self, BUSY_POLL};
use crate::display::{Arrangement, Event, Layout, Result, Server, Sight, gone, lost};
use crate::screens::crop_window;
use agent_core::backend::{Desktop, Key, Point, Rect, Settle, Window};
use agent_image::Pixels;
use agent_ticket::Ticket;
use clipboard::Clipboard;
use input::Devices;
use link::Link;
use screen::Screen;
use sway::Sway;
use toplevels::{Toplevel, Toplevels};
use wayland_client::protocol::wl_seat::WlSeat;

/// A compositor disconnects an app that falls too far behind, so events go in runs of this many.
const RUN: u32 = 32;
const WAITS_PER_RUN: usize = 30;

struct Wlr {
    apps: Apps,
    link: Link,
    seat: WlSeat,
    screen: Screen,
    devices: Devices,
    toplevels: Toplevels,
    sway: Option<Sway>,
    loan: Loan,
    /// The answer of `focus`, which holds while this toplevel stays the active one.
    focus: Option<(Toplevel, Option<Window>)>,
    watched: Option<Watched>,
    unsent: u32,
}

struct Watched {
    area: Rect,
    pid: u32,
    /// Taken only once it is needed, since each look waits for a frame.
    last_seen: Option<Pixels>,
}

pub fn open(apps: &Apps, ticket: &Ticket) -> Result<Box<dyn Server>> {
    let link = Link::connect(apps, ticket)?;
    let sway = apps.variable("SWAYSOCK").map(Sway::connect).transpose()?;
    let seat = link.bind(1, ())?;
    let mut wlr = Wlr {
        apps: apps.clone(),
        screen: Screen::new(&link)?,
        devices: Devices::new(&link, &seat)?,
        toplevels: Toplevels::new(&link)?,
        sway,
        link,
        seat,
        loan: Loan::new(Clipboard::new(apps)),
        focus: None,
        watched: None,
        unsent: 0,
    };
    wlr.screen.monitors(&wlr.link)?;
    Ok(Box::new(wlr))
}

impl Wlr {
    fn windows(&mut self) -> Result<Vec<Window>> {
        self.link.sync()?;
        match &mut self.sway {
            Some(sway) => sway.windows(&self.apps),
            None => Ok(self.toplevels.windows(&self.apps, self.screen.bounds()?)),
        }
    }

    fn ticket(&self) -> Result<Ticket> {
        self.link.ticket.clone().ok_or_else(|| lost("no call is running"))
    }

    /// Whether the watched area differs from when it was last looked at.
    fn look(&mut self) -> Result<bool> {
        let Some(watched) = &mut self.watched else { return Ok(false) };
        let picture = self.screen.capture(&self.link, watched.area)?;
        let frame = [Window { bounds: watched.area, ..Window::default() }];
        let (now, _) = crop_window(&picture, &frame, 0).unwrap_or(picture);
        Ok(watched.last_seen.replace(now.clone()).is_some_and(|before| before != now))
    }

    fn let_the_app_catch_up(&mut self) -> Result<()> {
        self.flush()?;
        let pid = self.focus.iter().flat_map(|(_, window)| window).map(|it| it.app.pid).next();
        for _ in (0..WAITS_PER_RUN).take_while(|_| pid.is_some_and(quiet::is_running)) {
            self.link.ticket.iter().try_for_each(|ticket| ticket.sleep(BUSY_POLL))?;
        }
        Ok(())
    }
}

impl Server for Wlr {
    fn begin(&mut self, ticket: &Ticket) {
        self.link.ticket = Some(ticket.clone());
        self.focus = None;
    }

    fn end(&mut self) {
        self.link.ticket = None;
        self.watched = None;
        self.devices.needs_keymap = true;
        _ = self.flush();
    }

    /// Notifications, panels and menus are on the screen, and in no list of windows.
    fn tells_apps_apart(&self) -> bool {
        false
    }

    fn sight(&self) -> Sight {
        match self.sway {
            Some(_) => Sight::Whole,
            None if self.toplevels.include_agents() => Sight::FocusOnly,
            None => Sight::Blind,
        }
    }

    /// A launcher, a password prompt or a drop-down terminal can be in no list of windows.
    fn may_miss_the_focus(&self) -> bool {
        true
    }

    fn survey(&mut self) -> Result<Desktop> {
        let monitors = self.screen.monitors(&self.link)?;
        Ok(Desktop { monitors, windows: self.windows()?, locked: locker::is_running(&self.apps) })
    }

    fn capture(&mut self, _: Option<&dyn Fn(&Window) -> bool>) -> Result<(Pixels, Rect)> {
        self.screen.monitors(&self.link)?;
        self.screen.capture(&self.link, self.screen.bounds()?)
    }

    fn capture_window(&mut self, id: u64) -> Result<(Pixels, Rect)> {
        let windows = self.windows()?;
        let area = windows.iter().find(|window| window.id == id).ok_or_else(gone)?.bounds;
        crop_window(&self.screen.capture(&self.link, area)?, &windows, id)
    }

    fn window_at(&mut self, point: Point) -> Result<Option<Window>> {
        Ok(self.windows()?.into_iter().find(|it| !it.hidden && it.bounds.contains(point)))
    }

    fn focus(&mut self) -> Result<Option<Window>> {
        self.link.sync()?;
        let active = self.toplevels.active();
        if let Some((_, window)) =
            self.focus.as_ref().filter(|(was, _)| Some(was) == active.as_ref())
        {
            return Ok(window.clone());
        }
        let window = self.windows()?.into_iter().find(|window| window.active);
        self.focus = active.map(|active| (active, window.clone()));
        Ok(window)
    }

    fn find_keys(&mut self, keys: &[Key], _: bool) -> Result<Layout> {
        self.devices.find_keys(keys)
    }

    fn activate(&mut self, id: u64) -> Result<()> {
        match &mut self.sway {
            Some(sway) => sway.command(id, "focus")?,
            None => self.toplevels.activate(id, &self.seat),
        }
        self.flush()
    }

    fn can_arrange(&self, how: Arrangement) -> bool {
        self.sway.is_none() || how != Arrangement::Minimize
    }

    fn arrange(&mut self, id: u64, how: Arrangement) -> Result<()> {
        match (&mut self.sway, how) {
            (None, _) => self.toplevels.arrange(id, how),
            // In sway this only asks the window to close.
            (Some(sway), Arrangement::Close) => sway.command(id, "kill")?,
            (Some(sway), Arrangement::Maximize) => sway.command(id, "fullscreen enable")?,
            (Some(sway), _) => sway.command(id, "fullscreen disable")?,
        }
        self.flush()
    }

    fn emit(&mut self, event: &Event) -> Result<()> {
        if self.link.ticket.is_some()
            && self.watched.as_ref().is_some_and(|it| it.last_seen.is_none())
        {
            self.look()?;
        }
        self.devices.emit(event, self.screen.bounds()?)?;
        self.unsent += 1;
        if self.unsent >= RUN { self.let_the_app_catch_up() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.unsent = 0;
        self.link.sync()
    }

    fn loan(&mut self) -> Result<Loan> {
        Ok(self.loan.clone())
    }

    fn await_taken(&mut self, taken: &Taken) -> Result<bool> {
        taken.wait(&self.ticket()?)
    }

    fn watch(&mut self, window: Option<u64>) -> Result<()> {
        let windows = if window.is_some() { self.windows()? } else { Vec::new() };
        let window = windows.iter().find(|own| Some(own.id) == window && !own.hidden);
        let (area, pid) = match window {
            Some(window) => (window.bounds, window.app.pid),
            None => (self.screen.bounds()?, 0),
        };
        self.watched = Some(Watched { area, pid, last_seen: None });
        Ok(())
    }

    fn await_quiet(&mut self, settle: Settle) -> Result<bool> {
        let Some(pid) = self.watched.as_ref().map(|watched| watched.pid) else { return Ok(false) };
        quiet::await_quiet(settle, pid, &self.ticket()?, |time| Ok(!time.is_zero() && self.look()?))
    }
}
