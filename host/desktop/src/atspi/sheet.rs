//! The cells of a spreadsheet, which has billions and makes an object for each that is asked for.

use super::item::{rect, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, COMPONENT, Fault, TABLE, TEXT};

/// No table but a sheet has this many columns.
pub const WIDE: i32 = 256;
const MAX_IN_VIEW: usize = 5000;

impl Peer {
    /// The cells in view that have text or the focus. None if the table is no sheet.
    pub async fn sheet_cells(&self, table: &str) -> Result<Option<Vec<String>>, Fault> {
        let coordinates = self.quirks.coordinates();
        let mut batch = self.line.batch();
        let columns = batch.property(table, TABLE, "NColumns");
        let extents = batch.call(table, COMPONENT, "GetExtents", &coordinates);
        let replies = batch.send().await?;
        let columns = replies.property::<i32>(columns).filter(|columns| *columns >= WIDE);
        let area = replies.get(extents).and_then(|(extents,)| rect(extents));
        let Some((columns, area)) = columns.zip(area) else { return Ok(None) };

        let mut batch = self.line.batch();
        let corners = [(2, 2), (area.width as i32 - 3, area.height as i32 - 3)].map(|(x, y)| {
            let point = (area.x.saturating_add(x), area.y.saturating_add(y), coordinates);
            batch.call(table, COMPONENT, "GetAccessibleAtPoint", &point)
        });
        let corners = self.objects(&batch.send().await?, corners);
        let mut batch = self.line.batch();
        let ask = |corner: &String| batch.call(corner, ACCESSIBLE, "GetIndexInParent", &());
        let slots = Vec::from_iter(corners.iter().map(ask));
        let replies = batch.send().await?;
        let indices = Vec::from_iter(slots.into_iter().filter_map(|it| replies.get::<i32>(it)));
        let [first @ (0..), last @ (0..)] = indices[..] else { return Ok(None) };

        let row = |row: i32| (first % columns..=last % columns).map(move |at| row * columns + at);
        let in_view = (first / columns..=last / columns).flat_map(row).take(MAX_IN_VIEW);
        let cells = self.children_at(table, in_view).await?;
        let mut batch = self.line.batch();
        let ask = |cell: &String| {
            let length = batch.property(cell, TEXT, "CharacterCount");
            (length, batch.call(cell, ACCESSIBLE, "GetState", &()))
        };
        let slots = Vec::from_iter(cells.iter().map(ask));
        let replies = batch.send().await?;
        let kept = cells.into_iter().zip(slots).filter(|(_, (length, states))| {
            let states = state::from_words(&replies.get::<Vec<u32>>(*states).unwrap_or_default());
            replies.property::<i32>(*length) > Some(0) || states & state::FOCUSED != 0
        });
        Ok(Some(kept.map(|(cell, _)| cell).collect()))
    }
}
