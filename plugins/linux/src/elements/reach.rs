//! Where a click reaches an element, and nothing else.

use super::catching_up::await_true_answer;
use super::element::gone;
use super::layers::{self, Layer, free_pieces, visible_part};
use super::outline::Outline;
use super::roles::Facts;
use super::view::{Space, View};
use crate::presses;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::{Error, ErrorCode, Node, Point, Rect, Window};
use agent_plugin_kit::{Result, atspi_hits};
use std::time::Duration;

/// Where else to try, in sixteenths of the width and the height, best first.
const SPOTS: [(u32, u32); 9] =
    [(8, 8), (3, 8), (13, 8), (8, 3), (8, 13), (1, 2), (15, 2), (1, 14), (15, 14)];

/// A page first answers with a guess, and looks properly in the background.
const LOOKING: Duration = Duration::from_millis(4);
const MOST_LOOKS: u32 = 6;
/// The most that toolkits put between a field's side and its text.
const PADDING: f64 = 12.0;

/// What a click at one point would reach.
#[derive(Clone, Copy, PartialEq)]
enum Hit {
    Itself,
    /// Something around it, or nothing that is known. Nothing says that it is covered.
    Unclear,
    /// One of its own buttons, links or lower rows, which would do something else.
    Control,
    Other(usize),
}

/// How an element can be reached as things stand.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    At(Point),
    Under(usize),
    OutOfView,
}

/// A point at which a real click reaches the element now.
pub fn locate(window: &Window, node: &Node, space: Space) -> Result<Point> {
    let (earlier, view) = (View::latest(window), View::read(window, space)?);
    let own = view.position(node).ok_or_else(gone)?;
    require_as_read(earlier.as_deref(), node, &view.items[own])?;
    point_of(&view, own, space)
}

/// The host checked the element's name in `earlier`, and raising its window has taken time since.
pub fn require_as_read(earlier: Option<&View>, node: &Node, now: &Item) -> Result<()> {
    let then = earlier.and_then(|view| Some(&view.items[view.position(node)?]));
    let ticks =
        earlier.is_some_and(|it| it.quirks.tab_name_ends_at.is_some() && now.kind() == "tab");
    match then.filter(|then| then.name != now.name && !ticks) {
        Some(_) => Err(ErrorCode::StaleState
            .because("the element was renamed just before the input; observe again")),
        None => Ok(()),
    }
}

/// As [`locate`], for a field that was found earlier.
pub fn locate_field(window: &Window, field: &Item, space: Space) -> Result<Point> {
    let view = View::read(window, space)?;
    point_of(&view, view.position_of(&field.object).ok_or_else(gone)?, space)
}

fn point_of(view: &View, own: usize, space: Space) -> Result<Point> {
    let popups = popups_over(view, own, space);
    let best = reach(view, own, &popups, &[])?.point(view)?;
    let Some(joining) = presses::joining_area().filter(|area| area.contains(best)) else {
        return Ok(best);
    };
    // A field's border and padding take no clicks, so waiting is better than going near an edge.
    let margin = (PADDING * view.scale) as u32;
    let is_well_inside = |point: &Point| {
        let ends =
            [point.x.saturating_sub_unsigned(margin), point.x.saturating_add_unsigned(margin)];
        let area = visible_part(view, own);
        point.y.abs_diff(best.y) <= 1
            && area
                .is_some_and(|area| ends.iter().all(|x| area.contains(Point { x: *x, ..*point })))
    };
    let aside = reach(view, own, &popups, &[joining])?.point(view).ok();
    Ok(aside.filter(is_well_inside).unwrap_or(best))
}

/// Refuses an element that something else in its window covers, as a person would find it.
pub fn require_uncovered(window: &Window, node: &Node) -> Result<()> {
    let Some(view) = View::latest(window) else { return Ok(()) };
    let Some(own) = view.position(node) else { return Ok(()) };
    // One that has no place of its own is reached through what holds it.
    let mut around = [own].into_iter().chain(layers::containers(&view, own));
    let shown = around.find(|index| visible_part(&view, *index).is_some());
    match shown.map(|shown| reach(&view, shown, &[], &[])).transpose()? {
        Some(Reach::Under(cover)) => Err(covered(&view, cover)),
        _ => Ok(()),
    }
}

impl Reach {
    pub fn point(self, view: &View) -> Result<Point> {
        match self {
            Self::At(point) => Ok(point),
            Self::Under(cover) => Err(covered(view, cover)),
            Self::OutOfView => Err(ErrorCode::ElementUnavailable
                .because("the element is out of view; scroll to it first")),
        }
    }
}

