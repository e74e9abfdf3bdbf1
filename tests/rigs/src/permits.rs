//! Tickets for testing a host crate without a session. They still come from the real gate.

use agent_core::consent::Consent;
use agent_core::gate::Gate;
use agent_core::{
    Caller, Class, Entry, Event, Grant, Lifetime, Place, Scope, Seq, Source, Terms, Time,
};
use agent_home::Home;
use agent_ticket::Ticket;
use std::sync::LazyLock;
use std::time::Duration;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

/// The runtime that every rig shares.
pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A ticket for one call under a fresh grant, and the token that stops it.
pub fn ticket(home: &Home, class: Class, apps: &[&str]) -> (Ticket, CancellationToken) {
    let scopes = if class.is_workspace() {
        vec![Scope::Shell]
    } else {
        vec![Scope::Capture, Scope::Control]
    };
    let apps = apps.iter().map(|app| app.to_string()).collect();
    let terms = Terms { apps, ..Terms::whole(Place::Mine) };
    let grant = Grant { scopes, terms, lifetime: Lifetime::Process, source: Source::Prompt };
    let mut consent = Consent::default();
    consent.apply(&Entry::from(Event::Granted(grant)).at(Seq(1), Time(0), None));
    let started = Event::CallStarted {
        caller: Caller::Model,
        tool: "test".into(),
        action: None,
        class,
        grant: Some(Seq(1)),
        step_of: None,
    };
    let permit = Gate::permit(&consent, &Entry::from(started).at(Seq(2), Time(0), None)).unwrap();
    let stop = CancellationToken::new();
    let time = Duration::from_secs(120);
    (Ticket::new(permit, stop.clone(), time, home.prompt_lock(), RUNTIME.handle().clone()), stop)
}
