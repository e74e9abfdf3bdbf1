//! Observations: on request, and at the end of an input.

use crate::call::DesktopCall;
use crate::capture::in_image;
use crate::found;
use crate::secret_entry;
use agent_core::backend::{Desktop, Rect};
use agent_core::computer::{
    Elements, InputSequence, Picture, Pixel, Selector, Show, View, settle, windows,
};
use agent_core::facts::{Count, Facts};
use agent_core::{CallError, CallResult, ErrorCode, Finished, Png};
use agent_image::Pixels;
use agent_ticket::Ticket;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most that a tree takes of a result, unless `full` is asked for.
const TREE_BYTES: usize = 10_000;
/// Left beside the rows, for the first line and notes.
const HEAD_BYTES: usize = 600;
/// An app that took this long to answer was busy, perhaps with opening a window.
const BUSY: Duration = Duration::from_millis(300);
/// How often a look starts again because the front window changed under it.
const RESTARTS: u32 = 2;
const RESTLESS: &str = "the window kept changing, so its tree and its image may differ";

/// An observation whose facts can still be added to.
#[derive(Default)]
pub struct Seen {
    pub facts: Facts,
    pub picture: Option<Picture>,
    png: Option<Png>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tree {
    /// Its absence is an error.
    Required,
    Whole,
    /// An image stands in for it if the app has none.
    Usual,
    /// An image stands in for it, whatever keeps it from being read.
    Preferred,
}

/// What the backend gave for one view.
struct Fetched {
    elements: Option<Arc<Elements>>,
    image: Option<(Pixels, Rect)>,
    note: Option<String>,
}

impl Seen {
    pub fn finish(self, result: CallResult) -> Finished {
        let frame_id = self.facts.frame_id.clone();
        Finished { png: self.png, ..found(self.facts, CallResult { frame_id, ..result }) }
    }
}

/// What an image of `area` has of a region, and where that is.
pub fn part_of(pixels: &Pixels, area: Rect, region: Rect) -> Option<(Pixels, Rect)> {
    pixels.crop(in_image(pixels, area, region)?).zip(region.intersection(&area))
}

impl DesktopCall<'_> {
    pub fn observe(
        &mut self,
        ticket: &Ticket,
        selector: &Selector,
        show: Option<Show>,
        full: bool,
    ) -> Result<Finished, CallError> {
        let view = self.select_loosely(ticket, selector)?;
        let tree = match (full, show) {
            (true, _) => Tree::Whole,
            (false, Some(_)) => Tree::Required,
            (false, None) => Tree::Usual,
        };
        let show = show.unwrap_or(self.usual_show(&view));
        self.await_quiet(ticket, &view, settle::BEFORE_LOOKING, show)?;
        Ok(self.look(ticket, &view, show, tree)?.finish(CallResult::default()))
    }

    pub fn select(&mut self, ticket: &Ticket, selector: &Selector) -> Result<View, CallError> {
        if selector.is_desktop() && self.computer.is_only_a_browser {
            let window = self.survey(ticket)?.windows.first().cloned().ok_or_else(|| {
                ErrorCode::AppNotFound.because("the browser has no tab; `open` a url")
            })?;
            return Ok(View { window: Some(window), pinned: false });
        }
        if selector.is_desktop() {
            return Ok(View::default());
        }
        if !self.features().windows {
            return Err(ErrorCode::ActionUnavailable
                .because("this backend cannot tell apps apart; observe the whole desktop"));
        }
        let desktop = self.survey(ticket)?;
        let window = windows::select(&desktop, selector, ticket.permit())?;
        Ok(View { window: Some(window.clone()), pinned: selector.window_id.is_some() })
    }

    /// Not for `open` or a `wait`, whose app may be one that has yet to start.
    pub fn select_loosely(
        &mut self,
        ticket: &Ticket,
        selector: &Selector,
    ) -> Result<View, CallError> {
        match self.select(ticket, selector) {
            Err(error) if error.code == ErrorCode::AppNotFound => {
                let desktop = self.survey(ticket)?;
                let window = windows::select_loosely(&desktop, selector, ticket.permit())?;
                let pinned = windows::front_of(&desktop, window) != Some(window);
                Ok(View { window: Some(window.clone()), pinned })
            }
            selected => selected,
        }
    }

    pub fn usual_show(&self, view: &View) -> Show {
        if view.window.is_some() && self.features().elements { Show::Tree } else { Show::Image }
    }

    pub fn await_quiet(
        &mut self,
        ticket: &Ticket,
        view: &View,
        bounds: agent_core::backend::Settle,
        show: Show,
    ) -> Result<(), CallError> {
        let started = Instant::now();
        // Whatever else keeps it from settling, the look that follows will report.
        let _ = self.computer.backend.await_quiet(ticket, &view.subject(), bounds, show.image());
        if started.elapsed() >= Duration::from_millis(bounds.quiet_ms.into()) {
            self.forget_reads();
        }
        ticket.check()
    }

