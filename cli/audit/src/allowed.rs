//! What was allowed at one point of a session.

use crate::History;
use agent_core::consent::Consent;
use agent_core::{Record, Seq, SessionId, Time};

pub struct Allowed {
    pub seq: Seq,
    pub time: Time,
    pub session: Option<SessionId>,
    /// With no expired grant among the live ones.
    pub consent: Consent,
}

impl Allowed {
    /// Just after `point`, which may be an event of any session.
    pub fn at(history: &History, point: &Record) -> Self {
        let mut consent = Consent::default();
        let so_far = history.records.iter().take_while(|record| record.seq <= point.seq);
        so_far.for_each(|record| consent.apply(record));
        consent.live.retain(|live| !live.grant.terms.has_expired(point.time));
        Self { seq: point.seq, time: point.time, session: history.id(), consent }
    }
}
