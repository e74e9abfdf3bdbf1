//! Finding a window's frame in its app's tree, and where its elements are on the screen.

use super::identity::identities;
use super::roles::{ACTIVE, Facts, PARAGRAPH, ROOT_PANE};
use super::{eclipse, formula_bar, markup, popups, undrawn};
use crate::quirks::Quirks;
use agent_plugin_kit::atspi::{self, Application, Item, Reading};
use agent_plugin_kit::atspi_reuse::{self, Undrawn};
use agent_plugin_kit::types::{Desktop, ErrorCode, Node, Point, Rect, Window, WindowKind};
use agent_plugin_kit::{Result, atspi_hits, display};
use std::cell::Cell;
use std::ops::Range;
use std::time::{Duration, Instant};

/// A window can be on the screen a moment before its app lists it.
const CATCHING_UP: Duration = Duration::from_secs(1);

/// How much borders and shadows can add to a frame's width and height together.
const TRIMMINGS: f64 = 200.0;

/// How many of a tree's first items can stand for the whole window.
const NEAR_THE_FRAME: usize = 8;

/// What the positions that apps give are relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// As on X11.
    Screen,
    /// As on Wayland.
    Window,
}

/// What is showing in a window: its frame first, then its app's open menus.
pub struct View {
    pub quirks: &'static Quirks,
    /// Depth first, with extents in screen coordinates.
    pub items: Vec<Item>,
    pub identities: Vec<u64>,
    pub cut: bool,
    /// Screen units to one of the toolkit's.
    pub scale: f64,
    /// Where the toolkit's positions count from.
    origin: (f64, f64),
}

thread_local! {
    /// A window whose tree was waited for in vain, and is not waited for again.
    static BARE: Cell<Option<u64>> = const { Cell::new(None) };
}

impl View {
    pub(super) fn read_afresh(window: &Window, space: Space, mut undrawn: Undrawn) -> Result<Self> {
        let (began, was_bare) = (Instant::now(), BARE.take() == Some(window.id));
        loop {
            let app = application(window)?;
            let view = match frame_of(window, &app, space).transpose()? {
                Some(frame) if !is_anothers(frame, window)? => {
                    Self::read_frame(window, &app, frame, space, &undrawn)?
                }
                _ => None,
            };
            let late = began.elapsed() > CATCHING_UP || view.is_none() && was_bare;
            match view {
                Some(mut view) if late || !view.awaits_content() => {
                    return formula_bar::correct(&mut view).map(|()| view);
                }
                None if late => {
                    BARE.set(Some(window.id));
                    return Err(no_tree(window));
                }
                _ => std::thread::sleep(Duration::from_millis(25)),
            }
            undrawn = undrawn::nothing();
        }
    }

    /// A page can forget to publish its last move, until it is next asked what is at a point.
    pub(super) fn prompt_its_page(&self) {
        let is_a_page = |item: &Item| self.quirks.has_pages && item.kind() == "document";
        if let Some(page) = self.items.iter().position(is_a_page)
            && let Some(Rect { x, y, .. }) = self.items[page].extents
        {
            _ = atspi_hits::object_at(&self.items[page].object, self.as_in(page, Point { x, y }));
        }
    }

