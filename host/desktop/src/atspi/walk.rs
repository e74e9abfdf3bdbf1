//! Finding which elements there are: from the app's cache, and by asking for what that lacks.

use super::item::{Application, Interfaces, Item, Reading, Toolkit, rect, role, state};
use super::peer::Peer;
use super::wire::{ACCESSIBLE, COMPONENT, Fault, ROOT, Reference};
use std::collections::{HashMap, HashSet};
use zbus::ObjectPath;

const MAX_ITEMS: usize = 20_000;
const MAX_DEPTH: usize = 200;

/// With more children than this, a table is asked only for those around its visible rows.
const MAX_LISTED: i32 = 600;
const MAX_COLUMNS: i32 = 32;

/// Object, app, parent, index, number of children, interfaces, name, role, description, states.
type Cached<'a> =
    (Link<'a>, Link<'a>, Link<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);
type Link<'a> = (&'a str, ObjectPath<'a>);

/// Everything here goes by path.
struct Walk<'a> {
    peer: &'a Peer,
    hidden: bool,
    /// None for one that is gone or not showing.
    items: HashMap<String, Option<Item>>,
    children: HashMap<String, Vec<String>>,
}

impl Peer {
    pub async fn application(&mut self) -> Result<Application, Fault> {
        let children: Option<Vec<Reference>> =
            self.line.call(ROOT, ACCESSIBLE, "GetChildren", &()).await?;
        let paths: Vec<_> = children.iter().flatten().map(|(_, path)| path.as_str()).collect();
        let described = self.describe(&paths).await?.into_iter().flatten();
        let mut frames: Vec<_> = described.filter(|frame| frame.is(state::SHOWING)).collect();
        self.add_details(&mut frames).await?;
        Ok(Application { toolkit: self.toolkit, frames })
    }

    /// The roots and their descendants, with no details yet.
    pub async fn walk(&self, roots: &[&str], hidden: bool) -> Result<Reading, Fault> {
        let mut walk = Walk { peer: self, hidden, items: HashMap::new(), children: HashMap::new() };
        if self.has_cache() && !hidden {
            walk.load_cache().await?;
        }
        let mut ahead: Vec<_> = roots.iter().map(|root| (root.to_string(), true)).collect();
        let (mut seen, mut found) = (HashSet::new(), 0);
        for _ in 0..2 * MAX_DEPTH {
            let (mut unknown, mut unlisted) = (Vec::new(), Vec::new());
            while let Some((path, always)) = ahead.pop() {
                let Some(known) = walk.items.get_mut(&path) else {
                    unknown.push((path, always));
                    continue;
                };
                known.take_if(|item| !(always || hidden || self.shows(item.states)));
                let Some(item) = known else { continue };
                // Chromium tells a closed list's choice only by the one item that is showing.
                let always = item.role == role::COMBO_BOX && self.toolkit == Toolkit::Chromium;
                match walk.children.get(&path) {
                    None => unlisted.push(path),
                    Some(children) if seen.insert(path) => {
                        found += 1;
                        ahead.extend(children.iter().map(|child| (child.clone(), always)));
                    }
                    Some(_) => {}
                }
            }
            if unknown.is_empty() && unlisted.is_empty() || found > MAX_ITEMS {
                break;
            }
            unknown.truncate(MAX_ITEMS);
            walk.describe(&unknown).await?;
            walk.list(&unlisted).await?;
            ahead.extend(
                unknown.into_iter().map(|(path, _)| path).chain(unlisted).map(|p| (p, true)),
            );
        }
        Ok(walk.flatten(roots, &seen))
    }

    /// GTK 4 marks only its windows as showing.
    fn shows(&self, states: u64) -> bool {
        states & if self.toolkit == Toolkit::Gtk4 { state::VISIBLE } else { state::SHOWING } != 0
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
            (!item.is(state::DEFUNCT)).then_some(item)
        });
        Ok(items.collect())
    }
}

