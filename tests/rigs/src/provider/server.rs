//! Takes a request, checks it, finds its reply and streams it.

use super::reply::{Body, Flow};
use super::{Api, KEY, Reply, Request, anthropic, chat, responses};
use agent_core::conversation::SUMMARISING;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State as Extract};
use axum::http::{HeaderMap, Response};
use axum::{Router, routing};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

const MAX_REQUEST_BYTES: usize = 32_000_000;

pub type Decide = Box<dyn FnMut(&Request) -> Reply + Send>;

pub struct Shared {
    pub api: Api,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub script: VecDeque<Decide>,
    pub otherwise: Answerer,
    pub summariser: Option<Decide>,
    /// Requests that wait for a puppet.
    pub held: Vec<(Arc<Request>, oneshot::Sender<Reply>)>,
    pub stalled: CancellationToken,
    pub requests: Vec<Arc<Request>>,
    pub rejections: Vec<String>,
}

#[derive(Default)]
pub enum Answerer {
    #[default]
    Nobody,
    Closure(Decide),
    Puppet,
}

impl Shared {
    pub fn new(api: Api) -> Self {
        Self { api, state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_key(&self, headers: &HeaderMap) -> Result<(), (u16, String)> {
        let (name, expected) = match self.api {
            Api::Anthropic => ("x-api-key", KEY.to_owned()),
            Api::Responses | Api::Chat => ("authorization", format!("Bearer {KEY}")),
        };
        let given = headers.get(name).and_then(|key| key.to_str().ok()).unwrap_or_default();
        if given != expected {
            return Err((401, format!("Incorrect API key provided: {given}")));
        }
        Ok(())
    }

    fn check(&self, headers: HeaderMap, bytes: &[u8]) -> Result<Request, (u16, String)> {
        self.check_key(&headers)?;
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err((413, "Request exceeds the maximum size".into()));
        }
        let body: Value =
            serde_json::from_slice(bytes).map_err(|error| (400, error.to_string()))?;
        let mut request = Request { headers, bytes: bytes.len(), ..Request::default() };
        let read = match self.api {
            Api::Anthropic => anthropic::read,
            Api::Responses => responses::read,
            Api::Chat => chat::read,
        };
        read(&body, &mut request).map_err(|why| (400, why))?;
        Ok(Request { body, ..request })
    }

    fn decide(&self, mut request: Request) -> (Arc<Request>, oneshot::Receiver<Reply>) {
        let state = &mut *self.state();
        request.number = state.requests.len() + 1;
        let (request, (sender, receiver)) = (Arc::new(request), oneshot::channel());
        if request.system == SUMMARISING && request.tools.is_empty() {
            let reply = state.summariser.as_mut().map(|summarise| summarise(&request));
            drop(sender.send(reply.unwrap_or_else(|| Reply::text("Some work is done."))));
            return (request, receiver);
        }
        state.requests.push(request.clone());
        match (state.script.pop_front(), &mut state.otherwise) {
            (Some(mut decide), _) => drop(sender.send(decide(&request))),
            (None, Answerer::Closure(decide)) => drop(sender.send(decide(&request))),
            (None, Answerer::Puppet) => state.held.push((request.clone(), sender)),
            (None, Answerer::Nobody) => {}
        }
        (request, receiver)
    }

    fn reject(&self, status: u16, why: String) -> Response<axum::body::Body> {
        let body = self.error_body(status, &why);
        self.state().rejections.push(why);
        document(status, &[], body)
    }

    fn error_body(&self, status: u16, message: &str) -> String {
        let kind = match status {
            401 => "authentication_error",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        match self.api {
            Api::Anthropic => json!({"type": "error", "error": {"type": kind, "message": message}}),
            _ => json!({"error": {"message": message, "type": kind, "param": null, "code": null}}),
        }
        .to_string()
    }
}

pub fn serve(shared: Arc<Shared>, stop: CancellationToken) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    listener.set_nonblocking(true).expect("a non-blocking listener");
    let address = listener.local_addr().expect("the listener's address");
    let path = match shared.api {
        Api::Anthropic => "/v1/messages",
        Api::Responses => "/v1/responses",
        Api::Chat => "/v1/chat/completions",
    };
    let app = Router::new()
        .route(path, routing::post(answer))
        .route("/v1/models", routing::get(list_models))
        .layer(DefaultBodyLimit::disable())
        .with_state(shared);
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.expect("a runtime").block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
            let listener =
                axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
            stop.run_until_cancelled(axum::serve(listener, app).into_future()).await;
        });
    });
    address
}

async fn list_models(
    Extract(shared): Extract<Arc<Shared>>,
    headers: HeaderMap,
) -> Response<axum::body::Body> {
    let data = json!({"data": [{"id": super::MODEL}, {"id": "other\u{1b}[2J-model"}]});
    match shared.check_key(&headers) {
        Ok(()) => document(200, &[], data.to_string()),
        Err((status, why)) => shared.reject(status, why),
    }
}

async fn answer(
    Extract(shared): Extract<Arc<Shared>>,
    headers: HeaderMap,
    bytes: Bytes,
) -> Response<axum::body::Body> {
    let stalled = shared.state().stalled.clone();
    let (request, reply) = match shared.check(headers, &bytes) {
        Ok(request) => shared.decide(request),
        Err((status, why)) => return shared.reject(status, why),
    };
    let Ok(reply) = reply.await else {
        return shared
            .reject(400, format!("the script has no reply for request {}", request.number));
    };
    let (mut events, closing) = match (&reply.body, shared.api) {
        (Body::Error(status, message), _) => {
            return document(*status, &reply.headers, shared.error_body(*status, message));
        }
        (Body::Document(status, text), _) => {
            return document(*status, &reply.headers, text.clone());
        }
        (Body::Events(events), _) => {
            (events.iter().map(|data| format!("data: {data}\n\n")).collect(), Vec::new())
        }
        (Body::Turn, Api::Anthropic) => anthropic::write(&reply, &request),
        (Body::Turn, Api::Responses) => responses::write(&reply, &request),
        (Body::Turn, Api::Chat) => chat::write(&reply, &request),
    };
    let closing = match &reply.flow {
        Flow::Whole | Flow::Stalled => closing,
        Flow::Cut => Vec::new(),
        Flow::Overloaded => {
            vec![format!("event: error\ndata: {}\n\n", shared.error_body(529, "Overloaded"))]
        }
    };
    events.insert(0, ": a comment, as OpenRouter sends\n\n".into());
    let rest = stream::once(async move {
        if reply.flow == Flow::Stalled {
            stalled.cancelled().await;
        }
        closing.concat()
    });
    let body =
        axum::body::Body::from_stream(stream::iter(events).chain(rest).map(Ok::<_, Infallible>));
    Response::builder().header("content-type", "text/event-stream").body(body).expect("a response")
}

fn document(status: u16, headers: &[(String, String)], body: String) -> Response<axum::body::Body> {
    let kind = if body.starts_with('<') { "text/html" } else { "application/json" };
    let response = Response::builder().status(status).header("content-type", kind);
    let response =
        headers.iter().fold(response, |response, (name, value)| response.header(name, value));
    response.body(body.into()).expect("a response")
}
