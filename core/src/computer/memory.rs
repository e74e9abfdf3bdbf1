//! What a connection remembers of its frames and trees. It is bounded, however long it runs.

use super::tree::{Baseline, Brevity, Indices, SeenRows};
use super::{
    Elements, Exposed, Frame, Listing, Picture, SecretFields, Show, View, Withheld, quoted, windows,
};
use crate::backend::{Desktop, Excerpt, Tree, Window};
use crate::{CallError, Caller, ErrorCode, Seq};
use std::collections::VecDeque;
use std::sync::Arc;

const FRAMES: usize = 1000;
const WINDOWS: usize = 32;

#[derive(Debug, Default)]
pub struct Memory {
    /// Oldest first.
    frames: VecDeque<Frame>,
    last_number: u64,
    /// A wait was cancelled, and nothing has been observed since.
    interrupted: bool,
    /// The number of the last frame from before the person drove.
    outdated: u64,
    /// Least recently read first.
    trees: VecDeque<Known>,
    /// The highest index that a window which is no longer remembered had given out.
    retired: u32,
    withheld: Withheld,
    exposed: Exposed,
    pub secret_fields: SecretFields,
}

#[derive(Debug)]
struct Known {
    window: (u64, u32),
    indices: Indices,
    /// What the caller was last shown.
    baseline: Option<Baseline>,
    seen: SeenRows,
}

impl Memory {
    /// Frames are numbered by their call, so that an id from an earlier connection is never taken
    /// for a new frame.
    pub fn add(
        &mut self,
        call: Seq,
        view: View,
        show: Show,
        picture: Option<Picture>,
        now: &Desktop,
    ) -> &Frame {
        for frame in self.frames.iter_mut().filter(|frame| frame.view.key() == view.key()) {
            frame.layout = None;
        }
        if let (Some(window), false) = (&view.window, show.tree()) {
            self.forget_baseline(window);
        }
        self.add_detail(call, view, show, picture, now)
    }

    /// A zoomed frame shows only a part, so it replaces no other.
    pub fn add_detail(
        &mut self,
        call: Seq,
        view: View,
        show: Show,
        picture: Option<Picture>,
        now: &Desktop,
    ) -> &Frame {
        self.last_number = call.0.max(self.last_number + 1);
        if std::mem::take(&mut self.interrupted) {
            self.frames.iter_mut().for_each(|frame| frame.layout = None);
        }
        if self.frames.len() == FRAMES {
            self.frames.pop_front();
        }
        let whole = view.window.is_none();
        let layout = Desktop {
            monitors: now.monitors.clone(),
            windows: if whole { now.windows.clone() } else { Vec::new() },
            locked: false,
        };
        self.frames.push_back(Frame {
            id: format!("f{}", self.last_number),
            active: windows::active(now).filter(|_| whole).cloned(),
            layout: Some(layout),
            view,
            show,
            picture,
        });
        &self.frames[self.frames.len() - 1]
    }

    pub fn frame(&self, id: &str) -> Result<&Frame, CallError> {
        let number = id.trim().trim_start_matches(['f', 'F']);
        self.frames.iter().rev().find(|frame| frame.id[1..] == *number).ok_or_else(|| {
            ErrorCode::StaleState
                .because(format!("there is no frame {}; observe again", quoted(id, 40)))
        })
    }

    pub fn frame_for_input(&self, id: &str) -> Result<&Frame, CallError> {
        let frame = self.frame(id)?;
        if frame.id[1..].parse().is_ok_and(|number: u64| number <= self.outdated) {
            return Err(frame.stale("the person has taken over since; observe again"));
        }
        if self.interrupted {
            return Err(frame.stale("a wait was cancelled since; observe again"));
        }
        Ok(frame)
    }

    pub fn latest(&self) -> Option<&Frame> {
        self.frames.back()
    }

    /// The next input needs a new observation.
    pub fn interrupt(&mut self) {
        self.interrupted = true;
    }

    /// No frame so far takes input any more, and the next trees are whole.
    pub fn outdate(&mut self) {
        self.outdated = self.last_number;
        self.forget_baselines();
    }