impl Walk<'_> {
    async fn load_cache(&mut self) -> Result<(), Fault> {
        let mut batch = self.peer.line.batch();
        let slot = batch.call("/org/a11y/atspi/cache", "org.a11y.atspi.Cache", "GetItems", &());
        let replies = batch.send().await?;
        let Some(body) = replies.message(slot).map(|reply| reply.body()) else { return Ok(()) };
        let cached: Vec<Cached> = body.deserialize().unwrap_or_default();

        let mut families: HashMap<&str, Vec<(i32, &str)>> = HashMap::new();
        for ((_, path), _, (_, parent), index, ..) in &cached {
            families.entry(parent.as_str()).or_default().push((*index, path.as_str()));
        }
        for ((_, path), _, _, _, count, interfaces, name, role, description, states) in &cached {
            let (path, states) = (path.as_str(), state::from_words(states));
            let mut family = families.remove(path).unwrap_or_default();
            if usize::try_from(*count) == Ok(family.len()) {
                family.sort_unstable();
                let children = family.into_iter().map(|(_, child)| child.to_owned());
                self.children.insert(path.into(), children.collect());
            }
            let item = Item {
                object: self.peer.object(path),
                role: *role,
                states,
                interfaces: Interfaces::from_names(interfaces),
                name: name.to_string(),
                description: description.to_string(),
                ..Item::default()
            };
            self.items.insert(path.into(), Some(item));
        }
        Ok(())
    }

    /// Most of what the cache lacks is not showing, so that is asked first.
    async fn describe(&mut self, unknown: &[(String, bool)]) -> Result<(), Fault> {
        let Self { peer, hidden, .. } = *self;
        let mut batch = peer.line.batch();
        let mut ask = |path: &str| match peer.toolkit {
            // What GTK 4 does not show has no size.
            Toolkit::Gtk4 => batch.call(path, COMPONENT, "GetExtents", &peer.toolkit.coordinates()),
            _ => batch.call(path, ACCESSIBLE, "GetState", &()),
        };
        let slots: Vec<_> =
            unknown.iter().map(|(path, always)| (!always && !hidden).then(|| ask(path))).collect();
        let replies = batch.send().await?;
        let shows = |slot| match peer.toolkit {
            Toolkit::Gtk4 => replies.get(slot).and_then(|(extents,)| rect(extents)).is_some(),
            _ => replies.get::<Vec<u32>>(slot).is_some_and(|s| peer.shows(state::from_words(&s))),
        };
        let wanted = unknown.iter().zip(slots).filter(|(_, slot)| slot.is_none_or(shows));
        let paths: Vec<_> = wanted.map(|((path, _), _)| path.as_str()).collect();
        let items = peer.describe(&paths).await?;
        self.items.extend(unknown.iter().map(|(path, _)| (path.clone(), None)));
        self.items.extend(paths.into_iter().map(str::to_owned).zip(items));
        Ok(())
    }

    async fn list(&mut self, parents: &[String]) -> Result<(), Fault> {
        let line = &self.peer.line;
        let mut batch = line.batch();
        let item = |path: &String| self.items[path].as_ref();
        let manages = |path| item(path).is_some_and(|item| item.is(state::MANAGES_DESCENDANTS));
        let mut count = |path: &str| batch.property(path, ACCESSIBLE, "ChildCount");
        let counts: Vec<_> = parents.iter().map(|p| manages(p).then(|| count(p))?).collect();
        let replies = batch.send().await?;

        let (mut batch, mut slots) = (line.batch(), Vec::new());
        for (path, count) in parents.iter().zip(counts) {
            match replies.property::<i32>(count).filter(|count| *count > MAX_LISTED) {
                Some(count) => {
                    let children = self.children_in_view(path, count).await?;
                    self.children.insert(path.clone(), children);
                }
                None => slots.push((path, batch.call(path, ACCESSIBLE, "GetChildren", &()))),
            }
        }
        let replies = batch.send().await?;
        for (path, slot) in slots {
            let children = self.own(replies.get::<Vec<Reference>>(slot).unwrap_or_default());
            self.children.insert(path.clone(), children);
        }
        Ok(())
    }

    /// The headers of a long table, and the cells from its first visible row on.
    async fn children_in_view(&self, table: &str, count: i32) -> Result<Vec<String>, Fault> {
        let (line, coordinates) = (&self.peer.line, self.peer.toolkit.coordinates());
        let extents = line.call(table, COMPONENT, "GetExtents", &coordinates).await?;
        let Some(area) = extents.and_then(|(extents,)| rect(extents)) else { return Ok(vec![]) };

        let mut batch = line.batch();
        let probes = [4, 32, 60].map(|down| {
            let point = (area.x + 4, area.y + down, coordinates);
            batch.call(table, COMPONENT, "GetAccessibleAtPoint", &point)
        });
        let replies = batch.send().await?;
        let mut batch = line.batch();
        let hits = self.own(probes.into_iter().filter_map(|slot| replies.get(slot).map(|(r,)| r)));
        let slots: Vec<_> =
            hits.iter().map(|hit| batch.call(hit, ACCESSIBLE, "GetIndexInParent", &())).collect();
        let replies = batch.send().await?;
        let near_top = slots.into_iter().filter_map(|slot| replies.get::<i32>(slot)).max();

        let first = near_top.unwrap_or(0).saturating_sub(4 * MAX_COLUMNS).max(MAX_COLUMNS);
        let indices = (0..MAX_COLUMNS).chain((first..count).take(MAX_LISTED as usize));
        let mut batch = line.batch();
        let slots: Vec<_> =
            indices.map(|index| batch.call(table, ACCESSIBLE, "GetChildAtIndex", &index)).collect();
        let replies = batch.send().await?;
        Ok(self.own(slots.into_iter().filter_map(|slot| replies.get(slot).map(|(r,)| r))))
    }

    /// An embedded process is another app as far as a grant goes, so its objects are left out.
    fn own(&self, references: impl IntoIterator<Item = Reference>) -> Vec<String> {
        let own = references.into_iter().filter(|(bus, _)| *bus == self.peer.line.peer);
        own.map(|(_, path)| path.to_string()).filter(|path| !path.ends_with("/null")).collect()
    }

    fn flatten(mut self, roots: &[&str], reached: &HashSet<String>) -> Reading {
        let mut items = Vec::new();
        let mut ahead: Vec<_> = roots.iter().rev().map(|root| (*root, None, 0)).collect();
        let mut cut = reached.len() > MAX_ITEMS;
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
