//! The tools in a sandbox, through the `aio` plugin. Nothing here touches this machine.

use crate::files::{Files, MAX_FOUND};
use crate::pattern::Pattern;
use crate::relay::Relay;
use crate::{Command, SHELL_PROGRAM};
use agent_core::gate::Permit;
use agent_core::workspace::{Clipped, DirectoryEntry, Ending, Fault, Found, MAX_FILE_BYTES, Ran};
use agent_core::{CallError, ErrorCode};
use agent_home::settings::ShellSettings;
use agent_home::{Home, Lock};
use agent_plugins::{Catalogue, Job, Sandbox};
use agent_ticket::Ticket;
use std::time::Duration;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

const HOME: &str = "/home/gem";
/// What a command gets beyond its own time, for retries and for being ended.
const SLACK: Duration = Duration::from_secs(45);
const CLEAN_UP_TIME: Duration = Duration::from_secs(8);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub(crate) struct Remote {
    sandbox: Sandbox,
    endpoint: String,
    workspace: String,
    /// Names this conversation's shell among others in the same sandbox.
    shell: String,
    calls: u32,
    has_state: bool,
    prompts: Lock,
    /// Of the latest command that was sent, for cleaning up after it.
    authority: Option<(Permit, Handle)>,
}

pub(crate) fn workspace(settings: &ShellSettings) -> String {
    let chosen = settings.workspace.as_ref().map(|path| path.to_string_lossy());
    absolute(HOME, chosen.as_deref().unwrap_or(HOME))
}

