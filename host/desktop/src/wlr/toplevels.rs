//! Windows through wlr-foreign-toplevel, which tells titles and the focus, but no places or pids.

use super::link::{Link, lock, on_event};
use crate::apps::Apps;
use crate::display::{Arrangement, Result, shows_agent};
use agent_core::backend::{Rect, Window};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use wayland_client::Proxy;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_wlr::foreign_toplevel::v1::client::{
    zwlr_foreign_toplevel_handle_v1::{Event, State, ZwlrForeignToplevelHandleV1 as Handle},
    zwlr_foreign_toplevel_manager_v1::{self as manager, ZwlrForeignToplevelManagerV1 as Manager},
};

/// The protocol's own ids are used again.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

#[derive(Clone, Default, PartialEq)]
pub struct Toplevel {
    id: u64,
    title: String,
    app_id: String,
    active: bool,
    minimised: bool,
}

type Handles = Arc<Mutex<Vec<Handle>>>;

on_event!(
    Manager,
    Handles,
    |_, event, handles| {
        if let manager::Event::Toplevel { toplevel } = event {
            lock(handles).retain(Handle::is_alive);
            lock(handles).push(toplevel);
        }
    },
    manager::EVT_TOPLEVEL_OPCODE => (
        Handle,
        Mutex::new(Toplevel { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), ..Toplevel::default() })
    )
);

on_event!(Handle, Mutex<Toplevel>, |handle, event, toplevel| {
    let toplevel = &mut *lock(toplevel);
    match event {
        Event::Title { title } => toplevel.title = title,
        Event::AppId { app_id } => toplevel.app_id = app_id,
        Event::State { state } => {
            let has = |one: State| state.as_chunks().0.contains(&u32::from(one).to_ne_bytes());
            (toplevel.active, toplevel.minimised) = (has(State::Activated), has(State::Minimized));
        }
        Event::Closed => handle.destroy(),
        _ => {}
    }
});

pub struct Toplevels(Handles);

impl Toplevels {
    pub fn new(link: &Link) -> Result<Self> {
        let handles = Handles::default();
        link.bind::<Manager, _>(1, handles.clone())?;
        Ok(Self(handles))
    }

    /// As of the last event that has been read.
    pub fn active(&self) -> Option<Toplevel> {
        self.all().into_iter().map(|(_, toplevel)| toplevel).find(|toplevel| toplevel.active)
    }

    /// With no processes to go by, only its title tells the terminal that shows `agent`.
    pub fn include_agents(&self) -> bool {
        self.all().iter().any(|(_, toplevel)| shows_agent(&toplevel.title))
    }

    /// The active one first. Each is said to fill the `screen`.
    pub fn windows(&self, apps: &Apps, screen: Rect) -> Vec<Window> {
        let window = |(_, toplevel): (_, Toplevel)| Window {
            id: toplevel.id,
            app: apps.identify(0, &[&toplevel.app_id]),
            bounds: screen,
            active: toplevel.active,
            hidden: toplevel.minimised,
            protected: shows_agent(&toplevel.title)
                || crate::apps::asks_for_authorisation(&toplevel.app_id.to_lowercase()),
            title: toplevel.title,
            ..Window::default()
        };
        let mut windows: Vec<_> = self.all().into_iter().rev().map(window).collect();
        windows.sort_by_key(|window| !window.active);
        windows
    }

    pub fn activate(&self, id: u64, seat: &WlSeat) {
        let wanted = self.all().into_iter().filter(|(_, toplevel)| toplevel.id == id);
        wanted.for_each(|(handle, _)| handle.activate(seat));
    }

    pub fn arrange(&self, id: u64, how: Arrangement) {
        let wanted = self.all().into_iter().filter(|(_, toplevel)| toplevel.id == id);
        wanted.for_each(|(handle, _)| match how {
            Arrangement::Close => handle.close(),
            Arrangement::Maximize => handle.set_maximized(),
            Arrangement::Minimize => handle.set_minimized(),
            Arrangement::Restore => handle.unset_maximized(),
        });
    }

    fn all(&self) -> Vec<(Handle, Toplevel)> {
        let facts = |handle: &Handle| Some(lock(handle.data::<Mutex<Toplevel>>()?).clone());
        let handles = lock(&self.0);
        let alive = handles.iter().filter(|handle| handle.is_alive());
        alive.filter_map(|handle| Some((handle.clone(), facts(handle)?))).collect()
    }
}