    /// Gives each node its index, and takes out any password that the backend let through.
    pub fn read(&mut self, window: &Window, mut tree: Tree) -> Arc<Elements> {
        self.take_secrets_from(window, &mut tree);
        let indices = self.known(window).indices.assign(&tree.nodes);
        Arc::new(Elements::new(tree, indices))
    }

    /// As [`Memory::read`], for elements that are out of view. Only a page's get an index.
    pub fn read_aside(&mut self, window: &Window, mut tree: Tree, sought: &str) -> Elements {
        self.take_secrets_from(window, &mut tree);
        if window.is_a_page() && self.has_secrets() {
            super::sieve::keep_what_has(&mut tree, sought);
        }
        let indices = match window.is_a_page() {
            true => self.known(window).indices.look_up(&tree.nodes),
            false => vec![0; tree.nodes.len()],
        };
        Elements::new(tree, indices)
    }

    fn take_secrets_from(&mut self, window: &Window, tree: &mut Tree) {
        self.secret_fields.mark(window, tree);
        self.withheld.take_from(tree);
        self.exposed.take_from(window, tree);
    }

    /// It comes before any search, which could otherwise spell a password out.
    pub fn mask(&self, window: &Window, Excerpt { head, passages, .. }: &mut Excerpt) {
        let texts = passages.iter_mut().flat_map(|it| [&mut it.text, &mut it.place]);
        let mut texts = Vec::from_iter(texts.chain(head));
        texts.iter_mut().for_each(|text| self.withheld.mask(text));
        self.exposed.mask(window, texts);
    }

    /// The rows to show: what differs from the last ones, unless `whole` or there are none.
    pub fn show(&mut self, window: &Window, of: &Elements, whole: bool, budget: usize) -> Listing {
        let known = self.known(window);
        let brevity = if window.is_a_page() && !whole { Brevity::Terse } else { Brevity::Full };
        let earlier = known.baseline.take().filter(|_| !whole);
        let (listing, baseline) = of.listing(earlier, budget, brevity);
        known.baseline = Some(baseline);
        listing
    }

    pub fn note_seen(&mut self, caller: &Caller, window: &Window, listing: &Listing) {
        self.known(window).seen.note(caller, &listing.rows);
    }

    /// Refuses an index whose role or name is not what this caller last saw there.
    pub fn require_as_seen(
        &mut self,
        caller: &Caller,
        window: &Window,
        now: &Elements,
        index: u32,
    ) -> Result<(), CallError> {
        self.known(window).seen.require_same(caller, now, index)
    }

    /// Of an element that has had this index, in view or not.
    pub fn identity_of(&mut self, window: &Window, index: u32) -> Option<u64> {
        self.known(window).indices.identity_of(index)
    }

    pub fn forget_baseline(&mut self, window: &Window) {
        let own = self.trees.iter_mut().filter(|known| known.window.0 == window.id);
        own.for_each(|known| known.baseline = None);
    }

    pub fn forget_baselines(&mut self) {
        self.trees.iter_mut().for_each(|known| known.baseline = None);
    }

    pub fn has_secrets(&self) -> bool {
        !self.withheld.is_empty() || !self.exposed.is_empty()
    }

    pub fn withheld(&mut self) -> &mut Withheld {
        &mut self.withheld
    }

    pub fn exposed(&mut self) -> &mut Exposed {
        &mut self.exposed
    }

    fn known(&mut self, window: &Window) -> &mut Known {
        let window = (window.id, window.app.pid);
        let at = self.trees.iter().position(|known| known.window == window);
        let known = at.and_then(|at| self.trees.remove(at)).unwrap_or_else(|| {
            // If this window was known once, its old indices must not mean other elements now.
            let seen = self.frames.iter().any(|frame| frame.view.key() == Some(window));
            let indices = Indices::after(if seen { self.retired } else { 0 });
            Known { window, indices, baseline: None, seen: SeenRows::default() }
        });
        if self.trees.len() == WINDOWS
            && let Some(oldest) = self.trees.pop_front()
        {
            self.retired = self.retired.max(oldest.indices.highest());
        }
        self.trees.push_back(known);
        let last = self.trees.len() - 1;
        &mut self.trees[last]
    }
}
