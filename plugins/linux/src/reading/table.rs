//! A sheet or an app's own table, row by row. An offset is the number of rows before.

use super::{Gathering, address, markdown, require_within};
use crate::elements::formula_bar;
use crate::elements::roles::{Facts, HORIZONTAL, SPREADSHEET};
use crate::elements::view::View;
use agent_plugin_kit::types::{CellRange, ErrorCode, Excerpt, TextRequest};
use agent_plugin_kit::{Result, atspi, atspi_text};
use std::ops::Range;

const MAX_COLUMNS: u32 = 256;
const CELLS_AT_ONCE: u32 = 400;
/// How many rows show how wide a sheet is: its first ones, and as many spread over the rest.
const SAMPLED: u32 = 5;
/// A sheet that hides its scroll bars is taken to end here.
const USUAL_SIZE: (u32, u32) = (26, 1000);

struct Grid<'a> {
    object: &'a str,
    columns: Range<u32>,
    rows: Range<u32>,
    /// A cell that is empty, whatever it says.
    empty: Option<(u32, u32)>,
}

pub fn read(
    view: &View,
    table: usize,
    size: (u32, u32),
    request: &TextRequest,
    mut gathering: Gathering,
) -> Result<Excerpt> {
    let sheet = view.items[table]
        .parent
        .map(|it| it as usize)
        .filter(|it| view.items[*it].role == SPREADSHEET);
    let reach = sheet.map(|sheet| reach_of(view, sheet)).transpose()?;
    let used = reach.map_or(size, |reach| reach.unwrap_or(USUAL_SIZE));
    let empty = sheet.map(|_| formula_bar::empty_cell(view)).transpose()?.flatten();
    let empty = empty.and_then(|cell| address::parse(&cell));
    let mut grid =
        Grid { object: &view.items[table].object, columns: 0..used.0, rows: 0..used.1, empty };
    if let Some(range) = request.range {
        grid.keep_to(range, size, reach == Some(None))?;
    }
    let mut notes = Vec::from_iter((reach == Some(None) && request.range.is_none()).then(|| {
        "the sheet does not say where it ends; give a range to read past row 1000".to_owned()
    }));
    let is_open_ended = request.range.is_none_or(|range| range.right == u32::MAX);
    if sheet.is_some() && is_open_ended {
        grid.columns.end = grid.sample_width()?;
    } else if grid.columns.len() > MAX_COLUMNS as usize {
        grid.columns.end = grid.columns.start + MAX_COLUMNS;
        notes.push(format!(
            "only {MAX_COLUMNS} columns are read at once; give a range for the others"
        ));
    }
    require_within(request.offset, grid.rows.end.into())?;
    let (rows, next) = grid.fetch(grid.rows.start.max(request.offset as u32), &gathering)?;

    let filled = |cells: &Vec<String>| {
        cells.iter().rposition(|it| !it.is_empty()).map_or(0, |last| last + 1)
    };
    let width = rows.iter().map(|(_, cells)| filled(cells)).max().unwrap_or(0);
    let columns = grid.columns.start..grid.columns.start + width as u32;
    let names = match sheet {
        Some(_) => columns.map(address::letters).collect(),
        None => atspi_text::column_names(grid.object, columns.end.min(1000))?
            .split_off(columns.start.min(1000) as usize),
    };
    for (row, cells) in rows {
        let number = (row + 1).to_string();
        let line = markdown::row([&number].into_iter().chain(&cells[..width]).map(String::as_str));
        gathering.push(row.into(), format!("row {number}"), line);
    }
    if sheet.is_some() && request.range.is_none() && next.is_none() && reach != Some(None) {
        notes.push(format!("{:?} has no more rows", view.items[table].name));
    }
    if is_open_ended && sheet.is_some() && grid.columns.end < used.0 {
        let last = address::letters(grid.columns.end - 1);
        notes.push(format!("columns past {last} were not read, since a sample of them was empty"));
    }
    let head = markdown::row([""].into_iter().chain(names.iter().map(String::as_str)));
    let head = Some(format!("{head}\n{}", markdown::rule(width + 1)));
    Ok(Excerpt {
        head,
        note: Some(notes.join("; ")).filter(|it| !it.is_empty()),
        ..gathering.finish(next)
    })
}

