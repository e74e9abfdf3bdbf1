//! The settings page. It can name only the three keys of [`KEYS`], at the top or in a profile.

use super::{Problem, Site};
use agent_core::text::inert;
use agent_home::Home;
use agent_home::settings::{self, Settings, SettingsError};
use axum::extract::{Form, State};
use axum::http::StatusCode;
use axum::response::{Html, Response};
use maud::{Markup, html};
use serde::Deserialize;
use std::sync::Arc;

/// The mode is last, so that it never takes effect with an endpoint or workspace that was refused.
const KEYS: [&str; 3] = ["endpoint", "workspace", "mode"];

const MODES: [(&str, &str); 3] = [
    ("none", "none: file tools in the workspace, and no commands"),
    ("sandbox", "sandbox: commands and files inside the sandbox, with no prompt"),
    ("local", "local: commands on this computer, after a prompt"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    profile: Option<String>,
    mode: Option<String>,
    endpoint: Option<String>,
    workspace: Option<String>,
    /// Drops the three keys, so that the top-level ones or the defaults apply.
    reset: Option<String>,
}

pub async fn show(State(site): State<Arc<Site>>) -> Response {
    site.blocking(|site| page(site, html! {})).await
}

pub async fn save(State(site): State<Arc<Site>>, Form(change): Form<Change>) -> Response {
    site.blocking(move |site| {
        let (status, outcome) = match apply(&site.home, &change) {
            Ok(()) => (StatusCode::OK, html! { p.note { "Saved. The next session will use it." } }),
            Err(error) => (
                StatusCode::UNPROCESSABLE_ENTITY,
                html! { p.alert { (inert(&error.to_string())) } },
            ),
        };
        Ok((status, page(site, outcome)?))
    })
    .await
}

/// Writes only what differs, so that a profile goes on following the top level in the rest.
fn apply(home: &Home, change: &Change) -> Result<(), SettingsError> {
    let profile = change.profile.as_deref().map(str::trim);
    if profile.is_some_and(|name| name.is_empty() || name.contains(char::is_control)) {
        return Err(SettingsError::Argument("give the profile a name, such as `dev`".into()));
    }
    let profiles = Settings::load(home, None)?.profiles;
    let existing = profile.filter(|name| profiles.iter().any(|known| known == name));
    for (name, value) in KEYS.into_iter().zip([&change.endpoint, &change.workspace, &change.mode]) {
        let makes_profile = name == "mode" && existing != profile;
        let now = settings::get(home, &key(existing, name))?.unwrap_or_default();
        match value.as_deref().map(str::trim) {
            _ if change.reset.is_some() => settings::unset(home, &key(profile, name))?,
            Some(value) if value != now || makes_profile => {
                settings::set(home, &key(profile, name), value)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The profile's name is quoted, so it is one part of the key whatever it holds.
fn key(profile: Option<&str>, name: &str) -> String {
    match profile {
        Some(profile) => format!("profiles.{}.shell.{name}", serde_json::Value::from(profile)),
        None => format!("shell.{name}"),
    }
}

fn page(site: &Site, outcome: Markup) -> Result<Html<String>, Problem> {
    let home = &site.home;
    let content = html! {
        h1 { "Settings" }
        p.quiet {
            "Where commands and file tools run. Saved in " code { (home.config().display()) }
            ", and read when a session starts or on " code { "/profile" } "."
        }
        (outcome)
        form #top .settings method="post" {
            h2 { "Every session" }
            (fields(home, None)?)
            div.actions { button.primary { "Save" } }
        }
        @for profile in Settings::load(home, None)?.profiles {
            form.settings method="post" {
                h2 { "Profile " (inert(&profile)) }
                input type="hidden" name="profile" value=(profile);
                (fields(home, Some(&profile))?)
                div.actions {
                    button.primary { "Save" }
                    button name="reset" value="yes" { "Use the settings of every session" }
                }
            }
        }
        form #new .settings method="post" {
            h2 { "New profile" }
            label { "Name" input name="profile" required; }
            (fields(home, None)?)
            div.actions { button { "Add" } }
        }
    };
    Ok(site.page("Settings", "Settings", None, content))
}

fn fields(home: &Home, profile: Option<&str>) -> Result<Markup, SettingsError> {
    let shell = Settings::load(home, profile)?.shell;
    Ok(html! {
        label {
            "Shell mode"
            select name="mode" {
                @for (mode, meaning) in MODES {
                    option value=(mode) selected[mode == shell.mode.name()] { (meaning) }
                }
            }
        }
        label { "Sandbox endpoint" input name="endpoint" value=(shell.endpoint); }
        label {
            "Workspace"
            input name="workspace" value=(shell.workspace.unwrap_or_default().display())
                placeholder="The current directory; in the sandbox /home/gem";
        }
    })
}
