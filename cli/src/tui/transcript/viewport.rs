//! The part of the transcript that shows. Only the blocks in it are ever laid out.

use super::Transcript;
use super::block::{Format, Laid};
use crate::tui::pictures::{Pictures, Placement};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use std::collections::HashMap;
use std::mem::take;

#[derive(Default)]
pub struct Viewport {
    /// None follows the end.
    top: Option<Spot>,
    /// Rows to scroll by at the next frame, which is when the blocks' heights are known.
    pending: isize,
    page: isize,
    format: Format,
    /// By block number, with the revision that each shows.
    laid: HashMap<usize, (u64, Laid)>,
}

/// A row of a block. It stays put as blocks around it come, grow and go.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Spot {
    block: usize,
    row: usize,
}

impl Viewport {
    pub fn is_following(&self) -> bool {
        self.top.is_none()
    }

    pub fn follow(&mut self) {
        (self.top, self.pending) = (None, 0);
    }

    pub fn go_to_start(&mut self) {
        (self.top, self.pending) = (Some(Spot::default()), 0);
    }

    pub fn scroll(&mut self, rows: isize) {
        self.pending += rows;
    }

    pub fn scroll_pages(&mut self, pages: isize) {
        self.scroll(pages * self.page);
    }

    pub fn toggle_detail(&mut self) {
        self.format.detailed ^= true;
        self.laid.clear();
    }

    pub fn draw(
        &mut self,
        buffer: &mut Buffer,
        area: Rect,
        transcript: &Transcript,
        pictures: &mut Pictures,
        covered: bool,
    ) {
        let format = Format { width: area.width, height: buffer.area.height, ..self.format };
        if format != self.format {
            self.format = format;
            self.laid.clear();
        }
        self.page = (area.height as isize - 2).max(1);
        let mut blocks =
            Blocks { transcript, format, old: take(&mut self.laid), used: HashMap::new() };

        let end = Spot { block: transcript.end(), row: 0 };
        let last_page = blocks.shift(end, -(area.height as isize), pictures);
        let top = self.top.unwrap_or(last_page).max(Spot { block: transcript.first, row: 0 });
        let top = blocks.shift(top, take(&mut self.pending), pictures).min(last_page);
        self.top = (top < last_page).then_some(top);

        let (mut y, mut skipped) = (area.y, top.row);
        for number in top.block..end.block {
            if y == area.bottom() {
                break;
            }
            let laid = blocks.get(number, pictures);
            let start = y;
            for line in laid.lines.iter().skip(skipped).take((area.bottom() - y).into()) {
                buffer.set_line(area.x, y, line, area.width);
                y += 1;
            }
            if let Some(slot) = &laid.picture {
                let first = slot.row.max(skipped);
                let last = (slot.row + usize::from(slot.size.height))
                    .min(skipped + usize::from(y - start));
                if first < last {
                    let y = start + (first - skipped) as u16;
                    let room =
                        Rect::new(area.x + slot.column, y, slot.size.width, (last - first) as u16);
                    let skipped = (first - slot.row) as u16;
                    let place = Placement { image: slot.image, size: slot.size, skipped, covered };
                    pictures.draw(buffer, room.intersection(area), place);
                }
            }
            skipped = 0;
        }
        pictures.end_frame();
        self.laid = blocks.used;
    }
}

/// Lays blocks out as one frame needs them, keeping what the frame before had.
struct Blocks<'a> {
    transcript: &'a Transcript,
    format: Format,
    old: HashMap<usize, (u64, Laid)>,
    used: HashMap<usize, (u64, Laid)>,
}

impl Blocks<'_> {
    fn get(&mut self, number: usize, pictures: &Pictures) -> &Laid {
        let kept = &self.transcript.blocks[number - self.transcript.first];
        let (_, laid) = self.used.entry(number).or_insert_with(|| {
            let old = self.old.remove(&number).filter(|(revision, _)| *revision == kept.revision);
            old.unwrap_or_else(|| {
                (
                    kept.revision,
                    kept.block.lay_out(self.format, pictures, &self.transcript.redactor),
                )
            })
        });
        laid
    }

    /// The spot so many rows on, or back, that is inside the transcript or at its end.
    fn shift(&mut self, from: Spot, rows: isize, pictures: &Pictures) -> Spot {
        let (mut block, mut row) = (from.block, from.row as isize + rows);
        while row < 0 && block > self.transcript.first {
            block -= 1;
            row += self.get(block, pictures).lines.len() as isize;
        }
        let mut row = row.max(0) as usize;
        while block < self.transcript.end() {
            let Some(beyond) = row.checked_sub(self.get(block, pictures).lines.len()) else {
                break;
            };
            (block, row) = (block + 1, beyond);
        }
        Spot { block, row }
    }
}

#[cfg(test)]
impl Viewport {
    pub(super) fn laid_blocks(&self) -> usize {
        self.laid.len()
    }
}