    /// The observation that ends an input. The input stands however this goes.
    pub fn closing_look(&mut self, ticket: &Ticket, view: &View, show: Show) -> Seen {
        self.look(ticket, view, show, Tree::Preferred).unwrap_or_else(|error| {
            let mut seen = Seen::default();
            let CallError { code, message, .. } = error;
            seen.facts
                .note(&format!("no observation followed, so observe again ({code}: {message})"));
            seen
        })
    }

    /// As [`DesktopCall::closing_look`]. Another window's tree must not pass for the input's result.
    pub fn look_after(&mut self, ticket: &Ticket, sequence: &InputSequence, show: Show) -> Seen {
        let mut seen = self.closing_look(ticket, sequence.view(), show);
        seen.facts.busy |= self.left_busy;
        let now = seen.facts.frame_id.as_ref().and_then(|_| self.survey(ticket).ok());
        if let Some(window) = now.and_then(|now| sequence.left_behind(&now)) {
            let label = windows::label(window);
            seen.facts.note(&format!("the input went to a window behind this one: {label}"));
        }
        seen
    }

    pub fn look(
        &mut self,
        ticket: &Ticket,
        view: &View,
        show: Show,
        tree: Tree,
    ) -> Result<Seen, CallError> {
        if show == Show::None {
            return Ok(Seen::default());
        }
        let mut restarts = 0;
        loop {
            let desktop = self.survey(ticket)?;
            let followed = view.follow(&desktop);
            if followed.is_none() && self.computer.is_only_a_browser {
                return Err(ErrorCode::AppNotFound.because("the browser has no tab; `open` a url"));
            }
            let now = followed.clone().unwrap_or_default();
            let started = Instant::now();
            let fetched = self.fetch(ticket, &now, show, tree);
            let troubled = fetched.as_ref().map_or(true, |fetched| fetched.note.is_some());
            if now.window.is_some() && restarts < RESTARTS && (troubled || started.elapsed() > BUSY)
            {
                self.forget_survey();
                let id = |view: Option<View>| view.and_then(|view| Some(view.window?.id));
                if self.survey(ticket).is_ok_and(|it| id(view.follow(&it)) != id(followed.clone()))
                {
                    restarts += 1;
                    continue;
                }
            }
            let mut seen = self.frame(ticket, now, show, fetched?, tree, &desktop);
            if followed.is_none() {
                seen.facts.note("the app has no window any more, so this is the desktop");
            }
            return Ok(seen);
        }
    }

    fn fetch(
        &mut self,
        ticket: &Ticket,
        view: &View,
        show: Show,
        tree: Tree,
    ) -> Result<Fetched, CallError> {
        let mut fetched = self.fetch_as_published(ticket, view, show, tree)?;
        if let Some(window) = view.window.as_ref().filter(|_| show.tree())
            && fetched.elements.as_deref().is_none_or(Elements::has_a_mute_pane)
        {
            fetched.elements =
                self.read_with_pixels(ticket, window, true).ok().or(fetched.elements);
        }
        Ok(fetched)
    }

    fn fetch_as_published(
        &mut self,
        ticket: &Ticket,
        view: &View,
        show: Show,
        tree: Tree,
    ) -> Result<Fetched, CallError> {
        let (mut elements, mut note) = (None, None);
        if let Some(window) = view.window.as_ref().filter(|_| show.tree()) {
            let may_go_without = |error: &CallError| match tree {
                Tree::Usual => error.code == ErrorCode::StructuredStateUnavailable,
                _ => show != Show::Tree || tree == Tree::Preferred,
            };
            match self.read(ticket, window) {
                Ok(read) => elements = Some(read),
                Err(error) if !may_go_without(&error) => return Err(error),
                Err(error) => note = Some(format!("no tree ({}: {})", error.code, error.message)),
            }
        }
        let wants_image = show.image() || note.is_some() || !self.features().windows;
        if wants_image && self.computer.memory.exposed().any_of(&self.computer.secrets) {
            let why = "no image, since a secret went into a field that may show it";
            return Ok(Fetched { elements, image: None, note: Some(why.into()) });
        }
        let capture = || match view.window.as_ref().zip(elements.clone()) {
            Some((window, read)) => self.capture_with(ticket, window, read).map(|moment| {
                elements = Some(moment.elements);
                note = (!moment.is_one).then(|| RESTLESS.into());
                moment.image
            }),
            None => self.capture(ticket, &view.subject()),
        };
        let image = match wants_image.then(capture).transpose() {
            Err(error) if elements.is_some() && !ticket.is_stopped() => {
                note = Some(format!("no image ({}: {})", error.code, error.message));
                None
            }
            image => image?,
        };
        Ok(Fetched { elements, image, note })
    }

