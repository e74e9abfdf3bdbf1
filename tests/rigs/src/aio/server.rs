//! The stand-in's HTTP side: the token, the faults and the routes.

use super::contract::{self, Side};
use super::{
    ACTIONS, EXEC, Fault, LIST, SCREENSHOT, Seen, Shared, WRITE, desktop, files, sessions,
};
use axum::Json;
use axum::extract::{Query, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;
use tokio::net::TcpListener;

const SESSIONS: &str = "/v1/shell/sessions/";
const ONE_SESSION: &str = "/v1/shell/sessions/{session_id}";

pub struct Call {
    method: String,
    path: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: Value,
    pub fault: Option<Fault>,
}

pub enum Answer {
    Json(Value),
    Other(Response),
    Never,
}

pub async fn serve(listener: TcpListener, shared: Weak<Shared>) {
    let handler = async move |request| match shared.upgrade() {
        Some(shared) => match handle(shared, request).await {
            Answer::Json(body) => Json(body).into_response(),
            Answer::Other(response) => response,
            Answer::Never => std::future::pending().await,
        },
        None => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    };
    axum::serve(listener, axum::Router::new().fallback(handler)).await.unwrap();
}

pub fn succeeded(data: Value) -> Answer {
    Answer::Json(json!({"success": true, "message": "Operation successful", "data": data}))
}

pub fn refused(status: u16, detail: &str) -> Answer {
    let status = StatusCode::from_u16(status).unwrap();
    Answer::Other((status, Json(json!({"detail": detail}))).into_response())
}

async fn handle(shared: Arc<Shared>, request: Request) -> Answer {
    let (parts, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, 64 << 20).await else { return refused(413, "size") };
    let path = parts.uri.path().to_string();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let fault = {
        let mut state = shared.state();
        state.seen.push(Seen { path: path.clone(), body: body.clone(), at: Instant::now() });
        let given = parts.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        if state.token.as_ref().is_some_and(|token| given != Some(&format!("Bearer {token}"))) {
            return refused(401, "Unauthorized");
        }
        state.faults.get_mut(&path).and_then(|faults| faults.pop_front())
    };
    match &fault {
        Some(Fault::Refuse(status)) => return refused(*status, "the proxy says no"),
        Some(Fault::WebPage) => return Answer::Other(Html("<h1>It works!</h1>").into_response()),
        Some(Fault::Redirect(to)) => return Answer::Other(Redirect::temporary(to).into_response()),
        _ => {}
    }
    let Query(query) = Query::try_from_uri(&parts.uri).unwrap();
    let method = parts.method.to_string();
    let call = Call { method, path, query, headers: parts.headers, body, fault: fault.clone() };
    let answer = tokio::task::spawn_blocking(move || checked(&shared, &call)).await;
    match fault {
        Some(Fault::LoseReply(status)) => refused(status, "the proxy lost the reply"),
        Some(Fault::Crash) => refused(500, "Internal Server Error"),
        Some(Fault::Hang) => Answer::Never,
        _ => answer.unwrap_or_else(|panic| refused(500, &panic.to_string())),
    }
}

fn checked(shared: &Shared, call: &Call) -> Answer {
    let is_deletion = call.method == "DELETE" && call.path.starts_with(SESSIONS);
    let route = if is_deletion { ONE_SESSION } else { &call.path };
    let fits = |side, body| {
        let violation = contract::check(route, side, body).err();
        let note = violation.as_ref().map(|it| format!("{side:?} of {route}: {it}"));
        shared.state().violations.extend(note);
        violation.is_none()
    };
    if !fits(Side::Request, &call.body) {
        return refused(422, "the body does not fit the schema");
    }
    let answer = match (call.method.as_str(), route) {
        ("GET", "/v1/sandbox") => about(shared),
        ("GET", "/v1/file/download") => files::download(shared, call),
        ("POST", LIST) => files::list(shared, &call.body),
        ("POST", "/v1/file/glob") => files::glob(shared, &call.body),
        ("POST", WRITE) => files::write(shared, call),
        ("POST", "/v1/file/str_replace_editor") => files::create(shared, &call.body),
        ("POST", "/v1/shell/sessions/create") => sessions::create(shared, &call.body),
        ("DELETE", ONE_SESSION) => sessions::delete(shared, &call.path[SESSIONS.len()..]),
        ("POST", EXEC) => sessions::exec(shared, &call.body),
        ("GET", "/v1/browser/info") => desktop::info(shared.desktop()),
        ("GET", SCREENSHOT) => desktop::screenshot(shared.desktop()),
        ("POST", ACTIONS) => desktop::act(shared.desktop(), &call.body),
        _ => refused(404, "Not Found"),
    };
    if let Answer::Json(body) = &answer {
        fits(Side::Reply, body);
    }
    answer
}

fn about(shared: &Shared) -> Answer {
    let home = shared.home.path();
    let system = json!({
        "os": "Linux",
        "os_version": "stand-in",
        "arch": std::env::consts::ARCH,
        "user": "gem",
        "home_dir": home,
        "timezone": "UTC",
        "occupied_ports": [],
    });
    let detail = json!({"system": system, "runtime": {"python": [], "nodejs": []}, "utils": []});
    Answer::Json(json!({"success": true, "home_dir": home, "version": "1.11.0", "detail": detail}))
}
