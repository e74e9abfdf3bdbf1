//! Who may ask: only a page of ours, or a program that was given the printed address.

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Site {
    pub port: u16,
    /// The first part of every path. A cookie would also go to every other local port.
    pub token: String,
    /// The command that prints the address.
    pub command: &'static str,
    /// A connection can outlast its server.
    pub is_over: AtomicBool,
}

pub async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&site, &request) {
        Some(why) => {
            let text =
                format!("Refused: {why}. Open the address that `{}` printed.\n", site.command);
            (StatusCode::FORBIDDEN, text).into_response()
        }
        None if request.uri().path().ends_with(&site.token) => {
            Redirect::temporary(&format!("/{}/", site.token)).into_response()
        }
        None => next.run(request).await,
    };
    // Nothing is cached, so that what is forgotten does not live on in a browser.
    let headers = [
        (CACHE_CONTROL, "no-store"),
        (REFERRER_POLICY, "same-origin"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (X_FRAME_OPTIONS, "DENY"),
    ];
    response.headers_mut().extend(headers.map(|(name, to)| (name, HeaderValue::from_static(to))));
    response
}

fn refusal(site: &Site, request: &Request) -> Option<&'static str> {
    let headers = request.headers();
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    let local = name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost");
    let token = request.uri().path().split('/').nth(1).unwrap_or_default();
    if !local || port.parse() != Ok(site.port) {
        Some("the Host is not this server")
    } else if headers.get_all(ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        Some("the request comes from another site")
    } else if blake3::hash(token.as_bytes()) != blake3::hash(site.token.as_bytes()) {
        // Hashes compare in constant time.
        Some("the token is missing or wrong")
    } else if site.is_over.load(Ordering::SeqCst) {
        Some("this address has ended")
    } else {
        None
    }
}
