//! Pictures for desktops that can capture only whole monitors.

use crate::display::{Result, gone, not_showing};
use crate::region::within;
use agent_core::backend::{Rect, Window, WindowKind};
use agent_image::Pixels;

/// One picture of these monitors, at the sharpest one's scale, and the area that it shows.
pub fn compose(monitors: &[(Rect, Pixels)]) -> (Pixels, Rect) {
    if let [(area, pixels)] = monitors {
        return (pixels.clone(), *area);
    }
    let area = around(monitors.iter().map(|(area, _)| *area));
    let scales = monitors.iter().map(|(area, pixels)| scale_of(pixels, *area));
    let scale = scales.fold(1.0, f64::max);
    let size = scaled(area, scale);
    let mut canvas = Pixels::black(size.width, size.height);
    for (own, pixels) in monitors {
        let to = scaled(within(*own, area), scale);
        canvas.draw(&pixels.scaled(to.width, to.height), to.x, to.y);
    }
    (canvas, area)
}

/// The smallest rectangle that holds all of these.
pub fn around(areas: impl Iterator<Item = Rect>) -> Rect {
    let join = |one: Rect, other: Rect| {
        let (x, y) = (one.x.min(other.x), one.y.min(other.y));
        let width = (one.right().max(other.right()) - i64::from(x)) as u32;
        Rect { x, y, width, height: (one.bottom().max(other.bottom()) - i64::from(y)) as u32 }
    };
    areas.reduce(join).unwrap_or_default()
}

/// A window's part of a picture, black where others cover it. `windows` is front to back.
pub fn crop_window(
    (pixels, area): &(Pixels, Rect),
    windows: &[Window],
    id: u64,
) -> Result<(Pixels, Rect)> {
    let depth = windows.iter().position(|window| window.id == id).ok_or_else(gone)?;
    let window = &windows[depth];
    let part =
        window.bounds.intersection(area).filter(|_| !window.hidden).ok_or_else(not_showing)?;
    let scale = scale_of(pixels, *area);
    let mut cropped = pixels.crop(scaled(within(part, *area), scale)).ok_or_else(not_showing)?;
    let is_own_menu = |other: &Window| other.kind == WindowKind::Popup && other.app == window.app;
    for cover in windows[..depth].iter().filter(|other| !other.hidden && !is_own_menu(other)) {
        cropped.blank(scaled(within(cover.bounds, part), scale));
    }
    Ok((cropped, part))
}

pub fn scale_of(pixels: &Pixels, area: Rect) -> f64 {
    f64::from(pixels.width()) / f64::from(area.width.max(1))
}

pub fn scaled(rect: Rect, scale: f64) -> Rect {
    let at = |position: i32| (f64::from(position) * scale).round() as i32;
    let long = |length: u32| (f64::from(length) * scale).round() as u32;
    Rect { x: at(rect.x), y: at(rect.y), width: long(rect.width), height: long(rect.height) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_cut_from_monitors_of_different_scales() {
        let rect = |x, y, width, height| Rect { x, y, width, height };
        let white = |side: u32| {
            Pixels::from_bgrx(side, side, vec![255; (side * side * 4) as usize]).unwrap()
        };
        let picture =
            compose(&[(rect(-10, 0, 10, 10), white(10)), (rect(0, 5, 10, 10), white(20))]);
        assert_eq!((picture.0.bounds(), picture.1), (rect(0, 0, 40, 30), rect(-10, 0, 20, 15)));
        let window = |id, bounds| Window { id, bounds, ..Window::default() };
        let windows = [window(1, rect(2, 8, 9, 9)), window(2, rect(-4, 5, 8, 5))];
        let (pixels, area) = crop_window(&picture, &windows, 2).unwrap();
        assert_eq!(area, windows[1].bounds);
        let uncovered = white(20).crop(rect(0, 0, 16, 10)).unwrap();
        assert_eq!(pixels.difference(&uncovered), Some(rect(12, 6, 4, 4)));
    }
}