/// A sheet has a billion cells. Its scroll bars reach a little past the last one that is used.
fn reach_of(view: &View, sheet: usize) -> Result<Option<(u32, u32)>> {
    let reach = |is_across: bool| {
        let mut beside = view.items.iter().filter(|item| item.parent == view.items[sheet].parent);
        let bar =
            beside.find(|item| item.kind() == "scroll bar" && item.is(HORIZONTAL) == is_across);
        bar.map(|bar| atspi::number_range(&bar.object).map(|(_, greatest)| greatest as u32))
            .transpose()
    };
    Ok(reach(true)?.zip(reach(false)?).filter(|(columns, rows)| *columns > 0 && *rows > 0))
}

impl Grid<'_> {
    fn keep_to(
        &mut self,
        range: CellRange,
        (columns, rows): (u32, u32),
        is_a_guess: bool,
    ) -> Result<()> {
        if range.left >= columns || range.top >= rows {
            let last = format!("{}{rows}", address::letters(columns.saturating_sub(1)));
            return Err(ErrorCode::InvalidArgument
                .because(format!("that range is outside the table, which ends at {last}")));
        }
        let within = |first: u32, last: u32, used: u32, all: u32| {
            let end = if is_a_guess && last < u32::MAX { all } else { used.max(first + 1) };
            first..last.saturating_add(1).min(end)
        };
        self.columns = within(range.left, range.right, self.columns.end, columns);
        self.rows = within(range.top, range.bottom, self.rows.end, rows);
        Ok(())
    }

    /// Where the columns end that have text in a sample of the rows, with two more to be sure.
    fn sample_width(&self) -> Result<u32> {
        let columns = self.columns.start..self.columns.end.min(MAX_COLUMNS);
        // A small sheet is cheap enough to read whole.
        if self.rows.len() * columns.len() <= 4000 {
            return Ok(columns.end.max(1));
        }
        let spread = (1..=SAMPLED)
            .map(|part| self.rows.start + self.rows.len() as u32 / (SAMPLED + 1) * part);
        let rows = self.rows.clone().take(SAMPLED as usize).chain(spread);
        let cells = Vec::from_iter(rows.flat_map(|row| columns.clone().map(move |it| (it, row))));
        let texts = atspi_text::cell_texts(self.object, &cells)?.into_iter().zip(cells);
        let last = texts.filter(|(text, _)| !text.is_empty()).map(|(_, (column, _))| column).max();
        Ok(last.map_or(columns.end, |last| (last + 3).min(columns.end)).max(1))
    }

    /// The rows from `first` that have text, and the row to go on at.
    fn fetch(&self, first: u32, gathering: &Gathering) -> Result<(Vec<Row>, Option<u64>)> {
        let (mut found, mut at, width) = (Vec::new(), first, self.columns.len().max(1));
        let mut room = gathering.room;
        while at < self.rows.end && (at == first || room > 0 && !gathering.is_full()) {
            let rows = at..self.rows.end.min(at + (CELLS_AT_ONCE / width as u32).max(1));
            let cells = rows.clone().flat_map(|row| self.columns.clone().map(move |it| (it, row)));
            let cells = Vec::from_iter(cells);
            let mut texts = atspi_text::cell_texts(self.object, &cells)?;
            let emptied = texts.iter_mut().zip(cells).filter(|(_, cell)| Some(*cell) == self.empty);
            emptied.for_each(|(text, _)| text.clear());
            for (cells, row) in texts.chunks(width).zip(rows.clone()) {
                if cells.iter().any(|text| !text.is_empty()) {
                    room = room.saturating_sub(cells.iter().map(|text| text.len() + 3).sum());
                    found.push((row, cells.to_vec()));
                }
            }
            at = rows.end;
        }
        Ok((found, (at < self.rows.end).then_some(at.into())))
    }
}

/// Its number from 0, and its cells.
type Row = (u32, Vec<String>);
