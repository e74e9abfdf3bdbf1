//! A web site on this machine, which notes what its pages say was done to them.
//!
//! Every page can call `did(text)`. Besides its pages the site has `/never`, which does not answer,
//! `/late`, which answers when told to, `/to?ADDRESS`, `/files/NAME`, `/endless`, `/large` and
//! `/worker.js`.

use crate::wait::wait_until;
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, RawQuery};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, Redirect};
use axum::routing::{get, post};
use futures_util::stream;
use std::convert::Infallible;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use tokio_util::sync::{CancellationToken, DropGuard};

/// Chromium that can reach nothing but this machine.
pub const BROWSER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/offline-chromium");
/// What `/files/NAME` holds.
pub const FILE: &str = "one,two\n";

/// It fetches each address that it is sent, and answers when that has ended.
const SERVICE_WORKER: &str =
    "onmessage = (it) => fetch(it.data).finally(() => it.source.postMessage(0))";

/// The request is synchronous, so the site knows of a deed before the page does anything else.
const HEAD: &str = "<!doctype html><meta charset=utf-8><link rel=icon href=data:,><script>
function did(what) {
  const request = new XMLHttpRequest();
  request.open('POST', '/did', false);
  request.send(what);
}</script>";

pub struct Site {
    port: u16,
    deeds: Arc<Mutex<Vec<String>>>,
    late: CancellationToken,
    _serving: DropGuard,
}

/// The part of a config that chooses [`BROWSER`].
pub fn browser_settings() -> String {
    format!("[browser]\nprogram = {BROWSER:?}")
}

impl Site {
    /// Each page is a path and its HTML.
    pub fn serve(pages: &[(&str, &str)]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        listener.set_nonblocking(true).expect("a non-blocking listener");
        let port = listener.local_addr().expect("the listener's address").port();
        let (deeds, late, stop) =
            <(Arc<Mutex<Vec<String>>>, CancellationToken, CancellationToken)>::default();
        let (noted, released) = (Arc::clone(&deeds), late.clone());
        let mut app = odd_routes()
            .route("/did", post(async move |deed: String| noted.lock().unwrap().push(deed)))
            .route("/late", get(async move || released.cancelled().await));
        for (path, html) in pages {
            app = app.route(path, get(Html(format!("{HEAD}{html}"))));
        }
        let _serving = stop.clone().drop_guard();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("a runtime").block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
                stop.run_until_cancelled(axum::serve(listener, app).into_future()).await;
            });
        });
        Self { port, deeds, late, _serving }
    }

    /// Under the name `localhost` it is another origin.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// With its port, as `--site` takes it.
    pub fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// Those since this was last called.
    pub fn deeds(&self) -> Vec<String> {
        std::mem::take(&mut self.deeds.lock().unwrap())
    }

    #[track_caller]
    pub fn wait_for_deed(&self, deed: &str) {
        wait_until(deed, || self.deeds.lock().unwrap().iter().any(|it| it == deed));
    }

    pub fn answer_late_requests(&self) {
        self.late.cancel();
    }
}

fn odd_routes() -> Router {
    let attachment = |name: &str| [(CONTENT_DISPOSITION, format!("attachment; filename={name}"))];
    let repeated = |part: String, times| {
        let parts = std::iter::repeat_n(Ok::<_, Infallible>(Bytes::from(part)), times);
        Body::from_stream(stream::iter(parts))
    };
    let megabyte = || format!("<p>{}", "word ".repeat(1999)).repeat(100);
    Router::new()
        .route("/never", get(std::future::pending::<()>))
        .route("/worker.js", get(([(CONTENT_TYPE, "text/javascript")], SERVICE_WORKER)))
        .route("/to", get(async |RawQuery(to)| Redirect::to(&to.unwrap_or_default())))
        .route(
            "/files/{name}",
            get(async move |Path(name): Path<String>| (attachment(&name), FILE)),
        )
        .route(
            "/endless",
            get(async move || (attachment("endless.bin"), repeated(megabyte(), usize::MAX))),
        )
        .route("/large", get(async move || Html(repeated(megabyte(), 100))))
}
