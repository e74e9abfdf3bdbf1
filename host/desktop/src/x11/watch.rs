//! Hearing of repaints, through Damage.

use super::link::{Link, Outcome};
use super::scene::Scene;
use agent_core::backend::Window;
use std::collections::hash_map::{Entry, HashMap};
use std::time::Duration;
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};

pub struct Watch {
    /// The damage object of each watched child of the root.
    damages: HashMap<u32, u32>,
    /// The process that is expected to repaint, or 0.
    pub pid: u32,
}

impl Watch {
    /// Watches one app's windows, or all but the terminal, whose spinner never rests.
    pub fn begin(link: &Link, scene: &Scene, window: Option<&Window>) -> Outcome<Self> {
        let mut watch = Self { damages: HashMap::new(), pid: window.map_or(0, |it| it.app.pid) };
        for entry in scene.showing() {
            if window.map_or(!entry.window.protected, |window| window.app == entry.window.app) {
                watch.add(link, entry.top)?;
            }
        }
        link.listen_to_root(true)?;
        link.discard_events()?;
        Ok(watch)
    }

    /// Whether something is drawn, opened, closed or moved within `time`.
    pub fn repainted(&mut self, link: &Link, time: Duration) -> Outcome<bool> {
        let event = match link.take_aside() {
            None => link.event_within(time)?,
            aside => aside,
        };
        match event {
            Some(Event::DamageNotify(drawn))
                if self.damages.get(&drawn.drawable) == Some(&drawn.damage) =>
            {
                link.damage_subtract(drawn.damage, NONE, NONE)?;
            }
            Some(Event::MapNotify(opened)) => self.add(link, opened.window)?,
            Some(Event::UnmapNotify(_) | Event::ConfigureNotify(_)) => {}
            Some(_) => return self.repainted(link, Duration::ZERO),
            None => return Ok(false),
        }
        Ok(true)
    }

    pub fn end(self, link: &Link) -> Outcome<()> {
        for damage in self.damages.into_values() {
            link.damage_destroy(damage)?;
        }
        Ok(())
    }

    fn add(&mut self, link: &Link, top: u32) -> Outcome<()> {
        if let Entry::Vacant(slot) = self.damages.entry(top) {
            let damage = link.generate_id()?;
            link.damage_create(damage, top, ReportLevel::NON_EMPTY)?;
            link.damage_subtract(damage, NONE, NONE)?;
            slot.insert(damage);
        }
        Ok(())
    }
}
