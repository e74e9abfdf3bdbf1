//! Which elements of a view lie where nothing has been drawn since it was read.

use super::layers::overlap;
use super::roles::{FOCUSED, Facts, SPREADSHEET, TRANSIENT};
use super::view::View;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::atspi_reuse::Undrawn;
use agent_plugin_kit::types::Rect;

/// Places are rounded when they are scaled.
const MARGIN: u32 = 1;
/// As a part of its row's height, and on the wide side.
const WIDTH_OF_A_LETTER: f64 = 0.55;

pub fn nothing() -> Undrawn {
    Undrawn { objects: Vec::new(), sheets: Vec::new() }
}

/// It is of the view's own window, and so says nothing of its menus.
pub struct Drawing<'a> {
    /// While the view was read.
    pub meanwhile: &'a [Rect],
    pub since: &'a [Rect],
    /// Where its sheet now looks different, if that is known.
    pub changed: Option<Vec<Rect>>,
}

/// The place of its sheet, if it has just one.
pub fn sheet_of(view: &View) -> Option<Rect> {
    let mut sheets = view.items.iter().filter(|item| is_a_sheet(view, item));
    sheets.next().filter(|_| sheets.next().is_none())?.extents
}

pub fn of(view: &View, drawing: &Drawing) -> Undrawn {
    let margin = if view.scale == 1.0 { 0 } else { MARGIN * view.scale.ceil() as u32 };
    let widened =
        |parts: &[&[Rect]]| Vec::from_iter(parts.concat().into_iter().map(|it| grown(it, margin)));
    let drawn = widened(&[drawing.meanwhile, drawing.since]);
    let own = 0..view.descendants(0).end;
    let (mut undrawn, mut is_still) = (nothing(), vec![false; own.end]);
    for index in own.skip(1) {
        let item = &view.items[index];
        let parent = item.parent.unwrap_or_default() as usize;
        let is_drawn = |place| drawn.iter().any(|part| overlap(*part, place).is_some());
        // What is partly or wholly out of view can move with no drawing where it was.
        let shows_whole = |place: Rect| {
            let mut around = view.ancestors(index).filter_map(|at| view.items[at].extents);
            around.all(|it| overlap(it, place).is_some_and(|both| size(both) == size(place)))
        };
        if item.is_a_sheet_cell() {
            continue;
        }
        is_still[index] = item.extents.map_or(is_still[parent], |place| {
            !is_drawn(place) && (is_still[parent] || shows_whole(place))
        });
        if is_still[index] && !item.is(FOCUSED | TRANSIENT) {
            undrawn.objects.push(item.object.clone());
        }
        if let Some(place) = item.extents.filter(|_| is_a_sheet(view, item)) {
            // Calc draws all of its cells again when one is entered.
            let in_doubt = drawing.changed.as_ref().map(|changed| {
                let cells = view.descendants(index).filter_map(|at| cut_off(&view.items[at]));
                widened(&[
                    drawing.meanwhile,
                    changed,
                    &Vec::from_iter(cells.filter(|it| is_drawn(*it))),
                ])
            });
            let parts =
                in_doubt.as_ref().unwrap_or(&drawn).iter().filter_map(|part| overlap(*part, place));
            let parts = parts.map(|part| within(part, place, view.scale));
            undrawn.sheets.push((item.object.clone(), parts.collect()));
        }
    }
    undrawn
}

pub fn is_a_sheet(view: &View, item: &Item) -> bool {
    item.kind() == "table"
        && item.parent.is_some_and(|at| view.items[at as usize].role == SPREADSHEET)
}

/// The place of a cell whose text may not all show, and so can change with no pixel changing.
fn cut_off(cell: &Item) -> Option<Rect> {
    let (text, place) = cell.text.as_ref().zip(cell.extents)?;
    let needed = text.len() as f64 * WIDTH_OF_A_LETTER * f64::from(place.height);
    (text.contains('\n') || needed > f64::from(place.width)).then_some(place)
}

fn size(Rect { width, height, .. }: Rect) -> (u32, u32) {
    (width, height)
}

fn grown(Rect { x, y, width, height }: Rect, by: u32) -> Rect {
    let [x, y] = [x, y].map(|start| start.saturating_sub_unsigned(by));
    Rect { x, y, width: width + 2 * by, height: height + 2 * by }
}

/// In the toolkit's units, from the corner of `whole`.
fn within(part: Rect, whole: Rect, scale: f64) -> Rect {
    let [x, y] = [part.x - whole.x, part.y - whole.y].map(|it| (f64::from(it) / scale) as i32);
    let [width, height] = [part.width, part.height].map(|it| (f64::from(it) / scale).ceil() as u32);
    Rect { x, y, width, height }
}
