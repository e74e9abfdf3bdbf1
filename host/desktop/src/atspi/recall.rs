//! Reading a tree again. What has neither sent an event nor been drawn is as it was.

use super::Atspi;
use super::item::{Reading, split, state};
use super::speakers::{Heard, Speakers};
use super::walk::Known;
use super::wire::{Fault, Line};
use crate::display::quiet::is_running;
use agent_core::CallError;
use agent_core::backend::Rect;
use agent_ticket::Ticket;
use std::time::{Duration, Instant};

/// An idle app with something to draw does so within one frame.
const FRAME: Duration = Duration::from_millis(18);
/// An app that is idle this long after its last event has drawn what that was about.
const LONG_AGO: Duration = Duration::from_millis(250);
const LOOKING: Duration = Duration::from_millis(1);

/// `wit/2.0.0/reuse.wit` documents it.
pub struct Undrawn {
    pub objects: Vec<String>,
    pub sheets: Vec<(String, Vec<Rect>)>,
}

/// The latest reading, and what the app has said since it began.
pub struct Recall {
    /// The app's bus name.
    peer: String,
    known: Known,
    speakers: Speakers,
    heard: Heard,
}

impl Atspi {
    pub fn await_painting(
        &mut self,
        pid: u32,
        most: Duration,
        ticket: &Ticket,
    ) -> Result<bool, CallError> {
        self.check_covered(pid, ticket)?;
        let recall = self.recall.take().filter(|it| self.pid_of(&it.peer) == Some(pid));
        let Some(recall) = recall else { return Ok(false) };
        let Ok(Some(recall)) = ticket.block_on(recall.caught_up())? else { return Ok(false) };
        let has_spoken =
            self.recall.insert(recall).heard.at.is_some_and(|at| at.elapsed() < LONG_AGO);
        let began = Instant::now();
        let (mut idle_since, mut was_running) = (has_spoken.then_some(began), false);
        loop {
            // Our own question keeps it running for a moment.
            let is_running = is_running(pid);
            if is_running && was_running {
                idle_since = Some(Instant::now());
            }
            was_running = is_running;
            let left = idle_since.map_or(Duration::ZERO, |at| FRAME.saturating_sub(at.elapsed()));
            if left.is_zero() && !is_running || began.elapsed() + left > most {
                return Ok(left.is_zero() && !is_running);
            }
            ticket.sleep(LOOKING)?;
        }
    }

    pub fn read_again(
        &mut self,
        roots: &[String],
        undrawn: &Undrawn,
        ticket: &Ticket,
    ) -> Result<Reading, CallError> {
        let Some((name, paths)) = self.admit_all(roots, ticket)? else {
            return Ok(Reading::default());
        };
        let bus = self.bus.as_ref().ok_or(Fault::Gone)?.connection.clone();
        let earlier = self.recall.take().filter(|recall| recall.peer == name);
        let (reading, recall) = self.ask(name, ticket, async |peer| {
            let earlier = match earlier {
                Some(recall) => recall.caught_up().await?,
                None => None,
            };
            let (speakers, kept) = match earlier {
                Some(Recall { speakers, known, heard, .. }) => {
                    (speakers, known.unchanged(undrawn, &heard))
                }
                None => {
                    let line = Line { connection: bus, ..peer.line.clone() };
                    (Speakers::begin(line).await?, Known::default())
                }
            };
            let mut known = if kept.detailed.is_empty() { peer.read_cache().await? } else { kept };
            let mut reading = peer.walk(&paths, false, &mut known).await?;
            peer.add_details(&mut reading.items, &known.detailed).await?;
            known.keep_only(&reading);
            Ok((reading, Recall { peer: name.into(), known, speakers, heard: Heard::default() }))
        })?;
        self.recall = Some(recall).filter(|_| !reading.cut);
        Ok(reading)
    }
}

impl Recall {
    /// An operation can change its object with no event.
    pub fn note_operation(&mut self, path: &str) {
        self.heard.paths.insert(path.into());
        self.heard.at = Some(Instant::now());
    }

    /// The sheet and the index of a cell, whose object its app soon lets go of.
    pub fn cell(&self, peer: &str, path: &str) -> Option<(String, i32)> {
        let mut grids = self.known.grids.iter().filter(|_| self.peer == peer);
        grids.find_map(|(sheet, grid)| Some((sheet.clone(), grid.index_of(path)?)))
    }

    /// None if some events were missed.
    async fn caught_up(mut self) -> Result<Option<Self>, Fault> {
        let Some(Heard { paths, at }) = self.speakers.take().await? else { return Ok(None) };
        self.heard.paths.extend(paths);
        self.heard.at = at.max(self.heard.at);
        Ok(Some(self))
    }
}

impl Known {
    /// Leaves the reading's items as they were given, and each one's children.
    fn keep_only(&mut self, reading: &Reading) {
        self.items = reading.items.iter().map(|it| (it.path().into(), Some(it.clone()))).collect();
        self.children.retain(|parent, _| self.items.contains_key(parent));
    }

    /// What need not be asked for again.
    fn unchanged(mut self, undrawn: &Undrawn, heard: &Heard) -> Self {
        let mut kept = Self::default();
        let objects = undrawn.objects.iter().map(|object| split(object).1.to_owned());
        let mut paths = Vec::from_iter(objects.filter(|path| !heard.paths.contains(path)));
        for (sheet, drawn) in &undrawn.sheets {
            let Some((sheet, mut grid)) = self.grids.remove_entry(split(sheet).1) else { continue };
            // It has told of a change that it has not drawn yet.
            if drawn.is_empty() && heard.paths.contains(&sheet) {
                continue;
            }
            grid.forget(drawn);
            paths.extend(grid.cells().map(String::from));
            kept.grids.insert(sheet, grid);
        }
        let mut not_showing = Vec::new();
        for path in &paths {
            let Some(Some(item)) = self.items.get(path) else { continue };
            // Such children come and go unannounced.
            let is_settled = |children: &Vec<String>| {
                !item.is(state::MANAGES_DESCENDANTS)
                    && !children.iter().any(|child| heard.paths.contains(child))
            };
            if let Some(children) = self.children.remove(path).filter(is_settled) {
                not_showing
                    .extend(children.iter().filter(|it| !self.items.contains_key(*it)).cloned());
                kept.children.insert(path.clone(), children);
            }
        }
        kept.items.extend(paths.iter().filter_map(|path| self.items.remove_entry(path)));
        kept.detailed = kept.items.keys().cloned().collect();
        kept.items.extend(not_showing.into_iter().map(|path| (path, None)));
        kept
    }
}
