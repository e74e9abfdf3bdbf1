//! `cua-driver mcp`, under the supervisor.

use crate::check::cannot_start;
use crate::{NOT_FOUND, Variables, find_driver, transport};
use agent_core::text::one_line;
use agent_core::{CallError, ErrorCode};
use agent_process::{Spec, Supervised};
use agent_ticket::Ticket;
use rmcp::model::{
    ClientConfig, ClientNotification, ClientRequest, CustomNotification, CustomRequest,
    Implementation, ProtocolVersion, ServerResult,
};
use rmcp::service::{PeerRequestOptions, RunningService};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::io::Read;
use std::pin::pin;
use std::process::{ChildStderr, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use tokio::time::timeout;

/// What a request that is no longer wanted gets to finish in, so that the driver lets go of its keys.
const GRACE: Duration = Duration::from_millis(500);
const KEPT_STDERR: usize = 300;
const MAX_PAGES: usize = 16;
const DOCTOR: &str = "run `agent computer doctor`";

/// What becomes of the apps that the driver opened when it ends.
pub enum Apps {
    LiveOn,
    /// They stay under supervision, and this takes them over.
    GoTo(Box<dyn Fn(Supervised) + Send>),
}

/// Dropping it ends the driver.
pub struct Server {
    client: RunningService<RoleClient, ClientConfig>,
    process: Process,
    broken: bool,
}

struct Process {
    /// None once it has been ended.
    supervised: Option<Supervised>,
    apps: Apps,
    /// Gives the end of its stderr, once that closes.
    last_words: Receiver<String>,
}

impl Server {
    pub fn start(variables: &Variables, apps: Apps, ticket: &Ticket) -> Result<Self, CallError> {
        let driver = find_driver().ok_or(ErrorCode::HelperUnavailable.because(NOT_FOUND))?;
        let mut spec = Spec::new(&driver).args(["mcp", "--no-overlay"]).env_clear().envs(variables);
        spec = spec.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if matches!(apps, Apps::LiveOn) {
            spec = spec.spare_launched_apps();
        }
        let mut supervised = Supervised::spawn(spec).map_err(|e| cannot_start(&driver, &e))?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (supervised.stdin.take(), supervised.stdout.take(), supervised.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let mut process = Process { supervised: Some(supervised), apps, last_words: drain(stderr) };

        let us = Implementation::new("agent", env!("CARGO_PKG_VERSION"));
        let mut config = ClientConfig::new(Default::default(), us);
        config.protocol_version = ProtocolVersion::V_2025_06_18;
        let greeted = ticket.block_on(async {
            let pipes = transport::over(stdin, stdout).map_err(|error| error.to_string())?;
            config.serve(pipes).await.map_err(|error| error.to_string())
        });
        match greeted {
            Ok(Ok(client)) => Ok(Self { client, process, broken: false }),
            Ok(Err(cause)) => Err(ErrorCode::HelperUnavailable.because(format!(
                "{} failed its handshake ({cause}){}; {DOCTOR}, and update it if it is older than 0.37",
                driver.display(),
                process.end(),
            ))),
            Err(ended) => Err(process.gave_up(ended, "its handshake")),
        }
    }

    /// Whether it has ended, or was ended for leaving a request unanswered.
    pub fn is_gone(&mut self) -> bool {
        let exit = self.process.supervised.as_mut().map(Supervised::try_wait);
        self.broken || !matches!(exit, Some(Ok(None)))
    }

    /// The catalogue as it is now, with every field that the driver sent.
    pub fn tools(&mut self, ticket: &Ticket) -> Result<Vec<Value>, CallError> {
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..MAX_PAGES {
            let mut page = self.request("tools/list", "tools/list", params, ticket)?;
            let Some(Value::Array(listed)) = page.get_mut("tools") else { break };
            tools.append(listed);
            match page["nextCursor"].take() {
                Value::Null => return Ok(tools),
                cursor => params = json!({ "cursor": cursor }),
            }
        }
        Err(ErrorCode::VersionMismatch
            .because("cua-driver's tool list is malformed or endless; update the driver"))
    }

    /// The raw result. An error is `unanswered` unless the driver itself refused the request.
    pub fn call(
        &mut self,
        tool: &str,
        arguments: Value,
        ticket: &Ticket,
    ) -> Result<Value, CallError> {
        self.request("tools/call", tool, json!({ "name": tool, "arguments": arguments }), ticket)
    }

    fn request(
        &mut self,
        method: &str,
        what: &str,
        params: Value,
        ticket: &Ticket,
    ) -> Result<Value, CallError> {
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let (client, id) = (&self.client, OnceCell::new());
        let mut reply = pin!(async {
            let sent =
                client.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
            id.get_or_init(|| sent.id.clone());
            sent.await_response().await
        });
        let error = match ticket.block_on(&mut reply) {
            Ok(Ok(ServerResult::CustomResult(result))) => return Ok(result.0),
            Ok(Err(ServiceError::McpError(error))) => {
                let cause = one_line(&error.message, 500);
                let (code, next) = match error.code {
                    rmcp::model::ErrorCode::INVALID_PARAMS => {
                        (ErrorCode::InvalidArgument, "change the arguments")
                    }
                    _ => (ErrorCode::Internal, DOCTOR),
                };
                return Err(code.because(format!("cua-driver refused {what}: {cause}; {next}")));
            }
            Ok(_) => ErrorCode::HelperUnavailable
                .because(format!("cua-driver ended during {what}{}; {DOCTOR}", self.process.end())),
            Err(ended) => {
                let winding_down = async {
                    // rmcp's own cancellation would also end the wait for the reply.
                    let params = json!({ "requestId": id.get()? });
                    let note = CustomNotification::new("notifications/cancelled", Some(params));
                    client
                        .send_notification(ClientNotification::CustomNotification(note))
                        .await
                        .ok()?;
                    reply.await.ok()
                };
                let _ = ticket.runtime().block_on(async { timeout(GRACE, winding_down).await });
                self.process.gave_up(ended, what)
            }
        };
        self.broken = true;
        Err(error.unanswered())
    }
}

impl Process {
    /// Ends the driver, and gives a clause with the last that it printed.
    fn end(&mut self) -> String {
        self.kill();
        match self.last_words.recv_timeout(Duration::from_millis(200)) {
            Ok(words) if !words.is_empty() => format!(", and last printed: {words}"),
            _ => String::new(),
        }
    }

    fn kill(&mut self) {
        if let (Some(mut supervised), Apps::GoTo(keep)) = (self.supervised.take(), &self.apps) {
            supervised.kill_server();
            keep(supervised);
        }
    }

    fn gave_up(&mut self, ended: CallError, what: &str) -> CallError {
        let words = self.end();
        if ended.code != ErrorCode::Timeout {
            return ended;
        }
        let message = format!("cua-driver did not answer {what} in time{words}; {DOCTOR}");
        CallError { message, ..ended }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Reads for as long as anything writes, so that a flood cannot block the driver.
fn drain(mut stderr: ChildStderr) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let (mut buffer, mut tail) = (vec![0; 1 << 16], Vec::new());
        while let Ok(read @ 1..) = stderr.read(&mut buffer) {
            tail.extend(&buffer[read.saturating_sub(KEPT_STDERR)..read]);
            tail.drain(..tail.len().saturating_sub(KEPT_STDERR));
        }
        sender.send(one_line(&String::from_utf8_lossy(&tail), KEPT_STDERR))
    });
    receiver
}
