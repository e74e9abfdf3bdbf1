//! The page that shows the private desktop or the browser live, and lets the person take over.
//!
//! It can ask the session only to take over and to give back.

mod connection;
mod relays;

use agent_core::live::{Console, LastAction, Watched};
use agent_home::Home;
use agent_loopback::{Loopback, random_token};
use axum::Router;
use axum::extract::{State, WebSocketUpgrade};
use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, Response};
use axum::routing::get;
use std::io;
use std::sync::{Arc, Mutex};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

/// The most that the page sends at once, which is pasted text.
const LARGEST_MESSAGE: usize = 1 << 20;

/// What the page reaches.
pub trait Place: Send + Sync + 'static {
    /// None while there is nothing to show.
    fn console(&self) -> Option<Box<dyn Console>>;

    fn take_over(&self);

    fn give_back(&self);
}

/// Dropping it ends the page, and voids its address.
pub struct Page {
    pub address: String,
    state: watch::Sender<Watched>,
    _serving: DropGuard,
}

struct Shared {
    place: Box<dyn Place>,
    state: watch::Receiver<Watched>,
    actions: watch::Receiver<Option<LastAction>>,
    stop: CancellationToken,
    /// Counts the connections. Each takes the place of the one before.
    latest: watch::Sender<u64>,
    /// Held by the one thread that takes pictures.
    viewing: Mutex<()>,
}

impl Page {
    pub fn serve(
        home: &Home,
        place: impl Place,
        watched: Watched,
        actions: watch::Receiver<Option<LastAction>>,
        stop: CancellationToken,
        tasks: &Handle,
    ) -> io::Result<Self> {
        let (server, nonce) = (Loopback::bind(home, 0, "/computer watch")?, random_token()?);
        let policy = format!(
            "default-src 'none'; base-uri 'none'; img-src data:; connect-src 'self'; \
             script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'"
        );
        let (style, script) = (include_str!("style.css"), include_str!("page.js"));
        let html =
            format!(include_str!("page.html"), nonce = nonce, style = style, script = script);
        let (sender, state) = watch::channel(watched);
        let (latest, viewing) = Default::default();
        let shared =
            Shared { place: Box::new(place), state, actions, stop: stop.clone(), latest, viewing };
        let router = Router::new()
            .route(&server.path(""), get(([(CONTENT_SECURITY_POLICY, policy)], Html(html))))
            .route(&server.path("live"), get(connect))
            .with_state(Arc::new(shared));
        let page =
            Self { address: server.address(), state: sender, _serving: stop.clone().drop_guard() };
        tasks.spawn(stop.run_until_cancelled_owned(server.serve(router)));
        Ok(page)
    }

    pub fn show(&self, watched: Watched) {
        self.state.send_replace(watched);
    }
}

async fn connect(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(LARGEST_MESSAGE).on_upgrade(async move |socket| {
        shared.stop.run_until_cancelled(connection::serve(socket, &shared)).await;
    })
}
