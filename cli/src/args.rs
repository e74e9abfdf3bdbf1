//! The command line, and which module serves each command.

use crate::commands::{
    completions, config, doctor, mcp, plugin, replay, run, secret, sessions, setup, status, stop,
    tool, web,
};
use crate::failure::{Failure, Outcome};
use crate::tui;
use agent_core::session::Options;
use clap::{Args, Parser, Subcommand};

/// A terminal agent that uses a computer only with recorded consent
#[derive(Parser)]
#[command(name = "agent", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The first message
    prompt: Option<String>,
    #[command(flatten)]
    session: SessionArgs,
    /// Ask at once to share desktop access with your other programs
    #[arg(long)]
    share: bool,
}

#[derive(Args)]
pub struct SessionArgs {
    /// Go on with an earlier session; the start of its id is enough
    #[arg(long, value_name = "ID")]
    resume: Option<String>,
    /// Start in plan mode, which changes nothing
    #[arg(long)]
    plan: bool,
    /// Offer the model no tools
    #[arg(long)]
    no_tools: bool,
    /// Lay this profile of config.toml over the settings
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Use this model in place of model.name
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Answer one prompt with no TUI, no desktop and no commands
    Run(run::Args),
    /// Show who allowed what and what was done
    Replay(replay::Args),
    /// List sessions, or erase one's content
    Sessions(sessions::Args),
    /// Check, stop or borrow desktop access
    #[command(subcommand)]
    Computer(Computer),
    /// Serve a live session's shared grant to an MCP client, over stdio
    Mcp(mcp::Args),
    /// List, install or remove backends
    Plugin(plugin::Args),
    /// Read or change settings
    Config(config::Args),
    /// Keep secrets in the keyring, for the model to enter and never see
    #[command(subcommand)]
    Secret(secret::Command),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Serve the timeline, a stop button and the shell settings on a local page
    Web(web::Args),
}

#[derive(Subcommand)]
enum Computer {
    /// What is installed and which backend would be chosen
    Status(status::Args),
    /// Guidance for this platform; changes nothing
    Setup(setup::Args),
    /// Diagnose each backend
    Doctor(doctor::Args),
    /// Revoke every live grant, at once
    #[command(alias = "off")]
    Stop,
    /// Use a live session's shared grant
    Tool(tool::Args),
    /// Run a flow under a live session's shared grant
    Flow(crate::commands::flow::Args),
    /// Set the Linux desktop's accessibility switch, which Qt and KDE apps need for elements
    Accessibility(crate::commands::accessibility::Args),
}

impl Cli {
    pub fn run(self) -> Outcome {
        if let Some(word) = self.prompt.as_deref().filter(|word| is_meant_as_a_command(word)) {
            let word = word.to_lowercase();
            return Err(Failure::Usage(format!(
                "nothing was done; you may mean `agent computer {word}`. To say that to the model, \
                 start `agent` and type it"
            )));
        }
        match self.command {
            None => tui::run(Options { share: self.share, ..self.session.into() }, self.prompt),
            Some(Command::Run(args)) => run::run(args),
            Some(Command::Replay(args)) => replay::run(args),
            Some(Command::Sessions(args)) => sessions::run(args),
            Some(Command::Computer(Computer::Status(args))) => status::run(args),
            Some(Command::Computer(Computer::Setup(args))) => setup::run(args),
            Some(Command::Computer(Computer::Doctor(args))) => doctor::run(args),
            Some(Command::Computer(Computer::Stop)) => stop::run(),
            Some(Command::Computer(Computer::Tool(args))) => tool::run(args),
            Some(Command::Computer(Computer::Flow(args))) => crate::commands::flow::run(args),
            Some(Command::Computer(Computer::Accessibility(args))) => {
                crate::commands::accessibility::run(args)
            }
            Some(Command::Mcp(args)) => mcp::run(args),
            Some(Command::Plugin(args)) => plugin::run(args),
            Some(Command::Config(args)) => config::run(args),
            Some(Command::Secret(command)) => secret::run(command),
            Some(Command::Completions(args)) => completions::run(args),
            Some(Command::Web(args)) => web::run(args),
        }
    }
}

/// As a first message, `stop` would take up the saved grant and end none.
fn is_meant_as_a_command(prompt: &str) -> bool {
    ["stop", "off", "status", "doctor", "setup"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(prompt))
}

impl From<SessionArgs> for Options {
    fn from(args: SessionArgs) -> Self {
        let SessionArgs { resume, plan, no_tools, profile, model } = args;
        Self { resume, plan, no_tools, profile, model, share: false }
    }
}
