//! Accessibility trees over AT-SPI. `wit/1.0.0/atspi.wit` documents each function.
//!
//! This is where a grant's apps, protected apps and passwords are enforced, whatever a plugin asks.

pub(crate) mod bus;
mod cache;
mod cells;
mod children;
mod details;
mod hollow;
pub(crate) mod item;
mod lines;
mod menus;
mod operate;
mod parts;
mod peer;
mod recall;
mod runs;
mod sheet;
mod silence;
mod speakers;
mod walk;
mod watch;
pub(crate) mod wire;

pub use crate::quirks::Toolkit;
pub use item::{Application, Interfaces, Item, Reading};
pub use operate::Operation;
pub use parts::Part;
pub use recall::Undrawn;

use crate::apps::Apps;
use agent_core::backend::{Point, Settle};
use agent_core::{CallError, Class, ErrorCode};
use agent_ticket::Ticket;
use bus::Bus;
use item::{role, split, state};
use peer::Peer;
use recall::Recall;
use silence::SilenceWatch;
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};
use walk::Known;
use watch::Watch;
use wire::{ACCESSIBLE, COMPONENT, Fault, Line, PATIENCE, Reference, TEXT};

/// How long an app may take to join the bus after its window has appeared.
const JOINING: Duration = Duration::from_secs(2);

/// The patience left for an app that has just used up all of it, so that waits do not add up.
const SECOND_CHANCE: Duration = Duration::from_millis(250);
const SECOND_CHANCES_FOR: Duration = Duration::from_secs(1);

/// Connects when it is first used, and again if the bus was restarted.
pub struct Atspi {
    apps: Apps,
    bus: Option<Bus>,
    /// By bus name.
    peers: HashMap<String, Peer>,
    /// When each app last used up all patience.
    silent: HashMap<String, Instant>,
    /// Processes that were given time to join the bus.
    awaited: HashSet<u32>,
    watch: Option<Watch>,
    silence_watch: Option<SilenceWatch>,
    recall: Option<Recall>,
}

impl Atspi {
    pub fn new(apps: Apps) -> Self {
        let (peers, silent, awaited) = Default::default();
        let (bus, watch, silence_watch, recall) = Default::default();
        Self { apps, bus, peers, silent, awaited, watch, silence_watch, recall }
    }

    pub fn find_application(
        &mut self,
        pid: u32,
        ticket: &Ticket,
    ) -> Result<Option<Application>, CallError> {
        let mut found: Option<Application> = None;
        // A process that loads two toolkits is on the bus twice.
        for name in self.names_of(pid, ticket)? {
            if found.as_ref().is_none_or(|found| found.frames.is_empty()) {
                found = Some(self.ask(&name, ticket, Peer::application)?);
            }
        }
        Ok(found)
    }

    pub fn read(
        &mut self,
        roots: &[String],
        hidden: bool,
        ticket: &Ticket,
    ) -> Result<Reading, CallError> {
        let Some((name, paths)) = self.admit_all(roots, ticket)? else {
            return Ok(Reading::default());
        };
        self.ask(name, ticket, async |peer| {
            let mut known = if hidden { Known::default() } else { peer.read_cache().await? };
            let mut reading = peer.walk(&paths, hidden, &mut known).await?;
            peer.add_details(&mut reading.items, &known.detailed).await?;
            Ok(reading)
        })
    }

    pub fn inspect(&mut self, object: &str, ticket: &Ticket) -> Result<Item, CallError> {
        let (name, path) = self.admit(object, ticket)?;
        let cell = self.recall.as_ref().and_then(|recall| recall.cell(name, path));
        self.ask(name, ticket, async |peer| {
            if let Some((holder, start)) = runs::holder_of(path) {
                return peer.run_at(holder, start).await;
            }
            let anew = peer.fetch(cell.as_slice(), |batch, (sheet, index)| {
                batch.call(sheet, ACCESSIBLE, "GetChildAtIndex", index)
            });
            let anew = anew.await?.pop().flatten();
            let path = anew.as_deref().unwrap_or(path);
            let mut item = peer.describe(&[path]).await?.pop().flatten().ok_or(Fault::Gone)?;
            if peer.is_secretly_showing(&item).await? {
                item.states |= state::SHOWING;
            }
            peer.add_details(std::slice::from_mut(&mut item), &HashSet::new()).await?;
            if item.role == role::PASSWORD_TEXT {
                let mut batch = peer.line.batch();
                let count = batch.property(path, TEXT, "CharacterCount");
                item.masked_length = batch.send().await?.property(count).map(i32::unsigned_abs);
            }
            Ok(item)
        })
    }

