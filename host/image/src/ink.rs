//! An image with dark text on light, also where it had light text on a selection's colour.

use crate::Pixels;
use std::ops::Range;

/// A box of one shade that is darker than this may hold light text.
const DARK: u8 = 170;
/// In pixels. A smaller patch is a part of a letter.
const LEAST_BOX: usize = 12;
/// How much of a box's corners may be what is behind it.
const ROUNDED: usize = 4;

impl Pixels {
    pub fn as_ink(&self) -> Self {
        let grey = |[b, g, r, _]: &[u8; 4]| {
            ((u16::from(*b) + 2 * u16::from(*g) + u16::from(*r)) / 4) as u8
        };
        let greys = Vec::from_iter(self.bgrx().as_chunks().0.iter().map(grey));
        let (width, mut paper) = (self.width() as usize, greys.clone());
        let mut is_seen = vec![false; greys.len()];
        for start in 0..greys.len() {
            let shade = greys[start];
            if is_seen[start] || shade >= DARK {
                continue;
            }
            let patch = patch(&greys, width, start, &mut is_seen);
            let Some((columns, rows)) = box_of(&patch, width) else { continue };
            let is_near_an_end =
                |at: usize, of: &Range<usize>| at < of.start + ROUNDED || at + ROUNDED >= of.end;
            for (x, y) in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let own = greys[y * width + x];
                let most = if own > shade { u8::MAX - shade } else { DARK };
                let ink = (u16::from(own.abs_diff(shade)) * 255 / u16::from(most)) as u8;
                let is_a_corner = is_near_an_end(x, &columns) && is_near_an_end(y, &rows);
                paper[y * width + x] = if is_a_corner { u8::MAX } else { u8::MAX - ink };
            }
        }
        let bytes = paper.into_iter().flat_map(|shade| [shade; 4]).collect();
        Self::from_bgrx(self.width(), self.height(), bytes).expect("it has as many pixels")
    }
}

/// The pixels of one shade that are joined to `start`.
fn patch(greys: &[u8], width: usize, start: usize, is_seen: &mut [bool]) -> Vec<usize> {
    let (mut found, mut next) = (vec![start], 0);
    is_seen[start] = true;
    while let Some(at) = found.get(next).copied() {
        let left = (at % width > 0).then(|| at - 1);
        let right = ((at + 1) % width > 0).then_some(at + 1);
        for near in [left, right, at.checked_sub(width), Some(at + width)].into_iter().flatten() {
            if greys.get(near) == Some(&greys[start])
                && !std::mem::replace(&mut is_seen[near], true)
            {
                found.push(near);
            }
        }
        next += 1;
    }
    found
}

/// Its columns and rows. None if it is small, or does not fill a good part of them.
fn box_of(patch: &[usize], width: usize) -> Option<(Range<usize>, Range<usize>)> {
    let extent = |of: &dyn Fn(&usize) -> usize| {
        Some(patch.iter().map(of).min()?..patch.iter().map(of).max()? + 1)
    };
    let (columns, rows) = (extent(&|at| at % width)?, extent(&|at| at / width)?);
    let is_large = columns.len().min(rows.len()) >= LEAST_BOX;
    (is_large && 5 * patch.len() >= 2 * columns.len() * rows.len()).then_some((columns, rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stroke_is_dark_on_any_background() {
        let mut row = [[250; 60], [90; 60]].concat();
        let margin = row.repeat(2);
        (row[30], row[90]) = (0, 255);
        let greys = [margin, row.repeat(18)].concat();
        let bytes = greys.into_iter().flat_map(|shade| [shade; 4]).collect();
        let ink = Pixels::from_bgrx(120, 20, bytes).unwrap().as_ink();
        assert_eq!([20, 30, 90, 100].map(|x| ink.rgb_at(x, 10)[0]), [250, 0, 0, 255]);
    }
}
