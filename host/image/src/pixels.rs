//! An opaque image in the byte order that display servers use.

use agent_core::backend::Rect;
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Rows of blue, green, red and one ignored byte. Clones share them until one is changed.
///
/// Every `Rect` here is in this image's own pixels, and is clipped to it.
#[derive(Clone)]
pub struct Pixels {
    width: u32,
    height: u32,
    bytes: Arc<Vec<u8>>,
}

impl Pixels {
    /// A side of zero is taken as one.
    pub fn black(width: u32, height: u32) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        Self { width, height, bytes: vec![0; width as usize * height as usize * 4].into() }
    }

    /// None unless `bytes` is exactly that size, and not empty.
    pub fn from_bgrx(width: u32, height: u32, bytes: Vec<u8>) -> Option<Self> {
        let size = (width as usize).checked_mul(height as usize)?.checked_mul(4)?;
        (size > 0 && bytes.len() == size).then(|| Self { width, height, bytes: bytes.into() })
    }

    /// As [`Pixels::from_bgrx`], from red, green, blue and one ignored byte.
    pub fn from_rgbx(width: u32, height: u32, mut bytes: Vec<u8>) -> Option<Self> {
        bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        Self::from_bgrx(width, height, bytes)
    }

    /// Copies rows of blue, green, red and one ignored byte, which may be padded.
    pub fn from_rows<'a>(
        width: u32,
        height: u32,
        rows: impl Iterator<Item = &'a [u8]>,
    ) -> Option<Self> {
        let mut bytes = Vec::with_capacity(width as usize * height as usize * 4);
        for row in rows.take(height as usize) {
            bytes.extend_from_slice(row.get(..width as usize * 4)?);
        }
        Self::from_bgrx(width, height, bytes)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    pub fn bounds(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }

    pub fn bgrx(&self) -> &[u8] {
        &self.bytes
    }

    /// An empty buffer, which has this image's memory unless a clone still needs it.
    pub fn recycle(self) -> Vec<u8> {
        let mut bytes = Arc::into_inner(self.bytes).unwrap_or_default();
        bytes.clear();
        bytes
    }

    #[cfg(test)]
    pub fn rgb_at(&self, x: u32, y: u32) -> [u8; 3] {
        assert!(x < self.width, "{x} is outside the image");
        let [blue, green, red, _] = self.pixels()[y as usize * self.width as usize + x as usize];
        [red, green, blue]
    }

    /// None if `region` is wholly outside.
    pub fn crop(&self, region: Rect) -> Option<Self> {
        let region = region.intersection(&self.bounds())?;
        if region == self.bounds() {
            return Some(self.clone());
        }
        let rows = self.spans(region).map(|span| &self.bytes[span]);
        Self::from_rows(region.width, region.height, rows)
    }

    /// Paints `region` black.
    pub fn blank(&mut self, region: Rect) {
        let Some(region) = region.intersection(&self.bounds()) else { return };
        let spans = self.spans(region);
        let bytes = Arc::make_mut(&mut self.bytes);
        spans.for_each(|span| bytes[span].fill(0));
    }

    /// Draws a red frame around `region`.
    pub fn outline(&mut self, Rect { x, y, width, height }: Rect, thickness: u32) {
        let (left, top) = (x - thickness as i32, y - thickness as i32);
        let across = |y| Rect { x: left, y, width: width + 2 * thickness, height: thickness };
        let down = |x| Rect { x, y, width: thickness, height };
        let sides = [across(top), across(y + height as i32), down(left), down(x + width as i32)];
        for side in sides.map(|side| side.intersection(&self.bounds())).into_iter().flatten() {
            let spans = self.spans(side);
            let bytes = Arc::make_mut(&mut self.bytes);
            spans.for_each(|span| bytes[span].as_chunks_mut().0.fill([0x4f, 0x17, 0xf0, 0]));
        }
    }

    /// Draws `other` with its top left corner at (`x`, `y`).
    pub fn draw(&mut self, other: &Self, x: i32, y: i32) {
        let Some(to) = Rect { x, y, ..other.bounds() }.intersection(&self.bounds()) else { return };
        let from = Rect { x: to.x - x, y: to.y - y, ..to };
        let spans = self.spans(to).zip(other.spans(from));
        let bytes = Arc::make_mut(&mut self.bytes);
        spans.for_each(|(to, from)| bytes[to].copy_from_slice(&other.bytes[from]));
    }

    pub fn is_black(&self) -> bool {
        self.pixels().iter().all(|pixel| colour(*pixel) == 0)
    }

    /// The smallest rectangle that holds every difference. All of `self` if the sizes differ.
    pub fn difference(&self, other: &Self) -> Option<Rect> {
        if self.bounds() != other.bounds() {
            return Some(self.bounds());
        }
        let width = self.width as usize;
        let rows = self.pixels().chunks(width).zip(other.pixels().chunks(width));
        let mut found: Option<(usize, usize, usize, usize)> = None;
        for (y, (ours, theirs)) in rows.enumerate().filter(|(_, (ours, theirs))| ours != theirs) {
            let differs = |x: &usize| colour(ours[*x]) != colour(theirs[*x]);
            let Some(first) = (0..width).find(differs) else { continue };
            let last = (first..width).rfind(differs).unwrap_or(first);
            let (left, top, right, _) = found.unwrap_or((first, y, last, y));
            found = Some((left.min(first), top, right.max(last), y));
        }
        found.map(|(left, top, right, bottom)| Rect {
            x: left as i32,
            y: top as i32,
            width: (right - left + 1) as u32,
            height: (bottom - top + 1) as u32,
        })
    }

    /// The rows of small tiles that hold the differences. All of `self` if the sizes differ.
    pub fn differing_tiles(&self, other: &Self) -> Vec<Rect> {
        const SIDE: usize = 8;
        if self.bounds() != other.bounds() {
            return vec![self.bounds()];
        }
        let (width, mut found) = (self.width as usize, Vec::<Rect>::new());
        let bands = self.pixels().chunks(SIDE * width).zip(other.pixels().chunks(SIDE * width));
        for (band, (ours, theirs)) in bands.enumerate().filter(|(_, (ours, theirs))| ours != theirs)
        {
            for x in (0..width).step_by(SIDE) {
                let (right, height) = ((x + SIDE).min(width), ours.len() / width);
                let mut lines = (0..height).map(|y| y * width + x..y * width + right);
                if lines.all(|line| ours[line.clone()] == theirs[line]) {
                    continue;
                }
                let (x, y, width) = (x as i32, (band * SIDE) as i32, (right - x) as u32);
                match found.last_mut().filter(|last| (last.right(), last.y) == (x.into(), y)) {
                    Some(last) => last.width += width,
                    None => found.push(Rect { x, y, width, height: height as u32 }),
                }
            }
        }
        found
    }

    /// A side of zero is taken as one.
    pub fn scaled(&self, width: u32, height: u32) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        self.scaled_rows(width, height, 0..height)
    }

    /// Some rows of what [`Pixels::scaled`] would give.
    pub(crate) fn scaled_rows(&self, width: u32, height: u32, rows: Range<u32>) -> Self {
        let count = rows.end - rows.start;
        if (width, height) == (self.width, self.height) {
            let strip = Rect { y: rows.start as i32, height: count, ..self.bounds() };
            return self.crop(strip).expect("the rows are inside the image");
        }
        let from = ImageRef::new(self.width, self.height, &self.bytes, PixelType::U8x4)
            .expect("the size was checked when the image was made");
        let mut to = Image::new(width, count, PixelType::U8x4);
        // Hamming costs what bilinear does and keeps small text sharper.
        let algorithm = ResizeAlg::Convolution(FilterType::Hamming);
        let source = |row: u32| f64::from(row) * f64::from(self.height) / f64::from(height);
        let (top, bottom) = (source(rows.start), source(rows.end));
        let options = ResizeOptions::new().resize_alg(algorithm).use_alpha(false);
        // Rounding must not take the strip past the last row.
        let options = options.crop(0.0, top, self.width.into(), (bottom - top).next_down());
        Resizer::new().resize(&from, &mut to, &options).expect("both have one pixel type");
        Self { width, height: count, bytes: to.into_vec().into() }
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }

    /// The bytes of each row of `region`, which must be inside the image.
    fn spans(&self, region: Rect) -> impl Iterator<Item = Range<usize>> + use<> {
        let stride = self.width as usize * 4;
        (0..region.height as usize).map(move |row| {
            let start = (region.y as usize + row) * stride + region.x as usize * 4;
            start..start + region.width as usize * 4
        })
    }
}

