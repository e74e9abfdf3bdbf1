//! Pixels for a test to look at, and to find its targets in as a model would.

use std::io::Cursor;

/// The colour of the probe's button, unless it was given another.
pub const MAGENTA: [u8; 3] = [255, 0, 255];

#[derive(Clone, PartialEq)]
pub struct Screenshot {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<[u8; 3]>,
}

impl Screenshot {
    /// Reads a PNG in RGB or RGBA.
    pub fn from_png(bytes: &[u8]) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut samples).unwrap();
        let rgb = samples.chunks(info.color_type.samples()).map(|p| [p[0], p[1], p[2]]).collect();
        Self { width: info.width, height: info.height, rgb }
    }

    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(self.rgb.as_flattened()).unwrap();
        bytes
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 3] {
        self.rgb[(y * self.width + x) as usize]
    }

    /// The box around every pixel of exactly this colour, as x, y, width and height.
    pub fn find(&self, colour: [u8; 3]) -> Option<(u32, u32, u32, u32)> {
        let found = (0..).zip(&self.rgb).filter(|(_, pixel)| **pixel == colour);
        let mut points = found.map(|(index, _)| (index % self.width, index / self.width));
        let (x, top) = points.next()?;
        let (left, right, bottom) =
            points.fold((x, x, top), |(left, right, _), (x, y)| (left.min(x), right.max(x), y));
        Some((left, top, right - left + 1, bottom - top + 1))
    }

    /// The middle of [`Screenshot::find`].
    pub fn centre_of(&self, colour: [u8; 3]) -> Option<(u32, u32)> {
        self.find(colour).map(|(x, y, width, height)| (x + width / 2, y + height / 2))
    }
}
