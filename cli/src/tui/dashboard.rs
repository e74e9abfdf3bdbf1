//! What `/computer` shows: state and actions, then backend, permissions, revocation and privacy.

use super::theme::{ACCENT, AMBER, DIM, PLAIN, STRONG};
use super::words;
use super::wrap::{Lines, labelled, wrap, wrap_text};
use agent_core::consent::LiveGrant;
use agent_core::session::{Connection, Status};
use agent_core::{Lifetime, Place, Scope};
use ratatui::text::{Line, Span};

const ACTIONS: &[(&str, &str)] = &[
    ("r", "Revoke all access now, as /computer off does"),
    ("/computer on", "Allow access; add browser, private, --ask, --site or --for to narrow it"),
    ("/computer watch", "See the browser or the private desktop live, and take over"),
    ("/computer share", "Lend it to your other programs"),
    ("/computer setup", "Find or install Cua Driver"),
];

const PRIVACY: &str = "Screenshots and screen text go to the model's provider, and stay in the \
    log until `agent sessions forget`. A password field's value is never read. `agent replay` \
    shows who allowed what, and `agent computer stop` ends access from any terminal.";

/// `explanation` is what the last revocation said beyond its reason.
pub fn text(status: &Status, explanation: Option<&str>, width: usize) -> Lines {
    let (state, style) = match status.connection {
        Connection::On => ("● On", AMBER.bold()),
        Connection::Connecting => ("◐ Connecting", STRONG),
        Connection::Closing => ("◐ Closing", STRONG),
        Connection::Installing => ("◐ Installing", STRONG),
        Connection::Off if status.consent.desktop().is_some() => ("● On", AMBER.bold()),
        Connection::Off => ("○ Off", STRONG),
    };
    let mut lines =
        wrap(&[Span::styled(state, style), "  ".into(), (&status.access).into()], width);
    if let Some(frozen) = frozen(status) {
        lines.extend(wrap_text(&frozen, STRONG, width));
    }
    lines.push(Line::default());
    lines.extend(labelled(ACTIONS, ACCENT, PLAIN, width));

    let mut section = |title: &'static str, body: Lines| {
        lines.extend([Line::default(), Line::styled(title, STRONG)]);
        lines.extend(body);
    };
    let table = |rows: &[(&str, String)]| {
        let rows: Vec<_> =
            rows.iter().map(|(label, value)| (format!("{label:15}"), value)).collect();
        let rows: Vec<_> =
            rows.iter().map(|(label, value)| (label.as_str(), value.as_str())).collect();
        labelled(&rows, DIM, PLAIN, width)
    };
    if !status.blocked_sites.is_empty() {
        let text = format!("{}. /computer allow HOST adds one.", status.blocked_sites.join(", "));
        section("Blocked sites", wrap_text(&text, PLAIN, width));
    }
    match status.backend.as_slice() {
        [] => section("Backend", wrap_text("Looking…", DIM, width)),
        rows => section("Backend", table(rows)),
    }
    section("Permissions", table(&permissions(status)));
    if let Some(reason) = status.consent.last_revocation {
        let text = format!("Access ended because {reason}. {}", explanation.unwrap_or_default());
        section("Last revocation", wrap_text(&text, PLAIN, width));
    }
    section("Privacy", wrap_text(PRIVACY, PLAIN, width));
    lines
}

fn frozen(status: &Status) -> Option<String> {
    let kept = status.private_desktop.as_ref()?;
    let apps = kept.frozen.as_ref()?;
    if !kept.places.iter().any(Place::is_a_private_desktop) {
        return Some("The browser is frozen, with its tabs. The next `/computer on` for its place thaws it, and `/computer close` ends it.".into());
    }
    let apps = if apps.is_empty() { "no apps".into() } else { apps.join(", ") };
    Some(format!(
        "Frozen on the private desktop: {apps}. `/computer on private` thaws it, and \
         `/computer close` ends it."
    ))
}

fn permissions(status: &Status) -> Vec<(&'static str, String)> {
    let consent = &status.consent;
    let allowed =
        |scope| consent.grant_for(scope, agent_home::now()).map_or("no".into(), allowance);
    let default = status.default.as_ref().map(|place| format!("start on, for {place}"));
    vec![
        ("Capture", allowed(Scope::Capture)),
        ("Control", allowed(Scope::Control)),
        ("Shell", allowed(Scope::Shell)),
        ("Workspace", status.shell_place.clone()),
        ("Shared", if consent.shared { "with your other programs" } else { "no" }.into()),
        ("Saved choice", words::choice(&consent.choice)),
        ("New sessions", default.unwrap_or_else(|| "start off".into())),
    ]
}

fn allowance(LiveGrant { seq, grant }: &LiveGrant) -> String {
    let lifetime = if grant.lifetime == Lifetime::Process { ", for this process" } else { "" };
    let reach: Vec<_> =
        [grant.terms.place.to_string()].into_iter().chain(words::limits(&grant.terms)).collect();
    format!("{}{lifetime}; grant {seq}, from {}", reach.join(", "), grant.source)
}
