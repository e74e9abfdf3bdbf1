//! The apps that were started on a private desktop.

use super::Launcher;
use agent_core::backend::App;
use agent_process::Supervised;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// They end with the last clone.
#[derive(Clone, Debug, Default)]
pub struct Keeper {
    apps: Arc<Mutex<Vec<KeptApp>>>,
    /// On a confined desktop, every app is started through this.
    pub(crate) launcher: Option<Arc<Launcher>>,
}

#[derive(Debug)]
pub(crate) struct KeptApp {
    pub processes: Supervised,
    /// None for whatever a driver has opened.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux freezes apps"))]
    pub app: Option<App>,
}

impl Keeper {
    pub fn keep(&self, processes: Supervised, app: Option<App>) {
        self.living().push(KeptApp { processes, app });
    }

    pub(crate) fn living(&self) -> MutexGuard<'_, Vec<KeptApp>> {
        let mut kept = self.apps.lock().unwrap_or_else(PoisonError::into_inner);
        kept.retain_mut(|it| !it.processes.is_over());
        kept
    }
}
