//! The sites that one browser may reach. The grant, the DevTools pipe and the proxy share it.

use agent_core::rules::{Site, Sites};
use agent_core::{CallError, ErrorCode};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Default)]
pub struct Fence(Arc<Mutex<Held>>);

#[derive(Default)]
struct Held {
    sites: Sites,
    on_blocking: Option<Box<dyn Fn(String) + Send>>,
}

impl Fence {
    pub fn is_up(&self) -> bool {
        self.held().sites.are_limited()
    }

    /// `tell` gets each site that was blocked, and that the person could add to the grant.
    pub fn on_blocking(&self, tell: impl Fn(String) + Send + 'static) {
        self.held().on_blocking = Some(Box::new(tell));
    }

    /// Says whether the new ones allow all that the old did.
    pub(crate) fn replace(&self, sites: Sites) -> bool {
        let earlier = std::mem::replace(&mut self.held().sites, sites.clone());
        sites.include(&earlier)
    }

    pub(crate) fn allows(&self, site: &Site) -> bool {
        self.held().sites.allow(site)
    }

    /// Refuses an address on a site that may not be reached.
    pub fn admit(&self, address: &str) -> Result<(), CallError> {
        let Held { sites, on_blocking } = &*self.held();
        let Some(site) = Site::of(address).filter(|site| !sites.allow(site)) else { return Ok(()) };
        if sites.deny(&site) {
            return Err(ErrorCode::NotAuthorized
                .because(format!("{site} is blocked by a rule of the person's")));
        }
        on_blocking.iter().for_each(|tell| tell(site.to_string()));
        Err(ErrorCode::NotAuthorized
            .because(format!("{site} is blocked; the person can add it with /computer allow")))
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
