//! What must hold in every schedule, worked out from the log and the stops alone.

use crate::log::Log;
use agent_core::consent::Consent;
use agent_core::gate::Permit;
use agent_core::{Detail, Entry, Event, Lifetime, Record, Seq, SessionId, Source};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// What one process may do, given the stops that have reached it.
#[derive(Default)]
pub struct Allowance {
    stops: u64,
    /// The count of stops when the person last confirmed a prompt.
    confirmed_after: Option<u64>,
    /// No `/computer on` has followed the latest stop, or the latest kill switch.
    stopped: bool,
    killed: bool,
    /// For each grant that it saved, the count of stops before it and the uptime at which it ends.
    grants: BTreeMap<Seq, (u64, Option<Duration>)>,
}

impl Allowance {
    pub fn stops(&self) -> u64 {
        self.stops
    }

    pub fn stop(&mut self, is_kill: bool) {
        self.stops += 1;
        self.stopped = true;
        self.killed |= is_kill;
    }

    pub fn confirm(&mut self) {
        self.confirmed_after = Some(self.stops);
    }

    pub fn switched_on(&mut self) {
        (self.stopped, self.killed) = (false, false);
    }

    pub fn check_decision(&self, entries: &[Entry]) {
        for entry in entries {
            let Event::Granted(grant) = &entry.event else { continue };
            let allowed = match grant.source {
                Source::Command | Source::Prompt => self.confirmed_after == Some(self.stops),
                // `/computer off` leaves the choices of other sessions as they are.
                Source::Resumed => !self.killed,
                Source::Default | Source::UnattendedSetting | Source::SandboxSetting => {
                    !self.stopped
                }
            };
            assert!(allowed, "a grant after a stop, with no new yes: {grant:?}");
        }
    }

    /// The commit was decided at this uptime, after so many stops.
    pub fn saved(&mut self, records: &[Record], stops: u64, uptime: Duration) {
        for record in records {
            if let Event::Granted(grant) = &record.event {
                let ends = grant.terms.expires.map(|time| uptime + time.since(record.time));
                self.grants.insert(record.seq, (stops, ends));
            }
        }
    }

    /// A call is about to act, with nothing to stop it. Gives the source of its grant.
    pub fn check_run(&self, permit: &Permit, log: &Log, uptime: Duration) -> Option<Source> {
        let event = |seq: Seq| &log.records[seq.0 as usize - 1].event;
        let Event::CallStarted { grant, class, .. } = event(permit.call()) else {
            panic!("a call runs that is not in the log");
        };
        assert_eq!(*class, permit.class());
        let grant = (*grant)?;
        let (stops, ends) =
            self.grants.get(&grant).expect("a call runs under a grant that was not saved");
        assert_eq!(*stops, self.stops, "a call runs after a stop");
        assert!(ends.is_none_or(|ends| uptime < ends), "a call runs after its grant's time");
        if let Event::Granted(grant) = event(grant) { Some(grant.source) } else { None }
    }
}

/// What `agent replay --verify` asks of consent, and that nothing but a person undoes a stop.
pub fn check_consent(log: &Log) {
    let mut sessions = BTreeMap::<SessionId, (Consent, Seq)>::new();
    let (mut is_off, mut last_kill) = (false, Seq::ZERO);
    for record in &log.records {
        match record.event {
            Event::SwitchedOn { .. } => is_off = false,
            Event::SwitchedOff => is_off = true,
            Event::KillSwitch => {
                (is_off, last_kill) = (true, record.seq);
                sessions.values_mut().for_each(|(consent, _)| consent.apply(record));
            }
            _ => {}
        }
        let Some(id) = record.session else { continue };
        let is_first = !sessions.contains_key(&id);
        assert_eq!(is_first, matches!(record.event, Event::SessionCreated { .. }), "{record:?}");
        let (consent, chosen) = sessions.entry(id).or_default();
        assert_eq!(consent.violation(record), None, "{record:?}");
        consent.apply(record);
        let allowed = match &record.event {
            Event::DefaultTaken { .. } => !is_off,
            Event::Granted(grant) => match grant.source {
                Source::Command | Source::Prompt => true,
                Source::Resumed => *chosen > last_kill,
                Source::Default | Source::UnattendedSetting | Source::SandboxSetting => !is_off,
            },
            _ => continue,
        };
        assert!(allowed, "nobody said yes since the stop: {record:?}");
        if !matches!(&record.event, Event::Granted(grant) if grant.lifetime == Lifetime::Process) {
            *chosen = record.seq;
        }
    }
}

/// Every session must have been opened and spoken to since its last crash.
pub fn check_results(log: &Log) {
    let (mut open, mut wanted) = (BTreeSet::new(), BTreeSet::new());
    for record in &log.records {
        match (&record.event, record.detail()) {
            (Event::CallStarted { .. }, _) => _ = open.insert(record.seq),
            (Event::CallFinished { call, .. }, _) => {
                assert!(open.remove(call), "a second result: {record:?}")
            }
            (_, Some(Detail::Reply(reply))) => {
                wanted.extend(reply.calls.iter().map(|call| &call.id))
            }
            _ => {}
        }
        if let Some(Detail::Request(request) | Detail::Refusal { request, .. }) = record.detail()
            && let Some(id) = &request.tool_call
        {
            assert!(wanted.remove(id), "a call of the model's is taken twice: {record:?}");
        }
    }
    assert_eq!(open, BTreeSet::new(), "calls with no result");
    assert_eq!(wanted, BTreeSet::new(), "calls of the model's that were never answered");
}
