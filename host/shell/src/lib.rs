//! Carries out the `shell` tool and the file tools: in the workspace, on this machine or in a
//! sandbox, as each call's permit says.

mod disk;
mod files;
#[cfg(unix)]
mod local;
mod namesakes;
mod pattern;
mod relay;
mod sandbox;

use agent_core::workspace::{Ran, Tool};
use agent_core::{CallError, ErrorCode, Finished, Hash, Place};
use agent_home::Home;
use agent_home::settings::{Settings, ShellMode, ShellSettings};
use agent_plugins::Catalogue;
use agent_ticket::Ticket;
use disk::{Disk, Reach};
use relay::Relay;
use sandbox::Remote;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// The bash program behind the persistent shell, here and in a sandbox.
const SHELL_PROGRAM: &str = include_str!("shell.sh");
/// For one call of a file tool, a sandbox's retries included.
const FILE_TIME: Duration = Duration::from_secs(60);

/// Starts nothing until a call needs it. Dropping it ends the shell and its background jobs,
/// and blocks until then.
pub struct Workspace {
    home: Home,
    settings: Arc<Settings>,
    max_output_bytes: usize,
    catalogue: Catalogue,
    #[cfg(unix)]
    local: Option<local::LocalShell>,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has a local shell"))]
    hidden_variables: Vec<String>,
    remote: Option<Remote>,
}

/// One call of the `shell` tool.
struct Command<'a> {
    text: &'a str,
    timeout: Duration,
    max_output: usize,
}

fn in_sandbox(shell: &ShellSettings) -> bool {
    shell.mode == ShellMode::Sandbox && !shell.endpoint.is_empty()
}

impl Workspace {
    /// Local commands do not get `hidden_variables`.
    pub fn new(
        home: &Home,
        settings: Arc<Settings>,
        installed: BTreeMap<String, Hash>,
        hidden_variables: Vec<String>,
    ) -> Self {
        Self {
            home: home.clone(),
            catalogue: Catalogue::new(home, settings.clone(), installed),
            #[cfg(unix)]
            local: None,
            hidden_variables,
            max_output_bytes: settings.computer.max_output_bytes,
            settings,
            remote: None,
        }
    }

    /// The directory that the tools start in, and the sandbox if it is in one.
    pub fn describe(settings: &Settings) -> String {
        let shell = &settings.shell;
        if in_sandbox(shell) {
            return format!("{} in the sandbox at {}", sandbox::workspace(shell), shell.endpoint);
        }
        let real = disk::workspace(shell).ok().or_else(|| shell.workspace.clone());
        dunce::simplified(&real.unwrap_or_default()).display().to_string()
    }

    pub fn limit_output(&mut self, bytes: usize) {
        self.max_output_bytes = bytes;
    }

    /// Blocks until the call has ended. `output` gets a command's output as it comes.
    pub fn run(&mut self, tool: &Tool, ticket: &Ticket, output: &mut dyn FnMut(&str)) -> Finished {
        let max_output = self.max_output_bytes;
        let finished = ticket.require(tool.class()).and_then(|()| match *tool {
            Tool::Shell { ref command, timeout } => {
                let command = Command { text: command, timeout, max_output };
                let ran = self.run_command(&command, ticket, &mut Relay::new(output))?;
                Ok(ran.finished(timeout))
            }
            _ => self.use_files(tool, &ticket.within(FILE_TIME), max_output).map(Finished::text),
        });
        finished.unwrap_or_else(|error| CallError { sent: ticket.was_sent(), ..error }.into())
    }

    fn run_command(
        &mut self,
        command: &Command,
        ticket: &Ticket,
        relay: &mut Relay,
    ) -> Result<Ran, CallError> {
        match ticket.permit().place() {
            Some(Place::Sandbox(endpoint)) => self.remote(endpoint)?.run(command, ticket, relay),
            #[cfg(unix)]
            Some(Place::Mine) => self.local(None).run(command, ticket, relay),
            #[cfg(unix)]
            Some(Place::ConfinedShell(how)) => self.local(Some(*how)).run(command, ticket, relay),
            #[cfg(not(unix))]
            Some(Place::Mine) => Err(ErrorCode::ActionUnavailable
                .because("local commands need Linux or macOS; set shell.mode to sandbox")),
            _ => Err(ErrorCode::NotAuthorized.because("a command needs a shell grant")),
        }
    }

    fn use_files(
        &mut self,
        tool: &Tool,
        ticket: &Ticket,
        limit: usize,
    ) -> Result<String, CallError> {
        let settings = self.settings.clone();
        let reach = match ticket.permit().place() {
            Some(Place::Sandbox(endpoint)) => {
                return files::run(self.remote(endpoint)?, tool, ticket, limit);
            }
            // Plan mode reads the sandbox's files under no grant.
            None if in_sandbox(&settings.shell) => {
                return files::run(self.remote(&settings.shell.endpoint)?, tool, ticket, limit);
            }
            Some(Place::Mine) => Reach::Machine,
            _ => Reach::Workspace,
        };
        let mut disk = Disk::new(&self.home, &self.settings.shell, reach)?;
        #[cfg(unix)]
        if let Some(Place::ConfinedShell(how)) = ticket.permit().place()
            && tool.class() == agent_core::Class::WriteFile
        {
            disk.read_only = self.local(Some(*how)).read_only()?;
        }
        files::run(&mut disk, tool, ticket, limit)
    }

    #[cfg(unix)]
    fn local(&mut self, confinement: Option<agent_core::Confinement>) -> &mut local::LocalShell {
        self.local.take_if(|shell| shell.confinement() != confinement);
        self.local.get_or_insert_with(|| {
            let hidden = self.hidden_variables.clone();
            local::LocalShell::new(&self.home, &self.settings.shell, hidden, confinement)
        })
    }

    fn remote(&mut self, endpoint: &str) -> Result<&mut Remote, CallError> {
        let remote = match self.remote.take().filter(|remote| remote.endpoint() == endpoint) {
            Some(remote) => remote,
            None => Remote::new(&self.catalogue, &self.home, &self.settings.shell, endpoint)?,
        };
        Ok(self.remote.insert(remote))
    }
}
