//! From a target to the point of the tab at which it is topmost, through every frame around it.

use crate::script::{Element, Outcome};
use crate::settle::{self, Settling};
use crate::tab::Tab;
use agent_plugin_kit::types::{Acted, Point, Target};
use agent_plugin_kit::{Result, devtools};
use serde_json::json;

/// In the CSS pixels of a tab's viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
    /// It is a native list, or one of its options.
    pub is_list: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The page swallows the next press if that would reach anything else.
    Press,
    Touch,
    /// Any point within it will do, as for the wheel or a drop.
    Area,
}

impl Spot {
    pub fn at(tab: Tab, point: Point) -> Self {
        let (x, y) = ((point.x - tab.origin.x).into(), (point.y - tab.origin.y).into());
        Self { x, y, is_list: false }
    }
}

/// None if the target had to be scrolled to, and must be aimed at again.
pub fn aim(tab: Tab, target: &Target, purpose: Purpose) -> Result<Option<Spot>> {
    match target {
        Target::Point(point) => Ok(Some(Spot::at(tab, *point))),
        Target::Element(node) => aim_at(tab, Element::of(node), purpose),
    }
}

pub fn aim_at(tab: Tab, element: Element, purpose: Purpose) -> Result<Option<Spot>> {
    if element.id == 0 {
        let (width, height) = tab.size()?;
        return Ok(Some(Spot {
            x: f64::from(width) / 2.0,
            y: f64::from(height) / 2.0,
            is_list: false,
        }));
    }
    let given =
        json!({"is_guarded": purpose == Purpose::Press, "is_loose": purpose == Purpose::Area});
    let mut found: Outcome = element.run("page.locate", given)?;
    let (is_list, mut document) = (found.is_list, element.document);
    while found.refusal.is_none()
        && let Some((outer, id)) = devtools::outer_element(document)?
    {
        found = Element { document: outer, id }
            .run("page.through", json!({"x": found.x, "y": found.y}))?;
        document = outer;
    }
    if found.may_scroll && reveal(tab, element)? {
        return Ok(None);
    }
    found.accepted().map(|Outcome { x, y, .. }| Some(Spot { x, y, is_list }))
}

/// As [`aim_at`], within one input of several parts, which cannot go back to the host.
pub fn reach(tab: Tab, element: Element, purpose: Purpose) -> Result<Spot> {
    let spot = aim_at(tab, element, purpose)?
        .map_or_else(|| aim_at(tab, element, purpose), |it| Ok(Some(it)))?;
    spot.ok_or_else(crate::pointer::restless)
}

pub fn reveal_target(tab: Tab, target: &Target) -> Result<Acted> {
    if let Target::Element(node) = target {
        reveal(tab, Element::of(node))?;
    }
    Ok(Acted::only_prepared())
}

/// Says whether that moved it.
fn reveal(tab: Tab, element: Element) -> Result<bool> {
    // Looking is no input, so an element that has gone is refused with nothing sent.
    let found: Outcome = element.run("page.locate", json!({}))?;
    if found.refusal.as_deref() == Some("gone") {
        return found.accepted().map(|_| false);
    }
    let settling = Settling::begin(tab, settle::AFTER_SCROLL)?;
    let has_moved =
        tab.operate::<Outcome>(element, "page.reveal", json!({}))?.accepted()?.has_moved;
    if has_moved {
        settling.finish()?;
    }
    Ok(has_moved)
}
