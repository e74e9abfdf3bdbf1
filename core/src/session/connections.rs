//! Keeps the desktop connection and the shell exactly as alive as their grants, and the private
//! desktop and the browser as alive as the session.

use super::context::{Outbox, SessionView, Signal};
use super::{Connection, Effect, PrivateDesktopStatus, Problem};
use crate::backend::Features;
use crate::gate::Gate;
use crate::{CallError, Ends, ErrorCode, Event, Place, Reason, Seq};
use std::time::Duration;

#[derive(Default)]
pub struct Connections {
    desktop: Option<DesktopLink>,
    workspace: Option<WorkspaceLink>,
    private: Option<PrivateDesktopStatus>,
    /// The private desktop ends once nothing is connected to it.
    ending_private: bool,
    /// What is kept runs for the person, with no grant.
    is_lent: bool,
    /// Clean-ups that have not ended.
    closing: usize,
}

struct DesktopLink {
    grant: Seq,
    /// None while it connects.
    features: Option<Features>,
}

struct WorkspaceLink {
    /// None where the file tools need none.
    grant: Option<Seq>,
}

impl Connections {
    pub fn is_closing(&self) -> bool {
        self.closing > 0 || self.ending_private
    }

    pub fn is_connected(&self) -> bool {
        self.desktop.as_ref().is_some_and(|link| link.features.is_some())
    }

    pub fn private_desktop(&self) -> Option<&PrivateDesktopStatus> {
        self.private.as_ref()
    }

    /// The private desktop or the browser that the grant is for or, with none, the later of them.
    pub fn watchable(&self, view: &SessionView) -> Option<&Place> {
        let granted = view.ledger.consent.desktop_place();
        let kept = self.private.as_ref().filter(|_| !self.ending_private)?;
        kept.places.iter().rfind(|place| granted.is_none_or(|granted| granted == *place))
    }

    pub fn is_lent(&self) -> bool {
        self.is_lent
    }

    pub fn desktop_state(&self) -> Option<Connection> {
        let state = if self.is_connected() { Connection::On } else { Connection::Connecting };
        self.desktop.as_ref().map(|_| state)
    }

    /// What the backend in use, or the one that would be, can do.
    pub fn features(&self, view: &SessionView) -> Features {
        let connected = self.desktop.as_ref().and_then(|link| link.features.as_ref());
        let probed = view.config.backend.as_ref().and_then(|probed| probed.as_ref().ok());
        connected.or(probed).copied().unwrap_or_default()
    }

    /// `lasts` is what is left of the desktop grant's time.
    pub fn follow_consent(
        &mut self,
        lasts: Option<Duration>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let consent = &view.ledger.consent;
        let (desktop, shell) = (consent.desktop(), consent.shell().map(|live| live.seq));
        if self.desktop.as_ref().is_some_and(|link| Some(link.grant) != desktop.map(|it| it.seq)) {
            self.disconnect(Ends::Desktop, out);
        }
        if self.workspace.as_ref().is_some_and(|link| link.grant != shell) {
            self.disconnect(Ends::Shell, out);
        }
        let to_lend =
            self.watchable(view).filter(|_| consent.taken_over && desktop.is_none()).cloned();
        if self.is_lent && to_lend.is_none() {
            (self.is_lent, self.closing) = (false, self.closing + 1);
            out.effect(Effect::EndLending);
        }
        if self.closing > 0 {
            return;
        }
        if let Some(place) = to_lend.filter(|_| !self.is_lent) {
            self.is_lent = true;
            out.effect(Effect::Lend(place));
        }
        if self.ending_private {
            (self.private, self.ending_private, self.closing) = (None, false, 1);
            out.effect(Effect::EndPrivateDesktop);
        } else if let Some(live) = desktop.filter(|_| self.desktop.is_none()) {
            let terms = live.grant.terms.clone();
            if terms.place.is_a_private_desktop() || terms.place.is_a_browser() {
                self.keep(terms.place.clone());
            }
            self.desktop = Some(DesktopLink { grant: live.seq, features: None });
            out.effect(Effect::Connect { grant: live.seq, terms, lasts });
        }
    }

