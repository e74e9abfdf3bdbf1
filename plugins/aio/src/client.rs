//! What all of the sandbox's calls share: retries, statuses and the envelope of a reply.

use agent_plugin_kit::Result;
use agent_plugin_kit::http::{self, Request, Response};
use agent_plugin_kit::types::{Error, ErrorCode};
use serde_json::Value;
use std::cell::Cell;
use std::thread::sleep;
use std::time::Duration;

const RETRY_SECONDS: [u64; 3] = [1, 2, 4];
const TIMEOUT_MS: u32 = 30_000;
const QUOTED_CHARACTERS: usize = 200;

thread_local! {
    static IS_SANDBOX: Cell<bool> = const { Cell::new(false) };
}

/// A reply under HTTP 200, which may still be a failure.
pub struct Envelope {
    pub success: bool,
    pub message: String,
    pub data: Value,
}

pub fn request(method: &str, path: &str) -> Request {
    let (method, path) = (method.into(), path.into());
    Request { method, path, query: Vec::new(), body: None, span: None, timeout_ms: TIMEOUT_MS }
}

pub fn post(path: &str, body: &Value) -> Request {
    Request { body: Some(body.to_string()), ..request("POST", path) }
}

/// Only for a request that has the same effect however often it arrives.
pub fn send(request: &Request) -> Result<Response> {
    retrying(|| http::send(request), |response| response.status)
}

pub fn retrying<T>(attempt: impl Fn() -> Result<T>, status_of: impl Fn(&T) -> u16) -> Result<T> {
    let mut pauses = RETRY_SECONDS.into_iter();
    loop {
        let reply = attempt()?;
        match (status_of(&reply), pauses.next()) {
            (502..=504, Some(seconds)) => sleep(Duration::from_secs(seconds)),
            (status @ 502..=504, None) => {
                return Err(ErrorCode::HelperUnavailable.because(format!(
                    "the sandbox answered {status}, also to three retries; is the container \
                     running, and is shell.endpoint reachable?"
                )));
            }
            _ => return Ok(reply),
        }
    }
}

/// Makes sure of what is at the endpoint before a file or a command is sent there.
pub fn require_sandbox() -> Result<()> {
    if !IS_SANDBOX.get() {
        version()?;
    }
    Ok(())
}

pub fn version() -> Result<String> {
    let about = json(&send(&request("GET", "/v1/sandbox"))?)?;
    let version = about["version"].as_str().filter(|_| about["home_dir"].is_string());
    IS_SANDBOX.set(version.is_some());
    version.map(quoted).ok_or_else(unreadable)
}

impl Envelope {
    pub fn open(response: &Response) -> Result<Self> {
        let mut whole = json(response)?;
        let success = whole["success"].as_bool().ok_or_else(unreadable)?;
        let message = quoted(whole["message"].as_str().unwrap_or("no cause given"));
        Ok(Self { success, message, data: whole["data"].take() })
    }

    pub fn data(self) -> Result<Value> {
        if self.success {
            return Ok(self.data);
        }
        Err(ErrorCode::HelperUnavailable
            .because(format!("the sandbox failed: {}; see the container's log", self.message)))
    }
}

fn json(response: &Response) -> Result<Value> {
    if response.status != 200 {
        return Err(refusal(response));
    }
    serde_json::from_slice(&response.body).map_err(|_| unreadable())
}

pub fn refusal(Response { status, body }: &Response) -> Error {
    match status {
        401 | 403 => ErrorCode::PermissionDenied.because(format!(
            "the sandbox refused access ({status}); set shell.token_env to the name of a \
             variable that holds its token"
        )),
        300..=399 => not_a_sandbox(&format!("it redirects ({status}), which is not followed")),
        404 | 405 => not_a_sandbox(&format!("it answered {status}")),
        _ => ErrorCode::HelperUnavailable.because(format!(
            "the sandbox answered {status}: {}; see the container's log",
            quoted(&String::from_utf8_lossy(body))
        )),
    }
}

pub fn unreadable() -> Error {
    not_a_sandbox("its reply cannot be read")
}

fn not_a_sandbox(sign: &str) -> Error {
    ErrorCode::HelperUnavailable.because(format!(
        "the endpoint does not look like an AIO Sandbox: {sign}; check shell.endpoint"
    ))
}

/// The server's words, on one short line.
pub fn quoted(text: &str) -> String {
    let start = text.trim().chars().take(QUOTED_CHARACTERS);
    start.map(|c| if c.is_control() { ' ' } else { c }).collect()
}
