//! Borrowing the clipboard. In X it is a client that answers requests, so a thread does that.

use super::link::{Link, Outcome, unless_gone, words};
use super::{ping, scene};
use crate::apps::Apps;
use crate::clipboard::{self, Lender, MAX_BYTES, TIME_TO_HAND_OVER, Taken, cannot_save};
use crate::display::{Content, Result, Selection};
use agent_core::backend::Window;
use agent_ticket::{POLL, Ticket};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt, EventMask, GetPropertyReply, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent,
};
use x11rb::{CURRENT_TIME, NONE};

/// Small enough for any server to take in one request.
const CHUNK_BYTES: usize = 128 << 10;

#[derive(Clone)]
struct Item {
    target: Atom,
    kind: Atom,
    bits: u8,
    bytes: Arc<[u8]>,
}

pub struct Clipboard {
    apps: Apps,
    borrowed: Option<Borrowed>,
}

struct Borrowed {
    saved: Vec<Item>,
    /// The window that owns our offer.
    owner: u32,
    /// Connected in advance, so that giving back cannot fail to.
    keeper: Link,
    /// Whether each window that was pinged has answered.
    pinged: HashMap<u32, bool>,
}

impl Clipboard {
    pub fn new(apps: &Apps) -> Self {
        Self { apps: apps.clone(), borrowed: None }
    }

    fn take_over(&mut self, contents: &[Content], ticket: &Ticket) -> Outcome<Taken> {
        let (link, keeper) =
            (Link::connect(&self.apps, ticket)?, Link::connect(&self.apps, ticket)?);
        let mut items = Vec::new();
        for (name, bytes) in clipboard::formats(contents) {
            let target = link.intern_atom(false, name.as_bytes())?.reply()?.atom;
            let kind = if target == link.atoms.TEXT { link.atoms.UTF8_STRING } else { target };
            items.push(Item { target, kind, bits: 8, bytes });
        }
        let owner = owner(&keeper)?;
        let saved = match self.borrowed.take_if(|earlier| earlier.owner == owner) {
            Some(earlier) => earlier.saved,
            None => save(&keeper)?,
        };
        keeper.set_ticket(None);
        self.borrowed = Some(Borrowed { saved, owner: link.own, keeper, pinged: HashMap::new() });
        let taken = Taken::default();
        own(link, items, taken.clone()).map(|()| taken)
    }
}

impl Lender for Clipboard {
    fn offer(&mut self, contents: &[Content], ticket: &Ticket) -> Result<Taken> {
        Ok(self.take_over(contents, ticket)?)
    }

    fn has_caught_up(&mut self, window: &Window) -> Option<bool> {
        self.borrowed.as_mut()?.has_answer_from(window.id as u32).ok()?
    }

    fn give_back(&mut self) -> Result<()> {
        Ok(self.borrowed.take().map_or(Ok(()), Borrowed::give_back)?)
    }
}

impl Borrowed {
    fn has_answer_from(&mut self, window: u32) -> Outcome<Option<bool>> {
        // No ping of the keyboard's has this mark.
        let (link, mark) = (&self.keeper, self.keeper.own);
        if !self.pinged.contains_key(&window) && !ping::send(link, window, mark)? {
            return Ok(None);
        }
        self.pinged.entry(window).or_default();
        while let Some(event) = link.event_within(Duration::ZERO)? {
            self.pinged.extend(ping::answerer(link, &event, mark).map(|window| (window, true)));
        }
        if self.pinged[&window] {
            return Ok(Some(true));
        }
        let is_gone = unless_gone(link.get_geometry(window)?.reply())?.is_none();
        Ok(Some(is_gone || owner(link)? != self.owner))
    }

    fn give_back(self) -> Outcome<()> {
        let link = self.keeper;
        link.listen_to_root(false)?;
        if owner(&link)? != self.owner {
            return Ok(());
        }
        if self.saved.is_empty() {
            link.set_selection_owner(NONE, link.atoms.CLIPBOARD, CURRENT_TIME)?;
            return link.sync();
        }
        own(link, self.saved, Taken::default())
    }
}

/// The process that holds a selection.
pub fn holder(link: &Link, selection: Selection) -> Outcome<Option<u32>> {
    let name = match selection {
        Selection::Clipboard => link.atoms.CLIPBOARD,
        Selection::Primary => AtomEnum::PRIMARY.into(),
    };
    let window = link.get_selection_owner(name)?.reply()?.owner;
    (window != NONE).then(|| scene::owner(link, window)()).transpose()
}

fn owner(link: &Link) -> Outcome<u32> {
    Ok(link.get_selection_owner(link.atoms.CLIPBOARD)?.reply()?.owner)
}