    pub fn open_workspace(&mut self, view: &SessionView, out: &mut Outbox) {
        let grant = view.ledger.consent.shell().map(|live| live.seq);
        if self.workspace.is_none() {
            self.workspace = Some(WorkspaceLink { grant });
            out.effect(Effect::OpenWorkspace { granted: grant.is_some() });
        }
    }

    /// Stops what is running at once. The clean-up goes on in the background.
    pub fn disconnect(&mut self, ends: Ends, out: &mut Outbox) {
        if self.desktop.take_if(|_| ends != Ends::Shell).is_some() {
            self.closing += 1;
            out.effect(Effect::Disconnect);
            out.signal(Signal::Disconnected(Ends::Desktop));
        }
        if let Some(link) = self.workspace.take_if(|_| ends != Ends::Desktop) {
            self.closing += usize::from(link.grant.is_some());
            out.effect(Effect::CloseWorkspace);
            out.signal(Signal::Disconnected(Ends::Shell));
        }
    }

    pub fn connected(
        &mut self,
        grant: Seq,
        result: Result<Features, CallError>,
        view: &SessionView,
        out: &mut Outbox,
    ) {
        let narrowed =
            view.ledger.consent.desktop().is_some_and(|it| !it.grant.terms.apps.is_empty());
        let awaited = |link: &&mut DesktopLink| link.grant == grant && link.features.is_none();
        // An earlier connection under the same grant answers before its clean-up ends.
        let Some(link) = self.desktop.as_mut().filter(awaited) else { return };
        let error = match result {
            Ok(features) if features.app_grants || !narrowed => {
                return link.features = Some(features);
            }
            Ok(_) => ErrorCode::NotAuthorized.because("this backend cannot enforce --app"),
            Err(error) => CallError { sent: false, unanswered: false, ..error },
        };
        let why = format!("{} ({}). /computer on tries again.", error.message, error.code);
        out.signal(Signal::ConnectionFailed(error));
        out.facts(Gate::end_desktop(Reason::ConnectionFailed, why));
    }

    pub fn closed(&mut self) {
        self.closing = self.closing.saturating_sub(1);
    }

    pub fn keep(&mut self, place: Place) {
        let places = &mut self.private.get_or_insert_default().places;
        places.retain(|kept| *kept != place);
        places.push(place);
    }

    pub fn frozen(&mut self, apps: Option<Vec<String>>) {
        if let Some(private) = &mut self.private {
            private.frozen = apps;
        }
    }

    /// `/computer close`.
    pub fn close_private(&mut self, view: &SessionView, out: &mut Outbox) {
        let Some(kept) = &self.private else {
            return out.info("This session has no private desktop or browser to close.");
        };
        if view.ledger.consent.desktop_place().is_some_and(|it| kept.places.contains(it)) {
            out.facts(Gate::end_desktop(Reason::Person, format!("You closed {}.", kept.name())));
        }
        kept.places.iter().for_each(|place| out.fact(Event::PlaceClosed { place: place.clone() }));
        self.end_private();
    }

    pub fn private_lost(&mut self, problem: &Problem, view: &SessionView, out: &mut Outbox) {
        let Some(kept) = self.private.as_mut().filter(|_| !self.ending_private) else { return };
        let Some(at) = kept.places.iter().position(Place::is_a_private_desktop) else { return };
        let why = format!(
            "The private desktop is gone, with its apps: {problem}. `/computer on private` starts a new one."
        );
        if view.ledger.consent.desktop_place() == Some(&kept.places[at]) {
            out.signal(Signal::WithdrawPromptOfWork);
            out.facts(Gate::end_desktop(Reason::ConnectionFailed, why));
        } else {
            out.warn(why);
        }
        out.fact(Event::PlaceClosed { place: kept.places[at].clone() });
        if kept.places.len() == 1 {
            return self.end_private();
        }
        kept.places.remove(at);
    }

    pub fn end_private(&mut self) {
        self.ending_private = self.private.is_some();
    }
}
