//! The pages that read the record.

use super::{Problem, Site};
use crate::page::{self, Found, Images};
use crate::timeline::Row;
use crate::{History, Listed, Timeline, words};
use agent_core::text::one_line;
use agent_core::{CallResult, Detail, SavedChoice, Seq, SessionId};
use agent_home::now;
use agent_store::Store;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use std::sync::Arc;

const MOST_COMMANDS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    session: Option<String>,
    q: String,
    seq: Seq,
}

impl Site {
    /// Opened for each request: the log may not exist yet, and an idle page holds no lock on it.
    fn store(&self) -> Result<Option<Store>, Problem> {
        Ok(Store::inspect(self.home.path())?)
    }

    /// Changes whenever a page might. Read it before what the page shows, or a change can be missed.
    fn state(&self, store: Option<&Store>) -> Result<String, Problem> {
        let last = store.map(Store::last_seq).transpose()?.unwrap_or_default();
        let is_off = store.map(Store::machine).transpose()?.is_some_and(|machine| machine.must_ask);
        Ok(format!(
            "{last}-{}-{}",
            self.home.open_sessions().len(),
            if is_off { "off" } else { "on" }
        ))
    }
}

pub async fn state(State(site): State<Arc<Site>>) -> Response {
    site.blocking(|site| site.state(site.store()?.as_ref())).await
}

pub async fn timeline(State(site): State<Arc<Site>>, Query(asked): Query<Asked>) -> Response {
    site.blocking(move |site| {
        let store = site.store()?;
        let state = site.state(store.as_ref())?;
        let mut history = History::default();
        if let Some(store) = &store {
            let id = match &asked.session {
                Some(prefix) => Some(store.resolve(prefix).map_err(not_found)?),
                None => crate::latest(store)?,
            };
            history = History::load(store, &site.home, id)?;
        }
        let timeline = Timeline::for_page(&history, now());
        let own = timeline.summary.as_ref().map(|summary| summary.id);
        let others =
            Vec::from_iter(site.home.open_sessions().into_iter().filter(|id| Some(*id) != own));
        let content = html! {
            p #others .note data-session=[own] hidden[others.is_empty()] {
                "Also open now:"
                @for id in others { " " a href={ "./?session=" (id) } { (id) } }
            }
            (page::session(&timeline, Images::Served))
        };
        Ok(site.page("Timeline", &page::title(&timeline), Some(state), content))
    })
    .await
}

pub async fn image(State(site): State<Arc<Site>>, Query(asked): Query<Asked>) -> Response {
    site.blocking(move |site| {
        let none = || not_found(format!("event {} has no screenshot", asked.seq));
        let store = site.store()?.ok_or_else(none)?;
        let record = store.record(asked.seq)?.ok_or_else(none)?;
        let (Some(id), Some(Detail::Result(CallResult { image: Some(image), .. }))) =
            (record.session, record.detail())
        else {
            return Err(none());
        };
        Ok(([(header::CONTENT_TYPE, "image/png")], store.image(id, image).map_err(not_found)?))
    })
    .await
}

pub async fn sessions(State(site): State<Arc<Site>>) -> Response {
    site.blocking(|site| {
        let store = site.store()?;
        let state = site.state(store.as_ref())?;
        let sessions = store.map(|store| crate::list(&store, &site.home)).transpose()?;
        let content = html! {
            section #summary {
                h1 { "Sessions" }
                p.quiet { "Newest first. " code { "agent sessions forget ID" } " erases one's content." }
                table.sessions {
                    tr {
                        th { "First message" } th { "Id" } th { "Last used" } th { "Saved access" }
                        th.number { "Calls" } th.number { "Size" }
                    }
                    @for session in sessions.iter().flatten() { (listed(session)) }
                }
            }
        };
        Ok(site.page("Sessions", "Sessions", Some(state), content))
    })
    .await
}

fn listed(Listed { summary, title, bytes, open }: &Listed) -> Markup {
    let untitled = if summary.forgotten { "(forgotten)" } else { "(no message)" };
    html! {
        tr {
            td {
                a href={ "./?session=" (summary.id) } {
                    (one_line(title.as_deref().unwrap_or(untitled), 120))
                }
                @if *open { " " strong.live { "open now" } }
            }
            td { code { (summary.id) } }
            td { (words::minute(summary.updated)) }
            td { @if matches!(summary.choice, SavedChoice::On(_)) { "on" } @else { "off" } }
            td.number { (summary.calls) }
            td.number { (words::size(*bytes)) }
        }
    }
}

pub async fn commands(State(site): State<Arc<Site>>, Query(asked): Query<Asked>) -> Response {
    site.blocking(move |site| {
        let store = site.store()?;
        let state = site.state(store.as_ref())?;
        let found = store.map(|store| find_commands(site, &store, &asked.q)).transpose()?;
        let found = found.unwrap_or_default();
        let content = html! {
            h1 { "Commands" }
            form.search {
                input type="search" name="q" value=(asked.q) aria-label="Search"
                    placeholder="Search the commands of every session, and their output";
                button.primary { "Search" }
            }
            p #summary .quiet {
                @if found.len() == MOST_COMMANDS { "The first " }
                (words::count(found.len() as u64, "command")) ", newest first."
            }
            ol.rows.mixed {
                @for (id, row) in &found { (page::row(row, Images::Served, Some(Found { session: *id, query: &asked.q }))) }
            }
        };
        Ok(site.page("Commands", "Commands", Some(state), content))
    })
    .await
}

/// Searches the redacted text, so that a search cannot confirm a guess at a password.
fn find_commands(
    site: &Site,
    store: &Store,
    query: &str,
) -> Result<Vec<(SessionId, Row)>, Problem> {
    let query = query.trim().to_lowercase();
    let has_it = |text: &str| text.to_lowercase().contains(&query);
    let matches = |row: &Row| {
        let command = row.call.as_ref().filter(|call| call.is_command);
        command.is_some_and(|call| has_it(&row.text) || has_it(&call.result))
    };
    let mut found: Vec<(SessionId, Row)> = Vec::new();
    for session in store.sessions()? {
        if found.get(MOST_COMMANDS - 1).is_some_and(|(_, oldest)| oldest.seq > session.last_seq) {
            continue;
        }
        let rows = Timeline::of(&History::commands(store, &site.home, session.id)?, now()).rows;
        found.extend(rows.into_iter().filter(matches).map(|row| (session.id, row)));
        found.sort_by_key(|(_, row)| std::cmp::Reverse(row.seq));
        found.truncate(MOST_COMMANDS);
    }
    Ok(found)
}

fn not_found(cause: impl ToString) -> Problem {
    Problem(StatusCode::NOT_FOUND, cause.to_string())
}
