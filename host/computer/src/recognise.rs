//! Reading text from pixels with `tesseract`, for a window or a pane that publishes none.

use crate::call::DesktopCall;
use crate::observe::part_of;
use agent_core::backend::{Rect, Subject, Window};
use agent_core::computer::recognised::{self, Phrase};
use agent_core::computer::{Elements, Match};
use agent_core::{CallError, ErrorCode};
use agent_image::Pixels;
use agent_process::{Spec, find_program};
use agent_ticket::Ticket;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const TIME_TO_READ: Duration = Duration::from_secs(15);
const MOST_BYTES: usize = 4 << 20;
/// A screen's letters are too small for it, unless the image is as large as this already.
const ENLARGED_BELOW: u32 = 2600;

pub struct Recogniser {
    program: Option<PathBuf>,
    /// What was read last, which serves again while those pixels stay the same.
    last: Option<(Pixels, Rect, Vec<Phrase>)>,
}

impl Recogniser {
    pub fn find() -> Self {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        Self { program: find_program("tesseract", std::env::split_paths(&folders)), last: None }
    }

    fn read(&mut self, ticket: &Ticket, pixels: Pixels, area: Rect) -> Option<Vec<Phrase>> {
        let is_the_same =
            |(then, at, _): &(Pixels, Rect, _)| *at == area && then.bgrx() == pixels.bgrx();
        if !self.last.as_ref().is_some_and(is_the_same) {
            let mut phrases = run(self.program.as_ref()?, ticket, &pixels, area)?;
            // The same pixels can be read differently among other neighbours, and lose their index.
            for phrase in &mut phrases {
                let is_in_its_place = |it: &&Phrase| recognised::are_in_one_place(it, phrase);
                let earlier = self.last.iter().flat_map(|(.., all)| all).find(is_in_its_place);
                if let Some(earlier) = earlier.filter(|it| self.was_drawn(&pixels, area, it.bounds))
                {
                    phrase.clone_from(earlier);
                }
            }
            self.last = Some((pixels, area, phrases));
        }
        self.last.as_ref().map(|(.., phrases)| phrases.clone())
    }

    /// Whether a place in this image of `area` is as it was in the last one that was read.
    fn was_drawn(&self, pixels: &Pixels, area: Rect, place: Rect) -> bool {
        let drawn = |pixels, area| part_of(pixels, area, place).map(|(part, _)| part.to_rgb());
        let then = self.last.as_ref().and_then(|(pixels, area, _)| drawn(pixels, *area));
        then.is_some() && then == drawn(pixels, area)
    }
}

fn run(program: &Path, ticket: &Ticket, pixels: &Pixels, area: Rect) -> Option<Vec<Phrase>> {
    let times = if pixels.width().max(pixels.height()) < ENLARGED_BELOW { 2 } else { 1 };
    let png = pixels.as_ink().to_png_scaled(times * pixels.width(), times * pixels.height());
    let (input, mut feed) = std::io::pipe().ok()?;
    std::thread::spawn(move || feed.write_all(&png.bytes));
    // Its threads spin while they wait, which makes it many times slower on a busy machine.
    let spec = Spec::new(program).env_clear().env("OMP_THREAD_LIMIT", "1");
    let spec = spec.envs(std::env::vars_os().filter(|(name, _)| name == "TESSDATA_PREFIX"));
    let spec = spec.args(["stdin", "stdout", "--psm", "11", "--dpi", "192", "tsv"]).stdin(input);
    let time = TIME_TO_READ.min(ticket.remaining());
    let output = spec.output(time, MOST_BYTES, || ticket.is_stopped()).ok()?;
    let zoom = f64::from(times * pixels.width()) / f64::from(area.width.max(1));
    let table = String::from_utf8_lossy(&output.stdout);
    output.succeeded().then(|| recognised::phrases(&table, area, zoom))
}

impl DesktopCall<'_> {
    /// As [`DesktopCall::read`], with rows from pixels for a mute pane. A window with no tree at all
    /// gets them only if `is_wanted`, since its tree may just be late.
    pub fn read_with_pixels(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        is_wanted: bool,
    ) -> Result<Arc<Elements>, CallError> {
        let read = self.read(ticket, window);
        let mut tree = match &read {
            Ok(own) if own.has_a_mute_pane() => own.to_tree(),
            Err(error) if is_wanted && error.code == ErrorCode::StructuredStateUnavailable => {
                recognised::bare_tree(window)
            }
            _ => return read,
        };
        // A secret that is misread could not be masked.
        if self.computer.recogniser.program.is_none() || !self.computer.memory.exposed().is_empty()
        {
            return read;
        }
        let Some((pane, place)) = (0..)
            .zip(&tree.nodes)
            .find_map(|(at, it)| Some((at, it.bounds.filter(|_| it.hints.mute)?)))
        else {
            return read;
        };
        let Some(phrases) = self.phrases_in(ticket, window, place) else { return read };
        recognised::add(
            &mut tree,
            pane,
            if pane > 0 { recognised::as_captions(phrases) } else { phrases },
        );
        self.computer.read_from_pixels = Some(window.id);
        Ok(self.computer.memory.read(window, tree))
    }

    /// Whether the caller may have rows of this window that came from pixels.
    pub fn was_read_from_pixels(&self, window: &Window) -> bool {
        self.computer.read_from_pixels == Some(window.id)
    }

    /// Whether the caller may have been shown a row from pixels that this match would find.
    pub fn may_mean_pixels(&self, window: &Window, wanted: &Match) -> bool {
        let mut phrases = self.computer.recogniser.last.iter().flat_map(|(.., phrases)| phrases);
        self.was_read_from_pixels(window) && phrases.any(|it| recognised::is_called(it, wanted))
    }

    /// Reading takes a while, so a row's own pixels are looked at again just before an input.
    pub fn require_still_drawn(
        &mut self,
        ticket: &Ticket,
        window: &Window,
        place: Rect,
    ) -> Result<(), CallError> {
        let (now, area) = self.capture(ticket, &Subject::Window(window.clone()))?;
        if self.computer.recogniser.was_drawn(&now, area, place) {
            return Ok(());
        }
        Err(ErrorCode::ElementUnavailable.because("that text has just changed; observe again"))
    }

    fn phrases_in(&mut self, ticket: &Ticket, window: &Window, place: Rect) -> Option<Vec<Phrase>> {
        let subject = Subject::Window(window.clone());
        let (pixels, area) = self.capture(ticket, &subject).ok()?;
        let (part, place) = part_of(&pixels, area, place)?;
        self.computer.recogniser.read(ticket, part, place)
    }
}
