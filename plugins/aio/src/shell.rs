//! Commands in the sandbox.
//!
//! A command is never typed into the server's terminal session, where `exit` would hang it and a
//! resend would run it twice. It is uploaded inside `runner.py`, and the session only starts that.
//! The runner claims a marker first, so every request here is safe to send again.

use crate::client::{self, Envelope};
use crate::files;
use crate::workspace::{Command, Ending, Job, Progress};
use agent_plugin_kit::Result;
use agent_plugin_kit::http::Request;
use agent_plugin_kit::types::{Error, ErrorCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::cell::Cell;

const RUNNER: &str = include_str!("runner.py");
/// The longest that the runner is waited for. It answers within about a second.
const LONGEST_WAIT_MS: u32 = 20_000;
/// How much longer than its command's own time the runner is waited for.
const MARGIN_MS: u32 = 8000;
/// The server is told to give up this much before we do.
const SERVER_LEAD_MS: u32 = 2000;

thread_local! {
    /// A session that is known to be idle. One that did not answer is never used again.
    static SESSION: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn start(job: &Job, command: &Command) -> Result<()> {
    client::require_sandbox()?;
    let details = json!({
        "text": command.text,
        "timeout": f64::from(command.timeout_ms) / 1000.0,
        "max_output": command.max_output,
        "workspace": command.workspace,
        "program": command.program,
    });
    let script = upload(job, "start", &details)?;
    let wait_ms = command.timeout_ms.saturating_add(MARGIN_MS).min(LONGEST_WAIT_MS);
    let ran = run(&script, wait_ms).map_err(|error| {
        error.code.because(format!(
            "the command's outcome is unknown, and it is not sent again: {}",
            error.message
        ))
    })?;
    succeeded(&ran)
}

pub fn look(job: &Job) -> Result<Progress> {
    let response = files::download(&format!("/tmp/agent-{}/{}.json", job.shell, job.number), None)?;
    match response.status {
        200 => {}
        404 => {
            return Err(ErrorCode::HelperUnavailable.because(
                "the sandbox's record of it is gone, as after a restart; check what it did before \
                 running it again",
            ));
        }
        _ => return Err(client::refusal(&response)),
    }
    let report: Value = serde_json::from_slice(&response.body).map_err(|_| client::unreadable())?;
    match report["problem"].as_str() {
        Some(problem) if report["unrun"] == true => {
            Err(ErrorCode::InvalidArgument.because(client::quoted(problem)))
        }
        Some(problem) => Err(ErrorCode::HelperUnavailable.because(client::quoted(problem))),
        None => progress(&report).ok_or_else(client::unreadable),
    }
}

pub fn stop(job: &Job) -> Result<()> {
    succeeded(&run(&upload(job, "stop", &Value::Null)?, LONGEST_WAIT_MS)?)
}

pub fn close(job: &Job) -> Result<()> {
    run(&upload(job, "close", &Value::Null)?, LONGEST_WAIT_MS)?;
    if let Some(session) = SESSION.take() {
        client::send(&client::request("DELETE", &format!("/v1/shell/sessions/{session}")))?;
    }
    Ok(())
}

/// Gives the script's name, which is also one that a new session can have.
fn upload(Job { shell, number }: &Job, action: &str, command: &Value) -> Result<String> {
    let name = format!("agent-{shell}-{number}-{action}");
    let order = json!({"action": action, "shell": shell, "number": number, "command": command});
    // A JSON string is also a Python string.
    let script = format!("{RUNNER}\n\nmain(json.loads({}))\n", Value::from(order.to_string()));
    files::upload(&format!("/tmp/{name}.py"), script.as_bytes())?.data()?;
    Ok(name)
}

/// Gives the server's account of a script that has completed.
fn run(script: &str, wait_ms: u32) -> Result<Value> {
    let seconds = (wait_ms - SERVER_LEAD_MS) / 1000;
    // The second round is for a session that has expired or broken.
    for round in 0..2 {
        let session = SESSION.take().map_or_else(|| create(format!("{script}-{round}")), Ok)?;
        let body = json!({
            "id": session,
            "command": format!("python3 -I -S /tmp/{script}.py"),
            "hard_timeout": seconds,
            "timeout": seconds + 1,
        });
        let request = Request { timeout_ms: wait_ms, ..client::post("/v1/shell/exec", &body) };
        let response = client::send(&request)?;
        if response.status == 404 {
            continue;
        }
        let ran = Envelope::open(&response)?.data()?;
        match ran["status"].as_str().ok_or_else(client::unreadable)? {
            "completed" => {
                SESSION.set(Some(session));
                return Ok(ran);
            }
            "terminated" => {}
            _ => {
                return Err(ErrorCode::Timeout
                    .because("the sandbox's terminal did not finish; see the container's load"));
            }
        }
    }
    Err(broken("it loses each new terminal session"))
}

fn create(session: String) -> Result<String> {
    let request = client::post("/v1/shell/sessions/create", &json!({"id": session}));
    Envelope::open(&client::send(&request)?)?.data()?;
    Ok(session)
}

fn succeeded(ran: &Value) -> Result<()> {
    if ran["exit_code"].as_i64().unwrap_or(0) == 0 {
        return Ok(());
    }
    let last_line = ran["output"].as_str().unwrap_or_default().trim().lines().last();
    Err(broken(&format!("its python3 failed ({})", client::quoted(last_line.unwrap_or_default()))))
}

fn progress(report: &Value) -> Option<Progress> {
    let bytes = |name| BASE64_STANDARD.decode(report[name].as_str()?).ok();
    let ending = match &report["ending"] {
        Value::Null => None,
        ending if ending == "timed-out" => Some(Ending::TimedOut),
        ending if ending == "stopped" => Some(Ending::Stopped),
        status => Some(Ending::Exited(status.as_i64()?.try_into().ok()?)),
    };
    let (omitted, fresh) = (report["omitted"].as_u64()?, report["fresh"].as_bool()?);
    Some(Progress { start: bytes("start")?, omitted, end: bytes("end")?, ending, fresh })
}

fn broken(cause: &str) -> Error {
    ErrorCode::HelperUnavailable.because(format!(
        "the sandbox cannot run the command: {cause}; check that the container runs image 1.11.0"
    ))
}
