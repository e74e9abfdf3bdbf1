//! How times, sizes and consent are put into words, the same in every view.

use agent_core::computer::quoted;
pub use agent_core::text::count;
use agent_core::{
    Approval, AskBefore, CallTarget, Grant, Install, InstructionsIn, Lifetime, SavedChoice,
    Surface, Terms, Time,
};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::sync::LazyLock;

/// RFC 3339 in UTC, with milliseconds.
pub fn timestamp(time: Time) -> String {
    format!("{:.3}", instant(time))
}

pub fn clock(time: Time) -> String {
    local(time, "%H:%M:%S")
}

pub fn day(time: Time) -> String {
    local(time, "%Y-%m-%d")
}

pub fn minute(time: Time) -> String {
    local(time, "%Y-%m-%d %H:%M")
}

pub fn moment(time: Time) -> String {
    local(time, "%Y-%m-%d %H:%M:%S %Z")
}

fn local(time: Time, format: &str) -> String {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    instant(time).to_zoned_datetime(ZONE.clone()).strftime(format).to_string()
}

fn instant(time: Time) -> Timestamp {
    Timestamp::from_millisecond(time.0.try_into().unwrap_or(i64::MAX)).unwrap_or(Timestamp::MAX)
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds / 1000 {
        0 => format!("{milliseconds} ms"),
        1..60 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

pub fn size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} B"),
    }
}

/// Such as "capture and control on this computer, every app".
pub fn grant(grant: &Grant) -> String {
    let scopes: Vec<String> = grant.scopes.iter().map(ToString::to_string).collect();
    let reach =
        if grant.is_desktop() { terms(&grant.terms) } else { grant.terms.place.to_string() };
    format!("{} on {reach}", scopes.join(" and "))
}

pub fn giver(grant: &Grant) -> String {
    let lifetime = match grant.lifetime {
        Lifetime::Saved => "saved",
        Lifetime::Process => "for that process only",
    };
    format!("{} ({lifetime})", grant.source)
}

fn terms(terms: &Terms) -> String {
    let apps = match &terms.apps[..] {
        [] => "every app".into(),
        apps => format!("only {}", apps.join(", ")),
    };
    let expiry = terms.expires.map(|expires| format!(", until {}", moment(expires)));
    let reach = match &terms.sites[..] {
        [] => apps,
        sites => format!("only {}", sites.join(", ")),
    };
    let asking = match terms.ask {
        AskBefore::Never => "",
        AskBefore::Risky => ", asking before risky input",
        AskBefore::Always => ", asking before each input",
    };
    format!("{}, {reach}{asking}{}", terms.place, expiry.unwrap_or_default())
}

/// Such as `button "Send" in "Draft" of Mail`.
pub fn target(CallTarget { app, window, role, name }: &CallTarget) -> String {
    let parts = [
        (role, role.clone()),
        (name, quoted(name, 100)),
        (window, format!("in {}", quoted(window, 100))),
        (app, format!("of {app}")),
    ];
    let known = parts.into_iter().filter(|(fact, _)| !fact.is_empty());
    known.map(|(_, words)| words).collect::<Vec<_>>().join(" ")
}

pub fn approval(lasts: Approval) -> &'static str {
    match lasts {
        Approval::Once => "once",
        Approval::Session => "for this session",
    }
}

pub fn instructions(from: InstructionsIn) -> &'static str {
    match from {
        InstructionsIn::Home => "AGENTS.md in the home",
        InstructionsIn::Workspace => "AGENTS.md in the workspace",
    }
}

pub fn choice(choice: &SavedChoice) -> String {
    match choice {
        SavedChoice::Unset => "none".into(),
        SavedChoice::On(saved) => format!("on, for {}", terms(saved)),
        SavedChoice::Off(reason) => format!("off, because {reason}"),
    }
}

pub fn install(what: &Install) -> String {
    match what {
        Install::CuaDriver { source } => format!("Cua Driver from {source}"),
        Install::Plugin { name, hash } => format!("the plugin {name}, with hash {hash}"),
    }
}

pub fn surface(surface: Surface) -> &'static str {
    match surface {
        Surface::Tui => "the TUI",
        Surface::Run => "agent run",
    }
}