impl Remote {
    pub fn new(
        catalogue: &Catalogue,
        home: &Home,
        settings: &ShellSettings,
        endpoint: &str,
    ) -> Result<Self, CallError> {
        Ok(Self {
            sandbox: Sandbox::new(catalogue, endpoint)?,
            endpoint: endpoint.into(),
            workspace: workspace(settings),
            shell: format!("{:016x}", fastrand::u64(..)),
            calls: 0,
            has_state: false,
            prompts: home.prompt_lock(),
            authority: None,
        })
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    pub fn run(
        &mut self,
        command: &Command,
        ticket: &Ticket,
        relay: &mut Relay,
    ) -> Result<Ran, CallError> {
        self.calls += 1;
        let job = Job { shell: self.shell.clone(), number: self.calls };
        let bounded = ticket.within(command.timeout + SLACK);
        let ran =
            self.start(&bounded, &job, command).and_then(|()| self.follow(&bounded, &job, relay));
        if ticket.was_sent() {
            self.authority = Some((ticket.permit().clone(), ticket.runtime().clone()));
        }
        match ran {
            Err(_) if ticket.is_stopped() && ticket.was_sent() => self.stop(&job),
            ran => ran,
        }
    }

    fn start(&mut self, ticket: &Ticket, job: &Job, command: &Command) -> Result<(), CallError> {
        let command = agent_plugins::SandboxCommand {
            text: command.text.into(),
            timeout_ms: command.timeout.as_millis() as u32,
            max_output: command.max_output.min(MAX_FILE_BYTES) as u32,
            workspace: self.workspace.clone(),
            program: SHELL_PROGRAM.into(),
        };
        self.sandbox.start(ticket, job, &command)
    }

    fn follow(&mut self, ticket: &Ticket, job: &Job, relay: &mut Relay) -> Result<Ran, CallError> {
        let (mut pause, mut shown) = (FIRST_PAUSE, 0);
        loop {
            let progress = self.sandbox.progress(ticket, job).map_err(unknown)?;
            shown = relay_news(&progress.output, shown, relay);
            if let Some(ending) = progress.ending {
                let state_lost = self.has_state && progress.fresh;
                self.has_state |= matches!(ending, Ending::Exited(_));
                return Ok(Ran { output: progress.output, ending, state_lost });
            }
            ticket.sleep(pause).map_err(unknown)?;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    fn stop(&mut self, job: &Job) -> Result<Ran, CallError> {
        let ticket = self.clean_up_ticket().expect("a command was sent");
        let stopped = self.sandbox.stop(&ticket, job);
        stopped.and_then(|()| self.follow(&ticket, job, &mut Relay::new(&mut |_| {}))).map_err(
            |_| {
                ErrorCode::ControlStopped
                    .because(
                        "the command was stopped, but the sandbox did not confirm that it ended; \
                         look for it with `ps` before running it again",
                    )
                    .unanswered()
            },
        )
    }

    /// Ending what a call started has to work after that call, or its grant, was stopped.
    fn clean_up_ticket(&self) -> Option<Ticket> {
        let (permit, runtime) = self.authority.clone()?;
        let never = CancellationToken::new();
        Some(Ticket::new(permit, never, CLEAN_UP_TIME, self.prompts.clone(), runtime))
    }

    fn absolute(&self, path: &str) -> String {
        absolute(&self.workspace, path)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let Some(ticket) = self.clean_up_ticket() else { return };
        let job = Job { shell: self.shell.clone(), number: self.calls + 1 };
        // On a thread of its own, since a request may not block an async one. A sandbox that
        // cannot be reached keeps its jobs.
        std::thread::scope(|scope| drop(scope.spawn(|| self.sandbox.close(&ticket, &job)).join()));
    }
}

impl Files for Remote {
    fn read(
        &mut self,
        ticket: &Ticket,
        path: &str,
        offset: u64,
        length: usize,
    ) -> Result<Vec<u8>, Fault> {
        self.sandbox.read(ticket, &self.absolute(path), offset, length as u32)
    }

    fn write(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault> {
        self.sandbox.write(ticket, &self.absolute(path), content)
    }

    fn create(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault> {
        self.sandbox.create(ticket, &self.absolute(path), content)
    }

    fn list(&mut self, ticket: &Ticket, path: &str) -> Result<Vec<DirectoryEntry>, Fault> {
        self.sandbox.list(ticket, &self.absolute(path))
    }

    fn find(&mut self, ticket: &Ticket, path: &str, pattern: &Pattern) -> Result<Found, Fault> {
        let (path, glob) = (self.absolute(path), pattern.widened());
        let mut found = self.sandbox.find(ticket, &path, &glob, MAX_FOUND as u32)?;
        found.paths.retain(|path| pattern.matches(path));
        Ok(found)
    }
}

/// Passes on what came after the first `shown` bytes, and gives the new total.
fn relay_news(output: &Clipped, shown: u64, relay: &mut Relay) -> u64 {
    let kept = [output.start.as_slice(), &output.end].concat();
    let total = output.omitted.saturating_add(kept.len() as u64);
    let unbroken = if output.omitted == 0 { kept.len() } else { output.end.len() };
    let news = total.saturating_sub(shown).min(unbroken as u64) as usize;
    relay.push(&kept[kept.len() - news..]);
    total
}

/// But for a wrong workspace, which the sandbox finds before it runs anything.
fn unknown(error: CallError) -> CallError {
    if error.code == ErrorCode::InvalidArgument {
        return error;
    }
    let message = format!("the command's outcome is unknown: {}", error.message);
    error.code.because(message).unanswered()
}

/// The sandbox's paths are Unix paths, whatever this machine's are.
fn absolute(base: &str, path: &str) -> String {
    let whole = match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{HOME}{rest}"),
        _ if path.starts_with('/') => path.into(),
        _ => format!("{base}/{path}"),
    };
    let mut names = Vec::new();
    for name in whole.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_made_absolute_and_plain() {
        for (path, expected) in [
            (".", "/w"),
            ("a//b/./c/", "/w/a/b/c"),
            ("../../x", "/x"),
            ("/etc/hosts", "/etc/hosts"),
            ("~/a", "/home/gem/a"),
            ("~a", "/w/~a"),
        ] {
            assert_eq!(absolute("/w", path), expected);
        }
    }
}
