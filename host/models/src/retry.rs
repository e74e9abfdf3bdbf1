//! When to send a request again. These are the rules of the providers' own SDKs.

use crate::error::Fault;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use std::time::Duration;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// A server that asks for more is reported, since a silent wait would look like a hang.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// What a response's headers say about trying again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Advice {
    pub should: Option<bool>,
    pub after: Option<Duration>,
}

impl From<&HeaderMap> for Advice {
    fn from(headers: &HeaderMap) -> Self {
        let text = |name| headers.get(name)?.to_str().ok();
        let time = |name, unit: f64| {
            Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok()
        };
        let until_date = || {
            let date = DateTimeParser::new().parse_timestamp(text("retry-after")?).ok()?;
            date.duration_since(Timestamp::now()).try_into().ok()
        };
        let after = time("retry-after-ms", 0.001).or(time("retry-after", 1.0)).or_else(until_date);
        Self {
            should: text("x-should-retry").and_then(|should| should.parse().ok()),
            after: after.filter(|after| !after.is_zero()),
        }
    }
}

/// How long to wait after `retries` earlier retries. None if the server asks for too long.
pub fn wait_before(retries: u64, fault: &Fault) -> Option<Duration> {
    if let Fault::Rejected(rejection) = fault
        && let Some(after) = rejection.advice.after
    {
        return (after <= LONGEST_WAIT).then_some(after);
    }
    let backoff = (FIRST_WAIT * (1 << retries.min(8))).min(LONGEST_BACKOFF);
    Some(backoff.mul_f64(1.0 - fastrand::f64() / 4.0))
}