    fn read_frame(
        window: &Window,
        app: &Application,
        frame: &Item,
        space: Space,
        undrawn: &Undrawn,
    ) -> Result<Option<Self>> {
        let quirks = Quirks::of_running(app);
        let open = match space {
            Space::Screen if quirks.has_phantom_menus => popups::of(window)?,
            _ => Vec::new(),
        };
        let is_open = |other: &Item| {
            let middle = other.extents.filter(|_| other.name.is_empty()).map(|it| it.centre());
            other.object != frame.object
                && middle.is_some_and(|middle| open.iter().any(|popup| popup.contains(middle)))
        };
        let popups = app
            .frames
            .iter()
            .filter(|other| other.is_popup() && !frame.is_popup() || is_open(other));
        let roots: Vec<_> = [frame].into_iter().chain(popups).map(|f| f.object.clone()).collect();
        let reading = match quirks.draws_each_change && space == Space::Screen {
            true => atspi_reuse::read_again(&roots, undrawn)?,
            false => atspi::read(&roots, false)?,
        };
        let reading = if quirks.has_pages { eclipse::complete(reading)? } else { reading };
        let is_there = reading.items.first().is_some_and(|first| first.object == frame.object);
        let mut view = is_there.then(|| Self::of(reading, quirks, window.bounds, space));
        if let Some(view) = view.as_mut().filter(|_| quirks.misplaces_popovers) {
            popups::align(view, &popups::of(window)?);
        }
        Ok(view)
    }

    /// `reading` begins with the frame of a window that is at `bounds`.
    pub fn of(reading: Reading, quirks: &'static Quirks, bounds: Rect, space: Space) -> Self {
        let Reading { mut items, cut } = reading;
        // Writer puts a paragraph that it made out of view in a corner, until the next scroll.
        for item in items.iter_mut().filter(|it| it.role == PARAGRAPH || it.kind() == "heading") {
            item.extents.take_if(|it| (it.width, it.height) == (1, 1) && !quirks.has_pages);
        }
        align_embedded(&mut items);
        let placement = Placement::of(&items, bounds, quirks, space);
        let of_pages = Placement { scale: 1.0, ..placement };
        let mut is_in_page = Vec::with_capacity(items.len());
        for item in &mut items {
            let inherited = item.parent.is_some_and(|parent| is_in_page[parent as usize]);
            is_in_page.push(inherited || quirks.pages_count_pixels && item.kind() == "document");
            let is_in_pixels = is_in_page.last() == Some(&true)
                || quirks.points_count_pixels && markup::is_a_run(item);
            let placement = if is_in_pixels { &of_pages } else { &placement };
            item.extents = item.extents.map(|extents| placement.apply(extents));
        }
        items[0].extents = Some(bounds);
        if quirks.is_made_of_markup {
            markup::tidy(&mut items);
        }
        let identities = identities(&items, quirks);
        Self { quirks, items, identities, cut, scale: placement.scale, origin: placement.origin }
    }

    /// A part of this view with all that is in it, showing or not. It has no places on the screen.
    pub fn with_hidden(&self, root: usize) -> Result<Self> {
        let Reading { items, cut } =
            atspi::read(std::slice::from_ref(&self.items[root].object), true)?;
        let identities = identities(&items, self.quirks);
        Ok(Self { items, identities, cut, ..*self })
    }

    /// A point of the screen, as the frame or a page counts.
    pub fn as_in(&self, root: usize, Point { x, y }: Point) -> Point {
        let scale = if root == 0 && !self.quirks.points_count_pixels { self.scale } else { 1.0 };
        let own = |at: i32, origin: f64| ((f64::from(at) - origin.round()) / scale).round() as i32;
        Point { x: own(x, self.origin.0), y: own(y, self.origin.1) }
    }

    /// Where each element is. It differs after a scroll.
    pub fn corners(&self) -> Vec<Option<(i32, i32)>> {
        self.items.iter().map(|item| item.extents.map(|place| (place.x, place.y))).collect()
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        fn said(item: &Item) -> (&str, Option<&str>, u64) {
            (&item.name, item.text.as_deref(), item.states)
        }
        self.items.iter().map(said).eq(other.items.iter().map(said))
    }

    pub fn descendants(&self, index: usize) -> Range<usize> {
        let is_inside = |item: &&Item| item.parent.is_some_and(|parent| parent as usize >= index);
        index + 1..index + 1 + self.items[index + 1..].iter().take_while(is_inside).count()
    }

    pub fn awaits_content(&self) -> bool {
        let is_unplaced = |item: &Item| item.kind() == "document" && item.extents.is_none();
        self.quirks.content_advice.is_some() && self.items.len() == 1
            || self.quirks.is_made_of_markup && self.items.iter().any(is_unplaced)
    }

