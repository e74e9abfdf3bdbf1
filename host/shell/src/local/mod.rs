//! The persistent shell on this machine, confined or not.
//!
//! One bash serves the commands (`shell.sh`). When a command exits it or has to be ended, the next
//! bash takes up the saved state, and the old one's supervisor stays for its background jobs.

mod bash;
mod folder;
mod outlet;

use crate::relay::Relay;
use crate::{Command, disk};
use agent_confine::Bounds;
use agent_core::workspace::{Clipped, Ending, Ran};
use agent_core::{CallError, Class, Confinement, ErrorCode};
use agent_home::Home;
use agent_home::settings::ShellSettings;
use agent_process::{Census, Supervised};
use agent_ticket::Ticket;
use bash::Bash;
use folder::Folder;
use outlet::Outlet;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

pub(crate) struct LocalShell {
    home: Home,
    settings: ShellSettings,
    hidden_variables: Vec<String>,
    confinement: Option<Confinement>,
    calls: u64,
    bash: Option<Bash>,
    retired: Vec<Supervised>,
    /// Last, so that it is removed after the shells have ended.
    folder: Option<Folder>,
}

impl LocalShell {
    pub fn new(
        home: &Home,
        settings: &ShellSettings,
        hidden_variables: Vec<String>,
        confinement: Option<Confinement>,
    ) -> Self {
        let (home, settings) = (home.clone(), settings.clone());
        let (bash, retired, folder) = Default::default();
        Self { home, settings, hidden_variables, confinement, calls: 0, bash, retired, folder }
    }

    pub fn confinement(&self) -> Option<Confinement> {
        self.confinement
    }

    pub fn run(
        &mut self,
        command: &Command,
        ticket: &Ticket,
        relay: &mut Relay,
    ) -> Result<Ran, CallError> {
        let (folder, state_lost) = self.folder().map_err(unavailable)?;
        let mut bash = self.take_bash(&folder)?;
        self.calls += 1;
        let ran = execute(&mut bash, &folder, self.calls, command, ticket, relay);
        self.bash = Some(bash);
        let (output, ending) = ran?;
        Ok(Ran { output, ending, state_lost })
    }

    /// What confined commands cannot write to in the workspace.
    pub fn read_only(&mut self) -> Result<Vec<PathBuf>, CallError> {
        let (folder, _) = self.folder().map_err(unavailable)?;
        let bash = self.take_bash(&folder)?;
        Ok(self.bash.insert(bash).guard().map(|guard| guard.read_only()).unwrap_or_default())
    }

    /// The shell's folder, and whether an earlier one was removed.
    fn folder(&mut self) -> io::Result<(PathBuf, bool)> {
        if let Some(folder) = self.folder.as_ref().filter(|folder| folder.path().exists()) {
            return Ok((folder.path().into(), false));
        }
        self.retired.extend(self.bash.take().map(Bash::retire));
        let folder = Folder::create(&self.home)?;
        Ok((folder.path().into(), self.folder.replace(folder).is_some()))
    }

    fn take_bash(&mut self, folder: &Path) -> Result<Bash, CallError> {
        if let Some(mut bash) = self.bash.take() {
            if bash.is_ready() {
                return Ok(bash);
            }
            self.retired.push(bash.retire());
        }
        self.retired.retain_mut(|tree| !tree.is_over());
        if let Some(confinement) = self.confinement {
            let bounds = Bounds::new(&self.home, &self.settings, confinement)?;
            return Ok(Bash::start_confined(folder, &bounds)?);
        }
        let workspace = disk::workspace(&self.settings)?;
        Bash::start(folder, &workspace, &self.hidden_variables).map_err(unavailable)
    }
}

impl Drop for LocalShell {
    fn drop(&mut self) {
        self.retired.extend(self.bash.take().map(Bash::retire));
        self.retired.iter_mut().for_each(Supervised::begin_kill);
    }
}

fn execute(
    bash: &mut Bash,
    folder: &Path,
    call: u64,
    command: &Command,
    ticket: &Ticket,
    relay: &mut Relay,
) -> Result<(Clipped, Ending), CallError> {
    let [script, pipe] = ["sh", "out"].map(|kind| folder.join(format!("{call}.{kind}")));
    fs::write(&script, command.text).map_err(unavailable)?;
    let mut outlet = Outlet::open(&pipe).map_err(unavailable)?;
    let census = Census::take();
    ticket.about_to_send(Class::Command)?;
    bash.submit(call).map_err(unavailable)?;

    let deadline = Instant::now() + command.timeout;
    let mut output = Clipped::default();
    let mut keep = |bytes: &[u8]| {
        output.push(bytes, command.max_output);
        relay.push(bytes);
    };
    let ending = loop {
        let status = bash.await_status(&outlet);
        keep(outlet.read());
        match status {
            Some(status) => break Ending::Exited(status),
            None if ticket.is_stopped() => break Ending::Stopped,
            None if Instant::now() >= deadline => break Ending::TimedOut,
            None => {}
        }
    };
    if !matches!(ending, Ending::Exited(_)) {
        bash.kill_since(&census);
    }
    outlet.close(&mut keep);
    // The folder is removed in the end anyway.
    let _ = fs::remove_file(script).and(fs::remove_file(pipe));
    Ok((output, ending))
}

fn unavailable(error: io::Error) -> CallError {
    ErrorCode::HelperUnavailable.because(format!(
        "the shell could not take the command: {error}; check that bash is on PATH and that the \
         disk has room"
    ))
}
