//! Knowing that nothing was drawn in a window since a moment, also between calls.

use super::link::{Link, Outcome};
use x11rb::NONE;
use x11rb::connection::Connection;
use x11rb::protocol::damage::{ConnectionExt as _, ReportLevel};
use x11rb::protocol::xfixes::ConnectionExt as _;

/// The server gathers the damage, and tells of it once, so a busy window costs nothing.
pub struct Stillness {
    /// The child of the root that it is about.
    pub top: u32,
    damage: u32,
    drawn: u32,
}

impl Stillness {
    pub fn begin(link: &Link, top: u32) -> Outcome<Self> {
        let (damage, drawn) = (link.generate_id()?, link.generate_id()?);
        link.xfixes_create_region(drawn, &[])?;
        link.damage_create(damage, top, ReportLevel::NON_EMPTY)?;
        link.damage_subtract(damage, NONE, NONE)?;
        link.sync()?;
        Ok(Self { top, damage, drawn })
    }

    /// Since it began, or was last asked.
    pub fn has_held(&self, link: &Link) -> Outcome<bool> {
        let taken = link.damage_subtract(self.damage, NONE, self.drawn)?;
        let drawn = link.xfixes_fetch_region(self.drawn)?.reply()?;
        Ok(taken.check().is_ok() && drawn.rectangles.is_empty())
    }

    pub fn end(self, link: &Link) -> Outcome<()> {
        link.damage_destroy(self.damage)?;
        link.xfixes_destroy_region(self.drawn)?;
        Ok(())
    }
}
