//! The cells of a spreadsheet, which has billions and makes an object for each that is asked for.

use super::item::{Interfaces, Item, rect, role, state};
use super::peer::Peer;
use super::walk::Known;
use super::wire::{ACCESSIBLE, COMPONENT, Fault, TABLE, TEXT};
use agent_core::backend::Rect;
use std::collections::BTreeMap;

/// No table but a sheet has this many columns.
pub const WIDE: i32 = 256;
const MAX_IN_VIEW: usize = 5000;

/// The cells that are in view.
#[derive(Default)]
pub struct Grid {
    area: Rect,
    in_view: Vec<i32>,
    /// By index.
    cells: BTreeMap<i32, Cell>,
    has_the_cursor: bool,
}

struct Cell {
    /// From the sheet's corner.
    place: Option<Rect>,
    /// None if it is empty, and so not listed.
    path: Option<String>,
    is_focused: bool,
}

impl Grid {
    /// The paths of those that are listed.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.values().filter_map(|cell| cell.path.as_deref())
    }

    pub fn index_of(&self, path: &str) -> Option<i32> {
        self.cells.iter().find(|(_, cell)| cell.path.as_deref() == Some(path)).map(|(at, _)| *at)
    }

    /// A cell sends no event when its value changes, so only its being drawn tells.
    pub fn forget(&mut self, drawn: &[Rect]) {
        let is_undrawn = |place: Rect| drawn.iter().all(|it| it.intersection(&place).is_none());
        self.cells.retain(|_, it| !it.is_focused && it.place.map_or(drawn.is_empty(), is_undrawn));
    }
}

impl Peer {
    /// Makes known the cells in view that have text or the focus. False if the table is no sheet.
    pub async fn list_sheet(&self, table: &str, known: &mut Known) -> Result<bool, Fault> {
        let Some(view) = self.view_of_sheet(table).await? else { return Ok(false) };
        let is_alike = |it: &Grid| (it.area, &it.in_view) == (view.area, &view.in_view);
        let mut grid = known.grids.remove(table).filter(is_alike).unwrap_or(view);
        let is_focused = known.items[table].as_ref().is_some_and(|it| it.is(state::FOCUSED));
        let expects_the_cursor = !grid.cells.is_empty() && (grid.has_the_cursor || is_focused);
        self.complete_grid(table, &mut grid, known).await?;
        // The drawing is behind, or a cell has taken the focus after it was drawn.
        if expects_the_cursor && !grid.has_the_cursor {
            grid.cells.clear();
            self.complete_grid(table, &mut grid, known).await?;
        }
        known.children.insert(table.into(), grid.cells().map(String::from).collect());
        known.grids.insert(table.into(), grid);
        Ok(true)
    }

    /// Asks for the cells in view that the grid lacks.
    async fn complete_grid(
        &self,
        table: &str,
        grid: &mut Grid,
        known: &mut Known,
    ) -> Result<(), Fault> {
        let unknown =
            Vec::from_iter(grid.in_view.iter().filter(|it| !grid.cells.contains_key(it)).copied());
        let paths =
            self.fetch(&unknown, |batch, at| batch.call(table, ACCESSIBLE, "GetChildAtIndex", at));
        let found = unknown.iter().zip(paths.await?).filter_map(|(at, path)| Some((*at, path?)));

        let mut batch = self.line.batch();
        let slots = Vec::from_iter(found.map(|(at, path)| {
            let length = batch.property(&path, TEXT, "CharacterCount");
            let states = batch.call(&path, ACCESSIBLE, "GetState", &());
            let place = batch.call(&path, COMPONENT, "GetExtents", &self.quirks.coordinates());
            (at, path, length, states, place)
        }));
        let replies = batch.send().await?;
        let (mut batch, mut listed) = (self.line.batch(), Vec::new());
        for (at, path, length, states, place) in slots {
            let states = state::from_words(&replies.get::<Vec<u32>>(states).unwrap_or_default());
            let extents = replies.get(place).and_then(|(extents,)| rect(extents));
            let is_focused = states & state::FOCUSED != 0;
            let has_text = replies.property::<i32>(length) > Some(0);
            let path = Some(path).filter(|_| extents.is_some() && (has_text || is_focused));
            if let Some(path) = &path {
                let texts = ["Name", "Description"].map(|it| batch.property(path, ACCESSIBLE, it));
                listed.push((Item { object: self.object(path), states, extents, ..cell() }, texts));
            }
            let place =
                extents.map(|it| Rect { x: it.x - grid.area.x, y: it.y - grid.area.y, ..it });
            grid.cells.insert(at, Cell { place, path, is_focused });
        }
        let replies = batch.send().await?;
        for (item, texts) in listed {
            let [name, description] = texts.map(|slot| replies.property(slot).unwrap_or_default());
            known.detailed.remove(item.path());
            known.children.insert(item.path().into(), Vec::new());
            known.items.insert(item.path().into(), Some(Item { name, description, ..item }));
        }
        grid.has_the_cursor = grid.cells.values().any(|cell| cell.is_focused);
        Ok(())
    }

    /// With no cells known yet.
    async fn view_of_sheet(&self, table: &str) -> Result<Option<Grid>, Fault> {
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
        let in_view = (first / columns..=last / columns).flat_map(row).take(MAX_IN_VIEW).collect();
        Ok(Some(Grid { area, in_view, ..Grid::default() }))
    }
}

/// What all cells have in common.
fn cell() -> Item {
    let interfaces = Interfaces { text: true, value: true, ..Interfaces::default() };
    Item { role: role::TABLE_CELL, interfaces, ..Item::default() }
}
