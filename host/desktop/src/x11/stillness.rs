//! Knowing what was drawn in a window since a moment, also between calls.

use super::link::{Link, Outcome};
use super::scene::rect;
use agent_core::backend::Rect;
use agent_image::Pixels;
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xfixes::ConnectionExt as _;

const MOST_PARTS: usize = 1000;

/// The server gathers the damage, and tells of it once, so a busy window costs nothing.
pub struct Stillness {
    /// The child of the root that it is about.
    pub top: u32,
    damage: u32,
    drawn: u32,
    /// All that was drawn since they were last taken, if that is known.
    parts: Option<Vec<Rect>>,
    /// The area that was last compared, as it looked then.
    seen: Option<(Rect, Pixels)>,
}

impl Stillness {
    pub fn begin(link: &Link, top: u32) -> Outcome<Self> {
        let (damage, drawn) = (link.generate_id()?, link.generate_id()?);
        link.xfixes_create_region(drawn, &[])?;
        link.damage_create(damage, top, ReportLevel::NON_EMPTY)?;
        link.damage_subtract(damage, NONE, NONE)?;
        link.sync()?;
        Ok(Self { top, damage, drawn, parts: None, seen: None })
    }

    /// Since it began, or was last asked.
    pub fn has_held(&mut self, link: &Link) -> Outcome<bool> {
        let taken = link.damage_subtract(self.damage, NONE, self.drawn)?;
        let drawn = link.xfixes_fetch_region(self.drawn)?.reply()?;
        let is_known = taken.check().is_ok();
        self.parts.take_if(|parts| !is_known || parts.len() + drawn.rectangles.len() > MOST_PARTS);
        if let Some(parts) = &mut self.parts {
            parts.extend(drawn.rectangles.iter().map(|it| rect(it.x, it.y, it.width, it.height)));
        }
        Ok(is_known && drawn.rectangles.is_empty())
    }

    pub fn take_parts(&mut self) -> Option<Vec<Rect>> {
        self.parts.replace(Vec::new())
    }

    /// Where `area` looks other than it last did.
    pub fn compare(&mut self, area: Rect, now: Pixels) -> Option<Vec<Rect>> {
        let (_, then) = self.seen.replace((area, now.clone())).filter(|(was, _)| *was == area)?;
        let on_screen = |part: Rect| Rect { x: area.x + part.x, y: area.y + part.y, ..part };
        Some(now.differing_tiles(&then).into_iter().map(on_screen).collect())
    }

    pub fn end(self, link: &Link) -> Outcome<()> {
        link.damage_destroy(self.damage)?;
        link.xfixes_destroy_region(self.drawn)?;
        Ok(())
    }
}
