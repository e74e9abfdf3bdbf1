//! Finding which elements are showing: from the app's cache, and by asking for what that lacks.

use super::item::{Application, Interfaces, Item, Reading, rect, role, state};
use super::peer::Peer;
use super::sheet::Grid;
use super::wire::{ACCESSIBLE, COMPONENT, Fault, ROOT, Reference};
use crate::display::shows_agent;
use agent_core::backend::Rect;
use std::collections::{HashMap, HashSet};

const MAX_ITEMS: usize = 20_000;
const MAX_DEPTH: usize = 200;

/// By path.
#[derive(Default)]
pub struct Known {
    /// None for one that is gone or not showing.
    pub items: HashMap<String, Option<Item>>,
    pub children: HashMap<String, Vec<String>>,
    /// The items that have their details.
    pub detailed: HashSet<String>,
    pub grids: HashMap<String, Grid>,
}

/// What tells whether an element is showing.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// It is wanted either way.
    None,
    State,
    /// As `State`, but it may be a viewport that denies showing.
    StateOrRole,
    /// Its state says yes regardless, but out of view it has no place.
    Place,
    /// Its state says no regardless, so it shows unless it is hidden.
    Visibility,
}

impl Peer {
    pub async fn application(&mut self) -> Result<Application, Fault> {
        let children = self.line.call::<Vec<Reference>>(ROOT, ACCESSIBLE, "GetChildren", &());
        let paths = self.own(children.await?.unwrap_or_default());
        let crowded = |path: &String| (path.clone(), self.frames.get(path).copied().flatten());
        self.frames = paths.iter().map(crowded).collect();
        let described = self.describe(&Vec::from_iter(paths.iter().map(String::as_str))).await?;
        let showing = described.into_iter().flatten().filter(|frame| frame.is(state::SHOWING));
        let mut frames: Vec<_> = showing.collect();
        self.operations.note_windows(frames.iter().map(|frame| frame.path().into()).collect());
        self.shows_agent = frames.iter().any(|frame| shows_agent(&frame.name));
        self.add_details(&mut frames, &HashSet::new()).await?;
        Ok(Application { toolkit: self.quirks.toolkit, frames })
    }

    /// The roots and their descendants. Their items are taken out of `known`.
    pub async fn walk(
        &mut self,
        roots: &[&str],
        hidden: bool,
        known: &mut Known,
    ) -> Result<Reading, Fault> {
        let listed = known.items.len() - known.detailed.len();
        let mut ahead: Vec<_> = roots.iter().map(|root| (root.to_string(), Sign::None)).collect();
        let (mut reached, mut doubted, mut cut) = (HashSet::new(), HashSet::new(), false);
        // Each round goes as far as what is known allows, then asks for all that stopped it.
        for _ in 0..2 * MAX_DEPTH {
            let (mut unknown, mut unlisted) = (Vec::new(), Vec::new());
            while let Some((path, sign)) = ahead.pop() {
                let Some(item) = known.items.get_mut(&path) else {
                    unknown.push((path, sign));
                    continue;
                };
                if let Some(item) =
                    item.as_mut().filter(|it| sign == Sign::Visibility && it.is(state::VISIBLE))
                {
                    item.states |= state::SHOWING;
                }
                item.take_if(|item| sign != Sign::None && !self.shows(item.states, item.role));
                let Some(item) = item else { continue };
                let below = if hidden {
                    Sign::None
                } else if self.is_secretly_open(item).await? {
                    item.states |= state::SELECTED;
                    Sign::Visibility
                } else {
                    self.sign_below(item)
                };
                if !hidden && self.is_secretly_closed(item) {
                    known.children.insert(path.clone(), Vec::new());
                }
                match known.children.get(&path) {
                    None => unlisted.push((path, sign)),
                    Some(children) if reached.insert(path) => {
                        ahead.extend(children.iter().map(|child| (child.clone(), below)));
                    }
                    Some(_) => {}
                }
            }
            cut |= reached.len() > MAX_ITEMS || unknown.len() > MAX_ITEMS;
            if reached.len() > MAX_ITEMS {
                break;
            }
            if unknown.is_empty() && unlisted.is_empty() {
                let hollow = self.hollow_boxes(roots, known, &reached, &mut doubted).await?;
                if hollow.is_empty() {
                    break;
                }
                ahead.extend(hollow.into_iter().map(|path| (path, Sign::None)));
                continue;
            }
            unknown.truncate(MAX_ITEMS);
            known.items.extend(unknown.iter().map(|(path, _)| (path.clone(), None)));
            let showing = self.those_showing(&unknown).await?;
            let items = self.describe(&Vec::from_iter(showing.iter().map(|it| it.0))).await?;
            for ((path, extents), item) in showing.into_iter().zip(items) {
                known.items.insert(path.into(), item.map(|item| Item { extents, ..item }));
            }

            let mut others = Vec::new();
            for (path, _) in &unlisted {
                let is_a_table =
                    |it: &Item| it.interfaces.table && it.is(state::MANAGES_DESCENDANTS);
                if !(known.items[path].as_ref().is_some_and(is_a_table)
                    && self.list_sheet(path, known).await?)
                {
                    others.push(path);
                }
            }
            let parents = others.into_iter().filter_map(|path| known.items[path].as_ref());
            let parents: Vec<_> = parents.collect();
            for (parent, children) in parents.iter().zip(self.children_of(&parents).await?) {
                cut |= children.cut;
                known.children.insert(parent.path().into(), children.paths);
            }
            ahead.extend(unknown.into_iter().chain(unlisted));
        }
        if self.quirks.has_no_text_objects {
            cut |= self.add_runs(known, &mut reached).await?;
        }
        let cells = known.grids.values().flat_map(Grid::cells).count();
        self.weigh_cache(listed, reached.len().saturating_sub(cells));
        Ok(known.flatten(roots, &reached, cut))
    }

