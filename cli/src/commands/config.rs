//! `agent config`: read or change one setting.

use super::plugin::catalogue;
use crate::failure::{Failure, Outcome, notice};
use agent_core::text::inert;
use agent_home::Home;
use agent_home::settings::{self, Settings, SettingsError};
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the value in effect, or every setting
    Get {
        /// Such as computer.enabled, computer_enabled or profiles.dev.shell.mode
        key: Option<String>,
    },
    /// Check a value and save it, keeping the file's comments
    Set {
        /// Such as computer.enabled, computer_enabled or profiles.dev.shell.mode
        key: String,
        /// Without quotes of its own
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Remove a key, so that its default applies
    Unset {
        /// A key, or a whole table such as profiles.dev
        key: String,
    },
    /// Print where config.toml is
    Path,
}

pub fn run(args: Args) -> Outcome {
    let (home, mut out) = (Home::locate()?, io::stdout().lock());
    match args.command {
        Command::Path => writeln!(out, "{}", home.config().display())?,
        Command::Get { key: Some(key) } => match settings::get(&home, &key).map_err(failure)? {
            Some(value) => writeln!(out, "{}", inert(&value))?,
            None => notice(format!("{key} is not set")),
        },
        Command::Get { key: None } => {
            for (key, value) in Settings::load(&home, None).map_err(failure)?.values() {
                match value {
                    Some(value) => writeln!(out, "{key} = {}", inert(&value))?,
                    None => writeln!(out, "# {key} is not set")?,
                }
            }
        }
        Command::Set { key, value } => {
            if settings::names_a_backend(&key) {
                require_backend(&value)?;
            }
            saved(&home, settings::set(&home, &key, &value))?;
        }
        Command::Unset { key } => saved(&home, settings::unset(&home, &key))?,
    }
    Ok(())
}

fn require_backend(name: &str) -> Outcome {
    let catalogue = catalogue()?;
    let known: Vec<_> = ["auto"].into_iter().chain(catalogue.names()).collect();
    if known.iter().any(|known| known.eq_ignore_ascii_case(name.trim())) {
        return Ok(());
    }
    Err(Failure::Usage(format!(
        "there is no such backend; choose one of {}, or first run `agent plugin install FILE`",
        known.join(", ")
    )))
}

fn saved(home: &Home, result: Result<(), SettingsError>) -> Outcome {
    result.map_err(failure)?;
    if let Err(fault) = Settings::load(home, None) {
        notice(format!("saved, but the file has another fault: {fault}"));
    }
    Ok(())
}

fn failure(error: SettingsError) -> Failure {
    match error {
        SettingsError::Argument(problem) => Failure::Usage(problem),
        other => Failure::failed(other),
    }
}
