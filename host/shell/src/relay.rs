//! A command's output on its way to the transcript, at a rate that a front end can keep up with.

use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(100);
/// What is passed on in one interval. Of a faster stream only the newest part is.
const BURST: usize = 8 << 10;

pub(crate) struct Relay<'a> {
    show: &'a mut dyn FnMut(&str),
    waiting: Vec<u8>,
    skipped: bool,
    last: Option<Instant>,
}

impl<'a> Relay<'a> {
    pub fn new(show: &'a mut dyn FnMut(&str)) -> Self {
        Self { show, waiting: Vec::new(), skipped: false, last: None }
    }

    /// Call it with no bytes too, now and then, so that what is waiting gets shown.
    pub fn push(&mut self, bytes: &[u8]) {
        self.waiting.extend_from_slice(bytes);
        let excess = self.waiting.len().saturating_sub(BURST);
        self.waiting.drain(..excess);
        self.skipped |= excess > 0;
        if self.last.is_none_or(|last| last.elapsed() >= INTERVAL) {
            // Bytes at the very end may be the start of a character.
            let unfinished = self.waiting.utf8_chunks().last().map_or(0, |it| it.invalid().len());
            self.pass_on(self.waiting.len() - unfinished);
        }
    }

    fn pass_on(&mut self, length: usize) {
        if length > 0 {
            let gap = if std::mem::take(&mut self.skipped) { "\n[…]\n" } else { "" };
            (self.show)(&format!("{gap}{}", String::from_utf8_lossy(&self.waiting[..length])));
            self.waiting.drain(..length);
            self.last = Some(Instant::now());
        }
    }
}

impl Drop for Relay<'_> {
    fn drop(&mut self) {
        self.pass_on(self.waiting.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(chunks: &[&[u8]]) -> String {
        let mut shown = String::new();
        let mut show = |text: &str| shown += text;
        let mut relay = Relay::new(&mut show);
        chunks.iter().for_each(|chunk| relay.push(chunk));
        drop(relay);
        shown
    }

    #[test]
    fn a_character_split_between_reads_stays_whole() {
        let (first, second) = "a你b".as_bytes().split_at(2);
        assert_eq!(shown(&[first, second]), "a你b");
    }

    #[test]
    fn a_flood_keeps_its_newest_part() {
        let flood = [vec![b'x'; BURST], vec![b'y'; BURST]].concat();
        assert_eq!(shown(&[&flood]), format!("\n[…]\n{}", "y".repeat(BURST)));
    }
}
