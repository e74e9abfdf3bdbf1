//! The state behind one import. It is the host's, so it outlives the plugin's instances.

use super::Site;
use std::any::{Any, TypeId};
use std::collections::HashMap;

/// Made when its import is first used, and dropped when the backend disconnects.
pub(crate) trait Mechanism: Any + Default + Send {
    /// The interface's name, as a manifest lists it.
    const IMPORT: &'static str;
    /// What it lets a plugin do, for the person who is asked to install one.
    const GIVES: &'static str;
    /// Whether every function keeps to the apps that a permit covers. If not, the import is
    /// refused under a grant for some apps.
    const ENFORCES_APPS: bool = false;
    /// Whether it reaches the sandbox. If not, it reaches this machine.
    const IN_SANDBOX: bool = false;
    /// Whether it reaches the session's browser. No other may be used where that is the place.
    const IN_BROWSER: bool = false;

    /// Answers those of a manifest's facts that are this mechanism's, without starting anything.
    fn holds(_fact: &str, _site: &Site) -> bool {
        false
    }

    /// Runs after each call into the plugin, also one that trapped or was stopped. Whatever is
    /// still held, such as a key, is let go here.
    fn call_ended(&mut self) {}
}

/// What is known of a mechanism without making one.
pub(crate) struct Listed {
    pub import: &'static str,
    pub gives: &'static str,
    pub enforces_apps: bool,
    pub in_sandbox: bool,
    pub in_browser: bool,
    pub holds: fn(&str, &Site) -> bool,
}

impl Listed {
    pub const fn of<M: Mechanism>() -> Self {
        Self {
            import: M::IMPORT,
            gives: M::GIVES,
            enforces_apps: M::ENFORCES_APPS,
            in_sandbox: M::IN_SANDBOX,
            in_browser: M::IN_BROWSER,
            holds: M::holds,
        }
    }
}

trait Live: Any + Send {
    fn end_call(&mut self);
}

impl<M: Mechanism> Live for M {
    fn end_call(&mut self) {
        self.call_ended();
    }
}

/// The mechanisms that one connection has used.
#[derive(Default)]
pub(crate) struct Mechanisms(HashMap<TypeId, Box<dyn Live>>);

impl Mechanisms {
    /// Takes a mechanism out to use it beside another. [`Mechanisms::put`] it back afterwards.
    pub fn take<M: Mechanism>(&mut self) -> Box<M> {
        let live = self.0.remove(&TypeId::of::<M>());
        live.and_then(|live| (live as Box<dyn Any>).downcast().ok()).unwrap_or_default()
    }

    pub fn put<M: Mechanism>(&mut self, mechanism: Box<M>) {
        self.0.insert(TypeId::of::<M>(), mechanism);
    }

    pub fn call_ended(&mut self) {
        self.0.values_mut().for_each(|live| live.end_call());
    }
}