    pub fn position(&self, node: &Node) -> Option<usize> {
        self.identities.iter().position(|identity| *identity == node.identity)
    }

    pub fn position_of(&self, object: &str) -> Option<usize> {
        self.items.iter().position(|item| item.object == object)
    }

    /// An item's parent, its parent's, and so on, by position.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        let parent = |index: &usize| self.items[*index].parent.map(|parent| parent as usize);
        std::iter::successors(parent(&index), parent)
    }
}

pub fn application(window: &Window) -> Result<Application> {
    atspi::find_application(window.app.pid)?.ok_or_else(|| no_tree(window))
}

fn no_tree(window: &Window) -> agent_plugin_kit::types::Error {
    let name = &window.app.name;
    let advice = match Quirks::of_app(&window.app.id).content_advice {
        Some(_) if window.kind == WindowKind::Dialog => {
            "In a file chooser, type the whole path, then press alt+o: Enter may cancel it"
        }
        _ if window.kind == WindowKind::Dialog => "Its other windows may have one",
        Some(advice) => advice,
        None => "If the app was running already, it may publish one when open starts it afresh",
    };
    ErrorCode::StructuredStateUnavailable.because(format!(
        "{name} publishes no accessibility tree for this window; observe it with show=image, and \
         use points and keys. {advice}"
    ))
}

/// Nothing links a frame to a window, so it is the one most alike in title and geometry.
fn frame_of<'a>(window: &Window, app: &'a Application, space: Space) -> Option<Result<&'a Item>> {
    let (bounds, quirks) = (window.bounds, Quirks::of_running(app));
    let unlikeness = |frame: &Item| {
        let extents = frame.extents.unwrap_or(Rect { x: 0, y: 0, width: 0, height: 0 });
        let scale = scale(extents, bounds, quirks);
        let gap = |own: f64, real: f64| (own - real / scale).abs();
        let size = gap(extents.width.into(), bounds.width.into())
            + gap(extents.height.into(), bounds.height.into());
        let position = match is_relative(quirks, space) {
            true => 0.0,
            false => {
                gap(extents.x.into(), bounds.x.into()) + gap(extents.y.into(), bounds.y.into())
            }
        };
        let retitled = frame.name != window.title;
        let rank = (retitled, (size + position) as u64, frame.is(ACTIVE) != window.active);
        // Chromium's file chooser has no frame, and can be as large as the browser's.
        let is_its_parent =
            window.kind == WindowKind::Dialog && frame.kind() == "window" && !frame.name.is_empty();
        (!retitled || size < TRIMMINGS && !is_its_parent).then_some(rank)
    };
    let ranked = app.frames.iter().filter_map(|frame| Some((unlikeness(frame)?, frame)));
    let mut ranked = Vec::from_iter(ranked);
    ranked.sort_by_key(|(rank, _)| *rank);
    Some(match ranked[..] {
        [] => return None,
        [(best, _), (next, _), ..] if best == next => Err(ErrorCode::StructuredStateUnavailable.because(
            "this window cannot be told from another of its app, so its tree is not known; observe \
             it with show=image, or press a key in it with delivery=foreground to make it the active one",
        )),
        [(_, frame), ..] => Ok(frame),
    })
}

/// While a new window's frame is not listed yet, that of an older one is the most alike.
fn is_anothers(frame: &Item, window: &Window) -> Result<bool> {
    let has_its_title = |other: &Window| {
        other.id != window.id && other.app.pid == window.app.pid && other.title == frame.name
    };
    Ok(!frame.name.is_empty()
        && frame.name != window.title
        && Desktop::from(display::survey()?).windows.iter().any(has_its_title))
}

