//! Screenshots in the transcript. Only those in view are decoded, one at a time and off this thread.

use super::graphics::{Graphics, cell_size};
use super::theme::DIM;
use agent_core::session::ImageReader;
use agent_core::{Hash, ImageRef};
use image::{ImageFormat, RgbImage};
use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui_image::picker::{Picker, ProtocolType};
use ratatui_image::sliced::{SlicedImage, SlicedProtocol};
use std::collections::VecDeque;
use std::future::pending;
use std::time::{Duration, Instant};
use tokio::task::{JoinHandle, spawn_blocking};

const KEPT: usize = 12;
/// A picture that scrolls by faster than this is not worth the processor that the calls need.
const DECODE_DELAY: Duration = Duration::from_millis(80);
const USUAL_CELL: (u16, u16) = (8, 16);

pub struct Pictures {
    graphics: Graphics,
    reader: Option<ImageReader>,
    /// The most recently drawn first. None is one that could not be read.
    ready: VecDeque<(Key, Option<Picture>)>,
    /// What this frame has drawn, and the last picture that it lacked.
    drawn: usize,
    lacking: Option<(ImageRef, Size)>,
    wanted: Option<(Key, Instant)>,
    decoding: Option<(Key, JoinHandle<Option<Picture>>)>,
}

type Key = (Hash, Size);

struct Picture {
    /// Two pixels to a cell.
    blocks: RgbImage,
    exact: Option<SlicedProtocol>,
}

impl Pictures {
    pub fn for_this_terminal() -> Self {
        Self {
            graphics: Graphics::detect(|name| std::env::var(name).ok()),
            reader: None,
            ready: VecDeque::new(),
            drawn: 0,
            lacking: None,
            wanted: None,
            decoding: None,
        }
    }

    pub fn read_from(&mut self, reader: ImageReader) {
        self.reader = Some(reader);
        self.ready.clear();
        self.decoding = None;
    }

    /// The cells that a picture takes within `room`. It is never enlarged.
    pub fn size(&self, image: &ImageRef, room: Size) -> Option<Size> {
        self.graphics.protocol?;
        let cell = cell_size().unwrap_or(USUAL_CELL);
        let columns = f64::from(image.width.max(1)) / f64::from(cell.0);
        let rows = f64::from(image.height.max(1)) / f64::from(cell.1);
        let scale = (f64::from(room.width) / columns).min(f64::from(room.height) / rows).min(1.0);
        let cells = |exact: f64| ((exact * scale).round() as u16).max(1);
        (scale > 0.0).then(|| Size::new(cells(columns), cells(rows)))
    }

    /// Draws into `area` what is left of the picture once `skipped` rows have scrolled off.
    /// Real graphics would show through anything on top, so a `covered` one is drawn in blocks.
    pub fn draw(&mut self, buffer: &mut Buffer, area: Rect, place: Placement) {
        let Placement { image, size, skipped, covered } = place;
        let found = self.ready.iter().position(|(key, _)| *key == (image.hash, size));
        let Some(entry) = found.and_then(|index| self.ready.remove(index)) else {
            self.lacking = Some((image, size));
            return;
        };
        match &entry.1 {
            None => Span::styled("(the picture cannot be read)", DIM).render(area, buffer),
            Some(Picture { exact: Some(exact), .. })
                if !covered && (skipped == 0 || skipped + area.height >= size.height) =>
            {
                SlicedImage::new(exact, (0, -(skipped as i16)).into()).render(area, buffer);
            }
            Some(Picture { blocks, .. }) => {
                for at in area.positions() {
                    let (x, y) = (u32::from(at.x - area.x), u32::from(at.y - area.y + skipped));
                    let half =
                        |row| Some(self.graphics.colour(blocks.get_pixel_checked(x, row)?.0));
                    if let (Some(upper), Some(lower)) = (half(y * 2), half(y * 2 + 1)) {
                        buffer[at].set_char('▀').set_fg(upper).set_bg(lower);
                    }
                }
            }
        }
        self.ready.push_front(entry);
        self.drawn += 1;
    }

    /// Lets go of what has long been out of view, and starts on a picture that the frame lacked.
    pub fn end_frame(&mut self) {
        self.ready.truncate(KEPT.max(std::mem::take(&mut self.drawn)));
        let wanted = self.wanted.take();
        let (Some((image, size)), Some(read)) = (self.lacking.take(), self.reader.clone()) else {
            return;
        };
        let key = (image.hash, size);
        let since = wanted.filter(|(old, _)| *old == key).map_or_else(Instant::now, |(_, at)| at);
        self.wanted = Some((key, since));
        if self.decoding.is_none() && since.elapsed() >= DECODE_DELAY {
            let protocol = self.graphics.protocol;
            self.decoding =
                Some((key, spawn_blocking(move || decode(&read(&image)?, size, protocol))));
        }
    }

    pub fn next_change(&self) -> Option<Instant> {
        self.wanted.filter(|_| self.decoding.is_none()).map(|(_, since)| since + DECODE_DELAY)
    }

    /// Waits until another picture is ready to draw.
    pub async fn decoded(&mut self) {
        let Some((key, task)) = &mut self.decoding else { return pending().await };
        let picture = task.await.ok().flatten();
        self.ready.push_front((*key, picture));
        self.decoding = None;
    }
}

#[derive(Clone, Copy)]
pub struct Placement {
    pub image: ImageRef,
    pub size: Size,
    pub skipped: u16,
    pub covered: bool,
}

fn decode(png: &[u8], size: Size, protocol: Option<ProtocolType>) -> Option<Picture> {
    let image = image::load_from_memory_with_format(png, ImageFormat::Png).ok()?;
    let (columns, rows) = (u32::from(size.width), u32::from(size.height));
    let protocol = protocol.filter(|protocol| *protocol != ProtocolType::Halfblocks);
    let exact = protocol.zip(cell_size()).and_then(|(protocol, cell)| {
        #[expect(deprecated, reason = "the other way to give a cell's size queries the terminal")]
        let mut picker = Picker::from_fontsize(cell.into());
        picker.set_protocol_type(protocol);
        let fitted = image.thumbnail_exact(columns * u32::from(cell.0), rows * u32::from(cell.1));
        SlicedProtocol::new(&picker, fitted, Some(size)).ok()
    });
    Some(Picture { blocks: image.thumbnail_exact(columns, rows * 2).into_rgb8(), exact })
}
