//! Clicks, hovers, drags and scrolls.

use crate::aim::{self, Purpose, Spot};
use crate::keys;
use crate::script::{Element, Outcome};
use crate::settle::{self, Settling};
use crate::tab::{Tab, command};
use agent_plugin_kit::Result;
use agent_plugin_kit::devtools::{self, Command};
use agent_plugin_kit::types::{
    Acted, Button, Click, Drag, Effect, Error, ErrorCode, Modifiers, Point, Scroll, ScrollUnit,
    Settle, Target,
};
use serde_json::json;

const PIXELS_PER_STEP: i32 = 100;
/// Libraries start a drag only after several moves, and look for its target at each.
const MOVES_PER_LEG: u32 = 8;
/// A hover mostly changes only styles, which nothing announces.
const HOVER_MS: u32 = 40;

fn mouse(kind: &str, at: Spot, button: &str, count: u8, modifiers: Modifiers) -> Command {
    let modifiers = keys::bits(modifiers);
    let event = json!({"type": kind, "x": at.x, "y": at.y, "button": button, "clickCount": count, "modifiers": modifiers});
    command("Input.dispatchMouseEvent", event)
}

fn moved(to: Spot, modifiers: Modifiers) -> Command {
    mouse("mouseMoved", to, "none", 0, modifiers)
}

pub fn presses(at: Spot, button: Button, count: u8, modifiers: Modifiers) -> Vec<Command> {
    let button = match button {
        Button::Left => "left",
        Button::Right => "right",
        Button::Middle => "middle",
    };
    let press = |number| {
        ["mousePressed", "mouseReleased"].map(|kind| mouse(kind, at, button, number, modifiers))
    };
    [moved(at, modifiers)].into_iter().chain((1..=count).flat_map(press)).collect()
}

pub fn restless() -> Error {
    ErrorCode::ElementUnavailable
        .because("the target does not hold still, so it was not pressed; observe again")
}

pub fn click(tab: Tab, click: &Click, bounds: Settle) -> Result<Acted> {
    let settling = Settling::begin(tab, bounds)?;
    let Some(spot) = aim::aim(tab, &click.target, Purpose::Press)? else {
        return Ok(Acted::only_prepared());
    };
    match &click.target {
        Target::Element(node) if spot.is_list && click.button == Button::Left => {
            let adds = click.modifiers.intersects(Modifiers::CONTROL | Modifiers::SUPER);
            tab.operate::<Outcome>(Element::of(node), "page.list", json!({"adds": adds}))?
                .accepted()?;
        }
        _ => drop(tab.send(&presses(spot, click.button, click.count, click.modifiers))?),
    }
    settling.acted()
}

/// One click within an input of several parts.
pub fn press(tab: Tab, element: Element, button: Button, bounds: Settle) -> Result<Acted> {
    for _ in 0..2 {
        aim::reach(tab, element, Purpose::Touch)?;
        let settling = Settling::begin(tab, bounds)?;
        tab.send(&presses(
            aim::reach(tab, element, Purpose::Press)?,
            button,
            1,
            Modifiers::empty(),
        ))?;
        let settled = settling.finish()?;
        if !settled.was_blocked {
            return Ok(settled.acted());
        }
    }
    Err(restless())
}

pub fn hover(tab: Tab, target: &Target, bounds: Settle) -> Result<Acted> {
    match aim::aim(tab, target, Purpose::Touch)? {
        Some(spot) => hover_at(tab, spot, bounds),
        None => Ok(Acted::only_prepared()),
    }
}

pub fn hover_at(tab: Tab, spot: Spot, bounds: Settle) -> Result<Acted> {
    let settling = Settling::begin(tab, Settle { first_ms: HOVER_MS, ..bounds })?;
    tab.send(&[moved(spot, Modifiers::empty())])?;
    settling.acted()
}

