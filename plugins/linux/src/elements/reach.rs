//! Where a click reaches an element, and nothing else.

use super::element::gone;
use super::outline::Outline;
use super::roles::Facts;
use super::view::{Space, View};
use agent_plugin_kit::types::{Error, ErrorCode, Node, Point, Rect, Window};
use agent_plugin_kit::{Result, atspi_hits};
use std::time::Duration;

/// Where to try, in sixteenths of the width and the height, best first.
const SPOTS: [(u32, u32); 9] =
    [(8, 8), (3, 8), (13, 8), (8, 3), (8, 13), (1, 2), (15, 2), (1, 14), (15, 14)];

/// A page first answers with a guess, and looks properly in the background.
const LOOKING: Duration = Duration::from_millis(4);
const MOST_LOOKS: u32 = 6;

/// What a click at one point would reach.
#[derive(Clone, Copy, PartialEq)]
enum Hit {
    Itself,
    /// Something around it, or nothing that is known. Nothing says that it is covered.
    Unclear,
    /// One of its own buttons or links, which would do something else.
    Control,
    Other(usize),
}

/// A point at which a real click reaches the element now.
pub fn locate(window: &Window, node: &Node, space: Space) -> Result<Point> {
    let view = View::read(window, space)?;
    let own = view.position(node).ok_or_else(gone)?;
    let area = visible_part(&view, own).ok_or_else(|| {
        ErrorCode::ElementUnavailable.because("the element is out of view; scroll to it first")
    })?;
    best_spot(&view, own, area, |point| match popup_over(&view, own, point, space) {
        Some(popup) => Ok(Hit::Other(popup)),
        None => hit(&view, own, point),
    })
}

/// Refuses an element of a page that something else there covers, as a person would find it.
pub fn require_uncovered(window: &Window, node: &Node) -> Result<()> {
    let Some(view) = View::latest(window) else { return Ok(()) };
    let own = view.position(node).filter(|own| page_of(&view, *own).is_some());
    let Some((own, area)) = own.and_then(|own| Some((own, visible_part(&view, own)?))) else {
        return Ok(());
    };
    let reaches = |point| match hit(&view, own, point)? {
        Hit::Other(other) => Ok(Hit::Other(other)),
        _ => Ok(Hit::Itself),
    };
    best_spot(&view, own, area, reaches).map(drop)
}

fn best_spot(
    view: &View,
    own: usize,
    area: Rect,
    hit: impl Fn(Point) -> Result<Hit>,
) -> Result<Point> {
    let mut tried = Vec::new();
    for (x, y) in SPOTS {
        let along = |start: i32, length: u32, part| {
            start.saturating_add_unsigned(length.saturating_mul(part) / 16)
        };
        let point = Point { x: along(area.x, area.width, x), y: along(area.y, area.height, y) };
        match hit(point)? {
            Hit::Itself => return Ok(point),
            hit => tried.push((point, hit)),
        }
    }
    let first = |wanted| tried.iter().find(|(_, hit)| *hit == wanted).map(|(point, _)| *point);
    let cover = tried
        .iter()
        .find_map(|(_, hit)| if let Hit::Other(other) = hit { Some(*other) } else { None });
    // Where controls fill it, it only wraps them.
    let spot = first(Hit::Unclear).or(first(Hit::Control)).filter(|_| cover.is_none());
    spot.ok_or_else(|| covered(view, cover.unwrap_or(own)))
}

fn visible_part(view: &View, own: usize) -> Option<Rect> {
    // A menu can reach past its window.
    let around = view.ancestors(own).map(|index| &view.items[index]);
    let mut clips = (around.take_while(|item| item.kind() != "menu"))
        .filter(|item| {
            matches!(item.kind(), "scroll area" | "document" | "window" | "dialog")
                || item.action(&["scrollDown", "scrollUp"]).is_some()
        })
        .filter_map(|item| item.extents);
    clips.try_fold(view.items[own].extents?, overlap)
}