    pub fn object_at(
        &mut self,
        root: &str,
        Point { x, y }: Point,
        ticket: &Ticket,
    ) -> Result<Option<String>, CallError> {
        let (name, path) = self.admit(root, ticket)?;
        self.ask(name, ticket, async |peer| {
            let point = (x, y, peer.quirks.coordinates());
            let found =
                peer.line.call::<(Reference,)>(path, COMPONENT, "GetAccessibleAtPoint", &point);
            Ok(peer.own(found.await?.map(|(object,)| object)).pop().map(|path| peer.object(&path)))
        })
    }

    pub fn toolkit_name(&mut self, object: &str, ticket: &Ticket) -> Result<String, CallError> {
        let name = self.admit(object, ticket)?.0;
        self.ask(name, ticket, async |peer| Ok(peer.quirks.name.into()))
    }

    pub fn number_range(&mut self, object: &str, ticket: &Ticket) -> Result<(f64, f64), CallError> {
        let (name, path) = self.admit(object, ticket)?;
        self.ask(name, ticket, async |peer| peer.number_range(path).await)
    }

    pub fn selected_range(
        &mut self,
        object: &str,
        ticket: &Ticket,
    ) -> Result<(u32, u32), CallError> {
        let (name, path) = self.admit(object, ticket)?;
        self.ask(name, ticket, async |peer| peer.selected_range(path).await)
    }

    pub fn operate(
        &mut self,
        object: &str,
        operation: &Operation,
        ticket: &Ticket,
    ) -> Result<bool, CallError> {
        ticket.require(Class::Input)?;
        self.silence_watch = None;
        let (name, path) = self.admit(object, ticket)?;
        self.recall.iter_mut().for_each(|recall| recall.note_operation(path));
        let shows_agent = self.peers.get(name).is_some_and(|peer| peer.shows_agent);
        if shows_agent || self.pid_of(name).is_none_or(|pid| self.apps.is_protected(pid)) {
            return Err(ErrorCode::NotAuthorized.because(
                "that is the terminal that shows agent, or an authorisation dialog, and it takes \
                 no input from you; ask the person",
            ));
        }
        if let (Operation::DoAction(_), Some(watch), Some(peer)) =
            (operation, &self.watch, self.peers.get(name))
        {
            watch.ignore_scrolling(peer);
        }
        self.ask(name, ticket, async |peer| Ok(peer.operate(path, operation, ticket).await))?
    }

    pub fn watch(&mut self, pid: u32, ticket: &Ticket) -> Result<bool, CallError> {
        self.watch = None;
        let name = self.names_of(pid, ticket)?.into_iter().next();
        let (Some(name), Some(bus)) = (name, &self.bus) else { return Ok(false) };
        let bus = bus.connection.clone();
        self.watch = Some(self.ask(&name, ticket, async |peer| Watch::begin(&bus, peer).await)?);
        Ok(true)
    }

    pub fn await_quiet(&mut self, settle: Settle, ticket: &Ticket) -> Result<bool, CallError> {
        self.watch.as_mut().map_or(Ok(false), |watch| ticket.block_on(watch.await_quiet(settle)))
    }

    pub fn is_unchanged(&mut self, pid: u32, ticket: &Ticket) -> Result<bool, CallError> {
        let earlier = self.silence_watch.take();
        let name = self.names_of(pid, ticket)?.into_iter().next();
        let (Some(name), Some(bus)) = (name, &self.bus) else { return Ok(false) };
        let bus = bus.connection.clone();
        let (silence_watch, unchanged) = self.ask(&name, ticket, async |peer| {
            let line = Line { connection: bus, ..peer.line.clone() };
            match earlier {
                Some(silence_watch) if silence_watch.saw_nothing(&line).await? => {
                    Ok((silence_watch, true))
                }
                _ => Ok((SilenceWatch::begin(line).await?, false)),
            }
        })?;
        self.silence_watch = Some(silence_watch);
        Ok(unchanged)
    }

    /// Stops listening, so that an animated app costs nothing between calls.
    pub fn call_ended(&mut self) {
        self.watch = None;
    }

