//! The shell routes: one bash for each session.

use super::server::{Answer, refused, succeeded};
use super::{INSIDE, Shared};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const PROMPT: &str = "\u{1}prompt ";

pub struct Session {
    group: Pid,
    /// Takes commands, and gives lines of output.
    terminal: Mutex<(ChildStdin, Receiver<String>)>,
}

impl Session {
    fn start(home: &Path) -> Self {
        let mut command = Command::new("bash");
        command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("LANG", "C.UTF-8");
        command.env("HOME", home).env(INSIDE, home).current_dir(home).process_group(0);
        let mut bash = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (bash.stdin.take().unwrap(), bash.stdout.take().unwrap());
        let (sender, lines) = channel();
        let group = Pid::from_child(&bash);
        std::thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                let _ = sender.send(String::from_utf8_lossy(&line).into_owned());
            }
            bash.wait()
        });
        Self { group, terminal: Mutex::new((input, lines)) }
    }

    pub fn kill(&self) {
        let _ = kill_process_group(self.group, Signal::KILL);
    }
}

pub fn create(shared: &Shared, body: &Value) -> Answer {
    let (id, home) = (body["id"].as_str().expect("a session's name"), shared.home.path());
    shared.state().sessions.entry(id.into()).or_insert_with(|| Arc::new(Session::start(home)));
    succeeded(json!({"session_id": id, "working_dir": home}))
}

pub fn delete(shared: &Shared, id: &str) -> Answer {
    let Some(session) = shared.state().sessions.remove(id) else {
        return refused(404, "no session");
    };
    session.kill();
    succeeded(Value::Null)
}

pub fn exec(shared: &Shared, body: &Value) -> Answer {
    let (id, command) = (body["id"].as_str().unwrap_or(""), body["command"].as_str().unwrap());
    let session = shared.state().sessions.get(id).cloned();
    let Some(session) = session else { return refused(404, "no session") };
    let [soft, hard] = ["timeout", "hard_timeout"].map(|key| body[key].as_f64().unwrap_or(600.0));
    let deadline = Instant::now() + Duration::from_secs_f64(soft.min(hard));

    let (input, lines) = &mut *session.terminal.lock().unwrap();
    let quoted = command.replace('\'', r"'\''");
    let _ = writeln!(input, "eval '{quoted}' 2>&1 </dev/null; echo \"{PROMPT}$?\"");
    let mut output = String::new();
    let (status, exit_code) = loop {
        match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => match line.split_once(PROMPT) {
                Some((rest, code)) => {
                    output += rest;
                    break ("completed", code.parse::<i32>().ok());
                }
                None => output += &format!("{line}\n"),
            },
            // The real server waits for a prompt that never comes after `exit`.
            Err(RecvTimeoutError::Disconnected) => return Answer::Never,
            Err(RecvTimeoutError::Timeout) if soft < hard => break ("running", None),
            Err(RecvTimeoutError::Timeout) => {
                session.kill();
                shared.state().sessions.remove(id);
                break ("hard_timeout", None);
            }
        }
    };
    succeeded(json!({
        "session_id": id,
        "command": command,
        "status": status,
        "output": output,
        "exit_code": exit_code,
    }))
}
