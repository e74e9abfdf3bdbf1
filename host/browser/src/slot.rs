//! Where a session keeps a browser between grants.

use crate::{Browser, Fence, Launch};
use agent_core::CallError;
use agent_core::backend::App;
use agent_core::rules::Sites;
use agent_ticket::Ticket;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// It holds no browser until a call first needs one.
#[derive(Clone, Default)]
pub struct Slot {
    kept: Arc<Mutex<Kept>>,
    pub fence: Fence,
}

#[derive(Default)]
struct Kept {
    browser: Option<Arc<Browser>>,
    is_frozen: bool,
}

/// One grant's way to a slot's browser.
#[derive(Clone)]
pub struct Access {
    pub slot: Slot,
    pub launch: Launch,
    pub on_start: Arc<dyn Fn() + Send + Sync>,
}

impl Slot {
    /// None also while it is frozen. It may have ended since it was last used.
    pub fn browser(&self) -> Option<Arc<Browser>> {
        let kept = self.kept();
        kept.browser.clone().filter(|_| !kept.is_frozen)
    }

    /// A browser that may have more open than these allow is ended.
    pub fn keep_to(&self, sites: Sites) {
        if !self.fence.replace(sites) {
            self.end();
        }
    }

    pub fn is_frozen(&self) -> bool {
        let kept = self.kept();
        kept.is_frozen && kept.browser.as_ref().is_some_and(|browser| !browser.has_ended())
    }

    pub fn freeze(&self) {
        let mut kept = self.kept();
        kept.is_frozen = true;
        kept.browser.iter().for_each(|browser| browser.set_frozen(true));
    }

    pub fn thaw_if(&self, is_covered: impl Fn(&App) -> bool) {
        let mut kept = self.kept();
        kept.is_frozen = kept.browser.as_ref().is_some_and(|browser| !is_covered(&browser.app));
        kept.browser.iter().filter(|_| !kept.is_frozen).for_each(|it| it.set_frozen(false));
    }

    /// Whether a tab was at this address when it was last seen, frozen or not.
    pub fn shows(&self, url: &str) -> bool {
        let has = |browser: &Arc<Browser>| {
            !browser.has_ended() && browser.link.state().tabs.iter().any(|tab| tab.url == url)
        };
        self.kept().browser.as_ref().is_some_and(has)
    }

    /// Waits until its processes are gone, unless a call still uses it.
    pub fn end(&self) {
        let browser = self.kept().browser.take();
        drop(browser);
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Access {
    /// Starts one if there is none, or if it has ended.
    pub fn started(&self, ticket: &Ticket) -> Result<Arc<Browser>, CallError> {
        if let Some(running) = self.slot.browser().filter(|browser| !browser.has_ended()) {
            return Ok(running);
        }
        self.slot.end();
        let browser = Arc::new(Browser::start(&self.launch, &self.slot.fence, ticket)?);
        *self.slot.kept() = Kept { browser: Some(Arc::clone(&browser)), is_frozen: false };
        (self.on_start)();
        Ok(browser)
    }
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.launch.fmt(f)
    }
}