    /// An object's bus name and path, if the call may look at its app.
    fn admit<'a>(&self, object: &'a str, ticket: &Ticket) -> Result<(&'a str, &'a str), CallError> {
        let (name, path) = split(object);
        self.check_covered(self.pid_of(name).ok_or(Fault::Gone)?, ticket)?;
        Ok((name, path))
    }

    /// As [`Atspi::admit`], for objects of one app. None if there are none.
    fn admit_all<'a>(
        &self,
        objects: &'a [String],
        ticket: &Ticket,
    ) -> Result<Option<(&'a str, Vec<&'a str>)>, CallError> {
        let Some(first) = objects.first() else { return Ok(None) };
        let name = self.admit(first, ticket)?.0;
        let own = objects.iter().map(|object| split(object)).filter(|(own, _)| *own == name);
        Ok(Some((name, own.map(|(_, path)| path).collect())))
    }

    fn check_covered(&self, pid: u32, ticket: &Ticket) -> Result<(), CallError> {
        ticket.require(Class::Observe)?;
        let permit = ticket.permit();
        if !permit.leaves_apps_out() || permit.covers(&self.apps.identify(pid, &[])) {
            return Ok(());
        }
        Err(agent_core::computer::windows::outside_grant(permit))
    }

    fn pid_of(&self, name: &str) -> Option<u32> {
        self.bus.as_ref()?.pids.get(name).copied()
    }

    /// The bus names of a process that the call may look at.
    fn names_of(&mut self, pid: u32, ticket: &Ticket) -> Result<Vec<String>, CallError> {
        self.check_covered(pid, ticket)?;
        // An open socket shows that the app is still there, without asking the registry.
        let is_live = |peer: &Peer| peer.has_own_socket() && !peer.line.connection.is_closed();
        let mut own = self.peers.iter().filter(|(name, _)| self.pid_of(name) == Some(pid));
        if let Some((name, _)) = own.find(|(_, peer)| is_live(peer) && !peer.frames.is_empty()) {
            return Ok(vec![name.clone()]);
        }
        let began = Instant::now();
        loop {
            let own = ticket.block_on(self.listed())??.into_iter().filter(|(_, own)| *own == pid);
            let names: Vec<_> = own.map(|(name, _)| name).collect();
            let late = began.elapsed() > JOINING;
            if !names.is_empty() || late || self.awaited.contains(&pid) || !has_a_bridge(pid) {
                self.awaited.insert(pid);
                return Ok(names);
            }
            ticket.sleep(Duration::from_millis(20))?;
        }
    }

    /// Each app's bus name and pid.
    async fn listed(&mut self) -> Result<Vec<(String, u32)>, CallError> {
        if self.bus.take_if(|bus| bus.connection.is_closed()).is_some() {
            self.peers.clear();
            self.recall = None;
        }
        let bus = match &mut self.bus {
            Some(bus) => bus,
            none => none.insert(Bus::connect(&self.apps).await?),
        };
        bus.list_apps().await?;
        self.peers.retain(|name, _| bus.pids.contains_key(name));
        let mut listed: Vec<_> = bus.pids.clone().into_iter().collect();
        listed.sort_unstable();
        Ok(listed)
    }

    fn ask<T>(
        &mut self,
        name: &str,
        ticket: &Ticket,
        question: impl AsyncFnOnce(&mut Peer) -> Result<T, Fault>,
    ) -> Result<T, CallError> {
        self.silent.retain(|_, since| since.elapsed() < SECOND_CHANCES_FOR);
        let patience = if self.silent.contains_key(name) { SECOND_CHANCE } else { PATIENCE };
        let answer = ticket.block_on(async {
            let known = self.peers.remove(name).filter(|peer| !peer.line.connection.is_closed());
            let peer = match known {
                Some(peer) => peer,
                None => {
                    let Bus { connection, pids } = self.bus.as_ref().ok_or(Fault::Gone)?;
                    let line = Line { patience, ..Line::to(connection, name) };
                    Peer::connect(line, pids.get(name).copied()).await?
                }
            };
            let peer = self.peers.entry(name.into()).or_insert(peer);
            peer.line.patience = patience;
            question(peer).await
        })?;
        if matches!(answer, Err(Fault::Silent)) {
            self.silent.entry(name.into()).or_insert_with(Instant::now);
        } else {
            self.silent.remove(name);
        }
        Ok(answer?)
    }
}

fn require_at_most(count: usize, most: usize) -> Result<(), CallError> {
    let why = || format!("the backend asked for {count} at once, and not {most}; tell its author");
    if count > most { Err(ErrorCode::Internal.because(why())) } else { Ok(()) }
}

/// Whether a process has loaded a library that would put it on the bus.
fn has_a_bridge(pid: u32) -> bool {
    let maps = std::fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    crate::quirks::BRIDGES.iter().any(|name| maps.contains(name))
}
