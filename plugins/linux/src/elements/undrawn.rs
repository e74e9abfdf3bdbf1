//! Which elements of a view lie where nothing has been drawn since it was read.

use super::layers::overlap;
use super::roles::{FOCUSED, Facts, SPREADSHEET, TRANSIENT};
use super::view::View;
use agent_plugin_kit::atspi_reuse::Undrawn;
use agent_plugin_kit::types::Rect;

/// Places are rounded when they are scaled.
const MARGIN: u32 = 1;

pub fn nothing() -> Undrawn {
    Undrawn { objects: Vec::new(), sheets: Vec::new() }
}

/// `drawn` is of the view's own window, and so says nothing of its menus.
pub fn of(view: &View, drawn: &[Rect]) -> Undrawn {
    let margin = if view.scale == 1.0 { 0 } else { MARGIN * view.scale.ceil() as u32 };
    let drawn = Vec::from_iter(drawn.iter().map(|part| grown(*part, margin)));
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
        if let Some(place) = item.extents.filter(|_| view.items[parent].role == SPREADSHEET) {
            let parts = drawn.iter().filter_map(|part| overlap(*part, place));
            let parts = parts.map(|part| within(part, place, view.scale));
            undrawn.sheets.push((item.object.clone(), parts.collect()));
        }
    }
    undrawn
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