fn colour(pixel: [u8; 4]) -> u32 {
    u32::from_le_bytes(pixel) & 0x00ff_ffff
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        self.difference(other).is_none()
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pixels({}x{})", self.width, self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(width: u32, height: u32, pixel: [u8; 4]) -> Pixels {
        Pixels::from_bgrx(width, height, pixel.repeat((width * height) as usize)).unwrap()
    }

    #[test]
    fn blanking_is_clipped_and_leaves_clones_alone() {
        let white = filled(10, 8, [255; 4]);
        let mut masked = white.clone();
        masked.blank(Rect { x: -5, y: 6, width: 8, height: u32::MAX });
        let blanked = Rect { x: 0, y: 6, width: 3, height: 2 };
        assert_eq!(masked.difference(&white), Some(blanked));
        assert!(masked.crop(blanked).unwrap().is_black());
        assert_eq!(white.crop(Rect { x: 10, ..blanked }), None);
    }

    #[test]
    fn tiles_hold_each_difference_and_join_along_a_row() {
        let white = filled(21, 19, [255; 4]);
        let mut spotted = white.clone();
        spotted.blank(Rect { x: 7, y: 0, width: 2, height: 1 });
        spotted.blank(Rect { x: 20, y: 18, width: 1, height: 1 });
        let tiles =
            [Rect { x: 0, y: 0, width: 16, height: 8 }, Rect { x: 16, y: 16, width: 5, height: 3 }];
        assert_eq!(spotted.differing_tiles(&white), tiles);
        assert_eq!(white.differing_tiles(&white), []);
    }

    #[test]
    fn drawing_takes_the_part_that_overlaps() {
        let mut patch = filled(4, 4, [255; 4]);
        patch.blank(Rect { x: 0, y: 0, width: 2, height: 4 });
        let mut canvas = Pixels::black(6, 6);
        canvas.draw(&patch, -1, 4);
        let drawn = Rect { x: 1, y: 4, width: 2, height: 2 };
        assert_eq!(canvas.difference(&Pixels::black(6, 6)), Some(drawn));
    }

    #[test]
    fn the_fourth_byte_is_not_part_of_the_picture() {
        assert_eq!(filled(3, 3, [1, 2, 3, 0]), filled(3, 3, [1, 2, 3, 255]));
        assert_eq!(filled(30, 30, [1, 2, 3, 0]).scaled(7, 9).rgb_at(6, 8), [3, 2, 1]);
    }
}
