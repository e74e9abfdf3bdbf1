//! The settings page. It can name only three keys of `[shell]`, at the top or in a profile.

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

const KEYS: [&str; 3] = ["mode", "endpoint", "workspace"];

const MODES: [(&str, &str); 3] = [
    ("none", "none: file tools in the workspace, and no commands"),
    ("sandbox", "sandbox: commands and files inside the sandbox, with no prompt"),
    ("local", "local: commands on this computer, after a prompt"),
];

/// In the order of [`KEYS`].
type Values = [String; 3];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    profile: Option<String>,
    mode: Option<String>,
    endpoint: Option<String>,
    workspace: Option<String>,
    /// What the form showed, as JSON. The file may have changed since.
    shown: Option<String>,
    /// The profile must not exist yet.
    new: Option<String>,
    /// Drops the three keys, so that the top-level ones or the defaults apply.
    reset: Option<String>,
}

impl Change {
    fn given(&self) -> [Option<&str>; 3] {
        [&self.mode, &self.endpoint, &self.workspace].map(|it| it.as_deref().map(str::trim))
    }

    /// Each value that the person changed. Without `shown`, each that differs from `now`.
    fn edits(&self, now: &Values) -> [Option<&str>; 3] {
        let shown = self.shown.as_ref().and_then(|it| serde_json::from_str::<Values>(it).ok());
        std::array::from_fn(|at| {
            self.given()[at].filter(|it| *it != shown.as_ref().unwrap_or(now)[at])
        })
    }
}

pub async fn show(State(site): State<Arc<Site>>) -> Response {
    site.blocking(|site| page(site, html! {}, None)).await
}

pub async fn save(State(site): State<Arc<Site>>, Form(change): Form<Change>) -> Response {
    site.blocking(move |site| match apply(&site.home, &change) {
        Ok(()) => Ok((
            StatusCode::OK,
            page(site, html! { p.note { "Saved. The next session will use it." } }, None)?,
        )),
        Err(error) => {
            let outcome = html! { p.alert { "Nothing was saved: " (inert(&error.to_string())) } };
            Ok((StatusCode::UNPROCESSABLE_ENTITY, page(site, outcome, Some(&change))?))
        }
    })
    .await
}

/// Writes only what was changed, so that a profile goes on following the top level in the rest.
fn apply(home: &Home, change: &Change) -> Result<(), SettingsError> {
    let profile = change.profile.as_deref().map(str::trim);
    let profiles = Settings::load(home, None)?.profiles;
    let existing = profile.filter(|name| profiles.iter().any(|known| known == name));
    if profile.is_some_and(|name| name.is_empty() || name.contains(char::is_control)) {
        return Err(SettingsError::Argument("give the profile a name, such as `dev`".into()));
    }
    if let Some(name) = existing.filter(|_| change.new.is_some()) {
        return Err(SettingsError::Argument(format!(
            "there is a profile {name} already; change it below"
        )));
    }
    let keys = KEYS.map(|name| key(profile, name));
    if change.reset.is_some() {
        return settings::change(home, &keys.map(|key| (key, None)));
    }
    let now = values(home, existing)?;
    let mut edits = change.edits(&now);
    let [mode, _, workspace] = std::array::from_fn(|at| edits[at].unwrap_or(&now[at]));
    if !mode.eq_ignore_ascii_case("sandbox")
        && !workspace.is_empty()
        && edits[0].or(edits[2]).is_some()
    {
        check_workspace(home, workspace)
            .map_err(|why| SettingsError::Argument(format!("the workspace {workspace} {why}")))?;
    }
    // A profile exists only by its keys.
    edits[0] = edits[0].or((existing != profile).then_some(mode));
    let edited = keys.into_iter().zip(edits).filter(|(_, value)| value.is_some());
    settings::change(home, &Vec::from_iter(edited))
}

fn check_workspace(home: &Home, given: &str) -> Result<(), String> {
    let path = agent_home::expand_tilde(given.as_ref());
    if path.is_relative() {
        return Err("depends on where agent is started; give its whole path".into());
    }
    let real = path.canonicalize().map_err(|error| format!("cannot be used: {error}"))?;
    let own = home.path().canonicalize().unwrap_or(home.path().into());
    let persons = std::env::home_dir().and_then(|it| it.canonicalize().ok());
    if !real.is_dir() {
        Err("is a file; name a folder".into())
    } else if real.starts_with(own) || persons.is_some_and(|it| it.starts_with(&real)) {
        Err("would give the model your home folder or agent's own; name a project's folder".into())
    } else {
        Ok(())
    }
}

/// The profile's name is quoted, so it is one part of the key whatever it holds.
fn key(profile: Option<&str>, name: &str) -> String {
    match profile {
        Some(profile) => format!("profiles.{}.shell.{name}", serde_json::Value::from(profile)),
        None => format!("shell.{name}"),
    }
}

fn values(home: &Home, profile: Option<&str>) -> Result<Values, SettingsError> {
    let shell = Settings::load(home, profile)?.shell;
    Ok([
        shell.mode.name().into(),
        shell.endpoint,
        shell.workspace.unwrap_or_default().display().to_string(),
    ])
}

/// The form of a `refused` change keeps what the person entered.
fn page(site: &Site, outcome: Markup, refused: Option<&Change>) -> Result<Html<String>, Problem> {
    let home = &site.home;
    let (added, changed) =
        (refused.filter(|it| it.new.is_some()), refused.filter(|it| it.new.is_none()));
    let of = |profile: Option<&str>| changed.filter(|it| it.profile.as_deref() == profile);
    let content = html! {
        h1 { "Settings" }
        p.quiet {
            "Where commands and file tools run. Saved in " code { (home.config().display()) }
            ", and read when a session starts or on " code { "/profile" } "."
        }
        (outcome)
        form #top .settings method="post" {
            h2 { "Every session" }
            (fields(&values(home, None)?, of(None)))
            div.actions { button.primary { "Save" } }
        }
        @for profile in Settings::load(home, None)?.profiles {
            form.settings method="post" {
                h2 { "Profile " (inert(&profile)) }
                input type="hidden" name="profile" value=(profile);
                (fields(&values(home, Some(&profile))?, of(Some(&profile))))
                div.actions {
                    button.primary { "Save" }
                    button name="reset" value="yes" { "Use the settings of every session" }
                }
            }
        }
        form #new .settings method="post" {
            h2 { "New profile" }
            input type="hidden" name="new" value="yes";
            label { "Name" input name="profile" value=[added.and_then(|it| it.profile.as_ref())] required; }
            (fields(&values(home, None)?, added))
            div.actions { button { "Add" } }
        }
    };
    Ok(site.page("Settings", "Settings", None, content))
}

fn fields(now: &Values, refused: Option<&Change>) -> Markup {
    let edits = refused.map(|change| change.edits(now)).unwrap_or_default();
    let [chosen, endpoint, workspace] = std::array::from_fn(|at| edits[at].unwrap_or(&now[at]));
    html! {
        input type="hidden" name="shown" value=(serde_json::json!(now));
        label {
            "Shell mode"
            select name="mode" {
                @for (mode, meaning) in MODES {
                    option value=(mode) selected[mode == chosen] { (meaning) }
                }
            }
        }
        label { "Sandbox endpoint" input name="endpoint" value=(endpoint); }
        label {
            "Workspace"
            input name="workspace" value=(workspace) placeholder="The current directory; in the sandbox /home/gem";
        }
    }
}