/// It keeps off `shunned` where it can.
pub fn reach(view: &View, own: usize, popups: &[Layer], shunned: &[Rect]) -> Result<Reach> {
    let Some(area) = visible_part(view, own) else { return Ok(Reach::OutOfView) };
    let above = layers::above(view, own, area);
    let page = page_of(view, own);
    let is_in_a_menu = view.ancestors(own).any(|index| view.items[index].kind() == "menu");
    let asks_the_window = view.quirks.has_pages && !view.quirks.pages_guess && !is_in_a_menu;
    let hit = |point: Point| match (popups.iter().find(|it| it.area.contains(point)), page) {
        (Some(popup), _) => Ok(Hit::Other(popup.index)),
        (None, _) if asks_the_window => ask_surely(view, own, &above, point),
        (None, Some(page)) => ask_page(view, page, own, point),
        (None, None) if view.quirks.picks_at_points => ask_window(view, own, &above, point),
        (None, None) => Ok(by_boxes(&above, point)),
    };
    let mut tried = Vec::new();
    for point in candidates(view, own, area, &[popups, &above].concat(), shunned) {
        match hit(point)? {
            Hit::Itself => return Ok(Reach::At(point)),
            hit => tried.push((point, hit)),
        }
    }
    let first = |wanted| tried.iter().find(|(_, hit)| *hit == wanted).map(|(point, _)| *point);
    let cover = tried
        .iter()
        .find_map(|(_, hit)| if let Hit::Other(other) = hit { Some(*other) } else { None });
    // Where controls fill it, it only wraps them.
    Ok(match (cover, first(Hit::Unclear).or(first(Hit::Control))) {
        (None, Some(point)) => Reach::At(point),
        (cover, _) => Reach::Under(cover.or(above.first().map(|it| it.index)).unwrap_or(own)),
    })
}

/// The points to try, best first.
fn candidates(view: &View, own: usize, area: Rect, over: &[Layer], shunned: &[Rect]) -> Vec<Point> {
    let area = without_arrows(view, own, area);
    let solid = Vec::from_iter(over.iter().filter(|it| !it.is_empty).map(|it| it.area));
    let is_in_a_page = page_of(view, own).is_some();
    let doubtful = match is_in_a_page {
        true => layers::neighbours(view, own, area),
        false => over.iter().map(|it| it.area).collect(),
    };
    let sure = [&solid, shunned, &controls_in(view, own)].concat();
    let mut points = Vec::new();
    for obstacles in [[&sure[..], &doubtful].concat(), sure, solid] {
        points.extend(free_pieces(view, area, &obstacles).iter().take(3).map(Rect::centre));
    }
    // Boxes only suggest where to ask an app that knows better.
    if is_in_a_page || view.quirks.picks_at_points {
        let along = |start: i32, length: u32, part| {
            start.saturating_add_unsigned(length.saturating_mul(part) / 16)
        };
        points.extend(SPOTS.map(|(x, y)| Point {
            x: along(area.x, area.width, x),
            y: along(area.y, area.height, y),
        }));
    }
    let mut seen = std::collections::HashSet::new();
    points.retain(|point| seen.insert((point.x, point.y)));
    points
}

/// A click on a spin button's arrows would change its value.
fn without_arrows(view: &View, own: usize, area: Rect) -> Rect {
    let item = &view.items[own];
    let field = item.extents.filter(|_| item.kind() == "spin button").map(|whole| {
        let arrows = (view.quirks.spin_arrows * view.scale) as u32;
        Rect { width: whole.width.saturating_sub(arrows).max(whole.width / 3), ..whole }
    });
    field.and_then(|field| layers::overlap(field, area)).unwrap_or(area)
}

fn controls_in(view: &View, own: usize) -> Vec<Rect> {
    let parts = view.descendants(own).filter(|index| is_a_control(view, *index, own));
    parts.filter_map(|index| view.items[index].extents).collect()
}

/// One that fills the element is only what the element wraps.
fn is_a_control(view: &View, part: usize, own: usize) -> bool {
    let size = |index: usize| view.items[index].extents.map(|it| (it.width, it.height));
    let kind = view.items[part].kind();
    // An expanded row's box takes in the rows below it.
    let is_a_lower_row = matches!(kind, "tree item" | "list item" | "menu item" | "row")
        && kind == view.items[own].kind();
    (is_a_lower_row || matches!(kind, "button" | "toggle button" | "link" | "checkbox" | "switch"))
        && size(part) != size(own)
}

/// The lists that the app has open. On Wayland a popup does not know where it is.
pub fn popups_over(view: &View, own: usize, space: Space) -> Vec<Layer> {
    let is_in_frame = view.ancestors(own).last() == Some(0);
    if space != Space::Screen || view.quirks.has_phantom_menus || !is_in_frame {
        return Vec::new();
    }
    let roots = view.items.iter().enumerate().skip(1);
    let lists = roots.filter(|(_, item)| item.parent.is_none() && item.kind() == "window");
    lists
        .filter_map(|(index, item)| Some(Layer { index, area: item.extents?, is_empty: false }))
        .collect()
}

