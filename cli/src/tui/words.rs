//! The audit's words, and the shorter ones that only a live view needs.

pub use agent_audit::words::{choice, count, duration, grant, install};

use agent_audit::words::{clock, day, minute};
use agent_core::{AskBefore, Terms};

pub fn tokens(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        1000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}

pub fn age(milliseconds: u64) -> String {
    match milliseconds / 60_000 {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} d ago", minutes / 1440),
    }
}

/// How a grant is narrowed, if it is.
pub fn limits(terms: &Terms) -> impl Iterator<Item = String> + use<> {
    let apps = Some([&terms.apps[..], &terms.sites].concat()).filter(|all| !all.is_empty());
    let apps = apps.map(|all| format!("only {}", all.join(", ")));
    let asks = (terms.ask != AskBefore::Never).then(|| "asks first".to_owned());
    let until = terms.expires.map(|time| match day(time) == day(agent_home::now()) {
        true => format!("until {}", clock(time)),
        false => format!("until {}", minute(time)),
    });
    apps.into_iter().chain(asks).chain(until)
}
