//! The log, opened when it is first needed and again after each failure to open it.

use agent_core::session::{Commit, Decision, ImageReader, News, Problem};
use agent_core::{Seq, SessionId};
use agent_home::Home;
use agent_store::{Append, Store, StoreError};
use std::mem;
use std::sync::{Arc, OnceLock};

#[derive(Clone)]
pub struct Log {
    home: Home,
    store: Arc<OnceLock<Store>>,
}

impl Log {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), store: Arc::default() }
    }

    pub fn store(&self) -> Result<&Store, StoreError> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let path = self.home.path();
        self.home.create().map_err(|source| StoreError::Io { path: path.into(), source })?;
        let store = Store::open(path)?;
        Ok(self.store.get_or_init(|| store))
    }

    pub fn commit(&self, id: SessionId, decision: &mut Decision) -> Commit {
        if decision.entries.is_empty() {
            return Commit::Saved(Vec::new());
        }
        let Decision { expect, time, .. } = *decision;
        let entries = mem::take(&mut decision.entries);
        let append = Append { session: Some(id), expect: Some(expect), time, entries };
        let committed = match self.store().and_then(|store| store.append(append)) {
            Err(StoreError::Stale) => self.news(id, expect.session).map(Commit::Stale),
            appended => appended.map(Commit::Saved),
        };
        committed.unwrap_or_else(|error| Commit::Failed(Problem::new(error)))
    }

    pub fn news(&self, id: SessionId, after: Seq) -> Result<News, StoreError> {
        let store = self.store()?;
        let records = match store.summary(id)? {
            Some(_) => store.read(id, after)?,
            None => Vec::new(),
        };
        Ok(News { records, machine: store.machine()? })
    }

    pub fn images(&self, id: SessionId) -> ImageReader {
        let log = self.clone();
        Arc::new(move |image| log.store().ok()?.image(id, image).ok())
    }
}
