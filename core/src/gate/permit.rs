//! The proof that a call passed the gate and is in the log.

use crate::backend::App;
use crate::rules::Rules;
use crate::{Caller, Class, Place, Seq, Terms};
use std::sync::Arc;

/// Running a call takes one of these. One that allows anything comes only out of a
/// [`Session`](crate::session::Session), for a call that its gate passed and the log then took.
#[derive(Clone, Debug)]
pub struct Permit {
    pub(super) call: Seq,
    pub(super) caller: Caller,
    pub(super) class: Class,
    /// None when the call runs under no grant.
    pub(super) terms: Option<Terms>,
    pub(super) may_capture: bool,
    pub(super) rules: Arc<Rules>,
}

impl Permit {
    /// Allows nothing that needs consent. Enough to probe, diagnose or connect.
    pub fn inert() -> Self {
        Self {
            call: Seq::ZERO,
            caller: Caller::Model,
            class: Class::Inert,
            terms: None,
            may_capture: false,
            rules: Arc::default(),
        }
    }

    /// What is left of this permit once it may change nothing.
    pub fn observing(&self) -> Self {
        Self { class: Class::Observe, ..self.clone() }
    }

    /// The call's `call_started` event.
    pub fn call(&self) -> Seq {
        self.call
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn class(&self) -> Class {
        self.class
    }

    /// Where the grant holds. None for a file tool that is confined to the workspace.
    pub fn place(&self) -> Option<&Place> {
        self.terms.as_ref().map(|terms| &terms.place)
    }

    /// Whether the call may do something of this class along the way.
    pub fn allows(&self, class: Class) -> bool {
        match class {
            Class::Inert => true,
            Class::Observe => self.may_capture,
            // Control can launch anything through the desktop, so the two are not told apart.
            Class::Input | Class::Launch => self.class.changes_desktop(),
            Class::Command => self.class == Class::Command,
            Class::WriteFile => matches!(self.class, Class::Command | Class::WriteFile),
            Class::ReadFile => self.class.is_workspace(),
        }
    }

    /// The apps that the grant is narrowed to. Empty means every app.
    pub fn apps(&self) -> &[String] {
        self.terms.as_ref().map_or(&[], |terms| &terms.apps)
    }

    /// Those of the settings, with what the grant adds.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Whether the grant or a rule keeps some app out of reach.
    pub fn leaves_apps_out(&self) -> bool {
        !self.apps().is_empty() || self.rules.hidden_apps().next().is_some()
    }

    pub fn covers(&self, app: &App) -> bool {
        // A window whose app is withheld or unknown may be of any app.
        let is_unknown = app.id.is_empty() && app.name.is_empty();
        (self.apps().is_empty() || self.apps().iter().any(|name| app.is_called(name)))
            && !(self.rules.hides(app) || is_unknown && self.leaves_apps_out())
    }
}
