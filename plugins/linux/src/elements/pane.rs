//! The box that scrolls around an element, and how large a page of it is.

use super::layers::{self, free_pieces, overlap};
use super::roles::{Facts, HORIZONTAL};
use super::view::View;
use agent_plugin_kit::atspi::Item;
use agent_plugin_kit::types::{Point, Rect, ScrollUnit};

/// A page leaves a little of the last one in view.
const PAGE_SHARE: f64 = 0.9;

pub struct Pane<'a> {
    view: &'a View,
    pub index: usize,
    /// Where its content shows: within the boxes around it, and below its headers.
    pub area: Rect,
}

impl<'a> Pane<'a> {
    /// The innermost that shows, of the element itself and the boxes around it.
    pub fn of(view: &'a View, own: usize) -> Option<Self> {
        Self::at(view, own).or_else(|| Self::around(view, own).next())
    }

    /// Innermost first.
    pub fn around(view: &'a View, own: usize) -> impl Iterator<Item = Self> {
        layers::containers(view, own).filter_map(|index| Self::at(view, index))
    }

    pub fn under(view: &'a View, point: Point) -> Option<Self> {
        let is_there =
            |index: &usize| view.items[*index].extents.is_some_and(|it| it.contains(point));
        let there = (0..view.items.len()).rev().filter(is_there);
        there.filter_map(|index| Self::at(view, index)).find(|pane| pane.area.contains(point))
    }

    pub fn is(view: &View, index: usize) -> bool {
        let item = &view.items[index];
        match item.kind() {
            _ if item.action(&["scrollDown", "scrollUp"]).is_some() => true,
            _ if layers::seems_to_scroll(view, index) => true,
            "table" | "tree" | "list" => view.quirks.lists_hide_their_bars,
            "scroll area" => bars(view, index).next().is_some(),
            _ => view.quirks.clips_all_children && bars(view, index).next().is_some(),
        }
    }

    fn at(view: &'a View, index: usize) -> Option<Self> {
        let whole = Self::is(view, index).then(|| layers::visible_part(view, index))??;
        let parts = view.items[view.descendants(index)].iter();
        let headers = parts.filter(|part| part.kind() == "column header" && !view.quirks.has_pages);
        let at_the_top = |it: &Rect| it.y.abs_diff(whole.y) <= layers::sliver(view);
        let across = |it: Rect| Rect { x: whole.x, width: whole.width, ..it };
        let headers = headers.filter_map(|header| header.extents.filter(at_the_top).map(across));
        let area = *free_pieces(view, whole, &Vec::from_iter(headers)).first()?;
        Some(Self { view, index, area })
    }

    /// Its scroll bars, if they are known to count in pixels.
    pub fn pixel_bars(&self) -> impl Iterator<Item = &'a Item> {
        let view = self.view;
        let counts_pixels = view.quirks.bars_count_pixels
            || view.quirks.clips_all_children && self.content().any(|it| self.is_cut(it));
        bars(view, self.index).filter(move |_| counts_pixels)
    }

    fn content(&self) -> impl Iterator<Item = Rect> {
        self.view.items[self.view.descendants(self.index)].iter().filter_map(|part| part.extents)
    }

    fn is_cut(&self, part: Rect) -> bool {
        overlap(part, self.area).is_none_or(|it| (it.width, it.height) != (part.width, part.height))
    }

    /// Whether a row would fit, and is not all there.
    pub fn cuts_off(&self, row: Rect) -> bool {
        let shown = overlap(row, self.area).map_or(0, |it| it.height);
        row.height <= self.area.height && shown + (self.view.scale.ceil() as u32) < row.height
    }

    /// The nearest place to `y` for the middle of a row, at which all of it shows if it can.
    pub fn middle_near(&self, y: i32, height: u32) -> i32 {
        let room = (self.area.height.abs_diff(height) / 2) as i32;
        let middle = self.area.centre().y;
        if height <= self.area.height { y.clamp(middle - room, middle + room) } else { y }
    }

    /// How far one of `unit` goes along a bar, in the toolkit's units.
    pub fn length_of(&self, unit: ScrollUnit, bar: &Item) -> f64 {
        match unit {
            ScrollUnit::Pages => self.length(bar.is(HORIZONTAL)) * PAGE_SHARE,
            ScrollUnit::WheelSteps => self.wheel_step(bar.is(HORIZONTAL)),
        }
    }

    pub fn wheel_steps_in_a_page(&self, is_across: bool) -> i32 {
        ((self.length(is_across) * PAGE_SHARE / self.wheel_step(is_across)) as i32).max(1)
    }

    pub fn wheel_step(&self, is_across: bool) -> f64 {
        let parts = self.view.items[self.view.descendants(self.index)].iter();
        let mut rows = parts.filter(|it| matches!(it.kind(), "cell" | "list item" | "tree item"));
        let row = rows.find_map(|row| row.extents);
        let row = row.map(|row| if is_across { row.width } else { row.height });
        let row = row.map(|length| f64::from(length) / self.view.scale);
        (self.view.quirks.wheel_step)(self.length(is_across), row)
    }

    fn length(&self, is_across: bool) -> f64 {
        f64::from(if is_across { self.area.width } else { self.area.height }) / self.view.scale
    }
}

fn bars(view: &View, pane: usize) -> impl Iterator<Item = &Item> {
    let is_its_own = move |bar: &usize| {
        // Qt wraps each bar.
        let mut around =
            view.ancestors(*bar).skip_while(|index| view.descendants(*index).len() == 1);
        around.next() == Some(pane)
    };
    let bars = view.descendants(pane).filter(|index| view.items[*index].kind() == "scroll bar");
    // GTK 4 keeps the position in a part of the bar.
    bars.filter(is_its_own).filter_map(|bar| {
        view.items[bar..view.descendants(bar).end].iter().find(|part| part.number.is_some())
    })
}
