//! Streaming clients for the model providers.
//!
//! [`wire`] knows each API's format and does no I/O. This file sends, reads and tries again.

mod endpoint;
mod error;
mod listing;
mod retry;
mod wire;

pub use error::ModelError;
pub use listing::offered;

use agent_core::computer::ImageLimits;
use agent_core::conversation::{Limits, Request};
use agent_core::{ImageRef, Reply, Usage};
use agent_home::settings::ModelSettings;
use endpoint::Endpoint;
use error::{Fault, Rejection};
use reqwest::header::CONTENT_TYPE;
use sse_stream::SseByteStream;
use std::io;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use tokio_stream::StreamExt;
use wire::{Extra, Prompt};

/// Anthropic's limits on an image tighten past 20, and each one is sent again at every step.
const MAX_IMAGES: usize = 12;
/// A request may have 32 MB, and base64 adds a third.
const MAX_IMAGE_BYTES: u64 = 16 << 20;
const MAX_STREAM_BYTES: usize = 64 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;

/// Reads a stored PNG.
pub type Images = Arc<dyn Fn(&ImageRef) -> Option<Vec<u8>> + Send + Sync>;

#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    endpoint: Endpoint,
    /// Built for the first request, since loading certificates would slow start-up.
    client: OnceLock<reqwest::Result<reqwest::Client>>,
    /// What this server has refused, and is no longer sent.
    refused: Mutex<Vec<Extra>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Delta(String),
    /// Why the request is being sent again. What has streamed so far is void.
    Retrying(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    pub reply: Reply,
    pub usage: Usage,
    /// For the person: the reply was cut off, refused or empty.
    pub warning: Option<String>,
}

impl Model {
    /// Reads the key from the environment, and connects to nothing.
    pub fn from_settings(settings: &ModelSettings) -> Result<Self, ModelError> {
        let endpoint = Endpoint::resolve(settings, |name| std::env::var(name).ok())?;
        Ok(Self(Arc::new(Shared { endpoint, client: OnceLock::new(), refused: Mutex::default() })))
    }

    /// Goes into `ModelReplied` with [`Model::name`], which is how a reply is known as our own.
    pub fn provider(&self) -> &'static str {
        self.0.endpoint.provider.name()
    }

    pub fn name(&self) -> &str {
        &self.0.endpoint.name
    }

    pub fn limits(&self) -> Limits {
        let tokens = self.0.endpoint.request_tokens();
        Limits { tokens, images: MAX_IMAGES, image_bytes: MAX_IMAGE_BYTES }
    }

    /// The size that every model takes unscaled, so a session can change models at any step.
    pub fn image_limits(&self) -> ImageLimits {
        ImageLimits::default()
    }

    /// Streams one reply, trying again where that is safe. Dropping the future cancels it.
    pub async fn respond(
        &self,
        request: Request,
        images: Images,
        mut progress: impl FnMut(Progress) + Send,
    ) -> Result<Response, ModelError> {
        let endpoint = &self.0.endpoint;
        let request = Arc::new(request);
        let mut retries = 0;
        loop {
            let fault = match self.attempt(&request, &images, &mut progress).await {
                Ok(response) => return Ok(response),
                Err(fault) => fault,
            };
            if self.adapt_to(&fault) {
                continue;
            }
            let error = fault.explain(endpoint, &request);
            let wait = retry::wait_before(retries, &fault);
            let Some(wait) = wait.filter(|_| retries < endpoint.retries && error.is_passing())
            else {
                return Err(error);
            };
            retries += 1;
            let (cause, seconds) = (error.cause(), wait.as_secs_f32());
            progress(Progress::Retrying(format!("{cause}. Trying again in {seconds:.1} s")));
            tokio::time::sleep(wait).await;
        }
    }

    /// Whether the server refused something optional, which the next attempt can do without.
    fn adapt_to(&self, fault: &Fault) -> bool {
        let Fault::Rejected(Rejection { status: 400 | 422, message, .. }) = fault else {
            return false;
        };
        let mut refused = self.0.refused.lock().unwrap_or_else(PoisonError::into_inner);
        let mut named = Extra::named_in(self.0.endpoint.provider, message);
        let extra = named.find(|extra| !refused.contains(extra));
        refused.extend(extra);
        extra.is_some()
    }

    async fn attempt(
        &self,
        request: &Arc<Request>,
        images: &Images,
        progress: &mut (impl FnMut(Progress) + Send),
    ) -> Result<Response, Fault> {
        let (shared, sent, images) = (self.0.clone(), request.clone(), images.clone());
        let built = tokio::task::spawn_blocking(move || shared.build(&sent, &images)).await;
        let post = built.map_err(|error| Fault::Unusable(error.to_string()))??;
        let response =
            post.send().await.map_err(|error| Fault::Unreachable(error::root_cause(&error)))?;

        let content_type =
            response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is_document =
            content_type.is_some_and(|it| it.contains("/json") || it.contains("/html"));
        if is_document || !response.status().is_success() {
            return Err(Fault::Rejected(read_rejection(response).await));
        }

        let mut received = 0;
        let bounded = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(io::Error::other)?;
            received += chunk.len();
            match received {
                ..=MAX_STREAM_BYTES => Ok(chunk),
                _ => Err(io::Error::other("it passed the limit of 64 MiB")),
            }
        });
        let mut events = std::pin::pin!(SseByteStream::new(bounded));
        let mut assembly = wire::Assembly::new(self.0.endpoint.provider);
        while !assembly.is_done()
            && let Some(event) = events.next().await
        {
            let event = event.map_err(|error| Fault::Broken(error::root_cause(&error)))?;
            let text = assembly.read(event.data.as_deref().unwrap_or_default())?;
            if !text.is_empty() {
                progress(Progress::Delta(text));
            }
        }
        assembly.finish(request)
    }
}

impl Shared {
    /// Blocks: it reads and encodes the images.
    fn build(&self, request: &Request, images: &Images) -> Result<reqwest::RequestBuilder, Fault> {
        let client = self.client.get_or_init(|| self.endpoint.client());
        let client = client.as_ref().map_err(|error| Fault::Unusable(error::root_cause(error)))?;
        let refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let prompt = Prompt { endpoint: &self.endpoint, request, images, refused: &refused };
        let (body, beta) = prompt.encode();
        let body = serde_json::to_vec(&body).map_err(|error| Fault::Unusable(error.to_string()))?;
        Ok(self.endpoint.post(client, beta).body(body))
    }
}

async fn read_body(response: &mut reqwest::Response, most: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < most
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

async fn read_rejection(mut response: reqwest::Response) -> Rejection {
    let body = read_body(&mut response, MAX_ERROR_BYTES).await;
    let advice = retry::Advice::from(response.headers());
    Rejection { advice, ..Rejection::from_body(response.status().as_u16(), &body) }
}