pub fn drag(tab: Tab, drag: &Drag, via: &[Point], bounds: Settle) -> Result<Acted> {
    let settling = Settling::begin(tab, bounds)?;
    let Some(end) = aim::aim(tab, &drag.end, Purpose::Area)? else {
        return Ok(Acted::only_prepared());
    };
    let Some(start) = aim::aim(tab, &drag.start, Purpose::Press)? else {
        return Ok(Acted::only_prepared());
    };
    let intercept = |enabled: bool| command("Input.setInterceptDrags", json!({"enabled": enabled}));
    let held = |kind, at| mouse(kind, at, "left", 1, drag.modifiers);
    let carry = |kind: &str, at: Spot| {
        let event =
            json!({"type": kind, "x": at.x, "y": at.y, "modifiers": keys::bits(drag.modifiers)});
        command("Input.dispatchDragEvent", event)
    };
    tab.send(&[intercept(true), moved(start, drag.modifiers), held("mousePressed", start)])?;
    let corners =
        [vec![start], via.iter().map(|point| Spot::at(tab, *point)).collect(), vec![end]].concat();
    let mut has_entered = false;
    // The last point comes twice, since a library may look at it only on the next move.
    for at in way(&corners).chain([end]) {
        let activity = devtools::activity(tab.id)?;
        if activity.dialog || activity.fetching {
            return settling.acted();
        }
        match activity.dragging {
            true if std::mem::replace(&mut has_entered, true) => {
                tab.send(&[carry("dragOver", at)])?
            }
            true => tab.send(&[carry("dragEnter", at)])?,
            false => tab.send(&[held("mouseMoved", at)])?,
        };
    }
    let last = if has_entered { carry("drop", end) } else { held("mouseReleased", end) };
    tab.send(&[last])?;
    settling.acted()
}

fn way(corners: &[Spot]) -> impl Iterator<Item = Spot> {
    // A drawn line has points enough of its own.
    let moves = (MOVES_PER_LEG * 2 / (corners.len() as u32 - 1)).clamp(2, MOVES_PER_LEG);
    corners.windows(2).flat_map(move |leg| {
        (1..=moves).map(move |step| {
            let between =
                |from: f64, to: f64| from + (to - from) * f64::from(step) / f64::from(moves);
            Spot { x: between(leg[0].x, leg[1].x), y: between(leg[0].y, leg[1].y), is_list: false }
        })
    })
}

pub fn scroll(tab: Tab, scroll: &Scroll, modifiers: Modifiers, bounds: Settle) -> Result<Acted> {
    let Some(spot) = aim::aim(tab, &scroll.target, Purpose::Area)? else {
        return Ok(Acted::only_prepared());
    };
    let settling = Settling::begin(
        tab,
        Settle { first_ms: settle::AFTER_SCROLL.first_ms.min(bounds.first_ms), ..bounds },
    )?;
    let mut step = (PIXELS_PER_STEP, PIXELS_PER_STEP);
    // The wheel would turn whichever pane is under the pointer, and knows nothing of pages.
    if scroll.unit == ScrollUnit::Pages && modifiers.is_empty() {
        let mut given = json!({"across": scroll.dx, "down": scroll.dy});
        let element = match &scroll.target {
            Target::Element(node) => Element::of(node),
            Target::Point(_) => {
                (given["x"], given["y"]) = (spot.x.into(), spot.y.into());
                Element { document: tab.document()?, id: 0 }
            }
        };
        let inner = match &scroll.target {
            Target::Element(node) if node.role == "frame" => {
                devtools::inner_document(element.document, element.id)?
            }
            _ => None,
        };
        let element = inner.map_or(element, |document| Element { document, id: 0 });
        let turned = tab.operate::<Outcome>(element, "page.turn", given)?.accepted()?;
        if turned.has_moved {
            return settling.finish().map(|it| Acted::new(Effect::Changed, true).busy(it.is_busy));
        }
        if turned.done {
            return Ok(Acted::new(Effect::Unchanged, true));
        }
        // A map or a canvas scrolls by itself.
        step = (5 * PIXELS_PER_STEP, 5 * PIXELS_PER_STEP);
    }
    let (across, down) = (scroll.dx * step.0, scroll.dy * step.1);
    let wheel = json!({"type": "mouseWheel", "x": spot.x, "y": spot.y, "deltaX": across, "deltaY": down, "modifiers": keys::bits(modifiers)});
    tab.send(&[moved(spot, modifiers), command("Input.dispatchMouseEvent", wheel)])?;
    settling.acted()
}
