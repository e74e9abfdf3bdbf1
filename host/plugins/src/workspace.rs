//! The exports of `wit/1.0.0/workspace.wit`, in the core's types.

use crate::plugin::{Answer, Plugin};
use crate::state::State;
use crate::{Catalogue, Environment};
use agent_core::workspace::{Clipped, DirectoryEntry, Ending, Fault, Found, Kind};
use agent_core::{CallError, Place};
use agent_ticket::Ticket;
use bindings::exports::agent::backend::workspace as wit;
use wasmtime::Store;

pub use wit::{Command as SandboxCommand, Job};

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/1.0.0",
        world: "sandbox",
        with: { "agent:backend/types": crate::bindings::types },
    });
}

/// Commands and files in the sandbox at one endpoint. The WIT documents each method.
pub struct Sandbox(Plugin);

pub struct Progress {
    pub output: Clipped,
    pub ending: Option<Ending>,
    pub fresh: bool,
}

impl Sandbox {
    /// Sends nothing yet.
    pub fn new(catalogue: &Catalogue, endpoint: &str) -> Result<Self, CallError> {
        catalogue.plugin("aio", &Place::Sandbox(endpoint.into()), Environment::default()).map(Self)
    }

    pub fn read(
        &mut self,
        ticket: &Ticket,
        path: &str,
        offset: u64,
        length: u32,
    ) -> Result<Vec<u8>, Fault> {
        Ok(self.call(ticket, |guest, store| guest.call_read(store, path, offset, length))??)
    }

    pub fn write(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault> {
        Ok(self.call(ticket, |guest, store| guest.call_write(store, path, content))??)
    }

    pub fn create(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault> {
        Ok(self.call(ticket, |guest, store| guest.call_create(store, path, content))??)
    }

    pub fn list(&mut self, ticket: &Ticket, path: &str) -> Result<Vec<DirectoryEntry>, Fault> {
        let entries = self.call(ticket, |guest, store| guest.call_entries(store, path))??;
        Ok(entries.into_iter().map(Into::into).collect())
    }

    pub fn find(
        &mut self,
        ticket: &Ticket,
        path: &str,
        glob: &str,
        most: u32,
    ) -> Result<Found, Fault> {
        let wit::Found { paths, complete } =
            self.call(ticket, |guest, store| guest.call_find(store, path, glob, most))??;
        Ok(Found { paths, complete })
    }

    pub fn start(
        &mut self,
        ticket: &Ticket,
        job: &Job,
        command: &SandboxCommand,
    ) -> Result<(), CallError> {
        self.call(ticket, |guest, store| guest.call_start(store, job, command))
    }

    pub fn progress(&mut self, ticket: &Ticket, job: &Job) -> Result<Progress, CallError> {
        let wit::Progress { start, omitted, end, ending, fresh } =
            self.call(ticket, |guest, store| guest.call_look(store, job))?;
        Ok(Progress {
            output: Clipped { start, omitted, end },
            ending: ending.map(Into::into),
            fresh,
        })
    }

    pub fn stop(&mut self, ticket: &Ticket, job: &Job) -> Result<(), CallError> {
        self.call(ticket, |guest, store| guest.call_stop(store, job))
    }

    pub fn close(&mut self, ticket: &Ticket, job: &Job) -> Result<(), CallError> {
        self.call(ticket, |guest, store| guest.call_close(store, job))
    }

    fn call<T>(
        &mut self,
        ticket: &Ticket,
        export: impl FnOnce(&wit::Guest, &mut Store<State>) -> Answer<T>,
    ) -> Result<T, CallError> {
        self.0.call(ticket, |store, instance| {
            let exports = bindings::Sandbox::new(&mut *store, instance)?;
            export(exports.agent_backend_workspace(), store)
        })
    }
}

impl From<wit::Fault> for Fault {
    fn from(fault: wit::Fault) -> Self {
        match fault {
            wit::Fault::NotFound => Self::NotFound,
            wit::Fault::NoParent => Self::NoParent,
            wit::Fault::Exists => Self::Exists,
            wit::Fault::IsDirectory => Self::IsDirectory,
            wit::Fault::NotDirectory => Self::NotDirectory,
            wit::Fault::Denied => Self::Denied,
            wit::Fault::System(cause) => Self::System(cause),
        }
    }
}

impl From<wit::Entry> for DirectoryEntry {
    fn from(wit::Entry { name, directory, size, modified, permissions }: wit::Entry) -> Self {
        let kind = if directory { Kind::Directory } else { Kind::File };
        Self { name, kind, size, modified, permissions }
    }
}

impl From<wit::Ending> for Ending {
    fn from(ending: wit::Ending) -> Self {
        match ending {
            wit::Ending::Exited(status) => Self::Exited(status),
            wit::Ending::TimedOut => Self::TimedOut,
            wit::Ending::Stopped => Self::Stopped,
        }
    }
}