    fn frame(
        &mut self,
        ticket: &Ticket,
        view: View,
        show: Show,
        Fetched { elements, image, note }: Fetched,
        tree: Tree,
        desktop: &Desktop,
    ) -> Seen {
        let (picture, png) = image.map(|(pixels, area)| self.encode(&pixels, area)).unzip();
        let show = if view.window.is_some() && elements.is_none() { Show::Image } else { show };
        let budget =
            self.row_bytes().min(if tree == Tree::Whole { usize::MAX } else { TREE_BYTES });
        let memory = &mut self.computer.memory;
        let frame = memory.add(ticket.permit().call(), view.clone(), show, picture, desktop);
        let mut facts = Facts::of_frame(frame);
        let active = windows::active(desktop).filter(|it| ticket.permit().covers(&it.app));
        if let (None, Some(active)) = (&view.window, active) {
            facts.set_active(&active.app);
        }
        note.iter().for_each(|note| facts.note(note));
        match (&view.window, elements) {
            (Some(window), Some(elements)) => {
                let listing = memory.show(window, &elements, tree == Tree::Whole, budget);
                memory.note_seen(ticket.permit().caller(), window, &listing);
                elements
                    .note()
                    .filter(|_| !listing.is_diff)
                    .into_iter()
                    .for_each(|it| facts.note(it));
                if !listing.is_diff || listing.rows.iter().any(|row| row.role.contains("password"))
                {
                    secret_entry::offer(ticket.permit(), window, &elements)
                        .iter()
                        .for_each(|it| facts.note(it));
                }
                facts.list(listing);
                facts.busy = elements.is_busy();
            }
            (None, _) if show.tree() => {
                facts.windows = windows::window_rows(desktop, None, ticket.permit());
            }
            _ => {}
        }
        let front = view.window.as_ref().and_then(|window| windows::front_of(desktop, window));
        if let Some(front) = front.filter(|front| Some(*front) != view.window.as_ref()) {
            facts.note(&format!("the app has another window in front: {}", windows::label(front)));
        }
        let app = view.window.as_ref().map(windows::owner);
        if app.is_some_and(|app| windows::has_a_withheld_dialog(desktop, app)) {
            facts.note(
                "another program shows a dialog for this app, and the grant does not cover it; \
                 the person can answer it, or widen the grant with `/computer on`",
            );
        }
        self.computer.untouched = facts.frame_id.clone();
        Seen { facts, picture, png }
    }

    pub fn search(
        &mut self,
        ticket: &Ticket,
        frame_id: &str,
        query: Option<&str>,
    ) -> Result<Finished, CallError> {
        let frame = self.computer.memory.frame(frame_id)?.clone();
        let desktop = self.survey(ticket)?;
        let window = frame.window(&desktop)?;
        let listing = match query.and_then(|query| self.search_page(ticket, window, query)) {
            Some(found) => found,
            None => self.read_with_pixels(ticket, window, true)?.search(query, self.row_bytes()),
        };
        if !window.is_a_page() {
            self.computer.memory.forget_baseline(window);
        }
        self.computer.memory.note_seen(ticket.permit().caller(), window, &listing);
        let count = Some(Count::Elements(listing.rows.len() + listing.trimmed));
        let mut facts = Facts { frame_id: Some(frame.id.clone()), count, ..Facts::default() };
        if let Some(query) = query.filter(|_| listing.rows.is_empty()) {
            self.hint_at_hidden(ticket, window, query).iter().for_each(|hint| facts.note(hint));
        }
        facts.list(listing);
        Ok(found(facts, CallResult::default()))
    }

    pub fn zoom(
        &mut self,
        ticket: &Ticket,
        frame_id: &str,
        corner: Pixel,
        size: (u32, u32),
    ) -> Result<Finished, CallError> {
        let frame = self.computer.memory.frame(frame_id)?.clone();
        let desktop = self.survey(ticket)?;
        let (region, view) = frame.region(corner, size, &desktop)?;
        let (pixels, area) = self.capture(ticket, &view.subject())?;
        let (part, region) = part_of(&pixels, area, region).ok_or_else(|| {
            ErrorCode::StaleState.because("that region is no longer on the screen; observe again")
        })?;
        let (picture, png) = self.encode(&part, region);
        let call = ticket.permit().call();
        let frame =
            self.computer.memory.add_detail(call, view, Show::Image, Some(picture), &desktop);
        Ok(Seen { facts: Facts::of_frame(frame), picture: None, png: Some(png) }
            .finish(CallResult::default()))
    }

    /// At a size that the provider will not change, so that the model's points are ours.
    pub fn encode(&self, pixels: &Pixels, area: Rect) -> (Picture, Png) {
        let (width, height) = self.limits.fit(pixels.width(), pixels.height());
        let png = pixels.to_png_scaled(width, height);
        let mut hasher = DefaultHasher::new();
        hasher.write(&png.bytes);
        (Picture { area, width, height, digest: hasher.finish() }, png)
    }

    pub fn row_bytes(&self) -> usize {
        let all = self.computer.max_output_bytes;
        all - HEAD_BYTES.min(all / 2)
    }
}