/// LibreOffice places what it draws itself as if no menu bar of the toolkit's were above it. Its
/// root pane fills the widget that holds it, which shows by how much.
///
/// It also embeds widgets of the toolkit's, which know their places. Those fit in what holds them
/// only if they are left alone.
fn align_embedded(items: &mut [Item]) {
    // For each item: its shift, the nearest place at or above it, and whether it is in a document.
    let mut known: Vec<((i32, i32), Option<Rect>, bool)> = Vec::with_capacity(items.len());
    for item in items {
        let (mut shift, holder, in_document) =
            item.parent.map_or(((0, 0), None, false), |parent| known[parent as usize]);
        if let Some((own, holder)) = item.extents.zip(holder) {
            let fits = |down: i32| {
                let top = i64::from(own.y) + i64::from(down) - i64::from(holder.y);
                top >= 0 && top + i64::from(own.height) <= i64::from(holder.height)
            };
            if item.role == ROOT_PANE && (own.width, own.height) == (holder.width, holder.height) {
                shift = (holder.x - own.x, holder.y - own.y);
            } else if !in_document && fits(0) && !fits(shift.1) {
                shift = (0, 0);
            }
        }
        if let Some(place) = &mut item.extents {
            (place.x, place.y) = (place.x + shift.0, place.y + shift.1);
        }
        known.push((shift, item.extents.or(holder), in_document || item.kind() == "document"));
    }
}

fn is_relative(quirks: &Quirks, space: Space) -> bool {
    space == Space::Window || quirks.positions_are_relative
}

fn scale(frame: Rect, bounds: Rect, quirks: &Quirks) -> f64 {
    let ratio = f64::from(bounds.width) / f64::from(frame.width.max(1));
    ((ratio / quirks.scale_step).round() * quirks.scale_step).clamp(1.0, 4.0)
}

struct Placement {
    scale: f64,
    origin: (f64, f64),
}

impl Placement {
    fn of(items: &[Item], bounds: Rect, quirks: &Quirks, space: Space) -> Self {
        let Some(frame) = items[0].extents else { return Self { scale: 1.0, origin: (0.0, 0.0) } };
        let scale = scale(frame, bounds, quirks);
        if !is_relative(quirks, space) {
            return Self { scale, origin: (0.0, 0.0) };
        }
        // The frame includes its shadow. Something near it in the tree may be the window proper.
        let fills = |own: u32, real: u32| (f64::from(own) - f64::from(real) / scale).abs() < 1.0;
        let mut places = items.iter().take(NEAR_THE_FRAME).filter_map(|item| item.extents);
        if let Some(own) =
            places.find(|it| fills(it.width, bounds.width) && fills(it.height, bounds.height))
        {
            let at = |real: i32, own: i32| f64::from(real) - f64::from(own) * scale;
            return Self { scale, origin: (at(bounds.x, own.x), at(bounds.y, own.y)) };
        }
        // Otherwise the shadow is even at the sides, and ends at the title bar.
        let excess = |own: u32, real: u32| f64::from(own) - f64::from(real) / scale;
        let (wide, high) = (excess(frame.width, bounds.width), excess(frame.height, bounds.height));
        let children = items.iter().filter(|item| item.parent == Some(0));
        let top =
            children.filter_map(|item| Some(f64::from(item.extents?.y - frame.y))).reduce(f64::min);
        let top = top.filter(|top| (0.0..=high).contains(top)).unwrap_or(high / 2.0);
        let x = f64::from(bounds.x) - (f64::from(frame.x) + wide / 2.0) * scale;
        let y = f64::from(bounds.y) - (f64::from(frame.y) + top) * scale;
        Self { scale, origin: (x, y) }
    }

    fn apply(&self, extents: Rect) -> Rect {
        let Self { scale, origin: (x, y) } = *self;
        Rect {
            x: (x + f64::from(extents.x) * scale).round() as i32,
            y: (y + f64::from(extents.y) * scale).round() as i32,
            width: (f64::from(extents.width) * scale).round() as u32,
            height: (f64::from(extents.height) * scale).round() as u32,
        }
    }
}