/// The page that can say what is on top at an element. A select's list is drawn apart from it.
pub fn page_of(view: &View, own: usize) -> Option<usize> {
    let is = |kind| move |index: &usize| view.items[*index].kind() == kind;
    let page = [own].into_iter().chain(view.ancestors(own)).filter(is("document")).last();
    page.filter(|_| {
        view.quirks.has_pages && !view.ancestors(own).any(|index| is("combo box")(&index))
    })
}

fn by_boxes(above: &[Layer], point: Point) -> Hit {
    let cover = above.iter().rfind(|layer| !layer.is_empty && layer.area.contains(point));
    cover.map_or(Hit::Itself, |cover| Hit::Other(cover.index))
}

fn ask(view: &View, root: usize, own: usize, point: Point) -> Result<Hit> {
    let object = atspi_hits::object_at(&view.items[root].object, view.as_in(root, point))?;
    Ok(hit_of(view, own, object))
}

fn hit_of(view: &View, own: usize, object: Option<String>) -> Hit {
    let found = object.and_then(|object| view.position_of(&object));
    found.map_or(Hit::Unclear, |found| judge(view, own, found))
}

fn ask_window(view: &View, own: usize, above: &[Layer], point: Point) -> Result<Hit> {
    Ok(match ask(view, 0, own, point)? {
        Hit::Other(other) if layers::is_over(view, other, own) => Hit::Other(other),
        // It does not look into popovers.
        Hit::Other(_) | Hit::Unclear => by_boxes(above, point),
        hit => hit,
    })
}

/// Until a page has fetched its layers, the answer is nothing, or the page itself.
fn ask_surely(view: &View, own: usize, above: &[Layer], point: Point) -> Result<Hit> {
    Ok(match ask(view, 0, own, point)? {
        Hit::Unclear => match by_boxes(above, point) {
            Hit::Itself => Hit::Unclear,
            cover => cover,
        },
        hit => hit,
    })
}

fn ask_page(view: &View, page: usize, own: usize, point: Point) -> Result<Hit> {
    let spot = Rect { x: point.x, y: point.y, width: 1, height: 1 };
    let is_contested = !layers::neighbours(view, own, spot).is_empty();
    let mut answer = ask(view, page, own, point)?;
    for look in 1..MOST_LOOKS {
        std::thread::sleep(LOOKING * look);
        let earlier = std::mem::replace(&mut answer, ask(view, page, own, point)?);
        let enough = match answer {
            Hit::Itself => 1,
            // The guess takes a layer that lets clicks through for a cover.
            Hit::Other(other) if layers::is_empty(view, other) => MOST_LOOKS,
            _ => 2,
        };
        if earlier == answer && look >= enough {
            break;
        }
    }
    // The guess knows nothing of what is on top, and a click would go to whatever is.
    if is_contested && matches!(answer, Hit::Itself | Hit::Control) {
        return Ok(hit_of(view, own, await_true_answer(view, page, own, point)?));
    }
    Ok(answer)
}

fn judge(view: &View, own: usize, found: usize) -> Hit {
    let lineage = || [found].into_iter().chain(view.ancestors(found));
    let is_its_label =
        |index: usize| view.items[own].labelled_by.contains(&view.items[index].object);
    if let Some(depth) = lineage().position(|index| index == own || is_its_label(index)) {
        let is_guarded = lineage().take(depth).any(|index| is_a_control(view, index, own));
        if is_guarded { Hit::Control } else { Hit::Itself }
    } else if view.ancestors(own).any(|index| index == found) {
        Hit::Unclear
    } else {
        Hit::Other(found)
    }
}

fn covered(view: &View, cover: usize) -> Error {
    if view.items[cover].parent.is_none() {
        return ErrorCode::ElementUnavailable
            .because("a list that the app has open covers the element; press escape first");
    }
    let outline = Outline::new(view);
    let is_content = |index: &usize| {
        view.items[*index].parent.is_some() && view.items[*index].kind() != "document"
    };
    let around = view.ancestors(cover).take_while(is_content);
    let parts = [cover].into_iter().chain(view.descendants(cover)).chain(around);
    let name = parts.map(|index| outline.name(index)).find(|name| !name.is_empty());
    let what = name.map_or("a layer with no name".into(), |name| format!("{name:?}"));
    ErrorCode::ElementUnavailable.because(format!(
        "{what} covers the element; close that or scroll, and look at an image if it is unclear"
    ))
}
