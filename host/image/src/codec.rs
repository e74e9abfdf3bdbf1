//! PNG out; PNG and JPEG in.

use crate::Pixels;
use agent_core::Png;
use image::{ImageFormat, ImageReader};
use png::Compression;
use std::io::{Cursor, Write};

/// Two 8K monitors. A small file can claim any size, so this is checked before decoding.
pub const MAX_DECODED_PIXELS: u64 = 2 * 7680 * 4320;

const STRIP_ROWS: u32 = 48;
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the image is {0}, and only PNG and JPEG can be read")]
    Unsupported(&'static str),
    #[error("the image is {0}x{1}, which is more than {MAX_DECODED_PIXELS} pixels")]
    TooLarge(u32, u32),
    #[error("the image is damaged: {0}")]
    Damaged(#[from] image::ImageError),
}

impl Pixels {
    /// Reads a PNG or a JPEG, whatever its sender called it. Transparency is dropped.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let format = match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            Ok(other) => return Err(DecodeError::Unsupported(other.to_mime_type())),
            Err(_) => return Err(DecodeError::Unsupported("in an unknown format")),
        };
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions()?;
        if u64::from(width) * u64::from(height) > MAX_DECODED_PIXELS {
            return Err(DecodeError::TooLarge(width, height));
        }
        let rgba = reader().decode()?.into_rgba8().into_raw();
        Self::from_rgbx(width, height, rgba).ok_or(DecodeError::Unsupported("empty"))
    }

    /// Red, green and blue, with no padding.
    pub fn to_rgb(&self) -> Vec<u8> {
        let mut rgb = vec![[0; 3]; self.pixels().len()];
        for (to, [blue, green, red, _]) in rgb.iter_mut().zip(self.pixels()) {
            *to = [*red, *green, *blue];
        }
        rgb.into_flattened()
    }

    /// Lossless, and tuned for time over size.
    pub fn to_png(&self) -> Png {
        self.to_png_scaled(self.width(), self.height())
    }

    /// Strip by strip, so that the work stays in the processor's cache. A side of zero is taken as one.
    pub fn to_png_scaled(&self, width: u32, height: u32) -> Png {
        let (width, height) = (width.max(1), height.max(1));
        let mut bytes = self.encode(width, height, Compression::Fast);
        // The fast coding makes noise larger than it was, and providers limit an image's bytes.
        if bytes.len() > 3 * width as usize * height as usize {
            bytes = self.encode(width, height, Compression::NoCompression);
        }
        Png { bytes, width, height }
    }

    fn encode(&self, width: u32, height: u32, compression: Compression) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(compression);
        // Most rows of a screen repeat the one above, so trying every filter gains little.
        encoder.set_filter(png::Filter::Up);
        let write = || {
            let mut writer = encoder.write_header()?;
            let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
            for top in (0..height).step_by(STRIP_ROWS as usize) {
                let strip = self.scaled_rows(width, height, top..height.min(top + STRIP_ROWS));
                stream.write_all(&strip.to_rgb())?;
            }
            stream.finish()?;
            writer.finish()
        };
        write().expect("an image that is not empty can be written to memory");
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gradient() -> Pixels {
        let bytes = (0..40 * 30).flat_map(|i| [(i % 40) as u8, (i / 40) as u8, 200, 0]).collect();
        Pixels::from_bgrx(40, 30, bytes).unwrap()
    }

    #[test]
    fn a_png_decodes_to_the_same_pixels() {
        assert_eq!(Pixels::decode(&gradient().to_png().bytes).unwrap(), gradient());
    }

    #[test]
    fn scaling_in_strips_leaves_no_seam() {
        let bytes = (0..30 * 700 * 4u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8);
        let noise = Pixels::from_bgrx(30, 700, bytes.collect()).unwrap();
        for (width, height) in [(23, 531), (30, 97), (7, 700), (45, 1001), (1, 1)] {
            let strips = Pixels::decode(&noise.to_png_scaled(width, height).bytes).unwrap();
            let pairs = strips.to_rgb().into_iter().zip(noise.scaled(width, height).to_rgb());
            assert!(pairs.map(|(a, b)| a.abs_diff(b)).max() <= Some(1), "{width}x{height}");
        }
    }

    #[test]
    fn a_jpeg_keeps_its_channels_in_order() {
        let mut jpeg = Cursor::new(Vec::new());
        let rgb = image::RgbImage::from_raw(40, 30, gradient().to_rgb()).unwrap();
        rgb.write_to(&mut jpeg, ImageFormat::Jpeg).unwrap();
        let [red, _, blue] = Pixels::decode(jpeg.get_ref()).unwrap().rgb_at(2, 2);
        assert!(red > 180 && blue < 20, "{red} {blue}");
    }

    #[test]
    fn bad_images_are_refused_with_their_cause() {
        let mut huge = Vec::new();
        let mut writer = png::Encoder::new(&mut huge, 60_000, 60_000).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
        drop(writer);
        let cut = &gradient().to_png().bytes[..60];
        for (bytes, cause) in
            [(&huge[..], "60000x60000"), (cut, "damaged"), (b"GIF89a..", "gif"), (b"", "unknown")]
        {
            let error = Pixels::decode(bytes).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
