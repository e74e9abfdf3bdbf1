//! Telling a server on pipes, with any wrappers around it, from the apps that it has opened.

use super::table::Table;
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Debug)]
pub struct ServerProcesses {
    streams: Vec<PathBuf>,
    known: HashSet<i32>,
}

impl ServerProcesses {
    /// `streams` are the helper's [`pipes_of`] when it started.
    pub fn new(helper: i32, streams: Vec<PathBuf>) -> Self {
        Self { streams, known: HashSet::from([helper]) }
    }

    /// The `members` that carry the server's conversation: those on its pipes, and those to which
    /// one of them relays it. An app is given no pipes.
    pub fn among(&mut self, table: &Table, mut members: Vec<i32>) -> Vec<i32> {
        while let Some(&id) =
            members.iter().find(|&&id| !self.known.contains(&id) && self.has(table, id))
        {
            self.known.insert(id);
        }
        members.retain(|member| self.known.contains(member));
        members
    }

    fn has(&self, table: &Table, id: i32) -> bool {
        let pipes: Vec<_> = pipes_of(id).collect();
        let relayed = table.lineage(id).nth(1).is_some_and(|parent| self.known.contains(&parent));
        pipes.iter().any(|pipe| self.streams.contains(pipe)) || (relayed && pipes.len() == 2)
    }
}

/// Those of a process's stdin and stdout that are pipes or sockets, whose names are not paths.
pub fn pipes_of(id: i32) -> impl Iterator<Item = PathBuf> {
    (0..2)
        .filter_map(move |stream| std::fs::read_link(format!("/proc/{id}/fd/{stream}")).ok())
        .filter(|target| target.is_relative())
}
