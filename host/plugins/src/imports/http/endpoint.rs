//! The one address that a plugin can reach, and the token for it.

use crate::bindings::http::{Request, Response, Span};
use crate::imports::Site;
use agent_core::text::one_line;
use agent_core::{CallError, ErrorCode, Place};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RANGE};
use reqwest::{Client, Method, StatusCode, Url, redirect};
use std::error::Error;
use std::time::Duration;

const MAX_REPLY: usize = 32 << 20;
const MAX_ERROR_REPLY: usize = 64 << 10;
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// Below the five seconds after which the server closes an idle connection, so that no request is
/// lost to that race.
const IDLE_TIME: Duration = Duration::from_secs(2);

pub struct Endpoint {
    client: Client,
    base: Url,
}

impl Endpoint {
    pub fn new(site: &Site) -> Result<Self, CallError> {
        let Some(Place::Sandbox(address)) = &site.place else {
            unreachable!("the import is admitted only in a sandbox");
        };
        let base = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.ok_or_else(|| {
            misconfigured(
                "shell.endpoint is not an address; give one such as http://localhost:8080",
            )
        })?;
        // It fails only if a provider is installed already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, and builds quickly")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .default_headers(token_header(site)?)
            .redirect(redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .connect_timeout(CONNECT_TIME)
            .pool_idle_timeout(IDLE_TIME);
        if base.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| {
            misconfigured(&format!(
                "TLS cannot be set up ({}); check the system's certificates",
                cause(&error)
            ))
        })?;
        Ok(Self { client, base })
    }

    pub async fn exchange(&self, request: Request) -> Result<Response, CallError> {
        let Request { method, path, query, body, span, timeout_ms } = request;
        let method = Method::from_bytes(method.as_bytes())
            .map_err(|_| ErrorCode::Internal.because("the backend's HTTP method is not valid"))?;
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut builder =
            self.client.request(method, url).timeout(Duration::from_millis(timeout_ms.into()));
        if let Some(body) = body {
            builder = builder.header(CONTENT_TYPE, "application/json").body(body);
        }
        if let Some(Span { skip: skip @ 1.., .. }) = span {
            builder = builder.header(RANGE, format!("bytes={skip}-"));
        }
        let reply = builder.send().await.map_err(|error| self.failed(&error))?;
        let wanted = span.map(|span| (span.skip, MAX_REPLY.min(span.take as usize)));
        let (status, skip, take) = match (reply.status(), wanted) {
            (StatusCode::RANGE_NOT_SATISFIABLE, Some(_)) => (StatusCode::OK, 0, 0),
            (StatusCode::PARTIAL_CONTENT, Some((_, take))) => (StatusCode::OK, 0, take),
            (status, _) if !status.is_success() => (status, 0, MAX_ERROR_REPLY),
            (status, Some((skip, take))) => (status, skip, take),
            (status, None) => (status, 0, MAX_REPLY + 1),
        };
        let body = read(reply, skip, take).await.map_err(|error| self.failed(&error))?;
        if body.len() > MAX_REPLY {
            let limit = MAX_REPLY >> 20;
            return Err(ErrorCode::HelperUnavailable
                .because(format!("the sandbox's reply is over {limit} MiB; ask for less")));
        }
        Ok(Response { status: status.as_u16(), body })
    }

    fn failed(&self, error: &reqwest::Error) -> CallError {
        let (at, cause) = (self.base.origin().ascii_serialization(), cause(error));
        let (code, what) = match error {
            _ if error.is_connect() => (ErrorCode::HelperUnavailable, "cannot be reached"),
            _ if error.is_timeout() => (ErrorCode::Timeout, "did not answer"),
            _ => (ErrorCode::HelperUnavailable, "broke off"),
        };
        let failure = code.because(format!(
            "the sandbox at {at} {what} ({cause}); is the container running, and is \
             shell.endpoint reachable?"
        ));
        CallError { unanswered: !error.is_connect(), ..failure }
    }
}

/// Holds no more than `take` bytes, however long the reply is.
async fn read(
    mut reply: reqwest::Response,
    mut skip: u64,
    take: usize,
) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() < take
        && let Some(chunk) = reply.chunk().await?
    {
        let skipped = skip.min(chunk.len() as u64);
        skip -= skipped;
        let rest = &chunk[skipped as usize..];
        body.extend_from_slice(&rest[..rest.len().min(take - body.len())]);
    }
    Ok(body)
}

fn token_header(site: &Site) -> Result<HeaderMap, CallError> {
    let Some(name) = &site.settings.shell.token_env else { return Ok(HeaderMap::new()) };
    let token = site.environment.get(name).filter(|token| !token.trim().is_empty());
    let value = token.and_then(|it| HeaderValue::try_from(format!("Bearer {}", it.trim())).ok());
    let mut value = value.ok_or_else(|| {
        misconfigured(&format!("{name}, which shell.token_env names, holds no token; set it"))
    })?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}

fn misconfigured(message: &str) -> CallError {
    ErrorCode::InvalidArgument.because(message)
}

fn cause(error: &reqwest::Error) -> String {
    let root = std::iter::successors(error.source(), |error| (*error).source()).last();
    root.map_or_else(|| "no cause given".into(), |root| one_line(&root.to_string(), 200))
}