fn save(link: &Link) -> Outcome<Vec<Item>> {
    if owner(link)? == NONE {
        return Ok(Vec::new());
    }
    let listed = fetch(link, link.atoms.TARGETS, MAX_BYTES)?;
    let mut targets = Vec::new();
    for target in listed.map_or(vec![link.atoms.UTF8_STRING], |listed| words(&listed.bytes)) {
        if let Some(reply) = unless_gone(link.get_atom_name(target)?.reply())? {
            targets.push((String::from_utf8_lossy(&reply.name).into_owned(), target));
        }
    }
    let wanted = clipboard::worth_saving(targets.iter().map(|(name, _)| name.clone()).collect());
    let (mut saved, mut room) = (Vec::new(), MAX_BYTES);
    for (_, target) in targets.iter().filter(|(name, _)| wanted.contains(name)) {
        saved.extend(fetch(link, *target, room)?.inspect(|item| room -= item.bytes.len()));
    }
    Ok(saved)
}

/// None if the owner declines.
fn fetch(link: &Link, target: Atom, room: usize) -> Outcome<Option<Item>> {
    let slot = link.atoms.CLIPBOARD;
    let take = || -> Outcome<GetPropertyReply> {
        let length = (room / 4 + 1) as u32;
        Ok(link.get_property(true, link.own, slot, AtomEnum::ANY, 0, length)?.reply()?)
    };
    link.convert_selection(link.own, link.atoms.CLIPBOARD, target, slot, CURRENT_TIME)?;
    await_event(link, |event| matches!(event, Event::SelectionNotify(_)))?;
    let mut reply = take()?;
    let mut bytes = std::mem::take(&mut reply.value);
    if reply.type_ == link.atoms.INCR {
        bytes.clear();
        while bytes.len() <= room {
            await_event(
                link,
                |event| matches!(event, Event::PropertyNotify(it) if it.state == Property::NEW_VALUE),
            )?;
            reply = take()?;
            if reply.value.is_empty() {
                break;
            }
            bytes.append(&mut reply.value);
        }
    }
    if bytes.len() > room {
        return Err(cannot_save("it is too large").into());
    }
    let item = Item { target, kind: reply.type_, bits: reply.format, bytes: bytes.into() };
    Ok((item.kind != NONE).then_some(item))
}

fn await_event(link: &Link, is_it: impl Fn(&Event) -> bool) -> Outcome<()> {
    let start = Instant::now();
    while !link.event_within(POLL)?.is_some_and(|event| is_it(&event)) {
        link.check()?;
        if start.elapsed() > TIME_TO_HAND_OVER {
            return Err(cannot_save("the app that holds it does not answer").into());
        }
    }
    Ok(())
}

/// Serves `items` until somebody else takes the clipboard, or the server goes.
fn own(link: Link, items: Vec<Item>, taken: Taken) -> Outcome<()> {
    link.set_selection_owner(link.own, link.atoms.CLIPBOARD, CURRENT_TIME)?;
    link.sync()?;
    link.set_ticket(None);
    std::thread::spawn(move || -> Outcome<()> {
        loop {
            match link.event_within(Duration::from_secs(3600))? {
                Some(Event::SelectionRequest(request)) => answer(&link, &items, &request, &taken)?,
                Some(Event::SelectionClear(_)) => return Ok(()),
                _ => {}
            }
        }
    });
    Ok(())
}

fn answer(
    link: &Link,
    items: &[Item],
    asked: &SelectionRequestEvent,
    taken: &Taken,
) -> Outcome<()> {
    let SelectionRequestEvent { time, requestor, selection, target, property, .. } = *asked;
    let targets = items.iter().map(|item| item.target).chain([link.atoms.TARGETS]);
    let listing = Item {
        target: link.atoms.TARGETS,
        kind: AtomEnum::ATOM.into(),
        bits: 32,
        bytes: targets.flat_map(Atom::to_ne_bytes).collect(),
    };
    let item = items.iter().chain([&listing]).find(|item| item.target == target);
    let property = item.map_or(NONE, |_| if property == NONE { target } else { property });
    if let Some(Item { kind, bits, bytes, .. }) = item {
        link.change_property(PropMode::REPLACE, requestor, property, *kind, *bits, 0, &[])?;
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let count = (chunk.len() / usize::from(bits / 8)) as u32;
            link.change_property(
                PropMode::APPEND,
                requestor,
                property,
                *kind,
                *bits,
                count,
                chunk,
            )?;
        }
    }
    let response_type = SELECTION_NOTIFY_EVENT;
    let done = SelectionNotifyEvent {
        response_type,
        sequence: 0,
        time,
        requestor,
        selection,
        target,
        property,
    };
    link.send_event(false, requestor, EventMask::NO_EVENT, done)?;
    link.flush()?;
    if item.is_some() && target != listing.target {
        taken.set(true);
    }
    Ok(())
}