/// A list that the app has open. On Wayland a popup does not know where it is.
fn popup_over(view: &View, own: usize, point: Point, space: Space) -> Option<usize> {
    let is_in_frame = view.ancestors(own).last() == Some(0);
    if space != Space::Screen || view.quirks.has_phantom_menus || !is_in_frame {
        return None;
    }
    (1..view.items.len()).find(|index| {
        let item = &view.items[*index];
        item.parent.is_none()
            && item.kind() == "window"
            && item.extents.is_some_and(|area| area.contains(point))
    })
}

/// The page that can say what is on top at an element. A select's list is drawn apart from it.
fn page_of(view: &View, own: usize) -> Option<usize> {
    let is = |kind| move |index: &usize| view.items[*index].kind() == kind;
    let page = view.ancestors(own).filter(is("document")).last();
    page.filter(|_| {
        view.quirks.has_pages && !view.ancestors(own).any(|index| is("combo box")(&index))
    })
}

fn hit(view: &View, own: usize, point: Point) -> Result<Hit> {
    let Some(page) = page_of(view, own) else {
        // Other toolkits give the first child whose box has the point, whatever lies on top.
        let mut below = own + 1..view.items.len();
        let is_there =
            |index: &usize| view.items[*index].extents.is_some_and(|it| it.contains(point));
        let control = holds_controls(view, own)
            && below.any(|it| is_there(&it) && judge(view, own, it) == Hit::Control);
        return Ok(if control { Hit::Control } else { Hit::Itself });
    };
    let ask = || -> Result<Hit> {
        let object = atspi_hits::object_at(&view.items[page].object, view.in_page(point))?;
        let found = view.items.iter().position(|item| Some(&item.object) == object.as_ref());
        Ok(found.map_or(Hit::Unclear, |found| judge(view, own, found)))
    };
    let mut answer = ask()?;
    for look in 1..MOST_LOOKS {
        std::thread::sleep(LOOKING * look);
        let earlier = std::mem::replace(&mut answer, ask()?);
        if earlier == answer && (answer == Hit::Itself || look > 1) {
            break;
        }
    }
    Ok(answer)
}

fn judge(view: &View, own: usize, found: usize) -> Hit {
    let lineage = || [found].into_iter().chain(view.ancestors(found));
    let is_its_label =
        |index: usize| view.items[own].labelled_by.contains(&view.items[index].object);
    if let Some(depth) = lineage().position(|index| index == own || is_its_label(index)) {
        let is_control = |index: usize| {
            matches!(
                view.items[index].kind(),
                "button" | "toggle button" | "link" | "checkbox" | "switch"
            )
        };
        if lineage().take(depth).any(is_control) { Hit::Control } else { Hit::Itself }
    } else if view.ancestors(own).any(|index| index == found) {
        Hit::Unclear
    } else {
        Hit::Other(found)
    }
}

fn holds_controls(view: &View, own: usize) -> bool {
    matches!(view.items[own].kind(), "list item" | "row" | "tree item" | "tab" | "group")
}

fn covered(view: &View, cover: usize) -> Error {
    if view.items[cover].parent.is_none() {
        return ErrorCode::ElementUnavailable
            .because("a list that the app has open covers the element; press escape first");
    }
    let outline = Outline::new(view);
    let lineage = [cover].into_iter().chain(view.ancestors(cover));
    let mut named = lineage
        .take_while(|index| view.items[*index].kind() != "document")
        .map(|index| outline.name(index));
    let what = named
        .find(|name| !name.is_empty())
        .map_or("a layer with no name".into(), |name| format!("{name:?}"));
    ErrorCode::ElementUnavailable.because(format!(
        "{what} covers the element; close that or scroll, and look at an image if it is unclear"
    ))
}

fn overlap(one: Rect, other: Rect) -> Option<Rect> {
    let span = |(a, a_length): (i32, u32), (b, b_length): (i32, u32)| {
        let end = a.saturating_add_unsigned(a_length).min(b.saturating_add_unsigned(b_length));
        (end > a.max(b)).then(|| (a.max(b), end.abs_diff(a.max(b))))
    };
    let (x, width) = span((one.x, one.width), (other.x, other.width))?;
    let (y, height) = span((one.y, one.height), (other.y, other.height))?;
    Some(Rect { x, y, width, height })
}
