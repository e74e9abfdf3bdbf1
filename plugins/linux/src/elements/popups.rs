//! An app's menus and popovers, as the display has them.

use super::view::View;
use agent_plugin_kit::types::{Desktop, Point, Rect, Window, WindowKind};
use agent_plugin_kit::{Result, display};

/// The widest that a window's shadow is.
const SHADOW: f64 = 64.0;

/// Where the app's menus are. The window's own title bar lies around it, and is none.
pub fn of(window: &Window) -> Result<Vec<Rect>> {
    let corner = Point { x: window.bounds.x, y: window.bounds.y };
    let is_menu = |other: &Window| {
        other.kind == WindowKind::Popup
            && other.app.pid == window.app.pid
            && !other.bounds.contains(corner)
    };
    let desktop = Desktop::from(display::survey()?);
    Ok(desktop.windows.into_iter().filter(is_menu).map(|menu| menu.bounds).collect())
}

/// Moves each popover, with all that is in it, to the popup of its size that is just beside it.
pub fn align(view: &mut View, popups: &[Rect]) {
    let (rounding, shadow) = (view.scale.ceil() as u32, (SHADOW * view.scale) as u32);
    for popup in popups {
        let is_it = |it: &Rect| {
            it.width.abs_diff(popup.width).max(it.height.abs_diff(popup.height)) <= rounding
                && it.x.abs_diff(popup.x).max(it.y.abs_diff(popup.y)) <= shadow
        };
        let mut places = view.items.iter().map(|item| item.extents).enumerate().skip(1);
        let found = places.find_map(|(at, place)| Some((at, place.filter(is_it)?)));
        let Some((root, own)) = found else { continue };
        let inside = root..view.descendants(root).end;
        for place in view.items[inside].iter_mut().filter_map(|item| item.extents.as_mut()) {
            (place.x, place.y) = (place.x + popup.x - own.x, place.y + popup.y - own.y);
        }
    }
}
