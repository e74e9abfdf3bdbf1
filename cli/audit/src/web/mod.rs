//! `agent web`: the record, the stop button and the shell's settings, on loopback.

mod settings;
mod views;

use crate::page;
use agent_core::text::inert;
use agent_home::Home;
use agent_loopback::{Loopback, random_token};
use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use maud::{Markup, html};
use std::io;
use std::sync::Arc;

const LARGEST_FORM: usize = 64 << 10;
const TABS: [(&str, &str); 4] = [
    ("./", "Timeline"),
    ("sessions", "Sessions"),
    ("commands", "Commands"),
    ("settings", "Settings"),
];

pub struct Server {
    server: Loopback,
    site: Arc<Site>,
}

struct Site {
    home: Home,
    nonce: String,
}

/// A request that cannot be served, with its cause and the next step.
struct Problem(StatusCode, String);

impl Server {
    /// Port 0 takes any free one.
    pub fn bind(home: Home, port: u16) -> io::Result<Self> {
        let server = Loopback::bind(&home, port, "agent web")?;
        Ok(Self { server, site: Arc::new(Site { home, nonce: random_token()? }) })
    }

    pub fn address(&self) -> String {
        self.server.address()
    }

    pub async fn serve(self) -> io::Result<()> {
        let path = |page: &str| self.server.path(page);
        let router = Router::new()
            .route(&path(""), get(views::timeline))
            .route(&path("sessions"), get(views::sessions))
            .route(&path("commands"), get(views::commands))
            .route(&path("image"), get(views::image))
            .route(&path("state"), get(views::state))
            .route(&path("settings"), get(settings::show).post(settings::save))
            .route(&path("stop"), post(stop))
            .layer(DefaultBodyLimit::max(LARGEST_FORM))
            .with_state(self.site);
        self.server.serve(router).await
    }
}

impl Site {
    /// `state` makes the page follow the log from there on.
    fn page(&self, tab: &str, title: &str, state: Option<String>, content: Markup) -> Html<String> {
        let controls = html! {
            nav {
                @for (address, name) in TABS {
                    a href=(address) aria-current=[(name == tab).then_some("page")] { (name) }
                }
            }
            button #stop type="button" title="Revoke every live grant, as `agent computer stop` does" {
                "Stop all access"
            }
        };
        let body = html! {
            (page::masthead(controls))
            div.banners {
                p #stopped .note role="status" hidden {}
                p #offline .alert hidden { "This page is no longer live. Is `agent web` still running?" }
            }
            main data-state=[state] { (content) }
        };
        let sources = "img-src 'self' data:; connect-src 'self'; form-action 'self'";
        Html(page::document(title, &self.nonce, sources, page::SERVED_SCRIPT, body).into_string())
    }

    /// Runs work that touches the disk. A failure is a page too, so the stop button stays at hand.
    async fn blocking<T: IntoResponse + Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Response {
        let site = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&site)).await;
        match done.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(answer) => answer.into_response(),
            Err(Problem(status, cause)) => {
                let content = html! { p.alert { (inert(&cause)) } };
                (status, self.page("", "Problem", None, content)).into_response()
            }
        }
    }
}

impl<E: std::error::Error> From<E> for Problem {
    fn from(error: E) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
    }
}

async fn stop(State(site): State<Arc<Site>>) -> (StatusCode, String) {
    // On a task of its own, so that closing the page cannot leave it half done.
    let stopping = tokio::spawn(async move { agent_link::kill_switch(&site.home).await });
    let report = match stopping.await {
        Ok(report) => report,
        Err(panic) => {
            let said = format!("The stop failed: {panic}. Run `agent computer stop`.");
            return (StatusCode::INTERNAL_SERVER_ERROR, said);
        }
    };
    let stopped = report.stopped.iter().map(|id| format!("Stopped session {id}."));
    let silent = report
        .silent
        .iter()
        .map(|id| format!("Session {id} did not answer; close its terminal or end its process."));
    let saved = match &report.unsaved {
        None => "Computer access is off, also for new sessions, until /computer on.".into(),
        Some(why) => {
            format!("The stop was not saved, so new sessions may start with access: {why}")
        }
    };
    let whole = report.silent.is_empty() && report.unsaved.is_none();
    let said: Vec<String> = stopped.chain(silent).chain([saved]).collect();
    (if whole { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }, said.join(" "))
}