    fn sign_below(&self, parent: &Item) -> Sign {
        let is_table = parent.is(state::MANAGES_DESCENDANTS);
        // Writer lists only what is in view, whatever that says of itself.
        let is_writers = parent.is(state::RESIZABLE)
            && matches!(parent.role, role::TEXT_DOCUMENT | role::TABLE | role::TABLE_CELL);
        if is_writers || self.quirks.shows_only_the_choice && parent.role == role::COMBO_BOX {
            Sign::None
        } else if self.quirks.marks_only_windows || self.quirks.cells_show_by_place && is_table {
            Sign::Place
        } else if self.quirks.hides_scrolled_viewports && parent.role == role::SCROLL_PANE {
            Sign::StateOrRole
        } else {
            Sign::State
        }
    }

    fn shows(&self, states: u64, role: u32) -> bool {
        let denies_it = self.quirks.marks_only_windows
            || self.quirks.hides_scrolled_viewports && role == role::VIEWPORT;
        states & if denies_it { state::VISIBLE } else { state::SHOWING } != 0
    }

    /// Most of what a cache lacks is not showing, so that is asked before anything else. Where the
    /// sign was a place, that comes along.
    async fn those_showing<'a>(
        &self,
        all: &'a [(String, Sign)],
    ) -> Result<Vec<(&'a str, Option<Rect>)>, Fault> {
        let mut batch = self.line.batch();
        let ask = |(path, sign): &(String, Sign)| match sign {
            Sign::None | Sign::Visibility | Sign::StateOrRole => None,
            Sign::State => batch.call(path, ACCESSIBLE, "GetState", &()),
            Sign::Place => batch.call(path, COMPONENT, "GetExtents", &self.quirks.coordinates()),
        };
        let slots: Vec<_> = all.iter().map(ask).collect();
        let replies = batch.send().await?;
        let states = |slot| state::from_words(&replies.get::<Vec<u32>>(slot).unwrap_or_default());
        let showing = all.iter().zip(slots).filter_map(|((path, sign), slot)| {
            let place = match sign {
                Sign::None | Sign::Visibility | Sign::StateOrRole => None,
                Sign::State => self.shows(states(slot), role::UNKNOWN).then_some(None)?,
                Sign::Place => Some(replies.get(slot).and_then(|(extents,)| rect(extents))?),
            };
            Some((path.as_str(), place))
        });
        Ok(showing.collect())
    }

    /// What the cache would say of each object. None for one that is gone.
    pub async fn describe(&self, paths: &[&str]) -> Result<Vec<Option<Item>>, Fault> {
        let mut batch = self.line.batch();
        let mut ask = |path: &str| {
            let [role, states, interfaces] = ["GetRole", "GetState", "GetInterfaces"]
                .map(|method| batch.call(path, ACCESSIBLE, method, &()));
            let texts = ["Name", "Description"].map(|name| batch.property(path, ACCESSIBLE, name));
            (role, states, interfaces, texts)
        };
        let slots: Vec<_> = paths.iter().map(|path| ask(path)).collect();
        let replies = batch.send().await?;
        let items = paths.iter().zip(slots).map(|(path, (role, states, interfaces, texts))| {
            let [name, description] = texts.map(|slot| replies.property(slot).unwrap_or_default());
            let item = Item {
                object: self.object(path),
                role: replies.get(role)?,
                states: state::from_words(&replies.get::<Vec<u32>>(states)?),
                interfaces: Interfaces::from_names(&replies.get::<Vec<String>>(interfaces)?),
                name,
                description,
                ..Item::default()
            };
            // Calc calls the panel of its input line defunct. One that is has lost its name too.
            let is_alive = item.role == role::PANEL && !item.name.is_empty();
            (is_alive || !item.is(state::DEFUNCT)).then_some(item)
        });
        Ok(items.collect())
    }
}

impl Known {
    fn flatten(&mut self, roots: &[&str], reached: &HashSet<String>, mut cut: bool) -> Reading {
        let mut items = Vec::new();
        let mut ahead: Vec<_> = roots.iter().rev().map(|root| (*root, None, 0)).collect();
        while let Some((path, parent, depth)) = ahead.pop().filter(|_| items.len() < MAX_ITEMS) {
            let Some(item) = self.items.get_mut(path).and_then(Option::take) else { continue };
            if !reached.contains(path) || depth == MAX_DEPTH {
                cut = true;
                continue;
            }
            // The parts of a password field can spell out what it holds.
            if item.role != role::PASSWORD_TEXT {
                let (own, children) = (Some(items.len() as u32), &self.children[path]);
                ahead.extend(children.iter().rev().map(|child| (child.as_str(), own, depth + 1)));
            }
            items.push(Item { parent, ..item });
        }
        Reading { items, cut }
    }
}
